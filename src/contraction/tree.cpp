#include "tree.hpp"
#include <utility>

namespace unfray::detail {

Log Tree::cost() const {
  std::vector<Log> costs{largest_intermediate().size + 9 * doubling};
  for (auto node = nodes.begin() + leaves; node != nodes.end(); ++node) {
    costs.push_back(merge_cost(node->terms, node->size));
  }
  return log_sum(costs);
}

Tree::Node const& Tree::largest_intermediate() const {
  static Node const none;
  if (std::ssize(nodes) < leaves + 2) return none;
  return *std::max_element(nodes.begin() + leaves, nodes.end() - 1,
                           [](Node const& a, Node const& b) { return a.size < b.size; });
}

std::vector<int> Tree::merges_in_order() const {
  // No recursion, since a tree may be as deep as it has leaves.
  std::vector<Log> needs(nodes.size(), 0);
  auto const children_first = [&] {
    std::vector<int> order;
    for (SmallVector<int> waiting{root()}; !waiting.empty();) {
      int const node = waiting.back();
      waiting.resize(waiting.size() - 1);
      if (node < leaves) continue;
      order.push_back(node);
      auto const [a, b] = nodes[node].children;
      waiting.push_back(needs[a] < needs[b] ? b : a);
      waiting.push_back(needs[a] < needs[b] ? a : b);
    }
    std::reverse(order.begin(), order.end());
    return order;
  };
  for (int const node : children_first()) {
    needs[node] = std::max({nodes[node].size, needs[nodes[node].children[0]], needs[nodes[node].children[1]]});
  }
  return children_first();
}

Loops Tree::loops_of(Node const& merge) const {
  return merge.is_leaf() ? Loops() : united(nodes[merge.children[0]].loops, nodes[merge.children[1]].loops);
}

void Tree::set_extent(int loop, Log extent) {
  Log const change = extent - std::exchange(extents[loop], extent);
  for (Node& node : nodes) {
    if (node.loops.contains(loop)) node.size += change;
    if (loops_of(node).contains(loop)) node.terms += change;
  }
}

}  // namespace unfray::detail
