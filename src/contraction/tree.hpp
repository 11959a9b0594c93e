#pragma once

#include <cstdint>
#include <vector>
#include "log_size.hpp"
#include "product.hpp"

namespace unfray::detail {

/// An order of contraction: the tensors are the first nodes, each other node merges two, and the last is the result.
struct Tree {
  struct Node {
    Loops loops;  // that some tensor outside it has too, or the result
    Log size = 0;
    Log terms = 0;  // of its merge
    int children[2] = {-1, -1};

    bool is_leaf() const { return children[0] < 0; }
  };

  std::vector<Node> nodes;
  std::vector<Log> extents;  // by loop
  Loops kept;                // by the result
  int leaves = 0;

  int root() const { return static_cast<int>(nodes.size()) - 1; }
  bool has_merges() const { return root() >= leaves; }

  /// The time of all merges and of paging in their workspace, counted in multiplications.
  Log cost() const;

  /// The node with the most elements, other than a leaf or the result. If there is none, it is one without loops.
  Node const& largest_intermediate() const;

  /// The merges, each after its children. The child that needs more memory goes first, while nothing else is held.
  std::vector<int> merges_in_order() const;

  /// The loops of a merge, summed or not.
  Loops loops_of(Node const& merge) const;

  /// Makes a loop shorter, as a slice does.
  void set_extent(int loop, Log extent);
};

/// Writing an element and reading it again takes as long as many multiplications do.
inline Log merge_cost(Log terms, Log size) { return log_sum(terms, size + 3 * doubling); }

/// Completes a tree that has only its leaves, with a search whose effort follows the cost that it could save.
void search_order(Tree& tree);

/// Adapts a tree to a loop that has been sliced, without a larger intermediate. It is run `slices` times.
void adapt_order(Tree& tree, Log slices);

/// Completes it with the merges that are given, between leaves.
void merge_along(Tree& tree, Merges const& merges);

struct Greed {
  /// How much the sizes of two tensors count against that of their result, of `doubling`.
  Log credit;
  Log noise;
  /// Whether one tensor grows until it has taken all that it can reach.
  bool sweeps;
};

/// Completes it with the best merge in sight each time. Gives up, and returns false, at a merge that costs more than
/// `bound`. `work` counts the steps of the search, each of which looks at one loop.
bool merge_greedily(Tree& tree, Greed const& greed, Log bound, Random& random, std::int64_t& work);

/// The same at the least cost, for up to `max_optimal_leaves`.
inline constexpr int max_optimal_leaves = 8;
void merge_optimally(Tree& tree);

/// Simulated annealing: tries to rotate each node `rounds` times, while the temperature falls from `heat` to 0.
/// No new node is larger than `largest`.
void anneal(Tree& tree, std::int64_t rounds, Log heat, Log largest, Random& random, std::int64_t& work);

}  // namespace unfray::detail
