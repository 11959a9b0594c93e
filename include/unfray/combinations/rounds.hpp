#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/index_runs.hpp>
#include <unfray/combinations/one_tuple.hpp>

namespace unfray::detail::tuples {

/// Neighbouring threads of a team take neighbouring tuples, so that what they write for them is neighbouring too.
template <class Job>
struct WalkRounds {
  using Scratch = RowRounds<typename Job::Tuning, std::int64_t>;

  Job job;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Tile const tile = job.tiling.tile(job.set, team.tile());
    scratch.pass(team, job.set, tile, true, [&](std::int64_t const* from, int spacing, std::int64_t first, int rows) {
      for (int row = team.rank(); row < rows; row += team.size()) visit(tile, first + row, from + row, spacing);
    });
  }

 private:
  UNFRAY_LANE_FUNCTION void visit(Tile const& tile, std::int64_t tuple, std::int64_t const* positions,
                                  int spacing) const {
    std::int64_t const list = tile.list_of(job.set, tuple);
    auto const starts = job.set.starts(list);
    Place<Job::n> place{};
    for_each_constant(Upto<Job::n>{}, [&](auto slot) {
      constexpr int number = decltype(slot)::value;
      place.positions[number] = positions[number * spacing];
      place.indices[number] = place.positions[number] - starts[Job::Set::source_of(number)];
    });
    auto const held = fetch_slots(job, list, place, Upto<Job::n - 1>{});
    Columns<typename Job::State, 1> states;
    job.consumer.visit(OneTuple<Job, decltype(held)>{job, held, list, tuple, place}, states);
  }
};

}  // namespace unfray::detail::tuples
