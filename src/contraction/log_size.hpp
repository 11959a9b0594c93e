#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

// Sizes and costs as logarithms in fixed point. The search for an order uses no floating point, so that it never
// overflows, and no compiler, flag or math library changes its answer.
namespace unfray::detail {

/// The logarithm to base 2, times `doubling`.
using Log = std::int64_t;

inline constexpr Log doubling = 256;

/// Rounded down. `number` must be positive.
constexpr Log log_of(std::uint64_t number) {
  int const zeros = std::countl_zero(number);
  Log log = 63 - zeros;
  std::uint64_t mantissa = number << zeros >> 32;
  for (Log bit = 1; bit < doubling; bit *= 2) {
    mantissa = mantissa * mantissa >> 31;
    log = 2 * log + static_cast<Log>(mantissa >> 32);
    mantissa >>= mantissa >> 32;
  }
  return log;
}

inline constexpr int share_bits = 31;

inline constexpr auto share_table = [] {
  constexpr std::uint64_t next = 4283353945;  // 2^32 * 2^(-1 / doubling)
  std::array<std::uint64_t, doubling> table{std::uint64_t{1} << share_bits};
  for (int gap = 1; gap < doubling; ++gap) table[gap] = table[gap - 1] * next >> 32;
  return table;
}();

/// What a number that is smaller by `gap` comes to, where the larger is 2^share_bits.
constexpr std::uint64_t share_of(Log gap) { return share_table[gap % doubling] >> std::min<Log>(gap / doubling, 63); }

inline constexpr auto log_sum_gains = [] {
  std::array<std::int16_t, 10 * doubling> table{};
  for (int gap = 0; gap < std::ssize(table); ++gap) {
    table[gap] = static_cast<std::int16_t>(log_of(share_of(0) + share_of(gap)) - share_bits * doubling);
  }
  return table;
}();

/// The logarithm of a sum.
inline Log log_sum(Log a, Log b) {
  return std::max(a, b) + log_sum_gains[std::min<Log>(std::max(a - b, b - a), std::ssize(log_sum_gains) - 1)];
}

/// The same for many terms, of which the small ones would each be rounded away.
inline Log log_sum(std::vector<Log> const& terms) {
  Log const largest = *std::max_element(terms.begin(), terms.end());
  std::uint64_t sum = 0;
  for (Log const term : terms) sum += share_of(largest - term);
  return largest + log_of(sum) - share_bits * doubling;
}

/// SplitMix64. The standard's distributions differ between libraries.
class Random {
 public:
  std::uint64_t bits() {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
    return mixed ^ (mixed >> 31);
  }

  std::int64_t below(std::int64_t bound) { return static_cast<std::int64_t>((bits() >> 32) * bound >> 32); }

  /// Exceeds k times `scale` with a chance of about 2^-k.
  Log exponential(Log scale) {
    std::uint64_t const word = bits();
    return (std::countl_zero(word) * doubling + static_cast<Log>(word % doubling)) * scale / doubling;
  }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace unfray::detail
