#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/combinations/detail/chunk.hpp>
#include <unfray/combinations/detail/passing_lanes.hpp>
#include <unfray/combinations/detail/sets.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/core/team/append.hpp>
#include <unfray/core/team/scan.hpp>
#include <unfray/core/transfer.hpp>
#include <unfray/lists/detail/jagged_storage.hpp>

namespace unfray::detail::tuples {

// What becomes of the tuples that pass is up to a Store: their locations are kept, or the values of a function.

template <class Space>
struct StoreLocations {
  LocationTables<Space> tables;

  /// Draws a row into the cache, by a store that a later one replaces.
  UNFRAY_LANE_FUNCTION std::int64_t touch(std::int64_t row) const {
    return tables.indices(row, 0) = tables.positions(row, 0) = 0;
  }

  /// The lanes that pass get their rows from next_row(lane), in order, and are stored if those lie before `end`.
  template <class Block, class Passing, class NextRow>
  UNFRAY_LANE_FUNCTION void store(Block const& block, Passing const& passing, std::int64_t end,
                                  NextRow const& next_row) const {
    passing.for_each([&](Lane lane) {
      if (std::int64_t const row = next_row(lane); row < end) store_location(tables, block.location(lane), false, row);
    });
  }

  template <class Block>
  static constexpr bool needs_context = false;
};

/// The same for the values of a function.
template <class F, class Values>
struct StoreValues {
  F f;
  Values values = {};

  UNFRAY_LANE_FUNCTION char touch(std::int64_t row) const { return *reinterpret_cast<char*>(&values(row)) = 0; }

  template <class Block, class Passing, class NextRow>
  UNFRAY_LANE_FUNCTION void store(Block const& block, Passing const& passing, std::int64_t end,
                                  NextRow const& next_row) const {
    passing.for_each_value(f, block, [&](Lane lane, auto const& value) {
      if (std::int64_t const row = next_row(lane); row < end) values(row) = value;
    });
  }

  template <class Block>
  static constexpr bool needs_context = takes_context<F, Block>;
};

/// A first launch counts the tuples that pass in each list, and a second stores them. One kernel does both, since two
/// copies of a predicate might round differently and so disagree.
template <class AnyWalk, class Filter, class Predicate, class Store>
struct SelectTuples {
  struct Scratch : WalkScratch<AnyWalk> {
    ListsWithTuples<AnyWalk::lists_per_chunk> picked;
    /// For each list of a chunk: how many tuples pass, or in the second launch its first row, from the tile's first.
    int passed[AnyWalk::lists_per_chunk + 1];
  };

  AnyWalk walk;
  Filter filter;
  Predicate predicate;
  Store out;
  /// The first launch leaves each tile's count in tile_rows[tile + 1], and offsets that count from the tile's first
  /// row. A scan then turns the counts into the tiles' first rows, which the second launch adds to the offsets.
  std::int64_t* tile_rows = nullptr;
  std::int64_t* offsets = nullptr;
  bool is_storing = false;

