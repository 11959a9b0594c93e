#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/detail/walk.hpp>

// Joining the parts of a group that threads or tiles share. The order is fixed, so that a rounded result repeats.
namespace unfray::detail::tuples {

/// What a tile knows of a group that it shares with other tiles.
template <class State>
struct PartialAnswer {
  std::int64_t group;  // -1 if there is none
  std::int64_t list;
  State state;
};

/// The group that began in an earlier tile, and the one that begins here and goes on.
template <class State>
struct SharedGroups {
  PartialAnswer<State> continued;
  PartialAnswer<State> unfinished;
};

/// A thread's share of `items`. Shares of odd size start in different banks of scratch.
template <class Team>
UNFRAY_LANE_FUNCTION Range own_stretch(Team const& team, Range items) {
  std::int64_t const size = divide_up(items.size(), team.size()) | 1;
  return {items.first + size * team.rank(), Kokkos::min(items.first + size * (team.rank() + 1), items.last)};
}

/// Joins the threads' states into that of the first thread. `exchange` is scratch for one state a thread. A team of
/// four or more may call this again at once, since its first step writes nothing that its last one reads.
template <class Team, class Rule, class State>
UNFRAY_LANE_FUNCTION void join_threads(Team const& team, Rule const& rule, State& state, State* exchange) {
  for (int step = 1; step < team.size(); step *= 2) {
    int const place = team.rank() & (2 * step - 1);
    if (place == step) new (exchange + team.rank()) State(state);
    team.barrier();
    if (place == 0) rule.join(state, exchange[team.rank() + step]);
  }
}

/// Finishes each group that a tile left unfinished.
template <class AnyWalk, class Rule>
struct JoinTiles {
  using State = typename Rule::State;
  using Scratch = RawArray<State, AnyWalk::team_size>;

  AnyWalk walk;
  Rule rule;
  SharedGroups<State> const* shared;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Range const tiles = tile_range(team.tile(), AnyWalk::Tuning::joined_tiles_per_team, walk.tiling.tiles());
    for (std::int64_t tile = tiles.first; tile < tiles.last; ++tile) {
      PartialAnswer<State> const& first = shared[tile].unfinished;
      if (first.group < 0) continue;
      auto const has_ended = [&](std::int64_t other) { return shared[other].continued.group != first.group; };
      Range const later = own_stretch(team, {tile + 1, find_segment(has_ended, {tile, walk.tiling.tiles()}, 0) + 1});
      State state = team.rank() == 0 ? first.state : rule.identity();
      for (std::int64_t next = later.first; next < later.last; ++next) rule.join(state, shared[next].continued.state);
      join_threads(team, rule, state, scratch.items);
      auto const list = walk.set.facts(first.list);
      if (team.rank() == 0)
        rule.finish(first.group, state, walk.shown(Tickets<typename AnyWalk::Pattern>{list.starts, list.lengths}));
    }
  }
};

}  // namespace unfray::detail::tuples
