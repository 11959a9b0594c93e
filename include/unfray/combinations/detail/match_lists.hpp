#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/detail/keep_best.hpp>

// The walk finds each head's nearest tail. Where heads want one tail the closer keeps it, and the other goes to its
// nearest among those that are free or held from further away. In whatever order that happens, it ends in the pairs
// that taking the closest first would give (Gale and Shapley's deferred acceptance), and no distance need be stored.
namespace unfray::detail::tuples {

/// A block of one pair, outside any walk.
template <class Pattern, class Elements>
struct OnePair {
  static constexpr int n = 2;

  ListFacts<Pattern> const& facts;
  Elements const& elements;
  typename Elements::template Element<0> const& head;
  Tuple<Pattern> indices;

  UNFRAY_LANE_FUNCTION std::int64_t list(Lane /*lane*/) const { return facts.number; }
  UNFRAY_LANE_FUNCTION TupleLocation<n> location(Lane /*lane*/) const { return locate<Pattern>(indices, facts.starts); }
  UNFRAY_LANE_FUNCTION auto const& element(Constant<0> /*slot*/, Lane /*lane*/) const { return head; }

  UNFRAY_LANE_FUNCTION auto element(Constant<1> /*slot*/, Lane /*lane*/) const {
    return elements.template fetch<1>(facts.number, facts.starts[1] + indices[1]);
  }

  UNFRAY_LANE_FUNCTION std::int64_t tuple(Lane /*lane*/) const {
    return facts.tuples.first + indices[0] * facts.lengths[1] + indices[1];
  }
};

/// A thread takes one list at a time. A head that has lost its tail keeps its old distance in `out` while it waits.
template <class Pattern, class Elements, class Out, class F, class Filter>
struct SettleMatches {
  using Score = typename decltype(Out::values)::value_type;

  TupleSet<Pattern> set;
  Elements elements;
  Out out;
  F f;
  Filter filter;
  Score none;
  /// For each tail, the row in `out` of the head that holds it, or -1.
  std::int64_t* all_holders;
  /// Room for each head's row, while it waits for another tail.
  std::int64_t* all_waiting;
  std::int64_t lists_per_tile;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    settle_lists(*this, tile_range(team.tile(), lists_per_tile, set.list_count), team.rank(), team.size());
  }

 private:
  /// The promise of __restrict keeps the functor's members in registers across the stores.
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION static void settle_lists(
      SettleMatches const& __restrict self, Range lists, int thread, int threads) {
    for (std::int64_t list = lists.first + thread; list < lists.last; list += threads) {
      Range const rows{self.set.heads_before(list), self.set.heads_before(list + 1)};
      if (self.may_clash(rows)) self.settle(self.set.facts(list), rows);
    }
  }

  UNFRAY_LANE_FUNCTION bool may_clash(Range rows) const {
    std::uint64_t wanted = 0;
    std::uint64_t twice = 0;
    for (std::int64_t row = rows.first; row < rows.last; ++row) {
      std::int64_t const tail = out.indices(row, 1);
      std::uint64_t const bit = std::uint64_t{tail >= 0} << (tail & 63);
      twice |= wanted & bit;
      wanted |= bit;
      keep_loop_scalar();
    }
    return twice != 0;
  }

  /// Whether a head at this distance takes a tail from its holder. Distances are random, so there is no branch.
  UNFRAY_LANE_FUNCTION bool takes(std::int64_t row, Score const& score, std::int64_t holder) const {
    Score const& held = out.values(holder < 0 ? row : holder);
    return (holder < 0) | (score < held) | (!(held < score) & (row < holder));
  }

  UNFRAY_LANE_FUNCTION void settle(ListFacts<Pattern> const& list, Range rows) const {
    std::int64_t* const holders = all_holders + (list.element_offsets[1] - set.element_offsets[1][0]);
    std::int64_t* const waiting = all_waiting + rows.first;
    for_each_lane_in_turn(0, list.lengths[1], [&](std::int64_t tail) { holders[tail] = -1; });
    std::int64_t count = 0;
    for (std::int64_t row = rows.first; row < rows.last; ++row) {
      std::int64_t const tail = out.indices(row, 1);
      if (tail < 0) continue;
      std::int64_t const holder = holders[tail];
      std::int64_t const swap = (holder ^ row) & -std::int64_t{one_if(takes(row, out.values(row), holder))};
      holders[tail] = holder ^ swap;
      waiting[count] = row ^ swap;
      count += one_if(holder >= 0);
    }
    while (count > 0) {
      // The closest goes first, so that few are displaced again. Otherwise two distant clouds would take cubic time.
      std::int64_t next = 0;
      for (std::int64_t place = 1; place < count; ++place) {
        next = out.values(waiting[place]) < out.values(waiting[next]) ? place : next;
      }
      std::int64_t const row = waiting[next];
      std::int64_t const displaced = take_nearest(list, row - rows.first, row, holders);
      waiting[next] = displaced < 0 ? waiting[count - 1] : displaced;
      count -= displaced < 0 ? 1 : 0;
    }
  }

