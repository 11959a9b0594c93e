#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/bundle.hpp>
#include <unfray/combinations/patterns.hpp>
#include <unfray/core/balance.hpp>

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

template <class Set>
struct WriteSliceOffsets {
  Set set;
  typename Set::Offsets out;

  KOKKOS_FUNCTION void operator()(std::int64_t list) const { out(list) = set.tuples_before(list); }
};

}  // namespace unfray::detail::tuples
