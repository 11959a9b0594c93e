#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <type_traits>

// Tests for NaN and infinity that read the bits, since under -ffast-math a compiler assumes that neither exists.
namespace unfray::detail {

template <class Real>
using BitsOfReal = std::conditional_t<std::is_same_v<Real, float>, std::int32_t, std::int64_t>;

/// The bits of a float or double without its sign. They rise with its magnitude, past infinity to NaN.
template <class Real>
KOKKOS_INLINE_FUNCTION BitsOfReal<Real> magnitude_bits(Real const& value) {
  return Kokkos::bit_cast<BitsOfReal<Real>>(value) & (std::is_same_v<Real, float> ? INT32_MAX : INT64_MAX);
}

template <class Real>
inline constexpr auto infinity_bits =
    static_cast<BitsOfReal<Real>>(std::is_same_v<Real, float> ? 0x7f800000 : 0x7ff0000000000000);

/// Of a complex number, whether either part is. Any other type is NaN where it differs from itself.
template <class T>
KOKKOS_INLINE_FUNCTION bool is_nan(T const& value) {
  if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return magnitude_bits(value) > infinity_bits<T>;
  } else if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, Kokkos::Experimental::half_t> ||
                       std::is_same_v<T, Kokkos::Experimental::bhalf_t>) {
    return detail::is_nan(static_cast<double>(value));
  } else if constexpr (requires { value.imag(); }) {
    return detail::is_nan(value.real()) || detail::is_nan(value.imag());
  } else {
    return !(value == value);  // NOLINT(misc-redundant-expression)
  }
}

template <class T>
  requires std::is_arithmetic_v<T>
KOKKOS_INLINE_FUNCTION bool is_finite([[maybe_unused]] T const& value) {
  if constexpr (std::is_integral_v<T>) {
    return true;
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return magnitude_bits(value) < infinity_bits<T>;
  } else {
    // A long double may be finite beyond the range of a double.
    constexpr T least = std::numeric_limits<T>::min();
    return detail::is_finite(static_cast<double>(value * least));
  }
}

}  // namespace unfray::detail
