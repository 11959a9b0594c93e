#pragma once

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <unfray/core/numbers.hpp>

// One bin of a table in ordinary memory, whose totals are the same in every run. It starts as {}. A team of one thread
// must own the table and add in a fixed order, while wide teams may share it and add in any. Each of `passes` kernels
// gives it the same weights, with the number of its pass.
namespace unfray::detail {

/// The sum of some weights, and of their squares.
struct WeightSums {
  double weights = 0;
  double squares = 0;

  KOKKOS_FUNCTION void operator+=(WeightSums const& other) {
    weights += other.weights;
    squares += other.squares;
  }
};

/// For weights that are all 1.
template <int TeamSize>
struct BinCount {
  static constexpr int passes = 1;
  std::int64_t count = 0;

  KOKKOS_FORCEINLINE_FUNCTION void add(int /*pass*/) {
    if constexpr (TeamSize == 1) {
      ++count;
    } else {
      Kokkos::atomic_add(&count, std::int64_t{1});
    }
  }

  KOKKOS_FUNCTION WeightSums total() const { return {static_cast<double>(count), static_cast<double>(count)}; }
};

/// The order of a wide team's atomics is free only for integers. So the first pass finds the bin's greatest exponent,
/// and the second adds in fixed point, with 60 bits below the top of that weight: finer than a sum of doubles.
template <int TeamSize>
class BinSums {
 public:
  static constexpr int passes = 2;

  KOKKOS_FORCEINLINE_FUNCTION void add(int pass, double weight) {
    std::int64_t const bits = magnitude_bits(weight);
    int const exponent = Kokkos::max(static_cast<int>(bits >> 52), 1);
    if (pass == 0) {
      if (exponent > Kokkos::atomic_load(&exponent_) && is_finite(weight)) Kokkos::atomic_max(&exponent_, exponent);
    } else if (exponent > exponent_) {
      // Infinities and NaN, whose sum is the same in any order.
      Kokkos::atomic_add(&rest_.weights, weight);
      Kokkos::atomic_add(&rest_.squares, weight * weight);
    } else {
      std::int64_t const digits = (bits - (std::int64_t{exponent - 1} << 52)) << 8;
      std::int64_t const size = ((digits >> Kokkos::min(exponent_ - exponent, 63)) + 1) >> 1;
      auto const real = static_cast<double>(size);
      weights_.add(Kokkos::bit_cast<std::int64_t>(weight) < 0 ? -size : size);
      squares_.add(static_cast<std::int64_t>(Kokkos::nearbyint(real * real * 0x1p-60)));
    }
  }

  KOKKOS_FUNCTION WeightSums total() const {
    int const unit = exponent_ - 1022 - 60;
    return {std::ldexp(weights_.value(), unit) + rest_.weights,
            std::ldexp(squares_.value(), 2 * unit + 60) + rest_.squares};
  }

 private:
  /// high * 2^64 + low, with both parts signed, so that a sum near zero carries nothing.
  struct WideInteger {
    std::uint64_t low = 0;
    std::int64_t high = 0;

    KOKKOS_FORCEINLINE_FUNCTION void add(std::int64_t term) {
      auto const bits = static_cast<std::uint64_t>(term);
      std::uint64_t const before = Kokkos::atomic_fetch_add(&low, bits);
      std::uint64_t const after = before + bits;
      if (((before ^ after) & (bits ^ after)) >> 63 != 0) Kokkos::atomic_add(&high, std::int64_t{term < 0 ? -1 : 1});
    }

    KOKKOS_FUNCTION double value() const {
      return static_cast<double>(high) * 0x1p64 + static_cast<double>(static_cast<std::int64_t>(low));
    }
  };

  WideInteger weights_;
  WideInteger squares_;
  WeightSums rest_;
  int exponent_ = 0;
};

template <>
class BinSums<1> {
 public:
  static constexpr int passes = 1;

  KOKKOS_FORCEINLINE_FUNCTION void add(int /*pass*/, double weight) { sums_ += {weight, weight * weight}; }
  KOKKOS_FUNCTION WeightSums total() const { return sums_; }

 private:
  WeightSums sums_;
};

}  // namespace unfray::detail
