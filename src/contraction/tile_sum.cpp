#include <algorithm>
#include <cmath>
#include <utility>
#include "nest.hpp"

// The tiles of a nest that sums. Its columns run along the largest factor's memory, whether they are summed or not.
namespace unfray::detail {
namespace {

/// The factor whose order the tile follows: the largest, unless another's fastest loop suits all factors better. That
/// makes a long sum over a few rows times a few columns 8 times as fast.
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

/// Which loops of a sum go where.
class SumTile {
 public:
  SumTile(Nest& nest, int lead, std::int64_t tile_items, Limits const& limits)
      : nest_(nest), limits_(limits), lead_(lead), width_(std::min<std::int64_t>(limits.max_columns, tile_items / 4)) {
    Loops leading_sums;
    for (int const loop : nest.order_of(lead)) {
      (nest.is_summed(loop) ? summed : kept).push_back(loop);
      if (kept.empty()) leading_sums.push_back(loop);
    }
    // Where no two elements share a cache line, no order is nearer, and a sum in registers is the cheapest.
    bool const is_sparse = lead_stride(nest.order_of(lead)[0]) * limits.item_bytes >= line_bytes;
    bool const sums_first = nest.count(is_sparse ? summed : leading_sums) >= limits.sum_rows;
    // Adding up subtotals for each output pays only in a sum that is many rows long.
    rows_are_outputs =
        sums_first && !kept.empty() && (nest.count(summed) < 4 * limits.max_columns || shares_a_factor());
    if (rows_are_outputs) {
      take_in_order(columns, summed, limits.max_columns);
      nest.take(rows, kept,
                std::min<std::int64_t>(
                    {limits.max_rows, limits.max_columns / limits.row_threads, tile_items / nest.count(columns)}));
      output.columns = rows;
    } else {
      if (!sums_first) take_outputs(nest.count(leading_sums));
      take_subtotals(sums_first);
      // A sum that is a little longer than a tile is not worth a second pass.
      std::int64_t const most_rows = nest.count(summed) <= 2 * limits.sum_rows ? 2 * limits.sum_rows : limits.sum_rows;
      nest.take(rows, summed,
                std::min({most_rows, 2 * tile_items / nest.count(columns), std::int64_t{limits.max_rows}}));
    }
    // Groups that follow each other then find the lead's elements in cache.
    sort_loops(kept, [&](int loop) { return lead_stride(loop) != 0; });
    output.tiles = united(summed, kept);
  }

  Loops outputs() const { return united(output.rows, output.columns); }

  Loops columns;
  Loops rows;
  LoopRoles output;
  bool rows_are_outputs = false;
  Loops summed;  // what is left for the walk over tiles
  Loops kept;

 private:
  std::int64_t lead_stride(int loop) const { return nest_.arrays[lead_].strides[loop]; }
  std::int64_t output_bytes(int loop) const { return nest_.arrays[0].strides[loop] * limits_.item_bytes; }

  /// Whether the outputs all read one factor along the sum, which rows of outputs then find in the nearest cache.
  bool shares_a_factor() const {
    return std::any_of(nest_.arrays.begin() + 1, nest_.arrays.end(), [&](NestArray const& array) {
      return array.strides[summed[0]] != 0 && array.strides[kept[0]] == 0;
    });
  }

  void take_in_order(Loops& taken, Loops& candidates, std::int64_t room) {
    nest_.take(taken, candidates, room, lead_, limits_.enough_columns);
  }

  void take_outputs(std::int64_t leading_terms) {
    if (kept.empty()) return;
    int const first = kept[0];
    std::int64_t const terms = nest_.count(summed);
    bool const is_short = nest_.extents[first] < limits_.enough_columns;
    if (!is_short && output_bytes(first) >= line_bytes && terms <= limits_.sum_rows && kept.size() > 1) {
      return take_transposed_outputs();
    }
    // A row that skips over sums is narrower, so that the next rows find its lines in the nearest cache.
    std::int64_t const skipped = is_short ? std::min<std::int64_t>(terms, limits_.sum_rows) : leading_terms;
    take_in_order(
        output.columns, kept,
        std::clamp<std::int64_t>(2 * width_ / skipped, std::min<std::int64_t>(limits_.enough_columns, width_), width_));
  }

