#include "nest.hpp"
#include <algorithm>
#include <utility>

namespace unfray::detail {

std::int64_t choose_block(std::int64_t extent, std::int64_t room) {
  if (extent <= room) return extent;
  for (std::int64_t block = room; 2 * block > room; --block) {
    if (extent % block == 0) return block;
  }
  // Near-equal blocks leave a remainder that is still worth a tile. Whole cache lines keep rows aligned.
  constexpr std::int64_t line = 16;
  std::int64_t const block = ceiling(extent, ceiling(extent, room));
  return room < 4 * line ? block : std::min(ceiling(block, line), room / line) * line;
}

bool NestArray::moves_along(Loops const& loops) const {
  return std::any_of(loops.begin(), loops.end(), [&](int loop) { return strides[loop] != 0; });
}

Nest::Nest(Extents const& loop_extents, Factors const& factors, Factor const& out, Update how) : update(how) {
  Loops loops = out.loops;
  for (Factor const& factor : factors) loops = united(loops, factor.loops);
  for (int const loop : loops) extents.push_back(loop_extents[loop]);
  arrays.resize(factors.size() + 1);
  for (std::size_t array = 0; array < arrays.size(); ++array) {
    Factor const& factor = array == 0 ? out : factors[array - 1];
    arrays[array].source = factor.source;
    for (int const loop : loops) arrays[array].strides.push_back(factor.stride(loop));
  }

  auto const fuses = [&](int loop, int next) {
    for (int array = 0; array < std::ssize(arrays); ++array) {
      if (!continues(array, loop, next)) return false;
    }
    return true;
  };
  for (int next = extents.size(); next-- > 0;) {
    for (int loop = 0; loop < extents.size(); ++loop) {
      if (!fuses(loop, next)) continue;
      extents[loop] *= extents[next];
      extents.erase(next);
      for (NestArray& array : arrays) array.strides.erase(next);
      break;
    }
  }
}

std::int64_t Nest::count(Loops const& loops) const {
  return static_cast<std::int64_t>(std::min(size_of(loops, extents), 0x1p53));
}

double Nest::size(int array) const {
  double size = 1;
  for (int loop = 0; loop < extents.size(); ++loop) {
    if (arrays[array].strides[loop] != 0) size *= static_cast<double>(extents[loop]);
  }
  return size;
}

int Nest::largest_factor() const {
  int largest = 0;
  for (int array = 1; array < std::ssize(arrays); ++array) {
    if (largest == 0 || size(array) > size(largest)) largest = array;
  }
  return largest;
}

Loops Nest::order_of(int array) const {
  Loops loops;
  for (int loop = 0; loop < extents.size(); ++loop) {
    if (extents[loop] > 1) loops.push_back(loop);
  }
  auto const stride = [&](int of, int loop) { return static_cast<std::uint64_t>(arrays[of].strides[loop] - 1); };
  sort_loops(loops, [&](int loop) { return std::pair(stride(array, loop), stride(0, loop)); });
  return loops;
}

bool Nest::continues(int array, int loop, int next) const {
  return arrays[array].strides[loop] * extents[loop] == arrays[array].strides[next];
}

bool Nest::needs_no_tables(int loop) const {
  int streams = 0;
  for (NestArray const& array : arrays) {
    if (array.strides[loop] > 1) return false;
    streams += static_cast<int>(array.strides[loop]);
  }
  return streams <= 3;
}

int Nest::split(int loop, std::int64_t block) {
  std::int64_t const blocks = extents[loop] / block;
  if (std::int64_t const left = extents[loop] % block; left > 0) {
    Nest rest = *this;
    rest.remainders.clear();
    rest.extents[loop] = left;
    for (NestArray& array : rest.arrays) {
      array.source.location.byte_offset += blocks * block * array.strides[loop] * array.source.item_bytes;
    }
    if (is_summed(loop))
      rest.update = update == Update::assign || update == Update::add ? Update::add : Update::add_result;
    remainders.push_back(std::move(rest));
  }
  extents[loop] = block;
  return blocks == 1 ? -1 : add_blocks(loop, block, blocks);
}

int Nest::add_blocks(int loop, std::int64_t block, std::int64_t blocks) {
  extents[loop] = block;
  extents.push_back(blocks);
  for (NestArray& array : arrays) array.strides.push_back(array.strides[loop] * block);
  return extents.size() - 1;
}

void Nest::take(Loops& taken, Loops& candidates, std::int64_t room, int array, std::int64_t enough) {
  for (std::int64_t product = 1; !candidates.empty() && 2 * product <= room;) {
    int const loop = candidates[0];
    if (product >= enough && !continues(array, taken.back(), loop)) return;
    std::int64_t const block = choose_block(extents[loop], room / product);
    bool const is_whole = block == extents[loop];
    // A remainder costs a launch, which a tile that is large already does not repay.
    if (extents[loop] % block != 0 && product > 1 && 4 * product > room) return;
    candidates[0] = split(loop, block);
    if (candidates[0] < 0) candidates.erase(0);
    taken.push_back(loop);
    if (!is_whole) return;
    product *= block;
  }
}

void TermWriter::add(Loops const& loops, Extents const& extents, Extents const& strides) {
  Term* last = nullptr;
  std::uint32_t step = 1;
  for (int const loop : loops) {
    auto const extent = static_cast<std::uint32_t>(extents[loop]);
    if (strides[loop] == 0) {
      last = nullptr;
    } else if (last != nullptr && last->stride * last->extent == strides[loop]) {
      last->extent *= extent;
    } else if (count < room) {
      last = &terms[count++];
      *last = {step, extent, strides[loop]};
    } else {
      fits = false;
    }
    step *= extent;
  }
}

PassWriter::PassWriter(Nest const& nest, LoopRoles const& roles, Step& step)
    : nest_(nest), roles_(roles), step_(step), terms_{step.pass.terms, Pass::max_terms} {
  step.update = nest.update;
  Pass& pass = step.pass;
  pass.columns = static_cast<int>(nest.count(roles.columns));
  pass.rows = static_cast<int>(nest.count(roles.rows));
  pass.output_columns = pass.columns;
  pass.output_rows = pass.rows;
  pass.spread = 0;
  fits_ = nest.count(roles.tiles) <= UINT32_MAX;
  pass.tiles = static_cast<std::uint32_t>(nest.count(roles.tiles));
}

void PassWriter::add_track(NestArray const& array, LoopRoles const& roles) {
  Track& track = step_.pass.tracks[step_.locations.size()];
  step_.locations.push_back(array.source.location);
  track = {nullptr, {}, static_cast<std::uint8_t>(array.source.type), array.source.conjugated, false};
  std::uint8_t* bound = track.terms;
  *bound = static_cast<std::uint8_t>(terms_.count);
  for (Loops const* loops : {&roles.columns, &roles.rows, &roles.tiles}) {
    terms_.add(*loops, nest_.extents, array.strides);
    *++bound = static_cast<std::uint8_t>(terms_.count);
  }
  Term const* const term = step_.pass.terms + track.terms[column_role];
  track.contiguous = roles.columns.empty() || (track.terms[row_role] - track.terms[column_role] == 1 &&
                                               term->stride == 1 && term->extent == nest_.count(roles.columns));
}

void PassWriter::add_other_factors(int lead, LoopRoles const* staged, Limits const& limits) {
  enum class Use { stream, column_factor, row_factor };
  Pass& pass = step_.pass;
  // The sum has a faster loop for two such arrays than for a table.
  auto const is_plain_row = [&](NestArray const& array) {
    return array.source.type == 0 && !array.source.conjugated && roles_.columns.size() == 1 &&
           array.strides[roles_.columns[0]] == 1;
  };
  auto const use_of = [&](NestArray const& array) {
    if (!array.moves_along(roles_.columns)) return Use::row_factor;
    if (pass.columns > limits.max_columns || array.moves_along(roles_.rows)) return Use::stream;
    if (step_.kernel == Step::Kernel::sum && nest_.arrays.size() == 3 && is_plain_row(array) &&
        is_plain_row(nest_.arrays[lead]))
      return Use::stream;
    // A table that changes with each tile pays only where many rows read it.
    return array.moves_along(roles_.tiles) && pass.rows < 2 * limits.sum_rows ? Use::stream : Use::column_factor;
  };
  pass.column_factors_move = false;
  // The processor follows long rows in its cache by itself.
  bool const fetches =
      nest_.size(lead) >= static_cast<double>(limits.streaming_items) || 2 * pass.columns < limits.max_columns;
  constexpr int distance_bytes = 8192;
  int const least_rows = step_.kernel == Step::Kernel::sum ? 4 : 1;  // a sum reads several at once
  pass.rows_ahead =
      fetches ? std::min(std::max(distance_bytes / (pass.columns * limits.item_bytes), least_rows), pass.rows) : 0;
  auto const add_all = [&](Use use) {
    for (int number = 1; number < std::ssize(nest_.arrays); ++number) {
      NestArray const& array = nest_.arrays[number];
      if (number == lead || use_of(array) != use) continue;
      add_track(array, roles_);
      if (use == Use::column_factor && array.moves_along(roles_.tiles)) pass.column_factors_move = true;
    }
    return step_.locations.size();
  };
  pass.streams_end = add_all(Use::stream);
  if (staged != nullptr) add_track(nest_.arrays[lead], *staged);
  pass.stage_end = step_.locations.size();
  pass.column_factors_end = add_all(Use::column_factor);
  pass.row_factors_end = add_all(Use::row_factor);
  fits_ = fits_ && pass.stage_end <= Pass::max_tables;
}

void share_tiles(Step& step, std::int64_t group_tiles, double worthwhile_tasks, Limits const& limits) {
  // Each task fills its own tables, so only a long job gives a thread several, to even out their speeds.
  constexpr double long_task = 64;
  constexpr double max_waves = 4;
  auto const waves = static_cast<int>(std::clamp(worthwhile_tasks / long_task / limits.wave_tasks, 1.0, max_waves));
  auto const tasks = static_cast<std::int64_t>(std::clamp<double>(worthwhile_tasks, 1, waves * limits.wave_tasks));
  step.pass.tiles_per_task = static_cast<std::uint32_t>(ceiling(step.pass.tiles / group_tiles, tasks) * group_tiles);
  step.tasks = ceiling(step.pass.tiles, step.pass.tiles_per_task);
}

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

bool add_passes(Builder& builder, Nest nest) {
  bool sums = false;
  for (int loop = 0; loop < nest.extents.size(); ++loop)
    sums = sums || (nest.is_summed(loop) && nest.extents[loop] > 1);
  if (!(sums ? add_sum_pass(builder, nest) : add_map_pass(builder, nest))) return false;
  // A later remainder lies within what an earlier one adds to, so it goes first.
  return std::all_of(nest.remainders.rbegin(), nest.remainders.rend(),
                     [&](Nest& rest) { return add_passes(builder, std::move(rest)); });
}

}  // namespace unfray::detail
