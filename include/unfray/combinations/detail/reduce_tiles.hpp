#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <string_view>
#include <unfray/combinations/detail/fold.hpp>
#include <unfray/combinations/detail/join_tiles.hpp>
#include <unfray/combinations/detail/long_walk.hpp>
#include <unfray/combinations/detail/short_walk.hpp>
#include <unfray/combinations/per_element.hpp>

// The kernel of every reduction. A group has its answer written by the tile in which it starts, or by JoinTiles.
namespace unfray::detail::tuples {

/// A group is a list, or if ByHead, the tuples with one head.
template <class AnyWalk, class AnyFold, bool ByHead>
struct ReduceTiles {
  using Tuning = typename AnyWalk::Tuning;
  using Pattern = typename AnyWalk::Pattern;
  using State = typename AnyFold::State;
  using Order = LengthOrder<AnyWalk>;
  /// The answers of heads are many, and the long walk writes them in order.
  static constexpr bool has_short_lists = !ByHead && Order::max_short_length > 0;

  struct Scratch {
    alignas(64) typename AnyWalk::Stage stage;
    RawArray<State, AnyWalk::lists_per_chunk> states;
    typename Order::Scratch order;
  };

  AnyWalk walk;
  AnyFold fold;
  std::int64_t longest;
  /// What a chunk aims for.
  std::int64_t lists_per_chunk;
  /// One for each tile, or null if no tiles share a list or no group has an answer.
  SharedGroups<State>* shared = nullptr;

  KOKKOS_FUNCTION auto const& tuple_set() const { return walk.set; }

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch, Tile const tile) const {
    if (shared != nullptr && team.rank() == 0) {
      shared[tile.number].continued.group = shared[tile.number].unfinished.group = -1;
    }
    if constexpr (has_short_lists) {
      reduce_by_length(team, scratch, tile);
    } else {
      reduce_in_order(team, scratch, tile, tile.touched, groups_of(tile));
    }
  }

 private:
  /// The short walk takes the short lists that lie wholly in the tile, a chunk at a time. The long walk takes the rest.
  template <class Team>
  KOKKOS_FUNCTION void reduce_by_length(Team const& team, Scratch& scratch, Tile const& tile) const {
    Range const whole{first_list_from(tile, tile.tuples.first), first_list_from(tile, tile.tuples.last + 1) - 1};
    std::int64_t const chunks = Kokkos::max(
        {tile.lists.size() / lists_per_chunk, (tile.lists.size() - 1) / AnyWalk::lists_per_chunk + 1, std::int64_t{1}});
    for (std::int64_t chunk = 0; chunk < chunks; ++chunk) {
      Range const part = tile_range(chunk, divide_up(tile.lists.size(), chunks), tile.lists.size());
      Range const lists{tile.lists.first + part.first, tile.lists.first + part.last};
      for (int entry = team.rank(); entry < lists.size(); entry += team.size()) {
        new (&scratch.states[entry]) State(fold.rule.identity());
      }
      Order const order(team, scratch.order, walk, overlap(lists, whole), longest);
      int const long_end = reduce_short_lists(team, scratch, lists, order);
      // After the last chunk come the lists at either end of `whole`, which the tile or a slice may cut.
      int const cut_lists = chunk + 1 < chunks ? 0 : whole.last >= whole.first ? 2 : 1;
      for (int place = 0; place < long_end + cut_lists; ++place) {
        std::int64_t const list = place < long_end    ? order.list(place)
                                  : place == long_end ? whole.first - 1
                                                      : whole.last;
        if (list < tile.touched.first || list >= tile.touched.last) continue;
        if (overlap(tile.tuples, walk.set.facts(list).tuples).size() <= 0) continue;
        reduce_in_order(team, scratch, tile, {list, list + 1}, {list, list + 1});
      }
    }
  }

  /// The first list of a tile whose tuples start at `tuple` or later. It may be the next tile's first, or beyond that.
  KOKKOS_FUNCTION std::int64_t first_list_from(Tile const& tile, std::int64_t tuple) const {
    auto const origin = [&](std::int64_t list) { return walk.set.origin(list); };
    if (origin(tile.lists.first) >= tuple) return tile.lists.first;
    if (origin(tile.lists.last) < tuple) return tile.lists.last + 1;
    return origin(tile.lists.last - 1) < tuple ? tile.lists.last : find_segment(origin, tile.lists, tuple - 1) + 1;
  }

