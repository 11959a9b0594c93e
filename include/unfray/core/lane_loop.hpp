#pragma once

#include <Kokkos_Core.hpp>

// Hints that let a compiler turn a loop over lanes into vector code. Each may be empty and leave the meaning as it is.

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
// Slots are unrolled so that a tuple stays in registers.
#define UNFRAY_UNROLL_SLOTS _Pragma("unroll")
#define UNFRAY_INDEPENDENT_LANES
#define UNFRAY_INLINE_CALLEES
#define UNFRAY_OUT_OF_LINE_ON_CPU
#elif defined(__NVCC__) || defined(__clang__) || !defined(__GNUC__) || defined(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK)
#define UNFRAY_UNROLL_SLOTS
#define UNFRAY_INDEPENDENT_LANES
#define UNFRAY_INLINE_CALLEES
#define UNFRAY_OUT_OF_LINE_ON_CPU __attribute__((noinline))
#else
#define UNFRAY_UNROLL_SLOTS _Pragma("GCC unroll 6")
#ifdef _OPENMP
#define UNFRAY_INDEPENDENT_LANES _Pragma("omp simd")
#else
#define UNFRAY_INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif
#define UNFRAY_INLINE_CALLEES __attribute__((flatten))
#define UNFRAY_OUT_OF_LINE_ON_CPU __attribute__((noinline))
#endif

namespace unfray::detail {

/// body(lane) for `count` lanes, of which none reads what another writes.
template <class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_lane(int count, Body const& body) {
  UNFRAY_INDEPENDENT_LANES
  for (int lane = 0; lane < count; ++lane) body(lane);
}

}  // namespace unfray::detail
