#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/contraction/detail/evaluate.hpp>
#include <unfray/contraction/operands.hpp>
#include <unfray/core/share_storage.hpp>
#include <vector>

// A tensor's elements, structural zeros and conjugation included, in forms that other code takes.
namespace unfray {

/// A Tensor that kernels on `Exec` can read, or a Delta.
template <class A, class Exec>
concept ReadableTensor = TensorOrDelta<A> && ContractOperand<A, Exec>;

/// Every element, on the host, in row-major order.
template <ExecutionSpace Exec, ReadableTensor<Exec> A>
std::vector<detail::ExportedScalar<A>> to_vector(Exec const& exec, A const& tensor) {
  return detail::elements_on_host("unfray::to_vector", exec, tensor);
}

template <ExecutionSpace Exec, ReadableTensor<Exec> A>
detail::ExportedScalar<A> to_scalar(Exec const& exec, A const& tensor) {
  constexpr char const* call = "unfray::to_scalar";
  for (Index const& index : tensor.indices()) {
    if (index.extent() != 1) detail::fail(call, {"the tensor must have one element, but has index ", to_string(index)});
  }
  return detail::elements_on_host(call, exec, tensor).front();
}

/// A fresh column-major matrix, as LAPACK takes it. Within `rows` and within `columns` the last index runs fastest.
template <ExecutionSpace Exec, ReadableTensor<Exec> A>
Kokkos::View<detail::ExportedScalar<A>**, Kokkos::LayoutLeft, typename Exec::memory_space> to_matrix(
    Exec const& exec, A const& tensor, Indices const& rows, Indices const& columns) {
  constexpr char const* call = "unfray::to_matrix";
  detail::Region const region(call);
  Indices order = columns;
  order.insert(order.end(), rows.begin(), rows.end());
  A const transposed = detail::with_shape(tensor, detail::transposed_shape(call, shape_of(tensor), order));
  std::int64_t const height = detail::storage_span(detail::dense_layout(call, rows).legs);
  std::int64_t const width = detail::storage_span(detail::dense_layout(call, columns).legs);
  auto const storage = detail::dense_copy(call, exec, transposed);
  using Matrix = Kokkos::View<detail::ExportedScalar<A>**, Kokkos::LayoutLeft, typename Exec::memory_space>;
  return detail::share_storage(Matrix(storage.data(), height, width), storage);
}

}  // namespace unfray
