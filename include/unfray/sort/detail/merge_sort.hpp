#pragma once

#include <Kokkos_Core.hpp>
#include <bit>
#include <cstdint>
#include <unfray/core/transfer.hpp>
#include <unfray/sort/detail/packing.hpp>
#include <unfray/sort/detail/records.hpp>
#include <utility>

// A stable sort for orders that only a comparator knows. Every pass gives each thread an equal share of the output.
namespace unfray::detail::sorting {

[[noreturn]] inline void refuse_comparator(char const* call) {
  fail(call, {"the comparator must be a strict weak order, but it contradicts itself (as <= does, and < on NaN)"});
}

/// Merges sorted runs of half of `run` items in pairs, within each list. The first pass sorts its runs where they are.
template <class Item, class Less, class Tuning>
struct MergeRuns {
  Column<Item> from;
  Column<Item> to;
  PackedLists lists;
  Less less;
  std::int64_t run;
  int* is_inconsistent;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    if (team.tile() == 0 && team.rank() == 0 && run == Tuning::first_run) *is_inconsistent = 0;
    for (int share = team.rank(); share < Tuning::team_size; share += team.size()) {
      Range const mine = tile_range(team.tile() * Tuning::team_size + share, Tuning::merge_items, lists.items);
      for_each_own_piece(lists, lists.size(), mine, [&](std::int64_t list, Range piece) {
        std::int64_t first = piece.first - ((piece.first - lists(list)) & (run - 1));
        for (; first < piece.last; first += run) {
          Range const merged{first, Kokkos::min(first + run, lists(list + 1))};
          Range const part{Kokkos::max(first, piece.first), Kokkos::min(merged.last, piece.last)};
          if (run > Tuning::first_run) merge(merged, part);
          if (run == Tuning::first_run && part.first == first) insertion_sort(merged);
        }
      });
    }
  }

  KOKKOS_FUNCTION void insertion_sort(Range items) const {
    for (std::int64_t index = items.first + 1; index < items.last; ++index) {
      Item const item = from[index];
      std::int64_t gap = index;
      for (; gap > items.first && less(item, from[gap - 1]); --gap) from[gap] = from[gap - 1];
      from[gap] = item;
    }
  }

  /// How far the left run has been taken when the merge reaches `output`.
  KOKKOS_FUNCTION std::int64_t left_at(Range merged, std::int64_t middle, std::int64_t output) const {
    std::int64_t low = Kokkos::max(merged.first, output - (merged.last - middle));
    std::int64_t high = Kokkos::min(output, middle);
    while (low < high) {
      std::int64_t const left = low + (high - low) / 2;
      bool const goes_later = less(from[middle + (output - left) - 1], from[left]);
      low = goes_later ? low : left + 1;
      high = goes_later ? left : high;
    }
    return low;
  }

  /// What is left of two runs, and where their merge goes on.
  struct Merge {
    Range left;
    Range right;
    std::int64_t output;

    KOKKOS_FUNCTION std::int64_t safe_steps() const { return Kokkos::min(left.size(), right.size()); }
  };

  KOKKOS_FUNCTION Merge start_merge(Range merged, Range part) const {
    std::int64_t const middle = Kokkos::min(merged.first + run / 2, merged.last);
    Range const left{left_at(merged, middle, part.first), left_at(merged, middle, part.last)};
    return {left, {middle + part.first - left.first, middle + part.last - left.last}, part.first};
  }

