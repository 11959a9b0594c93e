#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/contraction/row.hpp>
#include <unfray/contraction/schedule.hpp>
#include <unfray/core/balance.hpp>
#include <unfray/core/count.hpp>
#include <unfray/core/team/team.hpp>
#include <unfray/core/vector/lanes.hpp>
#include <utility>

namespace unfray::detail {

/// Matrix products that gemm does not take. A team owns a tile of c, and walks the depth in panels of a and b that it
/// copies to scratch. A thread sums a block of the tile in registers, so that each number it loads is used many times.
template <class T, Hardware hardware>
struct MultiplyTiles {
  using Tuning = ContractionTuning<hardware>;
  using Rows = detail::Rows<ScalarSet<T>, hardware>;
  using Wide = typename Rows::Wide;

  static constexpr int lanes = Tuning::block_lanes;
  static constexpr int packs = Tuning::block_packs;
  static constexpr int block_columns = Tuning::block_columns;
  /// The rows of `lanes` interleaved blocks.
  static constexpr int band = lanes * packs * Wide::size;

  static constexpr int shrink = sizeof(T) > sizeof(double) ? 2 : 1;
  static constexpr int tile_rows = Tuning::matrix_rows;
  static constexpr int tile_columns = Tuning::matrix_columns / shrink;
  static constexpr int panel_depth = Tuning::matrix_depth / shrink;
  static constexpr int padding = (Tuning::stage_padding_bytes + sizeof(T) - 1) / sizeof(T);
  static constexpr int a_pitch = tile_rows + padding;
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
  T* arrays[3];  // c, a, b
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
    int const blocks = bands * lanes * ((panel.columns + block_columns - 1) / block_columns);

    // The target arrives while the sums are made.
    for (int column = 0; Tuning::prefetches && !blend.streams && column < panel.columns; ++column) {
      T const* const target = arrays[0] + offset(0, item, rows.first, columns.first + column);
      for (int byte = 0; byte < panel.rows * int{sizeof(T)}; byte += cache_line_bytes) prefetch<true>(target, byte);
    }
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
        add_block(scratch, panel, block / lanes % bands * band + block % lanes, block / lanes / bands * block_columns,
                  std::make_integer_sequence<int, packs * block_columns>{});
      }
      team.barrier();
    }
    for_each_row(team, Rows::threads_for(team, panel.rows), panel.columns, [&](int column, RowThreads threads) {
      Row const target{arrays[0], offset(0, item, rows.first, columns.first + column), nullptr, 0, false};
      write_from<hardware>(&scratch.c[column * tile_rows], 1, target, panel.rows, threads, blend);
    });
    if (blend.streams) finish_streaming_lines();
  }

  /// Of an element of a matrix as it is stored.
  KOKKOS_FUNCTION std::int64_t offset(int array, std::int64_t item, std::int64_t row, std::int64_t column) const {
    return item * gemm.batch_stride[array] + row + column * gemm.leading[array];
  }

  /// Copies part of op(array), reading along its memory.
  template <class Team>
  KOKKOS_FUNCTION void copy_panel(Team const& team, int array, std::int64_t item, Range rows, Range columns, T* to,
                                  int row_stride, int column_stride) const {
    if (gemm.operation[array] != 'N') {
      Kokkos::kokkos_swap(rows, columns);
      Kokkos::kokkos_swap(row_stride, column_stride);
    }
    auto const length = static_cast<int>(rows.size());
    for_each_row(team, Rows::threads_for(team, length), static_cast<int>(columns.size()),
                 [&](int line, RowThreads threads) {
                   Row const from{arrays[array], offset(array, item, rows.first, columns.first + line), nullptr, 0,
                                  gemm.operation[array] == 'C'};
                   Rows::for_each_pack(
                       threads, 0, length, [&](auto tag, int row, Spacing spacing) __attribute__((always_inline)) {
                         using P = typename decltype(tag)::type;
                         // The line goes on in the next panel or the next tile.
                         if (Tuning::prefetches && P::size > 1)
                           prefetch(arrays[array] + from.offset + row, length * std::int64_t{sizeof(T)});
                         P const pack = Rows::template read<P>(from, row, spacing);
                         T* const first = to + line * column_stride + row * row_stride;
                         if (row_stride == 1) return pack.store(first, spacing);
                         for (int i = 0; i < P::size; ++i) {
                           if (spacing.has(i)) first[i * spacing.step * row_stride] = pack[i];
                         }
                       });
                 });
  }

  /// Adds the panel's share to the block at `row` and `column`. Sum numbers its packs, column by column.
  /// Inlined, it would lack the registers for its addresses.
  template <int... Sum>
  UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION static void add_block(Scratch& scratch, Panel const& panel, int row,
                                                                  int column,
                                                                  std::integer_sequence<int, Sum...> /*all*/) {
    constexpr int pack_rows = lanes * Wide::size;
    // Beyond the matrix, a block repeats the last column.
    int const b_columns[] = {Kokkos::min(column + Sum / packs, panel.columns - 1) * panel.b_column_stride...};
    Wide sums[sizeof...(Sum)] = {};
    T const* a = &scratch.a[row];
    T const* b = &scratch.b[0];
    for (int step = 0; step < panel.depth; ++step, a += a_pitch, b += panel.b_depth_stride) {
      (sums[Sum].multiply_add(Wide::load(a + Sum % packs * pack_rows, lanes), Wide::broadcast(b[b_columns[Sum]])), ...);
    }
    T* const c = &scratch.c[column * tile_rows + row];
    if (!panel.is_first)
      ((sums[Sum] = sums[Sum] + Wide::load(c + Sum / packs * tile_rows + Sum % packs * pack_rows, lanes)), ...);
    (sums[Sum].store(c + Sum / packs * tile_rows + Sum % packs * pack_rows, lanes), ...);
  }
};

}  // namespace unfray::detail
