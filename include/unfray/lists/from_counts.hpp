#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <unfray/core/overlap.hpp>
#include <unfray/lists/lists.hpp>
#include <unfray/lists/offsets.hpp>
#include <unfray/lists/output.hpp>

namespace unfray {
namespace detail {

/// Lists of the given lengths that all start at 0.
template <class View>
struct CountBounds {
  using memory_space = typename View::memory_space;
  static constexpr bool adjacent = false;
  View counts;

  KOKKOS_FUNCTION std::int64_t size() const { return static_cast<std::int64_t>(counts.extent(0)); }
  KOKKOS_FUNCTION std::int64_t start(std::int64_t /*list*/) const { return 0; }
  KOKKOS_FUNCTION std::int64_t stop(std::int64_t list) const { return static_cast<std::int64_t>(counts(list)); }

  template <class Exec>
  void explain(std::string_view call, Exec const& exec, std::int64_t list) const {
    require_position(call, exec, "counts", counts, list);
  }
};

template <class Exec, class Counts>
auto offsets_from_counts(std::string_view call, Exec const& exec, Array<std::int64_t, Exec> const& offsets,
                         Counts const& counts) {
  using Bounds = CountBounds<ReadOnly<Counts>>;
  Lists<Bounds> const lengths(Bounds{counts});
  checked_survey(call, exec, lengths);
  write_offsets(exec, lengths, offsets);
  return Lists(offsets);
}

}  // namespace detail

/// Lists of the given lengths, back to back from position 0.
template <ExecutionSpace Exec, IntegerView Counts>
  requires ReachableFrom<Counts, Exec>
OffsetLists<typename Exec::memory_space> lists_from_counts(Exec const& exec, Counts const& counts) {
  constexpr char const* call = "unfray::lists_from_counts";
  detail::Region const region(call);
  using Offsets = detail::Array<std::int64_t, Exec>;
  auto const offsets = detail::allocate<Offsets>(call, "unfray::lists::offsets", exec, counts.extent(0) + 1);
  return detail::offsets_from_counts(call, exec, offsets, counts);
}

/// The same, kept in the first counts.extent(0) + 1 entries of `offsets`.
template <ExecutionSpace Exec, BoundsOutputFor<Exec> Offsets, IntegerView Counts>
  requires ReachableFrom<Counts, Exec>
OffsetLists<typename Exec::memory_space> lists_from_counts_into(Exec const& exec, Offsets const& offsets,
                                                                Counts const& counts) {
  constexpr char const* call = "unfray::lists_from_counts_into";
  detail::Region const region(call);
  auto const used = detail::output_prefix<Exec>(call, "offsets", offsets, counts.extent(0) + 1);
  if (detail::spans_overlap(used, counts)) detail::fail(call, {"offsets must not overlap counts"});
  return detail::offsets_from_counts(call, exec, used, counts);
}

}  // namespace unfray
