#pragma once

#include <Kokkos_Core.hpp>
#include <unfray/core/vector/lanes.hpp>

namespace unfray::detail {

struct ScratchStretch {
  int first;
  int last;
};

/// The part of `count` items in scratch that a thread takes in a row. An odd size spreads the threads over the banks.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION ScratchStretch stretch_of(Team const& team, int count) {
  int const share = (count + team.size() - 1) / team.size() | 1;
  int const first = Kokkos::min(team.rank() * share, count);
  return {first, Kokkos::min(first + share, count)};
}

/// Replaces each of `counts` by the sum of those before it, between two barriers.
template <class Team, class Item>
KOKKOS_FUNCTION void scan_in_place(Team const& team, Item* counts, int size) {
  ScratchStretch const mine = stretch_of(team, size);
  team.barrier();
  decltype(+Item{}) before = 0;
  if constexpr (Team::max_size > 1) {
    UNFRAY_UNROLL(2)
    for (int index = mine.first; index < mine.last; ++index) before += counts[index];
    before = team.scan(before).before;
  }
  UNFRAY_UNROLL(2)
  for (int index = mine.first; index < mine.last; ++index) {
    Item const count = counts[index];
    counts[index] = static_cast<Item>(before);
    before += count;
  }
  team.barrier();
}

/// The same, and leaves the total in counts[size].
template <class Team, class Item>
KOKKOS_FUNCTION void scan_with_total(Team const& team, Item* counts, int size) {
  if (team.rank() == 0) counts[size] = 0;
  scan_in_place(team, counts, size + 1);
}

}  // namespace unfray::detail
