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
  Loops loops;                  // from the fastest; once the axis is cut, only those within a block
  std::int64_t least_room = 0;  // that the order of its loops counts on
  Loops outer = {};             // those that count the blocks
  int uneven = -1;              // the loop of `outer` whose last block is shorter
  std::int64_t last_size = 1;
};

/// Which loops of a product go where. It may swap a and b.
class MatrixTile {
 public:
  MatrixTile(Nest& nest, Limits const& limits) : nest_(nest), limits_(limits), own_(limits.matrix) {
    if (cost(b_array, a_array) < cost(a_array, b_array)) std::swap(nest.arrays[a_array], nest.arrays[b_array]);
    bool const is_a_larger = nest.size(a_array) >= nest.size(b_array);
    depth = in_order(lacking(c_array), is_a_larger ? a_array : b_array, is_a_larger ? b_array : a_array,
                     own_.max_extents[depth_axis]);
    // Beside few columns and a short sum, scratch has room for many rows.
    std::int64_t const beside =
        std::min<std::int64_t>(nest.count(depth.loops), own_.max_extents[depth_axis]) + nest.count(lacking(a_array));
    std::int64_t const tall = std::min<std::int64_t>(own_.scratch_items / 2 / beside, own_.max_extents[row_axis]);
    // Scattering c costs more than gathering a, for each element.
    bool const follows_a = nest.size(a_array) > 4 * nest.size(c_array);
    rows = in_order(lacking(b_array), follows_a ? a_array : c_array, follows_a ? c_array : a_array,
                    std::max<std::int64_t>(tall, own_.usual_width));
    columns = in_order(lacking(a_array), b_array, c_array, own_.usual_width);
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

  /// Cuts the rows and columns so that the threads finish soonest, with `copies` of each tile to share among them.
  void cut_sides(double copies) {
    std::int64_t const steps = nest_.count(depth.loops);
    std::int64_t const whole[] = {nest_.count(rows.loops), nest_.count(columns.loops)};
    std::int64_t const least[] = {own_.band, own_.least_columns};
    std::int64_t room[] = {widest(rows, row_axis, least[0], whole[1]),
                           widest(columns, column_axis, least[1], whole[0])};
    double best_time = HUGE_VAL;
    std::int64_t best[] = {least[0], least[1]};
    for (;;) {
      double const tiles = static_cast<double>(ceiling(whole[0], room[0]) * ceiling(whole[1], room[1])) * copies;
      auto const extent = [&](int side) {
        return static_cast<double>(whole[side]) / static_cast<double>(ceiling(whole[side], room[side]));
      };
      double const threads = std::clamp<double>(worthwhile_tasks(), 1, limits_.wave_tasks);
      // Copying a number costs about as much as this many multiply-adds.
      double const copy_cost = 2.0 * own_.pack_items;
      double const time = std::ceil(tiles / threads) * (extent(0) * extent(1) + copy_cost * (extent(0) + extent(1)));
      bool const fits = lay_out(room[0], room[1], steps).items <= own_.scratch_items;
      if (fits && time < best_time) best_time = time, best[0] = room[0], best[1] = room[1];
      int const side = room[1] == least[1] || (room[0] > least[0] && room[0] > room[1]) ? 0 : 1;
      if (room[side] == least[side] || (fits && (threads == 1 || tiles >= 16 * threads))) break;
      room[side] = std::max(least[side], room[side] * 7 / 8 / least[side] * least[side]);
    }
    cut(rows, best[0], own_.row_granule);
    cut(columns, best[1], std::lcm(own_.block_columns, own_.pack_items));
  }

  /// Where the panels and the sums lie in scratch, as in MatrixPass.
  struct Places {
    int b_first, b_pitch, c_first, c_pitch, items;
  };

  Places lay_out(std::int64_t height, std::int64_t width, std::int64_t steps) const {
    auto const padded = [&](std::int64_t count) {
      return static_cast<int>((ceiling(count, own_.pack_items) | 1) * own_.pack_items);
    };
    width = rounded_up(width, own_.block_columns);
    Places places{static_cast<int>(rounded_up(height, own_.band) * steps), padded(width), 0,
                  padded(rounded_up(height, own_.row_granule)), 0};
    places.c_first = places.b_first + places.b_pitch * static_cast<int>(steps);
    places.items = places.c_first + places.c_pitch * static_cast<int>(width);
    return places;
  }

  Axis rows;
  Axis columns;
  Axis depth;

  double worthwhile_tasks() const { return work_ / limits_.min_task_items; }

 private:
  std::int64_t stride(int array, int loop) const { return nest_.arrays[array].strides[loop]; }
  std::int64_t line_items() const { return std::max(1, line_bytes / limits_.item_bytes); }

  /// The most of a side that a tile should have, in multiples of `least`, where the other side is `across` long.
  std::int64_t widest(Axis const& side, MatrixAxis axis, std::int64_t least, std::int64_t across) const {
    // Against a narrow side each number is used few times, and had better stay in the nearest cache.
    std::int64_t const near = own_.near_items / std::max(nest_.count(depth.loops), across);
    std::int64_t const usual = std::clamp<std::int64_t>(8 * across, own_.usual_width / 2, own_.usual_width);
    std::int64_t const most =
        std::min<std::int64_t>(own_.max_extents[axis], rounded_up(nest_.count(side.loops), least));
    return std::max(least, std::min(std::max({near, usual, side.least_room}), most) / least * least);
  }

  /// About the cycles for each element of c, with `a` on the side whose rows lie in packs.
  double cost(int a, int b) const {
    auto const padding = [&](int lacks, std::int64_t granule) {
      std::int64_t const count = nest_.count(lacking(lacks));
      return static_cast<double>(rounded_up(count, granule)) / static_cast<double>(count);
    };
    Loops const own = lacking(b);
    std::int64_t run = 1;
    for (int const loop : own) run *= stride(c_array, loop) == run ? nest_.extents[loop] : 1;
    double const write =
        run >= own_.row_granule ? 0 : 1 + 16 / std::min<double>(size_of(own, nest_.extents), own_.band);
    // Where all else is equal, the larger operand has the rows.
    return write +
           padding(b, own_.row_granule) * padding(a, ceiling(own_.block_columns, 2)) *
               size_of(lacking(c_array), nest_.extents) / (2 * own_.pack_items) +
           (nest_.size(a) < nest_.size(b) ? 0.01 : 0);
  }

  /// In the order of `first`. Where a block of `room` would then use only parts of the cache lines of `second`, the two
  /// share the block.
  Axis in_order(Loops loops, int first, int second, std::int64_t room) {
    auto const shares_lines = [&](int array, int loop) {
      return stride(array, loop) != 0 && stride(array, loop) < line_items();
    };
    auto const has_lines = [&](int array) {
      return std::any_of(loops.begin(), loops.end(), [&](int loop) { return shares_lines(array, loop); });
    };
    if (!has_lines(first) && has_lines(second)) std::swap(first, second);
    sort_loops(loops, [&](int loop) { return stride(first, loop); });
    bool wastes_lines = false;
    double before = 1;
    for (int const loop : loops) {
      auto const needed =
          shares_lines(second, loop) ? std::min(nest_.extents[loop], line_items() / stride(second, loop)) : 0;
      wastes_lines = wastes_lines || (before > 1 && before * static_cast<double>(needed) > static_cast<double>(room));
      before *= static_cast<double>(nest_.extents[loop]);
    }
    if (!wastes_lines) return {loops};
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
    return {united(ordered, loops), room};
  }

  Nest& nest_;
  Limits const& limits_;
  MatrixLimits const& own_;
  /// About the cycles that one thread would take.
  double work_ = (size_of(nest_.order_of(c_array), nest_.extents) / 2 +
                  6 * (nest_.size(c_array) + nest_.size(a_array) + nest_.size(b_array))) /
                 own_.pack_items;
};

/// Writes a MatrixPass. Returns false if it has no room for all the terms.
bool write_matrix_pass(Nest const& nest, MatrixTile const& tile, Loops const& tiles, Limits const& limits,
                       MatrixPass& pass) {
  TermWriter writer{pass.terms, MatrixPass::max_terms};
  Axis const* const axes[] = {&tile.rows, &tile.columns, &tile.depth};
  for (int number = 0; number < 3; ++number) {
    Axis const& axis = *axes[number];
    pass.axes[number] = {static_cast<int>(nest.count(axis.loops)), static_cast<int>(axis.last_size), 1, 1};
    if (axis.uneven < 0) continue;
    pass.axes[number].blocks = static_cast<std::uint32_t>(nest.extents[axis.uneven]);
    for (int const loop : number == depth_axis ? axis.outer : tiles) {
      if (loop == axis.uneven) break;
      pass.axes[number].step *= static_cast<std::uint32_t>(nest.extents[loop]);
    }
  }
  for (int array = 0; array < 3; ++array) {
    Extents const& strides = nest.arrays[array].strides;
    auto const terms_of = [&](Loops const& loops) {
      auto const first = static_cast<std::uint8_t>(writer.count);
      writer.add(loops, nest.extents, strides);
      return TermRange{first, static_cast<std::uint8_t>(writer.count)};
    };
    auto const take_run = [&](Loops& loops) {
      std::int64_t run = 1;
      for (; !loops.empty() && strides[loops[0]] == run; loops.erase(0)) run *= nest.extents[loops[0]];
      return static_cast<int>(run);
    };
    MatrixTrack& track = pass.tracks[array] = {};
    Loops panel;
    for (int side : {0, 1}) {
      Loops loops = axes[side == 0 ? array / 2 : array == c_array ? column_axis : depth_axis]->loops;
      panel.append(loops);
      track.axes[side] = terms_of(loops);
      track.contiguous[side] = take_run(loops);
    }
    for (int term = track.axes[0].first; term < track.axes[0].last; ++term) {
      Term const& found = pass.terms[term];
      if (found.stride == 1 && found.step % limits.matrix.pack_items == 0) track.unit = found;
    }
    track.tile = terms_of(tiles);
    track.panel = terms_of(tile.depth.outer);
    track.conjugated = nest.arrays[array].source.conjugated;
    if (nest.size(array) <= limits.matrix.cached_items) continue;
    sort_loops(panel, [&](int loop) { return strides[loop]; });
    track.run_items = take_run(panel);
    if (array != c_array && nest.count(panel) > limits.matrix.max_runs) continue;
    track.runs = static_cast<int>(nest.count(panel));
    track.run_starts = terms_of(panel);
  }
  auto const places = tile.lay_out(pass.axes[row_axis].size, pass.axes[column_axis].size, pass.axes[depth_axis].size);
  pass.b_first = places.b_first;
  pass.b_pitch = places.b_pitch;
  pass.c_first = places.c_first;
  pass.c_pitch = places.c_pitch;
  return writer.fits;
}

/// Whether each pack of c starts a cache line if the first does.
bool keeps_alignment(Nest const& nest, MatrixPass const& pass, Limits const& limits) {
  Extents const& strides = nest.arrays[c_array].strides;
  int const granule = limits.matrix.row_granule;
  int const run = pass.tracks[c_array].contiguous[0];
  return run % granule == 0 && std::all_of(strides.begin(), strides.end(), [&](std::int64_t stride) {
           return stride % granule == 0 || (stride < run && run % stride == 0);
         });
}

}  // namespace

