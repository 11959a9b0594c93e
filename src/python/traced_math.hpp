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

// The C library's sines and exponentials are calls, which keep a loop from becoming vector code. These have no branch,
// and compute a float in doubles, so that it is rounded about once. For a double they are the C library's.

/// Taylor's series of the cosine (from the power 0) or of sin(x) / x (from 1), given -x^2; of cosh and sinh, given x^2.
template <int FirstPower, int LastPower>
KOKKOS_FORCEINLINE_FUNCTION double taylor(double square, double coefficient = 1) {
  if constexpr (FirstPower >= LastPower) {
    return coefficient;
  } else {
    double const next = coefficient / ((FirstPower + 1) * (FirstPower + 2));
    return coefficient + square * taylor<FirstPower + 2, LastPower>(square, next);
  }
}

/// The cosine and the sine, by way of those of half the angle.
KOKKOS_FORCEINLINE_FUNCTION Kokkos::pair<double, double> direction(float angle) {
  auto const fraction = [](double x) { return x - Kokkos::nearbyint(x); };
  // 1 / (2 pi) in parts of 29 bits, whose products with a float are exact, so that no angle is too large.
  double const turns = fraction(angle * 0x1.45f306dp-3) + fraction(angle * 0x1.9391054p-32) +
                       fraction(angle * 0x1.4fe13abp-61) + fraction(angle * 0x1.d1f534dp-90) +
                       angle * 0x1.b81b6c52b3279p-119;
  double const half = fraction(turns) * Kokkos::numbers::pi;
  double const c = taylor<0, 20>(-half * half);
  double const s = taylor<1, 19>(-half * half) * half;
  return {c * c - s * s, 2 * s * c};
}

/// The 256th power of e^(x / 256). Beyond 110, a float has only 0 and infinity for it.
KOKKOS_FORCEINLINE_FUNCTION double growth(float x) {
  double const part = (x < -110 ? -110 : x > 110 ? 110 : x) * (1.0 / 256);
  auto const fourth_power = [](double y) { return (y * y) * (y * y); };
  double const root = taylor<0, 10>(part * part) + taylor<1, 9>(part * part) * part;
  return fourth_power(fourth_power(fourth_power(fourth_power(root))));
}

KOKKOS_FORCEINLINE_FUNCTION float cos(float x) { return static_cast<float>(direction(x).first); }
KOKKOS_FORCEINLINE_FUNCTION float sin(float x) { return x == 0 ? x : static_cast<float>(direction(x).second); }
KOKKOS_FORCEINLINE_FUNCTION float exp(float x) { return static_cast<float>(growth(x)); }
KOKKOS_FORCEINLINE_FUNCTION float cosh(float x) { return static_cast<float>((growth(x) + 1 / growth(x)) / 2); }
KOKKOS_FORCEINLINE_FUNCTION float sinh(float x) {
  auto const difference = static_cast<float>((growth(x) - 1 / growth(x)) / 2);
  return Kokkos::abs(x) < 1e-4F ? x : difference;
}
KOKKOS_FORCEINLINE_FUNCTION double cos(double x) { return Kokkos::cos(x); }
KOKKOS_FORCEINLINE_FUNCTION double sin(double x) { return Kokkos::sin(x); }
KOKKOS_FORCEINLINE_FUNCTION double exp(double x) { return Kokkos::exp(x); }
KOKKOS_FORCEINLINE_FUNCTION double cosh(double x) { return Kokkos::cosh(x); }
KOKKOS_FORCEINLINE_FUNCTION double sinh(double x) { return Kokkos::sinh(x); }

template <class T>
struct Momentum {
  T x, y, z, e;

  static KOKKOS_FORCEINLINE_FUNCTION Momentum cartesian(T px, T py) { return {px, py, 0, 0}; }
  static KOKKOS_FORCEINLINE_FUNCTION Momentum polar(T pt, T phi) { return {pt * cos(phi), pt * sin(phi), 0, 0}; }

  KOKKOS_FORCEINLINE_FUNCTION Momentum with_z(T pz) const { return {x, y, pz, e}; }
  KOKKOS_FORCEINLINE_FUNCTION Momentum with_eta(T eta) const { return with_z(pt() * sinh(eta)); }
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
