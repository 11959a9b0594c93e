#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <unfray/combinations/detail/chunk.hpp>
#include <unfray/combinations/detail/fold.hpp>
#include <unfray/combinations/detail/join_tiles.hpp>
#include <unfray/combinations/detail/sets.hpp>

// The kernel of every reduction. A group has its answer written by the tile in which it starts, or by JoinTiles.
namespace unfray::detail::tuples {

/// A group is a list, or if ByHead, the tuples with one head.
template <class AnyWalk, class AnyFold, bool ByHead>
struct ReduceTiles {
  using Tuning = typename AnyWalk::Tuning;
  using Pattern = typename AnyWalk::Pattern;
  using State = typename AnyFold::State;

  struct Scratch : WalkScratch<AnyWalk> {
    RawArray<State, AnyWalk::lists_per_chunk> states;
  };

  AnyWalk walk;
  AnyFold fold;
  /// One for each tile, or null if no tiles share a list.
  SharedGroups<State>* shared = nullptr;

  KOKKOS_FUNCTION auto const& tuple_set() const { return walk.set; }

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch, Tile const tile) const {
    if (shared != nullptr && team.rank() == 0) {
      shared[tile.number].continued.group = shared[tile.number].unfinished.group = -1;
    }
    constexpr int most_heads = AnyWalk::sources > 1 ? Tuning::max_scattered_product_heads : Tuning::max_scattered_heads;
    for_each_chunk<ByHead>(walk, team, scratch, tile, ByHead ? most_heads : INT32_MAX, [&](auto const& chunk) {
      if constexpr (ByHead) {
        reduce_short_heads(team, chunk);
      } else {
        reduce_short_lists(team, scratch, chunk);
      }
      chunk.for_each_window([&](Window<Pattern> const& window) {
        Range const groups = groups_of(window.lists, tile);
        if (window.tuples.size() <= 0) return finish_empty({groups.first + team.rank(), groups.last}, team.size());
        if (groups.size() > 0) reduce_window(*this, team, scratch, tile, window, groups);
      });
    });
  }

 private:
  static constexpr int lanes = AnyWalk::lanes;
  using LaneStates = LaneArray<State, lanes>;

  /// Gives each lane the state of those tuples of its list that have one of these heads.
  UNFRAY_LANE_FUNCTION void absorb_batch(BatchWalker<AnyWalk> const& batch, Range heads, LaneStates& states) const {
    using Block = typename BatchWalker<AnyWalk>::Block;
    for (Lane lane = 0; lane < lanes; ++lane) states.set(lane, fold.rule.identity());
    batch
        .template for_each_block<takes_context<decltype(fold.f), Block> || takes_context<decltype(fold.filter), Block>>(
            heads, [&](Block const& block) { fold.absorb_by_lane(block, states); },
            [&] { return !ByHead && fold.count_settled(states, batch.size()) == batch.size(); });
  }

  /// Keeps the states in scratch, to write the answers in the order of the lists. A list that no batch has gets the
  /// answer for no tuples, which the long walk may then replace.
  template <class Team>
  KOKKOS_FUNCTION void reduce_short_lists(Team const& team, Scratch& scratch, Chunk<AnyWalk, Team> const& chunk) const {
    fold.rule.prefetch_answers(chunk.prefetches, chunk.ordered);
    for (int entry = team.rank(); entry < chunk.ordered.size(); entry += team.size()) {
      new (&scratch.states[entry]) State(fold.rule.identity());
    }
    chunk.for_each_batch([this, &scratch, first = chunk.ordered.first](auto const& batch) {
      LaneStates states;
      this->absorb_batch(batch, batch.heads(), states);
      for (Lane lane = 0, size = batch.size(); lane < size; ++lane)
        scratch.states[batch.list(lane) - first] = states.get(lane);
    });
    finish_lists(*this, team, scratch, chunk.ordered);
  }

  /// The promise of __restrict keeps the functor's members in registers across the stores.
  template <class Team>
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION static void finish_lists(
      ReduceTiles const& __restrict self, Team const& team, Scratch const& scratch, Range lists) {
    for (std::int64_t list = lists.first + team.rank(); list < lists.last; list += team.size()) {
      self.fold.rule.finish(list, scratch.states[list - lists.first],
                            self.walk.shown(Tickets<Pattern>{self.walk.set.facts(list).starts}));
    }
  }

