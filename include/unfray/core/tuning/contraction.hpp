#pragma once

#include <cstdint>
#include <unfray/core/tuning.hpp>

namespace unfray::detail {

template <Hardware hardware>
struct ContractionTuning {
  static constexpr int map_team_size = CoreTuning<hardware>::team_size;
  /// The threads of a sum share one row, a pack for each.
  static constexpr int sum_team_size = tuned(hardware, 1, 64, 64);
  /// Loads that a thread of a wide team has in flight.
  static constexpr int pack_size = tuned(hardware, 1, 4, 2);
  /// The fewest threads that share a row.
  static constexpr int min_row_threads = tuned(hardware, 1, 32, 2);

  /// Whether common products get loops of their own, and whether rows are asked for ahead of their use.
  static constexpr bool specialises = tuned(hardware, true, false, false);
  static constexpr bool prefetches = tuned(hardware, true, false, false);

  static constexpr int max_columns = tuned(hardware, 1024, 256, 16);
  /// A row this long ends where memory stops being contiguous.
  static constexpr int enough_columns = tuned(hardware, 32, 256, 8);
  static constexpr int max_rows = tuned(hardware, 256, 64, 16);
  static constexpr int tile_items = tuned(hardware, 16384, 4096, 128);
  /// Terms that are added plainly, before the compensated sum takes over.
  static constexpr int sum_rows = tuned(hardware, 16, 16, 4);

  /// A change of order goes through scratch, unless it moves runs of at least direct_run_bytes.
  static constexpr int stage_bytes = tuned(hardware, 144 << 10, 18 << 10, 1 << 10);
  static constexpr int direct_run_bytes = tuned(hardware, 2048, 256, 64);
  /// Rows in scratch start an odd number of these apart, so that a column spreads over all cache sets or banks.
  static constexpr int stage_padding_bytes = tuned(hardware, 64, 4, 4);

  /// The least work that pays for a team's tables, and the most teams that a thread or a device can use.
  static constexpr int min_task_items = tuned(hardware, 16384, 16384, 512);
  static constexpr int tasks_per_thread = tuned(hardware, 4, 1, 2);
  /// A sum with few outputs is cut into about this many parts, whatever the thread count, so that its rounding repeats.
  static constexpr int sum_tasks = tuned(hardware, 256, 8192, 8);

  /// An array this large is not in the cache: it is fetched ahead, and written past it.
  static constexpr std::int64_t streaming_bytes = tuned<std::int64_t>(hardware, 20 << 20, INT64_MAX, INT64_MAX);
};

}  // namespace unfray::detail
