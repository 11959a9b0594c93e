#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/job.hpp>
#include <unfray/combinations/long_lists.hpp>

namespace unfray::detail::tuples {

/// Finishes each group that a tile left unfinished. Where a second walk follows, it tells each later part of the group
/// what came before.
template <class Job>
struct JoinTiles {
  using State = typename Job::State;
  using Scratch = RawArray<State, Job::team_size>;

  Job job;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    static_assert(Team::max_size == 1 || !Job::Consumer::resumes);
    Range const tiles = tile_range(team.tile(), Job::Tuning::joined_tiles_per_team, job.tiling.tiles());
    for (std::int64_t tile = tiles.first; tile < tiles.last; ++tile) {
      auto const& first = job.shared[tile].unfinished;
      if (first.answer < 0) continue;
      Range const later{tile + 1, last_tile_with(first.answer, tile) + 1};
      bool const together = Team::max_size > 1 && later.size() > Job::Tuning::max_tiles_joined_alone;
      State state = team.rank() == 0 ? first.state : job.consumer.identity();
      if (together) {
        join(state, tile_range(team.rank(), divide_up(later.size(), team.size()), later.size()), later.first);
        state = join_team(team, job.consumer, state, scratch);
      }
      if (team.rank() != 0) continue;
      if (!together) join(state, {0, later.size()}, later.first);
      job.consumer.finish(first.answer, state, RankFinder<typename Job::Set>{job.set, first.list});
    }
  }

 private:
  KOKKOS_FUNCTION std::int64_t last_tile_with(std::int64_t answer, std::int64_t tile) const {
    auto const goes_on = [&](std::int64_t step) {
      return tile + step < job.tiling.tiles() && job.shared[tile + step].continued.answer == answer;
    };
    std::int64_t step = 1;
    for (; goes_on(step); step *= 2) tile += step;
    for (step /= 2; step > 0; step /= 2) tile += goes_on(step) ? step : 0;
    return tile;
  }

  KOKKOS_FUNCTION void join(State& state, Range parts, std::int64_t first_tile) const {
    for (std::int64_t part = parts.first; part < parts.last; ++part) {
      auto& continued = job.shared[first_tile + part].continued;
      State const own = continued.state;
      if constexpr (Job::Consumer::resumes) continued.state = state;
      job.consumer.join(state, own);
    }
  }
};

}  // namespace unfray::detail::tuples
