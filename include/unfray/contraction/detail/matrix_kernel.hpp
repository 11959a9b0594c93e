#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/contraction/detail/matrix_panel.hpp>
#include <unfray/contraction/detail/matrix_pass.hpp>
#include <unfray/contraction/detail/offsets.hpp>
#include <unfray/contraction/detail/row.hpp>
#include <unfray/core/team/team.hpp>
#include <unfray/core/tuning/contraction.hpp>
#include <utility>

namespace unfray::detail {

/// Matrix products that gemm does not take. A team owns a tile of c, and walks the depth in panels of a and b that it
/// copies to scratch. A thread sums a block of the tile in registers, so that each number it loads is used many times.
/// An element's sum depends only on how the depth is cut, so tiles may suit the thread count.
template <class T, Hardware hardware>
struct MultiplyTiles {
  using Tuning = MatrixTuning<hardware, T>;
  using Wide = WidePack<T, hardware>;

  static constexpr int interleaved = Tuning::block_threads;
  static constexpr int pack_rows = Tuning::row_granule;
  static constexpr int band = Tuning::band;
  static constexpr int block_columns = Tuning::block_columns;
  /// A complex column of b is summed as two real ones.
  static constexpr int parts = is_complex<T> ? 2 : 1;
  static_assert(std::max({Tuning::max_rows, Tuning::max_columns, Tuning::max_depth, Tuning::max_runs}) <=
                max_tabulated_offsets);

  struct Scratch {
    std::int64_t rows[2][Tuning::max_rows];        // in c and a
    std::int64_t columns[2][Tuning::max_columns];  // in c and b
    std::int64_t steps[2][Tuning::max_depth];      // in a and b
    std::int64_t run_starts[2][Tuning::max_runs];
    alignas(cache_line_bytes) RawArray<T, Tuning::scratch_items> items;
  };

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
    int overlap;  // of the last pack, once the sums are whole
    T* out;
    std::int64_t const* row_offsets;
    std::int64_t const* column_offsets;
    bool streams;
  };

  MatrixPass pass;
  BoundsCheck checks[3];
  Blend<T> blend;

  static MatrixLimits limits() {
    static_assert(sizeof(Scratch) <= Tuning::scratch_bytes && Tuning::max_depth > 0);
    return {.pack_items = Tuning::pack_items,
            .row_granule = Tuning::row_granule,
            .band = Tuning::band,
            .block_columns = Tuning::block_columns,
            .least_columns = Tuning::least_columns,
            .usual_width = Tuning::usual_width,
            .max_extents = {Tuning::max_rows, Tuning::max_columns, Tuning::max_depth},
            .near_items = Tuning::near_items,
            .scratch_items = Tuning::scratch_items,
            .max_runs = Tuning::max_runs,
            .cached_items = Tuning::cached_items};
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    fill_tables(team, scratch);
    // A task is several tiles, or a part of their sums. On a GPU, wider counters would not leave enough registers.
    std::uint32_t const groups = (pass.tiles - 1) / pass.tiles_per_task + 1;
    auto const part = static_cast<std::uint32_t>(team.tile()) / groups;
    std::uint32_t tile = static_cast<std::uint32_t>(team.tile()) % groups * pass.tiles_per_task;
    std::uint32_t const last_tile = tile + Kokkos::min(pass.tiles_per_task, pass.tiles - tile);
    std::uint32_t step = 0;
    auto const this_panel = [&] {
      std::uint32_t const number = part * pass.panels_per_part + step;
      return Panel{{offset(0, tile, 0) + part * pass.part_stride, offset(1, tile, number), offset(2, tile, number)},
                   size(row_axis, tile),
                   size(column_axis, tile),
                   size(depth_axis, number),
                   step == 0,
                   step + 1 == pass.panels_per_part || number + 1 == pass.panels};
    };
    Panel held{};
    Panel panel = this_panel();
    while (tile < last_tile) {
      team.barrier();
      copy_panels(team, scratch, panel, held);
      team.barrier();
      held = panel;
      step = held.is_last ? 0 : step + 1;
      if (held.is_last) ++tile;
      if (tile < last_tile) panel = this_panel();
      add_panel(team, scratch, held, panel);
    }
    if (blend.streams) finish_streaming_lines();
  }

  KOKKOS_FUNCTION std::int64_t offset(int array, std::uint32_t tile, std::uint32_t panel) const {
    MatrixTrack const& track = pass.tracks[array];
    return offset_of(tile, pass.terms, track.tile.first, track.tile.last) +
           offset_of(panel, pass.terms, track.panel.first, track.panel.last);
  }

