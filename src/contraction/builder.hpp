#pragma once

#include <cstdint>
#include <string_view>
#include <unfray/contraction/detail/schedule.hpp>
#include <vector>
#include "product.hpp"

namespace unfray::detail {

inline constexpr int line_bytes = 64;

/// A factor, and the smaller ones that multiply it along its own loops. They are read together and never stored.
struct FactorGroup {
  Factors factors;

  Factor const& host() const { return factors.front(); }
};

/// A schedule in the making, with its workspace.
class Builder {
 public:
  Builder(std::string_view public_call, Limits const& machine, Extents const& loop_extents, Schedule& result)
      : call(public_call), limits(machine), extents(loop_extents), schedule(result) {}

  /// Room in the workspace, until it is released.
  Source reserve(double items);
  void release(Source const& source);

  /// A compact array in the workspace, whose first loop runs fastest.
  Factor temporary(Loops const& loops);

  /// Adds steps that sum the product of `factors` into `out`. Temporaries among the factors are released.
  void multiply(Factors factors, Factor const& out, Update update);

  std::string_view call;
  Limits const& limits;
  Extents const& extents;
  Schedule& schedule;

 private:
  struct Stretch {
    std::int64_t first;
    std::int64_t last;
  };

  void merge_smallest(Factors& factors);

  SmallVector<Stretch> in_use_;  // in order
};

}  // namespace unfray::detail
