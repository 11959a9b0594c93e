#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstddef>
#include <limits>
#include <tuple>
#include <type_traits>
#include <unfray/sort/codec.hpp>
#include <utility>

// The orders that a sort can be given: a direction, a projection, or a comparator.
namespace unfray {
namespace detail::sorting {

struct Itself {
  template <class T>
  KOKKOS_FUNCTION T const& operator()(T const& key) const {
    return key;  // NOLINT(bugprone-return-const-ref-from-parameter): a key may be large, and outlives the call
  }
};

/// Orders keys by what `projection` makes of them.
template <class Projection>
struct By {
  Projection projection;
  bool descends;
};

template <class T>
concept PairLike = requires(T pair) {
  pair.first;
  pair.second;
};

template <class T>
concept Number = std::is_arithmetic_v<T> || std::numeric_limits<T>::is_specialized ||
                 std::same_as<T, Kokkos::Experimental::half_t> || std::same_as<T, Kokkos::Experimental::bhalf_t>;

/// A tuple has as many fields as it has members. Anything else is its own one field.
template <class T>
inline constexpr std::size_t field_count = [] {
  if constexpr (requires { std::tuple_size<T>::value; }) {
    return std::tuple_size_v<T>;
  } else {
    return PairLike<T> ? 2 : 1;
  }
}();

template <std::size_t Field, class T>
KOKKOS_FORCEINLINE_FUNCTION auto field(T const& value) {
  if constexpr (requires { std::tuple_size<T>::value; } && !PairLike<T>) {
    return get<Field>(value);
  } else if constexpr (!PairLike<T>) {
    return value;
  } else if constexpr (Field == 0) {
    return value.first;
  } else {
    return value.second;
  }
}

template <class T, class = std::make_index_sequence<field_count<T>>>
struct Fields;

template <class T, std::size_t... Field>
struct Fields<T, std::index_sequence<Field...>> {
  template <std::size_t Which>
  using Type = decltype(sorting::field<Which>(std::declval<T const&>()));

  static constexpr bool are_numbers = sizeof...(Field) > 0 && (Number<Type<Field>> && ...);
  static constexpr bool are_encodable = (Encodable<Type<Field>> && ...);
  static constexpr std::size_t bytes = (0 + ... + sizeof(Type<Field>));

  /// The first of the fields before `end` that fit one word together.
  static constexpr std::size_t first_in_word(std::size_t end) {
    constexpr std::size_t sizes[] = {sizeof(Type<Field>)..., 0};
    for (std::size_t used = 0; end > 0 && used + sizes[end - 1] <= 8;) used += sizes[--end];
    return end;
  }
};

template <class Projection, class Key>
using Projected = std::remove_cvref_t<std::invoke_result_t<Projection const&, Key const&>>;

/// Whether number `a` goes before `b`, with NaN last in both directions.
template <class T>
KOKKOS_FUNCTION bool number_precedes(T a, T b, bool descends) {
  // NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself
  return (descends ? b < a : a < b) || (b != b && a == a);
}

/// A By as a comparator, for numbers too wide to encode.
template <class Projection>
struct CompareFields {
  By<Projection> by;

  template <class Key>
  KOKKOS_FUNCTION bool operator()(Key const& a, Key const& b) const {
    return precedes<0>(by.projection(a), by.projection(b));
  }

  template <std::size_t Field, class T>
  KOKKOS_FUNCTION bool precedes(T const& a, T const& b) const {
    if (number_precedes(sorting::field<Field>(a), sorting::field<Field>(b), by.descends)) return true;
    if constexpr (Field + 1 < field_count<T>) {
      if (!number_precedes(sorting::field<Field>(b), sorting::field<Field>(a), by.descends))
        return precedes<Field + 1>(a, b);
    }
    return false;
  }
};

template <class T>
inline constexpr bool is_by = false;
template <class Projection>
inline constexpr bool is_by<By<Projection>> = true;

}  // namespace detail::sorting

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
concept ProjectionOf = !std::same_as<Projection, Direction> && std::is_invocable_v<Projection const&, Key const&> &&
                       NumberOrTuple<detail::sorting::Projected<Projection, Key>>;

template <class Order, class Key>
concept ComparatorOf = std::is_invocable_r_v<bool, Order const&, Key const&, Key const&>;

template <class Order, class Key>
concept OrderOf =
    (std::same_as<Order, Direction> && NumberOrTuple<Key>) || ComparatorOf<Order, Key> || ProjectionOf<Order, Key> ||
    (detail::sorting::is_by<Order> && ProjectionOf<decltype(Order::projection), Key>);

namespace detail::sorting {

/// Any order as a By whose fields can all be encoded, or else as a comparator.
template <class Key, class Order>
auto normal_order(Order const& order) {
  if constexpr (std::is_same_v<Order, Direction>) {
    return sorting::normal_order<Key>(order(Itself{}));
  } else if constexpr (ComparatorOf<Order, Key>) {  // NOLINT(bugprone-branch-clone): the types differ
    return order;
  } else if constexpr (!is_by<Order>) {
    return sorting::normal_order<Key>(ascending(order));
  } else if constexpr (Fields<Projected<decltype(order.projection), Key>>::are_encodable) {
    return order;
  } else {
    return CompareFields<decltype(order.projection)>{order};
  }
}

}  // namespace detail::sorting
}  // namespace unfray
