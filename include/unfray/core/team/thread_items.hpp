#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/core/team/segments.hpp>
#include <unfray/core/team/team.hpp>
#include <unfray/core/vector/lanes.hpp>

// Loops over the items that fall to one thread of a team.
namespace unfray::detail {

/// visit(step, index) for this thread's indices below `size`, which is at most `Steps` times the team's size. An array
/// that is indexed by `step` holds one item for each, and stays in a GPU's registers.
template <int Steps, class Team, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_held(Team const& team, int size, Visit const& visit) {
  if constexpr (Team::max_size == 1) {
    UNFRAY_UNROLL(4)
    for (int index = 0; index < size; ++index) visit(index, index);
  } else {
    UNFRAY_UNROLL_ON_GPU
    for (int step = 0; step < Steps; ++step) {
      int const index = step * team.size() + team.rank();
      if (index < size) visit(step, index);
    }
  }
}

/// use(index, items.load(index)) for each index below `size`. A GPU's thread stalls at the first use of a load, and
/// needs several in flight to keep memory busy, so in a wide team it loads a few before it uses any.
template <class Team, class Items, class Use>
KOKKOS_FORCEINLINE_FUNCTION void for_each_loaded(Team const& team, Items const items, int size, Use const& use) {
  if constexpr (Team::max_size == 1) {
    for (int index = 0; index < size; ++index) use(index, items.load(index));
  } else {
    constexpr int loads = 8;
    for (int first = 0; first < size; first += loads * team.size()) {
      decltype(items.load(0)) held[loads] = {};
      for_each_held<loads>(team, size - first, [&](int step, int index) { held[step] = items.load(first + index); });
      for_each_held<loads>(team, size - first, [&](int step, int index) { use(first + index, held[step]); });
    }
  }
}

/// for_each_piece over items that the calling thread has to itself, so that each piece is as long as it can be.
template <class Offsets, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_own_piece(Offsets const& offsets, std::int64_t segments, Range items,
                                                    Visit const& visit) {
  for_each_piece(SoloTeam(0), offsets, segments, items, visit);
}

/// Zeroes a table in scratch, between two barriers.
template <class Team, class Item>
KOKKOS_FUNCTION void clear_table(Team const& team, Item* table, int size) {
  team.barrier();
  for (int index = team.rank(); index < size; index += team.size()) table[index] = 0;
  team.barrier();
}

/// Prefetches the `bytes` that a pass which is now at `address` will read some time later.
KOKKOS_FORCEINLINE_FUNCTION void read_ahead(void const* address, int bytes, int distance_bytes = 4096) {
  for (int byte = 0; byte < bytes; byte += cache_line_bytes) prefetch<false, true>(address, distance_bytes + byte);
}

}  // namespace unfray::detail
