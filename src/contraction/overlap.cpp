#include <algorithm>
#include <unfray/contraction/detail/schedule.hpp>
#include <unfray/core/error.hpp>
#include <unfray/core/overlap.hpp>
#include "product.hpp"

namespace unfray::detail {
namespace {

struct OperandBytes {
  SmallVector<Footprint::Axis> axes;
  Footprint footprint;

  explicit OperandBytes(Operand const& operand) {
    for (int axis = 0; axis < operand.layout.legs.size(); ++axis) {
      Leg const& leg = operand.layout.legs[axis];
      if (leg.tie == axis) axes.push_back({leg.length, leg.stride * operand.item_bytes});
    }
    footprint = {operand.data, operand.item_bytes, axes};
  }
};

bool lies_on_output(Product const& product, int operand) {
  auto const factor = std::find_if(product.factors.begin(), product.factors.end(),
                                   [&](Factor const& candidate) { return candidate.source.location.array == operand; });
  Factor const& out = product.out;
  return factor->source.type == out.source.type && factor->loops.size() == out.loops.size() &&
         std::all_of(out.loops.begin(), out.loops.end(),
                     [&](int loop) { return factor->stride(loop) == out.stride(loop); });
}

}  // namespace

Overlap overlap_of(std::string_view call, Network const& network, Operands const& operands, Operand const& out) {
  if (out.layout.kind == TensorKind::delta) fail(call, {"out must have storage, but is a delta"});
  if (storage_span(out.layout.legs) == 0) return Overlap::none;
  OperandBytes const written(out);
  if (overlaps_itself(written.footprint)) fail(call, {"out must not overlap itself, but its strides do"});
  Labels overlapping;
  for (int number = 0; number < std::ssize(operands); ++number) {
    Operand const& operand = operands[number];
    if (operand.layout.kind == TensorKind::delta) continue;
    if (share_a_byte(OperandBytes(operand).footprint, written.footprint)) overlapping.push_back(number);
  }
  if (overlapping.empty()) return Overlap::none;
  Product const product = make_product(call, network, operands, out);
  bool const all_lie_on_it = std::all_of(overlapping.begin(), overlapping.end(), [&](int number) {
    return operands[number].data == out.data && lies_on_output(product, number);
  });
  return all_lie_on_it ? Overlap::element_for_element : Overlap::any;
}

}  // namespace unfray::detail
