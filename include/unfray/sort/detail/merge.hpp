#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/balance.hpp>
#include <unfray/core/vector/hints.hpp>

namespace unfray::detail::sorting {

/// The first index of `range` for which is_below fails.
template <class IsBelow>
KOKKOS_FUNCTION std::int64_t first_not_below(Range range, IsBelow const& is_below) {
  while (range.size() > 0) {
    std::int64_t const middle = range.first + range.size() / 2;
    range = is_below(middle) ? Range{middle + 1, range.last} : Range{range.first, middle};
  }
  return range.first;
}

/// One thread writes `piece` of the merge of two sorted sequences, which fill `both` and meet at `middle`. It calls
/// move(output, input) for each item, and goes_first(left, right) to compare an item of each sequence.
/// Each step of a merge waits for the one before it, so the piece is cut into several Chains that go side by side.
/// Gives false if the comparisons contradict each other, and the output may then lack items.
template <int Chains, class GoesFirst, class Move>
KOKKOS_FORCEINLINE_FUNCTION bool merge_piece(Range both, std::int64_t middle, Range piece, GoesFirst const goes_first,
                                             Move const move) {
  // The next item of the right sequence follows from the output and the next item of the left one.
  auto const right_at = [=](std::int64_t output, std::int64_t left) { return middle + output - left; };
  auto const left_at = [=](std::int64_t output) {
    return first_not_below({Kokkos::max(both.first, output - (both.last - middle)), Kokkos::min(output, middle)},
                           [&](std::int64_t left) { return goes_first(left, right_at(output, left) - 1); });
  };
  auto const step = [=](std::int64_t output, std::int64_t& left) UNFRAY_INLINED {
    std::int64_t const right = right_at(output, left);
    std::int64_t const takes_left = left == middle || right == both.last ? left != middle : goes_first(left, right);
    move(output, right + (-takes_left & (left - right)));
    left += takes_left;
  };

  std::int64_t const length = piece.size() / Chains;
  std::int64_t starts[Chains];
  std::int64_t lefts[Chains];
  UNFRAY_UNROLL(4)
  for (int chain = 0; chain < Chains; ++chain) starts[chain] = lefts[chain] = left_at(piece.first + chain * length);
  for (std::int64_t output = piece.first; output < piece.first + length; ++output) {
    UNFRAY_UNROLL(4)
    for (int chain = 0; chain < Chains; ++chain) step(output + chain * length, lefts[chain]);
  }
  for (std::int64_t output = piece.first + Chains * length; output < piece.last; ++output) {
    step(output, lefts[Chains - 1]);
  }

  bool ends_meet = lefts[Chains - 1] == left_at(piece.last);
  UNFRAY_UNROLL(4)
  for (int chain = 1; chain < Chains; ++chain) ends_meet &= lefts[chain - 1] == starts[chain];
  return ends_meet;
}

}  // namespace unfray::detail::sorting