  KOKKOS_FUNCTION int size(MatrixAxis axis, std::uint32_t number) const {
    AxisBlocks const& cut = pass.axes[axis];
    return cut.size == cut.last_size || number / cut.step % cut.blocks + 1 < cut.blocks ? cut.size : cut.last_size;
  }

  KOKKOS_FUNCTION T* data(int array, Panel const& panel) const {
    return static_cast<T*>(pass.tracks[array].data) + panel.offsets[array];
  }

  template <class Team>
  KOKKOS_FUNCTION void fill_tables(Team const& team, Scratch& scratch) const {
    auto const fill = [&](std::int64_t* table, int entries, TermRange terms) {
      tabulate_offsets(team, table, entries, pass.terms, terms.first, terms.last);
    };
    for (int side = 0; side < 2; ++side) {
      fill(scratch.rows[side], pass.axes[row_axis].size, pass.tracks[side].axes[0]);
      fill(scratch.columns[side], pass.axes[column_axis].size, pass.tracks[2 * side].axes[1 - side]);
      fill(scratch.steps[side], pass.axes[depth_axis].size, pass.tracks[side + 1].axes[1]);
      fill(scratch.run_starts[side], pass.tracks[side + 1].runs, pass.tracks[side + 1].run_starts);
    }
  }

  /// A small operand is often the same from tile to tile, and then stays in scratch.
  KOKKOS_FUNCTION static bool differs(int array, Panel const& panel, Panel const& held) {
    return panel.offsets[array] != held.offsets[array] || panel.depth != held.depth ||
           (array == 1 ? panel.rows != held.rows : panel.columns != held.columns);
  }

  template <class Team>
  KOKKOS_FUNCTION void copy_panels(Team const& team, Scratch& scratch, Panel const& panel, Panel const& held) const {
    if (differs(1, panel, held)) {
      auto const copy = copy_of(1, scratch, panel, rows_of(1, scratch, panel));
      copy(team, pack_rows, {&scratch.items[0], band * pass.axes[depth_axis].size, band});
    }
    if (differs(2, panel, held)) {
      auto const copy = copy_of(2, scratch, panel, {scratch.columns[1], panel.columns, pass.tracks[2].contiguous[0]});
      copy(team, block_columns, {&scratch.items[pass.b_first], band, pass.b_pitch});
    }
  }

  KOKKOS_FUNCTION PanelCopy<T, hardware, band> copy_of(int array, Scratch const& scratch, Panel const& panel,
                                                       AxisOffsets const& lanes) const {
    MatrixTrack const& track = pass.tracks[array];
    AxisOffsets const along{scratch.steps[array - 1], panel.depth, track.contiguous[1]};
    return {data(array, panel), checks[array], lanes, along, track.unit, track.conjugated};
  }

  KOKKOS_FUNCTION AxisOffsets rows_of(int array, Scratch const& scratch, Panel const& panel) const {
    // Threads that interleave would write the rows that overlap at once.
    static_assert(Tuning::max_rows == pack_rows || pack_rows == Wide::size);
    int const overlap = panel.rows < pack_rows ? 0 : -panel.rows & (pack_rows - 1);
    return {scratch.rows[array], panel.rows, pass.tracks[array].contiguous[0], overlap};
  }

  template <class Team>
  KOKKOS_FUNCTION void add_panel(Team const& team, Scratch& scratch, Panel const& panel, Panel const& next) const {
    int const bands = (panel.rows + band - 1) / band;
    int const blocks = bands * ((panel.columns + block_columns - 1) / block_columns);
    auto const prefetch_of = [&](int array) UNFRAY_INLINED {
      MatrixTrack const& track = pass.tracks[array];
      return PanelPrefetch<T>(data(array, next), scratch.run_starts[array - 1],
                              differs(array, next, panel) ? track.runs : 0, track.run_items, blocks);
    };
    PanelPrefetch<T> next_a = prefetch_of(1);
    PanelPrefetch<T> next_b = prefetch_of(2);
    AxisOffsets const c_rows = rows_of(0, scratch, panel);
    int row = 0;
    int column = 0;
    for (int item = team.rank(), block = 0; item < blocks * interleaved; item += team.size()) {
      for (; block < item / interleaved; ++block) {
        row = row + band < panel.rows ? row + band : 0;
        column += row == 0 ? block_columns : 0;
      }
      next_a.fetch_share();
      next_b.fetch_share();
      add_block(scratch, panel, c_rows, row, column, item % interleaved);
    }
  }

