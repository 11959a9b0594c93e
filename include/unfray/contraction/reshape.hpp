#pragma once

#include <cstdint>
#include <unfray/contraction/to_vector.hpp>

// Parts of an index, and several indices as one. Of several indices the last runs fastest.
namespace unfray {

/// The same storage, where `part` stands for part.extent() values of `index`, from `first` on.
template <TensorOrDelta A>
A slice(A const& tensor, Index const& index, Index const& part, std::int64_t first = 0) {
  std::int64_t offset = 0;
  detail::Shape shape = detail::sliced_shape(shape_of(tensor), index, part, first, offset);
  return detail::with_shape(tensor, std::move(shape), offset);
}

/// The same storage, with `parts` in place of `index`.
template <class T, class Space>
Tensor<T, Space> split(Tensor<T, Space> const& tensor, Index const& index, Indices const& parts) {
  return detail::with_shape(tensor, detail::split_shape("unfray::split", shape_of(tensor), index, parts));
}

/// A fresh, dense tensor without `parts`, and with `whole` in place of the first of them.
template <ExecutionSpace Exec, ReadableTensor<Exec> A>
auto combine(Exec const& exec, A const& tensor, Indices const& parts, Index const& whole) {
  constexpr char const* call = "unfray::combine";
  detail::Region const region(call);
  Indices combined;
  A const ordered = detail::with_shape(tensor, detail::shape_to_combine(shape_of(tensor), parts, whole, combined));
  return unfray::row_major(detail::dense_copy(call, exec, ordered), std::move(combined));
}

/// The storage of any matrix as a tensor: the inverse of to_matrix.
template <TensorView View>
  requires(View::rank() == 2)
TensorOver<View> from_matrix(View const& matrix, Indices const& rows, Indices const& columns) {
  return detail::TensorAccess::make<TensorOver<View>>(detail::matrix_shape(detail::layout_of(matrix), rows, columns),
                                                      matrix);
}

}  // namespace unfray
