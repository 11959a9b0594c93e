#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unfray/contraction/detail/matrix_pass.hpp>
#include <unfray/contraction/detail/network.hpp>
#include <unfray/contraction/detail/pass.hpp>
#include <unfray/contraction/plan_options.hpp>
#include <vector>

// The planner's answer: the steps of a contraction, with every array named by its location and not yet by its address.
namespace unfray::detail {

/// What the planner knows of the machine: ContractionTuning explains each.
struct Limits {
  int item_bytes;
  int max_columns;
  int enough_columns;
  int max_rows;
  int tile_items;
  int sum_rows;
  int row_threads;
  int stage_items;
  int near_stage_items;
  int small_stage_items;
  int min_tiles;
  int stage_padding;
  int direct_run;
  int min_task_items;
  int wave_tasks;  // that fill the machine. Rounding must not depend on it.
  int sum_tasks;
  int min_part_terms;
  int streaming_items;
  std::int64_t min_gemm_outputs;
  MatrixLimits matrix;
  std::int64_t memory_bytes = INT64_MAX;
  int parts = 1;  // that the slices will be dealt into, each for another process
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

/// Column-major c = op(a) op(b), for each of a batch. Arrays are in the order c, a, b.
struct Gemm {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;
  std::int64_t batch;
  std::int64_t leading[3];
  std::int64_t batch_stride[3];
  char operation[3];  // 'N', 'T' or 'C', as in BLAS

  /// The rows (axis 0) or columns (axis 1) of a matrix as it is stored.
  std::int64_t stored_extent(int array, int axis) const {
    return (axis == 0) == (operation[array] == 'N') ? (array == 2 ? depth : rows) : (array == 1 ? depth : columns);
  }

  std::int64_t span(int array) const {
    return (batch - 1) * batch_stride[array] + (stored_extent(array, 1) - 1) * leading[array] + stored_extent(array, 0);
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
  bool may_stream = false;
  SmallVector<Location> locations;  // track by track
  union {
    Pass pass;
    MatrixPass matrix;
    Gemm gemm;
    ScalarFactor scalar;
  };
};

/// Summed loops that no operand depends on only multiply the result: by mantissa * 2^exponent, or by `wrapped`.
struct Repeats {
  double mantissa = 1;
  std::int64_t exponent = 0;
  std::uint64_t wrapped = 1;
};

/// Steps that run once for each of `count` slices, of which each `group` in a row add to the same elements. Those from
/// `flush_step` on pass a subtotal to the output, and run only after every `batch` slices of a group, and at its end.
struct SlicedSteps {
  std::size_t first_step;
  std::size_t flush_step;
  std::size_t last_step;
  std::int64_t count;
  std::int64_t group;
  std::int64_t batch;

  std::size_t last_step_of(std::int64_t slice) const {
    std::int64_t const done = slice % group + 1;
    return done % batch == 0 || done == group ? last_step : flush_step;
  }
};

/// One digit of a slice's number: it adds slice / step % count * bytes to an address.
struct SliceMove {
  std::int64_t step;
  std::int64_t count;
  std::int64_t bytes;
};

/// What holds the operand `first` is contracted with what holds `second`. Only `first` names the result.
struct Join {
  int first;
  int second;
};

using Joins = std::vector<Join>;

/// How the output lies on the operands, from the harmless to the worst.
enum class Overlap { none, element_for_element, any };

struct Schedule {
  std::vector<Step> steps;
  std::vector<SlicedSteps> slices;  // in order; the other steps run once
  std::vector<std::vector<SliceMove>> moves;
  Joins joins;
  double flops = 0;
  std::int64_t workspace_items = 0;
  Repeats repeats;
  /// If not negative, alpha and the repeats go into a ScalarProduct, of which this many operands take a share.
  int shares = -1;
  Overlap allowed_overlap = Overlap::any;
};

/// Checks that `out` can hold the result, and plans the steps.
Schedule make_schedule(std::string_view call, Network const& network, Operands const& operands, Operand const& out,
                       Limits const& limits, PlanOptions const& options = {}, Overlap overlap = Overlap::none);

/// An `out` that overlaps itself is an error.
Overlap overlap_of(std::string_view call, Network const& network, Operands const& operands, Operand const& out);

/// A schedule's joins in opt_einsum's form.
ContractionPath path_of(Joins const& joins, Network const& network, Operands const& operands);

}  // namespace unfray::detail
