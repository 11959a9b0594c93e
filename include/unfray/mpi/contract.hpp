#pragma once

#include <unfray/contraction/operands.hpp>
#include <unfray/mpi/comm.hpp>
#include <unfray/mpi/detail/contract.hpp>

// All ranks give the same operands, share the slices of their contraction, and get the whole result.
namespace unfray::mpi {

template <class Named = void, ExecutionSpace Exec, ContractOperand<Exec>... Args>
  requires HoldsProductOf<detail::ResultScalar<Named, Args...>, Args...>
auto contract(Exec const& exec, Comm const& comm, PlanOptions const& options, Args const&... arguments) {
  using T = detail::ResultScalar<Named, Args...>;
  detail::collective::Call const call("unfray::mpi::contract", exec, comm);
  detail::Shape kept;
  detail::Array<T, Exec> storage;
  auto const allocate = [&](detail::Shape const& shape, std::int64_t size) {
    kept = shape;
    return storage = detail::allocate<detail::Array<T, Exec>>(call.name, "unfray::contraction::result", exec, size);
  };
  detail::collective::contract<detail::ScalarsOf<T, Args...>>(call, options, allocate, arguments...);
  return detail::TensorAccess::make<Tensor<T, typename Exec::memory_space>>(std::move(kept), storage, std::in_place);
}

template <class Named = void, ExecutionSpace Exec, ContractOperand<Exec>... Args>
  requires HoldsProductOf<detail::ResultScalar<Named, Args...>, Args...>
auto contract(Exec const& exec, Comm const& comm, Args const&... arguments) {
  return mpi::contract<Named>(exec, comm, PlanOptions{}, arguments...);
}

/// The result is copied from a buffer of the Comm, so `out` may have any layout and may overlap the operands.
template <ExecutionSpace Exec, class T, class Space, ContractOperand<Exec>... Args>
  requires OutputFor<Tensor<T, Space>, Exec, Args...>
void contract_into(Exec const& exec, Comm const& comm, PlanOptions const& options, Tensor<T, Space> const& out,
                   Args const&... arguments) {
  using namespace detail;
  using Scalars = ScalarsOf<T, Args...>;
  collective::Call const call("unfray::mpi::contract_into", exec, comm);
  Operand const target = erase_type<Scalars>(out);
  Operands result;
  Schedule copy;
  T* workspace = nullptr;
  auto const plan_copy = [&](Shape const& shape, std::int64_t size) {
    Array<T, Exec> buffer(call.own.packed.template get<T>(call.name, exec, size), size);
    result = {{shape.layout, &shape.indices, buffer.data(), size * std::int64_t{sizeof(T)}, 0, sizeof(T)}};
    Network const network = index_network(call.name, result, target);
    copy = make_schedule(call.name, network, result, target, limits_of<T>(exec), {},
                         overlap_of(call.name, network, result, target));
    result[0].indices = nullptr;  // `shape` ends before the copy
    workspace = call.own.table.template get<T>(call.name, exec, copy.workspace_items);
    return buffer;
  };
  collective::contract<Scalars>(call, options, plan_copy, arguments...);
  ScheduleRun<Exec, Scalars>{exec, copy, result, target, workspace}(1, 0);
}

template <ExecutionSpace Exec, class T, class Space, ContractOperand<Exec>... Args>
  requires OutputFor<Tensor<T, Space>, Exec, Args...>
void contract_into(Exec const& exec, Comm const& comm, Tensor<T, Space> const& out, Args const&... arguments) {
  mpi::contract_into(exec, comm, PlanOptions{}, out, arguments...);
}

}  // namespace unfray::mpi
