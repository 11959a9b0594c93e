#pragma once

#include <string_view>
#include <vector>
#include "tree.hpp"

namespace unfray::detail {

/// Which factors meet in which step. Without leaves, all meet in one.
struct Order {
  /// The numbers of the factors of each leaf, which are read together. The first has all the loops of the others.
  std::vector<SmallVector<int, 4>> leaves;
  /// A leaf is first summed over the loops that nothing else has. Without merges, the leaves meet in one step.
  Tree tree;
};

/// Searches, unless `given` names the operands that meet.
Order choose_order(Product const& product, Loops const& summed, Merges const& given);

/// The operands that meet, or nothing if all do at once.
Merges merges_of(Order const& order, Factors const& factors);

/// Checks a path, and names each of its operands and intermediates by one operand. A single step gives no merges.
Merges merges_of(std::string_view call, ContractionPath const& path, int operands);

/// A schedule's merges in opt_einsum's form.
ContractionPath path_of(Merges const& merges, Network const& network, Operands const& operands);

}  // namespace unfray::detail
