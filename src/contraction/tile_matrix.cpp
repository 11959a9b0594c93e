#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include "nest.hpp"

// The tiles and panels of a matrix product. The nest's arrays are c, a and b.
namespace unfray::detail {
namespace {

constexpr int c_array = 0, a_array = 1, b_array = 2;

std::int64_t rounded_up(std::int64_t count, std::int64_t granule) { return ceiling(count, granule) * granule; }

/// The loops of the rows, the columns or the depth.
struct Axis {
  Loops loops;       // from the fastest; once the axis is cut, only those within a block
  Loops outer = {};  // those that count the blocks
  int uneven = -1;   // the loop of `outer` whose last block is shorter
  std::int64_t last_size = 1;
};

/// Which loops of a product go where. It may swap a and b.
class MatrixTile {
 public:
  MatrixTile(Nest& nest, Limits const& limits) : nest_(nest), limits_(limits) {
    if (cost(b_array, a_array) < cost(a_array, b_array)) std::swap(nest.arrays[a_array], nest.arrays[b_array]);
    bool const is_a_larger = nest.size(a_array) >= nest.size(b_array);
    depth = in_order(lacking(c_array), is_a_larger ? a_array : b_array, is_a_larger ? b_array : a_array,
                     limits_.max_panel_depth);
    rows = in_order(lacking(b_array), c_array, a_array, limits_.panel_width);
    columns = in_order(lacking(a_array), b_array, c_array, limits_.panel_width);
  }

  /// The loops that only `array` lacks: the depth for c, the columns for a and the rows for b.
  Loops lacking(int array) const {
    Loops loops;
    for (int const loop : nest_.order_of(c_array)) {
      if (stride(array, loop) == 0 && (array == c_array || stride(c_array, loop) != 0) &&
          (array != a_array || stride(b_array, loop) != 0)) {
        loops.push_back(loop);
      }
    }
    return loops;
  }

  /// Leaves at most `room` in a block of the axis, in a multiple of `granule` if that is cheap.
  void cut(Axis& axis, std::int64_t room, std::int64_t granule) {
    axis.outer = std::exchange(axis.loops, {});
    for (; !axis.outer.empty() && nest_.extents[axis.outer[0]] <= room / axis.last_size; axis.outer.erase(0)) {
      axis.loops.push_back(axis.outer[0]);
      axis.last_size = nest_.count(axis.loops);
    }
    std::int64_t const most = room / axis.last_size;
    if (axis.outer.empty() || most < 2) return;
    int const loop = axis.outer[0];
    std::int64_t const extent = nest_.extents[loop];
    std::int64_t block = ceiling(extent, ceiling(extent, most));
    std::int64_t const multiple = granule / std::gcd(granule, axis.last_size);
    if (multiple <= most) block = std::min(rounded_up(block, multiple), most / multiple * multiple);
    axis.loops.push_back(loop);
    axis.uneven = axis.outer[0] = nest_.add_blocks(loop, block, ceiling(extent, block));
    axis.last_size *= (extent - 1) % block + 1;
  }

  /// Cuts the rows and columns into the largest tiles that fit scratch and keep all teams about equally busy. There are
  /// `copies` of each tile.
  void cut_sides(double copies) {
    constexpr double least_busy = 0.95;
    double const teams = std::floor(std::clamp<double>(worthwhile_tasks(), 1, limits_.concurrent_teams()));
    std::int64_t const whole[] = {nest_.count(rows.loops), nest_.count(columns.loops)};
    std::int64_t const least[] = {limits_.block_rows, limits_.min_panel_columns};
    std::int64_t const tallest = std::clamp<std::int64_t>(
        limits_.near_items / std::max(nest_.count(depth.loops), whole[1]), limits_.panel_width, limits_.max_panel_rows);
    std::int64_t room[] = {std::min(tallest / least[0] * least[0], rounded_up(whole[0], least[0])),
                           std::min(limits_.max_panel_columns / least[1] * least[1], rounded_up(whole[1], least[1]))};
    while (room[0] > least[0] || room[1] > least[1]) {
      double const tiles = static_cast<double>(ceiling(whole[0], room[0]) * ceiling(whole[1], room[1])) * copies;
      bool const fits = lay_out(room[0], room[1], nest_.count(depth.loops)).end <= limits_.matrix_scratch_items;
      if (fits && tiles >= least_busy * teams * std::ceil(tiles / teams)) break;
      int const side = room[1] == least[1] || (room[0] > least[0] && room[0] > room[1]) ? 0 : 1;
      room[side] = std::max(least[side], room[side] * 7 / 8 / least[side] * least[side]);
    }
    cut(rows, room[0], limits_.row_granule);
    cut(columns, room[1], std::lcm(limits_.block_columns, limits_.pack_items));
  }

