#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/combinations/detail/list_plan.hpp>
#include <unfray/combinations/per_element.hpp>
#include <unfray/combinations/selection.hpp>

// What serves as a set of tuples, and how a consumer gets its plan. "Groups" are a set, or per_element of one.
namespace unfray::detail::tuples {

template <class T, class Exec>
inline constexpr bool is_tuples_for = false;
template <class Exec, class Pattern, class... Sources>
inline constexpr bool is_tuples_for<Tuples<Exec, Pattern, Sources...>, Exec> = true;
template <class Bounds, class Exec>
inline constexpr bool is_tuples_for<Lists<Bounds>, Exec> = ReachableFrom<Lists<Bounds>, Exec>;
template <class Space, int N, class Exec>
inline constexpr bool is_tuples_for<Selection<Space, N>, Exec> = N > 0 && ReachableFrom<Selection<Space, N>, Exec>;

template <class T>
inline constexpr bool is_per_element = false;
template <class AnyTuples>
inline constexpr bool is_per_element<PerElement<AnyTuples>> = true;

template <class T, class Exec>
inline constexpr bool is_groups_for = is_tuples_for<T, Exec>;
template <class AnyTuples, class Exec>
inline constexpr bool is_groups_for<PerElement<AnyTuples>, Exec> = is_tuples_for<AnyTuples, Exec>;

template <class Groups>
inline constexpr int fixed_n_of = 0;
template <class Exec, class Pattern, class... Sources>
inline constexpr int fixed_n_of<Tuples<Exec, Pattern, Sources...>> = Pattern::fixed_n;
template <class AnyTuples>
inline constexpr int fixed_n_of<PerElement<AnyTuples>> = fixed_n_of<AnyTuples>;
template <class Bounds>
inline constexpr int fixed_n_of<Lists<Bounds>> = 1;
template <class Space, int N>
inline constexpr int fixed_n_of<Selection<Space, N>> = N;

// Lists and a Selection are checked as they are planned, so a call asks for its plan only once.

template <class Exec, class Pattern, class... Sources>
auto const& plan_of(std::string_view /*call*/, Exec const& /*exec*/, Tuples<Exec, Pattern, Sources...> const& tuples) {
  return internals_of(tuples);
}

template <class Exec, class AnyTuples>
auto const& plan_of(std::string_view /*call*/, Exec const& /*exec*/, PerElement<AnyTuples> const& groups) {
  return internals_of(groups.tuples);
}

template <class Exec, class Space, int N>
SelectionPlan<N, Exec, Space> plan_of(std::string_view call, Exec const& exec, Selection<Space, N> const& selection) {
  return {call, exec, selection.lists(), {selection.indices, selection.positions}};
}

template <class Groups>
std::int64_t group_count(Groups const& groups) {
  if constexpr (is_per_element<Groups> || is_lists<Groups>) {
    return groups.size();
  } else {
    return groups.list_count();
  }
}

}  // namespace unfray::detail::tuples
