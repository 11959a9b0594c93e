#pragma once

#include <Kokkos_Core.hpp>
#include <unfray/core/team/counter.hpp>
#include <unfray/core/vector/hints.hpp>

// Compaction with no branch for a CPU to mispredict.
namespace unfray::detail {

/// 1 or 0, hidden from a compiler that would make a branch of it.
UNFRAY_LANE_FUNCTION int one_if(bool condition) {
  int number = static_cast<int>(condition);
  KOKKOS_IF_ON_HOST((asm("" : "+r"(number));))
  return number;
}

/// Each thread offers an item. Those that are kept get the places from `end` on, in the order of the threads, and `end`
/// moves past them in every thread. write(place) is called for these. It may also be called for an item that is not
/// kept, with the place of the next one that is, or with the last `end`.
template <class Team, class Index, class Write>
UNFRAY_LANE_FUNCTION void append_if(Team const& team, bool is_kept, Index& end, Write const& write) {
  auto const kept = team.scan(one_if(is_kept));
  if (Team::max_size == 1 || is_kept) write(end + kept.before);
  end += kept.total;
}

/// Adds to a counter in the team's scratch. In a wide team the count is mostly 0 or 1.
template <class Team>
UNFRAY_LANE_FUNCTION void count_some(Team const& team, int count, int& counter) {
  if constexpr (Team::max_size == 1) {
    counter += count;
  } else {
    for (; count > 0; --count) count_one(team, counter);
  }
}

}  // namespace unfray::detail