bool add_matrix_passes(Builder& builder, Nest nest) {
  Limits const& limits = builder.limits;
  MatrixLimits const& own = limits.matrix;
  if (size_of(nest.order_of(c_array), nest.extents) > 0x1p62) return false;
  MatrixTile tile(nest, limits);
  Loops const sides = united(tile.rows.loops, tile.columns.loops);
  Loops batch;
  for (int const loop : nest.order_of(c_array)) {
    if (!nest.is_summed(loop) && !sides.contains(loop)) batch.push_back(loop);
  }

  // The parts of a sum are short enough to be added plainly, and shorter where there are few tiles to share.
  constexpr double longest_plain_sum = 1 << 14;
  constexpr double shortest_part = 1024;
  double const terms = size_of(tile.depth.loops, nest.extents);
  auto const usual_tiles = [&](Axis const& axis) {
    return std::ceil(size_of(axis.loops, nest.extents) / own.usual_width);
  };
  double const tiles = usual_tiles(tile.rows) * usual_tiles(tile.columns) * size_of(batch, nest.extents);
  double const shared_parts =
      std::min(std::min<double>(tile.worthwhile_tasks(), limits.sum_tasks / 4.0) / tiles, terms / shortest_part);
  tile.cut(tile.depth, own.max_extents[depth_axis], own.pack_items);
  std::int64_t const panels = nest.count(tile.depth.outer);
  std::int64_t const part_panels =
      std::min(ceiling(panels, std::int64_t{1} << std::ilogb(std::max(shared_parts, 1.0))),
               static_cast<std::int64_t>(longest_plain_sum) / nest.count(tile.depth.loops));
  std::int64_t const parts = ceiling(panels, part_panels);
  std::vector<Nest> second_pass;
  std::int64_t const outputs = nest.count(united(sides, batch));
  if (parts > 1) second_pass.push_back(divert_to_parts(builder, nest, united(sides, batch), parts));

  int const largest = nest.size(c_array) > nest.size(nest.largest_factor()) ? c_array : nest.largest_factor();
  tile.cut_sides(size_of(batch, nest.extents) * static_cast<double>(parts));
  Loops outer = united(united(tile.rows.outer, tile.columns.outer), batch);
  // Tiles that follow each other then find the largest array in scratch, or next to what they have just used.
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
  step.may_stream = outputs >= limits.streaming_items && keeps_alignment(nest, pass, limits);
  // Each task fills its own tables, so only a long job gives a thread several, to even out their speeds.
  constexpr double long_task = 32;
  double const waves = std::clamp(std::floor(tile.worthwhile_tasks() / long_task / limits.wave_tasks), 1.0, 64.0);
  auto const tasks = static_cast<std::int64_t>(std::clamp(tile.worthwhile_tasks(), 1.0, waves * limits.wave_tasks));
  pass.tiles_per_task = static_cast<std::uint32_t>(ceiling(pass.tiles, ceiling(tasks, parts)));
  step.tasks = ceiling(pass.tiles, pass.tiles_per_task) * parts;

  if (parts > 1 && !add_passes(builder, std::move(second_pass[0]))) return false;
  // A later remainder lies within what an earlier one adds to, so it goes first.
  return std::all_of(nest.remainders.rbegin(), nest.remainders.rend(),
                     [&](Nest& rest) { return add_matrix_passes(builder, std::move(rest)); });
}

}  // namespace unfray::detail
