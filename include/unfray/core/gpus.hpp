#pragma once

#include <Kokkos_Macros.hpp>

namespace unfray::detail {

/// What the teams on one multiprocessor, or one compute unit, share.
struct Gpu {
  int shared_bytes;
  /// The part of that which the driver takes for each team.
  int reserved_bytes;
  /// AMD's launch bounds count the wavefronts on each of a unit's four SIMDs, where NVIDIA's count teams.
  bool is_amd = false;
};

namespace gpus {
inline constexpr Gpu sm_70{96 << 10, 0};
inline constexpr Gpu sm_75{64 << 10, 0};
inline constexpr Gpu sm_80{164 << 10, 1 << 10};
inline constexpr Gpu sm_86{100 << 10, 1 << 10};
inline constexpr Gpu sm_90{228 << 10, 1 << 10};
inline constexpr Gpu gfx90a{64 << 10, 0, true};
}  // namespace gpus

/// The GPU that Kokkos was built for. One that is not listed gets the least shared memory of any.
#if defined(UNFRAY_GPU)
inline constexpr Gpu built_gpu = gpus::UNFRAY_GPU;
#elif defined(KOKKOS_ARCH_AMD_GPU)
inline constexpr Gpu built_gpu = gpus::gfx90a;
#elif defined(KOKKOS_ARCH_VOLTA)
inline constexpr Gpu built_gpu = gpus::sm_70;
#elif defined(KOKKOS_ARCH_AMPERE80)
inline constexpr Gpu built_gpu = gpus::sm_80;
#elif defined(KOKKOS_ARCH_AMPERE86) || defined(KOKKOS_ARCH_ADA89) || defined(KOKKOS_ARCH_BLACKWELL120)
inline constexpr Gpu built_gpu = gpus::sm_86;
#elif defined(KOKKOS_ARCH_HOPPER) || defined(KOKKOS_ARCH_BLACKWELL100)
inline constexpr Gpu built_gpu = gpus::sm_90;
#else
inline constexpr Gpu built_gpu = gpus::sm_75;
#endif

}  // namespace unfray::detail
