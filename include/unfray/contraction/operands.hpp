#pragma once

#include <concepts>
#include <type_traits>
#include <unfray/contraction/detail/operand.hpp>

// What may be an operand, an output or a coefficient.
namespace unfray {

/// A View, Tensor, Delta or Weights, or a std::vector of one of these, that kernels on `Exec` can read.
template <class A, class Exec>
concept EinsumOperand = requires { typename detail::ScalarOf<A>; } &&
                        (std::is_void_v<detail::ScalarOf<A>> || ReachableFrom<detail::OperandTraits<A>, Exec>);

/// The same but for Views, which have no indices.
template <class A, class Exec>
concept ContractOperand = EinsumOperand<A, Exec> && detail::OperandTraits<A>::has_indices;

template <class A, class Exec>
concept WeightsOperand = EinsumOperand<A, Exec> && detail::is_weights<A>;

/// Products of these operands lose nothing as a T.
template <class T, class... Args>
concept HoldsProductOf =
    TensorScalar<T> && (std::same_as<typename detail::Promotion<T, detail::ScalarOf<Args>>::type, T> && ...);

/// A View or Tensor that kernels on `Exec` can write, of a type that holds the products of `Args`.
template <class Out, class Exec, class... Args>
concept OutputFor =
    EinsumOperand<Out, Exec> && detail::OperandTraits<Out>::is_output && HoldsProductOf<detail::ScalarOf<Out>, Args...>;

/// out = alpha * result + beta * out. Where beta is 0, out is never read.
template <class Alpha, class Beta = int>
struct Scale {
  Alpha alpha;
  Beta beta = 0;
};

template <class Alpha, class Beta>
Scale(Alpha, Beta) -> Scale<Alpha, Beta>;

template <class Alpha>
Scale(Alpha) -> Scale<Alpha>;

/// A number that keeps its meaning as a T: no fraction for an integer, and no imaginary part for a real.
template <class Number, class T>
concept CoefficientOf = std::integral<Number> || (std::floating_point<Number> && !std::integral<T>) ||
                        (detail::is_complex<T> && requires(Number number) { number.imag(); });

}  // namespace unfray
