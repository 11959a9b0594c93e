#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <unfray/contraction/detail/erased_plan.hpp>
#include <unfray/contraction/detail/evaluate.hpp>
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
    detail::Overlap const overlap = plan_.check(call, operands, target);
    auto const loan = workspaces_->lend(exec);
    T* const workspace = loan.buffer->template get<T>(call, exec, plan_.schedule().workspace_items);
    detail::ScheduleRun<Exec, Scalars>{exec, plan_.schedule(), operands, target, workspace}(
        detail::coefficient<T>(scale.alpha), detail::coefficient<T>(scale.beta), overlap);
  }

  template <class Out, EinsumOperand<Exec>... Args>
    requires OutputFor<Out, Exec, Args...> && PlannedTypes<Scalars, Out, Args...>
  void run(Exec const& exec, Out const& out, Args const&... arguments) const {
    run(exec, Scale{1, 0}, out, arguments...);
  }

  /// The order in which the operands meet, which PlanOptions takes back.
  ContractionPath path() const { return plan_.path(); }

  /// The multiplications and additions of one run, with all its slices.
  double flops() const { return plan_.schedule().flops; }

  /// What the plan keeps for each instance that runs it.
  std::int64_t workspace_bytes() const { return plan_.schedule().workspace_items * std::int64_t{sizeof(T)}; }

  /// How many slices the contraction is cut into, so that it fits the workspace.
  std::int64_t slices() const { return plan_.slices(); }

 private:
  friend struct detail::TensorAccess;

  template <class Out, class... Args>
  ContractionPlan(char const* call, Exec const& exec, PlanOptions const& options, detail::Notation subscripts,
                  Out const& out, Args const&... arguments)
      : plan_(call, subscripts, detail::erase_types<Scalars>(arguments...), detail::erase_type<Scalars>(out),
              detail::limits_of<T>(exec), options),
        workspaces_(std::make_shared<detail::InstanceBuffers<Exec>>(detail::contraction_workspace)) {
    workspaces_->lend(exec).buffer->template get<T>(call, exec, plan_.schedule().workspace_items);
  }

  detail::ErasedPlan plan_;
  std::shared_ptr<detail::InstanceBuffers<Exec>> workspaces_;
};

/// Plans contract_into(exec, out, arguments...), and touches no data.
template <ExecutionSpace Exec, class T, class Space, ContractOperand<Exec>... Args>
  requires OutputFor<Tensor<T, Space>, Exec, Args...>
auto plan_contract(Exec const& exec, PlanOptions const& options, Tensor<T, Space> const& out,
                   Args const&... arguments) {
  using Plan = ContractionPlan<Exec, detail::ScalarsOf<T, Args...>>;
  constexpr char const* call = "unfray::plan_contract";
  detail::Region const region(call);
  return detail::TensorAccess::make<Plan>(call, exec, options, detail::Notation(), out, arguments...);
}

template <ExecutionSpace Exec, class T, class Space, ContractOperand<Exec>... Args>
  requires OutputFor<Tensor<T, Space>, Exec, Args...>
auto plan_contract(Exec const& exec, Tensor<T, Space> const& out, Args const&... arguments) {
  return unfray::plan_contract(exec, PlanOptions{}, out, arguments...);
}

/// Plans einsum_into(exec, out, subscripts, arguments...), and touches no data.
template <ExecutionSpace Exec, class Out, EinsumOperand<Exec>... Args>
  requires OutputFor<Out, Exec, Args...>
auto plan_einsum(Exec const& exec, PlanOptions const& options, Out const& out, std::string_view subscripts,
                 Args const&... arguments) {
  using Plan = ContractionPlan<Exec, detail::ScalarsOf<detail::ScalarOf<Out>, Args...>>;
  constexpr char const* call = "unfray::plan_einsum";
  detail::Region const region(call);
  return detail::TensorAccess::make<Plan>(call, exec, options, subscripts, out, arguments...);
}

template <ExecutionSpace Exec, class Out, EinsumOperand<Exec>... Args>
  requires OutputFor<Out, Exec, Args...>
auto plan_einsum(Exec const& exec, Out const& out, std::string_view subscripts, Args const&... arguments) {
  return unfray::plan_einsum(exec, PlanOptions{}, out, subscripts, arguments...);
}

}  // namespace unfray
