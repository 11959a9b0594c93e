#include <algorithm>
#include <utility>
#include "steps.hpp"

namespace unfray::detail {

OrderWalk::OrderWalk(Builder& builder, Order const& order, Factors const& factors)
    : builder_(builder), tree_(order.tree), factors_(factors), values_(order.tree.nodes.size()) {
  builder.schedule.steps.reserve(builder.schedule.steps.size() + tree_.leaves);
  for (int leaf = 0; leaf < tree_.leaves; ++leaf) {
    for (int const number : order.leaves[leaf]) values_[leaf].push_back(factors[number]);
  }
}

void OrderWalk::add_unsliced_steps() {
  auto const is_unsliced = [&](int node) {
    auto const moves = [](Factor const& factor) { return factor.source.location.moves >= 0; };
    return !values_[node].empty() && std::ranges::none_of(values_[node], moves);
  };
  for (int leaf = 0; leaf < tree_.leaves; ++leaf) {
    if (is_unsliced(leaf)) values_[leaf] = take(leaf);
  }
  for (int const node : tree_.merges_in_order()) {
    if (node != tree_.root() && std::ranges::all_of(tree_.nodes[node].children, is_unsliced)) merge(node);
  }
}

void OrderWalk::finish(Factor const& out, Update update) {
  if (values_.empty()) return builder_.multiply(factors_, out, update);
  for (int const node : tree_.merges_in_order()) {
    // A matrix product cannot repeat its result along a loop that only the output has.
    if (node == tree_.root() && is_within(out.loops, tree_.nodes[node].loops)) return merge(node, &out, update);
    if (!values_[tree_.nodes[node].children[0]].empty()) merge(node);
  }
  Factors left;
  for (int node = 0; node <= tree_.root(); ++node) std::ranges::copy(take(node), std::back_inserter(left));
  builder_.multiply(std::move(left), out, update);
}

/// A leaf is summed over its own loops only now, so that the sum is held no longer than it must be.
Factors OrderWalk::take(int node) {
  Factors value = std::exchange(values_[node], {});
  if (node >= tree_.leaves || value.empty() || is_within(value[0].loops, tree_.nodes[node].loops)) return value;
  Factor const sum = builder_.temporary(shared(value[0].loops_by_stride(), tree_.nodes[node].loops));
  builder_.multiply(std::move(value), sum, Update::assign);
  return {sum};
}

void OrderWalk::merge(int node, Factor const* out, Update update) {
  Tree::Node const& merged = tree_.nodes[node];
  Factors first = take(merged.children[0]);
  values_[node] = {add_merge(builder_, std::move(first), take(merged.children[1]), merged.loops, out, update)};
}

}  // namespace unfray::detail
