#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

// What traced functions call, where C++ differs from NumPy or from the vector package. Each is defined for every
// input, since what depends on one element is computed before any filter.
namespace unfray::traced {

/// An integer as an unsigned one, whose arithmetic wraps around.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto wrapping(T x) {
  using Unsigned = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  return static_cast<std::conditional_t<std::is_integral_v<T>, Unsigned, T>>(x);
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T absolute(T x) {
  if constexpr (std::is_floating_point_v<T>) {
    return Kokkos::abs(x);
  } else {
    return x < T{} ? static_cast<T>(-wrapping(x)) : x;
  }
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T sign(T x) {
  return x > T{} ? T(1) : x < T{} ? T(-1) : x == T{} ? T{} : x;
}

/// It has the sign of the divisor.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T floor_remainder(T a, T b) {
  T rest{};
  if constexpr (std::is_floating_point_v<T>) {
    rest = Kokkos::fmod(a, b);
  } else if (b != 0 && (std::is_unsigned_v<T> || b != T(-1))) {
    rest = static_cast<T>(a % b);
  }
  return rest != 0 && (rest < 0) != (b < 0) ? static_cast<T>(rest + b) : rest;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T floor_divide(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    T const rest = Kokkos::fmod(a, b);
    return b == 0 ? a / b : Kokkos::round((a - rest) / b) - T(rest != 0 && (rest < 0) != (b < 0));
  } else {
    if (b == 0) return 0;
    if (std::is_signed_v<T> && b == T(-1)) return static_cast<T>(-wrapping(a));
    return static_cast<T>(a / b - (a % b != 0 && (a < 0) != (b < 0)));
  }
}

/// An integer's exponent is never negative.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T power(T base, T exponent) {
  if constexpr (std::is_floating_point_v<T>) {
    return Kokkos::pow(base, exponent);
  } else {
    auto result = wrapping(T(1));
    for (auto square = wrapping(base); exponent > 0; exponent /= 2, square *= square) {
      if (exponent % 2 == 1) result *= square;
    }
    return static_cast<T>(result);
  }
}

/// The same angle, from -pi up to pi.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T wrap_angle(T angle) {
  constexpr T turn = 2 * Kokkos::numbers::pi_v<T>;
  return angle - turn * Kokkos::floor(angle * (1 / turn) + T(0.5));
}

template <class T>
struct Momentum {
  T x, y, z, e;

  static KOKKOS_FORCEINLINE_FUNCTION Momentum cartesian(T px, T py) { return {px, py, 0, 0}; }
  static KOKKOS_FORCEINLINE_FUNCTION Momentum polar(T pt, T phi) {
    return {pt * Kokkos::cos(phi), pt * Kokkos::sin(phi), 0, 0};
  }

  KOKKOS_FORCEINLINE_FUNCTION Momentum with_z(T pz) const { return {x, y, pz, e}; }
  /// One exp costs a third of sinh, and its error is as small beside the whole momentum.
  KOKKOS_FORCEINLINE_FUNCTION Momentum with_eta(T eta) const {
    T const growth = Kokkos::exp(eta);
    return with_z(pt() * (growth - 1 / growth) / 2);
  }
  KOKKOS_FORCEINLINE_FUNCTION Momentum with_theta(T theta) const { return with_z(pt() / Kokkos::tan(theta)); }
  KOKKOS_FORCEINLINE_FUNCTION Momentum with_energy(T energy) const { return {x, y, z, energy}; }
  KOKKOS_FORCEINLINE_FUNCTION Momentum with_mass(T m) const {
    T const squared = p2() + m * Kokkos::abs(m);
    return with_energy(Kokkos::sqrt(squared < 0 ? T{} : squared));
  }

  template <class Other>
  KOKKOS_FORCEINLINE_FUNCTION explicit operator Momentum<Other>() const {
    return {static_cast<Other>(x), static_cast<Other>(y), static_cast<Other>(z), static_cast<Other>(e)};
  }

  KOKKOS_FORCEINLINE_FUNCTION Momentum operator+(Momentum const& b) const {
    return {x + b.x, y + b.y, z + b.z, e + b.e};
  }
  KOKKOS_FORCEINLINE_FUNCTION Momentum operator-(Momentum const& b) const {
    return {x - b.x, y - b.y, z - b.z, e - b.e};
  }
  KOKKOS_FORCEINLINE_FUNCTION Momentum operator*(T by) const { return {x * by, y * by, z * by, e * by}; }

  KOKKOS_FORCEINLINE_FUNCTION T pt2() const { return x * x + y * y; }
  KOKKOS_FORCEINLINE_FUNCTION T pt() const { return Kokkos::sqrt(pt2()); }
  KOKKOS_FORCEINLINE_FUNCTION T p2() const { return pt2() + z * z; }
  KOKKOS_FORCEINLINE_FUNCTION T p() const { return Kokkos::sqrt(p2()); }
  KOKKOS_FORCEINLINE_FUNCTION T phi() const { return Kokkos::atan2(y, x); }
  KOKKOS_FORCEINLINE_FUNCTION T theta() const { return Kokkos::atan2(pt(), z); }
  KOKKOS_FORCEINLINE_FUNCTION T eta() const { return z == 0 ? T{} : Kokkos::asinh(z / pt()); }
  KOKKOS_FORCEINLINE_FUNCTION T rapidity() const { return Kokkos::atanh(z / e); }
  KOKKOS_FORCEINLINE_FUNCTION T mass2() const { return e * e - p2(); }
  /// It is negative where its square is.
  KOKKOS_FORCEINLINE_FUNCTION T mass() const { return Kokkos::copysign(Kokkos::sqrt(Kokkos::abs(mass2())), mass2()); }
};

}  // namespace unfray::traced
