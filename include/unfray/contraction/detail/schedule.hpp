#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unfray/contraction/detail/matrix_pass.hpp>
#include <unfray/contraction/detail/network.hpp>
#include <unfray/contraction/detail/pass.hpp>
#include <unfray/contraction/plan_options.hpp>
#include <unfray/core/tuning/contraction.hpp>
#include <vector>

// The planner's answer: the steps of a contraction, with every array named by its location and not yet by its address.
namespace unfray::detail {

/// What the planner knows of the machine.
struct Limits : ContractionTuning {
  int threads = 1;  // which rounding must not depend on
  bool has_gemm = false;
  std::int64_t memory_bytes = INT64_MAX;
  int processes = 1;  // that will share the slices

  int concurrent_teams() const { return std::max(1, threads / team_size); }
};

struct Location {
  static constexpr int output = -1;
  static constexpr int workspace = -2;
  static constexpr int scratch = -3;

  int array;  // one of the above, or the number of an operand
  std::int64_t byte_offset = 0;
  int temporary = -1;  // in the workspace: its number, by which the planner places it
  int moves = -1;      // if it differs from slice to slice: its entry in Schedule::moves
};

/// How a step's value meets what its target held.
enum class Update {
  assign,
  add,
  clear,
  assign_result,        // alpha * value + beta * old
  add_result,           // alpha * value + old
  clear_result,         // beta * old, for a result with structural zeros
  fill_cleared_result,  // as add_result, but without reading where beta is 0
};

/// An array as gemm takes it.
struct GemmMatrix {
  std::int64_t leading = 0;  // or 0 if its strides are not a matrix's
  std::int64_t batch_stride = 0;
  char operation = 'N';  // 'N', 'T' or 'C', as in BLAS
};

/// Column-major c = op(a) op(b), for each of a batch.
struct Gemm {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;
  std::int64_t batch;
  GemmMatrix matrices[3];  // c, a, b

  /// The rows (axis 0) or columns (axis 1) of a matrix as it is stored.
  std::int64_t stored_extent(int array, int axis) const {
    bool const is_first = (axis == 0) == (matrices[array].operation == 'N');
    return is_first ? (array == 2 ? depth : rows) : (array == 1 ? depth : columns);
  }

  std::int64_t span(int array) const {
    return (batch - 1) * matrices[array].batch_stride + (stored_extent(array, 1) - 1) * matrices[array].leading +
           stored_extent(array, 0);
  }
};

/// A scalar operand that goes into a ScalarProduct, whose first two items are its rest and its share.
struct ScalarFactor {
  static constexpr int product_bytes = 64;
  int type;
  bool conjugated;
};

struct Step {
  enum class Kernel { map, sum, matrix, gemm, scalar };

  Step() {}  // leaves the large arrays of `pass` unwritten

  Kernel kernel = Kernel::map;
  Update update = Update::assign;
  std::int64_t tasks = 0;
  bool may_bypass_cache = false;
  SmallVector<Location> locations;  // array by array
  union {
    Pass pass;
    MatrixPass matrix;
    Gemm gemm;
    ScalarFactor scalar;
  };
};

/// Summed loops that no operand depends on only multiply the result: by mantissa * 2^exponent, or by `wrapped`.
struct ClosedLoops {
  double mantissa = 1;
  std::int64_t exponent = 0;
  std::uint64_t wrapped = 1;
};

/// Steps that run once for each of `count` slices, of which each `per_sum` in a row add to the same elements. Those
/// from `flush_step` on pass a subtotal to the output, and run only after every `per_flush` of these, and after the
/// last.
struct SlicedSteps {
  std::size_t first_step;
  std::size_t flush_step;
  std::size_t last_step;
  std::int64_t count;
  std::int64_t per_sum;
  std::int64_t per_flush;

  std::size_t last_step_of(std::int64_t slice) const {
    std::int64_t const done = slice % per_sum + 1;
    return done % per_flush == 0 || done == per_sum ? last_step : flush_step;
  }
};

/// One digit of a slice's number: it adds slice / divisor % count * bytes to an address.
struct SliceMove {
  std::int64_t divisor;
  std::int64_t count;
  std::int64_t bytes;
};

/// A pairwise product: of what holds the operand `first` and what holds `second`. Only `first` names the result.
struct Merge {
  int first;
  int second;
};

using Merges = std::vector<Merge>;

/// How the output lies on the operands, from the harmless to the worst.
enum class Overlap { none, element_for_element, any };

struct Schedule {
  std::vector<Step> steps;
  std::vector<SlicedSteps> slices;  // in order; the other steps run once
  std::vector<std::vector<SliceMove>> moves;
  Merges merges;
  double flops = 0;
  std::int64_t workspace_items = 0;
  ClosedLoops closed_loops;
  /// If not negative, alpha and the closed loops go into a ScalarProduct, of which this many operands take a share.
  int shares = -1;
  Overlap allowed_overlap = Overlap::any;
};

/// Checks that `out` can hold the result, and plans the steps.
Schedule make_schedule(std::string_view call, Network const& network, Operands const& operands, Operand const& out,
                       Limits const& limits, PlanOptions const& options = {}, Overlap overlap = Overlap::none);

/// An `out` that overlaps itself is an error.
Overlap overlap_of(std::string_view call, Network const& network, Operands const& operands, Operand const& out);

}  // namespace unfray::detail
