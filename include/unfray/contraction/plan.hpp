#pragma once

#include <memory>
#include <string_view>
#include <unfray/contraction/detail/evaluate.hpp>
#include <unfray/contraction/detail/signature.hpp>
#include <unfray/contraction/operands.hpp>

namespace unfray {

/// Arguments of the scalar types that a plan was made for.
template <class Scalars, class Out, class... Args>
concept PlannedTypes = std::same_as<detail::ScalarsOf<detail::ScalarOf<Out>, Args...>, Scalars>;

/// A contraction that is planned once and run on any data of the same layout. It keeps a workspace for each instance
/// that runs it, so any number of host threads may share it.
template <ExecutionSpace Exec, class Scalars>
class ContractionPlan {
  using T = typename Scalars::Value;

 public:
  template <CoefficientOf<T> Alpha, CoefficientOf<T> Beta, class Out, EinsumOperand<Exec>... Args>
    requires OutputFor<Out, Exec, Args...> && PlannedTypes<Scalars, Out, Args...>
  void run(Exec const& exec, Scale<Alpha, Beta> const& scale, Out const& out, Args const&... arguments) const {
    constexpr char const* call = "unfray::ContractionPlan::run";
    detail::Region const region(call);
    detail::Operands const operands = detail::erase_types<Scalars>(arguments...);
    detail::Operand const target = detail::erase_type<Scalars>(out);
    signature_.check(call, operands, target);
    bool const in_place = detail::is_in_place(call, signature_.network, operands, target);
    if (in_place && !schedule_.works_in_place) {
      detail::fail(call, {"out overlaps an operand, which this contraction allows only if it did when it was planned"});
    }
    auto const loan = workspaces_->lend(exec);
    T* const workspace = loan.buffer->template get<T>(call, exec, schedule_.workspace_items);
    detail::ScheduleRun<Exec, Scalars>{exec, schedule_, operands, target, workspace}(
        detail::coefficient<T>(scale.alpha), detail::coefficient<T>(scale.beta), in_place);
  }

  template <class Out, EinsumOperand<Exec>... Args>
    requires OutputFor<Out, Exec, Args...> && PlannedTypes<Scalars, Out, Args...>
  void run(Exec const& exec, Out const& out, Args const&... arguments) const {
    run(exec, Scale{1, 0}, out, arguments...);
  }

 private:
  friend struct detail::TensorAccess;

  template <class Out, class... Args>
  ContractionPlan(char const* call, Exec const& exec, detail::Notation subscripts, Out const& out,
                  Args const&... arguments)
      : workspaces_(std::make_shared<detail::InstanceBuffers<Exec>>(detail::contraction_workspace)) {
    detail::Region const region(call);
    detail::Operands const operands = detail::erase_types<Scalars>(arguments...);
    detail::Operand const target = detail::erase_type<Scalars>(out);
    detail::Network const network = detail::network_of(call, subscripts, operands, target);
    bool const in_place = detail::is_in_place(call, network, operands, target);
    signature_ = {network, !subscripts, operands, target};
    schedule_ = detail::make_schedule(call, network, operands, target, in_place, detail::limits_of<T>(exec));
    workspaces_->lend(exec).buffer->template get<T>(call, exec, schedule_.workspace_items);
  }

  detail::Signature signature_;
  detail::Schedule schedule_;
  std::shared_ptr<detail::InstanceBuffers<Exec>> workspaces_;
};

/// Plans contract_into(exec, out, arguments...), and touches no data.
template <ExecutionSpace Exec, class T, class Space, ContractOperand<Exec>... Args>
  requires OutputFor<Tensor<T, Space>, Exec, Args...>
auto plan_contract(Exec const& exec, Tensor<T, Space> const& out, Args const&... arguments) {
  using Plan = ContractionPlan<Exec, detail::ScalarsOf<T, Args...>>;
  return detail::TensorAccess::make<Plan>("unfray::plan_contract", exec, detail::Notation(), out, arguments...);
}

/// Plans einsum_into(exec, out, subscripts, arguments...), and touches no data.
template <ExecutionSpace Exec, class Out, EinsumOperand<Exec>... Args>
  requires OutputFor<Out, Exec, Args...>
auto plan_einsum(Exec const& exec, Out const& out, std::string_view subscripts, Args const&... arguments) {
  using Plan = ContractionPlan<Exec, detail::ScalarsOf<detail::ScalarOf<Out>, Args...>>;
  return detail::TensorAccess::make<Plan>("unfray::plan_einsum", exec, subscripts, out, arguments...);
}

}  // namespace unfray
