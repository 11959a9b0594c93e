#pragma once

#include <Kokkos_Core.hpp>
#include <climits>
#include <type_traits>
#include <unfray/core/vector/lanes.hpp>
#include <utility>

// Arithmetic on several numbers at once, real or complex.
namespace unfray::detail {

template <class T>
struct RealPartOf : std::type_identity<T> {};

template <class T>
struct RealPartOf<Kokkos::complex<T>> : std::type_identity<T> {};

template <class T>
using RealOf = typename RealPartOf<T>::type;

template <class T>
inline constexpr bool is_complex = !std::is_same_v<T, RealOf<T>>;

/// Integers are computed without a sign, so that an overflow wraps around.
template <class T>
using Wrapping =
    typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<decltype(+T{})>, std::type_identity<T>>::type;

/// change(part) for a real number, or for both parts of a complex one.
template <class T, class Change>
KOKKOS_FORCEINLINE_FUNCTION T each_part(T const& value, Change const& change) {
  if constexpr (is_complex<T>) {
    return {change(value.real()), change(value.imag())};
  } else {
    return change(value);
  }
}

/// Hides a result from the optimiser, which can then neither fuse nor reorder it, whatever the user's flags.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T rounded(T value) {
  if constexpr (is_complex<T>) {
    return {rounded(value.real()), rounded(value.imag())};
  } else if constexpr (!std::is_integral_v<T>) {
#if defined(__CUDA_ARCH__) || defined(__SYCL_DEVICE_ONLY__)  // nvcc never reorders sums
#elif defined(__HIP_DEVICE_COMPILE__) || defined(__SSE2__)
    asm("" : "+v"(value));
#elif defined(__aarch64__)
    asm("" : "+w"(value));
#else
    asm("" : "+m"(value));
#endif
  }
  return value;
}

/// In memory a pack's numbers lie `step` apart, so that the threads of a team can interleave. Those that would lie
/// beyond `room` are not there: they load as zero, and are not stored. A pack in vector registers takes only 1.
struct Spacing {
  int step;
  int room;

  KOKKOS_FORCEINLINE_FUNCTION Spacing(int distance, int length = INT_MAX) : step(distance), room(length) {}
  KOKKOS_FORCEINLINE_FUNCTION bool has(int i) const { return i == 0 || i * step < room; }
};

/// `Size` numbers that one thread holds in registers: one in each, or `Reals` real parts in each vector register, with
/// the two parts of a complex number side by side. On a CPU all forms round alike, except in multiply_add.
/// V numbers the registers, since a loop over them takes far longer to compile, and Lane the parts of one.
template <class T, int Size, int Reals = 1, class = std::make_integer_sequence < int,
          Reals == 1 ? Size : Size * sizeof(T) / sizeof(RealOf<T>) / Reals>
, class = std::make_integer_sequence < int, Reals >> class Pack;

template <class T, int Size, int Reals, int... V, int... Lane>
class Pack<T, Size, Reals, std::integer_sequence<int, V...>, std::integer_sequence<int, Lane...>> {
  using Part = std::conditional_t<Reals == 1, T, Wrapping<RealOf<T>>>;
  using Moves = Lanes<Part, Reals>;
  using Vector = typename Moves::Vector;
  using Operand = std::conditional_t<Reals == 1, Wrapping<T>, Vector>;
  static constexpr int width = Size / sizeof...(V);

 public:
  static constexpr int size = Size;
  Vector vectors[sizeof...(V)];

  /// item(0), item(1) and so on.
  template <class Item>
  KOKKOS_FORCEINLINE_FUNCTION static Pack generate(Item const& item, Spacing spacing = 1) {
    return {{(has(V, spacing) ? fill(item, V * width) : Vector{})...}};
  }

  KOKKOS_FORCEINLINE_FUNCTION static Pack broadcast(T const& value) {
    return generate([&](int /*i*/) UNFRAY_INLINED { return value; });
  }

