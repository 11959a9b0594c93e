#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <string_view>
#include <unfray/combinations/detail/tuple_set.hpp>
#include <unfray/core/count.hpp>
#include <unfray/core/error.hpp>
#include <unfray/core/tiles.hpp>

namespace unfray::detail::tuples {

/// The lists that start in a tile, and its tuples. The first of these may belong to the list before, and the tuples of
/// the last list may go on in later tiles.
struct Tile {
  std::int64_t number;
  Range lists;
  Range tuples;
  /// Its lists, and the one before if that has tuples here.
  Range touched;

  /// The lists whose tuples all lie in the tile. The size is negative if the tile lies within one list.
  template <class Set>
  KOKKOS_FUNCTION Range whole_lists(Set const& set) const {
    auto const origin = [&](std::int64_t list) { return set.origin(list); };
    auto const first_list_from = [&](std::int64_t tuple) {
      if (origin(lists.first) >= tuple) return lists.first;
      if (origin(lists.last) < tuple) return lists.last + 1;
      return origin(lists.last - 1) < tuple ? lists.last : find_segment(origin, lists, tuple - 1) + 1;
    };
    return {first_list_from(tuples.first), first_list_from(tuples.last + 1) - 1};
  }
};

/// Cuts a set into tiles of equal cost. A tuple costs 1.
class Tiling {
 public:
  Tiling(std::string_view call, std::int64_t lists, std::int64_t tuples, std::int64_t list_cost, std::int64_t tile_cost,
         bool keeps_lists_whole)
      : list_cost_(list_cost), tile_cost_(tile_cost), keeps_lists_whole_(keeps_lists_whole) {
    Count cost = Count(lists) * Count(list_cost_);
    cost += Count(tuples);
    Count twice = cost * Count(2);
    if (twice.overflowed()) fail(call, {tuples, " tuples are too many to visit; take a slice of them"});
    tiles_ = divide_up(cost.value(), tile_cost_);
    lists_per_cost_ = static_cast<double>(lists) / static_cast<double>(std::max<std::int64_t>(cost.value(), 1));
  }

  KOKKOS_FUNCTION std::int64_t tiles() const { return tiles_; }
  bool cuts_lists() const { return tiles_ > 1 && !keeps_lists_whole_; }

  template <class Set>
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION Tile tile(Set const& set, std::int64_t number) const {
    Cut const first = cut(set, number * tile_cost_, 0);
    Cut const last = cut(set, (number + 1) * tile_cost_, first.list);
    std::int64_t const first_touched = first.list - (first.tuple < set.tuples_before(first.list) ? 1 : 0);
    return {number, {first.list, last.list}, {first.tuple, last.tuple}, {first_touched, last.list}};
  }

 private:
  struct Cut {
    std::int64_t list;
    std::int64_t tuple;
  };

  /// A search over all lists would miss the cache at most steps, so this one guesses from the mean cost of a list, and
  /// widens from there.
  template <class Set>
  KOKKOS_FUNCTION Cut cut(Set const& set, std::int64_t cost, std::int64_t guess) const {
    auto const cost_before = [&](std::int64_t list) { return set.tuples_before(list) + list * list_cost_; };
    std::int64_t const lists = set.list_count;
    for (int refinement = 0; refinement < 2; ++refinement) {
      guess += static_cast<std::int64_t>(static_cast<double>(cost - cost_before(guess)) * lists_per_cost_);
      guess = guess < 0 ? 0 : guess < lists ? guess : lists;
    }
    Range around{guess, guess + 1};
    for (std::int64_t step = 4; cost_before(around.first) > cost; step *= 4) {
      around = {Kokkos::max<std::int64_t>(around.first - step, 0), around.first};
    }
    for (std::int64_t step = 4; around.last <= lists && cost_before(around.last) <= cost; step *= 4) {
      around = {around.last, Kokkos::min(around.last + step, lists + 1)};
    }
    std::int64_t const list = find_segment(cost_before, around, cost);
    if (list == lists || cost_before(list) == cost) return {list, set.tuples_before(list)};
    return {list + 1,
            Kokkos::min(keeps_lists_whole_ ? int64_max : cost - list * list_cost_, set.tuples_before(list + 1))};
  }

  std::int64_t list_cost_;
  std::int64_t tile_cost_;
  bool keeps_lists_whole_;
  std::int64_t tiles_;
  double lists_per_cost_;
};

/// The tiles for a plan, which cost at least `wanted_cost` if that is not too much, and at least `least_cost` in any
/// case. They decide which code evaluates a tuple and how sums round, so they never depend on the number of threads.
template <class AnyPlan>
Tiling tiling_of(std::string_view call, AnyPlan const& plan, std::int64_t wanted_cost, std::int64_t least_cost = 0) {
  using Tuning = typename AnyPlan::Tuning;
  std::int64_t const lists = plan.set.list_count;
  std::int64_t const share = plan.size() / Tuning::wanted_tiles + lists * Tuning::list_cost / Tuning::wanted_tiles;
  std::int64_t const cost = std::clamp(std::max(share, wanted_cost), Tuning::min_tile_cost, Tuning::max_tile_cost);
  Lengths<typename AnyPlan::Pattern> longest;
  std::ranges::fill(longest.items, plan.totals.longest);
  Count const most_tuples = plan.set.pattern.count(longest);
  bool const are_small = !most_tuples.overflowed() && most_tuples.value() <= cost / Tuning::min_whole_lists_per_tile;
  return {call, lists, plan.size(), Tuning::list_cost, std::max(cost, least_cost), are_small};
}

/// A team takes several neighbouring tiles, so that what it prefetches for the next one is its own.
template <class Tuning, class Kernel>
struct TakeTiles {
  using Scratch = typename Kernel::Scratch;
  Kernel kernel;
  Tiling tiling;
  int tiles_per_team;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    std::int64_t const first = team.tile() * tiles_per_team;
    for (int tile = 0; tile < Tuning::max_tiles_per_team && tile < tiles_per_team; ++tile) {
      if (first + tile < tiling.tiles()) kernel(team, scratch, tiling.tile(kernel.tuple_set(), first + tile));
    }
  }
};

/// kernel(team, scratch, tile) for each tile of kernel.tuple_set().
template <class Tuning, int TeamSize, class Exec, class Kernel>
void launch_tiles(char const* label, Exec const& exec, Tiling const& tiling, Kernel const& kernel) {
  std::int64_t const share = tiling.tiles() / (Tuning::teams_per_thread * concurrency_of(exec));
  auto const tiles_per_team = static_cast<int>(std::clamp<std::int64_t>(share, 1, Tuning::max_tiles_per_team));
  for_each_tile<TeamSize>(label, exec, divide_up(tiling.tiles(), tiles_per_team),
                          TakeTiles<Tuning, Kernel>{kernel, tiling, tiles_per_team});
}

}  // namespace unfray::detail::tuples
