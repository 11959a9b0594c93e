#pragma once

#include <cstdint>
#include <string_view>
#include <unfray/contraction/detail/schedule.hpp>
#include <vector>

// A network with its deltas gone: indices that were tied are one loop, and what is left is a product of strided arrays.
namespace unfray::detail {

using Extents = SmallVector<std::int64_t, 16>;
using Loops = SmallVector<int, 16>;

struct Ties {
  Labels loop_of_label;
  Extents extents;  // by loop: the least length among its legs
};

Ties tie_labels(Network const& network, Operands const& operands);

/// How an array's elements are to be read.
struct Source {
  Location location;
  int type = 0;
  int item_bytes = 0;
  bool conjugated = false;
};

/// An array, and its stride along each loop that moves through it.
struct Factor {
  Source source;
  Loops loops = {};
  Extents strides = {};
  int operand = -1;  // that it stands for

  std::int64_t stride(int loop) const { return loops.contains(loop) ? strides[loops.find(loop)] : 0; }
  void add_stride(int loop, std::int64_t stride);

  /// Its loops, from the least stride to the greatest.
  Loops loops_by_stride() const;
};

using Factors = std::vector<Factor>;

struct Product {
  Extents extents;  // by loop
  Factors factors;
  Factor out;  // the loops that it lacks are summed
  bool is_zero = false;
  bool covers_out = false;
  /// The least contiguous block of the output that holds every axis with structural zeros, or 0 if there is none.
  std::int64_t zero_block = 0;
};

Product make_product(std::string_view call, Network const& network, Operands const& operands, Operand const& out);

double size_of(Loops const& loops, Extents const& extents);

bool is_within(Loops const& loops, Loops const& others);

/// `first`, then those of `second` that it lacks.
Loops united(Loops first, Loops const& second);

/// Those of `loops` that `others` has too.
Loops shared(Loops const& loops, Loops const& others);

/// A stable sort for the few loops of a nest.
template <class Key>
void sort_loops(Loops& loops, Key const& key) {
  for (int next = 1; next < loops.size(); ++next) {
    for (int at = next; at > 0 && key(loops[at]) < key(loops[at - 1]); --at) std::swap(loops[at], loops[at - 1]);
  }
}

}  // namespace unfray::detail
