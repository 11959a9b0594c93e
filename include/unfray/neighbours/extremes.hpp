#pragma once

#include <concepts>
#include <unfray/combinations/extremes.hpp>
#include <unfray/combinations/ranked.hpp>
#include <unfray/neighbours/detail/fold_pairs.hpp>
#include <unfray/neighbours/pair_function.hpp>

// The best neighbours of each particle, by `[elements,] f, [where(pred)]`. Of equal scores the least number wins.
namespace unfray {

template <class Exec, class Pairs, class... Arguments>
concept AsksPairsForScores = AsksPairs<Exec, Pairs, Arguments...> &&
                             requires(detail::particles::ValueOf<Pairs, Arguments...> score) { score < score; };

template <class Score, class Exec, class Pairs, class... Arguments>
concept AsksPairsFor = AsksPairsForScores<Exec, Pairs, Arguments...> &&
                       std::same_as<Score, detail::particles::ValueOf<Pairs, Arguments...>>;

template <ExecutionSpace Exec, NeighboursFor<Exec> Pairs, class... Arguments>
  requires AsksPairsForScores<Exec, Pairs, Arguments...>
auto min(Exec const& exec, Pairs const& pairs, Arguments const&... arguments) {
  return detail::particles::best_pairs<detail::tuples::Seek::least, Extremes>("unfray::min", exec, pairs, arguments...);
}

template <ExecutionSpace Exec, class Score, NeighboursFor<Exec> Pairs, class... Arguments>
  requires AsksPairsFor<Score, Exec, Pairs, Arguments...>
void min_into(Exec const& exec, Extremes<Score, typename Exec::memory_space> const& out, Pairs const& pairs,
              Arguments const&... arguments) {
  detail::particles::best_pairs_into<detail::tuples::Seek::least>("unfray::min_into", exec, out, pairs, arguments...);
}

template <ExecutionSpace Exec, NeighboursFor<Exec> Pairs, class... Arguments>
  requires AsksPairsForScores<Exec, Pairs, Arguments...>
auto max(Exec const& exec, Pairs const& pairs, Arguments const&... arguments) {
  return detail::particles::best_pairs<detail::tuples::Seek::greatest, Extremes>("unfray::max", exec, pairs,
                                                                                 arguments...);
}

template <ExecutionSpace Exec, class Score, NeighboursFor<Exec> Pairs, class... Arguments>
  requires AsksPairsFor<Score, Exec, Pairs, Arguments...>
void max_into(Exec const& exec, Extremes<Score, typename Exec::memory_space> const& out, Pairs const& pairs,
              Arguments const&... arguments) {
  detail::particles::best_pairs_into<detail::tuples::Seek::greatest>("unfray::max_into", exec, out, pairs,
                                                                     arguments...);
}

template <ExecutionSpace Exec, NeighboursFor<Exec> Pairs, class... Arguments>
  requires AsksPairsForScores<Exec, Pairs, Arguments...>
auto argmin(Exec const& exec, Pairs const& pairs, Arguments const&... arguments) {
  return detail::particles::best_pairs<detail::tuples::Seek::least, BestTuples>("unfray::argmin", exec, pairs,
                                                                                arguments...);
}

template <ExecutionSpace Exec, class Score, NeighboursFor<Exec> Pairs, class... Arguments>
  requires AsksPairsFor<Score, Exec, Pairs, Arguments...>
void argmin_into(Exec const& exec, BestTuples<Score, typename Exec::memory_space> const& out, Pairs const& pairs,
                 Arguments const&... arguments) {
  detail::particles::best_pairs_into<detail::tuples::Seek::least>("unfray::argmin_into", exec, out, pairs,
                                                                  arguments...);
}

template <ExecutionSpace Exec, NeighboursFor<Exec> Pairs, class... Arguments>
  requires AsksPairsForScores<Exec, Pairs, Arguments...>
auto argmax(Exec const& exec, Pairs const& pairs, Arguments const&... arguments) {
  return detail::particles::best_pairs<detail::tuples::Seek::greatest, BestTuples>("unfray::argmax", exec, pairs,
                                                                                   arguments...);
}

template <ExecutionSpace Exec, class Score, NeighboursFor<Exec> Pairs, class... Arguments>
  requires AsksPairsFor<Score, Exec, Pairs, Arguments...>
void argmax_into(Exec const& exec, BestTuples<Score, typename Exec::memory_space> const& out, Pairs const& pairs,
                 Arguments const&... arguments) {
  detail::particles::best_pairs_into<detail::tuples::Seek::greatest>("unfray::argmax_into", exec, out, pairs,
                                                                     arguments...);
}

template <int K, ExecutionSpace Exec, NeighboursFor<Exec> Pairs, class... Arguments>
  requires RankCount<K> && AsksPairsForScores<Exec, Pairs, Arguments...>
auto smallest(Exec const& exec, Pairs const& pairs, Arguments const&... arguments) {
  return detail::particles::best_pairs<detail::tuples::Seek::least, RankedTuples, K>("unfray::smallest", exec, pairs,
                                                                                     arguments...);
}

template <int K, ExecutionSpace Exec, class Score, NeighboursFor<Exec> Pairs, class... Arguments>
  requires RankCount<K> && AsksPairsFor<Score, Exec, Pairs, Arguments...>
void smallest_into(Exec const& exec, RankedTuples<Score, typename Exec::memory_space> const& out, Pairs const& pairs,
                   Arguments const&... arguments) {
  detail::particles::best_pairs_into<detail::tuples::Seek::least, K>("unfray::smallest_into", exec, out, pairs,
                                                                     arguments...);
}

template <int K, ExecutionSpace Exec, NeighboursFor<Exec> Pairs, class... Arguments>
  requires RankCount<K> && AsksPairsForScores<Exec, Pairs, Arguments...>
auto largest(Exec const& exec, Pairs const& pairs, Arguments const&... arguments) {
  return detail::particles::best_pairs<detail::tuples::Seek::greatest, RankedTuples, K>("unfray::largest", exec, pairs,
                                                                                        arguments...);
}

template <int K, ExecutionSpace Exec, class Score, NeighboursFor<Exec> Pairs, class... Arguments>
  requires RankCount<K> && AsksPairsFor<Score, Exec, Pairs, Arguments...>
void largest_into(Exec const& exec, RankedTuples<Score, typename Exec::memory_space> const& out, Pairs const& pairs,
                  Arguments const&... arguments) {
  detail::particles::best_pairs_into<detail::tuples::Seek::greatest, K>("unfray::largest_into", exec, out, pairs,
                                                                        arguments...);
}

}  // namespace unfray
