#pragma once

#include <unfray/core/overlap.hpp>
#include <unfray/lists/detail/offsets.hpp>
#include <unfray/lists/lists.hpp>

namespace unfray {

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
  detail::require_apart(call, detail::writes("offsets", used), detail::reads("counts", counts));
  return detail::offsets_from_counts(call, exec, used, counts);
}

}  // namespace unfray
