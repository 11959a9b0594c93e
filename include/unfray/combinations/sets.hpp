#pragma once

#include <cstdint>
#include <unfray/combinations/patterns.hpp>
#include <unfray/combinations/tuples.hpp>
#include <unfray/core/concepts.hpp>
#include <unfray/lists/lists.hpp>

// The calls that plan a set of tuples. Within a list, the order is that of Python's itertools.
namespace unfray {

/// Each choice of N different elements of a list, with rising indices.
template <int N, ExecutionSpace Exec, ListsFor<Exec> Source>
  requires TupleWidth<N>
Tuples<Exec, detail::tuples::Rising<N, 1>, Source> combinations(Exec const& exec, Source const& lists) {
  return {"unfray::combinations", exec, {}, lists};
}

template <ExecutionSpace Exec, ListsFor<Exec> Source>
Tuples<Exec, detail::tuples::Rising<detail::tuples::run_time_n, 1>, Source> combinations(Exec const& exec,
                                                                                         Source const& lists,
                                                                                         std::int64_t n) {
  constexpr char const* call = "unfray::combinations";
  return {call, exec, {detail::tuples::checked_arity(call, n)}, lists};
}

/// Each choice of N elements of a list, with indices that never fall.
template <int N, ExecutionSpace Exec, ListsFor<Exec> Source>
  requires TupleWidth<N>
Tuples<Exec, detail::tuples::Rising<N, 0>, Source> combinations_with_replacement(Exec const& exec,
                                                                                 Source const& lists) {
  return {"unfray::combinations_with_replacement", exec, {}, lists};
}

template <ExecutionSpace Exec, ListsFor<Exec> Source>
Tuples<Exec, detail::tuples::Rising<detail::tuples::run_time_n, 0>, Source> combinations_with_replacement(
    Exec const& exec, Source const& lists, std::int64_t n) {
  constexpr char const* call = "unfray::combinations_with_replacement";
  return {call, exec, {detail::tuples::checked_arity(call, n)}, lists};
}

/// Each arrangement of N different elements of a list.
template <int N, ExecutionSpace Exec, ListsFor<Exec> Source>
  requires TupleWidth<N>
Tuples<Exec, detail::tuples::Distinct<N>, Source> permutations(Exec const& exec, Source const& lists) {
  return {"unfray::permutations", exec, {}, lists};
}

template <ExecutionSpace Exec, ListsFor<Exec> Source>
Tuples<Exec, detail::tuples::Distinct<detail::tuples::run_time_n>, Source> permutations(Exec const& exec,
                                                                                        Source const& lists,
                                                                                        std::int64_t n) {
  constexpr char const* call = "unfray::permutations";
  return {call, exec, {detail::tuples::checked_arity(call, n)}, lists};
}

/// Each choice of one element from the list of the same number in each of two or more Lists.
template <ExecutionSpace Exec, ListsFor<Exec>... Sources>
  requires(sizeof...(Sources) >= 2)
Tuples<Exec, detail::tuples::Product<sizeof...(Sources)>, Sources...> cartesian(Exec const& exec,
                                                                                Sources const&... lists) {
  return {"unfray::cartesian", exec, {}, lists...};
}

}  // namespace unfray
