#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <unfray/core/launch.hpp>
#include <unfray/core/team/segments.hpp>
#include <unfray/core/tuning/sort.hpp>
#include <unfray/core/workspace.hpp>
#include <unfray/lists/detail/check.hpp>
#include <unfray/lists/detail/offsets.hpp>

// What a call knows before it reads a key: its workspace, the totals of its lists, and a numbering of their keys.
namespace unfray::detail::sorting {

template <class MemorySpace>
struct SortWorkspace {
  /// The second copy of the records, and later the rows that are on their way to a new order.
  Buffer<MemorySpace> spare{"unfray::sort::spare"};
  /// A working copy of the keys, where the caller's are not sorted in place.
  Buffer<MemorySpace> keys{"unfray::sort::keys"};
  Buffer<MemorySpace> orders{"unfray::sort::orders"};
  Buffer<MemorySpace> tables{"unfray::sort::tables"};
  Kokkos::View<std::int64_t*, MemorySpace> offsets;
};

/// What every step of one public call needs.
template <class ExecutionSpace, class MemorySpace = typename ExecutionSpace::memory_space>
struct SortCall {
  using Exec = ExecutionSpace;
  using Memory = MemorySpace;
  using Tuning = SortTuning<hardware_of<Exec>>;

  char const* name;
  Exec const& exec;
  SortWorkspace<Memory>& workspace;

  template <class Functor>
  void launch(char const* label, std::int64_t tiles, Functor const& functor) const {
    for_each_tile<Tuning::team_size>(label, exec, tiles, functor);
  }
};

/// A call that names no instance cannot know which one wrote its input, or which will read its output.
template <class Exec, class Function>
void on_default_instance(Function const& function) {
  Exec const exec;
  Kokkos::fence("unfray::sort::before_default_instance");
  function(exec);
  exec.fence("unfray::sort::after_default_instance");
}

/// Stands for the lists of a call that has none: all the keys are one list.
struct Whole {
  using memory_space = Kokkos::AnonymousSpace;
  static constexpr bool adjacent = true;

  KOKKOS_FUNCTION static std::int64_t start(std::int64_t /*list*/) { return 0; }
};

struct ListTotals {
  ListsCheck check;
  std::int64_t keys = 0;
  /// The least start of a list that is not empty.
  std::int64_t lowest = int64_max;
  std::int64_t longest = 0;
  /// Lists of more than short_limit keys, and the keys in lists that are longer than a tile.
  std::int64_t long_lists = 0;
  std::uint64_t keys_beyond_tiles = 0;
  /// Lists that start before the one before them stops.
  std::int64_t steps_back = 0;
  int short_limit = 0;

  template <class Tuning>
  KOKKOS_FUNCTION void add_list(std::int64_t start, std::int64_t length, std::int64_t longest_short) {
    // A branch on empty lists is often mispredicted, and keeps the loop from becoming vector code.
    std::int64_t const start_if_filled = (start | (length - 1) >> 63) & int64_max;
    lowest = start_if_filled < lowest ? start_if_filled : lowest;
    longest = length > longest ? length : longest;
    long_lists += length > longest_short ? 1 : 0;
    keys_beyond_tiles += length & (Tuning::tile - length) >> 63;
  }

  KOKKOS_FUNCTION ListTotals& operator+=(ListTotals const& other) {
    check += other.check;
    lowest = Kokkos::min(lowest, other.lowest);
    longest = Kokkos::max(longest, other.longest);
    long_lists += other.long_lists;
    keys_beyond_tiles += other.keys_beyond_tiles;
    steps_back += other.steps_back;
    return *this;
  }

  /// The stretch of content that holds every list.
  Range span() const { return {std::min(lowest, check.reach), check.reach}; }
};

template <class Lists, class Tuning>
struct AddUpLists {
  Lists lists;
  int short_limit;

