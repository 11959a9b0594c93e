#include <algorithm>
#include <unfray/contraction/detail/signature.hpp>
#include <unfray/core/error.hpp>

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

void Signature::check(std::string_view call, Operands const& operands, Operand const& out) const {
  if (operands.size() != planned.size()) {
    fail(call, {"the plan is for ", planned.size(), " operands, but got ", operands.size()});
  }
  if (char const* what = difference(planned_out, out)) fail(call, {"out differs from the planned one in its ", what});
  for (std::size_t number = 0; number < operands.size(); ++number) {
    if (char const* what = difference(planned[number], operands[number])) {
      fail(call, {"operand ", number, " differs from the planned one in its ", what});
    }
  }
  if (!by_indices) return;
  auto const lacks_indices = [](Operand const& operand) { return operand.indices == nullptr; };
  if (lacks_indices(out) || std::any_of(operands.begin(), operands.end(), lacks_indices)) {
    fail(call, {"a plan from plan_contract takes Tensors, but got a View"});
  }
  if (index_network(call, operands, out) != network) {
    fail(call, {"the indices must connect the operands and out as they did in the plan"});
  }
}

}  // namespace unfray::detail
