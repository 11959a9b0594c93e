#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/count.hpp>
#include <unfray/core/vector/lanes.hpp>

namespace unfray::detail::tuples {

/// Each step turns C(top - 1, step - 1) into C(top, step), and divides first, so it overflows only if the answer does.
UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION inline Count large_binomial(std::uint64_t m, std::uint64_t k) {
  if (k > m) return Count(0);
  if (m - k < k) k = m - k;
  Count result(1);
  for (std::uint64_t step = 1; step <= k && !result.overflowed(); ++step) {
    Count const top(m - k + step);
    auto const before = static_cast<std::uint64_t>(result.value());
    Count const rest = Count(before % step) * top;
    if (rest.overflowed()) return rest;
    result = Count(before / step) * top;
    result += Count(static_cast<std::uint64_t>(rest.value()) / step);
  }
  return result;
}

/// The ways to choose k of m. For a small constant k it is a few multiplications.
UNFRAY_LANE_FUNCTION Count binomial(std::uint64_t m, int k) {
  if (k == 0) return Count(1);
  if (k > 8 || (m >> (63 / k)) != 0) [[unlikely]]
    return large_binomial(m, k);
  std::uint64_t product = 1;
  std::uint64_t factorial = 1;
  UNFRAY_UNROLL_SLOTS
  for (int step = 0; step < k; ++step) {
    product *= m - step;
    factorial *= step + 1;
  }
  return Count(product / factorial);
}

}  // namespace unfray::detail::tuples
