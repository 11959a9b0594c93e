#pragma once

#include <unfray/combinations/detail/each_tuple.hpp>
#include <unfray/neighbours/detail/visit_pairs.hpp>
#include <unfray/neighbours/pair_function.hpp>

namespace unfray {

/// Calls f once for each particle and each of its neighbours. One thread makes all the calls for one particle.
template <ExecutionSpace Exec, NeighboursFor<Exec> Pairs, class... Arguments>
  requires AsksPairs<Exec, Pairs, Arguments...>
void for_each(Exec const& exec, Pairs const& pairs, Arguments const&... arguments) {
  using namespace detail::particles;
  constexpr char const* call = "unfray::for_each";
  detail::Region const region(call);
  Question const asked(arguments...);
  auto const walk = make_pair_walk(call, exec, grid_of(pairs), asked.elements(), asked.filter());
  using Call = detail::tuples::CallEach<typename Question<Arguments...>::F>;
  visit_pairs("unfray::neighbours::for_each", exec, walk, VisitEach<Call>{{asked.f()}});
}

}  // namespace unfray
