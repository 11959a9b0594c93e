#pragma once

#include <cstdint>
#include <string_view>
#include <unfray/contraction/detail/schedule.hpp>
#include <vector>
#include "product.hpp"

namespace unfray::detail {

inline constexpr int line_bytes = 64;
inline constexpr std::int64_t beyond_any_memory = std::int64_t{1} << 50;

/// A factor, and the smaller ones that multiply it along its own loops. They are read together and never stored.
struct FactorGroup {
  Factors factors;

  Factor const& host() const { return factors.front(); }
};

struct Temporary {
  std::int64_t items = 0;
  Loops loops = {};  // where they are known
};

/// Gives each its offset, and the workspace its size. Returns false, and changes nothing, if they do not fit.
bool place_temporaries(Schedule& schedule, std::vector<Temporary> const& temporaries, int item_bytes,
                       std::int64_t max_items);

/// A schedule in the making, with its workspace.
class Builder {
 public:
  Builder(std::string_view public_call, Limits const& machine, Extents const& loop_extents, Schedule& result)
      : call(public_call), limits(machine), extents(loop_extents), schedule(result) {}

  /// Room in the workspace, from the first step that names it to the last.
  Source reserve(double items);

  /// A compact array in the workspace, whose first loop runs fastest.
  Factor temporary(Loops const& loops);

  /// Adds steps that sum the product of `factors` into `out`.
  void multiply(Factors factors, Factor const& out, Update update);

  std::string_view call;
  Limits const& limits;
  Extents extents;  // of one slice
  Schedule& schedule;
  std::vector<Temporary> temporaries;

 private:
  void merge_smallest(Factors& factors);
};

}  // namespace unfray::detail
