#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstddef>
#include <limits>
#include <tuple>
#include <type_traits>
#include <unfray/core/numbers.hpp>
#include <unfray/sort/detail/codec.hpp>
#include <utility>

// The numbers that a key is ordered by: its own, or those that a projection makes of it.
namespace unfray::detail::sorting {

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
inline constexpr bool is_by = false;
template <class Projection>
inline constexpr bool is_by<By<Projection>> = true;

template <class Projection, class Key>
using Projected = std::remove_cvref_t<std::invoke_result_t<Projection const&, Key const&>>;

template <class T>
concept HasLess = requires(T const& key) { static_cast<bool>(key < key); };

/// A user's struct with such members and an operator< of its own is no pair.
template <class T>
concept PairLike = requires(T pair) {
  pair.first;
  pair.second;
} && (!HasLess<T> || requires { typename T::first_type; });

template <class T>
concept TupleLike = requires { std::tuple_size<T>::value; };

template <class T>
concept Number = std::is_arithmetic_v<T> || std::numeric_limits<T>::is_specialized ||
                 std::same_as<T, Kokkos::Experimental::half_t> || std::same_as<T, Kokkos::Experimental::bhalf_t>;

/// A tuple has as many fields as it has members. Anything else is its own one field.
template <class T>
inline constexpr std::size_t field_count = PairLike<T> ? 2 : 1;
template <TupleLike T>
inline constexpr std::size_t field_count<T> = std::tuple_size_v<T>;

template <std::size_t Field, class T>
KOKKOS_FORCEINLINE_FUNCTION auto field(T const& value) {
  if constexpr (PairLike<T> && Field == 0) {
    return value.first;
  } else if constexpr (PairLike<T>) {
    return value.second;
  } else if constexpr (TupleLike<T>) {
    return get<Field>(value);
  } else {
    return value;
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

  KOKKOS_FORCEINLINE_FUNCTION static bool has_nan([[maybe_unused]] T const& tuple) {
    if constexpr (are_numbers) return (detail::is_nan(sorting::field<Field>(tuple)) || ...);
    return false;
  }

  /// The first of the fields before `end` that fit one code together.
  static constexpr std::size_t first_in_code(std::size_t end) {
    constexpr std::size_t sizes[] = {sizeof(Type<Field>)..., 0};
    for (std::size_t used = 0; end > 0 && used + sizes[end - 1] <= 8;) used += sizes[--end];
    return end;
  }
};

/// Whether `a` goes before `b`, field by field. Those with a NaN in any field tie, and go last in both directions.
template <std::size_t Field = 0, class T>
KOKKOS_FUNCTION bool fields_precede(T const& a, T const& b, bool descends) {
  if constexpr (Field == 0) {
    if (Fields<T>::has_nan(a) || Fields<T>::has_nan(b)) return !Fields<T>::has_nan(a);
  }
  auto const one = sorting::field<Field>(a);
  auto const other = sorting::field<Field>(b);
  if constexpr (Field + 1 < field_count<T>) {
    if (!(one < other) && !(other < one)) return sorting::fields_precede<Field + 1>(a, b, descends);
  }
  return static_cast<bool>(descends ? other < one : one < other);
}

/// A By as a comparator, for numbers too wide to encode and for keys that have only an operator<.
template <class Projection>
struct CompareFields {
  By<Projection> by;

  template <class Key>
  KOKKOS_FUNCTION bool operator()(Key const& a, Key const& b) const {
    return sorting::fields_precede(by.projection(a), by.projection(b), by.descends);
  }
};

/// Calls a comparator as std::sort does.
template <class Less>
struct CallWithoutConst {
  mutable Less less;

  template <class Key>
  KOKKOS_FUNCTION bool operator()(Key const& a, Key const& b) const {
    return less(const_cast<Key&>(a), const_cast<Key&>(b));
  }
};

}  // namespace unfray::detail::sorting
