#include <sys/mman.h>
#include <Kokkos_Sort.hpp>
#include <algorithm>
#include <cstdint>
#include <memory>
#include <sort/peers.hpp>
#include <unfray/config.hpp>
#include <utility>

#if UNFRAY_HAS_KOKKOS_KERNELS
#include <KokkosSparse_SortCrs.hpp>
#endif

namespace perf::sorts {
namespace {

void ask_for_huge_pages(Kokkos::Tools::SpaceHandle /*space*/, char const* /*label*/, void const* data,
                        std::uint64_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = 2 << 20;
  void* first_page = const_cast<void*>(data);
  auto space = static_cast<std::size_t>(bytes);
  if (std::align(huge_page, huge_page, first_page, space) != nullptr) madvise(first_page, space, MADV_HUGEPAGE);
#endif
}

/// Gives the Views that Kokkos makes for itself during `run` huge pages, as ours have. Kokkos reports each allocation
/// before it fills it.
Action on_huge_pages(Action const& run) {
  if (!on_host) return run;
  return [run] {
    namespace tools = Kokkos::Tools::Experimental;
    auto const before = tools::get_callbacks();
    tools::set_allocate_data_callback(ask_for_huge_pages);
    run();
    tools::set_callbacks(before);
  };
}

auto binned_by_cell(Positions const& positions, int cells_per_axis) {
  using Op = Kokkos::BinOp3D<Positions>;
  int cells[3] = {cells_per_axis, cells_per_axis, cells_per_axis};
  double const low[3] = {0, 0, 0};
  double const high[3] = {1, 1, 1};
  Kokkos::BinSort<Positions, Op> bins(Exec{}, positions, Op(cells, low, high));
  bins.create_permute_vector(Exec{});
  return bins;
}

}  // namespace

void add_kokkos_sort_by_key(Case& job, Array<std::uint64_t> const& keys, Array<std::int64_t> const& values) {
  job.peers.push_back(
      {"Kokkos::sort_by_key", on_huge_pages([=] { Kokkos::Experimental::sort_by_key(Exec{}, keys, values); })});
}

void add_kokkos_comparator_sort(Case& job, Array<double> const& keys) {
  job.peers.push_back({"Kokkos::sort", [=] { Kokkos::sort(Exec{}, keys, IsLess{}); }, on_host ? 1.0 : 0.0});
}

void add_kokkos_bin_sort(Case& job, Array<double> const& keys, int bins, bool sort_within_bins, double target) {
  auto const run = [=] {
    using Op = Kokkos::BinOp1D<Array<double>>;
    Kokkos::BinSort<Array<double>, Op> sorter(Exec{}, keys, Op(bins, 0, 1), sort_within_bins);
    sorter.create_permute_vector(Exec{});
    sorter.sort(Exec{}, keys);
  };
  job.peers.push_back({"Kokkos::BinSort", on_huge_pages(run), on_host ? target : 0});
}

void add_kokkos_cell_sort(Case& job, Positions const& positions, int cells_per_axis, double target) {
  auto const run = [=] { binned_by_cell(positions, cells_per_axis); };
  job.peers.push_back({"Kokkos::BinSort", on_huge_pages(run), on_host ? target : 0});
}

void add_kokkos_particle_sort(Case& job, Particles const& particles, int cells_per_axis, double target) {
  auto const run = [=] {
    auto const bins = binned_by_cell(particles.position, cells_per_axis);
    bins.sort(Exec{}, particles.position);
    bins.sort(Exec{}, particles.velocity);
    bins.sort(Exec{}, particles.id);
  };
  job.peers.push_back({"Kokkos::BinSort", on_huge_pages(run), on_host ? target : 0});
}

// Each thread counts its own stretch of the particles in a table of its own, and then moves them straight to their
// places.
void add_counting_sort(Case& job, Particles const& particles, Particles const& next, int cells_per_axis,
                       double target) {
  if (!on_host) return;
  std::int64_t const size = std::ssize(particles.id);
  std::int64_t const threads = Exec{}.concurrency();
  std::int64_t const cells = std::int64_t{cells_per_axis} * cells_per_axis * cells_per_axis;
  auto const run = [=, cell_of = make_array<int>(size), tables = make_array<int>(threads * cells)] {
    Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace> const each_thread(0, threads, Kokkos::ChunkSize(1));
    Kokkos::parallel_for(each_thread, [&](std::int64_t thread) {
      int* const counts = tables.data() + thread * cells;
      int const side = cells_per_axis;
      std::fill_n(counts, cells, 0);
      for (std::int64_t row = size * thread / threads, end = size * (thread + 1) / threads; row < end; ++row) {
        int cell = 0;
        for (int axis = 0; axis < 3; ++axis) {
          cell = cell * side + std::min(static_cast<int>(particles.position(row, axis) * side), side - 1);
        }
        ++counts[cell_of(row) = cell];
      }
    });
    int before = 0;
    for (std::int64_t cell = 0; cell < cells; ++cell) {
      for (std::int64_t thread = 0; thread < threads; ++thread) {
        int const count = std::exchange(tables(thread * cells + cell), before);
        before += count;
      }
    }
    Kokkos::parallel_for(each_thread, [&](std::int64_t thread) {
      int* const cursors = tables.data() + thread * cells;
      for (std::int64_t row = size * thread / threads, end = size * (thread + 1) / threads; row < end; ++row) {
        std::int64_t const place = cursors[cell_of(row)]++;
        for (int axis = 0; axis < 3; ++axis) {
          next.position(place, axis) = particles.position(row, axis);
          next.velocity(place, axis) = particles.velocity(row, axis);
        }
        next.id(place) = particles.id(row);
      }
    });
  };
  job.peers.push_back({"counting sort", run, target});
}

void add_kokkos_kernels_sort([[maybe_unused]] Case& job, [[maybe_unused]] Input<std::uint32_t> const& columns,
                             [[maybe_unused]] Array<std::int64_t> const& values) {
#if UNFRAY_HAS_KOKKOS_KERNELS
  job.peers.push_back(
      {"KokkosSparse::sort_crs_matrix",
       on_huge_pages([=] { KokkosSparse::sort_crs_matrix(Exec{}, columns.offsets, columns.keys, values); }), 1});
#endif
}

}  // namespace perf::sorts
