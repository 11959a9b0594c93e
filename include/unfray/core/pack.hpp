#pragma once

#include <Kokkos_Core.hpp>
#include <climits>
#include <type_traits>

namespace unfray::detail {

template <class T>
struct RealPartOf {
  using type = T;
};

template <class T>
struct RealPartOf<Kokkos::complex<T>> {
  using type = T;
};

template <class T>
using RealOf = typename RealPartOf<T>::type;

template <class T>
inline constexpr bool is_complex = !std::is_same_v<T, RealOf<T>>;

/// Integers are computed without a sign, so that an overflow wraps around.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION auto wrapping(T const& value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::make_unsigned_t<decltype(+value)>>(+value);
  } else {
    return value;
  }
}

/// In memory a pack's numbers lie `step` apart, so that the threads of a team can interleave. Those that would lie
/// beyond `room` are not there: they load as zero, and are not stored.
struct Spacing {
  int step;
  int room;

  KOKKOS_FORCEINLINE_FUNCTION Spacing(int distance, int length = INT_MAX) : step(distance), room(length) {}
  KOKKOS_FORCEINLINE_FUNCTION bool has(int i) const { return i == 0 || i * step < room; }
};

/// `Size` numbers that one thread holds in registers. This is the portable form; vector_pack.hpp has one for a CPU's
/// vector registers.
template <class T, int Size>
struct Pack {
  static constexpr int size = Size;
  T items[Size];

  /// item(0), item(1) and so on.
  template <class Item>
  KOKKOS_FORCEINLINE_FUNCTION static Pack generate(Item const& item, Spacing spacing = 1) {
    Pack pack;
    for (int i = 0; i < Size; ++i) pack.items[i] = spacing.has(i) ? item(i) : T{};
    return pack;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Pack broadcast(T const& value) {
    return generate([&](int /*i*/) { return value; });
  }

  KOKKOS_FORCEINLINE_FUNCTION static Pack load(T const* from, Spacing spacing) {
    return generate([&](int i) { return from[i * spacing.step]; }, spacing);
  }

  template <class Offset>
  KOKKOS_FORCEINLINE_FUNCTION static Pack gather(T const* from, Offset const* offsets, Spacing spacing) {
    return generate([&](int i) { return from[offsets[i * spacing.step]]; }, spacing);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(T* to, Spacing spacing) const {
    for (int i = 0; i < Size; ++i) {
      if (spacing.has(i)) to[i * spacing.step] = items[i];
    }
  }

  /// A store that may bypass the cache. `to` is aligned to the pack's size, and finish_streaming() must follow.
  KOKKOS_FORCEINLINE_FUNCTION void stream(T* to, Spacing spacing) const { store(to, spacing); }
  KOKKOS_FORCEINLINE_FUNCTION static void finish_streaming() {}

  KOKKOS_FORCEINLINE_FUNCTION T operator[](int i) const { return items[i]; }

  KOKKOS_FORCEINLINE_FUNCTION Pack conjugate() const {
    if constexpr (is_complex<T>) {
      return generate([&](int i) { return Kokkos::conj(items[i]); });
    } else {
      return *this;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Pack operator+(Pack const& other) const {
    return generate([&](int i) { return static_cast<T>(wrapping(items[i]) + wrapping(other.items[i])); });
  }

  KOKKOS_FORCEINLINE_FUNCTION Pack operator-(Pack const& other) const {
    return generate([&](int i) { return static_cast<T>(wrapping(items[i]) - wrapping(other.items[i])); });
  }

  KOKKOS_FORCEINLINE_FUNCTION Pack operator*(Pack const& other) const {
    return generate([&](int i) { return static_cast<T>(wrapping(items[i]) * wrapping(other.items[i])); });
  }
};

}  // namespace unfray::detail
