#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/vector/lanes.hpp>

// A set of up to 32 lanes as the bits of an integer.
namespace unfray::detail {

using LaneBits = std::uint32_t;

/// The first `count` lanes, of which there are from 1 to 32.
UNFRAY_LANE_FUNCTION LaneBits first_lanes(int count) { return ~LaneBits{0} >> (32 - count); }

/// The lanes below Count for which holds(lane), which runs as vector code.
template <int Count, class Holds>
UNFRAY_LANE_FUNCTION LaneBits lanes_where(Holds const& holds) {
  static_assert(Count <= 32);
  int truths[Count];
  LaneBits bits = 0;
#if UNFRAY_VECTOR_BYTES > 0 && defined(__SSE2__)
  constexpr int width = Count < lane_count<int> ? Count : lane_count<int>;
  if constexpr (width >= 4) {
    using Signs [[maybe_unused]] = typename Lanes<float, width>::Vector;
    UNFRAY_UNROLL(8)
    for (int first = 0; first < Count; first += width) {
      run_lanes<width>(0, [&](std::int64_t lane) { truths[lane] = holds(first + lane) ? -1 : 0; });
      auto const vector = Lanes<int, width>::load(truths);
      if constexpr (width == 4) bits |= static_cast<LaneBits>(__builtin_ia32_movmskps((Signs)vector)) << first;
#if UNFRAY_VECTOR_BYTES >= 32
      if constexpr (width == 8) bits |= static_cast<LaneBits>(__builtin_ia32_movmskps256((Signs)vector)) << first;
#endif
#if UNFRAY_VECTOR_BYTES == 64
      if constexpr (width == 16) bits |= LaneBits{__builtin_ia32_cmpd512_mask(vector, vector ^ vector, 4, -1)} << first;
#endif
    }
    return bits;
  }
#endif
  run_lanes<Count>(0, [&](std::int64_t lane) { truths[lane] = holds(lane) ? 1 : 0; });
  for (int lane = 0; lane < Count; ++lane) bits |= static_cast<LaneBits>(truths[lane]) << lane;
  return bits;
}

/// For each byte, the numbers of its set bits and their count.
struct BitsOfBytes {
  std::uint32_t numbers[256][8] = {};
  std::uint8_t counts[256] = {};

  constexpr BitsOfBytes() {
    for (unsigned byte = 0; byte < 256; ++byte) {
      for (unsigned bit = 0; bit < 8; ++bit) {
        if ((byte >> bit & 1) != 0) numbers[byte][counts[byte]++] = bit;
      }
    }
  }
};

inline constexpr BitsOfBytes bits_of_bytes;

/// Writes `first` plus the number of each of `lanes`, in order, and gives their count. It may write Count entries.
template <int Count>
UNFRAY_LANE_FUNCTION unsigned write_lane_numbers(std::uint32_t* out, std::uint32_t first, LaneBits lanes) {
  unsigned count = 0;
#if UNFRAY_VECTOR_BYTES == 64
  if constexpr (Count % 16 == 0) {
    using Vector = Lanes<int>::Vector;
    UNFRAY_UNROLL(2)
    for (unsigned lane = 0; lane < Count; lane += 16) {
      auto const all =
          Lanes<std::uint32_t>::Vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} + lane + first;
      auto const kept = static_cast<std::uint16_t>(lanes >> lane);
      Lanes<std::uint32_t>::store(out + count,
                                  (decltype(all))__builtin_ia32_compresssi512_mask((Vector)all, (Vector)all, kept));
      count += __builtin_popcount(kept);
    }
    return count;
  }
#endif
#if UNFRAY_VECTOR_BYTES > 0
  if constexpr (Count % 8 == 0) {
    constexpr int width = lane_count<int> < 8 ? lane_count<int> : 8;
    using Numbers = Lanes<std::uint32_t, width>;
    UNFRAY_UNROLL(4)
    for (unsigned lane = 0; lane < Count; lane += 8) {
      unsigned const byte = lanes >> lane & 255;
      Numbers::store(out + count, Numbers::load(bits_of_bytes.numbers[byte]) + (first + lane));
      if (width < 8) Numbers::store(out + count + 4, Numbers::load(bits_of_bytes.numbers[byte] + 4) + (first + lane));
      count += bits_of_bytes.counts[byte];
    }
    return count;
  }
#endif
  for (unsigned lane = 0; lane < Count; ++lane) {
    out[count] = first + lane;
    count += lanes >> lane & 1;
  }
  return count;
}

}  // namespace unfray::detail
