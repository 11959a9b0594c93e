#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/detail/cursor.hpp>
#include <unfray/combinations/detail/tuple_set.hpp>
#include <unfray/core/team/append.hpp>

// Handing a team the tuples of many lists in order, so that what it writes for them is written in order too.
namespace unfray::detail::tuples {

/// Which of up to MaxLists lists have tuples. They are picked out first, since a branch on that would be mispredicted.
template <int MaxLists>
class ListsWithTuples {
 public:
  /// Gives their number. It begins and ends with a barrier.
  template <class Team, class Set>
  UNFRAY_LANE_FUNCTION int pick(Team const& team, Set const& set, Range lists) {
    auto const offsets = set.tuple_offsets + lists.first;
    auto const size = static_cast<int>(lists.size());
    int count = 0;
    for (int first = 0; first < size; first += team.size()) {
      int const entry = first + team.rank();
      append_if(team, entry < size && offsets[entry + 1] > offsets[entry], count,
                [&](int place) { entries_[place] = static_cast<std::uint16_t>(entry); });
    }
    team.barrier();
    return count;
  }

  /// The list that was picked at a place, counted from the first of `lists`.
  UNFRAY_LANE_FUNCTION int operator[](std::int64_t place) const { return entries_[place]; }

 private:
  static_assert(MaxLists <= UINT16_MAX);
  std::uint16_t entries_[MaxLists];
};

/// The first `threads` threads go through `tuples`, which lie in `lists`, in steps. In each, neighbouring threads get
/// neighbouring tuples, and call take(list, rank, most, is_spare). That takes from 1 to `most` tuples from that rank on
/// (just one where there are several threads), and says how many. `cursor` is in that list, at or before that rank.
/// So that take may hold a barrier, a thread that has no tuple left is given the last one again, with `is_spare` set.
template <class Team, class Set, class Picked, class Cursor, class Take>
UNFRAY_LANE_FUNCTION void take_in_order(Team const& team, int threads, Set const set, Picked& picked, Range lists,
                                        Range tuples, Cursor& cursor, Take const& take) {
  if (tuples.size() <= 0) return;
  int const count = picked.pick(team, set, lists);
  if (team.rank() >= threads) return;
  auto const origin = [&](std::int64_t place) { return set.origin(lists.first + picked[place]); };
  ListFacts<typename Set::Pattern> list{};
  // Where the list stops, or `tuples` do.
  std::int64_t end = tuples.first;
  std::int64_t place = -1;
  for (std::int64_t first = tuples.first; first < tuples.last;) {
    bool const is_spare = first + team.rank() >= tuples.last;
    std::int64_t const number = is_spare ? tuples.last - 1 : first + team.rank();
    if (number >= end) [[likely]] {
      list = set.facts(lists.first + picked[++place]);
      if (number >= list.tuples.last) [[unlikely]] {
        place = find_segment(origin, {place, count}, number);
        list = set.facts(lists.first + picked[place]);
      }
      end = Kokkos::min(list.tuples.last, tuples.last);
      cursor.start(list.lengths);
    }
    first += threads * take(list, number - list.tuples.first, end - number, is_spare);
  }
}

}  // namespace unfray::detail::tuples
