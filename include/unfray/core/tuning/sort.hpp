#pragma once

#include <cstdint>
#include <unfray/core/tuning.hpp>
#include <unfray/core/vector/lanes.hpp>

namespace unfray::detail {

template <Hardware hardware>
struct SortTuning : CoreTuning<hardware> {
  static constexpr int scratch_bytes = scratch_budget(hardware, CoreTuning<hardware>::team_size);
  /// A wider team bins more records at a time, and so writes longer stretches.
  static constexpr int scatter_team_size = tuned(hardware, 1, 512);
  /// The records that each thread holds while its team bins them, and where the team sorts them to the end.
  static constexpr int held = tuned(hardware, 256, 8);
  static constexpr int team_held = tuned(hardware, 256, 4);

  /// The most keys that a team sorts in scratch, where each takes 18 bytes, and the buckets that they are counted in.
  static constexpr int tile = tuned(hardware, 11776, (scratch_bytes - 6700) / 18 / 256 * 256);
  static constexpr int buckets = tuned(hardware, 16384, 1024);
  /// The size that bins are cut to. Neighbouring bins are sorted together while they hold no more than the second.
  static constexpr int bin_size = tuned(hardware, 8192, tile / 2);
  static constexpr int joint_bin_size = tuned(hardware, 256, tile);

  /// The fan-out when many teams bin one segment. Both are powers of two, up to 4,096.
  static constexpr int min_bins = tuned(hardware, 32, 64);
  static constexpr int max_bins = tuned(hardware, 2048, 512);
  /// The greatest fan-out when one team does, and the most tiles that such a segment may fill.
  static constexpr int team_bins = tuned(hardware, 1024, 256);
  static constexpr int team_tiles = tuned(hardware, 512, 128);

  /// A sort is cut into this many chunks, none smaller than min_chunk.
  static constexpr std::int64_t chunks(int concurrency) { return tuned(hardware, 4 * concurrency, 1024); }
  static constexpr int min_chunk = tuned(hardware, 8192, 16384);
  /// A team takes neighbouring segments until it has about this many keys.
  static constexpr int keys_per_team = tuned(hardware, 65536, 512);
  /// Bytes of keys that a team reads before it asks again whether they can still be in order.
  static constexpr int order_check_bytes = tuned(hardware, 512, 16384);

  /// Bins are fitted to at most this many keys, which are counted in 2^cell_bits cells.
  static constexpr int sample = tuned(hardware, 16384, scratch_bytes >= 41 << 10 ? 4096 : 2048);
  static constexpr int cell_bits = tuned(hardware, 12, 11);

  /// From this many keys on, a sort waits to learn whether they are in order, or can be counted in a hash table of
  /// 2^hash_bits entries.
  static constexpr int min_hashed_keys = tuned(hardware, 65536, 1 << 22);
  static constexpr int hash_bits = tuned(hardware, 11, 10);

  /// No list longer than this is short. Short lists are sorted fastest with no long ones among them, so a call sets
  /// its own limit away from the mean length of its lists.
  static constexpr int short_list = tuned(hardware, 56, 128);
  static constexpr int short_limit(std::int64_t mean) {
    return tuned(hardware, mean < 36 ? short_list : 28, short_list);
  }
  /// A team packs up to this many keys of short lists into scratch, at 32 bytes each.
  static constexpr int short_keys = tuned(hardware, 1024, 768);
  /// The vectors of those keys that a thread compares at once. Each takes five registers, of which AVX-512 has 32.
  static constexpr int short_vectors = tuned(hardware, lane_count<int> > 8 ? 4 : 2, 1);
  static constexpr int lists_per_tile = tuned(hardware, 1024, 256);

  /// What a thread takes in one step of a reduction: keys to bin, and entries of an order to check.
  static constexpr int keys_per_step = tuned(hardware, 512, 1);
  static constexpr int entries_per_step = tuned(hardware, 256, 8);

  /// A merge sort starts from sorted sequences of first_width items, and each thread then merges merge_items at a time.
  /// That is no power of two on a CPU, to keep a thread's chains out of one cache set.
  static constexpr int first_width = 8;
  static constexpr int merge_items = tuned(hardware, 8192 + 608, 8);
  /// A thread merges in this many chains side by side, if it has at least min_chained_items.
  static constexpr int merge_chains = tuned(hardware, 4, 1);
  static constexpr int min_chained_items = 32;
};

}  // namespace unfray::detail
