#pragma once

#include <cstdint>
#include <unfray/core/overlap.hpp>
#include <unfray/lists/detail/offsets.hpp>
#include <unfray/lists/detail/take.hpp>
#include <unfray/lists/elements.hpp>

namespace unfray {

/// A View of integers, which number lists, or of bool, with an entry for each list.
template <class T, class Exec>
concept IdsOrMask = (IntegerView<T> && ReachableFrom<T, Exec>) || MaskFor<T, Exec>;

/// The lists that the ids name, in that order, or those where the mask is true, over the same content. An id of -1
/// gives an empty list.
template <ExecutionSpace Exec, ListsFor<Exec> Source, IdsOrMask<Exec> Choice>
StartStopLists<typename Exec::memory_space> take(Exec const& exec, Source const& lists, Choice const& choice) {
  constexpr char const* call = "unfray::take";
  detail::Region const region(call);
  using Out = detail::Array<std::int64_t, Exec>;
  std::int64_t const taken = detail::check_choice(call, exec, lists, choice);
  auto const starts = detail::allocate<Out>(call, "unfray::lists::starts", exec, taken);
  auto const stops = detail::allocate<Out>(call, "unfray::lists::stops", exec, taken);
  detail::take_bounds(exec, starts, stops, lists, choice);
  return {starts, stops};
}

/// The same, kept in the first entries of `starts` and `stops`.
template <ExecutionSpace Exec, BoundsOutputFor<Exec> Starts, BoundsOutputFor<Exec> Stops, ListsFor<Exec> Source,
          IdsOrMask<Exec> Choice>
StartStopLists<typename Exec::memory_space> take_into(Exec const& exec, Starts const& starts, Stops const& stops,
                                                      Source const& lists, Choice const& choice) {
  constexpr char const* call = "unfray::take_into";
  detail::Region const region(call);
  std::int64_t const taken = detail::check_choice(call, exec, lists, choice);
  auto const used_starts = detail::output_prefix<Exec>(call, "starts", starts, taken);
  auto const used_stops = detail::output_prefix<Exec>(call, "stops", stops, taken);
  detail::require_apart(call, detail::writes("starts", used_starts), detail::writes("stops", used_stops),
                        detail::reads("lists", lists), detail::reads(detail::is_mask<Choice> ? "mask" : "ids", choice));
  detail::take_bounds(exec, used_starts, used_stops, lists, choice);
  return {used_starts, used_stops};
}

}  // namespace unfray
