#include <algorithm>
#include <map>
#include <unfray/contraction/detail/network.hpp>
#include <unfray/core/error.hpp>
#include "product.hpp"

namespace unfray::detail {
namespace {

/// Labels every leg. Returns the indices that are not summed, in order, as result_labels has their labels.
SmallVector<Index const*> label_legs(std::string_view call, Operands const& operands, Network& network) {
  std::map<std::pair<std::uint64_t, int>, int> label_of_index;
  std::vector<SmallVector<int, 2>> holders_by_label;  // the operands that have it, other than weights
  holders_by_label.reserve(4 * operands.size());
  for (int number = 0; number < std::ssize(operands); ++number) {
    for (Index const& index : *operands[number].indices) {
      auto const [known, is_new] =
          label_of_index.try_emplace({index.id(), index.prime_level()}, network.extents.size());
      if (is_new) {
        network.extents.push_back(index.extent());
        holders_by_label.emplace_back();
      }
      network.labels.push_back(known->second);
      if (!operands[number].is_weights) holders_by_label[known->second].push_back(number);
    }
  }
  SmallVector<Index const*> free;
  for (int leg = 0; Operand const& operand : operands) {
    for (Index const& index : *operand.indices) {
      int const label = network.labels[leg++];
      auto const& holders = holders_by_label[label];
      if (holders.empty()) fail(call, {"weights are on index ", to_string(index), ", which no operand has"});
      if (holders.size() > 2) {
        fail(call, {"an index must be in at most two operands, but ", to_string(index), " is in operands ", holders[0],
                    ", ", holders[1], " and ", holders[2]});
      }
      if (holders.size() == 2 || operand.is_weights) continue;
      network.result_labels.push_back(label);
      free.push_back(&index);
    }
  }
  return free;
}

}  // namespace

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
