#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/core/vector/hints.hpp>
#include <utility>

// One vector register, and loops that a compiler turns into such registers.
namespace unfray::detail {

/// Fewer than four lanes gain nothing over scalar code.
template <class T>
inline constexpr int lane_count = UNFRAY_VECTOR_BYTES / sizeof(T) >= 4 ? UNFRAY_VECTOR_BYTES / sizeof(T) : 1;

/// Moves a Vector of `Count` numbers, on which arithmetic, comparisons and ?: work lane by lane. This form, for one
/// lane, is the portable one.
template <class T, int Count = lane_count<T>, class = std::make_integer_sequence<int, Count>>
struct Lanes {
  using Vector = T;

  KOKKOS_FORCEINLINE_FUNCTION static T load(T const* from) { return *from; }
  KOKKOS_FORCEINLINE_FUNCTION static void store(T* to, T value) { *to = value; }
  /// A store that may bypass the cache. `to` is aligned to a Vector, and finish_streaming_lines() must follow the last.
  KOKKOS_FORCEINLINE_FUNCTION static void stream(T* to, T value) { *to = value; }
  /// Adds one to each lane in which a comparison holds, without a branch.
  KOKKOS_FORCEINLINE_FUNCTION static T count(T counts, int holds) { return counts + holds; }
  KOKKOS_FUNCTION static T evens(T first, T /*second*/) { return first; }
  KOKKOS_FUNCTION static T odds(T /*first*/, T second) { return second; }
  KOKKOS_FUNCTION static T zip_low(T evens, T /*odds*/) { return evens; }
  KOKKOS_FUNCTION static T zip_high(T /*evens*/, T odds) { return odds; }
  /// The last lane of `first`, then all but the last of `second`.
  KOKKOS_FUNCTION static T shift_in(T first, T /*second*/) { return first; }
};

#if UNFRAY_VECTOR_BYTES > 0
template <class T, int Count, int... Lane>
  requires(Count > 1)
struct Lanes<T, Count, std::integer_sequence<int, Lane...>> {
  using Vector [[gnu::vector_size(Count * sizeof(T))]] = T;
  using Unaligned [[gnu::vector_size(Count * sizeof(T)), gnu::aligned(1), gnu::may_alias]] = T;

  [[gnu::always_inline]] static Vector load(T const* from) { return *reinterpret_cast<Unaligned const*>(from); }
  [[gnu::always_inline]] static void store(T* to, Vector vector) { *reinterpret_cast<Unaligned*>(to) = vector; }
  [[gnu::always_inline]] static void stream(T* to, Vector vector) {
#if defined(__AVX__) && !defined(__SANITIZE_ADDRESS__)
    asm("vmovntps %1, %0" : "=m"(*reinterpret_cast<Unaligned*>(to)) : "v"(vector));
#elif defined(__SSE2__) && !defined(__SANITIZE_ADDRESS__)
    asm("movntps %1, %0" : "=m"(*reinterpret_cast<Unaligned*>(to)) : "x"(vector));
#else
    store(to, vector);
#endif
  }
  /// The lanes at those places, where the places of `second` follow those of `first`.
  template <int... Place>
  [[gnu::always_inline]] static Vector shuffle(Vector first, Vector second) {
    return __builtin_shufflevector(first, second, Place...);
  }
  [[gnu::always_inline]] static Vector count(Vector counts, auto holds) {
    // AVX-512 compares into masks of bits, and the others into lanes of -1.
    return sizeof(Vector) == 64 ? (holds ? counts + 1 : counts) : counts - Vector(holds);
  }
  static Vector evens(Vector first, Vector second) { return __builtin_shufflevector(first, second, (2 * Lane)...); }
  static Vector odds(Vector first, Vector second) { return __builtin_shufflevector(first, second, (2 * Lane + 1)...); }
  static Vector zip_low(Vector evens, Vector odds) {
    return __builtin_shufflevector(evens, odds, (Lane / 2 + Lane % 2 * Count)...);
  }
  static Vector zip_high(Vector evens, Vector odds) {
    return __builtin_shufflevector(evens, odds, (Count / 2 + Lane / 2 + Lane % 2 * Count)...);
  }
  static Vector shift_in(Vector first, Vector second) {
    return __builtin_shufflevector(first, second, (Count - 1 + Lane)...);
  }
};
#endif

/// Copies one cache line to an aligned address, past the cache where the processor can.
KOKKOS_INLINE_FUNCTION void stream_line(void* to, void const* from) {
#if UNFRAY_VECTOR_BYTES == 0
  memcpy(to, from, cache_line_bytes);
#else
  UNFRAY_UNROLL(4)
  for (int byte = 0; byte < cache_line_bytes; byte += lane_count<char>) {
    Lanes<char>::stream(static_cast<char*>(to) + byte, Lanes<char>::load(static_cast<char const*>(from) + byte));
  }
#endif
}

KOKKOS_INLINE_FUNCTION void finish_streaming_lines() {
#if UNFRAY_VECTOR_BYTES > 0 && defined(__SSE2__)
  asm volatile("sfence" ::: "memory");
#endif
}

template <int Count, class Body>
UNFRAY_LANE_FUNCTION void run_lanes(std::int64_t first, Body const& body) {
  UNFRAY_INDEPENDENT_LANES
  for (std::int64_t lane = 0; lane < Count; ++lane) body(first + lane);
}

/// Keeps the loop around it from becoming vector code, which is slower where its stores scatter.
UNFRAY_LANE_FUNCTION void keep_loop_scalar() { KOKKOS_IF_ON_HOST((asm volatile("");)) }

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

/// As for_each_lane, for a body that may be repeated: the last vector overlaps the one before, and leaves no remainder.
template <int MaxCount, class Body>
UNFRAY_LANE_FUNCTION void cover_lanes(std::int64_t count, Body const& body) {
  if constexpr (constexpr int width = MaxCount < 16 ? MaxCount : 16; width < 4) {
    for_each_lane_in_turn(0, count, body);
  } else if (count < width) {
    cover_lanes<width / 2>(count, body);
  } else {
    for (std::int64_t first = 0; first < count; first += width)
      run_lanes<width>(Kokkos::min(first, count - width), body);
  }
}

/// The lesser of Most and `left`, which is at least 1. It is written so that a compiler knows the answer if Most is 1.
template <int Most>
UNFRAY_LANE_FUNCTION int step_size(std::int64_t left) {
  return 1 + static_cast<int>(Kokkos::min<std::uint64_t>(left - 1, Most - 1));
}

/// Makes the compiler compute a value that nothing uses. Unlike a prefetch, its loads cannot be dropped.
template <class T>
UNFRAY_LANE_FUNCTION void keep_computed([[maybe_unused]] T const& value) {
  KOKKOS_IF_ON_HOST((asm volatile("" : : "m"(value));))
}

}  // namespace unfray::detail
