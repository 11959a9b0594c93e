#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/core/balance.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/core/transfer.hpp>
#include <unfray/sort/packing.hpp>
#include <utility>

// A stable sort for orders that only a comparator knows. Every pass gives each thread an equal share of the output.
namespace unfray::detail::sorting {

template <class T>
struct Items {
  T* data;
  std::int64_t stride = 1;

  template <class View>
  static Items of(View const& view) {
    return {view.data(), static_cast<std::int64_t>(view.stride(0))};
  }

  KOKKOS_FUNCTION T& operator[](std::int64_t index) const { return data[index * stride]; }
};

template <class Item>
struct CopyItems {
  Items<Item> to;
  Items<Item> from;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const { to[index] = from[index]; }
};

/// Merges sorted runs of half of `run` items in pairs, within each list. The first pass sorts its runs where they are.
template <class Item, class Less, class Tuning>
struct MergeRuns {
  Items<Item> from;
  Items<Item> to;
  PackedOffsets offsets;
  Less less;
  std::int64_t run;
  int* is_inconsistent;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    if (team.tile() == 0 && team.rank() == 0 && run == Tuning::first_run) *is_inconsistent = 0;
    for (int share = team.rank(); share < Tuning::team_size; share += team.size()) {
      Range const mine = tile_range(team.tile() * Tuning::team_size + share, Tuning::merge_items, offsets.slots);
      if (mine.size() > 0) fill(mine);
    }
  }

  KOKKOS_FUNCTION void fill(Range mine) const {
    SegmentCursor<PackedOffsets> cursor(offsets, offsets.lists, mine);
    for (std::int64_t slot = mine.first; slot < mine.last;) {
      std::int64_t const list = cursor.advance_to(slot);
      std::int64_t const first = slot - ((slot - offsets(list)) & (run - 1));
      Range const merged{first, Kokkos::min(first + run, offsets(list + 1))};
      Range const part{slot, Kokkos::min(merged.last, mine.last)};
      if (run > Tuning::first_run) merge(merged, part);
      if (run == Tuning::first_run && slot == first) insertion_sort(merged);
      slot = part.last;
    }
  }

  KOKKOS_FUNCTION void insertion_sort(Range items) const {
    for (std::int64_t index = items.first + 1; index < items.last; ++index) {
      Item const item = from[index];
      std::int64_t place = index;
      for (; place > items.first && less(item, from[place - 1]); --place) from[place] = from[place - 1];
      from[place] = item;
    }
  }

  /// How far the left run has been taken when the merge reaches `slot`.
  KOKKOS_FUNCTION std::int64_t left_at(Range merged, std::int64_t middle, std::int64_t slot) const {
    std::int64_t low = Kokkos::max(merged.first, slot - (merged.last - middle));
    std::int64_t high = Kokkos::min(slot, middle);
    while (low < high) {
      std::int64_t const left = low + (high - low) / 2;
      bool const goes_later = less(from[middle + (slot - left) - 1], from[left]);
      low = goes_later ? low : left + 1;
      high = goes_later ? left : high;
    }
    return low;
  }

  /// What is left of two runs, and where their merge goes on.
  struct Merge {
    Range left;
    Range right;
    std::int64_t slot;

    KOKKOS_FUNCTION std::int64_t safe_steps() const { return Kokkos::min(left.size(), right.size()); }
  };

  KOKKOS_FUNCTION Merge start_merge(Range merged, Range part) const {
    std::int64_t const middle = Kokkos::min(merged.first + run / 2, merged.last);
    Range const left{left_at(merged, middle, part.first), left_at(merged, middle, part.last)};
    return {left, {middle + part.first - left.first, middle + part.last - left.last}, part.first};
  }

  KOKKOS_FUNCTION void merge(Range merged, Range part) const {
    Items<Item> const source = from;
    Items<Item> const target = to;
    auto const step = [&](Merge& state) {
      std::int64_t const takes_right = less(source[state.right.first], source[state.left.first]) ? 1 : 0;
      target[state.slot++] = source[state.left.first + (-takes_right & (state.right.first - state.left.first))];
      state.right.first += takes_right;
      state.left.first += 1 - takes_right;
    };
    auto const finish = [&](Merge state) {
      if (state.safe_steps() < 0) return Kokkos::atomic_store(is_inconsistent, 1);
      while (state.safe_steps() > 0) step(state);
      Range const rest = state.left.size() > 0 ? state.left : state.right;
      for (std::int64_t index = rest.first; index < rest.last; ++index) target[state.slot++] = source[index];
    };
    if (Tuning::merge_items < 64 || part.size() < 64) return finish(start_merge(merged, part));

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

/// Sorts items within packed lists. Whatever `less` does, no item is lost. Only the constructor allocates.
template <class Call, class Item>
class MergeSort {
 public:
  MergeSort(Call const& call, std::int64_t size) : call_(call) {
    call.workspace.spare.divide(call.name, call.exec, [&](Arena& arena) {
      spare_ = arena.take<Item>(size);
      is_inconsistent_ = arena.take<int>(1);
    });
  }

  template <class Less>
  void run(Items<Item> items, PackedOffsets const& offsets, std::int64_t longest, Less const& less) const {
    using Tuning = typename Call::Tuning;
    MergeRuns<Item, Less, Tuning> pass{items, {spare_}, offsets, less, Tuning::first_run, is_inconsistent_};
    std::int64_t const tiles = divide_up(offsets.slots, Tuning::team_size * Tuning::merge_items);
    for_each_tile<Tuning::team_size>("unfray::sort::first_runs", call_.exec, tiles, pass);
    int is_inconsistent = 0;
    while (pass.run < longest && is_inconsistent == 0) {
      pass.run *= 2;
      for_each_tile<Tuning::team_size>("unfray::sort::merge", call_.exec, tiles, pass);
      copy_to_host<typename Call::Memory>(call_.exec, &is_inconsistent, is_inconsistent_, 1);
      if (is_inconsistent == 0) std::swap(pass.from, pass.to);
    }
    if (pass.from.data != items.data) {
      for_each_index("unfray::sort::copy_back", call_.exec, offsets.slots, CopyItems<Item>{items, pass.from});
    }
    if (is_inconsistent != 0) {
      fail(call_.name, {"the comparator must be a strict weak order, but it contradicts itself (as < does on NaN)"});
    }
  }

 private:
  Call const& call_;
  Item* spare_ = nullptr;
  int* is_inconsistent_ = nullptr;
};

}  // namespace unfray::detail::sorting
