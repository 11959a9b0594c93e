#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace unfray::detail::sorting {

/// The narrowest unsigned type with that many bytes, or else the widest.
template <std::size_t Bytes>
using UnsignedOfSize = std::conditional_t<
    Bytes <= 1, std::uint8_t,
    std::conditional_t<Bytes <= 2, std::uint16_t, std::conditional_t<Bytes <= 4, std::uint32_t, std::uint64_t>>>;

/// The keys that map to an unsigned integer of the same order.
template <class T>
concept Encodable = (std::is_integral_v<T> && sizeof(T) <= 8) || std::is_same_v<T, float> || std::is_same_v<T, double>;

template <class Bits>
using CodeFor = std::conditional_t<sizeof(Bits) <= 4, std::uint32_t, std::uint64_t>;

/// Maps the bits of a key to a code that rises in the order asked for, with NaN last. The key's type and the
/// direction are data, so they cost no further kernels.
template <class Bits, bool Stable>
struct Codec {
  using Code = CodeFor<Bits>;

  Bits flip = 0;
  /// The rest are 0 for an integer. `magnitude` masks all but the sign, and subtracting `rotation` carries the NaNs at
  /// the low end round to the high end.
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

}  // namespace unfray::detail::sorting
