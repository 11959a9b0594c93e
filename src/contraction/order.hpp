#pragma once

#include <string_view>
#include <vector>
#include "tree.hpp"

namespace unfray::detail {

/// Which factors meet in which step. Without groups, all meet in one.
struct Order {
  /// The numbers of factors that are read together. The first of a group, its host, has all the loops of the others.
  std::vector<SmallVector<int, 4>> groups;
  /// A leaf for each group, which is first summed over the loops that nothing else has. Without merges, the leaves meet
  /// in one step.
  Tree tree;

  bool has_merges() const { return std::ssize(tree.nodes) > tree.leaves; }
};

/// Searches, unless `given` names the operands that meet.
Order choose_order(Product const& product, Loops const& summed, Joins const& given);

/// The operands that meet, or nothing if all do at once.
Joins joins_of(Order const& order, Factors const& factors);

/// Checks a path, and names each of its operands and intermediates by one operand. A single step gives no joins.
Joins joins_of(std::string_view call, ContractionPath const& path, int operands);

}  // namespace unfray::detail
