#pragma once

#include <cstdint>
#include <string_view>
#include <unfray/contraction/network.hpp>
#include <unfray/contraction/pass.hpp>
#include <vector>

// The planner's answer: the steps of a contraction, with every array named by its place and not yet by its address.
namespace unfray::detail {

/// What the planner knows of the machine: ContractionTuning, with sizes in items of the result's type.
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
  int stage_padding;
  int direct_run;
  int min_task_items;
  int round_tasks;
  int max_rounds;
  int sum_tasks;
  int min_part_terms;
  std::int64_t streaming_items;
  bool has_gemm;
};

struct Place {
  static constexpr int output = -1;
  static constexpr int workspace = -2;
  static constexpr int scratch = -3;

  int array;  // one of the above, or the number of an operand
  std::int64_t byte_offset = 0;
};

void* address_of(Place const& place, Operands const& operands, Operand const& out, void* workspace);

/// How a step's value meets what its target held.
enum class Update {
  assign,
  add,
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
};

struct Step {
  enum class Kernel { map, sum, matrix, gemm };

  Step() {}  // leaves the large arrays of `pass` unwritten

  Kernel kernel = Kernel::map;
  Update update = Update::assign;
  std::int64_t tasks = 0;
  bool may_stream = false;
  SmallVector<Place> places;  // track by track
  union {
    Pass pass;
    Gemm gemm;
  };
};

struct Schedule {
  std::vector<Step> steps;
  std::int64_t workspace_items = 0;
  /// Summed loops that no operand depends on only multiply the result: by this for floats, and by this for integers.
  double repeats = 1;
  std::uint64_t wrapped_repeats = 1;
  /// Operands that lie exactly on the output, element for element, may still be read.
  bool works_in_place = false;
};

/// Checks that `out` can hold the result, and plans the steps.
Schedule make_schedule(std::string_view call, Network const& network, Operands const& operands, Operand const& out,
                       bool in_place, Limits const& limits);

/// Whether some operand is the output, element for element. Any other overlap is an error, also one within `out`.
bool is_in_place(std::string_view call, Network const& network, Operands const& operands, Operand const& out);

}  // namespace unfray::detail
