#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <unfray/core/balance.hpp>
#include <unfray/core/count.hpp>
#include <unfray/core/region.hpp>
#include <unfray/core/team/team.hpp>
#include <unfray/core/tiles.hpp>
#include <unfray/core/tuning.hpp>
#include <unfray/core/vector/lanes.hpp>

// Kokkos's parallel_for, parallel_reduce and parallel_scan over many cheap items. Heavier work goes through tiles.hpp.
namespace unfray::detail {

/// A functor that takes several cheap items for each index is worth a thread that much sooner.
template <class Functor>
inline constexpr int items_per_index = 1;
template <class Functor>
  requires requires { Functor::items_per_index; }
inline constexpr int items_per_index<Functor> = Functor::items_per_index;

/// On a CPU, Kokkos runs over one part of the items for each thread, within which the loop can become vector code.
template <class Functor>
struct EachIndexOfPart {
  Functor const& functor;
  std::int64_t count;
  std::int64_t part_size;

  EachIndexOfPart(Functor const& each, std::int64_t items, int threads)
      : functor(each),
        count(items),
        part_size(std::max<std::int64_t>(divide_up(items, threads),
                                         divide_up(max_items_on_caller, items_per_index<Functor>))) {}

  std::int64_t parts() const { return divide_up(count, part_size); }

  void operator()(SoloTeam const& team) const { visit(functor, tile_range(team.tile(), part_size, count)); }

  template <class Total, class... IsFinal>
  [[gnu::noinline]] void add(std::int64_t part, Total& total, IsFinal... is_final) const {
    Total own = total;
    visit(functor, tile_range(part, part_size, count), own, is_final...);
    finish_streaming_lines();  // once for a part, so that a functor may stream its stores
    total = own;
  }

  template <class Total>
  void operator()(std::int64_t part, Total& total) const {
    add(part, total);
  }

  template <class Total>
  void operator()(std::int64_t part, Total& total, bool is_final) const {
    is_final ? add(part, total, std::true_type{}) : add(part, total, std::false_type{});
  }

  /// The promise of __restrict keeps the functor's members in registers across its stores.
  template <class... Arguments>
  [[gnu::always_inline]] static void visit(Functor const& __restrict each, Range items, Arguments&&... arguments) {
    for (std::int64_t index = items.first; index < items.last; ++index) each(index, arguments...);
  }
};

/// Hides a functor's type, so that all reductions or scans of one Total on a CPU share one compiled launch.
template <class Total, class... IsFinal>
struct AnyParts {
  using value_type = Total;
  void const* parts;
  void (*run)(void const*, std::int64_t, Total&, IsFinal...);

  template <class Parts>
  static AnyParts of(Parts const& parts) {
    return {&parts, [](void const* erased, std::int64_t part, Total& total, IsFinal... is_final) {
              (*static_cast<Parts const*>(erased))(part, total, is_final...);
            }};
  }

  KOKKOS_FUNCTION void init(Total& total) const { total = Total{}; }
  KOKKOS_FUNCTION void join(Total& total, Total const& other) const { total += other; }
  void operator()(std::int64_t part, Total& total, IsFinal... is_final) const { run(parts, part, total, is_final...); }
};

template <class Total, class Exec>
[[gnu::noinline]] Total scan_parts(char const* label, Exec const& exec, std::int64_t count,
                                   AnyParts<Total, bool> parts) {
  Total total{};
  Kokkos::parallel_scan(label, IndexPolicy<Exec>(exec, 0, count, Kokkos::ChunkSize(1)), parts, total);
  return total;
}

extern template std::int64_t scan_parts(char const*, Kokkos::DefaultHostExecutionSpace const&, std::int64_t,
                                        AnyParts<std::int64_t, bool>);

/// Gives Kokkos the identity and the join of a type whose default value is the identity of its operator+=.
/// Its size stands in the kernel's name, where the check of launches reads it.
template <int TotalBytes, class Total, class Functor>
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

/// functor(index) for `count` cheap items.
template <class Exec, class Functor>
void for_each_index(char const* label, Exec const& exec, std::int64_t count, Functor const& functor) {
  if constexpr (hardware_of<Exec> == Hardware::cpu) {
    EachIndexOfPart const each(functor, count, exec.concurrency());
    for_each_tile<1>(label, exec, each.parts(), each);
  } else {
    Kokkos::parallel_for(label, IndexPolicy<Exec>(exec, 0, count), functor);
  }
}

/// functor(index, total) for `count` cheap items. Total{} is the identity and += joins. Waits for the total.
template <class Total, class Exec, class Functor>
Total reduce_indices(char const* label, Exec const& exec, std::int64_t count, Functor const& functor) {
  Total total{};
  if (count == 0) return total;
  if constexpr (hardware_of<Exec> == Hardware::cpu) {
    EachIndexOfPart const each(functor, count, exec.concurrency());
    if (each.parts() == 1 && may_run_on_caller(exec)) return each(0, total), total;
    Kokkos::parallel_reduce(label, IndexPolicy<Exec>(exec, 0, each.parts(), Kokkos::ChunkSize(1)),
                            AnyParts<Total>::of(each), total);
  } else {
    Kokkos::parallel_reduce(label, IndexPolicy<Exec>(exec, 0, count),
                            Accumulate<sizeof(Total), Total, Functor>{functor}, total);
  }
  return total;
}

/// functor(index, before, is_final), as in Kokkos::parallel_scan, with Total as in reduce_indices. Waits for the total.
template <class Total, class Exec, class Functor>
Total scan_indices(char const* label, Exec const& exec, std::int64_t count, Functor const& functor) {
  Total total{};
  if (count == 0) return total;
  if constexpr (hardware_of<Exec> == Hardware::cpu) {
    EachIndexOfPart const each(functor, count, exec.concurrency());
    if (each.parts() == 1 && may_run_on_caller(exec)) return each(0, total, true), total;
    total = scan_parts(label, exec, each.parts(), AnyParts<Total, bool>::of(each));
  } else {
    Kokkos::parallel_scan(label, IndexPolicy<Exec>(exec, 0, count), Accumulate<sizeof(Total), Total, Functor>{functor},
                          total);
  }
  return total;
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