  /// Heads are too many to keep their states, so their answers are written from the lanes.
  template <class Team>
  KOKKOS_FUNCTION void reduce_short_heads(Team const& team, Chunk<AnyWalk, Team> const& chunk) const {
    // Scattered stores are 1.7 times as fast once a store in order has drawn each line into the cache.
    chunk.prefetches.read_now(groups_of(chunk.ordered), Tuning::answers_per_line, [&](std::int64_t group) {
      finish_empty({group, group + 1}, 1);
      return group;
    });
    chunk.for_each_batch([this](auto const& batch) {
      std::int64_t first_groups[lanes];
      for_each_lane_in_turn(0, batch.size(),
                            [&](Lane lane) { first_groups[lane] = this->groups_before(batch.list(lane)); });
      for (int head = 0; head < batch.heads().last; ++head) {
        LaneStates states;
        this->absorb_batch(batch, {head, head + 1}, states);
        finish_heads(*this, batch.batch, first_groups, head, states, batch.lanes_with(0, head));
      }
    });
    for (int place = chunk.order.short_end() + team.rank(); place < chunk.ordered.size(); place += team.size()) {
      finish_empty(groups_of(Range{chunk.order.list(place), chunk.order.list(place) + 1}), 1);
    }
  }

  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION static void finish_heads(
      ReduceTiles const& __restrict self, Batch<AnyWalk> const& batch, std::int64_t const* first_groups, int head,
      LaneStates const& states, int count) {
    for (Lane lane = 0; lane < step_size<lanes>(count); ++lane) {
      self.fold.rule.finish(first_groups[lane] + head, states.get(lane), Tickets<Pattern>{batch.starts_of(lane)});
    }
  }

  /// Answers for every `step`th of some groups that have no tuples.
  UNFRAY_LANE_FUNCTION void finish_empty(Range groups, int step) const {
    for (std::int64_t group = groups.first; group < groups.last; group += step) {
      fold.rule.finish(group, fold.rule.identity(), walk.shown(Tickets<Pattern>{}));
    }
  }

  UNFRAY_LANE_FUNCTION std::int64_t groups_before(std::int64_t list) const {
    return ByHead ? walk.set.heads_before(list) : list;
  }

  UNFRAY_LANE_FUNCTION Range groups_of(Range lists) const {
    return {groups_before(lists.first), groups_before(lists.last)};
  }

  /// The groups of these lists that start in a tile, and the one before if it has tuples there.
  KOKKOS_FUNCTION Range groups_of(Range lists, Tile const& tile) const {
    Range groups = groups_of(lists);
    if constexpr (ByHead) {
      auto const group_with = [&](std::int64_t list, std::int64_t tuple) {
        ListFacts<Pattern> const facts = walk.set.facts(list);
        return groups_before(list) + unrank(Pattern{}, facts.lengths, tuple - facts.tuples.first)[0];
      };
      if (lists.first < tile.lists.first) groups.first = group_with(lists.first, tile.tuples.first);
      if (tile.tuples.last < walk.set.tuples_before(lists.last)) {
        groups.last = group_with(lists.last - 1, tile.tuples.last - 1) + 1;
      }
    }
    return groups;
  }