  /// Writes an answer for each list, in order. For those that the long walk will take, it is the answer for no tuples.
  template <class Team>
  KOKKOS_FUNCTION int reduce_short_lists(Team const& team, Scratch& scratch, Range lists, Order const& order) const {
    PrefetchQueue<Tuning::team_size> prefetches;
    if (lists.size() > AnyWalk::lanes) {
      fold.rule.prefetch_answers(prefetches, lists);
      prefetch_elements(walk, lists, prefetches);
    }
    int const long_end =
        ShortWalker<AnyWalk, AnyFold>{walk, fold, order, scratch.stage, scratch.states.items, lists.first, prefetches}
            .walk_lists(team);
    finish_lists(*this, team, scratch, lists);
    return long_end;
  }

  /// The promise of __restrict keeps the functor's members in registers across the stores.
  template <class Team>
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION static void finish_lists(
      ReduceTiles const& __restrict self, Team const& team, Scratch const& scratch, Range lists) {
    for (std::int64_t list = lists.first + team.rank(); list < lists.last; list += team.size()) {
      self.fold.rule.finish(list, scratch.states[list - lists.first],
                            Tickets<Pattern>{self.walk.set.facts(list).starts});
    }
  }

  UNFRAY_LANE_FUNCTION std::int64_t groups_before(std::int64_t list) const {
    return ByHead ? walk.set.heads_before(list) : list;
  }

  /// The groups that start in a tile, and the one before if it has tuples here.
  KOKKOS_FUNCTION Range groups_of(Tile const& tile) const {
    Range groups{groups_before(tile.touched.first), groups_before(tile.touched.last)};
    if constexpr (ByHead) {
      auto const group_with = [&](std::int64_t list, std::int64_t tuple) {
        ListFacts<Pattern> const facts = walk.set.facts(list);
        return groups_before(list) + unrank(Pattern{}, facts.lengths, tuple - facts.tuples.first)[0];
      };
      if (tile.touched.first < tile.lists.first) groups.first = group_with(tile.touched.first, tile.tuples.first);
      if (tile.tuples.last < walk.set.tuples_before(tile.lists.last)) {
        groups.last = group_with(tile.lists.last - 1, tile.tuples.last - 1) + 1;
      }
    }
    return groups;
  }

  template <class Team>
  KOKKOS_FUNCTION void reduce_in_order(Team const& team, Scratch& scratch, Tile const& tile, Range lists,
                                       Range groups) const {
    LongWalker<AnyWalk, Team>{walk, team, scratch.stage}.for_each_window(lists, tile.tuples, [&](auto const& window) {
      Range const here = overlap(groups, {groups_before(window.lists.first), groups_before(window.lists.last)});
      if (here.size() > 0) reduce_window(*this, team, scratch, tile, window, here);
    });
  }

  template <class Team>
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION static void reduce_window(
      ReduceTiles const& __restrict self, Team const& team, Scratch& scratch, Tile const tile,
      Window<Pattern> const window, Range const groups) {
    auto const& set = self.walk.set;
    // Where there are groups enough, or small ones, neighbouring threads take neighbouring groups and need no barrier.
    bool const together = groups.size() * 4 < team.size() &&
                          window.tuples.size() > groups.size() * groups.size() * Tuning::tuples_per_join;
    auto const first_group_of = [&](std::int64_t entry) { return self.groups_before(window.lists.first + entry); };
    SegmentCursor entries(first_group_of, window.lists.size(), groups);
    ListFacts<Pattern> list{};
    Range list_groups{0, 0};
    LongWalker<AnyWalk, Team> const walker{self.walk, team, scratch.stage};
    int const threads = together ? 1 : team.size();
    for (std::int64_t group = groups.first + team.rank() % threads; group < groups.last;) {
      if (group >= list_groups.last) {
        std::int64_t const entry = entries.advance_to(group);
        list = set.facts(window.lists.first + entry);
        list_groups = {first_group_of(entry), first_group_of(entry + 1)};
      }
      std::int64_t const head = ByHead ? group - list_groups.first : 0;
      if constexpr (ByHead && AnyWalk::sources > 1 && AnyWalk::fits_lanes) {
        bool const is_whole = list.tuples.first >= tile.tuples.first && list.tuples.last <= tile.tuples.last;
        if (is_whole && !together && self.suits_head_lanes(list)) {
          group += threads * self.reduce_heads(walker, window, list, group, head);
          continue;
        }
      }
      self.reduce_group(walker, scratch, tile, window, list, group, head, together);
      group += threads;
    }
  }

