#include <algorithm>
#include <utility>
#include "nest.hpp"

// The tiles of a nest that sums. Its columns run along the largest factor's memory, whether they are summed or not.
namespace unfray::detail {
namespace {

/// The factor whose order the tile follows: the largest, unless another's fastest loop suits all factors better.
int lead_factor(Nest const& nest, Limits const& limits) {
  auto const fastest = [&](int array) { return nest.order_of(array)[0]; };
  auto const strided_items = [&](int loop) {
    double items = 0;
    for (int array = 1; array < std::ssize(nest.arrays); ++array) {
      if (nest.arrays[array].strides[loop] > 1) items += nest.size(array);
    }
    return items;
  };
  int const largest = nest.largest_factor();
  int lead = largest;
  for (int array = 1; array < std::ssize(nest.arrays); ++array) {
    // A factor that only the rows depend on costs nothing for each element, but a stream of a vector has no order.
    if (array == largest || nest.extents[fastest(array)] < limits.enough_columns) continue;
    if (nest.size(array) == static_cast<double>(nest.extents[fastest(array)])) continue;
    if (strided_items(fastest(array)) < strided_items(fastest(lead))) lead = array;
  }
  return lead;
}

struct SumTile {
  Loops outputs;
  Loops columns;
  Loops rows;
  bool rows_are_outputs = false;
  Loops summed;  // what is left for the walk over tiles
  Loops kept;

  SumTile(Nest& nest, int lead, std::int64_t tile_items, Limits const& limits) {
    Loops leading_sums;
    for (int const loop : nest.order_of(lead)) {
      (nest.is_summed(loop) ? summed : kept).push_back(loop);
      if (kept.empty()) leading_sums.push_back(loop);
    }
    std::int64_t const width = std::min<std::int64_t>(limits.max_columns, tile_items / 4);
    bool const sums_first = nest.count(leading_sums) >= 2 * limits.sum_rows;
    // Adding up lanes for each output pays only in a sum that is many rows long.
    rows_are_outputs = sums_first && !kept.empty() && nest.count(summed) < 4 * limits.max_columns;
    if (rows_are_outputs) {
      nest.take(columns, summed, limits.max_columns, lead, limits.enough_columns);
      nest.take(outputs, kept,
                std::min<std::int64_t>(
                    {limits.max_rows, limits.max_columns / limits.row_threads, tile_items / nest.count(columns)}));
      rows = outputs;
      return;
    }
    if (!sums_first) nest.take(outputs, kept, width, lead, limits.enough_columns);
    if (nest.count(outputs) < limits.enough_columns) {
      std::int64_t const room = width / nest.count(outputs);
      nest.take(columns, summed, sums_first ? room : std::min(room, nest.count(summed) / limits.sum_rows), lead,
                limits.enough_columns);
    }
    columns = united(outputs, columns);
    nest.take(rows, summed, std::min<std::int64_t>(limits.sum_rows, tile_items / nest.count(columns)));
  }
};

/// Points the nest's output at partial sums in the workspace. Returns the nest that adds them up.
Nest divert_to_parts(Builder& builder, Nest& nest, Loops const& kept, std::int64_t parts) {
  Extents extents = nest.extents;
  extents.push_back(parts);
  Factor out{nest.arrays[0].source};
  Factor partial{builder.reserve(size_of(kept, extents) * static_cast<double>(parts))};
  std::int64_t stride = 1;
  for (int const loop : kept) {
    out.add_stride(loop, std::exchange(nest.arrays[0].strides[loop], stride));
    partial.add_stride(loop, stride);
    stride *= extents[loop];
  }
  partial.add_stride(extents.size() - 1, stride);
  nest.arrays[0].source = partial.source;
  return {extents, {partial}, out, std::exchange(nest.update, Update::assign)};
}

}  // namespace

bool add_sum_pass(Builder& builder, Nest& nest) {
  Limits const& limits = builder.limits;
  int const lead = lead_factor(nest, limits);
  // An element that has a cache line to itself costs as much as a line of them.
  std::int64_t const cost = std::clamp<std::int64_t>(nest.arrays[lead].strides[nest.order_of(lead)[0]], 1, 8);
  double const all_terms = size_of(nest.order_of(0), nest.extents);
  double const worthwhile_tasks = all_terms * static_cast<double>(cost) / limits.min_task_items;
  SumTile const tile(nest, lead, limits.tile_items / cost, limits);

  Loops const kept = united(tile.outputs, tile.kept);
  std::int64_t const group_tiles = nest.count(tile.summed);
  // Partial sums must stay a small share of the work.
  constexpr std::int64_t fewest_terms_in_part = 64;
  double const terms = all_terms / size_of(kept, nest.extents);
  auto const wanted_parts = static_cast<std::int64_t>(
      std::min(std::min<double>(worthwhile_tasks, limits.sum_tasks) / size_of(tile.kept, nest.extents),
               terms / fewest_terms_in_part));
  std::int64_t const part_tiles = ceiling(group_tiles, std::max<std::int64_t>(1, wanted_parts));
  std::int64_t const parts = ceiling(group_tiles, part_tiles);
  std::vector<Nest> second_pass;
  if (parts > 1) second_pass.push_back(divert_to_parts(builder, nest, kept, parts));

  Step& step = builder.schedule.steps.emplace_back();
  Levels const levels{tile.columns, tile.rows, united(tile.summed, tile.kept)};
  PassWriter writer(nest, levels, step);
  writer.add_track(nest.arrays[0], {tile.outputs, {}, levels.tiles});
  writer.add_track(nest.arrays[lead], levels);
  writer.add_other_factors(lead, nullptr, limits);
  if (!writer.fits()) return false;

  Pass& pass = step.pass;
  step.kernel = Step::Kernel::sum;
  step.may_stream = pass.tracks[0].contiguous && nest.count(kept) >= limits.streaming_items;
  pass.group_tiles = static_cast<std::uint32_t>(group_tiles);
  pass.parts = static_cast<std::uint32_t>(parts);
  pass.part_stride = nest.count(kept);
  pass.outputs = static_cast<int>(nest.count(tile.outputs));
  pass.rows_are_outputs = tile.rows_are_outputs;
  if (parts == 1) {
    share_tiles(step, group_tiles, worthwhile_tasks, limits);
    return true;
  }
  pass.tiles_per_task = static_cast<std::uint32_t>(part_tiles);
  step.tasks = parts * nest.count(tile.kept);
  bool const fits = add_passes(builder, std::move(second_pass[0]));
  builder.release(nest.arrays[0].source);
  return fits;
}

}  // namespace unfray::detail
