#include "order.hpp"
#include <algorithm>
#include <utility>

namespace unfray::detail {
namespace {

using Groups = decltype(Order::groups);

/// Puts each factor in the group of the smallest other that has all its loops.
Groups group_factors(Factors const& factors, std::vector<Log> const& extents) {
  std::vector<std::pair<Log, int>> by_size;
  for (Factor const& factor : factors) {
    by_size.emplace_back(0, by_size.size());
    for (int const loop : factor.loops) by_size.back().first -= extents[loop];
  }
  std::sort(by_size.begin(), by_size.end());
  Groups groups;
  std::vector<SmallVector<int, 4>> hosts(extents.size());  // by loop
  for (auto const& [size, number] : by_size) {
    Loops const& loops = factors[number].loops;
    int host = static_cast<int>(groups.size()) - 1;
    if (!loops.empty()) {
      host = -1;
      int const rarest = *std::min_element(loops.begin(), loops.end(),
                                           [&](int a, int b) { return hosts[a].size() < hosts[b].size(); });
      for (int k = hosts[rarest].size(); k-- > 0 && host < 0;) {
        if (is_within(loops, factors[groups[hosts[rarest][k]][0]].loops)) host = hosts[rarest][k];
      }
    }
    if (host < 0) {
      host = static_cast<int>(groups.size());
      groups.emplace_back();
      for (int const loop : loops) hosts[loop].push_back(host);
    }
    groups[host].push_back(number);
  }
  return groups;
}

/// Makes a group of operands that meet before any merge, where one has all the loops of the others. Returns the joins
/// that are left, between groups.
Joins group_along(Factors const& factors, Joins const& given, Groups& groups) {
  struct Meeting {
    SmallVector<int, 4> group;  // until it goes into a merge
    int leaf = -1;
  };
  std::vector<Meeting> meetings(given.size() + 1);  // by operand
  for (int number = 0; number < std::ssize(factors); ++number) {
    // A scalar of the planner's own goes with the first factor.
    meetings[factors[factors[number].operand < 0 ? 0 : number].operand].group.push_back(number);
  }
  auto const leaf_of = [&](Meeting& meeting) {
    if (meeting.leaf >= 0) return meeting.leaf;
    groups.push_back(meeting.group);
    return meeting.leaf = static_cast<int>(groups.size()) - 1;
  };
  auto const absorbs = [&](Meeting const& a, Meeting const& b) {
    return b.group.empty() || (!a.group.empty() && a.leaf < 0 && b.leaf < 0 &&
                               is_within(factors[b.group[0]].loops, factors[a.group[0]].loops));
  };
  Joins joins;
  for (auto const [first, second] : given) {
    Meeting& a = meetings[first];
    Meeting& b = meetings[second];
    if (!absorbs(a, b) && absorbs(b, a)) std::swap(a, b);
    absorbs(a, b) ? a.group.append(b.group) : joins.push_back({leaf_of(a), leaf_of(b)});
  }
  leaf_of(meetings[given.back().first]);
  return joins;
}

/// Returns whether any sum is left between the leaves.
bool add_leaves(Order& order, Factors const& factors) {
  Tree& tree = order.tree;
  Loops holders(static_cast<int>(tree.extents.size()), 0);
  for (int const loop : tree.kept) ++holders[loop];
  for (auto const& group : order.groups) {
    for (int const loop : factors[group[0]].loops) ++holders[loop];
  }
  bool shares_a_sum = false;
  tree.nodes.reserve(2 * order.groups.size());
  for (auto const& group : order.groups) {
    Tree::Node& leaf = tree.nodes.emplace_back();
    for (int const loop : factors[group[0]].loops) {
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

Order choose_order(Product const& product, Loops const& summed, Joins const& given) {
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
  if (given.empty()) order.groups = group_factors(factors, order.tree.extents);
  Joins const joins = given.empty() ? Joins() : group_along(factors, given, order.groups);
  if (order.groups.size() == 1 && is_within(kept, factors[order.groups[0][0]].loops)) return {};
  bool const shares_a_sum = add_leaves(order, factors);
  if (!given.empty()) {
    merge_along(order.tree, joins);
  } else if (shares_a_sum) {
    search_order(order.tree);
  }
  return order;
}

Joins joins_of(Order const& order, Factors const& factors) {
  if (!order.has_merges()) return {};
  Joins joins;
  joins.reserve(factors.size());
  Loops names;  // by node
  for (auto const& group : order.groups) {
    names.push_back(factors[group[0]].operand);
    for (int const number : group) {
      if (number != group[0] && factors[number].operand >= 0) joins.push_back({names.back(), factors[number].operand});
    }
  }
  names.resize(static_cast<int>(order.tree.nodes.size()));
  for (int const node : order.tree.merges_in_order()) {
    auto const [a, b] = order.tree.nodes[node].children;
    joins.push_back({names[node] = names[a], names[b]});
  }
  return joins;
}

}  // namespace unfray::detail
