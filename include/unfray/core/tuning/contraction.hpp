#pragma once

#include <algorithm>
#include <bit>
#include <climits>
#include <unfray/core/tuning.hpp>

// These constants are values, since the planner is compiled once and reads them at run time.
namespace unfray::detail {

struct ContractionTuning {
  // nvcc cannot compute the other members of an aggregate from these at compile time.
  constexpr ContractionTuning(Hardware where, int bytes, int reals, int pack_size, int vector_bytes)
      : hardware(where),
        item_bytes(bytes),
        reals_per_item(reals),
        pack_items(pack_size),
        register_bytes(vector_bytes) {}

  Hardware hardware;
  int item_bytes;
  int reals_per_item;
  int pack_items;
  int register_bytes;

  int map_team_size = tuned(hardware, 1, CoreTuning<Hardware::gpu>::team_size);
  int team_size = tuned(hardware, 1, 128);
  /// The threads that add up one row.
  int row_threads = tuned(hardware, 1, 32);

  /// Scratch has five offsets and a factor for each row of a tile. For each column it has six offsets and a factor,
  /// and in a sum three numbers more.
  int max_rows = tuned(hardware, 256, 64);
  int row_table_bytes = max_rows * (40 + item_bytes) + 512;
  int column_bytes = 48 + item_bytes;
  int max_columns = static_cast<int>(std::bit_floor<unsigned>(
      std::min(tuned(hardware, 1024, 256),
               (scratch_budget(hardware, team_size) - row_table_bytes) / (column_bytes + 3 * item_bytes))));
  /// A row this long ends where memory stops being contiguous.
  int enough_columns = tuned(hardware, 32, max_columns);
  int tile_items = tuned(hardware, 16384, 4096);
  /// Terms that are added as they come, before the compensated sum takes over.
  int sum_rows = 16;
  /// A thread reads this many rows at once, where it adds them to each other and where it adds along each.
  int rows_in_flight = tuned(hardware, 4, 2);
  int sums_in_flight = tuned(hardware, 4, 1);

  /// A change of order goes through scratch, unless it moves runs of at least direct_run.
  int stage_items = std::min(tuned(hardware, 144 << 10, 19 << 10),
                             scratch_budget(hardware, map_team_size) - row_table_bytes - max_columns * column_bytes) /
                    item_bytes;
  int direct_run = tuned(hardware, 2048, 256) / item_bytes;
  /// Runs that are long anyway take only this much of it, which stays in the nearest cache.
  int near_stage_items = tuned(hardware, (36 << 10) / item_bytes, stage_items);
  /// A tile that would be smaller is filled up to this, as long as min_tiles remain. So is one with structural zeros.
  int small_stage_items = tuned(hardware, (8 << 10) / item_bytes, stage_items);
  int min_tiles = tuned(hardware, 2, 2048);
  /// Rows in scratch start an odd number of these apart, so that a column spreads over all cache sets or banks.
  int stage_padding = std::max(tuned(hardware, 64, 4) / item_bytes, 1);

  /// The least work that is worth a team that would otherwise idle.
  int min_task_items = tuned(hardware, 16384, 256);
  /// A sum with few outputs is cut into about this many parts, whatever the thread count, so that its rounding repeats.
  int sum_tasks = tuned(hardware, 256, 4096);
  /// Partial sums must stay a small share of the work.
  int min_part_terms = tuned(hardware, 64, 16);
  /// An array this large is not in the cache: it is fetched ahead, and written past it.
  int streaming_items = (20 << 20) / item_bytes;
  /// On a GPU, Kokkos Kernels adds up a product with fewer outputs by atomics, in an order that does not repeat.
  int min_gemm_outputs = tuned(hardware, 1, 1600);

  // The rest is for the matrix kernel.

  /// A thread's sums fill three quarters of its registers: this many packs in each of this many columns.
  int block_packs = tuned(hardware, register_bytes == 64 ? 3 : 1, 1);
  int block_columns = tuned(hardware, std::clamp(3 * register_bytes / 16, 3, 8), 4) / reals_per_item;
  /// This many threads share a block, and their rows interleave.
  int block_threads = tuned(hardware, 1, 16);
  int row_granule = block_threads * pack_items;
  int block_rows = block_packs * row_granule;

  /// On a CPU each number of a panel must be used some hundred times to repay its copy, so this takes all there is.
  int matrix_scratch_bytes =
      tuned(hardware, CoreTuning<Hardware::cpu>::max_scratch_bytes, scratch_budget(hardware, team_size));
  /// The rows or columns of a panel of a large product. One with few terms has more rows, up to near_items in all.
  int panel_width = tuned(hardware, item_bytes > 8 ? 144 : item_bytes > 4 ? 192 : 288, block_rows);
  int near_items = (16 << 10) / item_bytes;
  /// Scratch has two offsets for each row, each column and each term, and for each run that is prefetched.
  int max_panel_rows = tuned(hardware, 768, block_rows);
  int max_panel_columns =
      tuned(hardware, panel_width, 32 * block_rows * item_bytes <= matrix_scratch_bytes / 2 ? 32 : 16);
  int min_panel_columns = tuned(hardware, block_columns, max_panel_columns);
  int max_panel_runs = tuned(hardware, 1024, 1);
  int panel_table_bytes = 16 * (max_panel_rows + max_panel_columns + max_panel_runs + tuned(hardware, 256, 32)) + 256;
  int matrix_scratch_items = (matrix_scratch_bytes - panel_table_bytes) / item_bytes;
  int max_panel_depth = tuned(hardware, std::min(1024 / item_bytes, 256),
                              std::min(32, (matrix_scratch_items - (block_rows + pack_items) * max_panel_columns) /
                                               (block_rows + max_panel_columns + pack_items)));
  /// An operand of this size needs no prefetch.
  int cached_items = tuned(hardware, (1 << 20) / item_bytes, INT_MAX);
};

}  // namespace unfray::detail
