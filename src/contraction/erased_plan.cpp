#include <algorithm>
#include <unfray/contraction/detail/erased_plan.hpp>
#include <unfray/core/error.hpp>
#include <utility>
#include "order.hpp"

namespace unfray::detail {
namespace {

/// What sets the two apart, or null.
char const* difference(Operand const& planned, Operand const& given) {
  Legs const& a = planned.layout.legs;
  Legs const& b = given.layout.legs;
  if (a.size() != b.size()) return "rank";
  if (planned.is_weights != given.is_weights) return "kind";
  if ((planned.layout.kind == TensorKind::delta) != (given.layout.kind == TensorKind::delta)) return "kind";
  if (planned.type != given.type) return "scalar type";
  if (planned.layout.conjugated != given.layout.conjugated) return "conjugation";
  auto const same_extent = [](Leg const& x, Leg const& y) { return x.extent == y.extent; };
  if (!std::equal(a.begin(), a.end(), b.begin(), same_extent)) return "extents";
  for (int axis = 0; axis < a.size(); ++axis) {
    if (a[axis].tie != b[axis].tie || a[axis].length != b[axis].length) return "diagonal";
    if (a[axis].length > 1 && a[axis].stride != b[axis].stride) return "strides";
  }
  return nullptr;
}

}  // namespace

ErasedPlan::ErasedPlan(std::string_view call, Notation subscripts, Operands operands, Operand const& out,
                       Limits const& limits, PlanOptions const& options)
    : operands_(std::move(operands)),
      out_(out),
      by_indices_(!subscripts),
      given_path_(options.path),
      network_(network_of(call, subscripts, operands_, out)),
      schedule_(
          make_schedule(call, network_, operands_, out, limits, options, overlap_of(call, network_, operands_, out))) {}

Overlap ErasedPlan::check(std::string_view call, Operands const& operands, Operand const& out) const {
  if (operands.size() != operands_.size()) {
    fail(call, {"the plan is for ", operands_.size(), " operands, but got ", operands.size()});
  }
  if (char const* what = difference(out_, out)) fail(call, {"out differs from the planned one in its ", what});
  for (std::size_t number = 0; number < operands.size(); ++number) {
    if (char const* what = difference(operands_[number], operands[number])) {
      fail(call, {"operand ", number, " differs from the planned one in its ", what});
    }
  }
  auto const lacks_indices = [](Operand const& operand) { return operand.indices == nullptr; };
  if (by_indices_ && (lacks_indices(out) || std::ranges::any_of(operands, lacks_indices))) {
    fail(call, {"a plan from plan_contract takes Tensors, but got a View"});
  }
  if (by_indices_ && index_network(call, operands, out) != network_) {
    fail(call, {"the indices must connect the operands and out as they did in the plan"});
  }
  Overlap const overlap = overlap_of(call, network_, operands, out);
  if (overlap > schedule_.allowed_overlap) {
    fail(call, {"out overlaps an operand, which this contraction allows only if it did when it was planned"});
  }
  return overlap;
}

ContractionPath ErasedPlan::path() const {
  return given_path_.empty() ? path_of(schedule_.merges, network_, operands_) : given_path_;
}

std::int64_t ErasedPlan::slices() const {
  std::int64_t count = 0;
  for (SlicedSteps const& sliced : schedule_.slices) count += sliced.count;
  return std::max<std::int64_t>(count, 1);
}

}  // namespace unfray::detail
