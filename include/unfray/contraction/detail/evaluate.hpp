#pragma once

#include <new>
#include <string_view>
#include <type_traits>
#include <unfray/contraction/detail/execute.hpp>
#include <unfray/contraction/detail/operand.hpp>
#include <unfray/core/touch_pages.hpp>
#include <unfray/core/transfer.hpp>
#include <unfray/core/workspace.hpp>
#include <utility>
#include <vector>

// The one-shot calls, from their arguments to a run of their schedule.
namespace unfray::detail {

inline constexpr char const* contraction_workspace = "unfray::contraction::workspace";

/// Uninitialised.
template <class T, class Exec>
Tensor<T, typename Exec::memory_space> allocate_tensor(std::string_view call, Exec const& exec, Shape shape) {
  auto const storage =
      allocate<Array<T, Exec>>(call, "unfray::contraction::result", exec, storage_span(shape.layout.legs));
  return TensorAccess::make<Tensor<T, typename Exec::memory_space>>(std::move(shape), storage, std::in_place);
}

template <class Storage>
struct FillStorage {
  Storage storage;
  typename Storage::value_type value;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const { storage(item) = value; }
};

template <class T, class Exec>
Tensor<T, typename Exec::memory_space> filled_tensor(std::string_view call, Exec const& exec, Indices indices,
                                                     T value) {
  auto tensor = allocate_tensor<T>(call, exec, dense_shape(call, std::move(indices)));
  for_each_index("unfray::contraction::fill", exec, static_cast<std::int64_t>(tensor.storage().size()),
                 FillStorage<Array<T, Exec>>{tensor.storage(), value});
  return tensor;
}

template <class Scalars, class Exec>
auto evaluate_fresh(std::string_view call, Exec const& exec, Network const& network, Operands const& operands,
                    Shape shape, PlanOptions const& options = {}) {
  using T = typename Scalars::Value;
  auto result = allocate_tensor<T>(call, exec, std::move(shape));
  Operand const out = erase_type<Scalars>(result);
  Schedule const schedule = make_schedule(call, network, operands, out, limits_of<T>(exec), options);
  Buffer<typename Exec::memory_space> buffer(contraction_workspace);
  T* const workspace = buffer.template get<T>(call, exec, schedule.workspace_items);
  touch_pages(exec, result.storage().data(), out.bytes);
  ScheduleRun<Exec, Scalars>{exec, schedule, operands, out, workspace}(1, 0);
  return result;
}

template <class T, class Exec, class... Args>
auto evaluate(char const* call, Exec const& exec, PlanOptions const& options, Notation subscripts,
              Args const&... arguments) {
  Region const region(call);
  using Scalars = ScalarsOf<T, Args...>;
  Operands const operands = erase_types<Scalars>(arguments...);
  Indices indices;
  Network const network = network_of(call, subscripts, operands, indices);
  return evaluate_fresh<Scalars>(call, exec, network, operands,
                                 {std::move(indices), result_layout(call, network, operands)}, options);
}

template <class Exec, class Scale, class Out, class... Args>
void evaluate_into(char const* call, Exec const& exec, PlanOptions const& options, Scale const& scale,
                   Out const& target, Notation subscripts, Args const&... arguments) {
  Region const region(call);
  using T = ScalarOf<Out>;
  using Scalars = ScalarsOf<T, Args...>;
  Operands const operands = erase_types<Scalars>(arguments...);
  Operand const out = erase_type<Scalars>(target);
  Network const network = network_of(call, subscripts, operands, out);
  Overlap const overlap = overlap_of(call, network, operands, out);
  Schedule const schedule = make_schedule(call, network, operands, out, limits_of<T>(exec), options, overlap);
  Buffer<typename Exec::memory_space> buffer(contraction_workspace);
  ScheduleRun<Exec, Scalars>{exec, schedule, operands, out,
                             buffer.template get<T>(call, exec, schedule.workspace_items)}(
      coefficient<T>(scale.alpha), coefficient<T>(scale.beta), overlap);
}

template <class A>
using ExportedScalar = ResultScalar<void, A>;

/// Fresh, dense and row-major.
template <class Exec, class A>
Array<ExportedScalar<A>, Exec> dense_copy(std::string_view call, Exec const& exec, A const& tensor) {
  using Scalars = ScalarsOf<ExportedScalar<A>>;
  Operands const operands = erase_types<Scalars>(tensor);
  Indices indices;
  Network const network = index_network(call, operands, indices);
  return evaluate_fresh<Scalars>(call, exec, network, operands, dense_shape(call, std::move(indices))).storage();
}

template <class Exec, class A>
std::vector<ExportedScalar<A>> elements_on_host(char const* call, Exec const& exec, A const& tensor) {
  Region const region(call);
  std::vector<ExportedScalar<A>> values;
  auto const download = [&]<class Storage>(Storage const& storage) {
    claim_host_memory(call, "the vector", static_cast<std::int64_t>(storage.size() * sizeof(values[0])));
    try {
      values.resize(storage.size());
    } catch (std::bad_alloc const&) {
      fail(call, {"out of memory: the host has no room for ", storage.size(), " elements"});
    }
    copy_to_host<typename Storage::memory_space>(exec, values.data(), storage.data(), std::ssize(values));
    return std::move(values);
  };
  if constexpr (!std::is_same_v<A, Delta>) {
    if (is_compact(shape_of(tensor).layout, Major::row)) return download(tensor.storage());
  }
  return download(dense_copy(call, exec, tensor));
}

}  // namespace unfray::detail
