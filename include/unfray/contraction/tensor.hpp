#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <type_traits>
#include <unfray/contraction/scalar.hpp>
#include <unfray/contraction/shape.hpp>
#include <unfray/core/concepts.hpp>
#include <unfray/core/error.hpp>
#include <unfray/core/share_storage.hpp>
#include <utility>

namespace unfray {

template <class T>
concept TensorView = AnyView<T> && TensorScalar<typename T::value_type>;

namespace detail {

template <class View>
Layout layout_of(View const& view) {
  Layout layout;
  if constexpr (View::rank() > 0) {
    for (int axis = 0; axis < static_cast<int>(View::rank()); ++axis) {
      auto const extent = static_cast<std::int64_t>(view.extent(axis));
      layout.legs.push_back({extent, extent, static_cast<std::int64_t>(view.stride(axis)), axis});
    }
  }
  return layout;
}

template <class T, int Rank>
struct PointerChain : PointerChain<T*, Rank - 1> {};

template <class T>
struct PointerChain<T, 0> {
  using type = T;
};

/// What a Tensor and a Delta have in common.
class Shaped {
 public:
  Indices const& indices() const { return shape_.indices; }
  int rank() const { return shape_.layout.legs.size(); }
  TensorKind kind() const { return shape_.layout.kind; }
  Shape const& shape() const { return shape_; }

 protected:
  explicit Shaped(Shape shape) : shape_(std::move(shape)) {}

 private:
  Shape shape_;
};

}  // namespace detail

/// 1 where all its indices are equal and below the least of their extents. It has no storage and no scalar type.
class Delta : public detail::Shaped {
 public:
  explicit Delta(detail::Shape shape) : Shaped(std::move(shape)) {}

