#pragma once

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <unfray/core/balance.hpp>
#include <unfray/core/count.hpp>
#include <unfray/core/team.hpp>
#include <unfray/core/tiles.hpp>
#include <unfray/core/tuning.hpp>
#include <utility>

// Launching a functor for each of many cheap items. Heavier work goes through tiles.hpp.
namespace unfray::detail {

/// Each public call opens one, under its own name.
using Region = Kokkos::Profiling::ScopedRegion;

/// The promise of __restrict keeps the functor's members in registers across its stores.
template <class Functor, class... Arguments>
[[gnu::always_inline]] inline void visit_indices(Functor const& __restrict functor, Range items,
                                                 Arguments&&... arguments) {
  for (std::int64_t index = items.first; index < items.last; ++index) functor(index, arguments...);
}

template <class Functor>
struct EachIndexOfTile {
  Functor const& functor;
  std::int64_t count;
  std::int64_t tile_size;

  void operator()(SoloTeam const& team) const { visit_indices(functor, tile_range(team.tile(), tile_size, count)); }
};

/// The size of parts that give each of a CPU's threads one, or the calling thread all of a few items.
inline std::int64_t cpu_part_size(std::int64_t count, int parts) {
  return std::max<std::int64_t>(divide_up(count, parts), CoreTuning<Hardware::cpu>::max_items_on_caller);
}

/// functor(index) for `count` cheap items.
template <class Exec, class Functor>
void for_each_index(char const* label, Exec const& exec, std::int64_t count, Functor const& functor) {
  if constexpr (hardware_of<Exec> == Hardware::cpu) {
    std::int64_t const size = cpu_part_size(count, exec.concurrency());
    for_each_tile<1>(label, exec, divide_up(count, size), EachIndexOfTile<Functor>{functor, count, size});
  } else {
    Kokkos::parallel_for(label, IndexPolicy<Exec>(exec, 0, count), functor);
  }
}

/// Gives Kokkos the identity and the join of a type whose default value is the identity of its operator+=.
template <class Total, class Functor>
struct Accumulate {
  using value_type = Total;
  Functor functor;

  KOKKOS_FUNCTION void init(Total& total) const { total = Total{}; }
  KOKKOS_FUNCTION void join(Total& total, Total const& other) const { total += other; }

  template <class... IsFinal>
  KOKKOS_FUNCTION void operator()(std::int64_t index, Total& total, IsFinal... is_final) const {
    functor(index, total, is_final...);
  }
};

/// A reduction or scan on a CPU, which keeps a total for each part.
template <class Total>
struct PartTotals {
  static constexpr int max_parts = 512;
  std::int64_t count;
  std::int64_t part_size;
  int parts;
  RawArray<Total, max_parts> totals;

  PartTotals(std::int64_t items, int most_parts)
      : count(items),
        part_size(cpu_part_size(items, std::min(most_parts, max_parts))),
        parts(static_cast<int>(divide_up(items, part_size))) {
    std::fill_n(totals.items, parts, Total{});
  }

  template <class Functor, class... IsFinal>
  void add_part(std::int64_t part, Functor const& functor, IsFinal... is_final) {
    Total own = totals[part];
    visit_indices(functor, tile_range(part, part_size, count), own, is_final...);
    totals[part] = own;
  }

  /// Runs work(tile) for `tiles` tiles, and waits.
  template <class Exec, class Work>
  static void run(char const* label, Exec const& exec, int tiles, Work const& work) {
    for_each_tile<1>(label, exec, tiles, [&](SoloTeam const& team) { work(team.tile()); });
    exec.fence(label);
  }
};

/// functor(index, total) for `count` cheap items. Total{} is the identity and += joins. Waits for the total.
template <class Total, class Exec, class Functor>
Total reduce_indices(char const* label, Exec const& exec, std::int64_t count, Functor const& functor) {
  Total total{};
  if (count == 0) return total;
  if constexpr (hardware_of<Exec> == Hardware::cpu) {
    PartTotals<Total> sums(count, exec.concurrency());
    sums.run(label, exec, sums.parts, [&](std::int64_t part) { sums.add_part(part, functor); });
    for (int part = 0; part < sums.parts; ++part) total += sums.totals[part];
  } else {
    Kokkos::parallel_reduce(label, IndexPolicy<Exec>(exec, 0, count), Accumulate<Total, Functor>{functor}, total);
  }
  return total;
}

/// functor(index, before, is_final), as in Kokkos::parallel_scan, with Total as in reduce_indices. Waits for the total.
template <class Total, class Exec, class Functor>
Total scan_indices(char const* label, Exec const& exec, std::int64_t count, Functor const& functor) {
  Total total{};
  if (count == 0) return total;
  if constexpr (hardware_of<Exec> == Hardware::cpu) {
    // One part more than threads: the first is final at once and the last needs no total, so neither is read twice.
    PartTotals<Total> sums(count, exec.concurrency() + 1);
    int first_part = 0;
    auto const pass = [&](std::int64_t tile) {
      if (first_part > 0 || tile == 0) return sums.add_part(first_part + tile, functor, std::true_type{});
      sums.add_part(tile, functor, std::false_type{});
    };
    sums.run(label, exec, std::max(sums.parts - 1, 1), pass);
    if (sums.parts == 1) return sums.totals[0];
    for (int part = 0; part < sums.parts; ++part) total += std::exchange(sums.totals[part], Total(total));
    first_part = 1;
    sums.run(label, exec, sums.parts - 1, pass);
    return sums.totals[sums.parts - 1];
  } else {
    Kokkos::parallel_scan(label, IndexPolicy<Exec>(exec, 0, count), Accumulate<Total, Functor>{functor}, total);
    return total;
  }
}

/// Turns counts(1), counts(2) and so on into offsets from 0, in place.
template <class Counts>
struct ScanTileCounts {
  Counts counts;

  KOKKOS_FUNCTION void operator()(std::int64_t entry, std::int64_t& total, bool is_final) const {
    if (entry > 0) total += counts(entry);
    if (is_final) counts(entry) = total;
  }
};

}  // namespace unfray::detail
