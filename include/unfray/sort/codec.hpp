#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <unfray/sort/records.hpp>
#include <unfray/sort/team_steps.hpp>

namespace unfray::detail::sorting {

/// The keys that map to an unsigned integer of the same order.
template <class T>
concept Encodable = (std::is_integral_v<T> && sizeof(T) <= 8) || std::is_same_v<T, float> || std::is_same_v<T, double>;

template <class Bits>
using CodeFor = std::conditional_t<sizeof(Bits) <= 4, std::uint32_t, std::uint64_t>;

template <class Unsigned>
KOKKOS_FUNCTION int bit_width(Unsigned value) {
  return static_cast<int>(Kokkos::Experimental::bit_width_builtin(static_cast<CodeFor<Unsigned>>(value)));
}

/// The least shift that brings `value` below `limit`, which is 2 or more.
template <class Unsigned>
KOKKOS_FUNCTION int shift_below(Unsigned value, int limit) {
  int const shift = Kokkos::max(sorting::bit_width(value) - sorting::bit_width(limit), 0);
  return (value >> shift) < static_cast<Unsigned>(limit) ? shift : shift + 1;
}

/// Maps the bits of a key to a code that rises in the order asked for, with NaN last. The key's type and the
/// direction are data, so they cost no further kernels.
template <class Bits, bool Stable>
struct Codec {
  using Code = CodeFor<Bits>;

  Bits flip = 0;
  /// These are 0 for an integer. `rotation` carries the NaNs at the low end round to the high end.
  Bits magnitude = 0;
  Bits rotation = 0;
  Bits negative_zero = 0;

  template <Encodable Key>
  KOKKOS_FUNCTION static Codec of(bool descending) {
    static_assert(sizeof(Key) == sizeof(Bits));
    constexpr auto sign = static_cast<Bits>(Bits{1} << (8 * sizeof(Bits) - 1));
    constexpr Bits rising = std::is_signed_v<Key> ? sign : 0;
    Codec codec{static_cast<Bits>(descending ? ~rising : rising)};
    if constexpr (std::is_floating_point_v<Key>) {
      codec.magnitude = sign - 1;
      codec.rotation = (Bits{1} << (std::numeric_limits<Key>::digits - 1)) - 1;
      codec.negative_zero = sign;
    }
    return codec;
  }

  /// A stable sort ties all NaNs, and both zeros. Otherwise each key has a code of its own.
  KOKKOS_FORCEINLINE_FUNCTION Code encode(Bits key) const {
    if constexpr (Stable) key = key == negative_zero ? 0 : key;
    auto const code = static_cast<Bits>((mirror_negative(key) ^ flip) - rotation);
    if constexpr (Stable) return (key & magnitude) > (magnitude ^ rotation) ? static_cast<Bits>(~Bits{0}) : code;
    return code;
  }

  KOKKOS_FORCEINLINE_FUNCTION Bits decode(Code code) const
    requires(!Stable)
  {
    return mirror_negative(static_cast<Bits>((code + rotation) ^ flip));
  }

  KOKKOS_FORCEINLINE_FUNCTION Bits mirror_negative(Bits key) const {
    if constexpr (sizeof(Bits) < sizeof(float)) {
      return key;
    } else {
      return key ^
             (static_cast<Bits>(static_cast<std::make_signed_t<Bits>>(key) >> (8 * sizeof(Bits) - 1)) & magnitude);
    }
  }
};

/// The least and the greatest of some codes.
template <class Code>
struct Bounds {
  Code low = ~Code{0};
  Code high = 0;

  KOKKOS_FUNCTION Code span() const { return high - low; }

  KOKKOS_FORCEINLINE_FUNCTION void include(Code code) {
    low = code < low ? code : low;
    high = code > high ? code : high;
  }

  template <class Team>
  KOKKOS_FUNCTION Bounds joined(Team const& team) const {
    return across<Bounds>(team, *this);
  }

  KOKKOS_FUNCTION static Bounds of(Bounds a, Bounds b) {
    return {a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
  }
};

/// All that a kernel needs to know of one sort.
template <class KeyBits, bool IsStable>
struct Job {
  using Bits = KeyBits;
  using Code = CodeFor<Bits>;
  using Side = Records<Bits, IsStable>;
  static constexpr bool stable = IsStable;

  Codec<Bits, stable> codec;
  Side home;
  Side spare;

  KOKKOS_FUNCTION Side destination(Segment const& segment) const { return home.from(segment.first); }
  KOKKOS_FUNCTION Side source(Segment const& segment) const { return side(segment, segment.in_spare); }
  KOKKOS_FUNCTION Side other_side(Segment const& segment) const { return side(segment, !segment.in_spare); }

  KOKKOS_FUNCTION Side side(Segment const& segment, bool is_spare) const {
    return is_spare ? spare.from(segment.first_spare) : destination(segment);
  }
};

}  // namespace unfray::detail::sorting
