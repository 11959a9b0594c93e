#pragma once

#include <string_view>
#include <type_traits>
#include <unfray/contraction/execute.hpp>
#include <unfray/contraction/network.hpp>
#include <unfray/contraction/operand.hpp>
#include <unfray/contraction/tensor.hpp>
#include <unfray/core/allocation.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/core/touch_pages.hpp>
#include <utility>

namespace unfray {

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

namespace detail {

template <class T, class Exec>
using FreshTensor = Tensor<T, typename Exec::memory_space>;

template <class Scalars, class Exec>
FreshTensor<typename Scalars::Value, Exec> evaluate(std::string_view call, Exec const& exec, Network const& network,
                                                    Operands const& operands, Shape shape) {
  using T = typename Scalars::Value;
  auto const storage =
      allocate<Array<T, Exec>>(call, "unfray::contraction::result", exec, storage_span(shape.layout.legs));
  Operand const out{shape.layout, nullptr, storage.data(), 0, sizeof(T)};
  Contraction<Exec, Scalars> const contraction(call, exec, network, operands, out, false);
  touch_pages(exec, storage.data(), static_cast<std::int64_t>(storage.size() * sizeof(T)));
  contraction.run(exec, operands, out, 1, 0, false);
  return {std::move(shape), storage, std::in_place};
}

template <class Scalars, class Exec, class T>
void evaluate_into(std::string_view call, Exec const& exec, Network const& network, Operands const& operands,
                   Operand const& out, T const& alpha, T const& beta) {
  bool const in_place = is_in_place(call, network, operands, out);
  Contraction<Exec, Scalars>(call, exec, network, operands, out, in_place)
      .run(exec, operands, out, alpha, beta, in_place);
}

template <class Exec, class Out, class T, class... Args>
void contract_into(char const* call, Exec const& exec, Out const& out, T alpha, T beta, Args const&... arguments) {
  Region const region(call);
  using Scalars = ScalarsOf<T, Args...>;
  Operands const operands = erase_types<Scalars>(arguments...);
  Operand const target = erase_type<Scalars>(out);
  evaluate_into<Scalars>(call, exec, index_network(call, operands, target), operands, target, alpha, beta);
}

}  // namespace detail

/// Sums the product of the operands over each index that two of them share. The result has the other indices, in order.
template <class Named = void, ExecutionSpace Exec, ContractOperand<Exec>... Args>
  requires HoldsProductOf<detail::ResultScalar<Named, Args...>, Args...>
detail::FreshTensor<detail::ResultScalar<Named, Args...>, Exec> contract(Exec const& exec, Args const&... arguments) {
  constexpr char const* call = "unfray::contract";
  detail::Region const region(call);
  using Scalars = detail::ScalarsOf<detail::ResultScalar<Named, Args...>, Args...>;
  detail::Operands const operands = detail::erase_types<Scalars>(arguments...);
  Indices free;
  detail::Network const network = detail::index_network(call, operands, free);
  return detail::evaluate<Scalars>(call, exec, network, operands,
                                   {std::move(free), detail::result_layout(call, network, operands)});
}

template <ExecutionSpace Exec, class T, class Space, CoefficientOf<T> Alpha, CoefficientOf<T> Beta,
          ContractOperand<Exec>... Args>
  requires OutputFor<Tensor<T, Space>, Exec, Args...>
void contract_into(Exec const& exec, Scale<Alpha, Beta> const& scale, Tensor<T, Space> const& out,
                   Args const&... arguments) {
  detail::contract_into("unfray::contract_into", exec, out, detail::coefficient<T>(scale.alpha),
                        detail::coefficient<T>(scale.beta), arguments...);
}

template <ExecutionSpace Exec, class T, class Space, ContractOperand<Exec>... Args>
  requires OutputFor<Tensor<T, Space>, Exec, Args...>
void contract_into(Exec const& exec, Tensor<T, Space> const& out, Args const&... arguments) {
  unfray::contract_into(exec, Scale{1, 0}, out, arguments...);
}

/// Multiplies `tensor` in place by all the weights, in one pass.
template <ExecutionSpace Exec, class T, class Space, WeightsOperand<Exec>... Args>
  requires OutputFor<Tensor<T, Space>, Exec, Args...>
void scale(Exec const& exec, Tensor<T, Space> const& tensor, Args const&... weights) {
  detail::contract_into("unfray::scale", exec, tensor, T(1), T(0), tensor, weights...);
}

/// NumPy's einsum, in which the output may also repeat a label. The result has fresh indices and fresh storage.
template <class Named = void, ExecutionSpace Exec, EinsumOperand<Exec>... Args>
  requires HoldsProductOf<detail::ResultScalar<Named, Args...>, Args...>
detail::FreshTensor<detail::ResultScalar<Named, Args...>, Exec> einsum(Exec const& exec, std::string_view subscripts,
                                                                       Args const&... arguments) {
  constexpr char const* call = "unfray::einsum";
  detail::Region const region(call);
  using Scalars = detail::ScalarsOf<detail::ResultScalar<Named, Args...>, Args...>;
  detail::Operands const operands = detail::erase_types<Scalars>(arguments...);
  Indices fresh;
  detail::Network const network = detail::einsum_network(call, subscripts, operands, fresh);
  return detail::evaluate<Scalars>(call, exec, network, operands,
                                   {std::move(fresh), detail::result_layout(call, network, operands)});
}

template <ExecutionSpace Exec, class Alpha, class Beta, class Out, EinsumOperand<Exec>... Args>
  requires OutputFor<Out, Exec, Args...> && CoefficientOf<Alpha, detail::ScalarOf<Out>> &&
           CoefficientOf<Beta, detail::ScalarOf<Out>>
void einsum_into(Exec const& exec, Scale<Alpha, Beta> const& scale, Out const& out, std::string_view subscripts,
                 Args const&... arguments) {
  constexpr char const* call = "unfray::einsum_into";
  detail::Region const region(call);
  using T = detail::ScalarOf<Out>;
  using Scalars = detail::ScalarsOf<T, Args...>;
  detail::Operands const operands = detail::erase_types<Scalars>(arguments...);
  detail::Operand const target = detail::erase_type<Scalars>(out);
  detail::evaluate_into<Scalars>(call, exec, detail::einsum_network(call, subscripts, operands, target), operands,
                                 target, detail::coefficient<T>(scale.alpha), detail::coefficient<T>(scale.beta));
}

template <ExecutionSpace Exec, class Out, EinsumOperand<Exec>... Args>
  requires OutputFor<Out, Exec, Args...>
void einsum_into(Exec const& exec, Out const& out, std::string_view subscripts, Args const&... arguments) {
  unfray::einsum_into(exec, Scale{1, 0}, out, subscripts, arguments...);
}

}  // namespace unfray
