#pragma once

#include <cstdint>

// One launch of a kernel, as the planner describes it. A pass visits equal tiles of rows by columns. An element of an
// array lies at the sum of three offsets, which depend on the number of its tile, of its row and of its column.
namespace unfray::detail {

/// One digit of such a number: it adds number / divisor % extent * stride to an offset.
struct Digit {
  std::uint32_t divisor;
  std::uint32_t extent;
  std::int64_t stride;
};

/// Whether a loop counts the columns of a tile, its rows, or the tiles.
enum LoopRole { column_role, row_role, tile_role };

/// An array that a pass reads or writes.
struct PassArray {
  void* data;
  std::uint8_t digits[4];  // those of a role run from digits[role] to digits[role + 1]
  std::uint8_t type;
  bool conjugated;
  bool contiguous;  // along a row
};

/// Array 0 is the output. Then come, each up to its `_end`:
/// - factors that are read for each element;
/// - the source of the stage, if any, which is copied to scratch in its own order and read from there as array 1;
/// - factors that do not depend on the row, and are multiplied into one table for a team, or for a tile if they move;
/// - factors that do not depend on the column, and are multiplied into one table for a tile.
struct Pass {
  static constexpr int max_tables = 5;  // for the arrays up to stage_end
  static constexpr int max_arrays = 48;
  static constexpr int max_digits = 160;

  int columns;
  int rows;
  int output_columns;  // of array 0, which differ in a sum
  int output_rows;
  std::uint32_t tiles;
  std::uint32_t tiles_per_task;

  int element_factors_end;
  int stage_end;
  int column_factors_end;
  int row_factors_end;
  bool column_factors_move;
  int rows_ahead;  // how far array 1 is prefetched, at most `rows`

  int stage_columns;
  int stage_rows;
  int stage_pitch;
  // If not 0, a tile's products are put among zeros in scratch, and this many items go from there to the output.
  int items_with_zeros;

  // Tiles that add to the same outputs follow each other. They may be cut into parts, for a later pass to add.
  std::uint32_t tiles_per_sum;
  std::uint32_t parts;
  std::int64_t part_stride;
  // Within a tile it adds along each row, or else down the columns, where column c goes to output c % outputs.
  // Output k lies in row k % output_rows of array 0.
  bool rows_are_outputs;
  int outputs;

  PassArray arrays[max_arrays];
  Digit digits[max_digits];
};

static_assert(sizeof(Pass) <= 3584, "a kernel's arguments must fit 4 KB");

}  // namespace unfray::detail
