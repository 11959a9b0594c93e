#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <unfray/core/error.hpp>
#include <unfray/core/numbers.hpp>

namespace unfray::detail::sorting {

/// Cuts a range of keys into equal cells. No range, however narrow or wide, and no key gives a cell outside them.
template <class Key>
class BinAxis {
 public:
  BinAxis() = default;

  /// `max` would fall in cell number `cells`, unless `last_cell` is less.
  BinAxis(char const* call, int cells, int last_cell, Key min, Key max) : min_(min), max_(max), last_cell_(last_cell) {
    // Kokkos::MinMax gives these bounds for no keys, as on a rank that has no particles.
    if (min >= std::numeric_limits<Key>::max() && max <= std::numeric_limits<Key>::lowest() && !detail::is_nan(min) &&
        !detail::is_nan(max)) {
      min = max = min_ = max_ = Key{};
    }
    auto const low = static_cast<Real>(min);
    auto const high = static_cast<Real>(max);
    if (!detail::is_finite(low) || !detail::is_finite(high) || max < min) {
      fail(call, {"min and max must be finite and in order, but they are ", low, " and ", high});
    }
    // Powers of two keep the span and its reciprocal finite, and change no cell. They go through ldexp, because under
    // -ffast-math a compiler would take a factor out of the difference.
    constexpr Real large = std::numeric_limits<Real>::max() / Real{0x1p64};
    int const exponent = high > large || low < -large ? -128 : max != min && high - low < 1 / large ? 256 : 0;
    prescale_ = std::ldexp(Real{1}, is_integer ? 0 : exponent);
    scaled_min_ = std::ldexp(low, exponent);
    Real const span = is_integer ? offset(max) : std::ldexp(high, exponent) - scaled_min_;
    if (span > 0) cells_per_offset_ = cells / span;
  }

  /// Gives each integer a cell of its own, if there are enough.
  void separate_integers(int cells) {
    if (std::is_integral_v<Key> && offset(max_) <= cells) cells_per_offset_ = 1;
  }

  double cells_per_unit() const { return static_cast<double>(cells_per_offset_ * prescale_); }

  KOKKOS_FUNCTION bool holds(Key key) const { return !detail::is_nan(key) & (min_ <= key) & (key <= max_); }

  /// The cell of a NaN means nothing.
  KOKKOS_FUNCTION int cell(Key key) const {
    Key const above_min = key > min_ ? key : min_;
    Real const cells = cells_per_offset_ * offset(above_min < max_ ? above_min : max_);
    return static_cast<int>(Kokkos::min<unsigned>(static_cast<int>(cells), last_cell_));
  }

 private:
  using Real = std::conditional_t<(sizeof(Key) > sizeof(double)) && std::is_floating_point_v<Key>, Key, double>;
  static constexpr bool is_integer = std::is_integral_v<Key> && sizeof(Key) <= 8;

  /// Integers are subtracted first, since a double cannot tell large ones apart.
  KOKKOS_FUNCTION Real offset(Key key) const {
    if constexpr (is_integer) {
      return static_cast<Real>(static_cast<std::uint64_t>(key) - static_cast<std::uint64_t>(min_));
    } else {
      return static_cast<Real>(key) * prescale_ - scaled_min_;
    }
  }

  Key min_{};
  Key max_{};
  int last_cell_ = 0;
  Real prescale_ = 1;
  Real scaled_min_ = 0;
  Real cells_per_offset_ = 0;
};

}  // namespace unfray::detail::sorting
