#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/combinations/walk.hpp>
#include <unfray/core/lane_loop.hpp>

namespace unfray::detail::tuples {

/// body(lane), in order, for the lanes of a block whose tuple passes. The predicate runs as vector code, and listing
/// the lanes that pass takes no branch.
template <class Predicate, class Block, class Body>
KOKKOS_FORCEINLINE_FUNCTION void for_each_passing(Predicate const& predicate, Block const& block, Body const& body) {
  if constexpr (Block::max_size == 1) {
    if (evaluate(predicate, block, 0)) body(0);
  } else {
    int passes[Block::max_size];
    for_each_lane(block.size(), [&](int lane) { passes[lane] = evaluate(predicate, block, lane) ? 1 : 0; });
    int passing[Block::max_size];
    int count = 0;
    for (int lane = 0; lane < block.size(); ++lane) {
      passing[count] = lane;
      count += passes[lane];
    }
    for (int entry = 0; entry < count; ++entry) body(passing[entry]);
  }
}

/// The consumer behind every reduction. Its Rule adds absorb(state, score, ticket) to a consumer's members. A ticket
/// names a tuple to the finder, is not negative, and rises from tuple to tuple.
template <class Rule, class F, class Filter>
struct Fold : Rule {
  static constexpr bool is_filtered = !std::is_same_v<Filter, Everywhere>;
  static constexpr bool spreads = Rule::spreads && !is_filtered;

  F f;
  Filter filter;

  template <class Block, class States>
  KOKKOS_FORCEINLINE_FUNCTION void visit(Block const& block, States& states) const {
    constexpr bool shares_a_state = Block::one_list && !spreads;
    auto const take = [&](int lane, auto const& score) {
      auto state = states.get(shares_a_state ? 0 : lane);
      this->absorb(state, score, block.ticket(lane));
      states.set(shares_a_state ? 0 : lane, state);
    };
    if constexpr (is_filtered) {
      for_each_passing(filter.predicate, block, [&](int lane) { take(lane, evaluate(f, block, lane)); });
    } else if constexpr (shares_a_state) {
      Columns<decltype(evaluate(f, block, 0)), Block::max_size> scores;
      for_each_lane(block.size(), [&](int lane) { scores.set(lane, evaluate(f, block, lane)); });
      for (int lane = 0; lane < block.size(); ++lane) take(lane, scores.get(lane));
    } else {
      for_each_lane(block.size(), [&](int lane) { take(lane, evaluate(f, block, lane)); });
    }
  }
};

template <class Exec, class Groups, class Elements, class Rule, class F, class Filter>
void fold(std::string_view call, Exec const& exec, Groups const& groups, Elements const& elements, Rule const& rule,
          F const& f, Filter const& filter) {
  using Consumer = Fold<Rule, F, Filter>;
  Walk<Exec, Groups, Elements, Consumer>(call, exec, groups, elements, Consumer{rule, f, filter})
      .run("unfray::combinations::reduce");
}

}  // namespace unfray::detail::tuples