  /// Adds the panel's share to the part of a band that `thread` has, and after the last panel writes it.
  KOKKOS_FORCEINLINE_FUNCTION void add_block(Scratch& scratch, Panel const& panel, AxisOffsets const& c_rows, int row,
                                             int column, int thread) const {
    int const rows = Kokkos::min(+band, panel.rows - row);
    int const overlap = panel.is_last && row + rows == panel.rows ? c_rows.overlap : 0;
    T* const c = data(0, panel);
    T* const sums = &scratch.items[pass.c_first + column * pass.c_pitch + row];
    Target target{.sums = sums + thread,
                  .adds = !panel.is_first,
                  .columns = Kokkos::min(+block_columns, panel.columns - column),
                  .overlap = overlap,
                  .out = nullptr,
                  .row_offsets = c_rows.offsets + row,
                  .column_offsets = scratch.columns[0] + column,
                  .streams = blend.streams && overlap == 0};
    if (panel.is_last) {
      bool is_direct = !blend.scales_value && !blend.reads_target;
      for (int first = row; first < row + rows; first += pack_rows) {
        is_direct = is_direct && c_rows.is_contiguous(c_rows.start_of(first, pack_rows), pack_rows);
      }
      if (is_direct) target.out = c + thread;
      if (pass.tracks[0].runs > 0 && !(is_direct && target.streams)) prefetch_block(c, target, rows);
    }
    T const* const a = &scratch.items[row * pass.axes[depth_axis].size + thread];
    sum_rows<Tuning::block_packs>(rows, a, &scratch.items[pass.b_first + column], panel.depth, target);
    if (!panel.is_last || target.out != nullptr) return;

    Blend<T> own = blend;
    own.streams = false;
    bool const is_contiguous = c_rows.is_contiguous(row, rows);
    for (int number = 0; number < target.columns; ++number) {
      ArrayRow const line{c, checks[0], target.column_offsets[number] + (is_contiguous ? target.row_offsets[0] : 0),
                          is_contiguous ? nullptr : target.row_offsets};
      write_row_from(sums + number * pass.c_pitch, 1, line, rows, RowThreads<T, hardware>{thread, interleaved}, own);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void prefetch_block(T const* c, Target const& target, int rows) {
    for (int number = 0; number < target.columns; ++number) {
      T const* const line = c + target.column_offsets[number];
      for (int row = 0; row < rows; row += pack_rows) prefetch<true>(line + target.row_offsets[row]);
      prefetch<true>(line + target.row_offsets[rows - 1]);
    }
  }

  /// With no more packs than `rows` need, and half the columns where those do.
  template <int Packs, int Columns = block_columns>
  KOKKOS_FORCEINLINE_FUNCTION void sum_rows(int rows, T const* a, T const* b, int depth, Target const& target) const {
    constexpr int half = (block_columns + 1) / 2;
    if constexpr (Columns > half) {
      if constexpr (Packs > 1) {
        if (rows <= (Packs - 1) * pack_rows) return sum_rows<Packs - 1>(rows, a, b, depth, target);
      }
      if (target.columns <= half) return sum_rows<Packs, half>(rows, a, b, depth, target);
    }
    sum_block<Packs>(a, reinterpret_cast<RealOf<T> const*>(b), depth, target,
                     std::make_integer_sequence<int, Packs * Columns * parts>{},
                     std::make_integer_sequence<int, Packs * Columns>{});
  }

  /// Sum numbers the packs in registers, and Item those of c, column by column. Inlined, it would lack registers.
  template <int Packs, int... Sum, int... Item>
  UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION void sum_block(T const* a, RealOf<T> const* b, int depth, Target const& to,
                                                           std::integer_sequence<int, Sum...> /*sums*/,
                                                           std::integer_sequence<int, Item...> /*items*/) const {
    Target const target = to;
    int const b_pitch = pass.b_pitch * parts;
    int const c_pitch = pass.c_pitch;
    Wide sums[] = {(void(Sum), Wide::broadcast(T{}))...};
    T const* const a_end = a + depth * band;
    do {
      (sums[Sum].multiply_add(Wide::load(a + Sum % Packs * pack_rows, interleaved), b[Sum / Packs]), ...);
      b += b_pitch;
    } while ((a += band) != a_end);
    auto const total = [&](int first) UNFRAY_INLINED {
      return is_complex<T> ? sums[first] + sums[first + (parts - 1) * Packs].times_i() : sums[first];
    };
    Wide items[] = {total(Item / Packs * Packs * parts + Item % Packs)...};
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
      target.streams ? pack.stream(out, interleaved) : pack.store(out, interleaved);
    };
    (write(Item, items[Item]), ...);
  }
};

}  // namespace unfray::detail
