#include <algorithm>
#include <cmath>
#include <memory>
#include <sort/peers.hpp>
#include <unfray/sort.hpp>
#include <vector>

namespace perf::sorts {
namespace {

using Line = unfray::BinOp1D<Array<double>>;
using Grid = unfray::BinOp3D<Positions>;

/// As Kokkos::sort once used BinSort: a bin for every two keys, sorted within.
Case bin_and_sort(Settings const& settings) {
  Input<double> const input(
      make_keys<double>(Shape::uniform, std::min<std::int64_t>(large_size(settings), 1 << 30), settings.seed));
  auto const bins = static_cast<int>(input.size() / 2);
  Case job = input.in_place_case();
  job.run = [=] {
    unfray::BinSort<Array<double>, Line> sorter(Exec{}, input.keys, Line(bins, 0, 1), true);
    sorter.create_permute_vector(Exec{});
    sorter.sort(Exec{}, input.keys);
  };
  add_kokkos_bin_sort(job, input.keys, bins, true, 10);
  return job;
}

template <class Bins>
struct JudgeCells {
  Positions positions;
  Grid grid;
  typename Bins::offset_type order;
  unfray::OffsetLists<Memory> cells;

  KOKKOS_FUNCTION void operator()(std::int64_t cell, std::int64_t& right) const {
    for (std::int64_t slot = cells.start(cell); slot < cells.stop(cell); ++slot) {
      bool const rises = slot == cells.start(cell) || order(slot - 1) < order(slot);
      right += rises && grid.bin(positions, static_cast<int>(order(slot))) == cell ? 1 : 0;
    }
  }
};

/// Particles in random order, about eight to a cell.
Case bin_particles(Settings const& settings, bool reuses) {
  using Bins = unfray::BinSort<Positions, Grid>;
  auto const size = static_cast<int>(std::min<std::int64_t>(large_size(settings), 1 << 30));
  auto const coordinates = make_keys<double>(Shape::uniform, 3 * std::int64_t{size}, settings.seed);
  Positions const positions(coordinates.data(), size);
  int const side = std::max(1, static_cast<int>(std::lround(std::cbrt(size / 8.0))));
  int const cells[3] = {side, side, side};
  double const low[3] = {0, 0, 0};
  double const high[3] = {1, 1, 1};
  Grid const grid(cells, low, high);
  auto const bins = std::make_shared<Bins>(Exec{}, positions, grid);

  Case job;
  job.items = size;
  job.bytes = size * static_cast<std::int64_t>(3 * sizeof(double) + sizeof(Bins::size_type));
  job.run = [=, owner = coordinates] {
    if (!reuses) *bins = Bins(Exec{}, positions, grid);
    bins->rebin(Exec{}, positions, 0, size, grid);
  };
  job.is_right = [=] {
    JudgeCells<Bins> const judge{positions, grid, bins->get_permute_vector(), bins->lists()};
    return unfray::detail::reduce_indices<std::int64_t>("perf::judge", Exec{}, grid.max_bins(), judge) == size;
  };
  add_kokkos_cell_sort(job, positions, side, 10);
  return job;
}

struct Gather {
  Array<double> to;
  Array<double> from;
  Array<std::int64_t> order;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const { to(index) = from(order(index)); }
};

Case permute_arrays(Settings const& settings, Shape shape) {
  auto const keys = make_keys<double>(shape, large_size(settings) / 4 + 1, settings.seed);
  auto const order = unfray::argsort(Exec{}, keys);
  std::vector<Input<double>> const arrays{Input(keys), Input(keys), Input(keys), Input(keys), Input(keys), Input(keys)};
  Case job;
  job.items = std::ssize(arrays) * std::ssize(keys);
  job.bytes = 2 * job.items * static_cast<std::int64_t>(sizeof(double));
  job.prepare = [=] { std::ranges::for_each(arrays, &Input<double>::restore); };
  job.run = [=] {
    unfray::apply_permutation(Exec{}, order, arrays[0].keys, arrays[1].keys, arrays[2].keys, arrays[3].keys,
                              arrays[4].keys, arrays[5].keys);
  };
  job.is_right = [=] { return std::ranges::all_of(arrays, &Input<double>::is_sorted); };
  auto const plain_loops = [=, buffer = make_array<double>(std::ssize(keys))] {
    for (Input<double> const& array : arrays) {
      Kokkos::parallel_for(Kokkos::RangePolicy<Exec>(0, std::ssize(keys)), Gather{buffer, array.keys, order});
      Kokkos::deep_copy(Exec{}, array.keys, buffer);
    }
  };
  job.peers.push_back({"plain loops", plain_loops});
  return job;
}

Registration const bin_cases([] {
  add_case("sort/bin_sort/f64_uniform", Tier::quick, bin_and_sort);

  add_case("sort/bin_sort/cells", Tier::full, [](auto const& settings) { return bin_particles(settings, false); });
  add_case("sort/bin_sort/cells_reused", Tier::quick,
           [](auto const& settings) { return bin_particles(settings, true); });
  add_case("sort/permute/six_arrays_random", Tier::quick,
           [](auto const& settings) { return permute_arrays(settings, Shape::uniform); });
  add_case("sort/permute/six_arrays_nearly_sorted", Tier::full,
           [](auto const& settings) { return permute_arrays(settings, Shape::nearly_sorted); });
});

}  // namespace
}  // namespace perf::sorts
