#pragma once

#include <Kokkos_Macros.hpp>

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