  Delta with_shape(detail::Shape shape) const { return Delta(std::move(shape)); }
};

/// Indices over flat storage with run-time strides. Copies share the storage, as those of a View do.
template <TensorScalar T, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class Tensor : public detail::Shaped {
 public:
  using value_type = T;
  using memory_space = MemorySpace;
  using Storage = Kokkos::View<T*, MemorySpace>;

  /// The scalar 1, without storage.
  Tensor() : Shaped(detail::delta_shape({})) {}

  /// A delta, still without storage, so that one list can hold every kind of operand.
  Tensor(Delta const& delta) : Shaped(delta.shape()) {}

  template <TensorView View>
    requires std::convertible_to<typename View::value_type*, T*> &&
             (bool(Kokkos::SpaceAccessibility<MemorySpace, typename View::memory_space>::assignable))
  Tensor(View const& view, Indices indices)
      : Tensor(detail::view_shape(detail::layout_of(view).legs, std::move(indices)), view) {}

  template <class Other>
    requires std::same_as<Other const, T>
  Tensor(Tensor<Other, MemorySpace> const& other) : Shaped(other.shape()), storage_(other.storage()) {}

  template <TensorView View>
  Tensor(detail::Shape shape, View const& owner) : Shaped(std::move(shape)) {
    if (kind() == TensorKind::delta) return;
    Storage const flat(owner.data(), static_cast<std::size_t>(detail::storage_span(this->shape().layout.legs)));
    storage_ = detail::share_storage(flat, owner);
  }

  /// `storage` spans exactly what `shape` needs.
  Tensor(detail::Shape shape, Storage const& storage, std::in_place_t /*as_it_is*/)
      : Shaped(std::move(shape)), storage_(storage) {}

  /// From the first stored element to the last, with any gaps between, and never conjugated.
  Storage const& storage() const { return storage_; }

  /// The same elements as a View that shares their storage. LayoutLeft and LayoutRight need the strides to match.
  template <int Rank, class Layout = Kokkos::LayoutStride>
    requires(Rank >= 0 && Rank <= 8)
  Kokkos::View<typename detail::PointerChain<T, Rank>::type, Layout, MemorySpace> view() const {
    using View = Kokkos::View<typename detail::PointerChain<T, Rank>::type, Layout, MemorySpace>;
    constexpr bool is_strided = std::is_same_v<Layout, Kokkos::LayoutStride>;
    auto const major = std::is_same_v<Layout, Kokkos::LayoutLeft> ? detail::Major::column : detail::Major::row;
    detail::check_viewable(shape().layout, Rank, is_strided ? nullptr : &major);
    Layout layout;
    for (int axis = 0; axis < Rank; ++axis) {
      layout.dimension[axis] = shape().layout.legs[axis].extent;
      if constexpr (is_strided) layout.stride[axis] = shape().layout.legs[axis].stride;
    }
    return detail::share_storage(View(storage_.data(), layout), storage_);
  }

  Tensor with_shape(detail::Shape shape) const { return Tensor(std::move(shape), storage_); }

 private:
  Storage storage_;
};

template <TensorView View>
Tensor(View const&, Indices) -> Tensor<typename View::value_type, typename View::memory_space>;

template <TensorView View>
using TensorOver = Tensor<typename View::value_type, typename View::memory_space>;

template <class T>
concept TensorOrDelta = std::derived_from<T, detail::Shaped>;

template <TensorView View>
  requires RankOneView<View>
TensorOver<View> row_major(View const& flat, Indices indices) {
  detail::Leg const leg = detail::layout_of(flat).legs[0];
  return {detail::flat_shape("unfray::row_major", leg, std::move(indices), detail::Major::row), flat};
}

template <TensorView View>
  requires RankOneView<View>
TensorOver<View> column_major(View const& flat, Indices indices) {
  detail::Leg const leg = detail::layout_of(flat).legs[0];
  return {detail::flat_shape("unfray::column_major", leg, std::move(indices), detail::Major::column), flat};
}

/// values(k) where all indices are k, and a structural zero elsewhere.
template <TensorView View>
  requires RankOneView<View>
TensorOver<View> diagonal(View const& values, Indices indices) {
  return {detail::diagonal_shape(detail::layout_of(values).legs[0], std::move(indices)), values};
}

inline Delta delta(Indices indices) { return Delta(detail::delta_shape(std::move(indices))); }

template <std::same_as<Index>... More>
Delta delta(Index const& first, More const&... more) {
  return unfray::delta(Indices{first, more...});
}

// These return the same storage under other indices.

template <TensorOrDelta A>
A prime(A const& tensor, Indices const& which, int levels = 1) {
  return tensor.with_shape(detail::primed_shape(tensor.shape(), which, levels));
}

template <TensorOrDelta A>
A prime(A const& tensor) {
  return unfray::prime(tensor, tensor.indices());
}

template <TensorOrDelta A>
A relabel(A const& tensor, Indices const& from, Indices const& to) {
  return tensor.with_shape(detail::relabelled_shape(tensor.shape(), from, to));
}

template <TensorOrDelta A>
A transpose(A const& tensor, Indices const& order) {
  return tensor.with_shape(detail::transposed_shape("unfray::transpose", tensor.shape(), order));
}

/// The elements where all of `which` are equal. Of those indices only the first of least extent remains.
template <TensorOrDelta A>
A take_diagonal(A const& tensor, Indices const& which) {
  return tensor.with_shape(detail::diagonal_of_shape(tensor.shape(), which));
}

template <class T, class MemorySpace>
Tensor<T, MemorySpace> conj(Tensor<T, MemorySpace> const& tensor) {
  detail::Shape shape = tensor.shape();
  shape.layout.conjugated = detail::is_complex<std::remove_const_t<T>> && !shape.layout.conjugated;
  return tensor.with_shape(std::move(shape));
}

inline Delta conj(Delta const& delta) { return delta; }

/// An operand that multiplies along indices of other operands, and neither sums nor adds any.
template <class T, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
struct Weights {
  Tensor<T, MemorySpace> tensor;
};

template <class T, class MemorySpace>
Weights<T, MemorySpace> weights(Tensor<T, MemorySpace> const& tensor) {
  return {tensor};
}

/// `values` is a vector or a diagonal, whose own indices do not matter.
template <class T, class MemorySpace>
Weights<T, MemorySpace> weights(Tensor<T, MemorySpace> const& values, Index const& index) {
  return {values.with_shape(detail::weights_shape(values.shape().layout, index))};
}

template <TensorView View>
  requires RankOneView<View>
Weights<typename View::value_type, typename View::memory_space> weights(View const& values, Index const& index) {
  return {{detail::weights_shape(detail::layout_of(values), index), values}};
}

}  // namespace unfray
