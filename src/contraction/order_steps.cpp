#include "order_steps.hpp"
#include <algorithm>
#include <utility>
#include "gemm_steps.hpp"

namespace unfray::detail {
namespace {

/// Those of `order` that are among `loops`.
Loops in_order(Loops const& order, Loops const& loops) {
  Loops found;
  for (int const loop : order) {
    if (loops.contains(loop)) found.push_back(loop);
  }
  return found;
}

class OrderWalk {
 public:
  OrderWalk(Builder& builder, Order const& order, Factors const& factors)
      : builder_(builder), order_(order), factors_(factors), results_(order.tree.nodes.size()) {}

  void run(Factor const& out, Update update) {
    if (order_.groups.empty()) return multiply(factors_, out, update);
    auto const root = static_cast<int>(results_.size()) - 1;
    if (!order_.has_merges()) {
      Factors all;
      for (int leaf = 0; leaf <= root; ++leaf) append(all, take(leaf));
      return multiply(std::move(all), out, update);
    }
    for (int const node : order_.tree.merges_in_order()) {
      // gemm cannot spread a product along a loop that only the output has.
      if (node == root && is_within(out.loops, order_.tree.nodes[root].loops)) return merge(node, &out, update);
      merge(node, nullptr, Update::assign);
    }
    multiply(take(root).factors, out, update);
  }

  double flops = 0;

 private:
  static void append(Factors& factors, FactorGroup const& group) {
    factors.insert(factors.end(), group.factors.begin(), group.factors.end());
  }

  void multiply(Factors factors, Factor const& out, Update update) {
    flops += flops_of(factors, out.loops, builder_.extents);
    builder_.multiply(std::move(factors), out, update);
  }

  /// A leaf is summed over its own loops only now, so that the sum is held no longer than it must be.
  FactorGroup take(int node) {
    if (node >= order_.tree.leaves) return std::move(results_[node]);
    FactorGroup group;
    for (int const number : order_.groups[node]) group.factors.push_back(factors_[number]);
    Loops const& left = order_.tree.nodes[node].loops;
    if (is_within(group.host().loops, left)) return group;
    Factor const sum = builder_.temporary(in_order(group.host().loops_by_stride(), left));
    multiply(std::move(group.factors), sum, Update::assign);
    return {{sum}};
  }

  void merge(int node, Factor const* out, Update update) {
    Extents const& extents = builder_.extents;
    Loops const& result = order_.tree.nodes[node].loops;
    FactorGroup a = take(order_.tree.nodes[node].children[0]);
    FactorGroup b = take(order_.tree.nodes[node].children[1]);
    if (size_of(a.host().loops, extents) < size_of(b.host().loops, extents)) std::swap(a, b);
    Loops const walked = united(a.host().loops, b.host().loops);
    flops += size_of(walked, extents) * (is_within(walked, result) ? 1 : 2);
    for (FactorGroup const* side : {&a, &b}) {
      flops += size_of(side->host().loops, extents) * static_cast<double>(side->factors.size() - 1);
    }

    MatrixProduct matrices(builder_, a, b, result);
    Loops const order = matrices.has_kernel() ? matrices.result_order()
                                              : united(a.host().loops_by_stride(), b.host().loops_by_stride());
    Factor const target = out != nullptr ? *out : builder_.temporary(in_order(order, result));
    if (matrices.has_kernel()) {
      matrices.add_steps(target, update);
    } else {
      append(a.factors, b);
      builder_.multiply(std::move(a.factors), target, update);
    }
    if (out == nullptr) results_[node].factors.push_back(target);
  }

  Builder& builder_;
  Order const& order_;
  Factors const& factors_;
  std::vector<FactorGroup> results_;  // by node
};

}  // namespace

double flops_of(Factors const& factors, Loops const& result, Extents const& extents) {
  Loops summed;
  for (Factor const& factor : factors) {
    for (int const loop : factor.loops) {
      if (!result.contains(loop) && !summed.contains(loop)) summed.push_back(loop);
    }
  }
  auto const per_term = std::max<std::ptrdiff_t>(std::ssize(factors) - (summed.empty() ? 1 : 0), 0);
  return size_of(result, extents) * size_of(summed, extents) * static_cast<double>(per_term);
}

double add_ordered_steps(Builder& builder, Order const& order, Factors const& factors, Factor const& out,
                         Update update) {
  builder.schedule.steps.reserve(builder.schedule.steps.size() + order.groups.size());
  OrderWalk walk(builder, order, factors);
  walk.run(out, update);
  return walk.flops;
}

}  // namespace unfray::detail
