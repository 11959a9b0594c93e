#pragma once

#include <cstdint>
#include <unfray/contraction/detail/pass.hpp>

// One launch of the matrix kernel, as the planner describes it: c = a b, where any number of loops with any strides
// make up the rows, the columns and the depth. An element of an array lies at the sum of four offsets, which depend on
// the number of its tile, of its panel, and on its place along the array's two axes.
namespace unfray::detail {

enum MatrixAxis { row_axis, column_axis, depth_axis };

/// What the planner knows of the matrix kernel: MatrixTuning explains each.
struct MatrixLimits {
  int pack_items;
  int row_granule;
  int band;
  int block_columns;
  int least_columns;
  int usual_width;
  int max_extents[3];  // by MatrixAxis
  int near_items;
  int scratch_items;
  int max_runs;
  int cached_items;
};

struct TermRange {
  std::uint8_t first;
  std::uint8_t last;
};

/// How an axis is cut. Its block in a tile or a panel is number / step % blocks, and only the last may be shorter.
struct AxisBlocks {
  int size;
  int last_size;
  std::uint32_t step;
  std::uint32_t blocks;
};

/// The axes of c are rows and columns, those of a rows and depth, and those of b columns and depth.
struct MatrixTrack {
  void* data;
  TermRange axes[2];
  int contiguous[2];  // each axis is contiguous in stretches of this length
  Term unit;          // of the first axis, the one with a stride of 1, or else one of no extent
  TermRange tile;
  TermRange panel;
  // A panel in the order of its memory, for prefetching: `runs` stretches of `run_items`, or none if it is in cache.
  TermRange run_starts;
  int runs;
  int run_items;
  bool conjugated;
};

struct MatrixPass {
  static constexpr int max_terms = 190;

  AxisBlocks axes[3];  // by MatrixAxis
  std::uint32_t tiles;
  std::uint32_t tiles_per_task;
  std::uint32_t panels;
  // A long sum is cut into parts, for a later pass to add.
  std::uint32_t panels_per_part;
  std::int64_t part_stride;

  // Scratch holds a from its start, band by band; then b, step by step; then c, column by column.
  int b_first;
  int b_pitch;
  int c_first;
  int c_pitch;

  MatrixTrack tracks[3];  // c, a, b
  Term terms[max_terms];
};

static_assert(sizeof(MatrixPass) <= sizeof(Pass));

}  // namespace unfray::detail
