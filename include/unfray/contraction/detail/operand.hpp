#pragma once

#include <type_traits>
#include <unfray/contraction/detail/network.hpp>
#include <unfray/contraction/detail/scalar.hpp>
#include <unfray/contraction/tensor.hpp>
#include <unfray/core/concepts.hpp>
#include <vector>

// How an operand or an output loses its type on the way to the planner.
namespace unfray::detail {

template <class T, class Space, bool HasIndices, bool IsSingle>
struct OperandTraitsBase {
  using Scalar = std::remove_const_t<T>;
  using memory_space = Space;
  static constexpr bool has_indices = HasIndices;
  static constexpr bool is_output = IsSingle && !std::is_const_v<T>;
};

template <class A>
struct OperandTraits {};

template <>
struct OperandTraits<Delta> : OperandTraitsBase<void, void, true, false> {};

template <class T, class Space>
struct OperandTraits<Tensor<T, Space>> : OperandTraitsBase<T, Space, true, true> {};

template <class T, class Space>
struct OperandTraits<Weights<T, Space>> : OperandTraitsBase<T, Space, true, false> {};

template <TensorView View>
struct OperandTraits<View> : OperandTraitsBase<typename View::value_type, typename View::memory_space, false, true> {};

template <class A>
struct OperandTraits<std::vector<A>> : OperandTraits<A> {
  static constexpr bool is_output = false;
};

template <class A>
using ScalarOf = typename OperandTraits<A>::Scalar;

template <class A>
inline constexpr bool is_weights = false;

template <class T, class Space>
inline constexpr bool is_weights<Weights<T, Space>> = true;

template <class A>
inline constexpr bool is_weights<std::vector<A>> = is_weights<A>;

/// The type that the caller names, or else that of the operands' product, or else double.
template <class Named, class... Args>
using ResultScalar = typename Promotion<
    std::conditional_t<std::is_void_v<Named>, typename Promotion<ScalarOf<Args>...>::type, Named>,
    std::conditional_t<(std::is_void_v<Named> && ... && std::is_void_v<ScalarOf<Args>>), double, void>>::type;

template <class T, class... Args>
using ScalarsOf = ScalarsFor<T, ScalarOf<Args>...>;

template <class Scalars, class A>
Operand erase_type(A const& argument) {
  using T = ScalarOf<A>;
  if constexpr (is_weights<A>) {
    Operand operand = erase_type<Scalars>(argument.tensor);
    operand.is_weights = true;
    return operand;
  } else if constexpr (AnyView<A>) {
    // Kokkos 4's span() is too small where strides interleave.
    Operand operand{layout_of(argument), nullptr, argument.data(), 0, Scalars::template code_of<T>(), sizeof(T)};
    operand.bytes = storage_span(operand.layout.legs) * operand.item_bytes;
    return operand;
  } else if constexpr (std::is_void_v<T>) {
    return {shape_of(argument).layout, &argument.indices()};
  } else {
    return {shape_of(argument).layout,      &argument.indices(),
            argument.storage().data(),      static_cast<std::int64_t>(argument.storage().span() * sizeof(T)),
            Scalars::template code_of<T>(), sizeof(T)};
  }
}

template <class Scalars, class A>
void append_operands(Operands& operands, A const& argument) {
  operands.push_back(erase_type<Scalars>(argument));
}

template <class Scalars, class A>
void append_operands(Operands& operands, std::vector<A> const& arguments) {
  for (A const& argument : arguments) append_operands<Scalars>(operands, argument);
}

template <class Scalars, class... Args>
Operands erase_types(Args const&... arguments) {
  Operands operands;
  operands.reserve(sizeof...(Args));
  (append_operands<Scalars>(operands, arguments), ...);
  return operands;
}

}  // namespace unfray::detail
