#include "tree.hpp"

namespace unfray::detail {
namespace {

/// Turns ((stays, leaves), enters) into ((stays, enters), leaves), which changes one intermediate and two merges.
class Rotation {
 public:
  explicit Rotation(Tree& tree) : tree_(tree), marks_(tree.extents.size()), merged_(tree.extents.size() + 1) {}

  /// Rotates unless the two merges would cost more by `allowance`. Returns the work that it took.
  int attempt(Tree::Node& top, int side, int leaving, Log allowance, Log largest) {
    Tree::Node& middle = tree_.nodes[top.children[side]];
    Loops const& stays = tree_.nodes[middle.children[1 - leaving]].loops;
    Loops const& leaves = tree_.nodes[middle.children[leaving]].loops;
    Loops const& enters = tree_.nodes[top.children[1 - side]].loops;
    Log const* const extents = tree_.extents.data();

    // The new intermediate keeps the loops that the top or its other child has. These loops have no branches.
    std::int64_t const mark = ++attempts_;
    Log top_terms = top.size;
    for (int const loop : top.loops) marks_[loop].outside = mark;
    for (int const loop : leaves) {
      top_terms += extents[loop] * static_cast<Log>(marks_[loop].outside != mark);
      marks_[loop].outside = mark;
    }
    Log terms = 0;
    Log size = 0;
    int rank = 0;
    for (Loops const* loops : {&stays, &enters}) {
      for (int const loop : *loops) {
        Log const is_new = static_cast<Log>(marks_[loop].inside != mark);
        Log const is_kept = is_new & static_cast<Log>(marks_[loop].outside == mark);
        marks_[loop].inside = mark;
        terms += extents[loop] * is_new;
        size += extents[loop] * is_kept;
        merged_[rank] = loop;
        rank += static_cast<int>(is_kept);
      }
    }
    constexpr int fixed_work = 16;
    int const work = fixed_work + top.loops.size() + leaves.size() + stays.size() + enters.size();
    Log const before = log_sum(merge_cost(middle.terms, middle.size), top.terms);
    if (log_sum(merge_cost(terms, size), top_terms) > before + allowance || size > largest) return work;
    std::swap(middle.children[leaving], top.children[1 - side]);
    middle.loops.resize(rank);
    std::copy_n(merged_.begin(), rank, middle.loops.begin());
    middle.size = size;
    middle.terms = terms;
    top.terms = top_terms;
    return work;
  }

 private:
  /// The latest attempts in which a loop was seen.
  struct Marks {
    std::int64_t outside = 0;
    std::int64_t inside = 0;
  };

  Tree& tree_;
  std::vector<Marks> marks_;  // by loop
  std::vector<int> merged_;
  std::int64_t attempts_ = 0;
};

}  // namespace

void anneal(Tree& tree, std::int64_t rounds, Log heat, Log largest, Random& random, std::int64_t& work) {
  Rotation rotation(tree);
  for (std::int64_t left = rounds; left-- > 0;) {
    Log const temperature = heat * left / rounds;
    for (auto top = tree.nodes.begin() + tree.leaves; top != tree.nodes.end(); ++top) {
      auto const choice = static_cast<int>(random.below(4));
      int const side = top->children[choice / 2] < tree.leaves ? 1 - choice / 2 : choice / 2;
      if (top->children[side] < tree.leaves) continue;
      work += rotation.attempt(*top, side, choice % 2, random.exponential(temperature), largest);
    }
  }
}

}  // namespace unfray::detail
