#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <unfray/combinations/bundle.hpp>
#include <unfray/combinations/patterns.hpp>
#include <unfray/core/balance.hpp>
#include <unfray/lists/check.hpp>

namespace unfray::detail::tuples {

/// A set of tuples as kernels see it. Tuples are numbered from the start of the window.
template <class PatternType, class Space, class... Lists>
struct TupleSet {
  using Pattern = PatternType;
  using Offsets = Kokkos::View<std::int64_t*, Space>;
  using Sources = Bundle<Lists...>;
  static constexpr int sources = sizeof...(Lists);
  static constexpr bool first_is_adjacent = ItemOf<0, Sources>::adjacent;

  Pattern pattern;
  Sources lists;
  std::int64_t list_count = 0;
  /// Where each list's tuples start in the whole set, and the part of that set which a slice keeps.
  Offsets offsets = {};
  Range window{0, 0};
  /// Where each list starts when those of the first source lie back to back. Empty if they do so already.
  Offsets element_offsets = {};

  template <int M>
  auto with_n() const {
    using Fixed = TupleSet<typename Pattern::template WithN<M>, Space, Lists...>;
    return Fixed{{}, lists, list_count, offsets, window, element_offsets};
  }

  template <class View, int... Source>
  bool lists_overlap(View const& view, std::integer_sequence<int, Source...> /*sources*/) const {
    return (item<Source>(lists).bounds().overlaps(view) || ...);
  }

  KOKKOS_FUNCTION static constexpr int source_of(int slot) { return sources == 1 ? 0 : slot; }

  UNFRAY_LANE_FUNCTION Lengths<Pattern> starts(std::int64_t list) const { return starts(list, Upto<sources>{}); }
  UNFRAY_LANE_FUNCTION Lengths<Pattern> lengths(std::int64_t list) const { return lengths(list, Upto<sources>{}); }

  /// The number that a list's first tuple has, or would have if the window held it.
  UNFRAY_LANE_FUNCTION std::int64_t origin(std::int64_t list) const { return offsets(list) - window.first; }

  UNFRAY_LANE_FUNCTION std::int64_t clip(std::int64_t tuple) const {
    return tuple < 0 ? 0 : tuple < window.size() ? tuple : window.size();
  }

  /// How many tuples of the window belong to earlier lists.
  UNFRAY_LANE_FUNCTION std::int64_t tuples_before(std::int64_t list) const { return clip(origin(list)); }

  UNFRAY_LANE_FUNCTION std::int64_t elements_before(std::int64_t list) const {
    if constexpr (first_is_adjacent) {
      return item<0>(lists).start(list) - item<0>(lists).start(0);
    } else {
      return element_offsets(list);
    }
  }

 private:
  template <int... Source>
  UNFRAY_LANE_FUNCTION Lengths<Pattern> starts(std::int64_t list, std::integer_sequence<int, Source...>) const {
    return {item<Source>(lists).start(list)...};
  }

  template <int... Source>
  UNFRAY_LANE_FUNCTION Lengths<Pattern> lengths(std::int64_t list, std::integer_sequence<int, Source...>) const {
    return {item<Source>(lists).length(list)...};
  }
};

/// Hands over `count` tuples of a list, from a rank on. take(tuple, most) takes that tuple and some after it, at least
/// to the end of its run but at most `most`; it leaves the tuple in the last run that it took, and says how many.
UNFRAY_TAKES_HOST_LAMBDAS
template <class Pattern, class Take>
UNFRAY_LANE_FUNCTION void take_tuples(Pattern const& pattern, Lengths<Pattern> const& lengths, std::int64_t rank,
                                      std::int64_t count, Take const& take) {
  Tuple<Pattern> tuple = rank == 0 ? first_with(pattern, std::int64_t{0}) : unrank(pattern, lengths, rank);
  while ((count -= take(tuple, count)) > 0) pattern.next_run(lengths, tuple);
}

/// What the one pass over the lists learns.
template <int Sources>
struct Survey {
  Slots<ListsCheck, Sources> checks;
  Count tuples;
  Count first_elements;
  std::int64_t longest = 0;

  std::int64_t reach() const { return std::ranges::max(checks.items, {}, &ListsCheck::reach).reach; }

  KOKKOS_FUNCTION Survey& operator+=(Survey const& other) {
    for (int source = 0; source < Sources; ++source) checks[source] += other.checks[source];
    tuples += other.tuples;
    first_elements += other.first_elements;
    longest = Kokkos::max(longest, other.longest);
    return *this;
  }
};

/// Checks the lists, and writes where each one's tuples start and the total after the last.
template <class Set>
struct ScanTupleCounts {
  Set set;

  UNFRAY_INLINE_CALLEES UNFRAY_LANE_FUNCTION void operator()(std::int64_t entry, Survey<Set::sources>& before,
                                                             bool is_final) const {
    if (entry > 0) add_list(entry - 1, before);

    if (!is_final) return;
    set.offsets(entry) = before.tuples.value();
    if constexpr (!Set::first_is_adjacent) set.element_offsets(entry) = before.first_elements.value();
  }

  UNFRAY_LANE_FUNCTION void add_list(std::int64_t list, Survey<Set::sources>& survey) const {
    Lengths<typename Set::Pattern> lengths{};
    for_each_constant(Upto<Set::sources>{}, [&](auto source) {
      constexpr int number = decltype(source)::value;
      lengths[number] = survey.checks[number].visit(item<number>(set.lists), list);
      survey.longest = Kokkos::max(survey.longest, lengths[number]);
    });
    survey.tuples += set.pattern.count(lengths);
    survey.first_elements += Count(lengths[0]);
  }
};

template <class Set>
struct WriteSliceOffsets {
  Set set;
  typename Set::Offsets out;

  KOKKOS_FUNCTION void operator()(std::int64_t list) const { out(list) = set.tuples_before(list); }
};

}  // namespace unfray::detail::tuples
