#pragma once

#include <concepts>
#include <type_traits>
#include <unfray/lists/detail/elements.hpp>
#include <unfray/sort/detail/fields.hpp>

// The orders that a sort can be given: a direction, a projection, or a comparator.
namespace unfray {

/// `ascending` or `descending`. Called with a projection, it orders keys by that: descending(energy_of).
struct Direction {
  bool descends;

  template <class Projection>
  constexpr detail::sorting::By<Projection> operator()(Projection const& projection) const {
    return {projection, descends};
  }
};

inline constexpr Direction ascending{false};
inline constexpr Direction descending{true};

/// An integer or floating type, or a pair, tuple or array of them.
template <class T>
concept NumberOrTuple = detail::sorting::Fields<T>::are_numbers;

template <class Projection, class Key>
concept ProjectionOf =
    !std::same_as<Projection, Direction> && !detail::ViewLike<Projection> &&
    std::is_invocable_v<Projection const&, Key const&> && NumberOrTuple<detail::sorting::Projected<Projection, Key>>;

template <class Order, class Key>
concept ComparatorOf = !detail::ViewLike<Order> && std::is_invocable_r_v<bool, Order const&, Key const&, Key const&>;

template <class Order, class Key>
concept OrderOf = (std::same_as<Order, Direction> && (NumberOrTuple<Key> || detail::sorting::HasLess<Key>)) ||
                  ComparatorOf<Order, Key> || ProjectionOf<Order, Key> ||
                  (detail::sorting::is_by<Order> && ProjectionOf<decltype(Order::projection), Key>);

}  // namespace unfray
