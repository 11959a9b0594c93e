#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/combinations/detail/list_plan.hpp>
#include <unfray/combinations/selection.hpp>
#include <unfray/combinations/tuples.hpp>

namespace unfray {

/// A set of tuples whose reductions give an answer for each element of its first Lists, not for each list.
template <class AnyTuples>
struct PerElement {
  AnyTuples tuples;

  /// The number of answers.
  std::int64_t size() const { return detail::tuples::TuplesAccess::plan(tuples).totals.heads(); }

 private:
  friend AnyTuples const& internals_of(PerElement const& set) { return set.tuples; }
};

template <class Exec, class Pattern, class... Sources>
  requires(Pattern::fixed_n >= 2)
PerElement<Tuples<Exec, Pattern, Sources...>> per_element(Tuples<Exec, Pattern, Sources...> const& tuples) {
  return {tuples};
}

// "Groups" are a set of tuples, or per_element of one.
namespace detail::tuples {

template <class T>
inline constexpr bool is_per_element = false;
template <class AnyTuples>
inline constexpr bool is_per_element<PerElement<AnyTuples>> = true;

template <class Groups>
auto const& tuples_in(Groups const& groups) {
  if constexpr (is_per_element<Groups>) {
    return groups.tuples;
  } else {
    return groups;
  }
}

template <class Groups>
using TuplesIn = std::remove_cvref_t<decltype(tuples_in(std::declval<Groups const&>()))>;

/// The plan that a Tuples holds.
template <class Groups>
auto const& plan_of(Groups const& groups) {
  return TuplesAccess::plan(tuples_in(groups));
}

/// These are where every consumer gets its set. Lists and a Selection are checked here, so a call comes here once.
template <class Exec, class Groups>
auto const& plan_of(std::string_view /*call*/, Exec const& /*exec*/, Groups const& groups) {
  return plan_of(groups);
}

template <class Exec, class Bounds>
auto plan_of(std::string_view call, Exec const& exec, Lists<Bounds> const& lists) {
  return plan_lists(call, exec, lists);
}

template <class Exec, class Space, int N>
SelectionPlan<N, Exec, Space> plan_of(std::string_view call, Exec const& exec, Selection<Space, N> const& selection) {
  return {call, exec, selection.lists(), {selection.indices, selection.positions}};
}

template <class Space, int N, class Exec>
inline constexpr bool is_tuples_for<Selection<Space, N>, Exec> = N > 0 && ReachableFrom<Selection<Space, N>, Exec>;

template <class Groups>
using PlanOf = std::remove_cvref_t<decltype(plan_of(std::declval<Groups const&>()))>;

template <class Groups>
inline constexpr int fixed_n_of = PlanOf<Groups>::Pattern::fixed_n;
template <class Bounds>
inline constexpr int fixed_n_of<Lists<Bounds>> = 1;
template <class Space, int N>
inline constexpr int fixed_n_of<Selection<Space, N>> = N;

template <class Groups>
std::int64_t group_count(Groups const& groups) {
  if constexpr (is_per_element<Groups> || is_lists<Groups>) {
    return groups.size();
  } else {
    return groups.list_count();
  }
}

}  // namespace detail::tuples

/// A set of tuples with n fixed at compile time, as every call that takes a function needs.
template <class T, class Exec>
concept FixedTuplesFor = TuplesFor<T, Exec> && (detail::tuples::fixed_n_of<T> > 0);

/// Such a set, or per_element of one.
template <class T, class Exec>
concept TupleGroupsFor = FixedTuplesFor<detail::tuples::TuplesIn<T>, Exec>;

}  // namespace unfray
