#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/grouping.hpp>
#include <unfray/combinations/head_threads.hpp>
#include <unfray/combinations/job.hpp>
#include <unfray/combinations/long_lists.hpp>
#include <unfray/combinations/ordered_lists.hpp>
#include <unfray/combinations/short_lists.hpp>
#include <unfray/combinations/warming.hpp>

namespace unfray::detail::tuples {

/// Sends each list of a tile to the walker that suits its length.
template <class Job>
struct WalkTile {
  struct Scratch {
    alignas(64) typename Job::Stage stage;
    RawArray<typename Job::State, Job::by_head ? Job::team_size : Job::lists_per_tile> states;
    Grouping<Job::Tuning::team_size == 1, Job::sources, Job::lists_per_tile, Job::max_short_length> grouping;
    std::conditional_t<Job::heads_in_order, TeamElements<Job>, char> elements;
  };

  Job job;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    if constexpr (Team::max_size == 1) {
      Range const run = tile_range(team.tile(), job.tiles_per_run, job.tiling.tiles());
      for (std::int64_t tile = run.first; tile < run.last; ++tile) walk(SoloTeam(tile), scratch, tile + 1 < run.last);
    } else {
      walk(team, scratch, false);
    }
  }

 private:
  using Consumer = typename Job::Consumer;
  using Tuning = typename Job::Tuning;

  template <class Team>
  KOKKOS_FUNCTION void walk(Team const& team, Scratch& scratch, bool takes_next) const {
    Tile const tile = job.tiling.tile(job.set, team.tile());
    if constexpr (Consumer::has_answers) {
      if (job.shared != nullptr && team.rank() == 0 && !is_resuming()) {
        job.shared[team.tile()].continued.answer = job.shared[team.tile()].unfinished.answer = -1;
      }
    } else if (tile.tuples.size() == 0) {
      return;
    }
    if constexpr (Job::may_keep_order) {
      if (OrderedWalker<Job>::suits(job.set, tile)) return walk_in_order(team, scratch, tile);
    }
    walk_by_length(team, scratch, tile, takes_next);
  }

