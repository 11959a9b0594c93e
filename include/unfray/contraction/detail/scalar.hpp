#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/core/vector/pack.hpp>

namespace unfray::detail {

/// The type of a product of A and B, where void is the type of a delta.
template <class A, class B>
constexpr auto promote() {
  if constexpr (std::is_void_v<A> || std::is_void_v<B>) {
    return std::conditional<std::is_void_v<A>, B, A>{};
  } else if constexpr (std::is_integral_v<A> && std::is_integral_v<B>) {
    using Wider = std::conditional_t<(sizeof(B) > sizeof(A)), B, A>;
    constexpr bool holds_both =
        std::is_signed_v<A> == std::is_signed_v<B> || (std::is_signed_v<Wider> && sizeof(A) != sizeof(B));
    return std::conditional<holds_both, Wider, std::int64_t>{};
  } else {
    using Real = std::common_type_t<RealOf<A>, RealOf<B>>;
    return std::conditional<is_complex<A> || is_complex<B>, Kokkos::complex<Real>, Real>{};
  }
}

template <class... Ts>
struct Promotion : std::type_identity<void> {};

template <class T, class... Ts>
struct Promotion<T, Ts...> : decltype(promote<T, typename Promotion<Ts...>::type>()) {};

template <class T, class From>
KOKKOS_FORCEINLINE_FUNCTION T convert(From const& value) {
  if constexpr (is_complex<T> && requires { value.imag(); }) {
    return {static_cast<RealOf<T>>(value.real()), static_cast<RealOf<T>>(value.imag())};
  } else {
    return T(static_cast<RealOf<T>>(value));
  }
}

/// The same for alpha or beta, which may be a std::complex, whose members no kernel can call.
template <class T, class From>
T coefficient(From const& value) {
  if constexpr (requires { value.imag(); }) {
    return convert<T>(Kokkos::complex<typename From::value_type>(value));
  } else {
    return convert<T>(value);
  }
}

template <class T>
T conjugated_if(bool conjugated, T const& value) {
  return conjugated ? Pack<T, 1>{value}.conjugate()[0] : value;
}

/// The types that a kernel can read. It computes in the first, and knows each by its position.
template <class T, class... Others>
struct ScalarSet {
  using Value = T;

  template <class From>
  static constexpr int code_of() {
    int code = 0;
    [[maybe_unused]] bool const found = (std::is_same_v<From, T> || ... || (++code, std::is_same_v<From, Others>));
    return code;
  }

  /// use(std::type_identity<From>{}) for the type of that code.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION static auto visit([[maybe_unused]] int code, Use const& use) {
    if constexpr (sizeof...(Others) > 0) {
      if (code != 0) return ScalarSet<Others...>::visit(code - 1, use);
    }
    return use(std::type_identity<T>{});
  }
};

template <class Set, class... More>
struct Including : std::type_identity<Set> {};

template <class... Ts, class Next, class... More>
struct Including<ScalarSet<Ts...>, Next, More...>
    : Including<std::conditional_t<(std::is_void_v<Next> || ... || std::is_same_v<Next, Ts>), ScalarSet<Ts...>,
                                   ScalarSet<Ts..., Next>>,
                More...> {};

/// A complex kernel always reads reals too, so that most programs need one set of kernels for each result type.
template <class T, class... Sources>
using ScalarsFor = typename Including<ScalarSet<T>, RealOf<T>, Sources...>::type;

}  // namespace unfray::detail