  PanelPlaces lay_out(std::int64_t height, std::int64_t width, std::int64_t terms) const {
    auto const padded = [&](std::int64_t count) {
      return static_cast<int>((ceiling(count, limits_.pack_items) | 1) * limits_.pack_items);
    };
    width = rounded_up(width, limits_.block_columns);
    PanelPlaces places{static_cast<int>(rounded_up(height, limits_.block_rows) * terms), padded(width), 0,
                       padded(rounded_up(height, limits_.row_granule)), 0};
    places.c_first = places.b_first + places.b_pitch * static_cast<int>(terms);
    places.end = places.c_first + places.c_pitch * static_cast<int>(width);
    return places;
  }

  Axis rows;
  Axis columns;
  Axis depth;

  double worthwhile_tasks() const { return work_ / limits_.min_task_items; }

 private:
  std::int64_t stride(int array, int loop) const { return nest_.arrays[array].strides[loop]; }
  std::int64_t line_items() const { return std::max(1, line_bytes / limits_.item_bytes); }

  /// About the cycles for each element of c, with `a` on the side whose rows lie in packs.
  double cost(int a, int b) const {
    auto const padding = [&](int lacks, std::int64_t granule) {
      std::int64_t const count = nest_.count(lacking(lacks));
      return static_cast<double>(rounded_up(count, granule)) / static_cast<double>(count);
    };
    Loops own = lacking(b);
    double const scattered = 1 + 16 / std::min<double>(size_of(own, nest_.extents), limits_.block_rows);
    double const write = nest_.take_run(c_array, own) >= limits_.row_granule ? 0 : scattered;
    // Where all else is equal, the larger operand has the rows.
    return write +
           padding(b, limits_.row_granule) * padding(a, limits_.block_columns) *
               size_of(lacking(c_array), nest_.extents) / (2 * limits_.pack_items) +
           (nest_.size(a) < nest_.size(b) ? 0.01 : 0);
  }

  /// In the order of `first`. Where a block of `room` would then use only parts of the cache lines of `second`, the two
  /// share the block. That makes a product that also transposes a large tensor up to 4 times as fast.
  Axis in_order(Loops loops, int first, int second, std::int64_t room) {
    auto const shares_lines = [&](int array, int loop) {
      return stride(array, loop) != 0 && stride(array, loop) < line_items();
    };
    auto const has_lines = [&](int array) {
      return std::any_of(loops.begin(), loops.end(), [&](int loop) { return shares_lines(array, loop); });
    };
    if (!has_lines(first) && has_lines(second)) std::swap(first, second);
    sort_loops(loops, [&](int loop) { return stride(first, loop); });
    if (!has_lines(second) || shares_lines(second, loops[0]) || nest_.count(loops) <= room) return {loops};
    // The larger array gets the longer runs.
    double const fair = std::sqrt(static_cast<double>(room) * nest_.size(first) / nest_.size(second));
    std::int64_t const share = std::max(line_items(), std::min<std::int64_t>(std::llround(fair), room / line_items()));
    Loops ordered;
    for (std::int64_t taken = 1; 2 * taken <= share && !loops.empty(); taken = nest_.count(ordered)) {
      int const loop = loops[0];
      std::int64_t const extent = nest_.extents[loop];
      // A remainder costs a launch, so a smaller block that leaves none is better.
      std::int64_t const granule = line_items() / std::gcd(line_items(), taken);
      std::int64_t const most = share / taken < granule ? share / taken : share / taken / granule * granule;
      std::int64_t block = most;
      while (block > 0 && extent % block != 0) block -= granule;
      bool const is_whole = extent * taken <= std::min(share * 3 / 2, std::max(share, room / line_items()));
      loops[0] = is_whole ? -1 : nest_.split(loop, block > 0 ? block : most);
      if (loops[0] < 0) loops.erase(0);
      ordered.push_back(loop);
      if (!is_whole) break;
    }
    sort_loops(loops, [&](int loop) { return stride(second, loop); });
    return {united(ordered, loops)};
  }

