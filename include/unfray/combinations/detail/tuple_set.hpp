#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/detail/mixed_array.hpp>
#include <unfray/combinations/detail/patterns.hpp>
#include <unfray/core/balance.hpp>
#include <unfray/core/bounds_check.hpp>

namespace unfray::detail::tuples {

/// The size of the result is negative if the two lie apart.
UNFRAY_LANE_FUNCTION Range overlap(Range a, Range b) {
  return {Kokkos::max(a.first, b.first), Kokkos::min(a.last, b.last)};
}

/// All that a set knows of one list.
template <class Pattern>
struct ListFacts {
  std::int64_t number;
  /// The numbers that its tuples have, or would have if the slice held them.
  Range tuples;
  Lengths<Pattern> starts;
  Lengths<Pattern> lengths;
  Lengths<Pattern> element_offsets;
};

/// A plan has offsets of 64 bits, unless its pattern names the type of the user's own (list_plan.hpp).
template <class Pattern>
struct OffsetOf : std::type_identity<std::int64_t> {};
template <class Pattern>
  requires requires { typename Pattern::Offset; }
struct OffsetOf<Pattern> : std::type_identity<typename Pattern::Offset> {};

/// A set of tuples as kernels see it. If it outlives a call it points only into its plan, so nothing that happens to
/// the user's Lists can send a kernel out of bounds. Tuples are numbered from the start of the slice.
template <class PatternType>
struct TupleSet {
  using Pattern = PatternType;
  using Offset = typename OffsetOf<Pattern>::type;
  static constexpr int sources = Pattern::sources;

  Pattern pattern;
  std::int64_t list_count = 0;
  /// The part of the whole set that is kept, and where each list's tuples start in the whole.
  Range slice{0, 0};
  CheckedPointer<Offset> tuple_offsets = nullptr;
  /// For each source: where its lists start, and where they would if they lay back to back. Often these are one array.
  Slots<CheckedPointer<Offset>, sources> list_starts = {};
  Slots<CheckedPointer<Offset>, sources> element_offsets = {};

  /// The number that a list's first tuple has, or would have if the slice held it.
  UNFRAY_LANE_FUNCTION std::int64_t origin(std::int64_t list) const { return tuple_offsets[list] - slice.first; }

  UNFRAY_LANE_FUNCTION std::int64_t clip(std::int64_t tuple) const {
    return tuple < 0 ? 0 : tuple < slice.size() ? tuple : slice.size();
  }

  UNFRAY_LANE_FUNCTION Range tuples_of(Range lists) const { return {origin(lists.first), origin(lists.last)}; }

  /// How many tuples of the slice belong to earlier lists, and how many elements of the first source.
  UNFRAY_LANE_FUNCTION std::int64_t tuples_before(std::int64_t list) const { return clip(origin(list)); }
  UNFRAY_LANE_FUNCTION std::int64_t heads_before(std::int64_t list) const {
    return element_offsets[0][list] - element_offsets[0][0];
  }

  UNFRAY_LANE_FUNCTION bool is_back_to_back(int source) const { return list_starts[source] == element_offsets[source]; }

  UNFRAY_LANE_FUNCTION ListFacts<Pattern> facts(std::int64_t list) const {
    ListFacts<Pattern> result{list, {origin(list), origin(list + 1)}, {}, {}, {}};
    UNFRAY_UNROLL_SLOTS
    for (int source = 0; source < sources; ++source) {
      result.starts[source] = list_starts[source][list];
      result.element_offsets[source] = element_offsets[source][list];
      result.lengths[source] = element_offsets[source][list + 1] - element_offsets[source][list];
    }
    return result;
  }
};

template <class Pattern>
KOKKOS_FUNCTION constexpr int source_of(int slot) {
  return Pattern::sources == 1 ? 0 : slot;
}

/// use(set) with a compile-time n, if the set's n is at most MaxN. Says whether it was.
template <int MaxN, class Pattern, class Use>
bool with_compiled_n(TupleSet<Pattern> const& set, Use const& use) {
  if constexpr (Pattern::fixed_n == run_time_n) {
    for_each_constant(Upto<MaxN>{}, [&](auto below) {
      constexpr int n = decltype(below)::value + 1;
      using Fixed = TupleSet<typename Pattern::template WithN<n>>;
      if (set.pattern.n != n) return;
      use(Fixed{{}, set.list_count, set.slice, set.tuple_offsets, set.list_starts, set.element_offsets});
    });
  } else if constexpr (Pattern::fixed_n <= MaxN) {
    use(set);
  }
  return set.pattern.n <= MaxN;
}

}  // namespace unfray::detail::tuples
