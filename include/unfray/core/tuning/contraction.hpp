#pragma once

#include <algorithm>
#include <bit>
#include <climits>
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
  static constexpr int rows_in_flight = tuned(hardware, 4, 2);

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
};

/// For the matrix kernel, with results of type T.
template <Hardware hardware, class T>
struct MatrixTuning {
  static constexpr int item_bytes = sizeof(T);
  static constexpr int team_size = ContractionTuning<hardware, T>::team_size;
  static constexpr int pack_items = WidePack<T, hardware>::size;

  /// A thread's sums fill three quarters of its registers: this many packs in each of this many columns.
  static constexpr int block_packs = tuned(hardware, UNFRAY_VECTOR_BYTES == 64 ? 3 : 1, 1);
  static constexpr int block_columns =
      tuned(hardware, std::clamp(3 * UNFRAY_VECTOR_BYTES / 16, 3, 8), 4) / (is_complex<T> ? 2 : 1);
  /// The blocks of this many threads interleave, and together make a band of rows.
  static constexpr int block_threads = tuned(hardware, 1, 16);
  static constexpr int row_granule = block_threads * pack_items;
  static constexpr int band = block_packs * row_granule;

  /// On a CPU each number of a panel must be used some hundred times to repay its copy, so this takes all there is.
  static constexpr int scratch_bytes =
      tuned(hardware, CoreTuning<hardware>::max_scratch_bytes, scratch_budget(hardware, team_size));
  /// A tile has two offsets for each row, each column and each step of a panel, and for each run that is prefetched.
  static constexpr int max_rows = tuned(hardware, 768, band);
  static constexpr int max_columns = tuned(hardware, 512, 32 * band * item_bytes <= scratch_bytes / 2 ? 32 : 16);
  static constexpr int max_runs = tuned(hardware, 1024, 1);
  static constexpr int table_bytes = 16 * (max_rows + max_columns + max_runs + tuned(hardware, 256, 32)) + 256;
  static constexpr int scratch_items = (scratch_bytes - table_bytes) / item_bytes;
  static constexpr int least_columns = tuned(hardware, block_columns, max_columns);
  static constexpr int max_depth =
      tuned(hardware,
            item_bytes > 8   ? 64
            : item_bytes > 4 ? 128
                             : 256,
            std::min(32, (scratch_items - (band + pack_items) * max_columns) / (band + max_columns + pack_items)));
  /// The rows or columns of a tile of a large product.
  static constexpr int usual_width = tuned(hardware, item_bytes > 8 ? 144 : item_bytes > 4 ? 192 : 288, band);
  /// A panel of this size stays in the nearest cache, and an array of this size needs no prefetch.
  static constexpr int near_items = (16 << 10) / item_bytes;
  static constexpr int cached_items = tuned(hardware, (1 << 20) / item_bytes, INT_MAX);
};

}  // namespace unfray::detail
