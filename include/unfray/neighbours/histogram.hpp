#pragma once

#include <unfray/combinations/histogram.hpp>
#include <unfray/neighbours/detail/sample_pairs.hpp>
#include <unfray/neighbours/pair_function.hpp>

namespace unfray {

template <int Axes, int Extras, class Exec, class Pairs, class... Arguments>
concept AsksPairsForSamples = PairQuestion<detail::particles::Question<Arguments...>, Exec, Pairs, Extras> &&
                              HistogramSample<detail::particles::ValueOf<Pairs, Arguments...>, Axes>;

/// The histogram of what f gives for each pair, from both ends: `[elements,] f, axis, [y_axis,] [where(pred)]`.
template <ExecutionSpace Exec, NeighboursFor<Exec> Pairs, class... Arguments, int Axes = (0 + ... + Axis<Arguments>)>
  requires AsksPairsForSamples<Axes, Axes, Exec, Pairs, Arguments...>
auto histogram(Exec const& exec, Pairs const& pairs, Arguments const&... arguments) {
  using Access = detail::histograms::HistogramAccess;
  constexpr char const* call = "unfray::histogram";
  detail::particles::Question const asked(arguments...);
  auto const fill = [&](auto& out) { detail::particles::fill_from_pairs(call, exec, out, pairs, arguments...); };
  if constexpr (Axes == 1) {
    return Access::filled(call, exec, fill, asked.template extra<0>());
  } else {
    return Access::filled(call, exec, fill, asked.template extra<0>(), asked.template extra<1>());
  }
}

/// Adds to what `out` holds, and so takes no axis.
template <ExecutionSpace Exec, int Axes, ReachableFrom<Exec> Space, NeighboursFor<Exec> Pairs, class... Arguments>
  requires AsksPairsForSamples<Axes, 0, Exec, Pairs, Arguments...>
void histogram_into(Exec const& exec, Histogram<Axes, Space>& out, Pairs const& pairs, Arguments const&... arguments) {
  constexpr char const* call = "unfray::histogram_into";
  detail::Region const region(call);
  detail::particles::fill_from_pairs(call, exec, out, pairs, arguments...);
}

}  // namespace unfray
