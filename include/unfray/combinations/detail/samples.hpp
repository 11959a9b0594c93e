#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/combinations/weighted.hpp>
#include <unfray/core/concepts.hpp>
#include <unfray/core/error.hpp>
#include <unfray/core/vector/hints.hpp>

// A "sample" is what one tuple adds to a histogram: a number for each axis, with or without a weight.
namespace unfray::detail::histograms {

/// Floats stay floats until they are binned, so that twice as many fit a vector.
template <class... T>
using RealFor = std::conditional_t<(std::is_same_v<T, float> && ...), float, double>;

template <class T>
struct SampleTraits {
  static constexpr int axes = std::is_arithmetic_v<T> ? 1 : 0;
  static constexpr bool is_weighted = false;
  using Real = RealFor<T>;
  using Weight = char;

  UNFRAY_LANE_FUNCTION static Real coordinate(T sample, int /*axis*/) { return static_cast<Real>(sample); }
};

template <class X, class Y>
struct SampleTraits<Kokkos::pair<X, Y>> : SampleTraits<RealFor<X, Y>> {
  static constexpr int axes = std::is_arithmetic_v<X> && std::is_arithmetic_v<Y> ? 2 : 0;

  UNFRAY_LANE_FUNCTION static auto coordinate(Kokkos::pair<X, Y> const& sample, int axis) {
    return axis == 0 ? static_cast<RealFor<X, Y>>(sample.first) : static_cast<RealFor<X, Y>>(sample.second);
  }
};

template <class T>
struct SampleTraits<Kokkos::Array<T, 2>> : SampleTraits<Kokkos::pair<T, T>> {
  UNFRAY_LANE_FUNCTION static auto coordinate(Kokkos::Array<T, 2> const& sample, int axis) {
    return static_cast<RealFor<T>>(sample[axis]);
  }
};

template <class Value, class AnyWeight>
struct SampleTraits<Weighted<Value, AnyWeight>> {
  using Plain = SampleTraits<Value>;
  static constexpr int axes = std::is_arithmetic_v<AnyWeight> && !Plain::is_weighted ? Plain::axes : 0;
  static constexpr bool is_weighted = true;
  using Real = typename Plain::Real;
  using Weight = RealFor<AnyWeight>;

  UNFRAY_LANE_FUNCTION static Real coordinate(Weighted<Value, AnyWeight> const& sample, int axis) {
    return Plain::coordinate(sample.value, axis);
  }
};

/// Reads samples that lie in Views. at(stored, index) is a sample where has(stored, index).
template <class Stored>
struct StoredSamples {};

template <RankOneView View>
struct StoredSamples<View> {
  using Sample = typename View::non_const_value_type;
  static constexpr bool has_all = true;
  template <class Exec>
  static constexpr bool is_reachable = ReachableFrom<View, Exec>;

  UNFRAY_LANE_FUNCTION static bool has(View const& /*view*/, std::int64_t /*index*/) { return true; }
  UNFRAY_LANE_FUNCTION static Sample at(View const& view, std::int64_t index) { return view(index); }
  static void for_each_view(View const& view, auto const& visit) { visit(view); }
};

/// The result of min, argmin and their like.
template <class Best>
  requires RankOneView<decltype(Best::found)> && RankOneView<decltype(Best::values)>
struct StoredSamples<Best> : StoredSamples<decltype(Best::values)> {
  static constexpr bool has_all = false;

  UNFRAY_LANE_FUNCTION static bool has(Best const& best, std::int64_t index) { return best.found(index); }
  UNFRAY_LANE_FUNCTION static auto at(Best const& best, std::int64_t index) { return best.values(index); }

  static void for_each_view(Best const& best, auto const& visit) {
    visit(best.found);
    visit(best.values);
  }
};

/// Kokkos::pair(x, y) or weighted(values, weights), of two such things.
template <template <class, class> class Both, class A, class B>
  requires(std::is_same_v<Both<A, B>, Kokkos::pair<A, B>> || std::is_same_v<Both<A, B>, Weighted<A, B>>) && requires {
    typename StoredSamples<A>::Sample;
    typename StoredSamples<B>::Sample;
  }
struct StoredSamples<Both<A, B>> {
  using Sample = Both<typename StoredSamples<A>::Sample, typename StoredSamples<B>::Sample>;
  static constexpr bool has_all = StoredSamples<A>::has_all && StoredSamples<B>::has_all;
  template <class Exec>
  static constexpr bool is_reachable =
      StoredSamples<A>::template is_reachable<Exec> && StoredSamples<B>::template is_reachable<Exec>;

  UNFRAY_LANE_FUNCTION static bool has(Both<A, B> const& both, std::int64_t index) {
    auto const& [a, b] = both;
    return StoredSamples<A>::has(a, index) && StoredSamples<B>::has(b, index);
  }

  UNFRAY_LANE_FUNCTION static Sample at(Both<A, B> const& both, std::int64_t index) {
    auto const& [a, b] = both;
    return {StoredSamples<A>::at(a, index), StoredSamples<B>::at(b, index)};
  }

  static void for_each_view(Both<A, B> const& both, auto const& visit) {
    auto const& [a, b] = both;
    StoredSamples<A>::for_each_view(a, visit);
    StoredSamples<B>::for_each_view(b, visit);
  }
};

}  // namespace unfray::detail::histograms
