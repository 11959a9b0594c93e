#include <algorithm>
#include <cstring>
#include <unfray/contraction.hpp>
#include <utility>
#include <vector>
#include "call.hpp"

static_assert(UNFRAY_MAX_RANK == unfray::max_tensor_rank);

struct unfray_plan {
  double flops = 0;
  int64_t workspace_bytes = 0;

  virtual ~unfray_plan() = default;
  virtual void run(char const* call, unfray::c::Exec const& exec, int count, unfray_tensor const* operands,
                   unfray_tensor const* out, void const* alpha, void const* beta) const = 0;
};

namespace unfray::c {
namespace {

/// use(T{}, type) for the type of `out`.
template <class Use>
void with_scalar_type(char const* call, unfray_tensor const* out, Use const& use) {
  if (required(call, "out", out).kind == UNFRAY_DELTA) fail(call, {"out must not be a delta"});
  switch (out->type) {
    case UNFRAY_INT32:
      return use(int32_t{});
    case UNFRAY_INT64:
      return use(int64_t{});
    case UNFRAY_FLOAT32:
      return use(float{});
    case UNFRAY_FLOAT64:
      return use(double{});
    case UNFRAY_COMPLEX64:
      return use(Kokkos::complex<float>{});
    case UNFRAY_COMPLEX128:
      return use(Kokkos::complex<double>{});
    default:
      fail(call, {"the type of out must be the tag of int32, int64, a real or a complex, but is ", out->type});
  }
}

Indices indices_of(char const* call, unfray_tensor const& tensor) {
  if (tensor.rank < 0) fail(call, {"a rank must not be negative, but is ", tensor.rank});
  detail::check_rank(call, tensor.rank);
  require_array(call, "extents", tensor.extents, tensor.rank, sizeof(int64_t), alignof(int64_t));
  Indices indices;
  indices.reserve(tensor.rank);
  for (int axis = 0; axis < tensor.rank; ++axis) indices.emplace_back(tensor.extents[axis]);
  return indices;
}

detail::Shape strided_shape(char const* call, unfray_tensor const& tensor) {
  Indices indices = indices_of(call, tensor);
  if (tensor.kind == UNFRAY_DELTA) return detail::delta_shape(std::move(indices));
  detail::Legs legs;
  if (tensor.kind == UNFRAY_DENSE) {
    for (int axis = 0; axis < tensor.rank; ++axis)
      legs.push_back({tensor.extents[axis], tensor.extents[axis], 0, axis});
  } else if (tensor.kind == UNFRAY_DIAGONAL) {
    int64_t const length = tensor.rank == 0 ? 0 : *std::min_element(tensor.extents, tensor.extents + tensor.rank);
    legs.push_back({length, length, 0, 0});
  } else {
    fail(call, {"kind must be UNFRAY_DENSE, UNFRAY_DIAGONAL or UNFRAY_DELTA, but is ", tensor.kind});
  }
  detail::pack_strides(call, legs, detail::Major::row);
  detail::Count span(1);
  for (int axis = 0; tensor.strides != nullptr && axis < legs.size(); ++axis) {
    int64_t const stride = legs[axis].stride = tensor.strides[axis];
    if (stride < 0) fail(call, {"a stride must not be negative, but is ", stride});
    span += detail::Count(stride) * detail::Count(std::max<int64_t>(legs[axis].extent - 1, 0));
  }
  if (span.overflowed()) fail(call, {"a tensor's strides reach beyond 64 bits"});
  return tensor.kind == UNFRAY_DENSE ? detail::view_shape(legs, std::move(indices))
                                     : detail::diagonal_shape(legs[0], std::move(indices));
}

template <class T>
Tensor<T, Memory> tensor_of(char const* call, unfray_tensor const& tensor, int type) {
  detail::Shape shape = strided_shape(call, tensor);
  bool const has_data = tensor.kind != UNFRAY_DELTA;
  if (has_data && tensor.type != type) {
    fail(call, {"each operand must have the type of out, whose tag is ", type, ", but one has ", tensor.type});
  }
  auto const storage =
      borrow<T>(call, "a tensor's data", tensor.data, has_data ? detail::storage_span(shape.layout.legs) : 0);
  auto made = detail::TensorAccess::make<Tensor<T, Memory>>(std::move(shape), storage, std::in_place);
  if (has_data && tensor.conjugate != 0) return unfray::conj(made);
  return made;
}

template <class T>
std::vector<Tensor<T, Memory>> tensors_of(char const* call, int count, unfray_tensor const* operands, int type) {
  require_array(call, "operands", operands, count, sizeof(*operands), alignof(unfray_tensor));
  std::vector<Tensor<T, Memory>> tensors;
  tensors.reserve(count);
  for (int number = 0; number < count; ++number) tensors.push_back(tensor_of<T>(call, operands[number], type));
  return tensors;
}

/// They are copied as bytes, since C aligns a complex number less strictly than Kokkos.
template <class T>
Scale<T, T> scale_of(void const* alpha, void const* beta) {
  Scale<T, T> scale{T(1), T(0)};
  if (alpha != nullptr) std::memcpy(static_cast<void*>(&scale.alpha), alpha, sizeof(T));
  if (beta != nullptr) std::memcpy(static_cast<void*>(&scale.beta), beta, sizeof(T));
  return scale;
}

PlanOptions options_of(char const* call, unfray_plan_options const* given) {
  PlanOptions options;
  if (given == nullptr) return options;
  if (given->max_workspace_bytes != 0) options.max_workspace_bytes = given->max_workspace_bytes;
  require_array(call, "path", given->path, given->path_length, sizeof(int), alignof(int));
  for (int const *step = given->path, *end = step + given->path_length; step != end; step += 1 + *step) {
    if (*step < 0 || *step >= end - step) fail(call, {"path ends within a step of ", *step, " tensors"});
    options.path.emplace_back(step + 1, step + 1 + *step);
  }
  return options;
}

template <class T, class Plan>
struct HeldPlan final : unfray_plan {
  Plan plan;
  int type;

