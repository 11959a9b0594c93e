#pragma once

#include <Kokkos_Macros.hpp>

// What compilers are told so that they make vector code. Each hint may be empty and leave the meaning as it is.

// The widest vector register that the user's build allows for compiler vectors, or 0 for the portable forms.
#if defined(__CUDACC__) || defined(__HIPCC__) || defined(KOKKOS_ENABLE_SYCL) || !defined(__has_builtin)
#define UNFRAY_VECTOR_BYTES 0
#elif !__has_builtin(__builtin_shufflevector)
#define UNFRAY_VECTOR_BYTES 0
#elif defined(__AVX512F__)
#define UNFRAY_VECTOR_BYTES 64
#elif defined(__AVX2__)
#define UNFRAY_VECTOR_BYTES 32
#elif defined(__SSE2__) || defined(__aarch64__)
#define UNFRAY_VECTOR_BYTES 16
#else
#define UNFRAY_VECTOR_BYTES 0
#endif

// Unrolls the next loop by that many steps.
#define UNFRAY_PRAGMA(text) _Pragma(#text)
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define UNFRAY_UNROLL(steps) UNFRAY_PRAGMA(unroll steps)
#elif defined(__GNUC__) && !defined(__CUDACC__)
#define UNFRAY_UNROLL(steps) UNFRAY_PRAGMA(GCC unroll steps)
#else
#define UNFRAY_UNROLL(steps)
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define UNFRAY_UNROLL_ON_GPU _Pragma("unroll")
#define UNFRAY_OUT_OF_LINE_ON_CPU
#else
#define UNFRAY_UNROLL_ON_GPU
#define UNFRAY_OUT_OF_LINE_ON_CPU __attribute__((noinline))
#endif

// Other compilers unroll a short loop over slots unasked, which keeps a tuple in registers.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCC__) && !defined(KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK)
#define UNFRAY_UNROLL_SLOTS _Pragma("GCC unroll 6")
#define UNFRAY_INDEPENDENT_LANES _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#define UNFRAY_INLINE_CALLEES __attribute__((flatten))
#else
#define UNFRAY_UNROLL_SLOTS
#define UNFRAY_INDEPENDENT_LANES
#define UNFRAY_INLINE_CALLEES
#endif

// GCC inlines all that an UNFRAY_INLINE_CALLEES function calls, the user's code too, but stops at a forced inline.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCC__)
#define UNFRAY_LANE_FUNCTION KOKKOS_INLINE_FUNCTION
#else
#define UNFRAY_LANE_FUNCTION KOKKOS_FORCEINLINE_FUNCTION
#endif

// Goes after the parameters of a lambda that is the body of a hot loop.
#define UNFRAY_INLINED __attribute__((always_inline))

// Goes before a template for kernels that host code may also give a lambda of its own.
#ifdef __NVCC__
#define UNFRAY_TAKES_HOST_LAMBDAS _Pragma("nv_exec_check_disable")
#else
#define UNFRAY_TAKES_HOST_LAMBDAS
#endif
