#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

// Hints that let a compiler turn a loop over lanes into vector code. Each may be empty and leave the meaning as it is.

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define UNFRAY_UNROLL_SLOTS
#define UNFRAY_INDEPENDENT_LANES
#define UNFRAY_INLINE_CALLEES
#define UNFRAY_OUT_OF_LINE_ON_CPU
#elif defined(__NVCC__) || defined(__clang__) || !defined(__GNUC__) || defined(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK)
#define UNFRAY_UNROLL_SLOTS
#define UNFRAY_INDEPENDENT_LANES
#define UNFRAY_INLINE_CALLEES
#define UNFRAY_OUT_OF_LINE_ON_CPU __attribute__((noinline))
#else
// Other compilers unroll a short loop over slots unasked, which keeps a tuple in registers.
#define UNFRAY_UNROLL_SLOTS _Pragma("GCC unroll 6")
#define UNFRAY_INDEPENDENT_LANES _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#define UNFRAY_INLINE_CALLEES __attribute__((flatten))
#define UNFRAY_OUT_OF_LINE_ON_CPU __attribute__((noinline))
#endif

// GCC inlines all that an UNFRAY_INLINE_CALLEES function calls, the user's code too, but stops at a forced inline.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCC__)
#define UNFRAY_LANE_FUNCTION KOKKOS_INLINE_FUNCTION
#else
#define UNFRAY_LANE_FUNCTION KOKKOS_FORCEINLINE_FUNCTION
#endif

// Goes before a template for kernels that host code may also give a lambda of its own.
#ifdef __NVCC__
#define UNFRAY_TAKES_HOST_LAMBDAS _Pragma("nv_exec_check_disable")
#else
#define UNFRAY_TAKES_HOST_LAMBDAS
#endif

namespace unfray::detail {

template <int Count, class Body>
UNFRAY_LANE_FUNCTION void run_lanes(std::int64_t first, Body const& body) {
  UNFRAY_INDEPENDENT_LANES
  for (std::int64_t lane = 0; lane < Count; ++lane) body(first + lane);
}

/// Keeps the loop around it from becoming vector code, which is slower where its stores scatter.
UNFRAY_LANE_FUNCTION void keep_loop_scalar() {
#ifdef __GNUC__
  KOKKOS_IF_ON_HOST((asm volatile("");))
#endif
}

/// body(lane), in order and as scalar code.
template <class Body>
UNFRAY_LANE_FUNCTION void for_each_lane_in_turn(std::int64_t first, std::int64_t last, Body const& body) {
  for (std::int64_t lane = first; lane < last; ++lane) {
    body(lane);
    keep_loop_scalar();
  }
}

/// body(lane) for `count` lanes, of which none reads what another writes. Loops of fixed length become vector code
/// even at -O2, and leave at most three lanes to scalar code.
template <int MaxCount, class Body>
UNFRAY_LANE_FUNCTION void for_each_lane(std::int64_t count, Body const& body) {
  std::int64_t first = 0;
  if constexpr (MaxCount >= 16) {
    for (; first + 16 <= count; first += 16) run_lanes<16>(first, body);
    if (first == count) return;
    if ((count & 8) != 0) run_lanes<8>(first, body);
    if ((count & 4) != 0) run_lanes<4>(first + (count & 8), body);
    first = count & ~3;
  }
  for_each_lane_in_turn(first, count, body);
}

/// Makes the compiler compute a value that nothing uses. Unlike a prefetch, its loads cannot be dropped.
template <class T>
UNFRAY_LANE_FUNCTION void keep_computed([[maybe_unused]] T const& value) {
#ifdef __GNUC__
  KOKKOS_IF_ON_HOST((asm volatile("" : : "m"(value));))
#endif
}

}  // namespace unfray::detail
