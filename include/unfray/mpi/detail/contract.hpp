#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unfray/combinations/histogram_type.hpp>
#include <unfray/contraction/detail/evaluate.hpp>
#include <unfray/core/memory_size.hpp>
#include <unfray/mpi/detail/reduce.hpp>

namespace unfray::detail::collective {

/// What ranks must have in common for their slices to add up to the whole.
inline std::string describe_plan(Network const& network, Operands const& operands, Schedule const& schedule) {
  Numbers plan(network.labels.begin(), network.labels.end());
  for (Operand const& operand : operands) {
    plan.insert(plan.end(), {operand.item_bytes, operand.layout.conjugated ? 1 : 0});
    for (Leg const& leg : operand.layout.legs) plan.insert(plan.end(), {leg.extent, leg.length, leg.stride, leg.tie});
  }
  std::int64_t slices = 0;
  for (SlicedSteps const& sliced : schedule.slices) slices += plan.emplace_back(sliced.count);
  std::map<int, int> array_of_moves;
  for (Step const& step : schedule.steps) {
    for (Location const& location : step.locations) {
      if (location.moves >= 0) array_of_moves[location.moves] = location.array;
    }
  }
  for (auto const& [moves, array] : array_of_moves) {
    for (SliceMove const& move : schedule.moves[moves])
      plan.insert(plan.end(), {array, move.divisor, move.count, move.bytes});
  }
  return phrase({"of ", operands.size(), " operands in ", slices, " slices ", checksum_of(plan)});
}

/// Each rank plans the whole network, runs its share of the slices, and adds its part of the result to the others'.
/// place_result(shape, size) makes its checks, and gives the memory for the result.
template <class Scalars, class Exec, class PlaceResult, class... Args>
void contract(Call<Exec> const& call, PlanOptions const& options, PlaceResult const& place_result,
              Args const&... arguments) {
  using T = typename Scalars::Value;
  Limits limits = limits_of<T>(call.exec);
  limits.processes = call.ranks.size;
  limits.memory_bytes = memory_share_of(call.exec, call.ranks.size_on_node);
  auto const describe = [&] {
    std::optional<std::int64_t> const& most = options.max_workspace_bytes;
    return phrase({"of ", name_of(typeid(T)), " with max_workspace_bytes ", most ? MessagePart(*most) : "unset"});
  };
  limits.memory_bytes = call.ranks.agree(call.name, describe, limits.memory_bytes);

  Operands operands;
  Operand out;
  Schedule schedule;
  Array<T, Exec> result;
  T* workspace = nullptr;
  call.ranks.agree(call.name, [&] {
    operands = erase_types<Scalars>(arguments...);
    Shape shape;
    Network const network = index_network(call.name, operands, shape.indices);
    shape.layout = result_layout(call.name, network, operands);
    std::int64_t const size = storage_span(shape.layout.legs);
    result = place_result(shape, size);
    out = {shape.layout, nullptr, result.data(), size * std::int64_t{sizeof(T)}, 0, sizeof(T)};
    schedule = make_schedule(call.name, network, operands, out, limits, options);
    workspace = call.own.local.spare.template get<T>(call.name, call.exec, schedule.workspace_items);
    if (!schedule.slices.empty()) call.ranks.host_buffer(call.name, out.bytes);
    return describe_plan(network, operands, schedule);
  });
  // Without slices, every rank computes the whole.
  bool const is_shared = !schedule.slices.empty();
  if (is_shared) for_each_index("unfray::mpi::clear", call.exec, result.size(), histograms::Clear<T>{result.data()});
  ScheduleRun<Exec, Scalars>{call.exec, schedule, operands, out, workspace, call.ranks.rank, call.ranks.size}(1, 0);
  if (is_shared) collective::add_up(call, result);
}

}  // namespace unfray::detail::collective
