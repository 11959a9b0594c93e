#pragma once

#include <string_view>
#include <type_traits>
#include <unfray/contraction/contract.hpp>
#include <unfray/contraction/execute.hpp>
#include <unfray/contraction/operand.hpp>
#include <unfray/contraction/signature.hpp>
#include <utility>

namespace unfray {

/// Arguments of the scalar types that a plan was made for.
template <class Scalars, class Out, class... Args>
concept PlannedTypes = std::same_as<detail::ScalarsOf<detail::ScalarOf<Out>, Args...>, Scalars>;

/// A contraction that is planned once and run on any data of the same layout, with no allocation and no fence.
/// Copies share one workspace, so they must not run at the same time.
template <ExecutionSpace Exec, class Scalars>
class ContractionPlan {
  using T = typename Scalars::Value;

 public:
  ContractionPlan(std::string_view call, Exec const& exec, detail::Network const& network, bool by_indices,
                  detail::Operands const& operands, detail::Operand const& out)
      : signature_(network, by_indices, operands, out),
        contraction_(call, exec, network, operands, out, detail::is_in_place(call, network, operands, out)) {}

  template <CoefficientOf<T> Alpha, CoefficientOf<T> Beta, class Out, EinsumOperand<Exec>... Args>
    requires OutputFor<Out, Exec, Args...> && PlannedTypes<Scalars, Out, Args...>
  void run(Exec const& exec, Scale<Alpha, Beta> const& scale, Out const& out, Args const&... arguments) const {
    constexpr char const* call = "unfray::ContractionPlan::run";
    detail::Region const region(call);
    detail::Operands const operands = detail::erase_types<Scalars>(arguments...);
    detail::Operand const target = detail::erase_type<Scalars>(out);
    signature_.check(call, operands, target);
    bool const in_place = detail::is_in_place(call, signature_.network(), operands, target);
    if (in_place && !contraction_.works_in_place()) {
      detail::fail(call, {"out overlaps an operand, which this contraction allows only if it did when it was planned"});
    }
    contraction_.run(exec, operands, target, detail::coefficient<T>(scale.alpha), detail::coefficient<T>(scale.beta),
                     in_place);
  }

  template <class Out, EinsumOperand<Exec>... Args>
    requires OutputFor<Out, Exec, Args...> && PlannedTypes<Scalars, Out, Args...>
  void run(Exec const& exec, Out const& out, Args const&... arguments) const {
    run(exec, Scale{1, 0}, out, arguments...);
  }

 private:
  detail::Signature signature_;
  detail::Contraction<Exec, Scalars> contraction_;
};

/// Plans contract_into(exec, out, arguments...), and touches no data.
template <ExecutionSpace Exec, class T, class Space, ContractOperand<Exec>... Args>
  requires OutputFor<Tensor<T, Space>, Exec, Args...>
ContractionPlan<Exec, detail::ScalarsOf<T, Args...>> plan_contract(Exec const& exec, Tensor<T, Space> const& out,
                                                                   Args const&... arguments) {
  constexpr char const* call = "unfray::plan_contract";
  detail::Region const region(call);
  using Scalars = detail::ScalarsOf<T, Args...>;
  detail::Operands const operands = detail::erase_types<Scalars>(arguments...);
  detail::Operand const target = detail::erase_type<Scalars>(out);
  return {call, exec, detail::index_network(call, operands, target), true, operands, target};
}

/// Plans einsum_into(exec, out, subscripts, arguments...), and touches no data.
template <ExecutionSpace Exec, class Out, EinsumOperand<Exec>... Args>
  requires OutputFor<Out, Exec, Args...>
ContractionPlan<Exec, detail::ScalarsOf<detail::ScalarOf<Out>, Args...>> plan_einsum(Exec const& exec, Out const& out,
                                                                                     std::string_view subscripts,
                                                                                     Args const&... arguments) {
  constexpr char const* call = "unfray::plan_einsum";
  detail::Region const region(call);
  using Scalars = detail::ScalarsOf<detail::ScalarOf<Out>, Args...>;
  detail::Operands const operands = detail::erase_types<Scalars>(arguments...);
  detail::Operand const target = detail::erase_type<Scalars>(out);
  return {call, exec, detail::einsum_network(call, subscripts, operands, target), false, operands, target};
}

}  // namespace unfray
