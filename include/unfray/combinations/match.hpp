#pragma once

#include <unfray/combinations/detail/match_lists.hpp>
#include <unfray/combinations/extremes.hpp>

namespace unfray {

/// cartesian of two Lists, or a slice of that.
template <class T, class Exec>
concept CartesianPairsFor = detail::tuples::has_two_sources<T> && FixedTuplesFor<T, Exec>;

/// Pairs elements one to one within each list: the closest pair first, then the closest of what is left, and so on. Of
/// equal distances the earlier pair goes first, and a NaN is no candidate. It answers for each element of the first
/// Lists, as argmin does for per_element(pairs).
template <ExecutionSpace Exec, CartesianPairsFor<Exec> Pairs, SlotElementsFor<Exec, Pairs> Elements,
          TupleScore<Pairs, Elements> F, TupleFilter<Pairs, Elements> Filter = detail::tuples::Everywhere>
auto match(Exec const& exec, Pairs const& pairs, Elements const& elements, F const& distance,
           Filter const& filter = {}) {
  using namespace detail::tuples;
  constexpr char const* call = "unfray::match";
  detail::Region const region(call);
  auto out = allocate_best<1, BestOf<BestTuples, Exec, Pairs, Elements, F>>(call, exec, per_element(pairs));
  match_lists(call, exec, out, pairs, elements, distance, filter);
  return out;
}

template <ExecutionSpace Exec, CartesianPairsFor<Exec> Pairs, SlotElementsFor<Exec, Pairs> Elements,
          TupleScore<Pairs, Elements> F, TupleFilter<Pairs, Elements> Filter = detail::tuples::Everywhere>
void match_into(Exec const& exec, detail::tuples::BestOf<BestTuples, Exec, Pairs, Elements, F> const& out,
                Pairs const& pairs, Elements const& elements, F const& distance, Filter const& filter = {}) {
  using namespace detail::tuples;
  constexpr char const* call = "unfray::match_into";
  detail::Region const region(call);
  check_best<1>(call, out, per_element(pairs), elements);
  match_lists(call, exec, out, pairs, elements, distance, filter);
}

}  // namespace unfray
