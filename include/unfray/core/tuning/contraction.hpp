#pragma once

#include <algorithm>
#include <cstdint>
#include <unfray/core/tuning.hpp>
#include <unfray/core/vector/hints.hpp>

namespace unfray::detail {

template <Hardware hardware>
struct ContractionTuning {
  static constexpr int map_team_size = CoreTuning<hardware>::team_size;
  /// The threads of a sum share one row, a pack for each.
  static constexpr int sum_team_size = tuned(hardware, 1, 64);
  /// Without this bound, nvcc spills a complex sum to fit more teams than scratch has room for.
  static constexpr int sum_resident_teams = tuned(hardware, 0, 2);
  /// Loads that a thread of a wide team has in flight.
  static constexpr int pack_size = tuned(hardware, 1, 4);
  /// The threads that share a row move at least this much at once, which is two sectors of memory.
  static constexpr int min_row_bytes = tuned(hardware, 0, 64);
  /// Whether a sum reads two rows at once, for twice the loads in flight.
  static constexpr bool sums_row_pairs = tuned(hardware, false, true);
  /// The threads that add up one row.
  static constexpr int sum_row_threads = tuned(hardware, 1, 32);

  /// Whether common products get loops of their own, and whether rows are asked for ahead of their use.
  static constexpr bool specialises = tuned(hardware, true, false);
  static constexpr bool prefetches = tuned(hardware, true, false);

  static constexpr int max_columns = tuned(hardware, 1024, 256);
  /// A row this long ends where memory stops being contiguous.
  static constexpr int enough_columns = tuned(hardware, 32, 256);
  static constexpr int max_rows = tuned(hardware, 256, 64);
  static constexpr int tile_items = tuned(hardware, 16384, 4096);
  /// Terms that are added plainly, before the compensated sum takes over.
  static constexpr int sum_rows = tuned(hardware, 16, 16);

  /// A change of order goes through scratch, unless it moves runs of at least direct_run_bytes.
  static constexpr int stage_bytes = tuned(hardware, 144 << 10, 19 << 10);
  /// Runs that are long anyway take only this much of it, which stays in the nearest cache.
  static constexpr int near_stage_bytes = tuned(hardware, 36 << 10, 19 << 10);
  /// A tile that would be smaller is filled up to this. So is one in which values meet the zeros between them.
  static constexpr int small_stage_bytes = tuned(hardware, 8 << 10, 19 << 10);
  static constexpr int direct_run_bytes = tuned(hardware, 2048, 256);
  /// Rows in scratch start an odd number of these apart, so that a column spreads over all cache sets or banks.
  static constexpr int stage_padding_bytes = tuned(hardware, 64, 4);

  /// The least work that is worth a team that would otherwise idle.
  static constexpr int min_task_items = tuned(hardware, 16384, 256);
  /// The machine is full with one task for this many of its threads. A long job is cut into several such rounds.
  static constexpr int threads_per_task = tuned(hardware, 1, 128);
  static constexpr int max_rounds = tuned(hardware, 4, 4);
  /// A sum with few outputs is cut into about this many parts, whatever the thread count, so that its rounding repeats.
  static constexpr int sum_tasks = tuned(hardware, 256, 4096);
  /// Partial sums must stay a small share of the work.
  static constexpr int min_part_terms = tuned(hardware, 64, 16);

  /// A matrix product's tile and the depth of its panels. Numbers of 16 bytes get half the columns and depth.
  static constexpr int matrix_team_size = tuned(hardware, 1, 128);
  static constexpr int matrix_rows = tuned(hardware, 128, 64);
  static constexpr int matrix_columns = tuned(hardware, 96, 32);
  static constexpr int matrix_depth = tuned(hardware, 64, 32);
  /// A thread's sums fill at least half of its registers: this many packs in each of this many columns.
  static constexpr int block_packs = tuned(hardware, UNFRAY_VECTOR_BYTES == 64 ? 2 : 1, 1);
  static constexpr int block_columns = tuned(hardware, std::clamp(3 * UNFRAY_VECTOR_BYTES / 16, 3, 8), 4);
  /// The threads whose packs interleave.
  static constexpr int block_lanes = tuned(hardware, 1, 16);

  /// An array this large is not in the cache: it is fetched ahead, and written past it.
  static constexpr std::int64_t streaming_bytes = tuned<std::int64_t>(hardware, 20 << 20, INT64_MAX);
};

}  // namespace unfray::detail
