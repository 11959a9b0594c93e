#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/contraction/detail/matrix_panel.hpp>
#include <unfray/contraction/detail/matrix_pass.hpp>
#include <unfray/contraction/detail/offsets.hpp>
#include <unfray/contraction/detail/row.hpp>
#include <unfray/core/team/team.hpp>
#include <utility>

namespace unfray::detail {

/// Matrix products that gemm does not take. A team owns a tile of c, and walks the depth in panels of a and b that it
/// copies to scratch. A thread sums a block of the tile in registers, so that each number it loads is used many times.
/// An element's sum depends only on how the depth is cut, so tiles may suit the thread count.
template <class T, Hardware hardware>
struct MultiplyTiles {
  using Wide = WidePack<T, hardware>;

  static constexpr ContractionTuning tuning = tuning_of<hardware, T>;
  static constexpr int interleaved = tuning.block_threads;
  static constexpr int pack_rows = tuning.row_granule;
  static constexpr int block_rows = tuning.block_rows;
  static constexpr int block_columns = tuning.block_columns;
  /// A complex column of b is summed as two real ones.
  static constexpr int reals = tuning.reals_per_item;
  static_assert(std::max({tuning.max_panel_rows, tuning.max_panel_columns, tuning.max_panel_depth,
                          tuning.max_panel_runs}) <= max_tabulated_offsets);
  // Threads that interleave would write the rows that overlap at once.
  static_assert(tuning.max_panel_rows == pack_rows || pack_rows == Wide::size);

  struct Scratch {
    std::int64_t rows[2][tuning.max_panel_rows];        // in c and a
    std::int64_t columns[2][tuning.max_panel_columns];  // in c and b
    std::int64_t depth[2][tuning.max_panel_depth];      // in a and b
    std::int64_t run_starts[2][tuning.max_panel_runs];
    alignas(cache_line_bytes) RawArray<T, tuning.matrix_scratch_items> items;
  };
  static_assert(sizeof(Scratch) <= tuning.matrix_scratch_bytes);

  /// One panel of one tile.
  struct Panel {
    std::int64_t offsets[3];  // in c, a and b
    int rows;
    int columns;
    int depth;
    bool is_first;
    bool is_last;
  };

  /// Where a block's sums go: to scratch, or if `out` is not null, straight there.
  struct Target {
    T* sums;
    bool adds;
    int columns;
    int overlap;  // as in AxisOffsets, but 0 before the last panel
    T* out;
    std::int64_t const* row_offsets;
    std::int64_t const* column_offsets;
    bool bypasses_cache;
  };

  MatrixPass pass;
  BoundsCheck checks[3];
  Axpby<T> axpby;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    fill_tables(team, scratch);
    // A task is several tiles, or a part of their sums. On a GPU, wider counters would not leave enough registers.
    std::uint32_t const tasks_per_part = (pass.tiles - 1) / pass.tiles_per_task + 1;
    auto const part = static_cast<std::uint32_t>(team.tile()) / tasks_per_part;
    std::uint32_t tile = static_cast<std::uint32_t>(team.tile()) % tasks_per_part * pass.tiles_per_task;
    std::uint32_t const last_tile = tile + Kokkos::min(pass.tiles_per_task, pass.tiles - tile);
    std::uint32_t panels_done = 0;
    auto const this_panel = [&] {
      std::uint32_t const number = part * pass.panels_per_part + panels_done;
      return Panel{{offset(0, tile, 0) + part * pass.part_stride, offset(1, tile, number), offset(2, tile, number)},
                   size(row_axis, tile),
                   size(column_axis, tile),
                   size(depth_axis, number),
                   panels_done == 0,
                   panels_done + 1 == pass.panels_per_part || number + 1 == pass.panels};
    };
    for (Panel next = this_panel(); tile < last_tile;) {
      Panel const panel = next;
      team.barrier();
      copy_panel(team, scratch, panel, 1, rows_of(1, scratch, panel), pack_rows,
                 {&scratch.items[0], block_rows * pass.axes[depth_axis].size, block_rows});
      copy_panel(team, scratch, panel, 2, {scratch.columns[1], panel.columns, pass.arrays[2].contiguous[0]},
                 block_columns, {&scratch.items[pass.places.b_first], block_rows, pass.places.b_pitch});
      team.barrier();
      panels_done = panel.is_last ? 0 : panels_done + 1;
      if (panel.is_last) ++tile;
      if (tile < last_tile) next = this_panel();
      add_panel(team, scratch, panel, next);
    }
    if (axpby.bypasses_cache) finish_streaming_lines();
  }

