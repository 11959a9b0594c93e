#pragma once

#include <cstdint>
#include <unfray/core/tuning.hpp>

namespace unfray::detail {

template <Hardware hardware>
struct CombinationsTuning {
  static constexpr int team_size = tuned(hardware, 1, 128);
  static constexpr int resident_teams = tuned(hardware, 0, 4);
  /// The lists, or the neighbouring tuples of one list, that a thread evaluates side by side.
  static constexpr int lanes = tuned(hardware, 64, 1);
  /// With more bytes of elements and state than this, a thread has one lane.
  static constexpr int max_lane_bytes = 512;
  /// Scratch for staged elements.
  static constexpr int stage_bytes = tuned(hardware, 176 << 10, 32 << 10);
  /// No longer list is given to a single lane.
  static constexpr int max_short_length = tuned(hardware, 128, 32);
  static constexpr int max_scattered_length = 20;
  /// The same for pairs, where a team gives each head a thread.
  static constexpr int max_paired_length = tuned(hardware, 0, 128);
  /// A list is short only if this many threads have room to stage one like it.
  static constexpr int least_busy_threads = tuned(hardware, 1, 32);
  /// A thread visits about this many tuples in the time that a team takes to share out a group and join its answer.
  static constexpr int tuples_per_join = tuned(hardware, 0, 32);
  /// A lone thread takes lists as they come only up to this length, and only with this many tuples, or heads with an
  /// answer each, in a list on average.
  static constexpr int max_ordered_length = 128;
  static constexpr int min_ordered_tuples = 3;
  static constexpr int min_ordered_heads = 3;
  /// The heads of one list that it then evaluates side by side, where each has an answer.
  static constexpr int head_lanes = 4;
  /// With many lanes, a tile first reads a sample of its elements, to draw them into the cache.
  static constexpr int min_warming_step = 4;
  static constexpr int max_warming_step = 16;
  static constexpr std::int64_t max_warmed_elements = 32 << 10;
  static constexpr std::int64_t max_warmed_tuples = 64 << 10;
  /// A batch asks for this many cache lines of later work as it stages an index, and as it visits a tuple.
  static constexpr int lines_asked_for_each_index = 16;
  static constexpr int lines_asked_for_each_tuple = 8;
  /// Tiles aim for this many elements, which with their answers should stay in a core's cache.
  static constexpr std::int64_t elements_per_tile = tuned(hardware, 8 << 10, 1 << 20);
  /// A short list of at least this length goes to a lane only among this many lists of about its length.
  static constexpr int lonely_length = 24;
  static constexpr int min_company = 8;

  /// A lone thread counts the tuples of this many lists at once, if all are shorter than that.
  static constexpr int lists_per_counted_block = 64;
  static constexpr int max_counted_length = 256;

  /// A tile holds at most this many lists, and fewer if their answers need more than this much scratch.
  static constexpr int lists_per_tile = tuned(hardware, 2048, 512);
  static constexpr int list_scratch_bytes = tuned(hardware, 48 << 10, 9 << 10);
  static constexpr std::int64_t min_tuples_per_tile = tuned(hardware, 1 << 14, 1 << 13);
  static constexpr std::int64_t max_tuples_per_tile = tuned(hardware, 1 << 22, 1 << 16);
  /// Tiles grow past that size rather than exceed this number, plus some for each list, so memory stays bounded.
  static constexpr std::int64_t max_tiles = tuned(hardware, 4096, 4096);
  static constexpr int tiles_per_team = 4;
  /// Where there are many tiles, a lone thread takes them in runs.
  static constexpr int max_tiles_per_run = tuned(hardware, 16, 1);
  static constexpr int runs_per_team = 8;
  /// Stands in for the number of teams where the cuts between tiles could change a rounded result.
  static constexpr int nominal_teams = tuned(hardware, 8, 1024);
  /// A team finishes the lists that this many tiles left unfinished, and shares out those in more tiles than that.
  static constexpr int joined_tiles_per_team = tuned(hardware, 128, 1);
  static constexpr int max_tiles_joined_alone = 4;
  /// The scratch of a walk in rounds, for its stage and its rows.
  static constexpr int round_bytes = CoreTuning<hardware>::max_scratch_bytes - 256;
  static constexpr int scratch_banks = 32;

  /// Writing indices: the scratch in which they gather, and the size of a tile.
  static constexpr int index_buffer_bytes = tuned(hardware, 16 << 10, 24 << 10);
  static constexpr std::int64_t min_index_rows = tuned(hardware, 1 << 15, 1 << 12);
  static constexpr int index_tiles_per_team = tuned(hardware, 16, 16);
  static constexpr int index_lists_per_tile = tuned(hardware, 1 << 15, 1 << 12);
  /// Where indices are stepped, a run-time n up to this goes to the code of a compile-time one.
  static constexpr int max_compiled_n = 4;
  /// Up to this n, indices are copied from tables of this many rows.
  static constexpr int max_table_n = tuned(hardware, 6, 0);
  static constexpr int index_table_rows = 2048;
  static constexpr int max_tabled_length = 20;
  /// An output of this size bypasses the cache, by way of a buffer of that one.
  static constexpr std::int64_t min_streaming_bytes = 48 << 20;
  static constexpr int stream_buffer_bytes = 2 << 10;
};

}  // namespace unfray::detail