  template <class Team>
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION static void reduce_window(
      ReduceTiles const& __restrict self, Team const& team, Scratch& scratch, Tile const tile,
      Window<Pattern> const window, Range const groups) {
    auto const& set = self.walk.set;
    // The team works `together` on each of a few large groups. Otherwise each thread takes whole ones, with no barrier.
    bool const together = groups.size() * 4 < team.size() &&
                          window.tuples.size() > groups.size() * groups.size() * Tuning::tuples_per_join;
    auto const first_group_of = [&](std::int64_t entry) { return self.groups_before(window.lists.first + entry); };
    std::int64_t entry = 0;
    ListFacts<Pattern> list{};
    Range list_groups{0, 0};
    LongWalker<AnyWalk, Team> walker{self.walk, team, scratch.stage, window};
    int const threads = together ? 1 : team.size();
    for (std::int64_t group = groups.first + team.rank() % threads; group < groups.last;) {
      if (group >= list_groups.last) {
        // Mostly the group lies in one of the next few lists.
        bool const is_near = entry + 4 < window.lists.size() && group < first_group_of(entry + 4);
        entry = ByHead ? find_segment(first_group_of, {entry, is_near ? entry + 4 : window.lists.size()}, group)
                       : group - window.lists.first;
        list = set.facts(window.lists.first + entry);
        list_groups = {first_group_of(entry), first_group_of(entry + 1)};
      }
      if constexpr (ByHead && AnyWalk::sources > 1 && AnyWalk::fits_lanes) {
        bool const is_whole = list.tuples.first >= tile.tuples.first && list.tuples.last <= tile.tuples.last;
        if (is_whole && !together && self.suits_head_lanes(list)) {
          while (group < list_groups.last)
            group += threads * self.reduce_heads(walker, list, group, group - list_groups.first);
          continue;
        }
      }
      self.reduce_group(walker, scratch, tile, list, group, ByHead ? group - list_groups.first : 0, together);
      group += threads;
    }
  }

  /// Whether to put a list's heads in the lanes: not if too few of them would leave the spare lanes much to repeat, or
  /// if the tails can fill the lanes.
  UNFRAY_LANE_FUNCTION static bool suits_head_lanes(ListFacts<Pattern> const& list) {
    std::int64_t const spare = AcrossHeads<AnyWalk, char>::width - list.lengths[0];
    std::int64_t const length = list.lengths[AnyWalk::sources - 1];
    return Tickets<Pattern>{list.starts, list.lengths}.are_packed() && length <= Tuning::max_tails_across_heads &&
           spare * length <= Tuning::max_spare_tuples;
  }

  /// Answers for neighbouring heads of a product, one in each lane, and says for how many. To match each of about 7
  /// elements with the nearest of 7 others, that is four times as fast as lanes along such short runs.
  template <class Walker>
  UNFRAY_LANE_FUNCTION int reduce_heads(Walker const& walker, ListFacts<Pattern> const& list, std::int64_t group,
                                        std::int64_t head) const {
    using Block = AcrossHeads<AnyWalk, char>;
    int const count = step_size<Block::width>(list.lengths[0] - head);
    LaneArray<State, Block::max_size> states;
    run_lanes<Block::width>(0, [&](Lane lane) { states.set(lane, fold.rule.identity()); });
    walker.visit_heads(list, head, count, [&](auto const& block) { fold.absorb_by_lane(block, states); });
    for (Lane lane = 0; lane < count; ++lane) {
      fold.rule.finish(group + lane, states.get(lane), Tickets<Pattern>{list.starts});
    }
    return count;
  }

  /// Answers for one group, or leaves what the tile knows of it to JoinTiles.
  template <class Walker>
  UNFRAY_LANE_FUNCTION void reduce_group(Walker& walker, Scratch& scratch, Tile const& tile,
                                         ListFacts<Pattern> const& list, std::int64_t group, std::int64_t head,
                                         bool together) const {
    auto const& set = walk.set;
    Range all = list.tuples;
    if constexpr (ByHead) {
      all = {all.first + set.pattern.count_before(list.lengths, head),
             all.first + set.pattern.count_before(list.lengths, head + 1)};
    }
    Range const here = overlap(all, tile.tuples);
    Range const own = together && here.size() > 0 ? own_stretch(walker.team, here) : here;
    // Decided before the walk, which needs the registers that these ranges hold.
    bool const is_shared =
        here.size() > 0 && here.size() < all.size() && here.size() < set.clip(all.last) - set.clip(all.first);
    bool const is_continued = set.clip(all.first) < here.first;

    State state = fold.rule.identity();
    if (own.size() > 0) {
      TupleCursor<Pattern> cursor{};
      cursor.start(list.lengths, head, all.first - list.tuples.first);
      cursor.move_to(own.first - list.tuples.first);
      absorb_tuples(walker, list, cursor, own.size(), state);
    }
    if (together) join_threads(walker.team, fold.rule, state, scratch.states.items);
    if (together && walker.team.rank() != 0) return;
    if (is_shared) {
      SharedGroups<State>& parts = shared[tile.number];
      PartialAnswer<State>& part = is_continued ? parts.continued : parts.unfinished;
      part.group = group;
      part.list = list.number;
      new (&part.state) State(state);
    } else {
      fold.rule.finish(group, state, walk.shown(Tickets<Pattern>{list.starts, list.lengths}));
    }
  }

