#pragma once

#include <algorithm>
#include <unfray/core/gpus.hpp>

// The constants that all kernels share. Each kernel's own are in core/tuning/.
namespace unfray::detail {

enum class Hardware {
  cpu,  // teams of one thread, with tiles that fit a core's cache
  gpu   // wide teams, with tiles that fit shared memory
};

/// Chooses a tuning constant.
template <class T>
constexpr T tuned(Hardware hardware, T cpu, T gpu) {
  return hardware == Hardware::cpu ? cpu : gpu;
}

template <Hardware hardware>
struct CoreTuning {
  /// The usual greatest team width. A launch may get fewer threads.
  static constexpr int team_size = tuned(hardware, 1, 256);
  /// No team has more scratch. A GPU gives a team 48 KB unasked, of which Kokkos takes a part.
  static constexpr int max_scratch_bytes = tuned(hardware, 768 << 10, 43 << 10);
  /// What a kernel usually sizes its scratch from. On a CPU it leaves most of the second-level cache to the data.
  static constexpr int usual_scratch_bytes = tuned(hardware, 256 << 10, max_scratch_bytes);
  /// Items that a team takes when a job is balanced over the content of lists.
  static constexpr int items_per_tile = tuned(hardware, 8192, 2048);
};

/// On a CPU, a loop over this few cheap items ends sooner than other threads could start.
inline constexpr int max_items_on_caller = 1024;

/// The threads that should be resident on a GPU's multiprocessor, to hide the latency of memory: 16 warps, or 8
/// wavefronts.
inline constexpr int resident_threads = 512;

/// The shared memory that a team needs beside its scratch: Kokkos's for scans, the driver's, and an allowance for
/// reductions and for rounding.
constexpr int team_overhead_bytes(int team_size) { return 8 * (team_size + 2) + built_gpu.reserved_bytes + 768; }

/// The most scratch that teams of this size should have. On a GPU it leaves room for `resident_threads`.
constexpr int scratch_budget(Hardware hardware, int team_size) {
  int const share = built_gpu.shared_bytes / std::clamp(resident_threads / team_size, 1, 16);
  return tuned(hardware, CoreTuning<Hardware::cpu>::usual_scratch_bytes,
               std::min(share - team_overhead_bytes(team_size), CoreTuning<Hardware::gpu>::usual_scratch_bytes));
}

}  // namespace unfray::detail
