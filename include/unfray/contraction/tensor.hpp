#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <type_traits>
#include <unfray/contraction/detail/scalar.hpp>
#include <unfray/contraction/detail/shaped.hpp>
#include <unfray/core/concepts.hpp>
#include <unfray/core/error.hpp>
#include <unfray/core/share_storage.hpp>
#include <utility>

namespace unfray {

/// What a tensor may hold, const or not.
template <class T>
concept TensorScalar = Integer<T> || std::same_as<detail::RealOf<std::remove_const_t<T>>, float> ||
                       std::same_as<detail::RealOf<std::remove_const_t<T>>, double>;

template <class T>
concept TensorView = AnyView<T> && TensorScalar<typename T::value_type>;

/// 1 where all its indices are equal and below the least of their extents. It has no storage and no scalar type.
class Delta : public detail::Shaped {
  friend struct detail::TensorAccess;
  explicit Delta(detail::Shape shape) : Shaped(std::move(shape)) {}
};

/// Indices over flat storage with run-time strides. Copies share the storage, as those of a View do.
template <TensorScalar T, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class Tensor : public detail::Shaped {
 public:
  using value_type = T;
  using memory_space = MemorySpace;
  using Storage = Kokkos::View<T*, MemorySpace>;

  /// The scalar 1, without storage. So is a tensor that was moved from.
  Tensor() : Shaped(detail::delta_shape({})) {}

  /// A delta, still without storage, so that one list can hold every kind of operand.
  Tensor(Delta const& delta) : Shaped(shape_of(delta)) {}

  template <TensorView View>
    requires std::convertible_to<typename View::value_type*, T*> &&
             (bool(Kokkos::SpaceAccessibility<MemorySpace, typename View::memory_space>::assignable))
  Tensor(View const& view, Indices indices)
      : Tensor(detail::view_shape(detail::layout_of(view).legs, std::move(indices)), view) {}

  template <class Other>
    requires std::same_as<Other const, T>
  Tensor(Tensor<Other, MemorySpace> const& other) : Shaped(shape_of(other)), storage_(other.storage()) {}

  /// From the first stored element to the last, with any gaps between, and never conjugated.
  Storage const& storage() const { return storage_; }

  /// The same elements as a View that shares their storage. LayoutLeft and LayoutRight need the strides to match.
  template <int Rank, class Layout = Kokkos::LayoutStride>
    requires(Rank >= 0 && Rank <= 8)
  Kokkos::View<typename detail::PointerChain<T, Rank>::type, Layout, MemorySpace> view() const {
    using View = Kokkos::View<typename detail::PointerChain<T, Rank>::type, Layout, MemorySpace>;
    constexpr bool is_strided = std::is_same_v<Layout, Kokkos::LayoutStride>;
    auto const major = std::is_same_v<Layout, Kokkos::LayoutLeft> ? detail::Major::column : detail::Major::row;
    detail::check_viewable(shape_of(*this).layout, Rank, is_strided ? nullptr : &major);
    Layout layout;
    for (int axis = 0; axis < Rank; ++axis) {
      layout.dimension[axis] = shape_of(*this).layout.legs[axis].extent;
      if constexpr (is_strided) layout.stride[axis] = shape_of(*this).layout.legs[axis].stride;
    }
    return detail::share_storage(View(storage_.data(), layout), storage_);
  }

 private:
  friend struct detail::TensorAccess;

  template <TensorView View>
  Tensor(detail::Shape shape, View const& owner, std::int64_t offset = 0) : Shaped(std::move(shape)) {
    if (kind() == TensorKind::delta) return;
    Storage const flat(owner.data() + offset,
                       static_cast<std::size_t>(detail::storage_span(shape_of(*this).layout.legs)));
    storage_ = detail::share_storage(flat, owner);
  }

  /// `storage` spans exactly what `shape` needs.
  Tensor(detail::Shape shape, Storage const& storage, std::in_place_t /*as_it_is*/)
      : Shaped(std::move(shape)), storage_(storage) {}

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
  return detail::TensorAccess::make<TensorOver<View>>(
      detail::flat_shape("unfray::row_major", leg, std::move(indices), detail::Major::row), flat);
}

template <TensorView View>
  requires RankOneView<View>
TensorOver<View> column_major(View const& flat, Indices indices) {
  detail::Leg const leg = detail::layout_of(flat).legs[0];
  return detail::TensorAccess::make<TensorOver<View>>(
      detail::flat_shape("unfray::column_major", leg, std::move(indices), detail::Major::column), flat);
}

/// values(k) where all indices are k, and a structural zero elsewhere.
template <TensorView View>
  requires RankOneView<View>
TensorOver<View> diagonal(View const& values, Indices indices) {
  return detail::TensorAccess::make<TensorOver<View>>(
      detail::diagonal_shape(detail::layout_of(values).legs[0], std::move(indices)), values);
}

inline Delta delta(Indices indices) {
  return detail::TensorAccess::make<Delta>(detail::delta_shape(std::move(indices)));
}

template <std::same_as<Index>... More>
Delta delta(Index const& first, More const&... more) {
  return unfray::delta(Indices{first, more...});
}

// These return the same storage under other indices.

template <TensorOrDelta A>
A prime(A const& tensor, Indices const& which, int levels = 1) {
  return detail::with_shape(tensor, detail::primed_shape(shape_of(tensor), which, levels));
}

template <TensorOrDelta A>
A prime(A const& tensor) {
  return unfray::prime(tensor, tensor.indices());
}

template <TensorOrDelta A>
A relabel(A const& tensor, Indices const& from, Indices const& to) {
  return detail::with_shape(tensor, detail::relabelled_shape(shape_of(tensor), from, to));
}

template <TensorOrDelta A>
A transpose(A const& tensor, Indices const& order) {
  return detail::with_shape(tensor, detail::transposed_shape("unfray::transpose", shape_of(tensor), order));
}

/// The elements where all of `which` are equal. Of those indices only the first of least extent remains.
template <TensorOrDelta A>
A take_diagonal(A const& tensor, Indices const& which) {
  return detail::with_shape(tensor, detail::diagonal_of_shape(shape_of(tensor), which));
}

template <class T, class MemorySpace>
Tensor<T, MemorySpace> conj(Tensor<T, MemorySpace> const& tensor) {
  detail::Shape shape = shape_of(tensor);
  shape.layout.conjugated = detail::is_complex<std::remove_const_t<T>> && !shape.layout.conjugated;
  return detail::with_shape(tensor, std::move(shape));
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
  return {detail::with_shape(values, detail::weights_shape(shape_of(values).layout, index))};
}

template <TensorView View>
  requires RankOneView<View>
Weights<typename View::value_type, typename View::memory_space> weights(View const& values, Index const& index) {
  return {
      detail::TensorAccess::make<TensorOver<View>>(detail::weights_shape(detail::layout_of(values), index), values)};
}

}  // namespace unfray
