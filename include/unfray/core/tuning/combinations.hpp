#pragma once

#include <cstdint>
#include <unfray/core/count.hpp>
#include <unfray/core/tuning.hpp>
#include <unfray/core/vector/lanes.hpp>

namespace unfray::detail {

/// The largest state or value that a thread keeps on its stack for each of its lanes.
inline constexpr int max_lane_value_bytes = 128;

/// The tuples of a block that pass a filter are compacted if they are more than one in this many.
inline constexpr int max_lanes_per_compacted = 4;

/// A larger state is updated in a loop of its own, after the one that computes the values. With narrow vectors, so is
/// any but a single number.
inline constexpr int max_quick_state_bytes = lane_count<float> < 16 ? 4 : 16;

template <Hardware hardware>
struct CombinationsTuning {
  static constexpr int team_size = tuned(hardware, 1, 128);
  /// The lists, or the neighbouring tuples of one list, that a thread evaluates side by side.
  static constexpr int lanes = tuned(hardware, 64, 1);
  /// With larger elements than this, a thread uses one lane.
  static constexpr int max_lane_element_bytes = 512;
  /// The tuples of one list that a thread takes in a row, where a team takes them in order.
  static constexpr int tuples_per_step = tuned(hardware, 1 << 24, 1);
  // No thread knows how much another takes in a step, so a team is wide in threads or in steps, and never in both.
  static_assert(team_size == 1 || (lanes == 1 && tuples_per_step == 1));

  /// A team's scratch, and the most of it for the states of a chunk's lists, the counters that order them, and
  /// elements.
  static constexpr int scratch_bytes = scratch_budget(hardware, team_size);
  static constexpr int list_bytes = tuned(hardware, 48 << 10, scratch_bytes / 2);
  static constexpr int counter_bytes = tuned(hardware, 16 << 10, scratch_bytes / 12);
  static constexpr int max_stage_bytes = 176 << 10;

  /// A plan with fewer offsets than this is one allocation. From call to call malloc keeps one block of under 32 MiB,
  /// but gives two that are freed together back to the system.
  static constexpr std::int64_t max_small_plan_offsets = 4'000'000;
  /// Planning takes this many lists in a step.
  static constexpr int lists_per_scan_step = tuned(hardware, 64, 1);
  /// It counts and scans this many steps for each thread before it goes on, so that they stay in that core's cache.
  static constexpr std::int64_t cached_steps_per_thread = tuned(hardware, 1024, 1 << 30);
  /// From this many lists on, their bounds are copied past the cache, which leaves it to the offsets.
  static constexpr std::int64_t min_streamed_lists = 1 << 21;
  /// Planning looks up the number of tuples of a list that is shorter than this.
  static constexpr int max_counted_length = tuned(hardware, 128, 16);

  /// Tiles have equal cost. A tuple costs 1, and a list this much.
  static constexpr int list_cost = tuned(hardware, 8, 16);
  static constexpr std::int64_t wanted_tiles = tuned(hardware, 256, 4096);
  static constexpr std::int64_t min_tile_cost = tuned(hardware, 1 << 14, 1 << 13);
  static constexpr std::int64_t max_tile_cost = tuned(hardware, 1 << 22, 1 << 16);
  /// Tiles end between lists if each could hold this many of the longest.
  static constexpr int min_whole_lists_per_tile = 4;
  /// To fill its lanes a tile should hold this many short lists, unless that leaves fewer than `min_tiles`.
  static constexpr int wanted_short_lists = tuned(hardware, 256, 128);
  static constexpr int min_tiles = tuned(hardware, 8, 1024);
  /// Each tile that shares a long list stages it again, so it should hold this many tuples for each element.
  static constexpr int tuples_per_staged_element = tuned(hardware, 128, 8);
  /// The tiles of a reduction grow rather than exceed this number, plus some for each list, so memory stays bounded.
  static constexpr std::int64_t max_tiles = 4096;
  /// A team takes several tiles, with no barrier between them, if that leaves each thread `teams_per_thread` to run.
  static constexpr int max_tiles_per_team = tuned(hardware, 16, 1);
  static constexpr int teams_per_thread = 8;
  static_assert(team_size == 1 || max_tiles_per_team == 1);

