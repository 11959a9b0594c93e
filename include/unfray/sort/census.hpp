#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/balance.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/core/transfer.hpp>
#include <unfray/lists/detail/check.hpp>
#include <unfray/lists/detail/offsets.hpp>
#include <unfray/sort/team_steps.hpp>
#include <unfray/sort/workspace.hpp>

// What a sort learns of its lists, and checks, before it writes anything.
namespace unfray::detail::sorting {

/// Stands for the lists of a call that has none: all the keys are one list.
struct Whole {
  using memory_space = Kokkos::AnonymousSpace;
};

struct Census {
  ListsCheck check;
  Count keys;
  std::int64_t lowest = int64_max;
  std::int64_t longest = 0;
  /// Lists that need a Segment in memory, and keys in lists that are longer than a tile.
  std::int64_t segments = 0;
  Count keys_beyond_tiles;
  /// Lists that start before the one before them stops.
  std::int64_t steps_back = 0;

  template <class Tuning>
  KOKKOS_FUNCTION void add_list(std::int64_t start, std::int64_t length) {
    keys += Count(length);
    lowest = Kokkos::min(lowest, length > 0 ? start : lowest);
    longest = Kokkos::max(longest, length);
    if (length <= Tuning::short_list) return;
    ++segments;
    if (length > Tuning::tile) keys_beyond_tiles += Count(length);
  }

  KOKKOS_FUNCTION Census& operator+=(Census const& other) {
    check += other.check;
    keys += other.keys;
    lowest = Kokkos::min(lowest, other.lowest);
    longest = Kokkos::max(longest, other.longest);
    segments += other.segments;
    keys_beyond_tiles += other.keys_beyond_tiles;
    steps_back += other.steps_back;
    return *this;
  }

  /// The stretch of content that holds every list.
  Range range() const { return {std::min(lowest, check.reach), check.reach}; }
};

template <class Lists, class Tuning>
struct TakeCensus {
  Lists lists;

  KOKKOS_FUNCTION void operator()(std::int64_t list, Census& census) const {
    census.add_list<Tuning>(lists.start(list), census.check.visit(lists, list));
    if constexpr (!Lists::adjacent) census.steps_back += list > 0 && lists.start(list) < lists.stop(list - 1) ? 1 : 0;
  }
};

/// Throws unless the lists are valid and end within `key_count` keys.
template <class Call, class Lists>
Census take_census(Call const& call, Lists const& lists, std::int64_t key_count) {
  Census census;
  if constexpr (std::is_same_v<Lists, Whole>) {
    census.add_list<typename Call::Tuning>(0, key_count);
    census.segments = 0;
    census.check.reach = key_count;
  } else {
    using Functor = TakeCensus<Lists, typename Call::Tuning>;
    census = reduce_indices<Census>("unfray::sort::census", call.exec, lists.size(), Functor{lists});
    census.check.require_valid(call.name, call.exec, lists);
    require_reach(call.name, "keys", key_count, census.check.reach);
    require_countable(call.name, census.keys);
  }
  return census;
}

/// One bit for each position of `range`, and the least position that was marked twice.
struct Marks {
  Range range;
  std::uint64_t* words;
  std::int64_t* first_shared;

  KOKKOS_FUNCTION void operator()(std::int64_t word) const {
    words[word] = 0;
    if (word == 0) *first_shared = int64_max;
  }

  /// Marks every step-th word of [start, stop), from word number `skip` on.
  KOKKOS_FUNCTION void mark(std::int64_t start, std::int64_t stop, int skip, int step) const {
    std::int64_t const first = start - range.first;
    std::int64_t const last = stop - 1 - range.first;
    for (std::int64_t word = (first >> 6) + skip; word <= last >> 6; word += step) {
      std::uint64_t bits = ~std::uint64_t{0};
      if (word == first >> 6) bits <<= first & 63;
      if (word == last >> 6) bits &= ~std::uint64_t{0} >> (63 - (last & 63));
      std::uint64_t const shared = Kokkos::atomic_fetch_or(words + word, bits) & bits;
      if (shared == 0) continue;
      Kokkos::atomic_min(first_shared, range.first + 64 * word + Kokkos::Experimental::countr_zero_builtin(shared));
      return;
    }
  }
};

/// A thread marks a list that fits a tile, and the whole team a longer one.
template <class Lists, class Tuning>
struct MarkLists {
  Lists lists;
  Marks marks;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Range const mine = tile_range(team.tile(), Tuning::lists_per_tile, lists.size());
    int long_lists = 0;
    for (std::int64_t list = mine.first + team.rank(); list < mine.last; list += team.size()) {
      std::int64_t const length = lists.length(list);
      if (length > Tuning::tile) ++long_lists;
      if (length > 0 && length <= Tuning::tile) marks.mark(lists.start(list), lists.stop(list), 0, 1);
    }
    long_lists = across<Sum>(team, long_lists);
    for (std::int64_t list = mine.first; long_lists > 0 && list < mine.last; ++list) {
      if (lists.length(list) > Tuning::tile) marks.mark(lists.start(list), lists.stop(list), team.rank(), team.size());
    }
  }
};

template <class Call, class Lists>
void require_disjoint(Call const& call, Lists const& lists, Census const& census) {
  if constexpr (requires { requires !Lists::adjacent; }) {
    if (census.steps_back == 0 || census.keys.value() == 0) return;
    using Tuning = typename Call::Tuning;
    Marks marks{census.range(), nullptr, nullptr};
    std::int64_t const words = divide_up(marks.range.size(), 64);
    call.workspace.spare.divide(call.name, call.exec, [&](Arena& arena) {
      marks.words = arena.take<std::uint64_t>(words);
      marks.first_shared = arena.take<std::int64_t>(1);
    });
    for_each_index("unfray::sort::clear_marks", call.exec, words, marks);
    for_each_tile<Tuning::team_size, Tuning::resident_teams>("unfray::sort::mark", call.exec,
                                                             divide_up(lists.size(), Tuning::lists_per_tile),
                                                             MarkLists<Lists, Tuning>{lists, marks});
    std::int64_t position = 0;
    copy_to_host<typename Call::Memory>(call.exec, &position, marks.first_shared, 1);
    if (position == int64_max) return;
    fail(call.name, {"lists must not overlap in a sort in place, but two of them hold position ", position});
  }
}

}  // namespace unfray::detail::sorting