  /// Gives a head the nearest tail that it can take, if any, and says who held that.
  UNFRAY_LANE_FUNCTION std::int64_t take_nearest(ListFacts<Pattern> const& list, std::int64_t head, std::int64_t row,
                                                 std::int64_t* holders) const {
    auto const own = elements.template fetch<0>(list.number, list.starts[0] + head);
    std::int64_t const first_tuple = list.tuples.first + head * list.lengths[1];
    Range const tails = overlap({0, list.lengths[1]}, {-first_tuple, set.slice.size() - first_tuple});
    Score least = none;
    std::int64_t nearest = -1;
    for (std::int64_t tail = tails.first; tail < tails.last; ++tail) {
      OnePair<Pattern, Elements> const pair{list, elements, own, {head, tail}};
      if constexpr (!std::is_same_v<Filter, Everywhere>) {
        if (!evaluate(filter.predicate, pair, 0)) continue;
      }
      Score const score = evaluate(f, pair, 0);
      bool const is_better = (score < least) | (nearest < 0);
      int const wins = one_if(!detail::is_nan(score) & is_better & takes(row, score, holders[tail]));
      least = pick(wins, score, least);
      nearest ^= (nearest ^ tail) & -std::int64_t{wins};
    }
    out.found(row) = nearest >= 0;
    out.values(row) = least;
    store_location(out, row, locate<Pattern>(Tuple<Pattern>{head, nearest}, list.starts), nearest >> 63);
    if (nearest < 0) return -1;
    std::int64_t const displaced = holders[nearest];
    holders[nearest] = row;
    return displaced;
  }

  /// A compiler would branch to choose between two reals.
  UNFRAY_LANE_FUNCTION static Score pick(int is_first, Score const& first, Score const& second) {
    if constexpr (std::is_same_v<Score, float> || std::is_same_v<Score, double>) {
      using Bits = BitsOfReal<Score>;
      auto const other = Kokkos::bit_cast<Bits>(second);
      return Kokkos::bit_cast<Score>(other ^ ((other ^ Kokkos::bit_cast<Bits>(first)) & -Bits{is_first}));
    } else {
      return is_first != 0 ? first : second;
    }
  }
};

template <class Exec, class Out, class Pairs, class Elements, class F, class Filter>
void match_lists(char const* call, Exec const& exec, Out const& out, Pairs const& pairs, Elements const& elements,
                 F const& f, Filter const& filter) {
  using Tuning = typename PlanOf<Pairs>::Tuning;
  auto const& plan = plan_of(pairs);
  KeepBest<Seek::least, 1, Out> const rule{{}, out};
  std::int64_t const lists = plan.set.list_count;
  std::int64_t const list_cost = Tuning::list_cost + plan.size() / std::max<std::int64_t>(lists, 1);
  SettleMatches<typename PlanOf<Pairs>::Pattern, SlotsOf<Elements>, Out, F, Filter> settle{
      plan.set, SlotTraits<Elements>::wrap(elements),       out, f, filter, rule.none, nullptr,
      nullptr,  divide_up(Tuning::min_tile_cost, list_cost)};
  // The reduction borrows the plan's other buffer.
  auto const loan = plan.memory->unchecked_answers.lend(exec);
  loan.buffer->divide(call, exec, [&](Arena& arena) {
    settle.all_holders = arena.take<std::int64_t>(static_cast<std::int64_t>(plan.totals.checks[1].elements));
    settle.all_waiting = arena.take<std::int64_t>(plan.totals.heads());
  });
  reduce_by_rule(call, exec, per_element(pairs), elements, rule, f, filter);
  for_each_tile<Tuning::team_size>("unfray::combinations::settle_matches", exec,
                                   divide_up(lists, settle.lists_per_tile), settle);
}

}  // namespace unfray::detail::tuples
