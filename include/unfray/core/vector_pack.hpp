#pragma once

#include <cstddef>
#include <type_traits>
#include <unfray/core/pack.hpp>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/core/vector_width.hpp>
#include <utility>

namespace unfray::detail {

#if UNFRAY_VECTOR_BYTES > 0

inline constexpr int vector_bytes = UNFRAY_VECTOR_BYTES;

/// A Pack of one cache line in vector registers, for a team of one, which has only whole, contiguous packs. Complex
/// numbers keep their two parts side by side. V numbers the registers, since a loop over them takes far longer to
/// compile.
template <class T, class Registers = std::make_integer_sequence<int, cache_line_bytes / vector_bytes>>
class VectorPack;

template <class T, int... V>
class VectorPack<T, std::integer_sequence<int, V...>> {
  using Real = decltype(wrapping(RealOf<T>{}));
  using Vector [[gnu::vector_size(vector_bytes)]] = Real;
  using Unaligned [[gnu::vector_size(vector_bytes), gnu::aligned(sizeof(Real)), gnu::may_alias]] = Real;
  static constexpr int parts = is_complex<T> ? 2 : 1;
  static constexpr int width = vector_bytes / sizeof(T);
  using Lanes = std::make_integer_sequence<int, width * parts>;

 public:
  static constexpr int size = cache_line_bytes / sizeof(T);
  Vector vectors[sizeof...(V)];

  template <class Item>
  [[gnu::always_inline]] static VectorPack generate(Item const& item, Spacing /*spacing*/ = 1) {
    return {fill(item, V * width, Lanes{})...};
  }

  [[gnu::always_inline]] static VectorPack broadcast(T const& value) {
    Vector const vector = fill([&](int /*i*/) { return value; }, 0, Lanes{});
    return {(static_cast<void>(V), vector)...};
  }

  [[gnu::always_inline]] static VectorPack load(T const* from, Spacing /*spacing*/) {
    return {reinterpret_cast<Unaligned const*>(from)[V]...};
  }

  template <class Offset>
  [[gnu::always_inline]] static VectorPack gather(T const* from, Offset const* offsets, Spacing /*spacing*/) {
    return {join(from, offsets + V * width, Lanes{})...};
  }

  [[gnu::always_inline]] void store(T* to, Spacing /*spacing*/) const {
    ((reinterpret_cast<Unaligned*>(to)[V] = vectors[V]), ...);
  }

  [[gnu::always_inline]] void stream(T* to, Spacing /*spacing*/) const {
    (stream_vector(reinterpret_cast<Vector*>(to)[V], vectors[V]), ...);
  }

  static void finish_streaming() {
#ifdef __x86_64__
    asm volatile("sfence" ::: "memory");
#endif
  }

  [[gnu::always_inline]] T operator[](int i) const {
    Vector const vector = vectors[i / width];
    if constexpr (is_complex<T>) {
      return {vector[i % width * 2], vector[i % width * 2 + 1]};
    } else {
      return static_cast<T>(vector[i % width]);
    }
  }

  [[gnu::always_inline]] VectorPack conjugate() const {
    if constexpr (is_complex<T>) {
      return {alternate(vectors[V], -vectors[V], Lanes{})...};
    } else {
      return *this;
    }
  }

  [[gnu::always_inline]] VectorPack operator+(VectorPack const& other) const {
    return {vectors[V] + other.vectors[V]...};
  }

  [[gnu::always_inline]] VectorPack operator-(VectorPack const& other) const {
    return {vectors[V] - other.vectors[V]...};
  }

  [[gnu::always_inline]] VectorPack operator*(VectorPack const& other) const {
    return {multiply(vectors[V], other.vectors[V], Lanes{})...};
  }

 private:
  [[gnu::always_inline]] static void stream_vector(Vector& target, Vector value) {
#if defined(__x86_64__) && defined(__AVX__) && !defined(__SANITIZE_ADDRESS__)
    asm("vmovntps %1, %0" : "=m"(target) : "v"(value));
#elif defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__)
    asm("movntps %1, %0" : "=m"(target) : "x"(value));
#else
    target = value;
#endif
  }

  template <class Item, int... Lane>
  [[gnu::always_inline]] static Vector fill(Item const& item, int first, std::integer_sequence<int, Lane...> /*all*/) {
    if constexpr (is_complex<T>) {
      return Vector{(Lane % 2 == 0 ? item(first + Lane / 2).real() : item(first + Lane / 2).imag())...};
    } else {
      return Vector{static_cast<Real>(item(first + Lane))...};
    }
  }

  /// Loads each complex number whole, and joins them half to half.
  template <class Offset, int... Lane>
  [[gnu::always_inline]] static auto join(T const* from, Offset const* offsets,
                                          std::integer_sequence<int, Lane...> /*all*/) {
    constexpr int numbers = sizeof...(Lane) / 2;
    if constexpr (!is_complex<T>) {
      return Vector{static_cast<Real>(from[offsets[Lane]])...};
    } else if constexpr (numbers == 1) {
      using Pair [[gnu::vector_size(sizeof(T))]] = Real;
      Pair pair;
      __builtin_memcpy(&pair, from + *offsets, sizeof(T));
      return pair;
    } else {
      std::make_integer_sequence<int, numbers> const half;
      return __builtin_shufflevector(join(from, offsets, half), join(from, offsets + numbers / 2, half), Lane...);
    }
  }

  template <int... Lane>
  [[gnu::always_inline]] static Vector alternate(Vector even, Vector odd, std::integer_sequence<int, Lane...> /*all*/) {
    return __builtin_shufflevector(even, odd, (Lane + Lane % 2 * width * parts)...);
  }

  template <int... Lane>
  [[gnu::always_inline]] static Vector multiply(Vector a, Vector b, std::integer_sequence<int, Lane...> /*all*/) {
    if constexpr (is_complex<T>) {
      Vector const signed_imaginary = __builtin_shufflevector(b, b, (Lane | 1)...) * Vector{(Lane % 2 * 2 - 1)...};
      return a * __builtin_shufflevector(b, b, (Lane & ~1)...) +
             __builtin_shufflevector(a, a, (Lane ^ 1)...) * signed_imaginary;
    } else {
      return a * b;
    }
  }
};

/// The widest pack of T for a team of one.
template <class T>
using SoloPack = std::conditional_t<(sizeof(T) < sizeof(int)), Pack<T, 8>, VectorPack<T>>;

#else

template <class T>
using SoloPack = Pack<T, 8>;

#endif

}  // namespace unfray::detail
