#pragma once

#include <cstdint>
#include <unfray/contraction/detail/pass.hpp>

// One launch of the matrix kernel, as the planner describes it: c = a b, where any number of loops with any strides
// make up the rows, the columns and the depth. An element of an array lies at the sum of four offsets, which depend on
// the number of its tile, of its panel, and on its place along the array's two axes.
namespace unfray::detail {

enum MatrixAxis { row_axis, column_axis, depth_axis };

struct DigitRange {
  std::uint8_t first;
  std::uint8_t last;
};

/// How an axis is cut. Its block in a tile or a panel is number / divisor % blocks, and only the last may be shorter.
struct AxisBlocks {
  int size;
  int last_size;
  std::uint32_t divisor;
  std::uint32_t blocks;
};

/// The axes of c are rows and columns, those of a rows and depth, and those of b columns and depth.
struct MatrixArray {
  void* data;
  DigitRange axes[2];
  int contiguous[2];  // each axis is contiguous in runs of this length
  Digit unit;         // the first axis's digit with a stride of 1, or else one of no extent
  DigitRange tile;
  DigitRange panel;
  // A panel in the order of its memory, for prefetching: `runs` of `run_items` each, or none if it is in cache.
  DigitRange run_starts;
  int runs;
  int run_items;
  bool conjugated;
};

/// Scratch holds a from its start, block by block; then b, term by term; then c, column by column.
struct PanelPlaces {
  int b_first;
  int b_pitch;
  int c_first;
  int c_pitch;
  int end;
};

struct MatrixPass {
  static constexpr int max_digits = 190;

  AxisBlocks axes[3];  // by MatrixAxis
  std::uint32_t tiles;
  std::uint32_t tiles_per_task;
  std::uint32_t panels;
  // A long sum is cut into parts, for a later pass to add.
  std::uint32_t panels_per_part;
  std::int64_t part_stride;

  PanelPlaces places;
  MatrixArray arrays[3];  // c, a, b
  Digit digits[max_digits];
};

static_assert(sizeof(MatrixPass) <= sizeof(Pass));

}  // namespace unfray::detail