  KOKKOS_FUNCTION std::int64_t offset(int array, std::uint32_t tile, std::uint32_t panel) const {
    MatrixArray const& own = pass.arrays[array];
    return offset_of(tile, pass.digits, own.tile.first, own.tile.last) +
           offset_of(panel, pass.digits, own.panel.first, own.panel.last);
  }

  KOKKOS_FUNCTION int size(MatrixAxis axis, std::uint32_t number) const {
    AxisBlocks const& cut = pass.axes[axis];
    return cut.size == cut.last_size || number / cut.divisor % cut.blocks + 1 < cut.blocks ? cut.size : cut.last_size;
  }

  KOKKOS_FUNCTION T* data(int array, Panel const& panel) const {
    return static_cast<T*>(pass.arrays[array].data) + panel.offsets[array];
  }

  template <class Team>
  KOKKOS_FUNCTION void fill_tables(Team const& team, Scratch& scratch) const {
    auto const fill = [&](std::int64_t* table, int entries, DigitRange digits) {
      tabulate_offsets(team, table, entries, pass.digits, digits.first, digits.last);
    };
    for (int side = 0; side < 2; ++side) {
      fill(scratch.rows[side], pass.axes[row_axis].size, pass.arrays[side].axes[0]);
      fill(scratch.columns[side], pass.axes[column_axis].size, pass.arrays[2 * side].axes[1 - side]);
      fill(scratch.depth[side], pass.axes[depth_axis].size, pass.arrays[side + 1].axes[1]);
      fill(scratch.run_starts[side], pass.arrays[side + 1].runs, pass.arrays[side + 1].run_starts);
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void copy_panel(Team const& team, Scratch const& scratch, Panel const& panel, int array,
                                  AxisOffsets const& lanes, int granule, PanelBuffer<T> const& buffer) const {
    MatrixArray const& own = pass.arrays[array];
    AxisOffsets const depth{scratch.depth[array - 1], panel.depth, own.contiguous[1]};
    PanelCopy<T, hardware, block_rows>{data(array, panel), checks[array], lanes, depth, own.unit, own.conjugated}(
        team, granule, buffer);
  }

  KOKKOS_FUNCTION AxisOffsets rows_of(int array, Scratch const& scratch, Panel const& panel) const {
    int const overlap = panel.rows < pack_rows ? 0 : -panel.rows & (pack_rows - 1);
    return {scratch.rows[array], panel.rows, pass.arrays[array].contiguous[0], overlap};
  }

  template <class Team>
  KOKKOS_FUNCTION void add_panel(Team const& team, Scratch& scratch, Panel const& panel, Panel const& next) const {
    int const blocks = ((panel.rows - 1) / block_rows + 1) * ((panel.columns - 1) / block_columns + 1);
    auto const prefetch_of = [&](int array) UNFRAY_INLINED {
      MatrixArray const& own = pass.arrays[array];
      return PanelPrefetch<T>(data(array, next), scratch.run_starts[array - 1],
                              next.offsets[array] != panel.offsets[array] ? own.runs : 0, own.run_items, blocks);
    };
    PanelPrefetch<T> next_a = prefetch_of(1);
    PanelPrefetch<T> next_b = prefetch_of(2);
    AxisOffsets const c_rows = rows_of(0, scratch, panel);
    int row = 0;
    int column = 0;
    for (int item = team.rank(), block = 0; item < blocks * interleaved; item += team.size()) {
      for (; block < item / interleaved; ++block) {
        row = row + block_rows < panel.rows ? row + block_rows : 0;
        column += row == 0 ? block_columns : 0;
      }
      next_a.fetch_share();
      next_b.fetch_share();
      add_block(scratch, panel, c_rows, row, column, item % interleaved);
    }
  }

  /// Adds the panel's share to the rows of a block that `thread` has, and after the last panel writes it.
  KOKKOS_FORCEINLINE_FUNCTION void add_block(Scratch& scratch, Panel const& panel, AxisOffsets const& c_rows, int row,
                                             int column, int thread) const {
    int const rows = Kokkos::min(+block_rows, panel.rows - row);
    int const overlap = panel.is_last && row + rows == panel.rows ? c_rows.overlap : 0;
    T* const c = data(0, panel);
    T* const sums = &scratch.items[pass.places.c_first + column * pass.places.c_pitch + row];
    Target target{.sums = sums + thread,
                  .adds = !panel.is_first,
                  .columns = Kokkos::min(+block_columns, panel.columns - column),
                  .overlap = overlap,
                  .out = nullptr,
                  .row_offsets = c_rows.offsets + row,
                  .column_offsets = scratch.columns[0] + column,
                  .bypasses_cache = axpby.bypasses_cache && overlap == 0};
    if (panel.is_last) {
      bool is_direct = !axpby.scales_value && !axpby.reads_target;
      for (int first = row; first < row + rows; first += pack_rows) {
        is_direct = is_direct && c_rows.is_contiguous(c_rows.start_of(first, pack_rows), pack_rows);
      }
      if (is_direct) target.out = c + thread;
    }
    T const* const a = &scratch.items[row * pass.axes[depth_axis].size + thread];
    sum_rows<block_rows / pack_rows>(rows, a, &scratch.items[pass.places.b_first + column], panel.depth, target);
    if (!panel.is_last || target.out != nullptr) return;

    Axpby<T> own = axpby;
    own.bypasses_cache = false;
    bool const is_contiguous = c_rows.is_contiguous(row, rows);
    for (int number = 0; number < target.columns; ++number) {
      ArrayRow const line{c, checks[0], target.column_offsets[number] + (is_contiguous ? target.row_offsets[0] : 0),
                          is_contiguous ? nullptr : target.row_offsets};
      write_row_from(sums + number * pass.places.c_pitch, 1, line, rows, RowThreads<T, hardware>{thread, interleaved},
                     own);
    }
  }

  /// With no more packs than `rows` need.
  template <int Packs>
  KOKKOS_FORCEINLINE_FUNCTION void sum_rows(int rows, T const* a, T const* b, int depth, Target const& target) const {
    if constexpr (Packs > 1) {
      if (rows <= (Packs - 1) * pack_rows) return sum_rows<Packs - 1>(rows, a, b, depth, target);
    }
    sum_block<Packs>(a, reinterpret_cast<RealOf<T> const*>(b), depth, target,
                     std::make_integer_sequence<int, Packs * block_columns * reals>{},
                     std::make_integer_sequence<int, Packs * block_columns>{});
  }

  /// `Sum` counts the packs in registers, and `Item` those of c, column by column. Inlined, it would lack registers.
  template <int Packs, int... Sum, int... Item>
  UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION void sum_block(T const* a, RealOf<T> const* b, int depth, Target const& to,
                                                           std::integer_sequence<int, Sum...> /*sums*/,
                                                           std::integer_sequence<int, Item...> /*items*/) const {
    Target const target = to;
    int const b_pitch = pass.places.b_pitch * reals;
    int const c_pitch = pass.places.c_pitch;
    Wide sums[] = {(void(Sum), Wide::broadcast(T{}))...};
    T const* const a_end = a + depth * block_rows;
    do {
      (sums[Sum].multiply_add(Wide::load(a + Sum % Packs * pack_rows, interleaved), b[Sum / Packs]), ...);
      b += b_pitch;
    } while ((a += block_rows) != a_end);
    auto const total = [&](int first) UNFRAY_INLINED {
      return is_complex<T> ? sums[first] + sums[first + (reals - 1) * Packs].times_i() : sums[first];
    };
    Wide items[] = {total(Item / Packs * Packs * reals + Item % Packs)...};
    auto const row_of = [&](int item, int overlap) UNFRAY_INLINED {
      return item % Packs * pack_rows - (item % Packs == Packs - 1 ? overlap : 0);
    };
    auto const held = [&](int item, int overlap)
                          UNFRAY_INLINED { return target.sums + item / Packs * c_pitch + row_of(item, overlap); };
    if (target.adds) ((items[Item] = items[Item] + Wide::load(held(Item, 0), interleaved)), ...);
    if (target.out == nullptr) return (items[Item].store(held(Item, target.overlap), interleaved), ...);
    auto const write = [&](int item, Wide const& pack) UNFRAY_INLINED {
      if (item / Packs >= target.columns) return;
      T* const out =
          target.out + target.row_offsets[row_of(item, target.overlap)] + target.column_offsets[item / Packs];
      checks[0](out, (Wide::size - 1) * interleaved + 1);
      target.bypasses_cache ? pack.stream(out, interleaved) : pack.store(out, interleaved);
    };
    (write(Item, items[Item]), ...);
  }
};

}  // namespace unfray::detail
