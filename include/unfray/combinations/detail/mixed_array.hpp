#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>
#include <unfray/core/vector/lanes.hpp>
#include <utility>

// What std::tuple is on the host, and a loop over it, for kernels.
namespace unfray::detail::tuples {

template <int Number, class T>
struct MixedItem {
  T value;
};

template <class Numbers, class... T>
struct NumberedItems;

template <int... Number, class... T>
struct NumberedItems<std::integer_sequence<int, Number...>, T...> : MixedItem<Number, T>... {};

template <int Count>
using Upto = std::make_integer_sequence<int, Count>;

template <class... T>
using MixedArray = NumberedItems<Upto<sizeof...(T)>, T...>;

template <int Number, class T>
UNFRAY_LANE_FUNCTION T& item(MixedItem<Number, T>& array) {
  return array.value;
}

template <int Number, class T>
UNFRAY_LANE_FUNCTION T const& item(MixedItem<Number, T> const& array) {
  return array.value;
}

template <int Number, class AnyMixedArray>
using ItemOf = std::remove_cvref_t<decltype(item<Number>(std::declval<AnyMixedArray const&>()))>;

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
