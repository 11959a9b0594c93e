#include <algorithm>
#include <cmath>
#include <utility>
#include "nest.hpp"

// The tiles of a nest that sums. Its columns run along the largest factor's memory, whether they are summed or not.
namespace unfray::detail {
namespace {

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
    bool const sums_first = nest.count(leading_sums) >= limits.sum_rows;
    // A long sum loses fewer digits in a tile of its own. But outputs that share a factor had better read it together.
    auto const is_shared = [&](NestArray const& array) {
      return array.strides[kept[0]] == 0 && array.strides[summed[0]] != 0;
    };
    rows_are_outputs = sums_first && !kept.empty() &&
                       (nest.count(summed) < 4 * limits.max_columns || std::ranges::any_of(nest.arrays, is_shared));
    if (rows_are_outputs) {
      take_in_order(columns, summed, limits.max_columns);
      // A large job can afford fewer tiles, each of which ends with a write.
      std::int64_t const items = std::clamp(nest.count(nest.order_of(lead)) / 32, tile_items, 4 * tile_items);
      nest.take(rows, kept,
                std::min<std::int64_t>(
                    {limits.max_rows, limits.max_columns / limits.row_threads, items / nest.count(columns)}));
      output.columns = rows;
    } else {
      if (!sums_first) take_outputs();
      take_subtotals(sums_first);
      // A sum that is a little longer than a tile is not worth a second pass.
      std::int64_t const most_rows = nest.count(summed) <= 2 * limits.sum_rows ? 2 * limits.sum_rows : limits.sum_rows;
      nest.take(rows, summed,
                std::min({most_rows, 2 * tile_items / nest.count(columns), std::int64_t{limits.max_rows}}));
    }
    // Sums that follow each other then find the lead's elements in cache.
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

  void take_in_order(Loops& taken, Loops& candidates, std::int64_t room) {
    nest_.take(taken, candidates, room, lead_, limits_.enough_columns);
  }

  void take_outputs() {
    constexpr int conflict_bytes = 8 * line_bytes;  // stores this far apart compete for a few cache sets
    if (kept.size() < 2 || nest_.extents[kept[0]] < limits_.enough_columns ||
        output_bytes(kept[0]) % conflict_bytes != 0 || nest_.count(summed) > limits_.sum_rows) {
      return take_in_order(output.columns, kept, width_);
    }
    // A square of outputs is read along one side and written along the other. That makes abc->ca with a short b 2 to 5
    // times as fast where the other extents are powers of two.
    nest_.take(output.rows, kept, std::llround(std::sqrt(width_)));
    sort_loops(kept, [&](int loop) { return output_bytes(loop); });
    nest_.take(output.columns, kept, width_ / nest_.count(output.rows));
  }

  /// Where the outputs are too few for a row, each gets several subtotals.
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
  int const lead = nest.largest_factor();
  // An element that has a cache line to itself costs as much as a line of them.
  std::int64_t const cost = std::clamp<std::int64_t>(nest.arrays[lead].strides[nest.order_of(lead)[0]], 1, 8);
  double const all_terms = size_of(nest.order_of(0), nest.extents);
  double const worthwhile_tasks = all_terms * static_cast<double>(cost) / limits.min_task_items;
  SumTile const tile(nest, lead, limits.tile_items / cost, limits);

  Loops const kept = united(united(tile.output.columns, tile.output.rows), tile.kept);
  std::int64_t const tiles_per_sum = nest.count(tile.summed);
  double const terms = all_terms / size_of(kept, nest.extents);
  // Parts cost a second pass, which is not needed where there are many sums to share.
  double const sums = size_of(tile.kept, nest.extents);
  double const wanted_tasks = 4 * sums >= limits.sum_tasks ? 1 : std::min<double>(worthwhile_tasks, limits.sum_tasks);
  auto const wanted_parts = static_cast<std::int64_t>(std::min(wanted_tasks / sums, terms / limits.min_part_terms));
  std::int64_t const part_tiles = ceiling(tiles_per_sum, std::max<std::int64_t>(1, wanted_parts));
  std::int64_t const parts = ceiling(tiles_per_sum, part_tiles);
  if (parts > 1) divert_to_parts(builder, nest, kept, parts);

  Step& step = builder.schedule.steps.emplace_back();
  step.kernel = Step::Kernel::sum;
  if (!write_pass(nest, lead, {tile.columns, tile.rows, tile.output.tiles}, tile.output, nullptr, limits, step)) {
    return false;
  }
  Pass& pass = step.pass;
  step.may_bypass_cache = pass.arrays[0].contiguous && nest.count(kept) >= limits.streaming_items;
  pass.tiles_per_sum = static_cast<std::uint32_t>(tiles_per_sum);
  pass.parts = static_cast<std::uint32_t>(parts);
  pass.part_stride = nest.count(kept);
  pass.outputs = pass.output_columns * pass.output_rows;
  pass.rows_are_outputs = tile.rows_are_outputs;
  pass.tiles_per_task = static_cast<std::uint32_t>(part_tiles);
  step.tasks = parts * nest.count(tile.kept);
  if (parts == 1) share_tiles(step, tiles_per_sum, worthwhile_tasks, limits);
  return true;
}

}  // namespace unfray::detail