  /// Takes `count` tuples from the cursor on into a state that has none yet.
  template <class Walker>
  UNFRAY_LANE_FUNCTION void absorb_tuples(Walker& walker, ListFacts<Pattern> const& list, TupleCursor<Pattern>& cursor,
                                          std::int64_t count, State& state) const {
    auto const absorb = [&](auto const& block) { fold.absorb_in_order(block, state); };
    auto const is_settled = [&] { return fold.is_settled(state) != 0; };
    if constexpr (!AnyFold::commutes || !AnyWalk::fits_lanes) {
      walker.visit_tuples(list, cursor, count, absorb, is_settled);
    } else if (!walker.suits_vectors(list, count)) {
      walker.template visit_runs<1>(list, cursor, count, absorb, is_settled);
    } else {
      int const used = count < Tuning::min_tuples_for_all_lanes ? Tuning::few_lanes : lanes;
      LaneStates states;
      for (Lane lane = 0; lane < lanes; ++lane) states.set(lane, state);
      walker.template visit_runs<lanes>(
          list, cursor, count, [&](auto const& block) { fold.absorb_by_lane(block, states); },
          [&] { return fold.count_settled(states, lanes) > 0; }, used);
      join_lanes<lanes / 2>(states, used);
      state = states.get(0);
    }
  }

  /// Joins the states of the first `used` lanes into the first, by halves.
  template <int Half>
  UNFRAY_LANE_FUNCTION void join_lanes(LaneStates& states, int used) const {
    if (Half > 0 && Half < used) {
      run_lanes<Half>(0, [&](Lane lane) {
        State state = states.get(lane);
        fold.rule.join(state, states.get(lane + Half));
        states.set(lane, state);
      });
    }
    if constexpr (Half > 1) join_lanes<Half / 2>(states, used);
  }
};

/// Runs a Rule over the values of `f`. All that can fail comes before the first answer is written.
template <bool ByHead, class Exec, class AnyPlan, class Elements, class Rule, class F, class Filter>
void reduce_plan(std::string_view call, Exec const& exec, AnyPlan const& plan, Elements const& elements,
                 Rule const& rule, F const& f, Filter const& filter) {
  using State = typename Rule::State;
  using AnyWalk = WalkOf<AnyPlan, Elements, State>;
  using Tuning = typename AnyWalk::Tuning;
  std::int64_t const least_cost = plan.size() / (Tuning::max_tiles + plan.set.list_count / 32);
  ReduceTiles<AnyWalk, Fold<Rule, F, Filter>, ByHead> kernel{make_walk<State>(call, plan, elements, least_cost),
                                                             {rule, f, filter}};
  std::int64_t const tiles = kernel.walk.tiling.tiles();
  typename InstanceBuffers<Exec>::Loan loan;
  if (kernel.walk.tiling.cuts_lists()) {
    loan = plan.memory->workspace.lend(exec);
    kernel.shared = loan.buffer->template get<SharedGroups<State>>(call, exec, tiles);
  }
  launch_tiles<Tuning, AnyWalk::team_size>("unfray::combinations::reduce", exec, kernel.walk.tiling, kernel);
  if (kernel.shared == nullptr) return;
  for_each_tile<AnyWalk::team_size>("unfray::combinations::join_tiles", exec,
                                    divide_up(tiles, Tuning::joined_tiles_per_team),
                                    JoinTiles<AnyWalk, Rule>{kernel.walk, rule, kernel.shared});
}

template <class Exec, class Groups, class Elements, class Rule, class F, class Filter>
void reduce_by_rule(std::string_view call, Exec const& exec, Groups const& groups, Elements const& elements,
                    Rule const& rule, F const& f, Filter const& filter) {
  reduce_plan<is_per_element<Groups>>(call, exec, plan_of(call, exec, groups), elements, rule, f,
                                      filter_among(f, filter));
}

}  // namespace unfray::detail::tuples