  template <class Team>
  KOKKOS_FUNCTION void walk_in_order(Team const& team, Scratch& scratch, Tile const& tile) const {
    LongListWalker<Job, Scratch, Team> const long_lists(job, scratch, team, tile.tuples);
    Range const heads = heads_of(tile);
    for (std::int64_t list = tile.touched().first; list < tile.lists.last; ++list) {
      if (list >= tile.lists.first) list = OrderedWalker<Job>::walk(job, {list, tile.lists.last}, tile.tuples);
      if (list == tile.lists.last) break;
      if constexpr (Job::by_head) {
        clear_heads(team, overlap(heads, {job.set.elements_before(list), job.set.elements_before(list + 1)}));
      }
      if (overlap(tile.tuples, {job.set.origin(list), job.set.origin(list + 1)}).size() > 0) long_lists.walk(list);
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void walk_by_length(Team const& team, Scratch& scratch, Tile const& tile,
                                      [[maybe_unused]] bool takes_next) const {
    scratch.grouping.build(team, job.set, tile);
    int long_end = scratch.grouping.long_end();
    if constexpr (Job::heads_in_order) {
      walk_heads_in_order(job, team, scratch, tile, heads_of(tile));
    } else {
      long_end = skip_lonely(scratch, long_end);
      walk_short_lists(team, scratch, tile, long_end, takes_next);
    }

    // Place -1 stands for the list that began in an earlier tile.
    LongListWalker<Job, Scratch, Team> const long_lists(job, scratch, team, tile.tuples);
    for (int place = cuts_a_list(tile.lists.first, tile.tuples.first) ? -1 : 0; place < long_end; ++place) {
      long_lists.walk(tile.lists.first + (place < 0 ? -1 : scratch.grouping.entry(place)));
    }
  }

  /// Those from a place in the order on. The tile's other lists get the answer for no tuples.
  template <class Team>
  KOKKOS_FUNCTION void walk_short_lists(Team const& team, Scratch& scratch, Tile const& tile,
                                        [[maybe_unused]] int place, [[maybe_unused]] bool takes_next) const {
    if constexpr (Job::by_head) {
      clear_heads(team, heads_of(tile));
    } else if constexpr (Consumer::has_answers) {
      if (!is_resuming()) clear_states(team, scratch, tile.lists);
    }
    team.barrier();
    Foresight foresight;
    if constexpr (Job::lanes > 1) {
      if (tile.lists.size() > Job::lanes) {
        warm_cache(job, tile);
        foresee(job, foresight, tile, takes_next);
      }
    }

    if constexpr (Job::max_short_length > 0) {
      for (int const end = scratch.grouping.short_end(); place < end;) {
        Column<Job> const column{team.rank(), threads_with_room(team, scratch, place)};
        int const size = batch_size(scratch, place);
        if (column.thread < Kokkos::min(column.threads, end - place)) {
          ShortListWalker<Job, Scratch>(job, scratch, foresight, tile.lists.first, column)
              .walk(place + column.thread, size);
        }
        place += size * column.threads;
        if (column.threads < team.size()) team.barrier();  // the columns may move
      }
    }
    team.barrier();
    if constexpr (Consumer::has_answers && !Job::by_head) {
      if (!is_resuming()) write_answers(job, team, scratch, tile.lists);
      team.barrier();
    }
  }

  /// How many threads can each stage a list from this place on, in whole warps.
  template <class Team>
  KOKKOS_FUNCTION static int threads_with_room([[maybe_unused]] Team const& team,
                                               [[maybe_unused]] Scratch const& scratch, [[maybe_unused]] int place) {
    if constexpr (Job::capacity / Job::team_lanes >= Job::max_short_length) {
      return team.size();
    } else {
      int const room = Job::capacity / scratch.grouping.longest_of(scratch.grouping.entry(place));
      // A narrower team than was planned for keeps as large a share busy.
      int const threads = (room - room % Job::least_columns) * team.size() / Job::team_size;
      return threads < 1 ? 1 : threads < team.size() ? threads : team.size();
    }
  }

  KOKKOS_FUNCTION bool is_resuming() const {
    if constexpr (Consumer::resumes) {
      return job.consumer.is_resuming();
    } else {
      return false;
    }
  }

  KOKKOS_FUNCTION bool cuts_a_list(std::int64_t next_list, std::int64_t next_tuple) const {
    return next_tuple < job.set.tuples_before(next_list);
  }

  /// The first element whose tuples start at a cut between tiles, or after it.
  KOKKOS_FUNCTION std::int64_t first_head_after(std::int64_t next_list, std::int64_t next_tuple) const {
    if (!cuts_a_list(next_list, next_tuple)) return job.set.elements_before(next_list);
    std::int64_t const list = next_list - 1;
    auto const place = RankFinder<typename Job::Set>{job.set, list}(next_tuple - 1 - job.set.origin(list));
    return job.set.elements_before(list) + place.indices[0] + 1;
  }

  /// The elements whose tuples start in the tile, where each has an answer.
  KOKKOS_FUNCTION Range heads_of([[maybe_unused]] Tile const& tile) const {
    if constexpr (Job::by_head) {
      return {first_head_after(tile.lists.first, tile.tuples.first),
              first_head_after(tile.lists.last, tile.tuples.last)};
    } else {
      return {0, 0};
    }
  }

  /// Gives each the answer of an element with no tuples.
  template <class Team>
  UNFRAY_INLINE_CALLEES KOKKOS_FUNCTION void clear_heads(Team const& team, Range heads) const {
    for (std::int64_t answer = heads.first + team.rank(); answer < heads.last; answer += team.size()) {
      job.consumer.finish(answer, job.consumer.identity(), PackedFinder<Job>{});
    }
  }

  template <class Team>
  UNFRAY_INLINE_CALLEES KOKKOS_FUNCTION void clear_states(Team const& team, Scratch& scratch, Range lists) const {
    for (std::int64_t entry = team.rank(); entry < lists.size(); entry += team.size()) {
      new (&scratch.states[entry]) typename Job::State(job.consumer.identity());
    }
  }

  template <class Team>
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION static void write_answers(Job const& __restrict job,
                                                                                            Team const& team,
                                                                                            Scratch const& scratch,
                                                                                            Range lists) {
    for (std::int64_t list = lists.first + team.rank(); list < lists.last; list += team.size()) {
      job.consumer.finish(list, scratch.states[list - lists.first], PackedFinder<Job>{job.set.starts(list)});
    }
  }

  /// How many lists, from this place on, can share one thread's lanes.
  KOKKOS_FUNCTION int batch_size([[maybe_unused]] Scratch const& scratch, [[maybe_unused]] int place) const {
    if constexpr (Job::lanes == 1) {
      return 1;
    } else {
      auto const& grouping = scratch.grouping;
      int size = Kokkos::min(grouping.short_end() - place, int{Job::lanes});
      for (int source = 0; source < Job::sources - 1; ++source) {
        while (grouping.short_length(source, place + size - 1) != grouping.short_length(source, place)) --size;
      }
      return size;
    }
  }

  /// Passes over the longest of the short lists while they have too little company to fill a vector, or would keep a
  /// team waiting for longer than it takes over them together.
  KOKKOS_FUNCTION int skip_lonely([[maybe_unused]] Scratch const& scratch, int place) const {
    if constexpr (Job::lanes > 1) {
      constexpr int source = Job::sources - 1;
      for (; place < scratch.grouping.short_end(); ++place) {
        int const length = scratch.grouping.short_length(source, place);
        if (length < Tuning::lonely_length) break;
        if (batch_size(scratch, place) < Tuning::min_company) continue;
        if (4 * scratch.grouping.short_length(source, place + Tuning::min_company - 1) >= 3 * length) break;
      }
    } else if constexpr (Job::team_size > 1) {
      auto const tuples_at = [&](int at) -> std::int64_t {
        if (at >= scratch.grouping.short_end()) return 0;
        Lengths<typename Job::Pattern> lengths;
        for (int source = 0; source < Job::sources; ++source)
          lengths[source] = scratch.grouping.short_length(source, at);
        return job.set.pattern.count(lengths).value();
      };
      while (tuples_at(place) - tuples_at(place + Tuning::min_company) > Tuning::min_company * Tuning::tuples_per_join)
        ++place;
    }
    return place;
  }
};

}  // namespace unfray::detail::tuples
