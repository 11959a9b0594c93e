#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/combinations/grouping.hpp>
#include <unfray/combinations/job.hpp>
#include <unfray/combinations/join_tiles.hpp>
#include <unfray/combinations/long_lists.hpp>
#include <unfray/combinations/ordered_lists.hpp>
#include <unfray/combinations/rounds.hpp>
#include <unfray/combinations/short_lists.hpp>
#include <unfray/combinations/warming.hpp>
#include <unfray/core/launch.hpp>

namespace unfray::detail::tuples {

template <class Job>
struct WalkTile {
  struct Scratch {
    alignas(64) typename Job::Stage stage;
    RawArray<typename Job::State, Job::lists_per_tile> states;
    Grouping<Job::Tuning::team_size == 1, Job::sources, Job::lists_per_tile, Job::max_short_length> grouping;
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
    if constexpr (Job::by_head) {
      clear_heads(team, heads_of(tile));
    } else if constexpr (Consumer::has_answers) {
      if (!is_resuming()) clear_states(team, scratch, tile.lists);
    }
    scratch.grouping.build(team, job.set, tile);
    Foresight foresight;
    if constexpr (Job::lanes > 1) {
      if (tile.lists.size() > Job::lanes) {
        warm_cache(job, tile);
        foresee(job, foresight, tile, takes_next);
      }
    }

    int const long_end = skip_lonely(scratch, scratch.grouping.long_end());
    if constexpr (Job::max_short_length > 0) {
      ShortListWalker<Job, Scratch> const short_lists(job, scratch, foresight, tile.lists.first, team.rank());
      for (int place = long_end + team.rank(); place < scratch.grouping.short_end();) {
        int const size = batch_size(scratch, place);
        short_lists.walk(place, size);
        place += size * team.size();
      }
    }
    team.barrier();
    if constexpr (Consumer::has_answers && !Job::by_head) {
      if (!is_resuming()) write_answers(job, team, scratch, tile.lists);
      team.barrier();
    }

    // Place -1 stands for the list that began in an earlier tile.
    LongListWalker<Job, Scratch, Team> const long_lists(job, scratch, team, tile.tuples);
    for (int place = cuts_a_list(tile.lists.first, tile.tuples.first) ? -1 : 0; place < long_end; ++place) {
      long_lists.walk(tile.lists.first + (place < 0 ? -1 : scratch.grouping.entry(place)));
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

  /// Passes over the longest of the short lists while they have too little company to fill a vector.
  KOKKOS_FUNCTION int skip_lonely([[maybe_unused]] Scratch const& scratch, int place) const {
    if constexpr (Job::lanes > 1) {
      constexpr int source = Job::sources - 1;
      for (; place < scratch.grouping.short_end(); ++place) {
        int const length = scratch.grouping.short_length(source, place);
        if (length < Tuning::lonely_length) break;
        if (batch_size(scratch, place) < Tuning::min_company) continue;
        if (4 * scratch.grouping.short_length(source, place + Tuning::min_company - 1) >= 3 * length) break;
      }
    }
    return place;
  }
};

template <class Tuning>
std::int64_t tuples_per_tile(std::int64_t lists, std::int64_t tuples, std::int64_t unsliced_tuples,
                             std::int64_t teams) {
  std::int64_t const balanced =
      std::clamp(tuples / (teams * Tuning::tiles_per_team), Tuning::min_tuples_per_tile, Tuning::max_tuples_per_tile);
  // Beyond what a tile's lists hold on average, more tuples would only let a stray long list unbalance it.
  std::int64_t const average =
      std::min(divide_up(unsliced_tuples, std::max<std::int64_t>(lists, 1)), Tuning::max_tuples_per_tile);
  std::int64_t const useful = std::max(8 * average * Tuning::lists_per_tile, Tuning::min_tuples_per_tile);
  return std::max(std::min(balanced, useful), tuples / (Tuning::max_tiles + lists / 32));
}

/// Checks the elements and takes the memory of a walk, so that nothing can fail once it runs.
template <class Exec, class Groups, class Elements, class Consumer, template <class> class InRounds = WalkRounds>
class Walk {
 public:
  Walk(std::string_view call, Exec const& exec, Groups const& groups, Elements const& elements,
       Consumer const& consumer)
      : exec_(exec),
        tiles_{{plan_of(groups).set(), SlotTraits<Elements>::wrap(elements), consumer, tiling(call, plan_of(groups))}} {
    require_elements(call, plan_of(groups), tiles_.job.elements, Upto<Work::n>{});
    tiles_.job.tiles_per_run =
        std::clamp<std::int64_t>(tiles() / (Tuning::runs_per_team * exec.concurrency()), 1, Tuning::max_tiles_per_run);
    if (Consumer::has_answers && tiles() > 1) {
      loan_ = plan_of(groups).workspace().lend(call, exec, tiles() * static_cast<std::int64_t>(sizeof(Shared)));
      tiles_.job.shared = loan_.template as<Shared>();
    }
  }

  std::int64_t tiles() const { return tiles_.job.tiling.tiles(); }
  Consumer& consumer() { return tiles_.job.consumer; }

  void visit_tuples(char const* label) const {
    for_each_tile<Work::team_size, Tuning::resident_teams>(label, exec_, divide_up(tiles(), tiles_.job.tiles_per_run),
                                                           tiles_);
  }

  void run(char const* label) const {
    visit_tuples(label);
    if constexpr (Consumer::has_answers) {
      if (tiles_.job.shared == nullptr) return;
      std::int64_t const teams = divide_up(tiles(), Tuning::joined_tiles_per_team);
      for_each_tile<Work::team_size>("unfray::combinations::join_tiles", exec_, teams, JoinTiles<Work>{tiles_.job});
    }
  }

 private:
  using Work =
      Job<hardware_of<Exec>, is_per_element<Groups>, typename PlanOf<Groups>::Set, SlotsOf<Elements>, Consumer>;
  using Tuning = typename Work::Tuning;
  using Shared = SharedGroups<typename Consumer::State>;

  static std::int64_t mean_length(PlanOf<Groups> const& plan) {
    return std::max<std::int64_t>(plan.survey().first_elements.value() / std::max<std::int64_t>(plan.list_count(), 1),
                                  1);
  }

  Tiling tiling(std::string_view call, PlanOf<Groups> const& plan) const {
    int const teams = Consumer::rounds ? Tuning::nominal_teams : std::max(exec_.concurrency() / Tuning::team_size, 1);

    std::int64_t const lists = std::clamp<std::int64_t>(
        Tuning::elements_per_tile / mean_length(plan),
        std::min((Work::sources == 1 ? 4 : 16) * Work::team_lanes, Work::lists_per_tile), Work::lists_per_tile);
    return {call, plan.list_count(), plan.size(), lists,
            tuples_per_tile<Tuning>(plan.list_count(), plan.size(), plan.survey().tuples.value(), teams)};
  }

  Exec const& exec_;
  std::conditional_t<Work::in_rounds, InRounds<Work>, WalkTile<Work>> tiles_;
  typename Workspace<Exec>::Loan loan_;
};

}  // namespace unfray::detail::tuples
