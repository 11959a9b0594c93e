#pragma once

#include <vector>
#include "product.hpp"

namespace unfray::detail {

/// Contracts two tensors, by number, into one that gets the next number.
struct Merge {
  int a;
  int b;
  Loops result;
};

/// An order of pairwise contractions with few multiplications: the fewest for up to eight tensors, and beyond that the
/// best of several greedy ones. A loop that is not `kept` must be in two tensors or more.
std::vector<Merge> choose_order(std::vector<Loops> const& tensors, Loops const& kept, Extents const& extents);

}  // namespace unfray::detail
