#pragma once

#include <cstdint>
#include <unfray/core/tuning.hpp>

namespace unfray::detail {

template <Hardware hardware>
struct SortTuning {
  static constexpr int team_size = CoreTuning<hardware>::team_size;
  /// A wider team bins more records at a time, and so writes longer runs.
  static constexpr int scatter_team_size = tuned(hardware, 1, 512);
  /// Teams that a GPU's multiprocessor should hold at once, which bounds their registers: when they move records to
  /// bins, and otherwise.
  static constexpr int resident_heavy_teams = 2;
  static constexpr int resident_teams = 4;

  /// The most keys that a team finishes in scratch, and the size that bins are cut to.
  static constexpr int tile = tuned(hardware, 11776, 2048);
  static constexpr int bin_size = tuned(hardware, 8192, 1024);
  /// Neighbouring bins are finished together while they hold no more than this.
  static constexpr int joint_bin_size = tuned(hardware, 256, 2048);
  /// A tile is spread over at most this many slots. A slot is crowded from `crowd` keys on, which is a power of two.
  static constexpr int slots = tuned(hardware, 16384, 1024);
  static constexpr int crowd = tuned(hardware, 32, 64);

  /// The fan-out when many teams bin one segment. Both are powers of two, up to 4,096.
  static constexpr int min_bins = tuned(hardware, 32, 64);
  static constexpr int max_bins = tuned(hardware, 2048, 512);
  /// The greatest fan-out when one team does, and the most tiles that such a segment may fill.
  static constexpr int team_bins = tuned(hardware, 1024, 256);
  static constexpr int team_tiles = tuned(hardware, 512, 128);
  /// Up to this many keys, a CPU's cache can hold their target from before they are moved.
  static constexpr int max_prefetched = tuned(hardware, 1 << 18, 0);
  /// The most keys that a team bins at a time, and that each thread of a wide team then holds.
  static constexpr int batch = tuned(hardware, 256, 4096);
  static constexpr int held_records = tuned(hardware, 0, 8);

  /// Bytes of keys that a team reads before it asks again whether they can still be in order.
  static constexpr int survey_bytes = tuned(hardware, 4096, 16384);

  /// From this many keys on, the host waits to hear whether they are in order, and then skips the other launches.
  static constexpr int min_keys_to_ask = tuned(hardware, 65536, 1 << 22);

  /// Bins are fitted to at most this many keys, which are counted in 2^cell_bits cells.
  static constexpr int sample = tuned(hardware, 16384, 4096);
  static constexpr int cell_bits = tuned(hardware, 12, 11);

  /// From this many keys on, a sort looks whether it can count them in a hash table of 2^tally_bits slots.
  static constexpr int min_tally_keys = tuned(hardware, 65536, 1 << 22);
  static constexpr int tally_bits = tuned(hardware, 11, 10);

  /// A job is cut into this many chunks, none smaller than min_chunk.
  static constexpr std::int64_t chunks(int concurrency) { return tuned(hardware, 4 * concurrency, 1024); }
  static constexpr int min_chunk = tuned(hardware, 8192, 16384);

  /// A team takes neighbouring segments until it has about this many keys.
  static constexpr int keys_per_team = tuned(hardware, 65536, 512);

  /// In a list up to this long, each key counts those that precede it.
  static constexpr int short_list = tuned(hardware, 32, 128);
  static constexpr int lists_per_tile = tuned(hardware, 1024, 256);

  /// Bins of a BinSort whose bounds one team finds.
  static constexpr int bins_per_tile = tuned(hardware, 16384, 1024);
  /// Up to this mean size, counting the keys of such bins is quicker than bisecting for their bounds.
  static constexpr int max_counted_bin = tuned(hardware, 256, 32);

  /// Keys that a thread bins in one step of a reduction.
  static constexpr int keys_per_step = tuned(hardware, 64, 1);

  /// A CPU writes a reordered View past its cache from this size on. Wide teams never do.
  static constexpr int min_streamed_bytes = tuned(hardware, 8 << 20, 0);

  /// A merge sort starts from runs of first_run items, and each thread then merges merge_items at a time.
  static constexpr int first_run = 8;
  static constexpr int merge_items = tuned(hardware, 8192, 8);
};

}  // namespace unfray::detail
