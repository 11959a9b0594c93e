#pragma once

#include <string_view>
#include <unfray/contraction/detail/evaluate.hpp>
#include <unfray/contraction/operands.hpp>

namespace unfray {

/// NumPy's einsum, in which the output may also repeat a label. The result is a Tensor with fresh indices and storage.
template <class Named = void, ExecutionSpace Exec, EinsumOperand<Exec>... Args>
  requires HoldsProductOf<detail::ResultScalar<Named, Args...>, Args...>
auto einsum(Exec const& exec, PlanOptions const& options, std::string_view subscripts, Args const&... arguments) {
  return detail::evaluate<detail::ResultScalar<Named, Args...>>("unfray::einsum", exec, options, subscripts,
                                                                arguments...);
}

template <class Named = void, ExecutionSpace Exec, EinsumOperand<Exec>... Args>
  requires HoldsProductOf<detail::ResultScalar<Named, Args...>, Args...>
auto einsum(Exec const& exec, std::string_view subscripts, Args const&... arguments) {
  return unfray::einsum<Named>(exec, PlanOptions{}, subscripts, arguments...);
}

template <ExecutionSpace Exec, class Alpha, class Beta, class Out, EinsumOperand<Exec>... Args>
  requires OutputFor<Out, Exec, Args...> && CoefficientOf<Alpha, detail::ScalarOf<Out>> &&
           CoefficientOf<Beta, detail::ScalarOf<Out>>
void einsum_into(Exec const& exec, PlanOptions const& options, Scale<Alpha, Beta> const& scale, Out const& out,
                 std::string_view subscripts, Args const&... arguments) {
  detail::evaluate_into("unfray::einsum_into", exec, options, scale, out, subscripts, arguments...);
}

template <ExecutionSpace Exec, class Alpha, class Beta, class Out, EinsumOperand<Exec>... Args>
  requires OutputFor<Out, Exec, Args...> && CoefficientOf<Alpha, detail::ScalarOf<Out>> &&
           CoefficientOf<Beta, detail::ScalarOf<Out>>
void einsum_into(Exec const& exec, Scale<Alpha, Beta> const& scale, Out const& out, std::string_view subscripts,
                 Args const&... arguments) {
  unfray::einsum_into(exec, PlanOptions{}, scale, out, subscripts, arguments...);
}

template <ExecutionSpace Exec, class Out, EinsumOperand<Exec>... Args>
  requires OutputFor<Out, Exec, Args...>
void einsum_into(Exec const& exec, PlanOptions const& options, Out const& out, std::string_view subscripts,
                 Args const&... arguments) {
  unfray::einsum_into(exec, options, Scale{1, 0}, out, subscripts, arguments...);
}

template <ExecutionSpace Exec, class Out, EinsumOperand<Exec>... Args>
  requires OutputFor<Out, Exec, Args...>
void einsum_into(Exec const& exec, Out const& out, std::string_view subscripts, Args const&... arguments) {
  unfray::einsum_into(exec, PlanOptions{}, out, subscripts, arguments...);
}

}  // namespace unfray
