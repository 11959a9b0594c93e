#pragma once

#include <cmath>
#include <limits>
#include <type_traits>
#include <unfray/contraction/to_vector.hpp>
#include <unfray/core/numbers.hpp>

// Tensors as a vector space: zero, sums and length.
namespace unfray {

/// Fresh, dense and row-major.
template <TensorScalar T, ExecutionSpace Exec>
  requires(!std::is_const_v<T>)
Tensor<T, typename Exec::memory_space> zeros(Exec const& exec, Indices indices) {
  constexpr char const* call = "unfray::zeros";
  detail::Region const region(call);
  return detail::filled_tensor(call, exec, std::move(indices), T{});
}

/// alpha * a + beta * b, for tensors with the same indices in any order. The result is dense, in the order of `a`.
template <ExecutionSpace Exec, ReadableTensor<Exec> A, ReadableTensor<Exec> B,
          class T = detail::ResultScalar<void, A, B>, CoefficientOf<T> Alpha, CoefficientOf<T> Beta>
Tensor<T, typename Exec::memory_space> add(Exec const& exec, Alpha const& alpha, A const& a, Beta const& beta,
                                           B const& b) {
  constexpr char const* call = "unfray::add";
  detail::Region const region(call);
  detail::check_same_indices(call, a.indices(), b.indices());
  auto const sum = detail::allocate_tensor<T>(call, exec, detail::dense_shape(call, a.indices()));
  detail::evaluate_into(call, exec, {}, Scale{alpha, 0}, sum, {}, a);
  detail::evaluate_into(call, exec, {}, Scale{beta, 1}, sum, {}, b);
  return sum;
}

template <ExecutionSpace Exec, ReadableTensor<Exec> A, ReadableTensor<Exec> B>
auto add(Exec const& exec, A const& a, B const& b) {
  return unfray::add(exec, 1, a, 1, b);
}

/// The root of the sum of squared magnitudes, on the host. It is right even where those squares leave the type's range.
template <ExecutionSpace Exec, ReadableTensor<Exec> A>
auto norm(Exec const& exec, A const& tensor) {
  using T = std::conditional_t<std::is_integral_v<detail::ExportedScalar<A>>, double, detail::ExportedScalar<A>>;
  using Real = detail::RealOf<T>;
  constexpr char const* call = "unfray::norm";
  detail::Region const region(call);
  auto const squares = [&](auto const& of) -> Real {
    return Kokkos::real(
        detail::elements_on_host(call, exec, detail::evaluate<T>(call, exec, {}, {}, unfray::conj(of), of))[0]);
  };
  constexpr int range = std::numeric_limits<Real>::max_exponent;
  Real const unscaled = squares(tensor);
  if (detail::is_nan(unscaled)) return unscaled;
  if (detail::is_finite(unscaled) && unscaled >= std::ldexp(Real{1}, -range * 5 / 8)) return std::sqrt(unscaled);
  int const exponent = (detail::is_finite(unscaled) ? 1 : -1) * range * 7 / 10;
  auto const factor = detail::filled_tensor(call, exec, {}, T(std::ldexp(Real{1}, exponent)));
  Real const scaled = squares(detail::evaluate<T>(call, exec, {}, {}, tensor, factor));
  return detail::is_finite(scaled) ? std::ldexp(std::sqrt(scaled), -exponent) : unscaled;
}

}  // namespace unfray
