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

using Pairing = Product<2>;

template <class T>
inline constexpr bool has_two_sources = false;
template <class Exec, class A, class B>
inline constexpr bool has_two_sources<Tuples<Exec, Pairing, A, B>> = true;

/// A block of one pair, outside any walk.
template <class Elements>
struct OnePair {
  static constexpr int n = 2;

  ListFacts<Pairing> const& facts;
  Elements const& elements;
  typename Elements::template Element<0> const& head;
  Tuple<Pairing> indices;

  UNFRAY_LANE_FUNCTION std::int64_t list(Lane /*lane*/) const { return facts.number; }
  UNFRAY_LANE_FUNCTION TupleLocation<n> location(Lane /*lane*/) const { return locate<Pairing>(indices, facts.starts); }
  UNFRAY_LANE_FUNCTION auto const& element(Constant<0> /*slot*/, Lane /*lane*/) const { return head; }

  UNFRAY_LANE_FUNCTION auto element(Constant<1> /*slot*/, Lane /*lane*/) const {
    return elements.template fetch<1>(facts.number, facts.starts[1] + indices[1]);
  }

  UNFRAY_LANE_FUNCTION std::int64_t tuple(Lane /*lane*/) const {
    return facts.tuples.first + indices[0] * facts.lengths[1] + indices[1];
  }
};

/// A real as an integer of the same order, between which a compiler chooses with no branch. Other types stay as they
/// are.
template <class Score>
UNFRAY_LANE_FUNCTION auto order_of(Score const& score) {
  if constexpr (std::is_same_v<Score, float> || std::is_same_v<Score, double>) {
    auto const sign = Kokkos::bit_cast<BitsOfReal<Score>>(score) >> (8 * sizeof(Score) - 1);
    return (magnitude_bits(score) ^ sign) - sign;
  } else {
    return score;
  }
}

template <class Score, class Order>
UNFRAY_LANE_FUNCTION Score score_of(Order const& order) {
  if constexpr (std::is_same_v<Score, Order>) {
    return order;
  } else {
    auto const size = Kokkos::bit_cast<Score>(order < 0 ? -order : order);
    return order < 0 ? -size : size;
  }
}

/// A head's claim on a tail.
template <class Order>
struct Claim {
  Order distance;
  /// Its row in the answers, or -1 for no claim.
  std::int64_t row;

  UNFRAY_LANE_FUNCTION bool beats(Claim const& other) const {
    return (other.row < 0) | (distance < other.distance) | (!(other.distance < distance) & (row < other.row));
  }
};

/// A thread takes one list at a time.
template <class Elements, class Out, class F, class Filter>
struct SettleMatches {
  using Score = typename decltype(Out::values)::value_type;
  using AnyClaim = Claim<decltype(order_of(Score{}))>;

