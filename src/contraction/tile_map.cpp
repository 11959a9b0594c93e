#include <algorithm>
#include "nest.hpp"

// The tiles of a nest that sums nothing.
namespace unfray::detail {
namespace {

/// How many elements `array` and the output hold in the same order, from their start.
std::int64_t common_run(Nest const& nest, int array) {
  Loops const order = nest.order_of(array);
  Loops common;
  int next = 0;
  for (int const loop : nest.order_of(0)) {
    if (nest.arrays[array].strides[loop] != 0 && order[next++] != loop) return nest.count(common);
    common.push_back(loop);
  }
  return INT64_MAX;
}

/// Of the largest factors, the one that is furthest from the output's order.
int lead_factor(Nest const& nest) {
  int lead = nest.largest_factor();
  for (int array = lead + 1; array < std::ssize(nest.arrays); ++array) {
    if (nest.size(array) == nest.size(lead) && common_run(nest, array) < common_run(nest, lead)) lead = array;
  }
  return lead;
}

/// A tile as one side of a change of order walks it. `blocks` is the tile's extent along each loop.
struct Side {
  Levels levels;
  std::int64_t columns = 1;
  std::int64_t rows = 1;

  Side(Nest const& nest, int array, Loops const& order, Extents const& blocks, Limits const& limits) {
    Extents const& strides = nest.arrays[array].strides;
    std::int64_t end = 0;
    for (int const loop : order) {
      if (blocks[loop] == 1) continue;
      bool const extends_row = rows == 1 && columns * blocks[loop] <= limits.max_columns &&
                               (columns < limits.enough_columns || strides[loop] == end);
      (extends_row ? levels.columns : levels.rows).push_back(loop);
      (extends_row ? columns : rows) *= blocks[loop];
      end = strides[loop] * blocks[loop];
    }
  }
};

std::int64_t padded(std::int64_t columns, Limits const& limits) {
  return (ceiling(columns, limits.stage_padding) | 1) * limits.stage_padding;
}

/// The tile with the longest runs on both sides that scratch can hold. Runs that are long anyway take only a quarter
/// of it, which stays in the nearest cache.
Extents stage_blocks(Nest const& nest, int lead, Limits const& limits) {
  Loops const read_order = nest.order_of(lead);
  Loops const write_order = nest.order_of(0);
  for (std::int64_t run = limits.tile_items;; run -= ceiling(run, 8)) {
    Extents blocks(nest.extents.size(), 1);
    for (Loops const* order : {&read_order, &write_order}) {
      std::int64_t room = run;
      for (int const loop : *order) {
        std::int64_t const block = choose_block(nest.extents[loop], std::min<std::int64_t>(room, limits.max_columns));
        blocks[loop] = std::max(blocks[loop], block);
        room /= block;
        if (block < nest.extents[loop]) break;
      }
    }
    Side const read(nest, lead, read_order, blocks, limits);
    Side const write(nest, 0, write_order, blocks, limits);
    std::int64_t const shortest = std::min<std::int64_t>(run / 4, limits.enough_columns);
    std::int64_t const room = limits.stage_items / (run > limits.direct_run ? 4 : 1);
    bool const fits =
        std::max(read.rows, write.rows) <= limits.max_rows && read.rows * padded(read.columns, limits) <= room;
    if (fits && std::min(read.columns, write.columns) >= shortest) return blocks;
  }
}

bool write_staged_pass(Nest& nest, int lead, Limits const& limits, Step& step) {
  Extents blocks = stage_blocks(nest, lead, limits);
  for (int loop = 0; loop < blocks.size(); ++loop) {
    if (blocks[loop] > 1) nest.split(loop, blocks[loop]);
  }
  blocks.resize(nest.extents.size(), 1);
  Side read(nest, lead, nest.order_of(lead), blocks, limits);
  Side write(nest, 0, nest.order_of(0), blocks, limits);
  for (int const loop : nest.order_of(lead)) {
    if (blocks[loop] == 1) read.levels.tiles.push_back(loop);
  }
  write.levels.tiles = read.levels.tiles;

  NestArray stage{{{Place::scratch}, 0, limits.item_bytes}, Extents(nest.extents.size(), 0)};
  auto const lay_out = [&](Loops const& loops, std::int64_t stride) {
    for (int const loop : loops) {
      stage.strides[loop] = stride;
      stride *= nest.extents[loop];
    }
  };
  lay_out(read.levels.columns, 1);
  lay_out(read.levels.rows, padded(read.columns, limits));
  // Rows that follow each other then read the same cache lines of the stage.
  sort_loops(write.levels.rows, [&](int loop) { return stage.strides[loop]; });

  PassWriter writer(nest, write.levels, step);
  step.pass.stage_columns = static_cast<int>(read.columns);
  step.pass.stage_rows = static_cast<int>(read.rows);
  step.pass.stage_pitch = static_cast<int>(padded(read.columns, limits));
  writer.add_track(nest.arrays[0], write.levels);
  writer.add_track(stage, write.levels);
  writer.add_other_factors(lead, &read.levels, limits);
  return writer.fits();
}

bool write_direct_pass(Nest& nest, int lead, Limits const& limits, Step& step) {
  Levels levels{{}, {}, nest.order_of(0)};
  int const first = levels.tiles.empty() ? -1 : levels.tiles[0];
  if (first >= 0 && nest.extents[first] > limits.max_columns && nest.needs_no_tables(first) &&
      (lead == 0 || nest.arrays[lead].strides[first] == 1)) {
    // A whole loop in a row leaves no remainder, whose gaps would break up the stream.
    nest.take(levels.columns, levels.tiles, std::min<std::int64_t>(nest.extents[first], limits.tile_items));
  } else {
    // A short run of the lead is better gathered than made a row.
    nest.take(levels.columns, levels.tiles, limits.max_columns, lead,
              std::max(limits.direct_run, limits.enough_columns));
  }
  nest.take(levels.rows, levels.tiles,
            std::min<std::int64_t>(limits.max_rows, limits.tile_items / nest.count(levels.columns)));
  PassWriter writer(nest, levels, step);
  writer.add_track(nest.arrays[0], levels);
  if (lead > 0) writer.add_track(nest.arrays[lead], levels);
  writer.add_other_factors(lead, nullptr, limits);
  return writer.fits();
}

}  // namespace

bool add_map_pass(Builder& builder, Nest& nest) {
  Limits const& limits = builder.limits;
  double const size = nest.size(0);
  int const lead = lead_factor(nest);
  bool const stages = nest.size(lead) > 4.0 * limits.max_columns && common_run(nest, lead) < limits.direct_run;
  Step& step = builder.schedule.steps.emplace_back();
  if (!(stages ? write_staged_pass : write_direct_pass)(nest, lead, limits, step)) return false;
  share_tiles(step, 1, size / limits.min_task_items, limits);
  step.may_stream = step.pass.tracks[0].contiguous && size >= static_cast<double>(limits.streaming_items);
  return true;
}

}  // namespace unfray::detail