  KOKKOS_FORCEINLINE_FUNCTION static Pack load(T const* from, Spacing spacing) {
    return {{(has(V, spacing) ? Moves::load(place<Part const>(from, V, spacing)) : Vector{})...}};
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(T* to, Spacing spacing) const {
    ((has(V, spacing) ? Moves::store(place<Part>(to, V, spacing), vectors[V]) : void()), ...);
  }

  /// A store that may bypass the cache. `to` starts a cache line, and finish_streaming_lines() must follow the last.
  KOKKOS_FORCEINLINE_FUNCTION void stream(T* to, Spacing spacing) const {
    ((has(V, spacing) ? Moves::stream(place<Part>(to, V, spacing), vectors[V]) : void()), ...);
  }

  KOKKOS_FORCEINLINE_FUNCTION T operator[](int i) const {
    if constexpr (Reals == 1) {
      return vectors[i];
    } else if constexpr (is_complex<T>) {
      return {vectors[i / width][i % width * 2], vectors[i / width][i % width * 2 + 1]};
    } else {
      return static_cast<T>(vectors[i / width][i % width]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Pack conjugate() const {
    if constexpr (!is_complex<T>) {
      return *this;
    } else if constexpr (Reals == 1) {
      return {{Kokkos::conj(vectors[V])...}};
    } else {
      return {{vectors[V] * Vector{(1 - Lane % 2 * 2)...}...}};
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Pack operator+(Pack const& other) const {
    return {{Vector(rounded(Operand(vectors[V]) + Operand(other.vectors[V])))...}};
  }

  KOKKOS_FORCEINLINE_FUNCTION Pack operator-(Pack const& other) const {
    return {{Vector(rounded(Operand(vectors[V]) - Operand(other.vectors[V])))...}};
  }

  KOKKOS_FORCEINLINE_FUNCTION Pack operator*(Pack const& other) const {
    Pack const product{{Vector(rounded(times_real(vectors[V], other.vectors[V])))...}};
    if constexpr (is_complex<T>) return product + Pack{{rounded(times_imaginary(vectors[V], other.vectors[V]))...}};
    return product;
  }

  /// Adds a * b, which the compiler may fuse.
  KOKKOS_FORCEINLINE_FUNCTION void multiply_add(Pack const& a, RealOf<T> b) {
    ((vectors[V] = Vector(Operand(vectors[V]) + Operand(a.vectors[V]) * static_cast<Wrapping<RealOf<T>>>(b))), ...);
  }

  /// A real pack stays as it is.
  KOKKOS_FORCEINLINE_FUNCTION Pack times_i() const {
    if constexpr (!is_complex<T>) {
      return *this;
    } else if constexpr (Reals == 1) {
      return {{T(-vectors[V].imag(), vectors[V].real())...}};
    } else {
      return {{swap_parts(vectors[V]) * Vector{(Lane % 2 * 2 - 1)...}...}};
    }
  }

  /// Numbers of `a` and `b` in turn, from their first halves or from their second.
  template <int Half>
  KOKKOS_FORCEINLINE_FUNCTION static Pack zip(Pack const& a, Pack const& b) {
    constexpr int first = Half * sizeof...(V);
    return {{zip_vectors<(first + V) % 2>(a.vectors[(first + V) / 2], b.vectors[(first + V) / 2])...}};
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static bool has(int vector, Spacing spacing) { return Reals > 1 || spacing.has(vector); }

  template <class To>
  KOKKOS_FORCEINLINE_FUNCTION static To* place(T const* first, int vector, Spacing spacing) {
    return reinterpret_cast<To*>(const_cast<T*>(first) + vector * (Reals > 1 ? width : spacing.step));
  }

  template <class Item>
  KOKKOS_FORCEINLINE_FUNCTION static Vector fill(Item const& item, int first) {
    if constexpr (Reals > 1 && is_complex<T>) {
      return Vector{(Lane % 2 == 0 ? item(first + Lane / 2).real() : item(first + Lane / 2).imag())...};
    } else {
      return Vector{static_cast<Part>(item(first + Lane))...};
    }
  }

  template <int Half>
  KOKKOS_FORCEINLINE_FUNCTION static Vector zip_vectors(Vector a, Vector b) {
    if constexpr (width == 1) {
      return Half == 0 ? a : b;
    } else {
      constexpr int parts = Reals / width;
      return Moves::template shuffle<(Half * Reals / 2 + Lane / parts / 2 * parts + Lane % parts +
                                      Lane / parts % 2 * Reals)...>(a, b);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Vector swap_parts(Vector a) { return Vector{a[Lane ^ 1]...}; }

  KOKKOS_FORCEINLINE_FUNCTION static Operand times_real(Vector a, Vector b) {
    if constexpr (!is_complex<T>) {
      return Operand(a) * Operand(b);
    } else if constexpr (Reals == 1) {
      return a * b.real();
    } else {
      return a * Vector{b[Lane & ~1]...};
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Vector times_imaginary(Vector a, Vector b) {
    if constexpr (Reals == 1) {
      return T(-a.imag(), a.real()) * b.imag();
    } else {
      return swap_parts(a) * (Vector{b[Lane | 1]...} * Vector{(Lane % 2 * 2 - 1)...});
    }
  }
};

/// One round of a transposition moves the highest bit of a pack's number into its lanes, and that of a lane out.
template <int Left, class P, int... Number>
KOKKOS_FORCEINLINE_FUNCTION void zip_rounds(P (&packs)[P::size], std::integer_sequence<int, Number...> all) {
  if constexpr (Left > 1) {
    P const zipped[] = {P::template zip<Number % 2>(packs[Number / 2], packs[Number / 2 + P::size / 2])...};
    ((packs[Number] = zipped[Number]), ...);
    zip_rounds<Left / 2>(packs, all);
  }
}

/// Number i of pack j becomes number j of pack i.
template <class P>
KOKKOS_FORCEINLINE_FUNCTION void transpose_square(P (&packs)[P::size]) {
  zip_rounds<P::size>(packs, std::make_integer_sequence<int, P::size>{});
}

/// The widest Pack for a thread that works alone: a cache line in vector registers, where the build has them.
template <class T>
using LinePack = std::conditional_t<
    UNFRAY_VECTOR_BYTES == 0 || sizeof(T) < sizeof(int), Pack<T, 8>,
    Pack<T, cache_line_bytes / sizeof(T), UNFRAY_VECTOR_BYTES == 0 ? 1 : UNFRAY_VECTOR_BYTES / sizeof(RealOf<T>)>>;

}  // namespace unfray::detail
