#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <unfray/core/team/rows.hpp>
#include <unfray/core/tuning.hpp>

namespace unfray::detail {

/// For results of type T.
template <Hardware hardware, class T>
struct ContractionTuning {
  static constexpr int item_bytes = sizeof(T);
  static constexpr int map_team_size = CoreTuning<hardware>::team_size;
  static constexpr int team_size = tuned(hardware, 1, 128);
  /// The threads that add up one row.
  static constexpr int row_threads = tuned(hardware, 1, 32);

  /// Scratch has five offsets and a factor for each row of a tile. For each column it has six offsets and a factor,
  /// and in a sum three numbers more.
  static constexpr int max_rows = tuned(hardware, 256, 64);
  static constexpr int row_table_bytes = max_rows * (40 + item_bytes) + 512;
  static constexpr int column_bytes = 48 + item_bytes;
  static constexpr int max_columns = std::bit_floor<unsigned>(
      std::min(tuned(hardware, 1024, 256),
               (scratch_budget(hardware, team_size) - row_table_bytes) / (column_bytes + 3 * item_bytes)));
  /// A row this long ends where memory stops being contiguous.
  static constexpr int enough_columns = tuned(hardware, 32, max_columns);
  static constexpr int tile_items = tuned(hardware, 16384, 4096);
  /// Terms that are added plainly, before the compensated sum takes over.
  static constexpr int sum_rows = 16;

  /// A change of order goes through scratch, unless it moves runs of at least direct_run.
  static constexpr int stage_items =
      std::min(tuned(hardware, 144 << 10, 19 << 10),
               scratch_budget(hardware, map_team_size) - row_table_bytes - max_columns * column_bytes) /
      item_bytes;
  static constexpr int direct_run = tuned(hardware, 2048, 256) / item_bytes;
  /// Runs that are long anyway take only this much of it, which stays in the nearest cache.
  static constexpr int near_stage_items = tuned(hardware, (36 << 10) / item_bytes, stage_items);
  /// A tile that would be smaller is filled up to this, as long as min_tiles remain. So is one with structural zeros.
  static constexpr int small_stage_items = tuned(hardware, (8 << 10) / item_bytes, stage_items);
  static constexpr int min_tiles = tuned(hardware, 2, 2048);
  /// Rows in scratch start an odd number of these apart, so that a column spreads over all cache sets or banks.
  static constexpr int stage_padding = std::max(tuned(hardware, 64, 4) / item_bytes, 1);

  /// The least work that is worth a team that would otherwise idle.
  static constexpr int min_task_items = tuned(hardware, 16384, 256);
  /// A sum with few outputs is cut into about this many parts, whatever the thread count, so that its rounding repeats.
  static constexpr int sum_tasks = tuned(hardware, 256, 4096);
  /// Partial sums must stay a small share of the work.
  static constexpr int min_part_terms = tuned(hardware, 64, 16);
  /// An array this large is not in the cache: it is fetched ahead, and written past it.
  static constexpr int streaming_items = (20 << 20) / item_bytes;
  /// On a GPU, Kokkos Kernels adds up a product with fewer outputs by atomics, in an order that does not repeat.
  static constexpr int min_gemm_outputs = tuned(hardware, 1, 1600);

  /// A matrix product's tile, of which a GPU's sums take at most 3/5 of scratch, and the depth of its panels.
  static constexpr int matrix_items = (scratch_budget(hardware, team_size) - 256) / item_bytes;
  static constexpr int block_threads = tuned(hardware, 1, 16);
  static constexpr int matrix_rows = tuned(hardware, 128, block_threads* WidePack<T, hardware>::size);
  static constexpr int matrix_columns =
      tuned(hardware, item_bytes > 8 ? 48 : 96, 32 * matrix_rows <= matrix_items * 3 / 5 ? 32 : 16);
  static constexpr int matrix_depth =
      std::min(tuned(hardware, item_bytes > 8 ? 32 : 64, 32),
               (matrix_items - matrix_rows * matrix_columns) / (matrix_rows + stage_padding + matrix_columns));
  /// A thread's sums fill at least half of its registers: this many packs in each of this many columns.
  static constexpr int block_packs = tuned(hardware, UNFRAY_VECTOR_BYTES == 64 ? 2 : 1, 1);
  static constexpr int block_columns =
      tuned(hardware, std::clamp(3 * UNFRAY_VECTOR_BYTES / 16, 3, 8), matrix_columns* block_threads / team_size);
};

}  // namespace unfray::detail