  KOKKOS_FUNCTION void operator()(std::int64_t list, ListTotals& totals) const {
    totals.add_list<Tuning>(lists.start(list), totals.check.visit(lists, list), short_limit);
    if constexpr (!Lists::adjacent) totals.steps_back += list > 0 && lists.start(list) < lists.stop(list - 1) ? 1 : 0;
  }
};

/// Throws unless the lists are valid and end within `key_count` keys.
template <class Call, class Lists>
ListTotals checked_totals(Call const& call, Lists const& lists, std::int64_t key_count) {
  ListTotals totals;
  if constexpr (std::is_same_v<Lists, Whole>) {
    totals.add_list<typename Call::Tuning>(0, key_count, int64_max);
    totals.check.reach = totals.keys = key_count;
  } else {
    using Tuning = typename Call::Tuning;
    AddUpLists<Lists, Tuning> const add{lists,
                                        Tuning::short_limit(key_count / std::max<std::int64_t>(lists.size(), 1))};
    totals = reduce_indices<ListTotals>("unfray::sort::check_lists", call.exec, lists.size(), add);
    totals.short_limit = add.short_limit;
    totals.check.require_valid(call.name, call.exec, lists);
    require_reach(call.name, "keys", key_count, totals.check.reach);
    // The check's sum may have wrapped round only where lists overlap on a vast scale.
    Count const most = Count(totals.longest) * Count(lists.size());
    if (most.overflowed()) require_countable(call.name, CheckLists<Lists>{lists}.template run<Count>(call.exec));
    totals.keys = static_cast<std::int64_t>(totals.check.elements);
  }
  return totals;
}

/// Lists that lie back to back from position 0. One list needs no offsets in memory.
struct PackedLists {
  static constexpr bool adjacent = true;
  std::int64_t const* offsets;
  std::int64_t lists;
  std::int64_t items;

  KOKKOS_FUNCTION std::int64_t operator()(std::int64_t list) const {
    return offsets != nullptr ? offsets[list] : list * items;
  }

  KOKKOS_FUNCTION std::int64_t size() const { return lists; }
  KOKKOS_FUNCTION std::int64_t start(std::int64_t list) const { return (*this)(list); }
  KOKKOS_FUNCTION std::int64_t stop(std::int64_t list) const { return (*this)(list + 1); }
  KOKKOS_FUNCTION std::int64_t length(std::int64_t list) const { return stop(list) - start(list); }
};

/// Numbers the keys of checked lists, list after list, wherever and however often they lie in the content.
template <class Call, class Lists>
PackedLists pack_lists([[maybe_unused]] Call const& call, [[maybe_unused]] Lists const& lists,
                       ListTotals const& totals) {
  if constexpr (std::is_same_v<Lists, Whole>) {
    return {nullptr, 1, totals.keys};
  } else {
    reserve(call.name, "unfray::sort::offsets", call.exec, call.workspace.offsets, lists.size() + 1);
    write_offsets(call.exec, lists, call.workspace.offsets);
    return {call.workspace.offsets.data(), lists.size(), totals.keys};
  }
}

template <class Lists, class Visit, class Tuning>
struct VisitKeys {
  Lists lists;
  PackedLists packed;
  Visit visit;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Range const mine = tile_range(team.tile(), Tuning::items_per_tile, packed.items);
    Visit const each = visit;
    for_each_piece(team, packed, packed.lists, mine, [&](std::int64_t list, Range piece) {
      std::int64_t const start = lists.start(list);
      std::int64_t const first = packed(list);
      for (std::int64_t item = piece.first; item < piece.last; ++item) each(item, start, item - first);
    });
  }
};

/// visit(packed position, start of its list in the content, index in its list) for each key of the lists.
template <class Call, class Lists, class Visit>
void for_each_key(char const* label, Call const& call, Lists const& lists, PackedLists const& packed,
                  Visit const& visit) {
  using Tuning = typename Call::Tuning;
  call.launch(label, divide_up(packed.items, Tuning::items_per_tile),
              VisitKeys<Lists, Visit, Tuning>{lists, packed, visit});
}

/// A total that keeps the least of some indices.
struct LeastIndex {
  std::int64_t index = int64_max;

  bool found() const { return index != int64_max; }
  KOKKOS_FUNCTION LeastIndex& operator+=(LeastIndex other) { return *this = {Kokkos::min(index, other.index)}; }
};

}  // namespace unfray::detail::sorting
