#pragma once

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <algorithm>
#include <cstdint>
#include <unfray/core/balance.hpp>
#include <unfray/core/count.hpp>
#include <unfray/core/team.hpp>
#include <unfray/core/tiles.hpp>
#include <unfray/core/tuning.hpp>

// Launching a functor for each of many cheap items. Heavier work goes through tiles.hpp.
namespace unfray::detail {

/// Each public call opens one, under its own name.
using Region = Kokkos::Profiling::ScopedRegion;

/// functor(index) for `count` cheap items.
template <class Exec, class Functor>
void for_each_index(char const* label, Exec const& exec, std::int64_t count, Functor const& functor) {
  if constexpr (constexpr int few = CoreTuning<hardware_of<Exec>>::max_items_on_caller; few > 0) {
    if (count <= few && may_run_on_caller(label, exec)) {
      for (std::int64_t index = 0; index < count; ++index) functor(index);
      return;
    }
  }
  Kokkos::parallel_for(label, IndexPolicy<Exec>(exec, 0, count), functor);
}

/// Runs a reduction or scan in blocks of items, within which the total stays in registers. It also gives Kokkos the
/// identity and the join of a type whose default value is the identity of its operator+=.
template <class Exec, class Total, class Functor>
struct Accumulate {
  using value_type = Total;
  static constexpr int few = CoreTuning<hardware_of<Exec>>::max_items_on_caller;
  static constexpr int block_size = few > 0 ? few : 1;
  Functor functor;
  std::int64_t count;

  IndexPolicy<Exec> blocks(Exec const& exec) const { return {exec, 0, divide_up(count, block_size)}; }
  KOKKOS_FUNCTION void init(Total& total) const { total = Total{}; }
  KOKKOS_FUNCTION void join(Total& total, Total const& other) const { total += other; }

  template <class... IsFinal>
  KOKKOS_FUNCTION void operator()(std::int64_t block, Total& total, IsFinal... is_final) const {
    Total own = total;
    Range const items = block_size == 1 ? Range{block, block + 1} : tile_range(block, block_size, count);
    for (std::int64_t index = items.first; index < items.last; ++index) functor(index, own, is_final...);
    total = own;
  }
};

/// functor(index, total) for `count` cheap items. Total{} is the identity and += joins. Waits for the total.
template <class Total, class Exec, class Functor>
Total reduce_indices(char const* label, Exec const& exec, std::int64_t count, Functor const& functor) {
  Total total{};
  if (count == 0) return total;
  Accumulate<Exec, Total, Functor> const run{functor, count};
  if (count <= run.few && may_run_on_caller(label, exec)) {
    run(0, total);
  } else {
    Kokkos::parallel_reduce(label, run.blocks(exec), run, total);
  }
  return total;
}

/// A scan on a CPU, in one part more than there are threads. The first part is final at once and the last needs no
/// total, so neither is read twice.
template <class Total, class Functor>
struct ScanInParts {
  static constexpr int max_threads = 255;
  Functor const& functor;
  std::int64_t count;
  std::int64_t part_size;
  Total* totals;
  bool is_second_pass;

  void operator()(SoloTeam const& team) const {
    std::int64_t const part = team.tile() + (is_second_pass ? 1 : 0);
    bool const is_final = is_second_pass || part == 0;
    Range const items = tile_range(part, part_size, count);
    Total own = totals[team.tile()];
    for (std::int64_t index = items.first; index < items.last; ++index) functor(index, own, is_final);
    totals[team.tile()] = own;
  }
};

/// functor(index, before, is_final), as in Kokkos::parallel_scan, with Total as in reduce_indices. Waits for the total.
template <class Total, class Exec, class Functor>
Total scan_indices(char const* label, Exec const& exec, std::int64_t count, Functor const& functor) {
  Total total{};
  if (count == 0) return total;
  if constexpr (hardware_of<Exec> == Hardware::cpu) {
    using Scan = ScanInParts<Total, Functor>;
    bool const is_one_part = count <= CoreTuning<Hardware::cpu>::max_items_on_caller;
    int const threads = is_one_part ? 1 : std::min(exec.concurrency(), Scan::max_threads);
    RawArray<Total, Scan::max_threads> totals;
    std::fill_n(totals.items, threads, total);
    Scan scan{functor, count, is_one_part ? count : divide_up(count, threads + 1), totals.items, false};
    for_each_tile<1>(label, exec, threads, scan);
    exec.fence(label);
    if (is_one_part) return totals[0];
    for (int part = 0; part < threads; ++part) totals[part] = total += totals[part];
    scan.is_second_pass = true;
    for_each_tile<1>(label, exec, threads, scan);
    exec.fence(label);
    return totals[threads - 1];
  } else {
    Accumulate<Exec, Total, Functor> const run{functor, count};
    Kokkos::parallel_scan(label, run.blocks(exec), run, total);
    return total;
  }
}

}  // namespace unfray::detail
