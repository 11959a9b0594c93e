#pragma once

#include <unfray/combinations/detail/histogram_tuples.hpp>
#include <unfray/combinations/where.hpp>

// Counts are exact, and weighted sums repeat. The _into forms add to what `out` holds, so that batches accumulate.
namespace unfray {

/// For one axis a number, and for two a Kokkos::pair or Kokkos::Array of numbers; or weighted(that, weight).
template <class T, int Axes>
concept HistogramSample = Axes > 0 && detail::histograms::SampleTraits<T>::axes == Axes;

template <class F, class Groups, class Elements, int Axes>
concept TupleSample =
    TupleFunction<F, Groups, Elements> && HistogramSample<detail::tuples::ResultOf<F, Groups, Elements>, Axes>;

/// A rank-one View of samples, or the result of an extreme, whose values count where they were found; or
/// Kokkos::pair(x, y) or weighted(values, weights) of such.
template <class T, class Exec, int Axes>
concept SamplesFor = HistogramSample<typename detail::histograms::StoredSamples<T>::Sample, Axes> &&
                     detail::histograms::StoredSamples<T>::template is_reachable<Exec>;

/// The histogram of what `f` gives for each tuple.
template <ExecutionSpace Exec, FixedTuplesFor<Exec> AnyTuples, SlotElementsFor<Exec, AnyTuples> Elements,
          TupleSample<AnyTuples, Elements, 1> F, Axis X,
          TupleFilter<AnyTuples, Elements> Filter = detail::tuples::Everywhere>
auto histogram(Exec const& exec, AnyTuples const& tuples, Elements const& elements, F const& f, X const& axis,
               Filter const& filter = {}) {
  constexpr char const* call = "unfray::histogram";
  auto const fill = [&](auto& out) { detail::tuples::fill_from_tuples(call, exec, out, tuples, elements, f, filter); };
  return detail::histograms::HistogramAccess::filled(call, exec, fill, axis);
}

template <ExecutionSpace Exec, FixedTuplesFor<Exec> AnyTuples, SlotElementsFor<Exec, AnyTuples> Elements,
          TupleSample<AnyTuples, Elements, 2> F, Axis X, Axis Y,
          TupleFilter<AnyTuples, Elements> Filter = detail::tuples::Everywhere>
auto histogram(Exec const& exec, AnyTuples const& tuples, Elements const& elements, F const& f, X const& x_axis,
               Y const& y_axis, Filter const& filter = {}) {
  constexpr char const* call = "unfray::histogram";
  auto const fill = [&](auto& out) { detail::tuples::fill_from_tuples(call, exec, out, tuples, elements, f, filter); };
  return detail::histograms::HistogramAccess::filled(call, exec, fill, x_axis, y_axis);
}

/// The same two for tuples of one, with no function.
template <ExecutionSpace Exec, FixedTuplesFor<Exec> AnyTuples, SlotElementsFor<Exec, AnyTuples> Elements, Axis X,
          TupleFilter<AnyTuples, Elements> Filter = detail::tuples::Everywhere>
  requires TupleSample<detail::tuples::Itself, AnyTuples, Elements, 1>
auto histogram(Exec const& exec, AnyTuples const& tuples, Elements const& elements, X const& axis,
               Filter const& filter = {}) {
  return unfray::histogram(exec, tuples, elements, detail::tuples::Itself{}, axis, filter);
}

template <ExecutionSpace Exec, FixedTuplesFor<Exec> AnyTuples, SlotElementsFor<Exec, AnyTuples> Elements, Axis X,
          Axis Y, TupleFilter<AnyTuples, Elements> Filter = detail::tuples::Everywhere>
  requires TupleSample<detail::tuples::Itself, AnyTuples, Elements, 2>
auto histogram(Exec const& exec, AnyTuples const& tuples, Elements const& elements, X const& x_axis, Y const& y_axis,
               Filter const& filter = {}) {
  return unfray::histogram(exec, tuples, elements, detail::tuples::Itself{}, x_axis, y_axis, filter);
}

template <ExecutionSpace Exec, int Axes, ReachableFrom<Exec> Space, FixedTuplesFor<Exec> AnyTuples,
          SlotElementsFor<Exec, AnyTuples> Elements, TupleSample<AnyTuples, Elements, Axes> F = detail::tuples::Itself,
          TupleFilter<AnyTuples, Elements> Filter = detail::tuples::Everywhere>
void histogram_into(Exec const& exec, Histogram<Axes, Space>& out, AnyTuples const& tuples, Elements const& elements,
                    F const& f = {}, Filter const& filter = {}) {
  constexpr char const* call = "unfray::histogram_into";
  detail::Region const region(call);
  detail::tuples::fill_from_tuples(call, exec, out, tuples, elements, f, detail::tuples::filter_among(f, filter));
}

/// The histogram of samples that lie in Views.
template <ExecutionSpace Exec, class Samples, Axis... AnyAxis>
  requires SamplesFor<Samples, Exec, sizeof...(AnyAxis)>
auto histogram(Exec const& exec, Samples const& samples, AnyAxis const&... axes) {
  constexpr char const* call = "unfray::histogram";
  auto const fill = [&](auto& out) { detail::histograms::fill_from_views(call, exec, out, samples); };
  return detail::histograms::HistogramAccess::filled(call, exec, fill, axes...);
}

template <ExecutionSpace Exec, int Axes, ReachableFrom<Exec> Space, SamplesFor<Exec, Axes> Samples>
void histogram_into(Exec const& exec, Histogram<Axes, Space>& out, Samples const& samples) {
  constexpr char const* call = "unfray::histogram_into";
  detail::Region const region(call);
  detail::histograms::fill_from_views(call, exec, out, samples);
}

}  // namespace unfray
