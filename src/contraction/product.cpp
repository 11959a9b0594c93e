#include "product.hpp"
#include <algorithm>
#include <numeric>
#include <unfray/core/error.hpp>

namespace unfray::detail {
namespace {

/// Union-find, in which the least label of a set is its root.
int root_of(Labels& parents, int label) {
  while (parents[label] != label) label = parents[label] = parents[parents[label]];
  return label;
}

void add_strides(Factor& factor, Legs const& legs, int const* labels, Ties const& ties) {
  for (Leg const& leg : legs) {
    int const loop = ties.loop_of_label[*labels++];
    if (ties.extents[loop] > 1) factor.add_stride(loop, leg.stride);
  }
}

/// Checks that `out` stores every element that the product can reach. Returns the axes along which it stores others.
Loops axes_with_zeros(std::string_view call, Legs const& legs, Labels const& labels, Ties const& ties) {
  Loops axes;
  Loops first_axis(ties.extents.size(), -1);  // by loop
  for (int axis = 0; axis < legs.size(); ++axis) {
    int const loop = ties.loop_of_label[labels[axis]];
    std::int64_t const extent = ties.extents[loop];
    if (extent > legs[axis].length || (extent > 1 && loop != ties.loop_of_label[labels[legs[axis].tie]])) {
      fail(call, {"out is a diagonal, and cannot hold the result along its axis ", axis});
    }
    if (legs[axis].tie != axis || legs[axis].length == 1) continue;
    if (first_axis[loop] < 0) first_axis[loop] = axis;
    if (extent < legs[axis].length || first_axis[loop] != axis) axes = united(axes, {first_axis[loop], axis});
  }
  return axes;
}

/// The size of the least contiguous block of a dense array that holds `axes`, or 0 if there is none.
std::int64_t block_around(Legs const& legs, Loops axes) {
  Loops order;
  for (int axis = 0; axis < legs.size(); ++axis) {
    if (legs[axis].tie != axis) return 0;
    if (legs[axis].length > 1) order.push_back(axis);
  }
  sort_loops(order, [&](int axis) { return legs[axis].stride; });
  std::int64_t block = 1;
  for (int const axis : order) {
    if (axes.empty()) break;
    if (legs[axis].stride != block) return 0;
    block *= legs[axis].length;
    if (axes.contains(axis)) axes.erase(axes.find(axis));
  }
  return block;
}

}  // namespace

Ties tie_labels(Network const& network, Operands const& operands) {
  Labels parents(network.extents.size(), 0);
  std::iota(parents.begin(), parents.end(), 0);
  auto lengths = network.extents;
  int const* labels = network.labels.begin();
  for (Operand const& operand : operands) {
    Legs const& legs = operand.layout.legs;
    for (int axis = 0; axis < legs.size(); ++axis) {
      int const a = root_of(parents, labels[axis]);
      int const b = root_of(parents, labels[legs[axis].tie]);
      parents[std::max(a, b)] = std::min(a, b);
      lengths[std::min(a, b)] = std::min({lengths[a], lengths[b], legs[axis].length});
    }
    labels += legs.size();
  }
  Ties ties;
  for (int label = 0; label < parents.size(); ++label) {
    int const root = root_of(parents, label);
    ties.loop_of_label.push_back(root == label ? ties.extents.size() : ties.loop_of_label[root]);
    if (root == label) ties.extents.push_back(lengths[label]);
  }
  return ties;
}

void Factor::add_stride(int loop, std::int64_t stride) {
  if (stride == 0) return;
  if (!loops.contains(loop)) {
    loops.push_back(loop);
    strides.push_back(0);
  }
  strides[loops.find(loop)] += stride;
}

Loops Factor::loops_by_stride() const {
  Loops sorted = loops;
  sort_loops(sorted, [&](int loop) { return stride(loop); });
  return sorted;
}

Product make_product(std::string_view call, Network const& network, Operands const& operands, Operand const& out) {
  Ties const ties = tie_labels(network, operands);
  Product product{ties.extents, {}, {{{Location::output}, 0, out.item_bytes}}};
  product.is_zero = ties.extents.contains(0);
  if (!product.is_zero) {
    Loops const axes = axes_with_zeros(call, out.layout.legs, network.result_labels, ties);
    product.covers_out = axes.empty();
    if (!axes.empty()) product.zero_block = block_around(out.layout.legs, axes);
  }
  add_strides(product.out, out.layout.legs, network.result_labels.begin(), ties);
  product.factors.reserve(operands.size());
  int const* labels = network.labels.begin();
  for (int number = 0; number < std::ssize(operands); ++number) {
    Operand const& operand = operands[number];
    if (operand.layout.kind != TensorKind::delta) {
      // A conjugated output stores the product of the conjugates.
      bool const conjugated = operand.layout.conjugated != out.layout.conjugated;
      product.factors.push_back({{{number}, operand.type, operand.item_bytes, conjugated}, {}, {}, number});
      add_strides(product.factors.back(), operand.layout.legs, labels, ties);
    }
    labels += operand.layout.legs.size();
  }
  return product;
}

double size_of(Loops const& loops, Extents const& extents) {
  double size = 1;
  for (int const loop : loops) size *= static_cast<double>(extents[loop]);
  return size;
}

bool is_within(Loops const& loops, Loops const& others) {
  return std::all_of(loops.begin(), loops.end(), [&](int loop) { return others.contains(loop); });
}

Loops shared(Loops const& loops, Loops const& others) {
  Loops found;
  for (int const loop : loops) {
    if (others.contains(loop)) found.push_back(loop);
  }
  return found;
}

Loops united(Loops first, Loops const& second) {
  for (int const loop : second) {
    if (!first.contains(loop)) first.push_back(loop);
  }
  return first;
}

}  // namespace unfray::detail
