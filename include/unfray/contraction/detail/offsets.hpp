#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/contraction/detail/pass.hpp>

// From the number of a tile, a row or a column to its offset in an array, by the digits from `first` to `last`.
namespace unfray::detail {

KOKKOS_INLINE_FUNCTION std::int64_t offset_of(std::uint32_t number, Digit const* digits, int first, int last) {
  std::int64_t total = 0;
  for (int digit = first; digit < last; ++digit)
    total += number / digits[digit].divisor % digits[digit].extent * digits[digit].stride;
  return total;
}

/// For numbers up to this, a product with a rounded-up reciprocal is an exact quotient.
inline constexpr int max_tabulated_offsets = 1 << 10;

template <class Team>
KOKKOS_FUNCTION void tabulate_offsets(Team const& team, std::int64_t* table, int size, Digit const* digits, int first,
                                      int last) {
  auto const reciprocal = [](std::uint32_t divisor) { return static_cast<int>(((1U << 20) - 1) / divisor + 1); };
  for (int entry = team.rank(); entry < size; entry += team.size()) table[entry] = 0;
  for (int number = first; number < last; ++number) {
    Digit const digit = digits[number];
    int const per_divisor = reciprocal(digit.divisor);
    int const per_period = reciprocal(digit.divisor * digit.extent);
    for (int entry = team.rank(); entry < size; entry += team.size()) {
      table[entry] +=
          ((entry * per_divisor >> 20) - (entry * per_period >> 20) * static_cast<int>(digit.extent)) * digit.stride;
    }
  }
}

}  // namespace unfray::detail
