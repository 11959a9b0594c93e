#pragma once

#include <Kokkos_Core.hpp>
#include <tuple>
#include <type_traits>
#include <unfray/core/concepts.hpp>
#include <unfray/lists/lists.hpp>
#include <unfray/sort/census.hpp>
#include <unfray/sort/order.hpp>

// A sort's arguments are: an order if any, Lists if any, the keys, and then further Views.
namespace unfray {

/// A View whose rows can be moved as bytes.
template <class T, class Exec>
concept ValuesFor = WritableView<T> && (T::rank() > 0) && ReachableFrom<T, Exec> &&
                    std::is_trivially_destructible_v<typename T::value_type>;

/// A Kokkos::Experimental::DynamicView of such values. It is known by its members, which saves its header.
template <class T, class Exec>
concept DynamicValuesFor = requires(T values) {
  values.chunk_size();
  values(0) = values(0);
} && ReachableFrom<T, Exec> && std::is_trivially_destructible_v<typename T::value_type>;

template <class T, class Exec>
concept BinValuesFor = ValuesFor<T, Exec> || DynamicValuesFor<T, Exec>;

template <class T, class Exec>
concept KeysFor = RankOneView<T> && ReachableFrom<T, Exec> && std::is_trivially_destructible_v<typename T::value_type>;

template <class T, class Exec>
concept IndicesFor = IntegerView<T> && ReachableFrom<T, Exec> && (sizeof(typename T::value_type) <= 8);

/// Kokkos Kernels' CrsMatrix, or anything with the same members.
template <class T, class Exec>
concept CrsMatrixFor = IndicesFor<decltype(T::graph.row_map), Exec> && IndicesFor<decltype(T::graph.entries), Exec> &&
                       WritableView<decltype(T::graph.entries)> && ValuesFor<decltype(T::values), Exec>;

namespace detail::sorting {

template <class T>
concept GivenLists = is_lists<T> || std::same_as<T, Whole>;

/// Calls function(order, lists, keys, views...), with defaults for the order and the lists.
template <class Function, class First, class... Rest>
auto with_defaults(Function const& function, First const& first, Rest const&... rest) {
  if constexpr (AnyView<First> || is_lists<First> || sizeof...(Rest) == 0) {
    return sorting::with_defaults(function, ascending, first, rest...);
  } else if constexpr (GivenLists<std::tuple_element_t<0, std::tuple<Rest...>>>) {
    return function(first, rest...);
  } else {
    return function(first, Whole{}, rest...);
  }
}

template <class GivenOrder, class GivenLists, class GivenKeys = void, class... Views>
struct Roles {
  using Order = GivenOrder;
  using Lists = GivenLists;
  using Keys = GivenKeys;
  static constexpr std::size_t view_count = sizeof...(Views);
  template <class Exec>
  static constexpr bool are_values = (ValuesFor<Views, Exec> && ...);
  template <class Exec>
  static constexpr bool are_writable_indices = ((IndicesFor<Views, Exec> && WritableView<Views>) && ...);
};

struct NameRoles {
  template <class... Arguments>
  Roles<Arguments...> operator()(Arguments const&... /*arguments*/) const {
    return {};
  }
};

template <class... Arguments>
using RolesOf = decltype(sorting::with_defaults(NameRoles{}, std::declval<Arguments const&>()...));

template <class Roles, class Exec>
concept CanOrder = KeysFor<typename Roles::Keys, Exec> && ReachableFrom<typename Roles::Lists, Exec> &&
                   OrderOf<typename Roles::Order, typename Roles::Keys::non_const_value_type>;

template <class Roles, class Exec>
concept CanSort = CanOrder<Roles, Exec> && WritableView<typename Roles::Keys> && Roles::template are_values<Exec>;

}  // namespace detail::sorting

/// [order,] [lists,] keys
template <class Exec, class... Arguments>
concept SortArguments = detail::sorting::CanSort<detail::sorting::RolesOf<Arguments...>, Exec> &&
                        (detail::sorting::RolesOf<Arguments...>::view_count == 0);

/// [order,] [lists,] keys, values...
template <class Exec, class... Arguments>
concept SortByKeyArguments = detail::sorting::CanSort<detail::sorting::RolesOf<Arguments...>, Exec>;

/// [order,] [lists,] keys [, out]
template <class Exec, class... Arguments>
concept ArgsortArguments = detail::sorting::CanOrder<detail::sorting::RolesOf<Arguments...>, Exec> &&
                           (detail::sorting::RolesOf<Arguments...>::view_count <= 1) &&
                           detail::sorting::RolesOf<Arguments...>::template are_writable_indices<Exec>;

}  // namespace unfray