  KOKKOS_FUNCTION auto const& tuple_set() const { return walk.set; }

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch, Tile const tile) const {
    Range rows = is_storing ? Range{tile_rows[tile.number], tile_rows[tile.number + 1]} : Range{0, 0};
    for_each_chunk(walk, team, scratch, tile, INT32_MAX, [&](auto const& chunk) {
      Range const lists = chunk.lists;
      for (std::int64_t list = lists.first + team.rank(); list < lists.last; list += team.size()) {
        bool const has_offset = is_storing && list >= tile.lists.first;
        scratch.passed[list - lists.first] = has_offset ? static_cast<int>(offsets[list]) : 0;
        if (has_offset) offsets[list] += rows.first;
      }
      // The second launch need not look at the tuples of a tile in which none passed.
      if (is_storing && rows.size() == 0) return;
      if (is_storing && chunk.ordered.size() > 0) {
        // Scattered stores are faster once their lines have been reached in order.
        auto const first_row = [&](std::int64_t list) { return rows.first + scratch.passed[list - lists.first]; };
        chunk.prefetches.read_now({first_row(chunk.ordered.first), first_row(chunk.ordered.last - 1)},
                                  AnyWalk::Tuning::answers_per_line, [&](std::int64_t row) { return out.touch(row); });
      }
      chunk.for_each_batch([this, &scratch, lists, rows](auto const& batch) {
        this->select_batch(batch, scratch.passed, lists.first, rows);
      });
      chunk.for_each_window(
          [&](auto const& window) { select_window(*this, team, scratch, window, lists.first, rows); });
      if (is_storing) return;
      scan_with_total(team, scratch.passed, static_cast<int>(lists.size()));
      for (std::int64_t list = lists.first + team.rank(); list < lists.last; list += team.size()) {
        if (list >= tile.lists.first) offsets[list] = rows.last + scratch.passed[list - lists.first];
      }
      rows.last += scratch.passed[lists.size()];
    });
    if (!is_storing && team.rank() == 0) tile_rows[tile.number + 1] = rows.last;
  }

 private:
  // No store goes beyond the tile's `rows`, even if a predicate answers differently in the second launch.

  UNFRAY_LANE_FUNCTION void select_batch(BatchWalker<AnyWalk> const& batch, int* passed, std::int64_t first_list,
                                         Range rows) const {
    using Block = typename BatchWalker<AnyWalk>::Block;
    constexpr int lanes = AnyWalk::lanes;
    int const size = batch.size();
    int own[lanes];
    for (Lane lane = 0; lane < size; ++lane) own[lane] = passed[batch.list(lane) - first_list];
    constexpr bool counts_tuples =
        takes_context<Filter, Block> || takes_context<Predicate, Block> || Store::template needs_context<Block>;
    batch.template for_each_block<counts_tuples>(batch.heads(), [&](Block const& block) {
      auto const passing = PassingLanes<lanes>::of(filter, predicate, block);
      if (is_storing) return out.store(block, passing, rows.last, [&](Lane lane) { return rows.first + own[lane]++; });
      for_each_lane<lanes>(block.size(), [&](Lane lane) { own[lane] += passing[lane] ? 1 : 0; });
    });
    for (Lane lane = 0; lane < size; ++lane) passed[batch.list(lane) - first_list] = own[lane];
  }

  template <class Team>
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION static void select_window(
      SelectTuples const& __restrict self, Team const& team, Scratch& __restrict scratch,
      Window<typename AnyWalk::Pattern> const& window, std::int64_t first_list, Range rows) {
    if (self.is_storing) rows.first += scratch.passed[window.lists.first - first_list];
    LongWalker<AnyWalk, Team> walker{self.walk, team, scratch.stage, window};
    walker.visit_in_order(scratch.picked, [&](auto const& block, bool is_spare) {
      auto const passing =
          PassingLanes<std::remove_cvref_t<decltype(block)>::max_size>::of(self.filter, self.predicate, block);
      int const count = is_spare ? 0 : passing.count();
      if (!self.is_storing) return count_some(team, count, scratch.passed[block.list(0) - first_list]);
      auto const kept = team.scan(count);
      std::int64_t row = rows.first + kept.before;
      if (count > 0) self.out.store(block, passing, rows.last, [&](Lane /*lane*/) { return row++; });
      rows.first += kept.total;
    });
  }
};

/// Writes `offsets`, which it makes long enough. clear() is called once the elements have passed their checks, and
/// make_room(out, rows) before any row is stored.
template <class Exec, class AnyPlan, class Elements, class Filter, class Predicate, class Store, class Clear,
          class MakeRoom>
