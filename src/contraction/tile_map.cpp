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

/// Of the largest factors, the one that is furthest from the output's order. Staging it makes ab,ba->ab 4 times as
/// fast.
int lead_factor(Nest const& nest) {
  int lead = nest.largest_factor();
  for (int array = lead + 1; array < std::ssize(nest.arrays); ++array) {
    if (nest.size(array) == nest.size(lead) && common_run(nest, array) < common_run(nest, lead)) lead = array;
  }
  return lead;
}

bool changes_order(Nest const& nest, int lead, Limits const& limits) {
  return nest.size(lead) > 4.0 * limits.max_columns && common_run(nest, lead) < limits.direct_run;
}

/// A tile as one side of a change of order walks it. `blocks` is the tile's extent along each loop.
struct Side {
  LoopRoles roles;
  std::int64_t columns = 1;
  std::int64_t rows = 1;

  Side(Nest const& nest, int array, Loops const& order, Extents const& blocks, Limits const& limits) {
    Extents const& strides = nest.arrays[array].strides;
    std::int64_t end = 0;
    for (int const loop : order) {
      if (blocks[loop] == 1) continue;
      bool const extends_row = rows == 1 && columns * blocks[loop] <= limits.max_columns &&
                               (columns < limits.enough_columns || strides[loop] == end);
      (extends_row ? roles.columns : roles.rows).push_back(loop);
      (extends_row ? columns : rows) *= blocks[loop];
      end = strides[loop] * blocks[loop];
    }
  }
};

std::int64_t padded(std::int64_t columns, Limits const& limits) {
  return (ceiling(columns, limits.stage_padding) | 1) * limits.stage_padding;
}

/// The tile with the longest runs on both sides that scratch can hold.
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
    std::int64_t const room = run > limits.direct_run ? limits.near_stage_items : limits.stage_items;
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
    if (blocks[loop] == 1) read.roles.tiles.push_back(loop);
  }
  // A long loop gives the runs no more than one row, so a small tile takes more rows from the next loops.
  Loops more_rows;
  nest.take(
      more_rows, read.roles.tiles,
      std::min({nest.count(read.roles.tiles) / limits.min_tiles, limits.max_rows / std::max(read.rows, write.rows),
                limits.small_stage_items / (read.rows * padded(read.columns, limits))}));
  read.roles.rows.append(more_rows);
  write.roles.rows.append(more_rows);
  write.roles.tiles = read.roles.tiles;

  Stage stage{nest.arrays[lead], read.roles};
  stage.array.source = {{Location::scratch}, 0, limits.item_bytes};
  std::ranges::fill(stage.array.strides, 0);
  auto const lay_out = [&](Loops const& loops, std::int64_t stride) {
    for (int const loop : loops) {
      stage.array.strides[loop] = stride;
      stride *= nest.extents[loop];
    }
  };
  lay_out(read.roles.columns, 1);
  lay_out(read.roles.rows, padded(read.columns, limits));
  // Rows that follow each other then read the same cache lines of the stage.
  sort_loops(write.roles.rows, [&](int loop) { return stage.array.strides[loop]; });

  step.pass.stage_columns = static_cast<int>(read.columns);
  step.pass.stage_rows = static_cast<int>(nest.count(read.roles.rows));
  step.pass.stage_pitch = static_cast<int>(padded(read.columns, limits));
  return write_pass(nest, lead, write.roles, write.roles, &stage, limits, step);
}

bool write_direct_pass(Nest& nest, int lead, Limits const& limits, Step& step) {
  LoopRoles roles{{}, {}, nest.order_of(0)};
  int const first = roles.tiles.empty() ? -1 : roles.tiles[0];
  if (first >= 0 && nest.extents[first] > limits.max_columns && nest.needs_no_tables(first) &&
      (lead == 0 || nest.arrays[lead].strides[first] == 1)) {
    // A whole loop in a row leaves no remainder, whose gaps would slow the stores that bypass the cache.
    nest.take(roles.columns, roles.tiles, std::min<std::int64_t>(nest.extents[first], limits.tile_items));
  } else {
    // A short run of the lead is better gathered than made a row.
    nest.take(roles.columns, roles.tiles, limits.max_columns, lead, std::max(limits.direct_run, limits.enough_columns));
  }
  nest.take(roles.rows, roles.tiles,
            std::min<std::int64_t>(limits.max_rows, limits.tile_items / nest.count(roles.columns)));
  return write_pass(nest, lead, roles, roles, nullptr, limits, step);
}

/// For embeddings such as ab->abb, which this writes 1.7 times as fast as clearing the output first. Tiles are whole
/// blocks, each one stretch of the output. The loops within a block come first in the output's order.
bool write_pass_with_zeros(Nest& nest, int lead, Limits const& limits, Step& step) {
  auto const stride = [&](int loop) { return nest.arrays[0].strides[loop]; };
  LoopRoles roles{{}, {}, nest.order_of(0)};
  for (; !roles.tiles.empty() && stride(roles.tiles[0]) < nest.zero_block; roles.tiles.erase(0)) {
    roles.columns.push_back(roles.tiles[0]);
  }
  std::int64_t stretch = nest.zero_block;
  for (Loops* role : {&roles.columns, &roles.rows}) {
    if (roles.tiles.empty() || stride(roles.tiles[0]) != stretch) break;
    std::int64_t const room = role == &roles.rows ? limits.max_rows : limits.max_columns / nest.count(*role);
    Loops taken;
    nest.take(taken, roles.tiles, std::min(room, limits.small_stage_items / stretch), 0, 2);
    role->append(taken);
    stretch *= nest.count(taken);
  }
  bool const fits = write_pass(nest, lead, roles, roles, nullptr, limits, step);
  step.pass.items_with_zeros = static_cast<int>(stretch);
  return fits;
}

}  // namespace

bool add_map_pass(Builder& builder, Nest& nest) {
  Limits const& limits = builder.limits;
  double const whole = nest.size(0);
  int const lead = lead_factor(nest);
  auto* const write = nest.zero_block > 0                 ? write_pass_with_zeros
                      : changes_order(nest, lead, limits) ? write_staged_pass
                                                          : write_direct_pass;
  Step& step = builder.schedule.steps.emplace_back();
  if (!write(nest, lead, limits, step)) return false;
  Pass const& pass = step.pass;
  double const size = static_cast<double>(pass.tiles) * std::max(pass.items_with_zeros, pass.rows * pass.columns);
  share_tiles(step, 1, size / limits.min_task_items, limits);
  step.may_bypass_cache = (pass.items_with_zeros > 0 || pass.arrays[0].contiguous) &&
                          std::max(size, whole) >= static_cast<double>(limits.streaming_items);
  return true;
}

bool add_passes_with_zeros(Builder& builder, Nest nest, std::int64_t block) {
  // Sparser values touch few enough cache lines to be written after the zeros.
  constexpr std::int64_t most_items_per_value = 16;
  Limits const& limits = builder.limits;
  std::int64_t values = 1;
  for (int const loop : nest.order_of(0)) {
    std::int64_t const stride = nest.arrays[0].strides[loop];
    if (stride >= block) break;
    if ((nest.extents[loop] - 1) * stride >= block) return false;  // it was fused with a loop over blocks
    values *= nest.extents[loop];
  }
  if (block > limits.small_stage_items || values > limits.max_columns || block > values * most_items_per_value ||
      std::ssize(nest.arrays) >= Pass::max_arrays || changes_order(nest, lead_factor(nest), limits)) {
    return false;
  }
  nest.zero_block = block;
  return add_passes(builder, std::move(nest));
}

}  // namespace unfray::detail
