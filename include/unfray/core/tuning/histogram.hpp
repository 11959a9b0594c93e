#pragma once

#include <cstdint>
#include <unfray/core/count.hpp>
#include <unfray/core/tuning.hpp>

namespace unfray::detail {

template <Hardware hardware>
struct HistogramTuning {
  /// The most samples that a thread is given at a time.
  static constexpr int max_lanes = tuned(hardware, 128, 1);
  /// A thread buffers this many samples, a power of two, before it adds them.
  static constexpr int buffered_samples = tuned(hardware, 512, 1);
  /// It finds the bins of this many in one vector loop.
  static constexpr int step = tuned(hardware, 32, 1);

  /// A team takes this many samples of a View at a time.
  static constexpr std::int64_t samples_per_tile = 8192;

  /// A table holds several copies of the bins if they fit `copies_bytes`. Neighbouring samples go to different
  /// copies, so that one addition to a crowded bin need not wait for the last.
  static constexpr int max_copies = tuned(hardware, 8, 1);
  static constexpr std::int64_t copies_bytes = 16 << 10;

  /// All tables together fit `tables_bytes`, unless that leaves fewer than `few_tables`.
  static constexpr std::int64_t max_tables = 256;
  static constexpr std::int64_t tables_bytes = 128 << 20;
  static constexpr std::int64_t few_tables = tuned(hardware, 4, 1);

  /// A team of one thread owns its table, and takes all its tiles. Wide teams share tables.
  static constexpr std::int64_t max_tiles_per_team = tuned<std::int64_t>(hardware, int64_max, 1);
};

}  // namespace unfray::detail