  /// Not if spare lanes would do much work, or if each head has tuples enough to fill the lanes.
  UNFRAY_LANE_FUNCTION static bool suits_head_lanes(ListFacts<Pattern> const& list) {
    std::int64_t const spare = AcrossHeads<AnyWalk, char>::width - list.lengths[0];
    std::int64_t const length = list.lengths[AnyWalk::sources - 1];
    return Tickets<Pattern>{list.starts, list.lengths}.are_packed() && length <= Tuning::max_tuples_in_one_state &&
           spare * length <= Tuning::max_spare_tuples;
  }

  /// Answers for neighbouring heads of a product, one in each lane, and says for how many. To match each of about 7
  /// elements with the nearest of 7 others, that is four times as fast as lanes along such short runs.
  template <class Walker>
  UNFRAY_LANE_FUNCTION int reduce_heads(Walker const& walker, Window<Pattern> const& window,
                                        ListFacts<Pattern> const& list, std::int64_t group, std::int64_t head) const {
    using Block = AcrossHeads<AnyWalk, char>;
    int const count = step_size<Block::width>(list.lengths[0] - head);
    LaneArray<State, Block::max_size> states;
    UNFRAY_UNROLL_SLOTS
    for (Lane lane = 0; lane < Block::width; ++lane) states.set(lane, fold.rule.identity());
    walker.visit_heads(window, list, head, count, [&](auto const& block) { fold.absorb_by_lane(block, states); });
    for (Lane lane = 0; lane < count; ++lane) {
      fold.rule.finish(group + lane, states.get(lane), Tickets<Pattern>{list.starts, {}, lane});
    }
    return count;
  }

  /// Answers for one group, or leaves what the tile knows of it to JoinTiles.
  template <class Walker>
  UNFRAY_LANE_FUNCTION void reduce_group(Walker const& walker, Scratch& scratch, Tile const& tile,
                                         Window<Pattern> const& window, ListFacts<Pattern> const& list,
                                         std::int64_t group, std::int64_t head, bool together) const {
    auto const& set = walk.set;
    Range all = list.tuples;
    if constexpr (ByHead) {
      all = {all.first + set.pattern.count_before(list.lengths, head),
             all.first + set.pattern.count_before(list.lengths, head + 1)};
    }
    Range const here = overlap(all, tile.tuples);
    Range const own = together && here.size() > 0 ? own_stretch(walker.team, here) : here;

    State state = fold.rule.identity();
    if (own.size() > 0) {
      TupleCursor<Pattern> cursor{};
      cursor.start(list.lengths, head, all.first - list.tuples.first);
      cursor.move_to(own.first - list.tuples.first);
      absorb_tuples(walker, window, list, cursor, own.size(), state);
    }
    if (together) join_threads(walker.team, fold.rule, state, scratch.states.items);
    if (together && walker.team.rank() != 0) return;
    if (shared != nullptr && here.size() > 0 && here.size() < all.size() &&
        here.size() < set.clip(all.last) - set.clip(all.first)) {
      SharedGroups<State>& parts = shared[tile.number];
      PartialAnswer<State>& part = set.clip(all.first) < here.first ? parts.continued : parts.unfinished;
      part.group = group;
      part.list = list.number;
      new (&part.state) State(state);
    } else {
      fold.rule.finish(group, state, Tickets<Pattern>{list.starts, list.lengths});
    }
  }