  TupleSet<Pairing> set;
  Elements elements;
  Out out;
  F f;
  Filter filter;
  Score none;
  std::int64_t lists_per_tile;
  /// Each thread has room for one list: for the claim that holds each tail, and for those that heads have lost.
  std::int64_t room;
  AnyClaim* all_held = nullptr;
  AnyClaim* all_lost = nullptr;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Range const lists = own_stretch(team, tile_range(team.tile(), lists_per_tile, set.list_count));
    if (lists.size() > 0) settle_lists(*this, lists, (team.tile() * team.size() + team.rank()) * room);
  }

 private:
  /// The promise of __restrict keeps the functor's members in registers across the stores.
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION static void settle_lists(
      SettleMatches const& __restrict self, Range lists, std::int64_t room_start) {
    auto const& set = self.set;
    // A thread needs no more room than its own lists have elements, which keeps the total within that of all lists.
    AnyClaim* const held =
        self.all_held + Kokkos::min(room_start, set.element_offsets[1][lists.first] - set.element_offsets[1][0]);
    AnyClaim* const lost = self.all_lost + Kokkos::min(room_start, set.heads_before(lists.first));
    for (std::int64_t list = lists.first; list < lists.last; ++list) self.settle(set.facts(list), held, lost);
  }

  UNFRAY_LANE_FUNCTION void settle(ListFacts<Pairing> const& list, AnyClaim* held, AnyClaim* lost) const {
    Range const rows{set.heads_before(list.number), set.heads_before(list.number + 1)};
    for_each_lane_in_turn(0, list.lengths[1], [&](std::int64_t tail) { held[tail] = {{}, -1}; });
    std::int64_t count = 0;
    for (std::int64_t row = rows.first; row < rows.last; ++row) {
      std::int64_t const tail = out.indices(row, 1);
      if (tail < 0) continue;
      AnyClaim const own{order_of(out.values(row)), row};
      AnyClaim const other = held[tail];
      int const wins = one_if(own.beats(other));
      held[tail] = pick(wins, own, other);
      lost[count] = pick(wins, other, own);
      count += one_if(other.row >= 0);
    }
    while (count > 0) {
      // The closest goes first, so that few are displaced again. Otherwise two distant clouds would take cubic time.
      std::int64_t next = 0;
      AnyClaim closest = lost[0];
      for (std::int64_t place = 1; place < count; ++place) {
        int const is_closer = one_if(lost[place].beats(closest));
        closest = pick(is_closer, lost[place], closest);
        next += (place - next) & -std::int64_t{is_closer};
      }
      std::int64_t const row = closest.row;
      lost[next] = lost[count - 1];
      lost[count - 1] = take_nearest(list, row - rows.first, row, held);
      count -= one_if(lost[count - 1].row < 0);
    }
  }

  /// Gives a head the nearest tail that it can take, if any, and returns the claim that held it.
  UNFRAY_LANE_FUNCTION AnyClaim take_nearest(ListFacts<Pairing> const& list, std::int64_t head, std::int64_t row,
                                             AnyClaim* held) const {
    auto const own = elements.template fetch<0>(list.number, list.starts[0] + head);
    std::int64_t const first_tuple = list.tuples.first + head * list.lengths[1];
    Range const tails = overlap({0, list.lengths[1]}, {-first_tuple, set.slice.size() - first_tuple});
    // Here `row` holds the tail.
    AnyClaim nearest{order_of(none), -1};
    for (std::int64_t tail = tails.first; tail < tails.last; ++tail) {
      OnePair<Elements> const pair{list, elements, own, {head, tail}};
      if constexpr (!std::is_same_v<Filter, Everywhere>) {
        if (!evaluate(filter.predicate, pair, 0)) continue;
      }
      Score const score = evaluate(f, pair, 0);
      AnyClaim const claim{order_of(score), row};
      int const is_open = one_if(!detail::is_nan(score)) & one_if(claim.beats(held[tail]));
      nearest = pick(is_open & one_if((claim.distance < nearest.distance) | (nearest.row < 0)), {claim.distance, tail},
                     nearest);
    }
    std::int64_t const tail = nearest.row;
    out.found(row) = tail >= 0;
    out.values(row) = score_of<Score>(nearest.distance);
    store_location(out, locate<Pairing>(Tuple<Pairing>{head, tail}, list.starts), tail < 0, row);
    if (tail < 0) return nearest;
    AnyClaim const displaced = held[tail];
    held[tail] = {nearest.distance, row};
    return displaced;
  }

  /// `is_first` is 1 or 0. Masks choose, since a compiler would branch on distances that no processor predicts.
  UNFRAY_LANE_FUNCTION static AnyClaim pick(int is_first, AnyClaim const& first, AnyClaim const& second) {
    using Order = decltype(first.distance);
    if constexpr (std::is_integral_v<Order>) {
      return {
          static_cast<Order>(second.distance ^ ((first.distance ^ second.distance) & -static_cast<Order>(is_first))),
          second.row ^ ((first.row ^ second.row) & -std::int64_t{is_first})};
    } else {
      return is_first != 0 ? first : second;
    }
  }
};

template <class Exec, class Out, class Pairs, class Elements, class F, class Filter>
void match_lists(char const* call, Exec const& exec, Out const& out, Pairs const& pairs, Elements const& elements,
                 F const& f, Filter const& filter) {
  using Tuning = CombinationsTuning<hardware_of<Exec>>;
  auto const& plan = plan_of(call, exec, pairs);
  KeepBest<Seek::least, 1, Out> const rule{{}, out};
  std::int64_t const lists = plan.set.list_count;
  std::int64_t const list_cost = Tuning::list_cost + plan.size() / std::max<std::int64_t>(lists, 1);
  std::int64_t const lists_per_tile = divide_up(Tuning::min_tile_cost, list_cost);
  std::int64_t const tiles = divide_up(lists, lists_per_tile);
  // The margin keeps threads out of each other's cache lines.
  std::int64_t const room = std::min(plan.totals.longest, int64_max / 2) + 16;
  using Settle = SettleMatches<SlotsOf<Elements>, Out, F, Filter>;
  Settle settle{plan.set, SlotTraits<Elements>::wrap(elements), out, f, filter, rule.none, lists_per_tile, room};
  // The reduction borrows the plan's other buffer.
  auto const loan = plan.memory->unchecked_answers.lend(exec);
  loan.buffer->divide(call, exec, [&](Arena& arena) {
    auto const take = [&](int source) {
      std::uint64_t const rooms = (Count(tiles) * Count(Tuning::team_size) * Count(room)).value();
      return arena.take<typename Settle::AnyClaim>(std::min(rooms, plan.totals.checks[source].elements));
    };
    settle.all_lost = take(0);
    settle.all_held = take(1);
  });
  reduce_by_rule(call, exec, per_element(pairs), elements, rule, f, filter);
  for_each_tile<Tuning::team_size>("unfray::combinations::settle_matches", exec, tiles, settle);
}

}  // namespace unfray::detail::tuples
