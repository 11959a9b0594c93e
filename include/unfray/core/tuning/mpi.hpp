#pragma once

#include <unfray/core/tuning.hpp>

namespace unfray::detail {

template <Hardware hardware>
struct MergeTuning : CoreTuning<hardware> {
  /// Each step of a merge waits for the one before it, so a thread runs several streams side by side.
  static constexpr int streams = tuned(hardware, 4, 1);
  /// The records of a stream. It is no power of two, which keeps the streams out of one cache set.
  static constexpr int stream_length = tuned(hardware, 16384 + 152, 8);
};

}  // namespace unfray::detail
