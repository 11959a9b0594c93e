#include <numeric>
#include <queue>
#include <tuple>
#include <utility>
#include "tree.hpp"

// Trees that are built merge by merge.
namespace unfray::detail {
namespace {

/// A network, part of the way through its contraction.
class Forest {
 public:
  explicit Forest(Tree& tree)
      : tree_(tree), holders_(tree.extents.size()), uses_(tree.extents.size()), is_held_(tree.extents.size()) {
    tree.nodes.reserve(2 * tree.nodes.size());
    for (int const loop : tree.kept) ++uses_[loop];
    for (int node = 0; node < tree.leaves; ++node) enter(node);
  }

  int count() const { return static_cast<int>(tree_.nodes.size()); }
  bool is_live(int node) const { return is_live_[node] != 0; }
  Log size(int node) const { return tree_.nodes[node].size; }

  /// Calls visit(neighbour, size of their result). A loop that very many tensors share offers only its latest few.
  template <class Visit>
  void for_each_neighbour(int node, Visit const& visit) {
    constexpr int most_on_a_loop = 16;
    hold(node, 1);
    for (int const loop : tree_.nodes[node].loops) {
      SmallVector<int, 4> const& holders = holders_[loop];
      for (int k = std::max(0, holders.size() - most_on_a_loop); k < holders.size(); ++k) {
        int const other = holders[k];
        if (other == node || std::exchange(visitor_[other], node) == node) continue;
        Log merged = size(node) + size(other);
        for (int const shared : tree_.nodes[other].loops) {
          merged -= is_held_[shared] * (uses_[shared] == 2 ? 2 : 1) * tree_.extents[shared];
        }
        work += tree_.nodes[other].loops.size() + 32;
        visit(other, merged);
      }
    }
    hold(node, 0);
  }

  int merge(int a, int b) {
    Tree::Node& merged = tree_.nodes.emplace_back();
    for (int const side : {0, 1}) {
      int const node = merged.children[side] = side == 0 ? a : b;
      is_live_[node] = 0;
      for (int const loop : tree_.nodes[node].loops) {
        SmallVector<int, 4>& holders = holders_[loop];
        holders.erase(static_cast<int>(std::lower_bound(holders.begin(), holders.end(), node) - holders.begin()));
        --uses_[loop];
      }
    }
    for (int const node : {a, b}) {
      for (int const loop : tree_.nodes[node].loops) {
        if (is_held_[loop] != 0) continue;
        merged.terms += tree_.extents[loop];
        if (uses_[loop] == 0) continue;
        merged.loops.push_back(loop);
        merged.size += tree_.extents[loop];
      }
      hold(a, node == a ? 1 : 0);
    }
    work += 4 * merged.loops.size() + 128;
    enter(count() - 1);
    return count() - 1;
  }

  /// The leaves in the order of a breadth-first search from each unseen one, from `first` on.
  std::vector<int> by_distance(int first) const {
    std::vector<int> found;
    std::vector<int> is_found(count());
    std::vector<int> is_followed(holders_.size());
    auto const find = [&](int leaf) {
      if (std::exchange(is_found[leaf], 1) == 0) found.push_back(leaf);
    };
    for (int next = 0; next < count(); ++next) {
      while (next == std::ssize(found)) find(first++ % count());
      for (int const loop : tree_.nodes[found[next]].loops) {
        if (std::exchange(is_followed[loop], 1) == 0) std::for_each(holders_[loop].begin(), holders_[loop].end(), find);
      }
    }
    return found;
  }

  std::int64_t work = 0;

 private:
  void enter(int node) {
    for (int const loop : tree_.nodes[node].loops) {
      holders_[loop].push_back(node);
      ++uses_[loop];
    }
    is_live_.push_back(1);
    visitor_.push_back(-1);
  }

  void hold(int node, int is_held) {
    for (int const loop : tree_.nodes[node].loops) is_held_[loop] = is_held;
  }

