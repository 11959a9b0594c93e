#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/core/vector/lanes.hpp>

// A set of up to 32 lanes as the bits of an integer.
namespace unfray::detail {

using LaneBits = std::uint32_t;

/// The first `count` lanes, of which there are from 1 to 32.
UNFRAY_LANE_FUNCTION LaneBits first_lanes(int count) { return ~LaneBits{0} >> (32 - count); }

/// The lanes whose float or double is less than the limit.
template <int Count, class T>
UNFRAY_LANE_FUNCTION LaneBits lanes_below(T const* values, T limit) {
  static_assert(Count <= 32);
  LaneBits bits = 0;
#if UNFRAY_VECTOR_BYTES > 0 && defined(__SSE2__)
  if constexpr (Count >= 4) {
    constexpr int bytes = Count * sizeof(T) < UNFRAY_VECTOR_BYTES ? Count * sizeof(T) : UNFRAY_VECTOR_BYTES;
    constexpr int width = bytes / sizeof(T);
    UNFRAY_UNROLL(16)
    for (int first = 0; first < Count; first += width) {
      auto const vector = Lanes<T, width>::load(values + first);
      using Vector = std::remove_const_t<decltype(vector)>;
      Vector const limits = limit - Vector{};
      [[maybe_unused]] auto const signs = reinterpret_cast<Vector>(vector < limits);
      LaneBits own = 0;
      if constexpr (bytes == 16 && width == 4) own = __builtin_ia32_movmskps(signs);
      if constexpr (bytes == 16 && width == 2) own = __builtin_ia32_movmskpd(signs);
#if UNFRAY_VECTOR_BYTES >= 32
      if constexpr (bytes == 32 && width == 8) own = __builtin_ia32_movmskps256(signs);
      if constexpr (bytes == 32 && width == 4) own = __builtin_ia32_movmskpd256(signs);
#endif
#if UNFRAY_VECTOR_BYTES == 64
      [[maybe_unused]] constexpr int less = 1;
      [[maybe_unused]] constexpr int usual_rounding = 4;
      if constexpr (bytes == 64 && width == 16)
        own = __builtin_ia32_cmpps512_mask(vector, limits, less, 0xffff, usual_rounding);
      if constexpr (bytes == 64 && width == 8)
        own = __builtin_ia32_cmppd512_mask(vector, limits, less, 0xff, usual_rounding);
#endif
      bits |= own << first;
    }
    return bits;
  }
#endif
  for (int lane = 0; lane < Count; ++lane) bits |= LaneBits{values[lane] < limit} << lane;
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
