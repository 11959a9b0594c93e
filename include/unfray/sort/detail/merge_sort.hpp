#pragma once

#include <Kokkos_Core.hpp>
#include <bit>
#include <cstdint>
#include <unfray/core/transfer.hpp>
#include <unfray/sort/detail/merge.hpp>
#include <unfray/sort/detail/packing.hpp>
#include <unfray/sort/detail/records.hpp>
#include <utility>

// A stable sort for orders that only a comparator knows. Every pass gives each thread an equal share of the output.
namespace unfray::detail::sorting {

[[noreturn]] inline void refuse_comparator(char const* call) {
  fail(call, {"the comparator must be a strict weak order, but it contradicts itself (as <= does, and < on NaN)"});
}

/// One pass, after which each list consists of sorted sequences of `width` items. The first pass sorts them where they
/// are, and each later one merges them in pairs.
template <class Item, class Less, class Tuning>
struct MergePass {
  Column<Item> from;
  Column<Item> to;
  PackedLists lists;
  Less less;
  std::int64_t width;
  int* is_inconsistent;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    if (team.tile() == 0 && team.rank() == 0 && width == Tuning::first_width) *is_inconsistent = 0;
    for (int share = team.rank(); share < Tuning::team_size; share += team.size()) {
      Range const mine = tile_range(team.tile() * Tuning::team_size + share, Tuning::merge_items, lists.items);
      for_each_own_piece(lists, lists.size(), mine, [&](std::int64_t list, Range piece) {
        std::int64_t first = piece.first - ((piece.first - lists(list)) & (width - 1));
        for (; first < piece.last; first += width) {
          Range const sequence{first, Kokkos::min(first + width, lists(list + 1))};
          Range const own{Kokkos::max(first, piece.first), Kokkos::min(sequence.last, piece.last)};
          if (width > Tuning::first_width) merge(sequence, own);
          if (width == Tuning::first_width && own.first == first) insertion_sort(sequence);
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

  KOKKOS_FUNCTION void merge(Range both, Range own) const {
    Column<Item> const source = from;
    Column<Item> const target = to;
    auto const goes_first = [&](std::int64_t left, std::int64_t right) { return !less(source[right], source[left]); };
    auto const move = [&](std::int64_t output, std::int64_t input) { target[output] = source[input]; };
    std::int64_t const middle = Kokkos::min(both.first + width / 2, both.last);
    // Each chain begins with a search, which a short piece does not repay.
    bool const is_consistent = own.size() < Tuning::min_chained_items
                                   ? merge_piece<1>(both, middle, own, goes_first, move)
                                   : merge_piece<Tuning::merge_chains>(both, middle, own, goes_first, move);
    if (!is_consistent) Kokkos::atomic_store(is_inconsistent, 1);
  }
};

/// Sorts items within packed lists. Whatever `less` does, no item is lost. It allocates before it moves any.
template <class Call, class Item, class Less>
void merge_sort(Call const& call, Column<Item> items, PackedLists const& lists, std::int64_t longest,
                Less const& less) {
  using Tuning = typename Call::Tuning;
  MergePass<Item, Less, Tuning> pass{items, {}, lists, less, Tuning::first_width, nullptr};
  call.workspace.spare.divide(call.name, call.exec, [&](Arena& arena) {
    pass.to = {arena.take<Item>(lists.items)};
    pass.is_inconsistent = arena.take<int>(1);
  });
  std::int64_t const tiles = divide_up(lists.items, Tuning::team_size * Tuning::merge_items);
  call.launch("unfray::sort::insertion_sort", tiles, pass);
  int is_inconsistent = 0;
  while (pass.width < longest && is_inconsistent == 0) {
    pass.width *= 2;
    call.launch("unfray::sort::merge", tiles, pass);
    copy_to_host<typename Call::Memory>(call.exec, &is_inconsistent, pass.is_inconsistent, 1);
    if (is_inconsistent == 0) std::swap(pass.from, pass.to);
  }
  // A sequence that holds its whole list has nothing to merge with, and is only copied.
  pass.width = 2 * static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(longest)));
  if (pass.from.data != items.data) call.launch("unfray::sort::copy_back", tiles, pass);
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