  /// The most lists of a chunk, and the elements that it aims for, which should stay in a core's cache.
  static constexpr int lists_per_chunk = tuned(hardware, 2048, scratch_bytes < 32 << 10 ? 256 : 512);
  static constexpr std::int64_t elements_per_chunk = tuned(hardware, 8 << 10, 1 << 20);

  /// A list is short if it is no longer than this, and if the stage holds one for each lane of `least_busy_threads`.
  static constexpr int max_short_length = tuned(hardware, 128, 32);
  static constexpr int least_busy_threads = tuned(hardware, 1, 32);
  /// The short walk scatters results that are not one for each list. So some calls take it only up to a mean length:
  /// per_element, per_element of a product, transform, and for_each, whose function it runs as scalar code.
  static constexpr int max_scattered_heads = tuned(hardware, 128, 2);
  static constexpr int max_scattered_product_heads = tuned(hardware, 6, 2);
  static constexpr int max_scattered_length = tuned(hardware, 16, 2);
  static constexpr int max_scalar_length = tuned(hardware, 5, 2);
  /// A batch should keep `min_busy_lanes` at work for half its time. Its first list may have this many tuples more.
  static constexpr int max_unshared_tuples = 256;
  static constexpr int min_busy_lanes = 8;
  /// The cache lines that a batch prefetches as it stages an index, and as it ends a run.
  static constexpr int lines_per_index = 16;
  static constexpr int lines_per_run = 16;
  /// A cache line holds about this many answers of the widest kind.
  static constexpr int answers_per_line = 4;
  /// An elements function may be costly, so only one element in this many is read just to fill the cache.
  static constexpr int min_read_ahead_step = 4;
  static constexpr int max_read_ahead_step = 16;

  /// Along a shorter list than this, runs are too short for vector code, and plain loops are twice as fast.
  static constexpr int min_vector_length = 12;
  /// Fewer tuples than this do not repay staging a list for vector code.
  static constexpr int min_staged_tuples = 64;
  /// A group with fewer tuples than this is spread over only `few_lanes`, whose states are sooner joined.
  static constexpr int min_tuples_for_all_lanes = 384;
  static constexpr int few_lanes = tuned(hardware, 16, 1);
  /// The heads of a product that a thread evaluates side by side, where each has an answer and at most so many tails.
  static constexpr int head_lanes = 8;
  static constexpr std::int64_t max_tails_across_heads = tuned<std::int64_t>(hardware, 128, int64_max);
  /// Lanes that have no head repeat the work of another, but for no more tuples of a list than this.
  static constexpr int max_spare_tuples = 64;
  /// A thread visits about this many tuples in the time that a team takes to share out a group and join its answer.
  static constexpr int tuples_per_join = 32;
  /// A team finishes the groups that this many tiles left unfinished.
  static constexpr int joined_tiles_per_team = tuned(hardware, 128, 1);

  /// A run-time n up to this has its indices written by the code of a compile-time one.
  static constexpr int max_compiled_n = tuned(hardware, 6, 4);
  /// The writer of indices picks the lists with tuples from this many at a time, so that its reads and writes overlap.
  static constexpr int lists_per_index_chunk = tuned(hardware, 128, lists_per_chunk);
  /// From this many lists on, the indices of short ones are copied from an IndexLookup, which has the next two limits.
  static constexpr int min_lists_for_lookup = 64;
  static constexpr int max_lookup_indices = 32 << 10;
  static constexpr int max_lookup_length = 64;
  /// Indices of this size bypass the cache.
  static constexpr std::int64_t min_streaming_bytes = 48 << 20;
};

}  // namespace unfray::detail
