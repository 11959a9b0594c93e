#pragma once

#include <unfray/contraction/detail/evaluate.hpp>
#include <unfray/contraction/operands.hpp>

namespace unfray {

/// Sums the product of the operands over each index that two of them share. The result is a Tensor with the other
/// indices, in order.
template <class Named = void, ExecutionSpace Exec, ContractOperand<Exec>... Args>
  requires HoldsProductOf<detail::ResultScalar<Named, Args...>, Args...>
auto contract(Exec const& exec, PlanOptions const& options, Args const&... arguments) {
  return detail::evaluate<detail::ResultScalar<Named, Args...>>("unfray::contract", exec, options, {}, arguments...);
}

template <class Named = void, ExecutionSpace Exec, ContractOperand<Exec>... Args>
  requires HoldsProductOf<detail::ResultScalar<Named, Args...>, Args...>
auto contract(Exec const& exec, Args const&... arguments) {
  return unfray::contract<Named>(exec, PlanOptions{}, arguments...);
}

template <ExecutionSpace Exec, class T, class Space, CoefficientOf<T> Alpha, CoefficientOf<T> Beta,
          ContractOperand<Exec>... Args>
  requires OutputFor<Tensor<T, Space>, Exec, Args...>
void contract_into(Exec const& exec, PlanOptions const& options, Scale<Alpha, Beta> const& scale,
                   Tensor<T, Space> const& out, Args const&... arguments) {
  detail::evaluate_into("unfray::contract_into", exec, options, scale, out, {}, arguments...);
}

template <ExecutionSpace Exec, class T, class Space, CoefficientOf<T> Alpha, CoefficientOf<T> Beta,
          ContractOperand<Exec>... Args>
  requires OutputFor<Tensor<T, Space>, Exec, Args...>
void contract_into(Exec const& exec, Scale<Alpha, Beta> const& scale, Tensor<T, Space> const& out,
                   Args const&... arguments) {
  unfray::contract_into(exec, PlanOptions{}, scale, out, arguments...);
}

template <ExecutionSpace Exec, class T, class Space, ContractOperand<Exec>... Args>
  requires OutputFor<Tensor<T, Space>, Exec, Args...>
void contract_into(Exec const& exec, PlanOptions const& options, Tensor<T, Space> const& out,
                   Args const&... arguments) {
  unfray::contract_into(exec, options, Scale{1, 0}, out, arguments...);
}

template <ExecutionSpace Exec, class T, class Space, ContractOperand<Exec>... Args>
  requires OutputFor<Tensor<T, Space>, Exec, Args...>
void contract_into(Exec const& exec, Tensor<T, Space> const& out, Args const&... arguments) {
  unfray::contract_into(exec, PlanOptions{}, out, arguments...);
}

/// Multiplies `tensor` in place by all the weights, in one pass.
template <ExecutionSpace Exec, class T, class Space, WeightsOperand<Exec>... Args>
  requires OutputFor<Tensor<T, Space>, Exec, Args...>
void scale(Exec const& exec, Tensor<T, Space> const& tensor, Args const&... weights) {
  detail::evaluate_into("unfray::scale", exec, {}, Scale{1, 0}, tensor, {}, tensor, weights...);
}

}  // namespace unfray
