#pragma once

#include <type_traits>
#include <unfray/contraction/to_vector.hpp>

// One element of a tensor, from the host. Each call waits for `exec`; kernels use Tensor::view.
namespace unfray {

template <ExecutionSpace Exec, ReadableTensor<Exec> A>
detail::ExportedScalar<A> element(Exec const& exec, A const& tensor, IndexValues const& at) {
  using T = detail::ExportedScalar<A>;
  constexpr char const* call = "unfray::element";
  detail::Region const region(call);
  std::int64_t const offset = detail::element_offset(call, shape_of(tensor), at);
  T value = offset < 0 ? 0 : 1;
  if constexpr (!std::is_same_v<A, Delta>) {
    if (offset >= 0 && tensor.kind() != TensorKind::delta) value = detail::read_on_host(exec, tensor.storage(), offset);
  }
  return detail::conjugated_if(shape_of(tensor).layout.conjugated, value);
}

/// The element must be one that the tensor stores.
template <ExecutionSpace Exec, class T, class Space, CoefficientOf<T> Value>
  requires OutputFor<Tensor<T, Space>, Exec>
void set_element(Exec const& exec, Tensor<T, Space> const& tensor, IndexValues const& at, Value const& value) {
  constexpr char const* call = "unfray::set_element";
  detail::Region const region(call);
  std::int64_t const offset = detail::element_offset(call, shape_of(tensor), at);
  if (offset < 0 || tensor.kind() == TensorKind::delta) {
    detail::fail(call, {"the element must be stored, but lies in a delta or off a diagonal"});
  }
  T const stored = detail::conjugated_if(shape_of(tensor).layout.conjugated, detail::coefficient<T>(value));
  detail::copy_from_host<Space>(exec, tensor.storage().data() + offset, &stored, 1);
}

}  // namespace unfray