  Tree& tree_;
  std::vector<SmallVector<int, 4>> holders_;  // by loop: the live nodes that have it, in order
  std::vector<int> uses_;                     // by loop: its holders, and the result
  std::vector<int> is_held_;                  // by loop: whether the node in hand has it
  std::vector<int> is_live_;
  std::vector<int> visitor_;  // by node: the last that found it as a neighbour
};

/// Finds the best way to halve each subset of the tensors, from the small subsets up.
class Optimum {
 public:
  explicit Optimum(Tree const& tree) : best_(1 << tree.leaves, {}) {
    Loops holders(static_cast<int>(tree.extents.size()), 0);  // by loop, as a set
    for (int leaf = 0; leaf < tree.leaves; ++leaf) {
      for (int const loop : tree.nodes[leaf].loops) holders[loop] |= 1 << leaf;
    }
    for (int const loop : tree.kept) holders[loop] |= 1 << tree.leaves;
    for (int set = 1; set < best_.size(); ++set) {
      Split& best = best_[set];
      for (int loop = 0; loop < holders.size(); ++loop) {
        if ((holders[loop] & set) != 0 && (holders[loop] & ~set) != 0) best.size += tree.extents[loop];
        if ((holders[loop] & set) != 0 && (holders[loop] & ~set) == 0) best.summed += tree.extents[loop];
      }
      for (int half = (set - 1) & set; half > (set ^ half); half = (half - 1) & set) {
        Split const& a = best_[half];
        Split const& b = best_[set ^ half];
        Log const terms = best.size + best.summed - a.summed - b.summed;
        Log const cost = log_sum(log_sum(a.cost, b.cost), merge_cost(terms, best.size));
        if (best.half == 0 || cost < best.cost) std::tie(best.cost, best.half) = std::pair(cost, half);
      }
    }
  }

  int merge(Forest& forest, int set) const {
    if (best_[set].half == 0) return std::countr_zero(static_cast<unsigned>(set));
    int const a = merge(forest, set ^ best_[set].half);
    return forest.merge(a, merge(forest, best_[set].half));
  }

 private:
  struct Split {
    Log size = 0;
    Log summed = 0;  // within the subset
    Log cost = 0;
    int half = 0;
  };

  SmallVector<Split, 16> best_;
};

}  // namespace

void merge_along(Tree& tree, Merges const& merges) {
  Forest forest(tree);
  std::vector<int> nodes(tree.leaves);  // that each leaf has gone into
  std::iota(nodes.begin(), nodes.end(), 0);
  for (auto const [a, b] : merges) nodes[a] = forest.merge(nodes[a], nodes[b]);
}

void merge_optimally(Tree& tree) {
  Forest forest(tree);
  Optimum(tree).merge(forest, (1 << tree.leaves) - 1);
}

bool merge_greedily(Tree& tree, Greed const& greed, Log bound, Random& random, std::int64_t& work) {
  // Of equal scores the newest goes first, so that a sweep finishes a row before it starts another.
  using Candidate = std::tuple<Log, std::int64_t, int, int>;
  std::priority_queue<Candidate> candidates;
  Forest forest(tree);
  auto const offer = [&](int a) {
    forest.for_each_neighbour(a, [&](int b, Log merged) {
      if (b > a && !greed.sweeps) return;
      Log const credit = log_sum(forest.size(a), forest.size(b)) * greed.credit / doubling;
      candidates.emplace(credit - merged + random.exponential(greed.noise), forest.work, a, b);
    });
  };
  // A sweep starts at a far end, such as the corner of a grid.
  std::vector<int> seeds = forest.by_distance(static_cast<int>(random.below(tree.leaves)));
  bool is_within_bound = true;
  for (; !seeds.empty() && is_within_bound; seeds.pop_back()) {
    if (forest.is_live(seeds.back())) offer(seeds.back());
    while (!candidates.empty() && is_within_bound && (greed.sweeps || seeds.size() == 1)) {
      auto const [score, age, a, b] = candidates.top();
      candidates.pop();
      if (!forest.is_live(a) || !forest.is_live(b)) continue;
      if (greed.sweeps) candidates = {};
      offer(forest.merge(a, b));
      is_within_bound = tree.nodes.back().terms <= bound;
    }
  }
  work += forest.work;
  if (!is_within_bound) return false;
  // What is left shares no loop, so it meets in outer products, the smallest first.
  for (int node = 0; node < forest.count(); ++node) {
    if (forest.is_live(node)) candidates.emplace(-forest.size(node), -node, node, 0);
  }
  while (candidates.size() > 1) {
    int const a = std::get<2>(candidates.top());
    candidates.pop();
    int const merged = forest.merge(a, std::get<2>(candidates.top()));
    candidates.pop();
    candidates.emplace(-forest.size(merged), -merged, merged, 0);
  }
  return true;
}

}  // namespace unfray::detail
