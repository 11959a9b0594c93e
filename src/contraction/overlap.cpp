#include <algorithm>
#include <numeric>
#include <unfray/contraction/schedule.hpp>
#include <unfray/core/error.hpp>
#include "product.hpp"

namespace unfray::detail {
namespace {

/// Whether strides, each taken from 0 to `most` times, can add up to a distance. Interleaved arrays, such as two
/// columns of a matrix, span the same memory and still share no element.
class StrideSum {
 public:
  void add(std::int64_t stride, std::int64_t most) {
    if (stride == 0 || most == 0) return;
    for (Addend& addend : addends_) {
      if (addend.stride != stride) continue;
      addend.most += most;
      return;
    }
    addends_.push_back({stride, most, 0, 0});
  }

  void add(Operand const& operand) {
    for (Leg const& leg : operand.layout.legs) {
      if (leg.length > 1) add(leg.stride * operand.item_bytes, leg.length - 1);
    }
  }

  /// Also true where the search would take too long to rule it out.
  bool can_reach(std::int64_t distance) {
    std::sort(addends_.begin(), addends_.end(), [](Addend const& a, Addend const& b) { return a.stride < b.stride; });
    std::int64_t reach = 0;
    std::int64_t divisor = 0;
    for (Addend& addend : addends_) {
      addend.reach_below = reach;
      addend.divisor = divisor = std::gcd(divisor, addend.stride);
      reach += addend.stride * addend.most;
    }
    return distance >= 0 && search(addends_.size(), distance);
  }

 private:
  struct Addend {
    std::int64_t stride;
    std::int64_t most;
    std::int64_t reach_below;  // of all lesser strides together
    std::int64_t divisor;      // of this and all lesser strides
  };

  bool search(int count, std::int64_t distance) {
    if (count == 0) return distance == 0;
    if (--budget_ < 0) return true;
    Addend const& addend = addends_[count - 1];
    if (distance % addend.divisor != 0) return false;
    for (std::int64_t times = std::min(addend.most, distance / addend.stride);
         times >= 0 && distance - times * addend.stride <= addend.reach_below; --times) {
      if (search(count - 1, distance - times * addend.stride)) return true;
    }
    return false;
  }

  SmallVector<Addend> addends_;
  int budget_ = 1 << 22;
};

bool share_a_byte(Operand const& a, Operand const& b) {
  auto const begin = [](Operand const& operand) { return reinterpret_cast<std::uintptr_t>(operand.data); };
  auto const end = [&](Operand const& operand) {
    return begin(operand) + storage_span(operand.layout.legs) * operand.item_bytes;
  };
  if (std::max(begin(a), begin(b)) >= std::min(end(a), end(b))) return false;
  // Go forward from a's first byte, and backward from b's last.
  StrideSum sum;
  sum.add(a);
  sum.add(b);
  sum.add(1, a.item_bytes + b.item_bytes - 2);
  return sum.can_reach(static_cast<std::int64_t>(end(b) - 1 - begin(a)));
}

/// Two elements coincide if some steps along one leg can be undone along those of lesser stride.
bool overlaps_itself(Legs const& legs) {
  Loops axes;
  for (int axis = 0; axis < legs.size(); ++axis) {
    if (legs[axis].tie == axis && legs[axis].length > 1) axes.push_back(axis);
  }
  sort_loops(axes, [&](int axis) { return legs[axis].stride; });
  std::int64_t reach = 0;
  for (int count = 0; count < axes.size(); ++count) {
    Leg const& leg = legs[axes[count]];
    if (leg.stride <= reach) {
      StrideSum sum;
      sum.add(leg.stride, leg.length - 2);
      for (int lesser = 0; lesser < count; ++lesser) {
        sum.add(legs[axes[lesser]].stride, 2 * (legs[axes[lesser]].length - 1));
      }
      if (sum.can_reach(reach - leg.stride)) return true;
    }
    reach += leg.stride * (leg.length - 1);
  }
  return false;
}

bool lies_on_output(Product const& product, int operand) {
  auto const factor = std::find_if(product.factors.begin(), product.factors.end(),
                                   [&](Factor const& candidate) { return candidate.source.place.array == operand; });
  Factor const& out = product.out;
  return factor->source.type == out.source.type && factor->loops.size() == out.loops.size() &&
         std::all_of(out.loops.begin(), out.loops.end(),
                     [&](int loop) { return factor->stride(loop) == out.stride(loop); });
}

}  // namespace

bool is_in_place(std::string_view call, Network const& network, Operands const& operands, Operand const& out) {
  if (out.layout.kind == TensorKind::delta) fail(call, {"out must have storage, but is a delta"});
  if (storage_span(out.layout.legs) == 0) return false;
  if (overlaps_itself(out.layout.legs)) fail(call, {"out must not overlap itself, but its strides do"});
  Labels overlapping;
  for (int number = 0; number < std::ssize(operands); ++number) {
    Operand const& operand = operands[number];
    if (operand.layout.kind != TensorKind::delta && share_a_byte(operand, out)) overlapping.push_back(number);
  }
  if (overlapping.empty()) return false;
  Product const product = make_product(call, network, operands, out);
  for (int const number : overlapping) {
    if (operands[number].data == out.data && lies_on_output(product, number)) continue;
    fail(call, {"out must not overlap an operand other than element for element, but overlaps operand ", number});
  }
  return true;
}

}  // namespace unfray::detail