void select_tuples(std::string_view call, Exec const& exec, AnyPlan const& plan, Elements const& elements,
                   Filter const& filter, Predicate const& predicate, Array<std::int64_t, Exec>& offsets,
                   Store const& out, Clear const& clear, MakeRoom const& make_room) {
  // The scratch that each list takes in `passed` and `picked`.
  using State = Slots<std::uint16_t, 3>;
  using AnyWalk = WalkOf<AnyPlan, Elements, State>;
  using Counts = Array<std::int64_t, Exec>;
  SelectTuples<AnyWalk, Filter, Predicate, Store> kernel{make_walk<State>(call, plan, elements), filter, predicate,
                                                         out};
  clear();

  std::int64_t const tiles = kernel.walk.tiling.tiles();
  auto const loan = plan.memory->workspace.lend(exec);
  kernel.tile_rows = loan.buffer->template get<std::int64_t>(call, exec, tiles + 1);
  reserve(call, "unfray::combinations::selected_offsets", exec, offsets, plan.set.list_count + 1);
  kernel.offsets = offsets.data();
  launch_tiles<typename AnyWalk::Tuning, AnyWalk::team_size>("unfray::combinations::count_selected", exec,
                                                             kernel.walk.tiling, kernel);
  auto const total = scan_indices<std::int64_t>("unfray::combinations::selected_offsets", exec, tiles + 1,
                                                ScanTileCounts<Counts>{Counts(kernel.tile_rows, tiles + 1)});
  make_room(kernel.out, total);
  copy_from_host<typename Exec::memory_space>(exec, kernel.offsets + plan.set.list_count, &total, 1);
  kernel.is_storing = true;
  launch_tiles<typename AnyWalk::Tuning, AnyWalk::team_size>("unfray::combinations::store_selected", exec,
                                                             kernel.walk.tiling, kernel);
}

/// The tuples that pass, as a Selection.
template <class Exec, class AnySelection, class AnyTuples, class Elements, class Predicate, class Filter>
void select_passing(char const* call, Exec const& exec, AnySelection& out, AnyTuples const& tuples,
                    Elements const& elements, Predicate const& predicate, Filter const& filter) {
  Region const region(call);
  auto const& plan = plan_of(call, exec, tuples);
  require_apart_from_inputs(call, plan, elements, writes("out", out));
  auto& storage = storage_of(out);
  auto const clear = [&] {
    out.indices = out.positions = {};
    storage.offset_count = 0;
  };
  auto const make_room = [&](auto& store, std::int64_t rows) {
    storage.reserve_rows(call, exec, rows, plan.n());
    store.tables = storage.tables;
    out.indices = Kokkos::subview(store.tables.indices, Kokkos::make_pair(std::int64_t{0}, rows), Kokkos::ALL);
    out.positions = Kokkos::subview(store.tables.positions, Kokkos::make_pair(std::int64_t{0}, rows), Kokkos::ALL);
    storage.offset_count = plan.set.list_count + 1;
  };
  select_tuples(call, exec, plan, elements, filter, predicate_of(predicate), storage.offsets,
                StoreLocations<typename Exec::memory_space>{}, clear, make_room);
}

/// The values of `f` for the tuples that pass, as a Jagged.
template <class Exec, class T, class Space, class AnyTuples, class Elements, class F, class Predicate>
void transform_passing(char const* call, Exec const& exec, JaggedStorage<T, Space>& out, AnyTuples const& tuples,
                       Elements const& elements, F const& f, Predicate const& predicate) {
  Region const region(call);
  auto const& plan = plan_of(call, exec, tuples);
  require_apart_from_inputs(call, plan, elements, writes("out", out));
  auto const make_room = [&](auto& store, std::int64_t rows) {
    out.resize(call, exec, plan.set.list_count, rows);
    store.values = out.elements;
  };
  select_tuples(
      call, exec, plan, elements, Everywhere{}, predicate, out.offsets, StoreValues<F, Array<T, Exec>>{f},
      [&] { out.offset_count = out.element_count = 0; }, make_room);
}

}  // namespace unfray::detail::tuples
