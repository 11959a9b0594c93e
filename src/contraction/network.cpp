#include <algorithm>
#include <tuple>
#include <unfray/contraction/detail/network.hpp>
#include <unfray/core/error.hpp>
#include "product.hpp"

namespace unfray::detail {
namespace {

struct Occurrence {
  Index const* index;
  int leg;  // counted over all operands
  int operand;

  auto key() const { return std::tuple(index->id(), index->prime_level(), leg); }
};

/// Labels every leg. Returns the indices that are not summed, in order, as result_labels has their labels.
SmallVector<Index const*> label_legs(std::string_view call, Operands const& operands, Network& network) {
  SmallVector<Occurrence, 32> occurrences;
  for (int operand = 0; operand < std::ssize(operands); ++operand) {
    for (Index const& index : *operands[operand].indices) occurrences.push_back({&index, occurrences.size(), operand});
  }
  std::sort(occurrences.begin(), occurrences.end(), [](auto const& a, auto const& b) { return a.key() < b.key(); });

  // Each leg first notes the earliest leg of its index, so that labels can count up in order of appearance.
  Labels earliest(occurrences.size(), 0);
  SmallVector<Index const*, 32> free_index(occurrences.size(), nullptr);
  SmallVector<std::int64_t, 32> extents(occurrences.size(), 0);
  for (auto const* first = occurrences.begin(); first != occurrences.end();) {
    SmallVector<Occurrence> holders;
    auto const* last = first;
    for (; last != occurrences.end() && *last->index == *first->index; ++last) {
      earliest[last->leg] = first->leg;
      if (!operands[last->operand].is_weights) holders.push_back(*last);
    }
    if (holders.empty()) fail(call, {"weights are on index ", to_string(*first->index), ", which no operand has"});
    if (holders.size() > 2) {
      fail(call, {"an index must be in at most two operands, but ", to_string(*first->index), " is in operands ",
                  holders[0].operand, ", ", holders[1].operand, " and ", holders[2].operand});
    }
    if (holders.size() == 1) free_index[holders[0].leg] = first->index;
    extents[first->leg] = first->index->extent();
    first = last;
  }

  SmallVector<Index const*> free;
  for (int leg = 0; leg < earliest.size(); ++leg) {
    network.labels.push_back(earliest[leg] == leg ? network.extents.size() : network.labels[earliest[leg]]);
    if (earliest[leg] == leg) network.extents.push_back(extents[leg]);
    if (free_index[leg] == nullptr) continue;
    network.result_labels.push_back(network.labels[leg]);
    free.push_back(free_index[leg]);
  }
  return free;
}

}  // namespace

void append_operand(Operands& operands, Operand const& operand) {
  if (operands.empty()) operands.reserve(3);
  operands.push_back(operand);
}

Network index_network(std::string_view call, Operands const& operands, Indices& free) {
  Network network;
  SmallVector<Index const*> const indices = label_legs(call, operands, network);
  free.reserve(indices.size());
  for (Index const* index : indices) free.push_back(*index);
  return network;
}

Network index_network(std::string_view call, Operands const& operands, Operand const& out) {
  Network network;
  SmallVector<Index const*> free = label_legs(call, operands, network);
  Labels free_labels = network.result_labels;
  network.result_labels.resize(0);
  for (Index const& index : *out.indices) {
    int position = 0;
    while (position < free.size() && *free[position] != index) ++position;
    if (position == free.size()) fail(call, {"out has index ", to_string(index), ", which the result lacks"});
    network.result_labels.push_back(free_labels[position]);
    free.erase(position);
    free_labels.erase(position);
  }
  if (!free.empty()) fail(call, {"the result has index ", to_string(*free[0]), ", which out lacks"});
  return network;
}

Layout result_layout(std::string_view call, Network const& network, Operands const& operands) {
  check_rank(call, network.result_labels.size());
  Layout layout;
  for (int const label : network.result_labels) {
    layout.legs.push_back({network.extents[label], network.extents[label], 0, layout.legs.size()});
  }
  bool const has_dense = std::any_of(operands.begin(), operands.end(), [](Operand const& operand) {
    return operand.layout.kind == TensorKind::dense && !operand.layout.legs.empty();
  });
  if (!has_dense && !layout.legs.empty()) {
    layout.kind = TensorKind::diagonal;
    Ties const ties = tie_labels(network, operands);
    Labels loops;
    for (int const label : network.result_labels) loops.push_back(ties.loop_of_label[label]);
    for (int position = 0; position < loops.size(); ++position) {
      int const first = loops.find(loops[position]);
      if (first == position) continue;
      layout.legs[position].tie = first;
      layout.legs[position].length = layout.legs[first].length = ties.extents[loops[position]];
    }
  }
  pack_strides(call, layout.legs, Major::row);
  return layout;
}

}  // namespace unfray::detail
