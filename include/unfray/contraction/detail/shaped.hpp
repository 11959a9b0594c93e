#pragma once

#include <cstdint>
#include <unfray/contraction/detail/shape.hpp>
#include <utility>

// What the public types of tensors stand on.
namespace unfray::detail {

/// What a Tensor and a Delta have in common.
class Shaped {
 public:
  Indices const& indices() const { return shape_.indices; }
  int rank() const { return shape_.layout.legs.size(); }
  TensorKind kind() const { return shape_.layout.kind; }

 protected:
  explicit Shaped(Shape shape) : shape_(std::move(shape)) {}

 private:
  friend Shape const& shape_of(Shaped const& tensor) { return tensor.shape_; }

  Shape shape_;
};

/// The library's way to the private constructors of tensors and plans.
struct TensorAccess {
  template <class Made, class... Args>
  static Made make(Args&&... arguments) {
    return Made(std::forward<Args>(arguments)...);
  }
};

/// The same storage, from `offset` on, under another shape.
template <class A>
A with_shape(A const& tensor, Shape shape, [[maybe_unused]] std::int64_t offset = 0) {
  if constexpr (requires { tensor.storage(); }) {
    return TensorAccess::make<A>(std::move(shape), tensor.storage(), offset);
  } else {
    return TensorAccess::make<A>(std::move(shape));
  }
}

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
struct PointerChain<T, 0> : std::type_identity<T> {};

}  // namespace unfray::detail
