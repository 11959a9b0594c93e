#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/detail/passing_lanes.hpp>

// A reduction keeps a State for each "group" of tuples: those of a list, or under per_element those with one head.
// Its Rule has the members of RuleDefaults, and these:
//
//   State, identity()               the state of a group with no tuples
//   absorb(state, value, ticket)    takes in what the user's function gave for one tuple
//   join(state, later)              takes in the state of other tuples
//   finish(group, state, tickets)   writes a group's answer; tickets.location(ticket) finds a tuple again
namespace unfray::detail::tuples {

struct RuleDefaults {
  /// Whether the order of absorb and join is free. If not, they follow the order of the tuples.
  static constexpr bool commutes = false;
  /// Whether it has is_settled(state), which is 1 if no later tuple can change the answer, and otherwise 0.
  static constexpr bool settles = false;
  /// Whether scalar code would mispredict in absorb. Then absorb takes one more argument: whether the tuple counts.
  static constexpr bool branches = false;

  /// May add to a PrefetchQueue what finish will write for these groups.
  KOKKOS_FUNCTION static void prefetch_answers(auto& /*queue*/, Range /*groups*/) {}
};

/// Takes blocks into states, by a Rule.
template <class Rule, class F, class Filter>
struct Fold {
  using State = typename Rule::State;
  static constexpr bool commutes = Rule::commutes;
  static constexpr bool has_filter = !std::is_same_v<Filter, Everywhere>;

  Rule rule;
  F f;
  Filter filter;

  /// Each lane's tuple goes into that lane's state.
  template <class Block, class States>
  UNFRAY_LANE_FUNCTION void absorb_by_lane(Block const& block, States& states) const {
    using Value = decltype(evaluate(f, block, 0));
    constexpr int lanes = Block::max_size;
    auto const absorb = [&](Lane lane, Value const& value, auto... counts) {
      if constexpr (sizeof(State) > max_lane_value_bytes && requires { states.items; }) {
        // So large a state is kept whole, and copying it would cost more than absorb.
        rule.absorb(states.items[lane], value, block.ticket(lane), counts...);
      } else {
        State state = states.get(lane);
        rule.absorb(state, value, block.ticket(lane), counts...);
        states.set(lane, state);
      }
    };
    constexpr bool is_quick = std::is_arithmetic_v<Value> && sizeof(State) <= max_quick_state_bytes;
    if constexpr (!has_filter && Rule::branches && !is_quick && fits_each_lane<Value>) {
      // In a loop of its own the function can become vector code where absorb cannot, and the other way round.
      LaneArray<Value, lanes> values;
      for_each_lane<lanes>(block.size(), [&](Lane lane) { values.set(lane, evaluate(f, block, lane)); });
      for_each_lane<lanes>(block.size(), [&](Lane lane) { absorb(lane, values.get(lane)); });
    } else if constexpr (!has_filter) {
      for_each_lane<lanes>(block.size(), [&](Lane lane) { absorb(lane, evaluate(f, block, lane)); });
    } else if constexpr (Rule::branches && std::is_arithmetic_v<Value>) {
      // Every lane absorbs, and is told whether its tuple counts.
      PassingLanes<lanes> const passing(filter.predicate, block);
      auto const values = passing.values_of(f, block);
      // No lane passes beyond the block, so whole vectors may be taken.
      int const size = lanes % 16 == 0 ? (block.size() + 15) / 16 * 16 : block.size();
      for_each_lane<lanes>(size, [&](Lane lane) { absorb(lane, values.get(lane).value, passing[lane]); });
    } else {
      PassingLanes<lanes>(filter.predicate, block).for_each_value(f, block, absorb);
    }
  }

  /// All the lanes' tuples go into one state, in order.
  template <class Block>
  UNFRAY_LANE_FUNCTION void absorb_in_order(Block const& block, State& state) const {
    auto const absorb = [&](Lane lane, auto const& value) { rule.absorb(state, value, block.ticket(lane)); };
    if constexpr (has_filter) {
      PassingLanes<Block::max_size>(filter.predicate, block).for_each_value(f, block, absorb);
    } else {
      for_each_value<Block::max_size>(block.size(), [&](Lane lane) { return evaluate(f, block, lane); }, absorb);
    }
  }

  UNFRAY_LANE_FUNCTION int is_settled([[maybe_unused]] State const& state) const {
    if constexpr (Rule::settles) {
      return rule.is_settled(state);
    } else {
      return 0;
    }
  }

  template <class States>
  UNFRAY_LANE_FUNCTION int count_settled(States const& states, int lanes) const {
    int count = 0;
    for (Lane lane = 0; Rule::settles && lane < lanes; ++lane) count += is_settled(states.get(lane));
    return count;
  }
};

}  // namespace unfray::detail::tuples