  KOKKOS_FUNCTION void merge(Range merged, Range part) const {
    Column<Item> const source = from;
    Column<Item> const target = to;
    auto const step = [&](Merge& state) {
      std::int64_t const takes_right = less(source[state.right.first], source[state.left.first]) ? 1 : 0;
      target[state.output++] = source[state.left.first + (-takes_right & (state.right.first - state.left.first))];
      state.right.first += takes_right;
      state.left.first += 1 - takes_right;
    };
    auto const finish = [&](Merge state) {
      if (state.safe_steps() < 0) return Kokkos::atomic_store(is_inconsistent, 1);
      while (state.safe_steps() > 0) step(state);
      Range const rest = state.left.size() > 0 ? state.left : state.right;
      for (std::int64_t index = rest.first; index < rest.last; ++index) target[state.output++] = source[index];
    };
    if (Kokkos::min<std::int64_t>(part.size(), +Tuning::merge_items) < 64) return finish(start_merge(merged, part));

    // Each step waits for the one before it, so two merges side by side take little longer than one.
    std::int64_t const half = part.first + part.size() / 2;
    Merge front = start_merge(merged, {part.first, half});
    Merge back = start_merge(merged, {half, part.last});
    while (front.safe_steps() > 0 && back.safe_steps() > 0) {
      step(front);
      step(back);
    }
    finish(front);
    finish(back);
  }
};

/// Sorts items within packed lists. Whatever `less` does, no item is lost. It allocates before it moves any.
template <class Call, class Item, class Less>
void merge_sort(Call const& call, Column<Item> items, PackedLists const& lists, std::int64_t longest,
                Less const& less) {
  using Tuning = typename Call::Tuning;
  MergeRuns<Item, Less, Tuning> pass{items, {}, lists, less, Tuning::first_run, nullptr};
  call.workspace.spare.divide(call.name, call.exec, [&](Arena& arena) {
    pass.to = {arena.take<Item>(lists.items)};
    pass.is_inconsistent = arena.take<int>(1);
  });
  std::int64_t const tiles = divide_up(lists.items, Tuning::team_size * Tuning::merge_items);
  for_each_tile<Tuning::team_size>("unfray::sort::first_runs", call.exec, tiles, pass);
  int is_inconsistent = 0;
  while (pass.run < longest && is_inconsistent == 0) {
    pass.run *= 2;
    for_each_tile<Tuning::team_size>("unfray::sort::merge", call.exec, tiles, pass);
    copy_to_host<typename Call::Memory>(call.exec, &is_inconsistent, pass.is_inconsistent, 1);
    if (is_inconsistent == 0) std::swap(pass.from, pass.to);
  }
  // A run that is longer than every list has nothing to merge with, and is only copied.
  pass.run = 2 * static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(longest)));
  if (pass.from.data != items.data) for_each_tile<Tuning::team_size>("unfray::sort::copy_back", call.exec, tiles, pass);
  if (is_inconsistent != 0) refuse_comparator(call.name);
}

/// In a strict weak order no item goes before itself, and none ties with both items of an ordered pair.
template <class Item, class Less>
struct CheckComparator {
  static constexpr int few = 32;
  Column<Item> items;
  Less less;
  std::int64_t size;
  LeastIndex ordered = {};

  /// The pairs of a few items, from all along them.
  KOKKOS_FUNCTION Item const& first(std::int64_t pair) const { return items[pair / few * size / few]; }
  KOKKOS_FUNCTION Item const& second(std::int64_t pair) const { return items[pair % few * size / few]; }

  KOKKOS_FUNCTION void operator()(std::int64_t pair, LeastIndex& found) const {
    if (less(first(pair), second(pair))) found += {pair};
  }

  KOKKOS_FUNCTION void operator()(std::int64_t index, std::int64_t& faults) const {
    Item const& item = items[index];
    int const sides = (less(first(ordered.index), item) ? 1 : 0) + (less(item, second(ordered.index)) ? 1 : 0);
    faults += sides == 0 || less(item, item) ? 1 : 0;
  }
};

/// Refuses the usual faulty comparators before anything moves. A merge would notice them only now and then.
template <class Call, class Item, class Less>
void require_weak_order(Call const& call, Column<Item> items, std::int64_t size, Less const& less) {
  constexpr char const* label = "unfray::sort::check_comparator";
  CheckComparator<Item, Less> check{items, less, size};
  check.ordered = reduce_indices<LeastIndex>(label, call.exec, size < 2 ? 0 : check.few * check.few, check);
  if (!check.ordered.found()) return;
  if (reduce_indices<std::int64_t>(label, call.exec, size, check) > 0) refuse_comparator(call.name);
}

}  // namespace unfray::detail::sorting
