#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <new>
#include <string_view>
#include <type_traits>
#include <unfray/contraction/contract.hpp>
#include <unfray/contraction/tensor.hpp>
#include <unfray/core/share_storage.hpp>
#include <unfray/core/transfer.hpp>
#include <vector>

// A tensor's elements, structural zeros and conjugation included, in forms that other code takes.
namespace unfray {

/// A Tensor that kernels on `Exec` can read, or a Delta.
template <class A, class Exec>
concept ReadableTensor = TensorOrDelta<A> && ContractOperand<A, Exec>;

namespace detail {

template <class A>
using ExportedScalar = ResultScalar<void, A>;

/// Fresh, dense and row-major.
template <class Exec, class A>
Array<ExportedScalar<A>, Exec> dense_copy(std::string_view call, Exec const& exec, A const& tensor) {
  using Scalars = ScalarsOf<ExportedScalar<A>>;
  Operands const operands = erase_types<Scalars>(tensor);
  Shape shape;
  Network const network = index_network(call, operands, shape.indices);
  shape.layout = dense_layout(call, shape.indices);
  return evaluate<Scalars>(call, exec, network, operands, std::move(shape)).storage();
}

template <class Exec, class Storage>
std::vector<typename Storage::non_const_value_type> download(std::string_view call, Exec const& exec,
                                                             Storage const& storage) {
  std::vector<typename Storage::non_const_value_type> values;
  try {
    values.resize(storage.size());
  } catch (std::bad_alloc const&) {
    fail(call, {"out of memory: the host has no room for ", storage.size(), " elements"});
  }
  copy_to_host<typename Storage::memory_space>(exec, values.data(), storage.data(), std::ssize(values));
  return values;
}

template <class Exec, class A>
std::vector<ExportedScalar<A>> elements_on_host(char const* call, Exec const& exec, A const& tensor) {
  Region const region(call);
  if constexpr (!std::is_same_v<A, Delta>) {
    if (is_plain(tensor.shape().layout, Major::row)) return detail::download(call, exec, tensor.storage());
  }
  return detail::download(call, exec, dense_copy(call, exec, tensor));
}

}  // namespace detail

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
  A const transposed = tensor.with_shape(detail::transposed_shape(call, tensor.shape(), order));
  std::int64_t const height = detail::storage_span(detail::dense_layout(call, rows).legs);
  std::int64_t const width = detail::storage_span(detail::dense_layout(call, columns).legs);
  auto const storage = detail::dense_copy(call, exec, transposed);
  using Matrix = Kokkos::View<detail::ExportedScalar<A>**, Kokkos::LayoutLeft, typename Exec::memory_space>;
  return detail::share_storage(Matrix(storage.data(), height, width), storage);
}

}  // namespace unfray