  /// Takes `count` tuples from the cursor on into a state that has none yet.
  template <class Walker>
  UNFRAY_LANE_FUNCTION void absorb_tuples(Walker const& walker, Window<Pattern> const& window,
                                          ListFacts<Pattern> const& list, TupleCursor<Pattern>& cursor,
                                          std::int64_t count, State& state) const {
    if constexpr (AnyFold::commutes && AnyWalk::fits_lanes) {
      if (count > Tuning::max_tuples_in_one_state) {
        LaneArray<State, lanes> states;
        for (Lane lane = 0; lane < lanes; ++lane) states.set(lane, state);
        walker.template visit_runs<true>(
            window, list, cursor, count, [&](auto const& block) { fold.absorb_by_lane(block, states); },
            [&] { return fold.count_settled(states, lanes) > 0; });
        state = join_lanes(states);
        return;
      }
    }
    walker.visit_tuples(
        window, list, cursor, count, [&](auto const& block) { fold.absorb_in_order(block, state); },
        [&] { return fold.is_settled(state) != 0; });
  }

  template <class States>
  UNFRAY_LANE_FUNCTION State join_lanes(States& states) const {
    for (int half = lanes / 2; half > 0; half /= 2) {
      for_each_lane<lanes / 2>(half, [&](Lane lane) {
        State state = states.get(lane);
        fold.rule.join(state, states.get(lane + half));
        states.set(lane, state);
      });
    }
    return states.get(0);
  }

  static constexpr int lanes = AnyWalk::lanes;
};

/// Checks the elements, and cuts the tiles.
template <bool ByHead, class AnyPlan, class Elements, class AnyFold>
auto make_reduce_tiles(std::string_view call, AnyPlan const& plan, Elements const& elements, AnyFold const& fold) {
  using State = typename AnyFold::State;
  using AnyWalk = WalkOf<AnyPlan, Elements, State>;
  using Tuning = typename AnyWalk::Tuning;
  using Kernel = ReduceTiles<AnyWalk, AnyFold, ByHead>;
  std::int64_t const lists = std::max<std::int64_t>(plan.set.list_count, 1);
  std::int64_t const length = std::max<std::int64_t>(mean_length(plan), 1);

  std::int64_t wanted_cost = 0;
  if (Kernel::has_short_lists && length <= Kernel::Order::max_short_length) {
    std::int64_t const list_tuples = std::min(plan.totals.tuples.value() / lists, Tuning::max_tile_cost);
    wanted_cost = std::min(list_tuples * Tuning::wanted_short_lists, divide_up(plan.size(), Tuning::min_tiles));
  }
  std::int64_t const least_cost = plan.size() / (Tuning::max_tiles + lists / 32);
  // Lists of several sources share a batch only if all but the last are equally long, so a chunk needs more of them.
  int const least_lists = (AnyWalk::sources == 1 ? 4 : 16) * AnyWalk::team_size * AnyWalk::lanes;
  std::int64_t const lists_per_chunk = std::clamp<std::int64_t>(
      Tuning::elements_per_chunk / length, std::min(least_lists, AnyWalk::lists_per_chunk), AnyWalk::lists_per_chunk);
  return Kernel{make_walk<State>(call, plan, elements, wanted_cost, least_cost), fold, plan.totals.longest,
                lists_per_chunk};
}

template <bool ByHead, class Exec, class AnyPlan, class Elements, class Rule, class F, class Filter>
void reduce_plan(std::string_view call, Exec const& exec, AnyPlan const& plan, Elements const& elements,
                 Rule const& rule, F const& f, Filter const& filter) {
  using State = typename Rule::State;
  using AnyWalk = WalkOf<AnyPlan, Elements, State>;
  using Tuning = typename AnyWalk::Tuning;
  auto kernel =
      make_reduce_tiles<ByHead>(call, plan, elements, Fold<Rule, F, Filter, Tuning::max_lane_bytes>{rule, f, filter});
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
                                    JoinTiles<AnyWalk, Rule>{plan.set, rule, kernel.shared, tiles});
}

/// Runs a Rule over the values of `f`. All that can fail comes before the first answer is written.
template <class Exec, class Groups, class Elements, class Rule, class F, class Filter>
void reduce_by_rule(std::string_view call, Exec const& exec, Groups const& groups, Elements const& elements,
                    Rule const& rule, F const& f, Filter const& filter) {
  reduce_plan<is_per_element<Groups>>(call, exec, plan_of(call, exec, groups), elements, rule, f,
                                      filter_among(f, filter));
}

}  // namespace unfray::detail::tuples
