#pragma once

#include <Kokkos_Core.hpp>

namespace unfray::detail {

/// The kinds of hardware that have tuning constants. A kernel's constants are in core/tuning/.
enum class Hardware {
  cpu,          // teams of one thread, with tiles that fit a core's cache
  gpu,          // wide teams, with tiles that fit shared memory
  emulated_gpu  // for tests: the GPU's code paths with small tiles, on teams of host threads
};

#ifdef UNFRAY_WIDE_HOST_TEAMS
inline constexpr Hardware host_hardware = Hardware::emulated_gpu;
#else
inline constexpr Hardware host_hardware = Hardware::cpu;
#endif

template <class Exec>
inline constexpr Hardware hardware_of =
    Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible ? host_hardware : Hardware::gpu;

/// Chooses a tuning constant.
template <class T>
constexpr T tuned(Hardware hardware, T cpu, T gpu, T emulated_gpu) {
  return hardware == Hardware::cpu ? cpu : hardware == Hardware::gpu ? gpu : emulated_gpu;
}

template <Hardware hardware>
struct CoreTuning {
  /// The usual greatest team width. A launch may get fewer threads.
  static constexpr int team_size = tuned(hardware, 1, 256, 64);
  /// A team's scratch is stack on a CPU, and level-0 scratch elsewhere, of which OpenMP has 32 KB.
  static constexpr int max_scratch_bytes = tuned(hardware, 256 << 10, 44 << 10, 31 << 10);
  /// A loop over this few cheap items ends sooner than other threads could start.
  static constexpr int max_items_on_caller = tuned(hardware, 1024, 0, 0);
  /// Items that a team takes when a job is balanced over the content of lists.
  static constexpr int items_per_tile = tuned(hardware, 8192, 2048, 128);
};

}  // namespace unfray::detail
