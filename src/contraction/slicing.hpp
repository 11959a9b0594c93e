#pragma once

#include <cstdint>
#include <vector>
#include "builder.hpp"
#include "tree.hpp"

namespace unfray::detail {

/// Equal slices of a product, which the same steps contract in turn.
struct EqualSlices {
  struct Cut {
    int loop;
    std::int64_t first;
    std::int64_t count;
  };

  Extents extents;  // of one slice, by loop
  std::vector<Cut> cuts = {};
  std::int64_t count = 1;
  std::int64_t per_sum = 1;  // how many in a row differ only in summed loops

  /// What the first slice has of `whole`. Adds to `schedule` how that moves from slice to slice.
  Factor slice_of(Factor const& whole, Schedule& schedule) const;
};

/// How much of each loop a slice has.
class Slicing {
 public:
  static constexpr std::int64_t max_slices = std::int64_t{1} << 32;

  explicit Slicing(Extents const& extents) : extents_(extents), blocks_(extents) {}

  std::int64_t count() const { return count_; }
  Extents const& blocks() const { return blocks_; }
  bool cuts_only(Loops const& loops) const;

  /// About halves the one of `loops` whose slices repeat the least work, or any loop if those are all used up.
  /// Returns false if none is left, or the slices would be too many.
  bool narrow(Loops const& loops, Tree& tree);

  /// More than one where a block does not divide its loop.
  std::vector<EqualSlices> slices(Loops const& kept) const;

  /// Whether each slice also repeats the steps that no cut touches, and so need not keep their results.
  bool repeats_all_steps = false;

 private:
  std::int64_t next_block(int loop) const;

  Extents extents_;
  Extents blocks_;
  Loops cut_;
  std::int64_t count_ = 1;
};

}  // namespace unfray::detail
