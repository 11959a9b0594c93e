#include <tuple>
#include <utility>
#include "tree.hpp"

// The search for an order: randomised greedy trees, of which the most promising are annealed for longer and longer.
namespace unfray::detail {
namespace {

constexpr Log unbounded = INT64_MAX / 2;
constexpr Log hot = doubling / 2;
constexpr Log warm = doubling / 4;

/// The steps that a search may take on a contraction of that cost. A step takes as long as 100 multiplications on two
/// cores. Large networks get a smaller share, since they run on larger machines.
Log affordable_work(Log cost) {
  constexpr Log hopeless = 100 * doubling;
  return std::min(cost - 7 * doubling - std::max<Log>(0, cost - 30 * doubling) / 4,
                  (cost < hopeless ? 33 : 27) * doubling);
}

class Search {
 public:
  explicit Search(Tree const& start) : start_(start), best_(start) {
    merge_greedily(best_, {doubling, 0, false}, unbounded, random_, work_);
    best_cost_ = greedy_cost_ = best_.cost();
  }

  Tree run() {
    std::int64_t const most_rounds = std::int64_t{4} * start_.leaves * start_.leaves;
    for (std::int64_t rounds = 16; rounds <= most_rounds && can_go_on(); rounds *= 2) {
      Log const before = best_cost_;
      Tree hopeful = best_start(rounds);
      improve(hopeful, rounds, hot);
      improve(hopeful = best_, rounds / 2, warm);
      // Each time that twice the effort finds nothing, less is likely to be left.
      doubt_ = best_cost_ < before - doubling / 16 ? 0 : doubt_ + doubling / 2;
    }
    return std::move(best_);
  }

 private:
  bool can_go_on() const { return log_of(work_ + 1) + doubt_ < affordable_work(best_cost_); }

  Log keep_if_best(Tree const& tree) {
    Log const cost = tree.cost();
    if (cost < best_cost_) std::tie(best_, best_cost_) = std::tie(tree, cost);
    return cost;
  }

  Log improve(Tree& tree, std::int64_t rounds, Log heat) {
    Log const largest = heat == hot ? unbounded : tree.largest_intermediate().size;
    if (can_go_on()) anneal(tree, rounds, heat, largest, random_, work_);
    return keep_if_best(tree);
  }

  /// A sweep suits lattices, and merges everywhere at once suit the rest. A short annealing shows which will do better.
  Tree best_start(std::int64_t rounds) {
    Tree winner = best_;
    Log winning_cost = unbounded;
    for (bool const sweeps : {true, false}) {
      Tree tree;
      Log cost = unbounded;
      for (std::int64_t attempt = 0; attempt < std::min<std::int64_t>(rounds / 16, 64) && can_go_on(); ++attempt) {
        Tree other = start_;
        Greed const greed{doubling - random_.below(doubling / 4) * (attempt % 2), random_.below(warm) * (attempt % 2),
                          sweeps};
        constexpr Log most_mended = 10 * doubling;
        if (!merge_greedily(other, greed, std::min(cost, greedy_cost_ + most_mended), random_, work_)) continue;
        if (Log const other_cost = keep_if_best(other); other_cost < cost) {
          tree = std::move(other);
          cost = other_cost;
        }
      }
      if (cost == unbounded) continue;
      greedy_cost_ = std::min(greedy_cost_, cost);
      cost = improve(tree, rounds / 4, warm);
      if (cost < winning_cost) std::tie(winner, winning_cost) = std::pair(std::move(tree), cost);
    }
    return winner;
  }

  Tree const& start_;
  Tree best_;
  Log best_cost_;
  Log greedy_cost_;  // the least before annealing
  Log doubt_ = 0;
  Random random_;
  std::int64_t work_ = 0;
};

}  // namespace

void search_order(Tree& tree) {
  if (tree.leaves <= max_optimal_leaves) return merge_optimally(tree);
  tree = Search(tree).run();
}

void adapt_order(Tree& tree, Log slices) {
  Log const largest = tree.largest_intermediate().size;
  Random random;
  std::int64_t work = 0;
  // A network is sliced many times over, so each time gets a part of the effort.
  for (std::int64_t rounds = 16; rounds <= std::int64_t{tree.leaves} * tree.leaves &&
                                 log_of(work + 1) + 4 * doubling < affordable_work(tree.cost() + slices);
       rounds *= 2) {
    Tree other = tree;
    anneal(other, rounds, hot, largest, random, work);
    if (other.cost() < tree.cost()) tree = std::move(other);
  }
}

}  // namespace unfray::detail