  HeldPlan(Plan made, int planned_type) : plan(std::move(made)), type(planned_type) {
    flops = plan.flops();
    workspace_bytes = plan.workspace_bytes();
  }

  void run(char const* call, Exec const& exec, int count, unfray_tensor const* operands, unfray_tensor const* out,
           void const* alpha, void const* beta) const override {
    if (required(call, "out", out).type != type) {
      fail(call, {"out must have the planned type, whose tag is ", type, ", but has ", out->type});
    }
    plan.run(exec, scale_of<T>(alpha, beta), tensor_of<T>(call, *out, type),
             tensors_of<T>(call, count, operands, type));
  }
};

}  // namespace
}  // namespace unfray::c

using namespace unfray::c;

int unfray_einsum_shape(char const* subscripts, int count, unfray_tensor const* operands, int* rank, int64_t* extents) {
  constexpr char const* call = "unfray_einsum_shape";
  return guarded(call, [&](Exec const& /*exec*/) {
    require_array(call, "operands", operands, count, sizeof(*operands), alignof(unfray_tensor));
    unfray::detail::Operands erased(count);
    for (int number = 0; number < count; ++number) erased[number].layout = strided_shape(call, operands[number]).layout;
    unfray::Indices result;
    unfray::detail::einsum_network("unfray::einsum", &required(call, "subscripts", subscripts), erased, result);
    unfray::detail::check_rank(call, std::ssize(result));
    require_array(call, "extents", extents, std::ssize(result), sizeof(*extents), alignof(int64_t));
    required(call, "rank", rank) = static_cast<int>(result.size());
    std::ranges::transform(result, extents, &unfray::Index::extent);
  });
}

int unfray_einsum(char const* subscripts, int count, unfray_tensor const* operands, unfray_tensor const* out,
                  void const* alpha, void const* beta, unfray_plan_options const* options) {
  constexpr char const* call = "unfray_einsum";
  return guarded(call, [&](Exec const& exec) {
    with_scalar_type(call, out, [&]<class T>(T /*tag*/) {
      unfray::einsum_into(exec, options_of(call, options), scale_of<T>(alpha, beta),
                          tensor_of<T>(call, *out, out->type), &required(call, "subscripts", subscripts),
                          tensors_of<T>(call, count, operands, out->type));
    });
  });
}

int unfray_plan_create(unfray_plan** plan, char const* subscripts, int count, unfray_tensor const* operands,
                       unfray_tensor const* out, unfray_plan_options const* options) {
  constexpr char const* call = "unfray_plan_create";
  if (plan != nullptr) *plan = nullptr;
  return guarded(call, [&](Exec const& exec) {
    unfray_plan*& held = required(call, "plan", plan);
    with_scalar_type(call, out, [&]<class T>(T /*tag*/) {
      auto made = unfray::plan_einsum(exec, options_of(call, options), tensor_of<T>(call, *out, out->type),
                                      &required(call, "subscripts", subscripts),
                                      tensors_of<T>(call, count, operands, out->type));
      held = new HeldPlan<T, decltype(made)>(std::move(made), out->type);
    });
  });
}

int unfray_plan_run(unfray_plan const* plan, int count, unfray_tensor const* operands, unfray_tensor const* out,
                    void const* alpha, void const* beta) {
  constexpr char const* call = "unfray_plan_run";
  return guarded(
      call, [&](Exec const& exec) { required(call, "plan", plan).run(call, exec, count, operands, out, alpha, beta); });
}

int unfray_plan_cost(unfray_plan const* plan, double* flops, int64_t* workspace_bytes) {
  constexpr char const* call = "unfray_plan_cost";
  return guarded(call, [&](Exec const& /*exec*/) {
    unfray_plan const& held = required(call, "plan", plan);
    if (flops != nullptr) *flops = held.flops;
    if (workspace_bytes != nullptr) *workspace_bytes = held.workspace_bytes;
  });
}

void unfray_plan_destroy(unfray_plan* plan) { destroy(plan); }
