#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace unfray {

/// An order of contraction in opt_einsum's form. A step names tensors by their positions in a list that starts as the
/// operands. It removes them, and appends their result.
using ContractionPath = std::vector<std::vector<int>>;

struct PlanOptions {
  /// A contraction that needs more is done in slices. The default is a quarter of the memory.
  std::optional<std::int64_t> max_workspace_bytes = {};
  /// If it is empty, an order is searched for.
  ContractionPath path = {};
};

}  // namespace unfray
