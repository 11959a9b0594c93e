#pragma once

#include <Kokkos_Core.hpp>
#include <cstring>
#include <unfray/core/vector_width.hpp>
#include <utility>

// Unrolls the next loop by that many steps.
#define UNFRAY_PRAGMA(text) _Pragma(#text)
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define UNFRAY_UNROLL(steps) UNFRAY_PRAGMA(unroll steps)
#elif defined(__GNUC__) && !defined(__CUDACC__)
#define UNFRAY_UNROLL(steps) UNFRAY_PRAGMA(GCC unroll steps)
#else
#define UNFRAY_UNROLL(steps)
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define UNFRAY_UNROLL_ON_GPU _Pragma("unroll")
#else
#define UNFRAY_UNROLL_ON_GPU
#endif

namespace unfray::detail {

/// Fewer than four lanes gain nothing over scalar code.
template <class T>
inline constexpr int lane_count = UNFRAY_VECTOR_BYTES / sizeof(T) >= 4 ? UNFRAY_VECTOR_BYTES / sizeof(T) : 1;

/// Moves integers between the lanes of a Vector, on which comparisons and ?: work lane by lane.
template <class T, class = std::make_integer_sequence<int, lane_count<T>>>
struct Lanes {
  using Vector = T;

  KOKKOS_FUNCTION static T load(T const* from) { return *from; }
  KOKKOS_FUNCTION static void store(T* to, T value) { *to = value; }
  KOKKOS_FUNCTION static T evens(T first, T /*second*/) { return first; }
  KOKKOS_FUNCTION static T odds(T /*first*/, T second) { return second; }
  KOKKOS_FUNCTION static T zip_low(T evens, T /*odds*/) { return evens; }
  KOKKOS_FUNCTION static T zip_high(T /*evens*/, T odds) { return odds; }
  /// The last lane of `first`, then all but the last of `second`.
  KOKKOS_FUNCTION static T shift_in(T first, T /*second*/) { return first; }
};

#if UNFRAY_VECTOR_BYTES > 0
template <class T, int... Lane>
  requires(sizeof...(Lane) > 1)
struct Lanes<T, std::integer_sequence<int, Lane...>> {
  static constexpr int count = sizeof...(Lane);
  using Vector [[gnu::vector_size(UNFRAY_VECTOR_BYTES)]] = T;

  static Vector load(T const* from) {
    Vector vector;
    std::memcpy(&vector, from, sizeof(vector));
    return vector;
  }
  static void store(T* to, Vector vector) { std::memcpy(to, &vector, sizeof(vector)); }
  static Vector evens(Vector first, Vector second) { return __builtin_shufflevector(first, second, (2 * Lane)...); }
  static Vector odds(Vector first, Vector second) { return __builtin_shufflevector(first, second, (2 * Lane + 1)...); }
  static Vector zip_low(Vector evens, Vector odds) {
    return __builtin_shufflevector(evens, odds, (Lane / 2 + Lane % 2 * count)...);
  }
  static Vector zip_high(Vector evens, Vector odds) {
    return __builtin_shufflevector(evens, odds, (count / 2 + Lane / 2 + Lane % 2 * count)...);
  }
  static Vector shift_in(Vector first, Vector second) {
    return __builtin_shufflevector(first, second, (count - 1 + Lane)...);
  }
};
#endif

}  // namespace unfray::detail
