#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/contraction/detail/row.hpp>
#include <unfray/contraction/detail/schedule.hpp>
#include <unfray/core/balance.hpp>
#include <unfray/core/count.hpp>
#include <unfray/core/team/team.hpp>
#include <unfray/core/tuning/contraction.hpp>
#include <utility>

namespace unfray::detail {

/// Matrix products that gemm does not take. A team owns a tile of c, and walks the depth in panels of a and b that it
/// copies to scratch. A thread sums a block of the tile in registers, so that each number it loads is used many times.
template <class T, Hardware hardware>
struct MultiplyTiles {
  using Tuning = ContractionTuning<hardware, T>;
  using Threads = RowThreads<T, hardware>;
  using Wide = WidePack<T, hardware>;

  static constexpr int tile_rows = Tuning::matrix_rows;
  static constexpr int tile_columns = Tuning::matrix_columns;
  static constexpr int panel_depth = Tuning::matrix_depth;
  static constexpr int a_pitch = tile_rows + Tuning::stage_padding;
  static constexpr int packs = Tuning::block_packs;
  static constexpr int block_columns = Tuning::block_columns;
  /// The blocks of this many threads interleave, and together make a band of rows.
  static constexpr int interleaved = Tuning::block_threads;
  static constexpr int band = interleaved * packs * Wide::size;
  static_assert(tile_rows % band == 0 && tile_columns % block_columns == 0);

  struct Scratch {
    alignas(cache_line_bytes) RawArray<T, a_pitch * panel_depth> a;
    alignas(cache_line_bytes) RawArray<T, tile_columns * panel_depth> b;
    alignas(cache_line_bytes) RawArray<T, tile_rows * tile_columns> c;
  };

  /// The part of the product that is in scratch.
  struct Panel {
    int rows;
    int columns;
    int b_depth_stride;  // b stays in its own order, since it is read number by number
    int b_column_stride;
    int depth = 0;
    bool is_first = true;
  };

  Gemm gemm;
  ArrayRow arrays[3];  // c, a, b
  Blend<T> blend;

  std::int64_t tiles() const {
    return divide_up(gemm.rows, tile_rows) * divide_up(gemm.columns, tile_columns) * gemm.batch;
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    std::int64_t const down = divide_up(gemm.rows, tile_rows);
    std::int64_t const across = divide_up(gemm.columns, tile_columns);
    Range const rows = tile_range(team.tile() % down, tile_rows, gemm.rows);
    Range const columns = tile_range(team.tile() / down % across, tile_columns, gemm.columns);
    std::int64_t const item = team.tile() / down / across;
    bool const is_b_plain = gemm.operation[2] == 'N';
    Panel panel{static_cast<int>(rows.size()), static_cast<int>(columns.size()), is_b_plain ? 1 : tile_columns,
                is_b_plain ? panel_depth : 1};
    int const bands = (panel.rows + band - 1) / band;
    int const blocks = bands * interleaved * ((panel.columns + block_columns - 1) / block_columns);

    // The last band may reach beyond the matrix.
    for (int step = team.rank(); step < panel_depth && step < gemm.depth; step += team.size()) {
      for (int row = panel.rows; row < bands * band; ++row) scratch.a[step * a_pitch + row] = T{};
    }
    for (std::int64_t first = 0; first < gemm.depth; first += panel_depth, panel.is_first = false) {
      Range const depth = tile_range(first / panel_depth, panel_depth, gemm.depth);
      panel.depth = static_cast<int>(depth.size());
      copy_panel(team, 1, item, rows, depth, &scratch.a[0], 1, a_pitch);
      copy_panel(team, 2, item, depth, columns, &scratch.b[0], panel.b_depth_stride, panel.b_column_stride);
      team.barrier();
      for (int block = team.rank(); block < blocks; block += team.size()) {
        add_block(scratch, panel, block / interleaved % bands * band + block % interleaved,
                  block / interleaved / bands * block_columns,
                  std::make_integer_sequence<int, packs * block_columns>{});
      }
      team.barrier();
    }
    for_each_row<T, hardware>(team, panel.columns, panel.rows, [&](int column, Threads threads) {
      ArrayRow const target = line(0, item, rows.first, columns.first + column);
      write_row_from(&scratch.c[column * tile_rows], 1, target, panel.rows, threads, blend);
    });
    if (blend.streams) finish_streaming_lines();
  }

  /// A column of a matrix as it is stored, from `row` on.
  KOKKOS_FUNCTION ArrayRow line(int array, std::int64_t item, std::int64_t row, std::int64_t column) const {
    return {arrays[array].data,
            arrays[array].check,
            item * gemm.batch_stride[array] + row + column * gemm.leading[array],
            nullptr,
            0,
            gemm.operation[array] == 'C'};
  }

  /// Copies part of op(array), reading along its memory.
  template <class Team>
  KOKKOS_FUNCTION void copy_panel(Team const& team, int array, std::int64_t item, Range rows, Range columns, T* buffer,
                                  int row_stride, int column_stride) const {
    if (gemm.operation[array] != 'N') {
      Kokkos::kokkos_swap(rows, columns);
      Kokkos::kokkos_swap(row_stride, column_stride);
    }
    auto const length = static_cast<int>(rows.size());
    for_each_row<T, hardware>(team, static_cast<int>(columns.size()), length, [&](int column, Threads threads) {
      ArrayRow const from = line(array, item, rows.first, columns.first + column);
      T* const to = buffer + column * column_stride;
      threads.for_each_pack(length, [&](auto part) UNFRAY_INLINED {
        auto const pack = from.read<ScalarSet<T>>(part);
        if (row_stride == 1) return part.store(to, pack);
        part.for_each([&](int i, auto row) UNFRAY_INLINED { to[row * row_stride] = pack[i]; });
      });
    });
  }

  /// Adds the panel's share to the block at `row` and `column`. Sum numbers its packs, column by column.
  /// Inlined, it would lack the registers for its addresses.
  template <int... Sum>
  UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION static void add_block(Scratch& scratch, Panel const& panel, int row,
                                                                  int column,
                                                                  std::integer_sequence<int, Sum...> /*all*/) {
    constexpr int pack_rows = interleaved * Wide::size;
    // Beyond the matrix, a block repeats the last column.
    int const b_columns[] = {Kokkos::min(column + Sum / packs, panel.columns - 1) * panel.b_column_stride...};
    Wide sums[sizeof...(Sum)] = {};
    T const* a = &scratch.a[row];
    T const* b = &scratch.b[0];
    for (int step = 0; step < panel.depth; ++step, a += a_pitch, b += panel.b_depth_stride) {
      (sums[Sum].multiply_add(Wide::load(a + Sum % packs * pack_rows, interleaved), Wide::broadcast(b[b_columns[Sum]])),
       ...);
    }
    T* const c[] = {&scratch.c[(column + Sum / packs) * tile_rows + row + Sum % packs * pack_rows]...};
    if (!panel.is_first) ((sums[Sum] = sums[Sum] + Wide::load(c[Sum], interleaved)), ...);
    (sums[Sum].store(c[Sum], interleaved), ...);
  }
};

}  // namespace unfray::detail
