#include <algorithm>
#include <numeric>
#include <unfray/core/error.hpp>
#include "order.hpp"

// To and from opt_einsum's form, in which a step takes tensors by their positions in a list, and appends their result.
namespace unfray::detail {

Merges merges_of(std::string_view call, ContractionPath const& path, int operands) {
  if (path.empty()) return {};
  std::vector<int> list(operands);
  std::iota(list.begin(), list.end(), 0);
  Merges merges;
  for (std::size_t step = 0; step < path.size(); ++step) {
    std::vector<int> positions = path[step];
    if (positions.empty()) fail(call, {"each step of the path must name a tensor, but step ", step, " names none"});
    for (int const position : positions) {
      if (position >= 0 && position < std::ssize(list)) continue;
      fail(call, {"step ", step, " of the path names position ", position, ", but the list then has ", list.size(),
                  " tensors: a step removes its tensors, and appends their result"});
    }
    int const name = list[positions[0]];
    for (std::size_t k = 1; k < positions.size(); ++k) merges.push_back({name, list[positions[k]]});
    std::sort(positions.rbegin(), positions.rend());
    if (auto const twice = std::adjacent_find(positions.begin(), positions.end()); twice != positions.end()) {
      fail(call, {"step ", step, " of the path names position ", *twice, " twice"});
    }
    for (int const position : positions) list.erase(list.begin() + position);
    list.push_back(name);
  }
  if (list.size() > 1) {
    fail(call, {"the path must contract all ", operands, " operands, deltas included, but leaves ", list.size()});
  }
  return path.size() == 1 ? Merges() : merges;
}

ContractionPath path_of(Merges const& merges, Network const& network, Operands const& operands) {
  auto const count = static_cast<int>(operands.size());
  // The list holds each tensor's age, so that it stays sorted.
  std::vector<int> list(count);
  std::iota(list.begin(), list.end(), 0);
  if (merges.empty()) return ContractionPath(std::min(count, 1), list);
  std::vector<int> ages = list;  // by name
  ContractionPath path;
  auto const add_step = [&](Merge merge) {
    auto const position = [&](int name) {
      return static_cast<int>(std::lower_bound(list.begin(), list.end(), ages[name]) - list.begin());
    };
    auto const [low, high] = std::minmax({position(merge.first), position(merge.second)});
    list.erase(list.begin() + high);
    list.erase(list.begin() + low);
    list.push_back(ages[merge.first] = count + static_cast<int>(path.size()));
    path.push_back({low, high});
  };

  // A delta is in no merge, since it costs nothing. It goes first, into an operand that has its index.
  std::vector<int> is_merged(count);
  for (auto const [a, b] : merges) is_merged[a] = is_merged[b] = 1;
  Ties const ties = tie_labels(network, operands);
  std::vector<int> holders(ties.extents.size(), merges[0].first);  // by loop
  for (bool const merged : {true, false}) {
    for (int operand = 0, leg = 0; operand < count; leg += operands[operand++].layout.legs.size()) {
      if ((is_merged[operand] != 0) != merged) continue;
      int const rank = operands[operand].layout.legs.size();
      auto const holder = [&](int axis) -> int& { return holders[ties.loop_of_label[network.labels[leg + axis]]]; };
      for (int axis = 0; axis < rank && merged; ++axis) holder(axis) = operand;
      if (!merged) add_step({rank > 0 ? holder(0) : merges[0].first, operand});
    }
  }
  for (Merge const merge : merges) add_step(merge);
  return path;
}

}  // namespace unfray::detail
