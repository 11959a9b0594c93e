#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/contraction/detail/pass.hpp>

// From the number of a tile, a row or a column to its offset in an array, by the terms from `first` to `last`.
namespace unfray::detail {

KOKKOS_INLINE_FUNCTION std::int64_t offset_of(std::uint32_t number, Term const* terms, int first, int last) {
  std::int64_t total = 0;
  for (int term = first; term < last; ++term)
    total += number / terms[term].step % terms[term].extent * terms[term].stride;
  return total;
}

/// For numbers up to this, a product with a rounded-up reciprocal is an exact quotient.
inline constexpr int max_tabulated_offsets = 1 << 10;

template <class Team>
KOKKOS_FUNCTION void tabulate_offsets(Team const& team, std::int64_t* table, int size, Term const* terms, int first,
                                      int last) {
  auto const reciprocal = [](std::uint32_t divisor) { return static_cast<int>(((1U << 20) - 1) / divisor + 1); };
  for (int entry = team.rank(); entry < size; entry += team.size()) table[entry] = 0;
  for (int number = first; number < last; ++number) {
    Term const term = terms[number];
    int const per_step = reciprocal(term.step);
    int const per_period = reciprocal(term.step * term.extent);
    for (int entry = team.rank(); entry < size; entry += team.size()) {
      table[entry] +=
          ((entry * per_step >> 20) - (entry * per_period >> 20) * static_cast<int>(term.extent)) * term.stride;
    }
  }
}

}  // namespace unfray::detail
