#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <unfray/combinations/detail/value_rules.hpp>
#include <unfray/combinations/where.hpp>

// The reductions that give one value for each list, and the identity for a list with no candidate. An `out` whose type
// cannot hold an answer is an error, and is left as it was.
namespace unfray {

/// Gives a value whose default is zero and that has +=, or a Kokkos::Array of such values.
template <class F, class Groups, class Elements>
concept TupleTerm =
    TupleFunction<F, Groups, Elements> && detail::tuples::Summable<detail::tuples::ResultOf<F, Groups, Elements>>;

/// A reducer, such as Kokkos::Prod, that joins what `F` gives.
template <class T, class F, class Groups, class Elements>
concept ReducerOf = Kokkos::is_reducer_v<T> &&
                    std::convertible_to<detail::tuples::ResultOf<F, Groups, Elements>, typename T::value_type>;

/// How many tuples of each list satisfy `f`.
template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TuplePredicate<Groups, Elements> F = detail::tuples::Itself,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
auto count_if(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f = {},
              Filter const& filter = {}) {
  using namespace detail::tuples;
  return reduce_groups("unfray::count_if", exec, tuples, elements, CountTrue{}, f, filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TuplePredicate<Groups, Elements> F = detail::tuples::Itself, ValuesOutputFor<Exec, std::int64_t> Out,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
void count_if_into(Exec const& exec, Out const& out, Groups const& tuples, Elements const& elements, F const& f = {},
                   Filter const& filter = {}) {
  using namespace detail::tuples;
  reduce_groups_into("unfray::count_if_into", exec, out, tuples, elements, CountTrue{}, f, filter);
}

/// Whether some tuple of each list satisfies `f`.
template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TuplePredicate<Groups, Elements> F = detail::tuples::Itself,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
auto any_of(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f = {},
            Filter const& filter = {}) {
  using namespace detail::tuples;
  return reduce_groups("unfray::any_of", exec, tuples, elements, LookFor<true>{}, f, filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TuplePredicate<Groups, Elements> F = detail::tuples::Itself, ValuesOutputFor<Exec, bool> Out,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
void any_of_into(Exec const& exec, Out const& out, Groups const& tuples, Elements const& elements, F const& f = {},
                 Filter const& filter = {}) {
  using namespace detail::tuples;
  reduce_groups_into("unfray::any_of_into", exec, out, tuples, elements, LookFor<true>{}, f, filter);
}

/// Whether every tuple of each list satisfies `f`.
template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TuplePredicate<Groups, Elements> F = detail::tuples::Itself,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
auto all_of(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f = {},
            Filter const& filter = {}) {
  using namespace detail::tuples;
  return reduce_groups("unfray::all_of", exec, tuples, elements, LookFor<false>{}, f, filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TuplePredicate<Groups, Elements> F = detail::tuples::Itself, ValuesOutputFor<Exec, bool> Out,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
void all_of_into(Exec const& exec, Out const& out, Groups const& tuples, Elements const& elements, F const& f = {},
                 Filter const& filter = {}) {
  using namespace detail::tuples;
  reduce_groups_into("unfray::all_of_into", exec, out, tuples, elements, LookFor<false>{}, f, filter);
}

/// The sum of `f` over the tuples of each list.
template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleTerm<Groups, Elements> F = detail::tuples::Itself,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
auto sum(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f = {}, Filter const& filter = {}) {
  using namespace detail::tuples;
  return reduce_groups("unfray::sum", exec, tuples, elements, Add<ResultOf<F, Groups, Elements>>{}, f, filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleTerm<Groups, Elements> F = detail::tuples::Itself,
          ValuesOutputFor<Exec, detail::tuples::SumOf<detail::tuples::ResultOf<F, Groups, Elements>>> Out,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
void sum_into(Exec const& exec, Out const& out, Groups const& tuples, Elements const& elements, F const& f = {},
              Filter const& filter = {}) {
  using namespace detail::tuples;
  reduce_groups_into("unfray::sum_into", exec, out, tuples, elements, Add<ResultOf<F, Groups, Elements>>{}, f, filter);
}

/// Joins the values of `f` over the tuples of each list. The reducer's own result is neither read nor written.
template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleFunction<Groups, Elements> F, ReducerOf<F, Groups, Elements> Reducer,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
auto reduce(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f, Reducer const& reducer,
            Filter const& filter = {}) {
  using namespace detail::tuples;
  return reduce_groups("unfray::reduce", exec, tuples, elements, UseReducer<Reducer>{{}, reducer}, f, filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleFunction<Groups, Elements> F, ReducerOf<F, Groups, Elements> Reducer,
          ValuesOutputFor<Exec, typename Reducer::value_type> Out,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
void reduce_into(Exec const& exec, Out const& out, Groups const& tuples, Elements const& elements, F const& f,
                 Reducer const& reducer, Filter const& filter = {}) {
  using namespace detail::tuples;
  reduce_groups_into("unfray::reduce_into", exec, out, tuples, elements, UseReducer<Reducer>{{}, reducer}, f, filter);
}

/// The same two for tuples of one, with no function.
template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          ReducerOf<detail::tuples::Itself, Groups, Elements> Reducer,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
auto reduce(Exec const& exec, Groups const& tuples, Elements const& elements, Reducer const& reducer,
            Filter const& filter = {}) {
  return unfray::reduce(exec, tuples, elements, detail::tuples::Itself{}, reducer, filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          ReducerOf<detail::tuples::Itself, Groups, Elements> Reducer,
          ValuesOutputFor<Exec, typename Reducer::value_type> Out,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
void reduce_into(Exec const& exec, Out const& out, Groups const& tuples, Elements const& elements,
                 Reducer const& reducer, Filter const& filter = {}) {
  unfray::reduce_into(exec, out, tuples, elements, detail::tuples::Itself{}, reducer, filter);
}

}  // namespace unfray
