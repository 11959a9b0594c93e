#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/core/vector/lanes.hpp>
#include <utility>

// A tuple of unlike types, and a loop over it, that kernels may use.
namespace unfray::detail::tuples {

/// A lane's number has the width of an address, so that a compiler sees that neighbouring lanes are neighbours in
/// memory.
using Lane = std::int64_t;

template <int Number, class T>
struct BundleItem {
  T value;
};

template <class Numbers, class... T>
struct NumberedBundle;

template <int... Number, class... T>
struct NumberedBundle<std::integer_sequence<int, Number...>, T...> : BundleItem<Number, T>... {};

template <int Count>
using Upto = std::make_integer_sequence<int, Count>;

template <class... T>
using Bundle = NumberedBundle<Upto<sizeof...(T)>, T...>;

template <int Number, class T>
UNFRAY_LANE_FUNCTION T& item(BundleItem<Number, T>& bundle) {
  return bundle.value;
}

template <int Number, class T>
UNFRAY_LANE_FUNCTION T const& item(BundleItem<Number, T> const& bundle) {
  return bundle.value;
}

template <int Number, class AnyBundle>
using ItemOf = std::remove_cvref_t<decltype(item<Number>(std::declval<AnyBundle const&>()))>;

template <int Number>
struct Constant {
  static constexpr int value = Number;
};

/// body(Constant<number>) for each number, in order.
UNFRAY_TAKES_HOST_LAMBDAS
template <int... Number, class Body>
UNFRAY_LANE_FUNCTION void for_each_constant(std::integer_sequence<int, Number...> /*numbers*/,
                                            [[maybe_unused]] Body const& body) {
  (body(Constant<Number>{}), ...);
}

}  // namespace unfray::detail::tuples
