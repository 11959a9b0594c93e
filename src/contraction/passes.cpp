#include <algorithm>
#include <utility>
#include "nest.hpp"

// From a nest to its passes: what maps, sums and matrix products have in common.
namespace unfray::detail {
namespace {

enum class FactorUse { by_element, by_column, by_row };

FactorUse use_of(Nest const& nest, NestArray const& array, int lead, LoopRoles const& roles, Limits const& limits,
                 Step const& step) {
  auto const is_read_as_it_is = [&](NestArray const& factor) {
    return factor.source.type == 0 && !factor.source.conjugated && roles.columns.size() == 1 &&
           factor.strides[roles.columns[0]] == 1;
  };
  if (!array.moves_along(roles.columns)) return FactorUse::by_row;
  if (step.pass.columns > limits.max_columns || array.moves_along(roles.rows)) return FactorUse::by_element;
  // A matrix times a vector in cache is twice as fast in the sum's loop for two such arrays as with a table.
  if (step.kernel == Step::Kernel::sum && nest.arrays.size() == 3 && is_read_as_it_is(array) &&
      is_read_as_it_is(nest.arrays[lead])) {
    return FactorUse::by_element;
  }
  // A table that changes with each tile pays only where many rows read it.
  bool const repays_a_table = !array.moves_along(roles.tiles) || step.pass.rows >= 2 * limits.sum_rows;
  return repays_a_table ? FactorUse::by_column : FactorUse::by_element;
}

int rows_to_prefetch(Step const& step, double lead_size, Limits const& limits) {
  // The processor follows long rows in its cache by itself.
  if (lead_size < limits.streaming_items && 2 * step.pass.columns >= limits.max_columns) return 0;
  constexpr int distance_bytes = 8192;
  int const least = step.kernel == Step::Kernel::sum ? limits.rows_in_flight : 1;
  return std::min(std::max(distance_bytes / (step.pass.columns * limits.item_bytes), least), step.pass.rows);
}

}  // namespace

DigitRange DigitWriter::add(Loops const& loops, Extents const& extents, Extents const& strides) {
  auto const first = static_cast<std::uint8_t>(count);
  Digit* last = nullptr;
  std::uint32_t divisor = 1;
  for (int const loop : loops) {
    auto const extent = static_cast<std::uint32_t>(extents[loop]);
    if (strides[loop] == 0) {
      last = nullptr;
    } else if (last != nullptr && last->stride * last->extent == strides[loop]) {
      last->extent *= extent;
    } else if (count < room) {
      last = &digits[count++];
      *last = {divisor, extent, strides[loop]};
    } else {
      fits = false;
    }
    divisor *= extent;
  }
  return {first, static_cast<std::uint8_t>(count)};
}

bool write_pass(Nest const& nest, int lead, LoopRoles const& roles, LoopRoles const& output_roles, Stage const* stage,
                Limits const& limits, Step& step) {
  Pass& pass = step.pass;
  step.update = nest.update;
  pass.columns = static_cast<int>(nest.count(roles.columns));
  pass.rows = static_cast<int>(nest.count(roles.rows));
  pass.output_columns = static_cast<int>(nest.count(output_roles.columns));
  pass.output_rows = static_cast<int>(nest.count(output_roles.rows));
  pass.tiles = static_cast<std::uint32_t>(nest.count(roles.tiles));
  pass.items_with_zeros = 0;
  pass.column_factors_move = false;
  pass.rows_ahead = rows_to_prefetch(step, nest.size(lead), limits);

  DigitWriter writer{pass.digits, Pass::max_digits};
  auto const add = [&](NestArray const& array, LoopRoles const& own) {
    auto const add_role = [&](Loops const& loops) { return writer.add(loops, nest.extents, array.strides); };
    auto const [first, last] = add_role(own.columns);
    bool const is_contiguous = own.columns.empty() || (last - first == 1 && pass.digits[first].stride == 1 &&
                                                       pass.digits[first].extent == nest.count(own.columns));
    pass.arrays[step.locations.size()] = {nullptr,
                                          {first, last, add_role(own.rows).last, add_role(own.tiles).last},
                                          static_cast<std::uint8_t>(array.source.type),
                                          array.source.conjugated,
                                          is_contiguous};
    step.locations.push_back(array.source.location);
  };
  auto const add_factors = [&](FactorUse use) {
    for (int number = 1; number < std::ssize(nest.arrays); ++number) {
      NestArray const& array = nest.arrays[number];
      if (number == lead || use_of(nest, array, lead, roles, limits, step) != use) continue;
      add(array, roles);
      if (use == FactorUse::by_column && array.moves_along(roles.tiles)) pass.column_factors_move = true;
    }
    return step.locations.size();
  };
  add(nest.arrays[0], output_roles);
  if (lead > 0) add(stage != nullptr ? stage->array : nest.arrays[lead], roles);
  pass.element_factors_end = add_factors(FactorUse::by_element);
  if (stage != nullptr) add(nest.arrays[lead], stage->roles);
  pass.stage_end = step.locations.size();
  pass.column_factors_end = add_factors(FactorUse::by_column);
  pass.row_factors_end = add_factors(FactorUse::by_row);
  return writer.fits && pass.stage_end <= Pass::max_tables && nest.count(roles.tiles) <= UINT32_MAX;
}

std::int64_t count_tasks(double worthwhile_tasks, double most_for_a_team, Limits const& limits) {
  // Each task fills its own tables, so only a long job gives a team several, to even out their speeds.
  constexpr double long_task = 48;
  int const teams = limits.concurrent_teams();
  auto const for_a_team = static_cast<int>(std::clamp(worthwhile_tasks / long_task / teams, 1.0, most_for_a_team));
  return static_cast<std::int64_t>(std::clamp<double>(worthwhile_tasks, 1, for_a_team * teams));
}

void share_tiles(Step& step, std::int64_t tiles_per_sum, double worthwhile_tasks, Limits const& limits) {
  std::int64_t const sums = ceiling(step.pass.tiles / tiles_per_sum, count_tasks(worthwhile_tasks, 4, limits));
  step.pass.tiles_per_task = static_cast<std::uint32_t>(sums * tiles_per_sum);
  step.tasks = ceiling(step.pass.tiles, step.pass.tiles_per_task);
}

void divert_to_parts(Builder& builder, Nest& nest, Loops const& kept, std::int64_t parts) {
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
  nest.followers.emplace_back(extents, Factors{partial}, out, std::exchange(nest.update, Update::assign));
}

bool add_passes(Builder& builder, Nest nest) {
  std::size_t const steps_before = builder.schedule.steps.size();
  bool sums = false;
  for (int loop = 0; loop < nest.extents.size(); ++loop) {
    sums = sums || (nest.is_summed(loop) && nest.extents[loop] > 1);
  }
  auto* const add_pass = nest.is_matrix_product ? add_matrix_pass : sums ? add_sum_pass : add_map_pass;
  // A later follower writes within what an earlier one adds to, so it goes first.
  bool const fits =
      add_pass(builder, nest) && std::all_of(nest.followers.rbegin(), nest.followers.rend(),
                                             [&](Nest& next) { return add_passes(builder, std::move(next)); });
  if (!fits) builder.schedule.steps.resize(steps_before);
  return fits;
}

}  // namespace unfray::detail