  Nest& nest_;
  Limits const& limits_;
  /// About the cycles that one thread would take.
  double work_ = (size_of(nest_.order_of(c_array), nest_.extents) / 2 +
                  6 * (nest_.size(c_array) + nest_.size(a_array) + nest_.size(b_array))) /
                 limits_.pack_items;
};

/// Writes a MatrixPass. Returns false if it has no room for all the digits.
bool write_matrix_pass(Nest const& nest, MatrixTile const& tile, Loops const& tiles, Limits const& limits,
                       MatrixPass& pass) {
  DigitWriter writer{pass.digits, MatrixPass::max_digits};
  Axis const* const axes[] = {&tile.rows, &tile.columns, &tile.depth};
  for (int number = 0; number < 3; ++number) {
    Axis const& axis = *axes[number];
    pass.axes[number] = {static_cast<int>(nest.count(axis.loops)), static_cast<int>(axis.last_size), 1, 1};
    if (axis.uneven < 0) continue;
    pass.axes[number].blocks = static_cast<std::uint32_t>(nest.extents[axis.uneven]);
    for (int const loop : number == depth_axis ? axis.outer : tiles) {
      if (loop == axis.uneven) break;
      pass.axes[number].divisor *= static_cast<std::uint32_t>(nest.extents[loop]);
    }
  }
  for (int array = 0; array < 3; ++array) {
    Extents const& strides = nest.arrays[array].strides;
    auto const digits_of = [&](Loops const& loops) { return writer.add(loops, nest.extents, strides); };
    MatrixArray& own = pass.arrays[array] = {};
    Loops panel;
    for (int side : {0, 1}) {
      Loops loops = axes[side == 0 ? array / 2 : array == c_array ? column_axis : depth_axis]->loops;
      panel.append(loops);
      own.axes[side] = digits_of(loops);
      own.contiguous[side] = static_cast<int>(nest.take_run(array, loops));
    }
    for (int digit = own.axes[0].first; digit < own.axes[0].last; ++digit) {
      Digit const& found = pass.digits[digit];
      if (found.stride == 1 && found.divisor % limits.pack_items == 0) own.unit = found;
    }
    own.tile = digits_of(tiles);
    own.panel = digits_of(tile.depth.outer);
    own.conjugated = nest.arrays[array].source.conjugated;
    if (array == c_array || nest.size(array) <= limits.cached_items) continue;
    sort_loops(panel, [&](int loop) { return strides[loop]; });
    own.run_items = static_cast<int>(nest.take_run(array, panel));
    if (nest.count(panel) > limits.max_panel_runs) continue;
    own.runs = static_cast<int>(nest.count(panel));
    own.run_starts = digits_of(panel);
  }
  pass.places = tile.lay_out(pass.axes[row_axis].size, pass.axes[column_axis].size, pass.axes[depth_axis].size);
  return writer.fits;
}

/// Whether each pack of c starts a cache line if the first does. Stores may then bypass the cache, which makes short
/// sums with large results 1.5 times as fast.
bool keeps_alignment(Nest const& nest, MatrixPass const& pass, Limits const& limits) {
  Extents const& strides = nest.arrays[c_array].strides;
  int const granule = limits.row_granule;
  int const run = pass.arrays[c_array].contiguous[0];
  return run % granule == 0 && std::all_of(strides.begin(), strides.end(), [&](std::int64_t stride) {
           return stride % granule == 0 || (stride < run && run % stride == 0);
         });
}

}  // namespace

bool add_matrix_pass(Builder& builder, Nest& nest) {
  Limits const& limits = builder.limits;
  if (size_of(nest.order_of(c_array), nest.extents) > 0x1p62) return false;
  MatrixTile tile(nest, limits);
  Loops const sides = united(tile.rows.loops, tile.columns.loops);
  Loops batch;
  for (int const loop : nest.order_of(c_array)) {
    if (!nest.is_summed(loop) && !sides.contains(loop)) batch.push_back(loop);
  }

  // The parts of a sum are short enough to be added without compensation, and shorter where there are few tiles to
  // share.
  constexpr double longest_part = 1 << 14;
  constexpr double shortest_part = 1024;
  double const terms = size_of(tile.depth.loops, nest.extents);
  auto const blocks = [&](Axis const& axis) {
    return std::ceil(size_of(axis.loops, nest.extents) / limits.panel_width);
  };
  double const tiles = blocks(tile.rows) * blocks(tile.columns) * size_of(batch, nest.extents);
  double const shared_parts =
      std::min(std::min<double>(tile.worthwhile_tasks(), limits.sum_tasks / 4.0) / tiles, terms / shortest_part);
  tile.cut(tile.depth, limits.max_panel_depth, limits.pack_items);
  std::int64_t const panels = nest.count(tile.depth.outer);
  std::int64_t const part_panels = std::min(ceiling(panels, std::int64_t{1} << std::ilogb(std::max(shared_parts, 1.0))),
                                            static_cast<std::int64_t>(longest_part) / nest.count(tile.depth.loops));
  std::int64_t const parts = ceiling(panels, part_panels);
  std::int64_t const outputs = nest.count(united(sides, batch));
  if (parts > 1) divert_to_parts(builder, nest, united(sides, batch), parts);

  int const largest = nest.size(c_array) > nest.size(nest.largest_factor()) ? c_array : nest.largest_factor();
  tile.cut_sides(size_of(batch, nest.extents) * static_cast<double>(parts));
  Loops outer = united(united(tile.rows.outer, tile.columns.outer), batch);
  // Tiles that follow each other then find the largest array in cache, or next to what they have just used.
  sort_loops(outer, [&](int loop) { return nest.arrays[largest].strides[loop]; });

  Step& step = builder.schedule.steps.emplace_back();
  step.kernel = Step::Kernel::matrix;
  step.update = nest.update;
  for (NestArray const& array : nest.arrays) step.locations.push_back(array.source.location);
  MatrixPass& pass = step.matrix;
  bool const is_countable = nest.count(outer) <= UINT32_MAX / parts && panels <= UINT32_MAX;
  if (!is_countable || !write_matrix_pass(nest, tile, outer, limits, pass)) return false;
  pass.tiles = static_cast<std::uint32_t>(nest.count(outer));
  pass.panels = static_cast<std::uint32_t>(panels);
  pass.panels_per_part = static_cast<std::uint32_t>(ceiling(panels, parts));
  pass.part_stride = outputs;
  step.may_bypass_cache = outputs >= limits.streaming_items && keeps_alignment(nest, pass, limits);
  std::int64_t const tasks = count_tasks(tile.worthwhile_tasks(), 64, limits);
  pass.tiles_per_task = static_cast<std::uint32_t>(ceiling(pass.tiles, ceiling(tasks, parts)));
  step.tasks = ceiling(pass.tiles, pass.tiles_per_task) * parts;
  return true;
}

}  // namespace unfray::detail
