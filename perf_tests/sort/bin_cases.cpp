#include <algorithm>
#include <cmath>
#include <memory>
#include <sort/peers.hpp>
#include <string>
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

int cells_per_axis(int particles) { return std::max(1, static_cast<int>(std::lround(std::cbrt(particles / 8.0)))); }

Grid unit_grid(int side) {
  int const cells[3] = {side, side, side};
  double const low[3] = {0, 0, 0};
  double const high[3] = {1, 1, 1};
  return {cells, low, high};
}

/// Particles in random order, about eight to a cell.
Case bin_particles(Settings const& settings, bool reuses) {
  using Bins = unfray::BinSort<Positions, Grid>;
  auto const size = static_cast<int>(std::min<std::int64_t>(large_size(settings), 1 << 30));
  auto const coordinates = make_keys<double>(Shape::uniform, 3 * std::int64_t{size}, settings.seed);
  Positions const positions(coordinates.data(), size);
  int const side = cells_per_axis(size);
  Grid const grid = unit_grid(side);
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

struct Drift {
  Particles particles;
  double reach;
  std::uint64_t seed;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    for (int axis = 0; axis < 3; ++axis) {
      double const moved = particles.position(row, axis) + reach * (2 * random_unit(seed, 3 * row + axis) - 1);
      particles.position(row, axis) = moved - Kokkos::floor(moved);
      particles.velocity(row, axis) = static_cast<double>(row);
    }
    particles.id(row) = static_cast<int>(row);
  }
};

struct JudgeParticles {
  Particles before;
  Particles after;
  Grid grid;

  KOKKOS_FUNCTION void operator()(std::int64_t row, std::int64_t& faults) const {
    auto const place = [&](std::int64_t of) { return Kokkos::pair(grid.bin(after.position, of), after.id(of)); };
    bool is_right = row == 0 || place(row - 1) < place(row);
    for (int axis = 0; axis < 3; ++axis) {
      is_right &= after.position(row, axis) == before.position(after.id(row), axis) &&
                  after.velocity(row, axis) == after.id(row);
    }
    faults += is_right ? 0 : 1;
  }
};

/// Particles that were in order, and have drifted by up to a tenth of a cell in a periodic box: one in seven has left
/// its cell. They move to second arrays.
Case rebin_particles(Settings const& settings, int size) {
  using unfray::detail::allocate;
  auto const make_particles = [&] {
    auto const vectors = [&] { return allocate<Positions>("unfray-perf", "perf::array", Exec{}, size); };
    return Particles{vectors(), vectors(), make_array<int>(size)};
  };
  Particles const start = make_particles();
  Particles const now = make_particles();
  Particles const next = make_particles();
  int const side = cells_per_axis(size);
  Grid const grid = unit_grid(side);
  auto const bins = std::make_shared<unfray::BinSort<Positions, Grid>>();
  auto const coordinates = make_keys<double>(Shape::uniform, 3 * std::int64_t{size}, settings.seed);
  Positions const scattered(coordinates.data(), size);
  bins->rebin(Exec{}, scattered, 0, size, grid);
  bins->sort_into(Exec{}, start.position, scattered);
  unfray::detail::for_each_index("perf::drift", Exec{}, size, Drift{start, 0.1 / side, settings.seed + 1});

  Case job;
  job.items = size;
  job.bytes = 2 * job.items * static_cast<std::int64_t>(6 * sizeof(double) + sizeof(int));
  job.prepare = [=] {
    Kokkos::deep_copy(Exec{}, now.position, start.position);
    Kokkos::deep_copy(Exec{}, now.velocity, start.velocity);
    Kokkos::deep_copy(Exec{}, now.id, start.id);
  };
  job.run = [=] {
    bins->rebin(Exec{}, now.position, 0, size, grid);
    bins->sort_into(Exec{}, next.position, now.position);
    bins->sort_into(Exec{}, next.velocity, now.velocity);
    bins->sort_into(Exec{}, next.id, now.id);
  };
  job.is_right = [=] {
    return unfray::detail::reduce_indices<std::int64_t>("perf::judge", Exec{}, size,
                                                        JudgeParticles{start, next, grid}) == 0;
  };
  add_kokkos_particle_sort(job, now, side, 3);
  add_counting_sort(job, now, next, side, 1);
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
  for (int const size : {30'000, 200'000, 1'000'000}) {
    add_case("sort/bin_sort/nearly_sorted_" + std::to_string(size), size == 200'000 ? Tier::quick : Tier::full,
             [=](auto const& settings) { return rebin_particles(settings, size); });
  }
  add_case("sort/permute/six_arrays_random", Tier::quick,
           [](auto const& settings) { return permute_arrays(settings, Shape::uniform); });
  add_case("sort/permute/six_arrays_nearly_sorted", Tier::full,
           [](auto const& settings) { return permute_arrays(settings, Shape::nearly_sorted); });
});

}  // namespace
}  // namespace perf::sorts
