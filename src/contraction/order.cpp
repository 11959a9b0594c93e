#include "order.hpp"
#include <algorithm>
#include <utility>

namespace unfray::detail {
namespace {

using Leaves = decltype(Order::leaves);

/// Puts each factor in the leaf of the smallest other that has all its loops.
Leaves gather_leaves(Factors const& factors, std::vector<Log> const& extents) {
  std::vector<std::pair<Log, int>> by_size;
  for (Factor const& factor : factors) {
    by_size.emplace_back(0, by_size.size());
    for (int const loop : factor.loops) by_size.back().first -= extents[loop];
  }
  std::sort(by_size.begin(), by_size.end());
  Leaves leaves;
  std::vector<SmallVector<int, 4>> holders(extents.size());  // by loop
  for (auto const& [size, number] : by_size) {
    Loops const& loops = factors[number].loops;
    int leaf = static_cast<int>(leaves.size()) - 1;
    if (!loops.empty()) {
      leaf = -1;
      int const rarest = *std::min_element(loops.begin(), loops.end(),
                                           [&](int a, int b) { return holders[a].size() < holders[b].size(); });
      for (int k = holders[rarest].size(); k-- > 0 && leaf < 0;) {
        if (is_within(loops, factors[leaves[holders[rarest][k]][0]].loops)) leaf = holders[rarest][k];
      }
    }
    if (leaf < 0) {
      leaf = static_cast<int>(leaves.size());
      leaves.emplace_back();
      for (int const loop : loops) holders[loop].push_back(leaf);
    }
    leaves[leaf].push_back(number);
  }
  return leaves;
}

/// Makes a leaf of operands that meet before any merge, where one has all the loops of the others. Returns the merges
/// that are left, between leaves.
Merges leaves_along(Factors const& factors, Merges const& given, Leaves& leaves) {
  struct Meeting {
    SmallVector<int, 4> members;  // until it goes into a merge
    int leaf = -1;
  };
  std::vector<Meeting> meetings(given.size() + 1);  // by operand
  for (int number = 0; number < std::ssize(factors); ++number) {
    // A scalar of the planner's own goes with the first factor.
    meetings[factors[factors[number].operand < 0 ? 0 : number].operand].members.push_back(number);
  }
  auto const leaf_of = [&](Meeting& meeting) {
    if (meeting.leaf >= 0) return meeting.leaf;
    leaves.push_back(meeting.members);
    return meeting.leaf = static_cast<int>(leaves.size()) - 1;
  };
  auto const absorbs = [&](Meeting const& a, Meeting const& b) {
    return b.members.empty() || (!a.members.empty() && a.leaf < 0 && b.leaf < 0 &&
                                 is_within(factors[b.members[0]].loops, factors[a.members[0]].loops));
  };
  Merges merges;
  for (auto const [first, second] : given) {
    Meeting& a = meetings[first];
    Meeting& b = meetings[second];
    if (!absorbs(a, b) && absorbs(b, a)) std::swap(a, b);
    absorbs(a, b) ? a.members.append(b.members) : merges.push_back({leaf_of(a), leaf_of(b)});
  }
  leaf_of(meetings[given.back().first]);
  return merges;
}

/// Returns whether any sum is left between the leaves.
bool add_leaves(Order& order, Factors const& factors) {
  Tree& tree = order.tree;
  Loops holders(static_cast<int>(tree.extents.size()), 0);
  for (int const loop : tree.kept) ++holders[loop];
  for (auto const& members : order.leaves) {
    for (int const loop : factors[members[0]].loops) ++holders[loop];
  }
  bool shares_a_sum = false;
  tree.nodes.reserve(2 * order.leaves.size());
  for (auto const& members : order.leaves) {
    Tree::Node& leaf = tree.nodes.emplace_back();
    for (int const loop : factors[members[0]].loops) {
      if (holders[loop] == 1) continue;
      leaf.loops.push_back(loop);
      leaf.size += tree.extents[loop];
    }
    shares_a_sum = shares_a_sum || !is_within(leaf.loops, tree.kept);
  }
  tree.leaves = static_cast<int>(tree.nodes.size());
  return shares_a_sum;
}

}  // namespace

Order choose_order(Product const& product, Loops const& summed, Merges const& given) {
  // Planning pairs for fewer terms than this would take longer than adding them all.
  constexpr double few_terms = 256;
  Factors const& factors = product.factors;
  Loops const& kept = product.out.loops;
  double const terms = size_of(summed, product.extents) * size_of(kept, product.extents);
  if (factors.size() < 2 || (given.empty() && (summed.empty() || terms <= few_terms))) return {};

  Order order;
  order.tree.kept = kept;
  order.tree.extents.reserve(product.extents.size());
  for (std::int64_t const extent : product.extents) order.tree.extents.push_back(log_of(extent));
  if (given.empty()) order.leaves = gather_leaves(factors, order.tree.extents);
  Merges const merges = given.empty() ? Merges() : leaves_along(factors, given, order.leaves);
  if (order.leaves.size() == 1 && is_within(kept, factors[order.leaves[0][0]].loops)) return {};
  bool const shares_a_sum = add_leaves(order, factors);
  if (!given.empty()) {
    merge_along(order.tree, merges);
  } else if (shares_a_sum) {
    search_order(order.tree);
  }
  return order;
}

Merges merges_of(Order const& order, Factors const& factors) {
  if (!order.tree.has_merges()) return {};
  Merges merges;
  merges.reserve(factors.size());
  Loops names;  // by node
  for (auto const& members : order.leaves) {
    names.push_back(factors[members[0]].operand);
    for (int const number : members) {
      if (number != members[0] && factors[number].operand >= 0)
        merges.push_back({names.back(), factors[number].operand});
    }
  }
  names.resize(static_cast<int>(order.tree.nodes.size()));
  for (int const node : order.tree.merges_in_order()) {
    auto const [a, b] = order.tree.nodes[node].children;
    merges.push_back({names[node] = names[a], names[b]});
  }
  return merges;
}

}  // namespace unfray::detail
