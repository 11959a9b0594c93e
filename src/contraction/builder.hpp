#pragma once

#include <cstdint>
#include <string_view>
#include <unfray/contraction/detail/schedule.hpp>
#include <vector>
#include "product.hpp"

namespace unfray::detail {

inline constexpr int line_bytes = 64;
inline constexpr std::int64_t beyond_any_memory = std::int64_t{1} << 50;

struct Temporary {
  std::int64_t items = 0;
  Loops loops = {};  // where they are known
};

/// Gives each its offset, and the workspace its size. Returns false, and changes nothing, if they do not fit.
bool place_temporaries(Schedule& schedule, std::vector<Temporary> const& temporaries, int item_bytes,
                       std::int64_t max_items);

/// A schedule in the making, with its workspace.
struct Builder {
  std::string_view call;
  Limits const& limits;
  Extents extents;  // of one slice
  Schedule& schedule;
  std::vector<Temporary> temporaries = {};

  /// Room in the workspace, from the first step that names it to the last.
  Source reserve(double items);

  /// A compact array in the workspace, whose first loop runs fastest.
  Factor temporary(Loops const& loops);

  /// Adds steps that sum the product of `factors` into `out`.
  void multiply(Factors factors, Factor const& out, Update update, bool is_matrix_product = false);

  /// Counts the multiplications and additions of such steps.
  void count_flops(Factors const& factors, Factor const& out);
};

}  // namespace unfray::detail
