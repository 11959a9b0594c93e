#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <unfray/contraction/detail/row.hpp>
#include <unfray/contraction/detail/schedule.hpp>
#include <unfray/core/numbers.hpp>

namespace unfray::detail {

/// A product of scalars, kept as mantissa * 2^exponent so that it neither overflows nor underflows. Later steps read it
/// as rest * share^shares. ScalarFactor tells the planner of this layout.
template <class T>
struct ScalarProduct {
  T rest;
  T share;
  T mantissa;
  std::int64_t exponent;

  KOKKOS_FUNCTION void multiply(T factor, int shares) {
    factor = without_exponent(factor);
    mantissa = without_exponent((Pack<T, 1>{mantissa} * Pack<T, 1>{factor})[0]);
    if (mantissa == T(0) && !is_nan(mantissa)) exponent = 0;
    share = shifted(T(1), exponent / (shares + 1));
    rest = shifted(mantissa, exponent - exponent / (shares + 1) * shares);
  }

  KOKKOS_FUNCTION T without_exponent(T value) {
    if constexpr (std::is_integral_v<T>) return value;
    double const size = Kokkos::fmax(Kokkos::fabs(Kokkos::real(value)), Kokkos::fabs(Kokkos::imag(value)));
    int const own = is_finite(size) && size > 0 ? static_cast<int>(Kokkos::logb(size)) : 0;
    exponent += own;
    return shifted(value, -own);
  }

  KOKKOS_FUNCTION static T shifted(T value, std::int64_t by) {
    if constexpr (std::is_integral_v<T>) return value;
    auto const bits = static_cast<int>(Kokkos::clamp<std::int64_t>(by, -4096, 4096));
    return each_part(value, [&](double part) { return static_cast<RealOf<T>>(::ldexp(part, bits)); });
  }
};

/// Multiplies the product by one scalar operand, or starts it.
template <class Scalars>
struct MultiplyScalar {
  using T = typename Scalars::Value;
  static_assert(sizeof(ScalarProduct<T>) <= ScalarFactor::product_bytes);
  ScalarProduct<T>* product;
  ScalarProduct<T> start;
  ArrayRow operand;  // without data at the start
  int shares;

  KOKKOS_FUNCTION void operator()(std::int64_t /*only*/) const {
    if (operand.data == nullptr) {
      *product = start;
    } else {
      product->multiply(operand.read_one<Scalars>(0)[0], shares);
    }
  }
};

}  // namespace unfray::detail
