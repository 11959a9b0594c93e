#pragma once

#include <cstdint>
#include <unfray/core/count.hpp>
#include <unfray/core/tuning.hpp>
#include <unfray/core/vector/lanes.hpp>

namespace unfray::detail {

/// A thread has no more lanes than one for a larger state or value, which lie on its stack.
inline constexpr int max_lane_value_bytes = 128;

/// The tuples of a block that pass a filter are compacted if they are more than one in this many.
inline constexpr int max_lanes_per_compacted = 4;

/// A state of this size is updated in the loop that computes a number. With narrow vectors two loops are faster.
inline constexpr int max_quick_state_bytes = lane_count<float> < 16 ? 4 : 16;

template <Hardware hardware>
struct CombinationsTuning {
  static constexpr int team_size = tuned(hardware, 1, 128);
  /// The lists, or the neighbouring tuples of one list, that a thread evaluates side by side.
  static constexpr int lanes = tuned(hardware, 64, 1);
  /// The same for the heads of a product, where each has an answer, and the most tuples that spare lanes may repeat.
  static constexpr int head_lanes = 8;
  static constexpr int max_spare_tuples = 64;
  /// The tuples of one list that a thread takes in a row, where a team takes them in order.
  static constexpr int tuples_per_step = tuned(hardware, 1 << 24, 1);
  // No thread knows how much another takes in a step, so a team is wide in threads or in steps, and never in both.
  static_assert(team_size == 1 || (lanes == 1 && tuples_per_step == 1));
  /// A thread has no more lanes than one for larger elements.
  static constexpr int max_lane_element_bytes = 512;

  /// A team's scratch, and the most of it for the states of a chunk's lists and for the counters that order them.
  static constexpr int scratch_bytes = scratch_budget(hardware, team_size);
  static constexpr int list_bytes = tuned(hardware, 48 << 10, scratch_bytes / 2);
  static constexpr int counter_bytes = tuned(hardware, 16 << 10, scratch_bytes / 12);
  static constexpr int max_stage_bytes = 176 << 10;

  /// Planning takes this many lists in a step.
  static constexpr int lists_per_scan_step = tuned(hardware, 64, 1);
  /// From this many lists on, their bounds are copied past the cache, which then keeps their counts for the scan.
  static constexpr std::int64_t min_streamed_lists = 1 << 21;
  /// Planning looks up the number of tuples of a list that is shorter than this.
  static constexpr int max_counted_length = tuned(hardware, 128, 16);

  /// A list costs as much as this many tuples. The sizes of tiles never depend on the number of threads.
  static constexpr int list_cost = tuned(hardware, 8, 16);
  static constexpr std::int64_t wanted_tiles = tuned(hardware, 256, 4096);
  static constexpr std::int64_t min_tile_cost = tuned(hardware, 1 << 14, 1 << 13);
  static constexpr std::int64_t max_tile_cost = tuned(hardware, 1 << 22, 1 << 16);
  /// Tiles end between lists if each could hold this many of the longest.
  static constexpr int min_whole_lists_per_tile = 4;
  /// A tile should hold this many short lists, to fill its lanes, unless that leaves fewer tiles than that.
  static constexpr int wanted_short_lists = tuned(hardware, 256, 128);
  static constexpr int min_tiles = tuned(hardware, 8, 1024);
  /// Each tile that shares a long list stages it again, so it should hold this many tuples for each element.
  static constexpr int tuples_per_staged_element = tuned(hardware, 128, 8);
  /// The tiles of a reduction grow rather than exceed this number, plus some for each list, so memory stays bounded.
  static constexpr std::int64_t max_tiles = 4096;

  /// A team takes up to this many neighbouring tiles, if that leaves it that many turns. It keeps no barrier between.
  static constexpr int max_tiles_per_turn = tuned(hardware, 16, 1);
  static constexpr int turns_per_team = 8;
  static_assert(team_size == 1 || max_tiles_per_turn == 1);

  /// A chunk holds at most this many lists. It aims for that many elements, which should stay in a core's cache.
  static constexpr int lists_per_chunk = tuned(hardware, 2048, scratch_bytes < 32 << 10 ? 256 : 512);
  static constexpr std::int64_t elements_per_chunk = tuned(hardware, 8 << 10, 1 << 20);

  /// No longer list is given to a single lane, nor one of which fewer threads than that could each stage one.
  static constexpr int max_short_length = tuned(hardware, 128, 32);
  static constexpr int least_busy_threads = tuned(hardware, 1, 32);
  /// Nor are lists that are on average longer than this: for tuples of one, which gain nothing from the stage; where
  /// each head or each tuple has a result, which such lanes scatter; and for a function that must run as scalar code.
  static constexpr int max_mean_length_of_singles = 64;
  static constexpr int max_scattered_heads = tuned(hardware, 128, 2);
  static constexpr int max_scattered_product_heads = tuned(hardware, 6, 2);
  static constexpr int max_scattered_length = tuned(hardware, 16, 2);
  static constexpr int max_scalar_length = tuned(hardware, 5, 2);
  /// Nor is a list with this many tuples more than twice those of the list that many places after it in length.
  static constexpr int lonely_tuples = 256;
  static constexpr int wanted_company = 7;
  /// A batch prefetches this many cache lines as it stages an index, and as it starts a run.
  static constexpr int lines_per_index = 16;
  static constexpr int lines_per_run = 16;
  /// A line holds about this many answers of the widest kind.
  static constexpr int answers_per_line = 4;
  /// An elements function may be costly, so at most one element in this many is read just to fill the cache.
  static constexpr int min_read_ahead_step = 4;
  static constexpr int max_read_ahead_step = 16;

  /// Along a shorter list than this, runs are too short for vector code, and plain loops are twice as fast.
  static constexpr int min_vector_length = 12;
  /// Fewer tuples than this do not repay staging the elements of a View, which only vector code needs.
  static constexpr int min_staged_tuples = 64;
  /// A group with fewer tuples than this is spread over only that many lanes, whose states are sooner joined.
  static constexpr int min_tuples_for_all_lanes = 384;
  static constexpr int few_lanes = tuned(hardware, 16, 1);
  /// Heads with more tails than this fill the lanes with those.
  static constexpr std::int64_t max_tails_across_heads = tuned<std::int64_t>(hardware, 128, int64_max);
  /// A thread visits about this many tuples in the time that a team takes to share out a group and join its answer.
  static constexpr int tuples_per_join = 32;
  /// A team finishes the groups that this many tiles left unfinished.
  static constexpr int joined_tiles_per_team = tuned(hardware, 128, 1);

  /// A run-time n up to this has its indices written by the code of a compile-time one.
  static constexpr int max_compiled_n = tuned(hardware, 6, 4);
  /// The writer of indices picks the lists with tuples from this many at a time, so that its reads and writes overlap.
  static constexpr int lists_per_index_chunk = tuned(hardware, 128, lists_per_chunk);
  /// Among this many lists, the indices of short ones are copied from a table of at most that many.
  static constexpr int min_lists_for_table = 64;
  static constexpr int max_table_indices = 32 << 10;
  static constexpr int max_tabled_length = 64;
  /// Indices of this size bypass the cache.
  static constexpr std::int64_t min_streaming_bytes = 48 << 20;
};

}  // namespace unfray::detail
