#pragma once

#include <cstdint>
#include <type_traits>
#include <unfray/combinations/reduce.hpp>
#include <unfray/neighbours/detail/fold_pairs.hpp>
#include <unfray/neighbours/pair_function.hpp>

// The reductions of combinations, with an answer for each particle. The arguments are `[elements,] f, [where(pred)]`,
// and for reduce a reducer after f.
namespace unfray {

template <class Exec, class Pairs, class... Arguments>
concept AsksPairsWhether = AsksPairs<Exec, Pairs, Arguments...> &&
                           std::is_constructible_v<bool, detail::particles::ValueOf<Pairs, Arguments...>>;

template <class Exec, class Pairs, class... Arguments>
concept AsksPairsForTerms =
    AsksPairs<Exec, Pairs, Arguments...> && detail::tuples::Summable<detail::particles::ValueOf<Pairs, Arguments...>>;

template <class Exec, class Pairs, class... Arguments>
concept AsksPairsToReduce =
    PairQuestion<detail::particles::Question<Arguments...>, Exec, Pairs, 1> &&
    std::convertible_to<detail::particles::ValueOf<Pairs, Arguments...>, detail::particles::ReducedOf<Arguments...>>;

/// A rank-one View of sums, or for a Kokkos::Array a View with a column for each of its entries.
template <class Out, class Exec, class Sum>
concept SumsOutputFor =
    ValuesOutputFor<Out, Exec, Sum> || (WritableView<Out> && ReachableFrom<Out, Exec> && Out::rank() == 2 &&
                                        std::same_as<Sum, Kokkos::Array<typename Out::value_type, Sum::size()>>);

template <ExecutionSpace Exec, NeighboursFor<Exec> Pairs, class... Arguments>
  requires AsksPairsWhether<Exec, Pairs, Arguments...>
auto count_if(Exec const& exec, Pairs const& pairs, Arguments const&... arguments) {
  return detail::particles::reduce_pairs("unfray::count_if", exec, pairs, detail::tuples::CountTrue{}, arguments...);
}

template <ExecutionSpace Exec, class Out, NeighboursFor<Exec> Pairs, class... Arguments>
  requires AsksPairsWhether<Exec, Pairs, Arguments...> && ValuesOutputFor<Out, Exec, std::int64_t>
void count_if_into(Exec const& exec, Out const& out, Pairs const& pairs, Arguments const&... arguments) {
  detail::particles::reduce_pairs_into("unfray::count_if_into", exec, out, pairs, detail::tuples::CountTrue{},
                                       arguments...);
}

template <ExecutionSpace Exec, NeighboursFor<Exec> Pairs, class... Arguments>
  requires AsksPairsWhether<Exec, Pairs, Arguments...>
auto any_of(Exec const& exec, Pairs const& pairs, Arguments const&... arguments) {
  return detail::particles::reduce_pairs("unfray::any_of", exec, pairs, detail::tuples::LookFor<true>{}, arguments...);
}

template <ExecutionSpace Exec, class Out, NeighboursFor<Exec> Pairs, class... Arguments>
  requires AsksPairsWhether<Exec, Pairs, Arguments...> && ValuesOutputFor<Out, Exec, bool>
void any_of_into(Exec const& exec, Out const& out, Pairs const& pairs, Arguments const&... arguments) {
  detail::particles::reduce_pairs_into("unfray::any_of_into", exec, out, pairs, detail::tuples::LookFor<true>{},
                                       arguments...);
}

template <ExecutionSpace Exec, NeighboursFor<Exec> Pairs, class... Arguments>
  requires AsksPairsWhether<Exec, Pairs, Arguments...>
auto all_of(Exec const& exec, Pairs const& pairs, Arguments const&... arguments) {
  return detail::particles::reduce_pairs("unfray::all_of", exec, pairs, detail::tuples::LookFor<false>{}, arguments...);
}

template <ExecutionSpace Exec, class Out, NeighboursFor<Exec> Pairs, class... Arguments>
  requires AsksPairsWhether<Exec, Pairs, Arguments...> && ValuesOutputFor<Out, Exec, bool>
void all_of_into(Exec const& exec, Out const& out, Pairs const& pairs, Arguments const&... arguments) {
  detail::particles::reduce_pairs_into("unfray::all_of_into", exec, out, pairs, detail::tuples::LookFor<false>{},
                                       arguments...);
}

template <ExecutionSpace Exec, NeighboursFor<Exec> Pairs, class... Arguments>
  requires AsksPairsForTerms<Exec, Pairs, Arguments...>
auto sum(Exec const& exec, Pairs const& pairs, Arguments const&... arguments) {
  return detail::particles::reduce_pairs(
      "unfray::sum", exec, pairs, detail::tuples::Add<detail::particles::ValueOf<Pairs, Arguments...>>{}, arguments...);
}

template <ExecutionSpace Exec, class Out, NeighboursFor<Exec> Pairs, class... Arguments>
  requires AsksPairsForTerms<Exec, Pairs, Arguments...> &&
           SumsOutputFor<Out, Exec, detail::tuples::SumOf<detail::particles::ValueOf<Pairs, Arguments...>>>
void sum_into(Exec const& exec, Out const& out, Pairs const& pairs, Arguments const&... arguments) {
  detail::particles::reduce_pairs_into("unfray::sum_into", exec, out, pairs,
                                       detail::tuples::Add<detail::particles::ValueOf<Pairs, Arguments...>>{},
                                       arguments...);
}

template <ExecutionSpace Exec, NeighboursFor<Exec> Pairs, class... Arguments>
  requires AsksPairsToReduce<Exec, Pairs, Arguments...>
auto reduce(Exec const& exec, Pairs const& pairs, Arguments const&... arguments) {
  return detail::particles::reduce_pairs("unfray::reduce", exec, pairs, detail::particles::use_reducer(arguments...),
                                         arguments...);
}

template <ExecutionSpace Exec, class Out, NeighboursFor<Exec> Pairs, class... Arguments>
  requires AsksPairsToReduce<Exec, Pairs, Arguments...> &&
           ValuesOutputFor<Out, Exec, detail::particles::ReducedOf<Arguments...>>
void reduce_into(Exec const& exec, Out const& out, Pairs const& pairs, Arguments const&... arguments) {
  detail::particles::reduce_pairs_into("unfray::reduce_into", exec, out, pairs,
                                       detail::particles::use_reducer(arguments...), arguments...);
}

}  // namespace unfray