  /// A square of outputs, which is read along one side and written along the other. It makes abc->ca with a short b
  /// twice as fast where the other extents are powers of two.
  void take_transposed_outputs() {
    nest_.take(output.rows, kept, std::llround(std::sqrt(width_)));
    sort_loops(kept, [&](int loop) { return output_bytes(loop); });
    nest_.take(output.columns, kept, width_ / nest_.count(output.rows));
  }

  void take_subtotals(bool sums_first) {
    std::int64_t const taken = nest_.count(outputs());
    if (taken < limits_.enough_columns) {
      std::int64_t const room = width_ / taken;
      take_in_order(columns, summed, sums_first ? room : std::min(room, nest_.count(summed) / limits_.sum_rows));
    }
    columns = united(outputs(), columns);
  }

  Nest& nest_;
  Limits const& limits_;
  int lead_;
  std::int64_t width_;
};

}  // namespace

bool add_sum_pass(Builder& builder, Nest& nest) {
  Limits const& limits = builder.limits;
  int const lead = lead_factor(nest, limits);
  // An element that has a cache line to itself costs as much as a line of them.
  std::int64_t const cost = std::clamp<std::int64_t>(nest.arrays[lead].strides[nest.order_of(lead)[0]], 1, 8);
  double const all_terms = size_of(nest.order_of(0), nest.extents);
  double const worthwhile_tasks = all_terms * static_cast<double>(cost) / limits.min_task_items;
  SumTile const tile(nest, lead, limits.tile_items / cost, limits);

  Loops const kept = united(united(tile.output.columns, tile.output.rows), tile.kept);
  std::int64_t const group_tiles = nest.count(tile.summed);
  double const terms = all_terms / size_of(kept, nest.extents);
  // Parts cost a second pass, which many groups do not need.
  double const groups = size_of(tile.kept, nest.extents);
  double const wanted_tasks = 4 * groups >= limits.sum_tasks ? 1 : std::min<double>(worthwhile_tasks, limits.sum_tasks);
  auto const wanted_parts = static_cast<std::int64_t>(std::min(wanted_tasks / groups, terms / limits.min_part_terms));
  std::int64_t const part_tiles = ceiling(group_tiles, std::max<std::int64_t>(1, wanted_parts));
  std::int64_t const parts = ceiling(group_tiles, part_tiles);
  std::vector<Nest> second_pass;
  if (parts > 1) second_pass.push_back(divert_to_parts(builder, nest, kept, parts));

  Step& step = builder.schedule.steps.emplace_back();
  step.kernel = Step::Kernel::sum;
  LoopRoles const roles{tile.columns, tile.rows, tile.output.tiles};
  PassWriter writer(nest, roles, step);
  writer.add_track(nest.arrays[0], tile.output);
  writer.add_track(nest.arrays[lead], roles);
  writer.add_other_factors(lead, nullptr, limits);
  if (!writer.fits()) return false;

  Pass& pass = step.pass;
  step.may_stream = pass.tracks[0].contiguous && nest.count(kept) >= limits.streaming_items;
  pass.group_tiles = static_cast<std::uint32_t>(group_tiles);
  pass.parts = static_cast<std::uint32_t>(parts);
  pass.part_stride = nest.count(kept);
  pass.output_columns = static_cast<int>(nest.count(tile.output.columns));
  pass.output_rows = static_cast<int>(nest.count(tile.output.rows));
  pass.outputs = pass.output_columns * pass.output_rows;
  pass.rows_are_outputs = tile.rows_are_outputs;
  if (parts == 1) {
    share_tiles(step, group_tiles, worthwhile_tasks, limits);
    return true;
  }
  pass.tiles_per_task = static_cast<std::uint32_t>(part_tiles);
  step.tasks = parts * nest.count(tile.kept);
  return add_passes(builder, std::move(second_pass[0]));
}

}  // namespace unfray::detail
