#pragma once

#include <gtest/gtest.h>
#include <cstdint>
#include <cstring>
#include <limits>
#include <support/errors.hpp>
#include <support/views.hpp>
#include <unfray/contraction.hpp>
#include <vector>

namespace contraction_test {

using support::Exec;
using support::fails_with;
using support::upload;
using unfray::delta;
using unfray::Index;
using unfray::Indices;
using unfray::Scale;
using unfray::Tensor;
using unfray::TensorKind;
using Complex = Kokkos::complex<double>;
using Complexes = std::vector<Complex>;
using Reals = std::vector<double>;

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// For comparisons that NaN must fail, under -ffast-math too.
template <class T = double>
support::Integers bits(std::vector<T> const& values) {
  support::Integers words(values.size() * sizeof(T) / sizeof(std::int64_t));
  std::memcpy(words.data(), values.data(), words.size() * sizeof(std::int64_t));
  return words;
}

template <class T = double>
Tensor<T> tensor(std::vector<T> const& values, Indices const& indices) {
  return unfray::row_major(upload(values), indices);
}

inline std::int64_t element_count(Indices const& indices) {
  std::int64_t count = 1;
  for (Index const& index : indices) count *= index.extent();
  return count;
}

template <class T = double>
Tensor<T> filled(T value, Indices const& indices) {
  return tensor(std::vector<T>(element_count(indices), value), indices);
}

/// 1, 2, 3 and so on, in row-major order.
template <class T = double>
Tensor<T> seq(Indices const& indices) {
  std::vector<T> values(element_count(indices));
  for (std::size_t k = 0; k < values.size(); ++k) values[k] = static_cast<T>(k + 1);
  return tensor(values, indices);
}

inline Tensor<double> diag(Reals const& values, Indices const& indices) {
  return unfray::diagonal(upload(values), indices);
}

template <class A>
auto elements(A const& tensor) {
  return unfray::to_vector(Exec{}, tensor);
}

template <class... Args>
auto contracted(Args const&... operands) {
  return elements(unfray::contract(Exec{}, operands...));
}

template <class... Args>
auto summed(std::string_view subscripts, Args const&... operands) {
  return elements(unfray::einsum(Exec{}, subscripts, operands...));
}

}  // namespace contraction_test
