#pragma once

#include <cstdint>

namespace unfray::mpi {

struct Options {
  /// Whether this MPI takes pointers to a GPU's memory. If not, rows go through the host.
  bool takes_device_pointers = false;
  /// Longer messages are cut. It is at most 2^31 - 1, and the same on all ranks.
  std::int64_t max_message_bytes = 1 << 30;
};

/// What one rank has asked of MPI so far: collective steps, and the bytes that it gave them for other ranks.
struct Traffic {
  std::int64_t rounds = 0;
  std::int64_t bytes = 0;
};

}  // namespace unfray::mpi
