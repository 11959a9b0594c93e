#pragma once

#include <cstdint>
#include <unfray/core/overlap.hpp>
#include <unfray/lists/detail/offsets.hpp>
#include <unfray/lists/detail/take.hpp>

namespace unfray {

/// The first `count` elements of each list, or all of a shorter one, over the same content.
template <ExecutionSpace Exec, ListsFor<Exec> Source>
StartStopLists<typename Exec::memory_space> leading(Exec const& exec, Source const& lists, std::int64_t count) {
  constexpr char const* call = "unfray::leading";
  detail::Region const region(call);
  using Out = detail::Array<std::int64_t, Exec>;
  auto const starts = detail::allocate<Out>(call, "unfray::lists::starts", exec, lists.size());
  auto const stops = detail::allocate<Out>(call, "unfray::lists::stops", exec, lists.size());
  detail::take_leading(call, exec, starts, stops, lists, count);
  return {starts, stops};
}

/// The same, kept in the first entries of `starts` and `stops`.
template <ExecutionSpace Exec, BoundsOutputFor<Exec> Starts, BoundsOutputFor<Exec> Stops, ListsFor<Exec> Source>
StartStopLists<typename Exec::memory_space> leading_into(Exec const& exec, Starts const& starts, Stops const& stops,
                                                         Source const& lists, std::int64_t count) {
  constexpr char const* call = "unfray::leading_into";
  detail::Region const region(call);
  auto const used_starts = detail::output_prefix<Exec>(call, "starts", starts, lists.size());
  auto const used_stops = detail::output_prefix<Exec>(call, "stops", stops, lists.size());
  detail::require_apart(call, detail::writes("starts", used_starts), detail::writes("stops", used_stops),
                        detail::reads("lists", lists));
  detail::take_leading(call, exec, used_starts, used_stops, lists, count);
  return {used_starts, used_stops};
}

}  // namespace unfray
