#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/combinations/walk.hpp>
#include <unfray/core/vector/lanes.hpp>

namespace unfray::detail::tuples {

/// Which lanes of a block pass a predicate, which runs as vector code.
template <int Lanes>
class Verdicts {
 public:
  template <class Predicate, class Block>
  UNFRAY_LANE_FUNCTION Verdicts(Predicate const& predicate, Block const& block) : size_(block.size()) {
    for_each_lane<Lanes>(size_, [&](Lane lane) { passes_[lane] = evaluate(predicate, block, lane) ? 1 : 0; });
  }

  UNFRAY_LANE_FUNCTION int operator[](Lane lane) const { return passes_[lane]; }

  /// body(lane) for those that pass, in order, with no branch to mispredict for each lane.
  template <class Body>
  UNFRAY_LANE_FUNCTION void for_each_passing(Body const& body) const {
    static_assert(Lanes <= 64);
    if constexpr (Lanes == 1) {
      if (passes_[0] != 0) body(0);
    } else {
      std::uint64_t mask = 0;
      for (Lane lane = 0; lane < size_; ++lane) mask |= static_cast<std::uint64_t>(passes_[lane]) << lane;
      for (; mask != 0; mask &= mask - 1) body(Kokkos::Experimental::countr_zero_builtin(mask));
    }
  }

 private:
  int size_;
  int passes_[Lanes];
};

struct RuleDefaults : ConsumerDefaults {
  static constexpr bool branches = false;
};

/// The consumer behind every reduction. Its Rule adds absorb(state, score, ticket) to a consumer's members. A ticket
/// names a tuple to the finder, is not negative, and rises from tuple to tuple. Where scalar code would mispredict
/// in absorb, the Rule says that it `branches`, and absorb takes one more argument: whether the tuple counts.
template <class Rule, class F, class Filter>
struct Fold : Rule {
  F f;
  Filter filter;

  template <class Block, class States>
  UNFRAY_LANE_FUNCTION void visit(Block const& block, States& states) const {
    using Value = decltype(evaluate(f, block, 0));
    constexpr bool shares_a_state = Block::one_list && !Rule::spreads;
    auto const update = [&](Lane lane, auto const& change) {
      auto state = states.get(shares_a_state ? 0 : lane);
      change(state);
      states.set(shares_a_state ? 0 : lane, state);
    };
    auto const take = [&](Lane lane, Value const& score) {
      update(lane, [&](auto& state) { this->absorb(state, score, block.ticket(lane)); });
    };

    if constexpr (std::is_same_v<Filter, Everywhere> && (shares_a_state || Rule::branches)) {
      // In two loops, either can become vector code where the other cannot.
      Columns<Value, Block::max_size> scores;
      for_each_lane<Block::max_size>(block.size(), [&](Lane lane) { scores.set(lane, evaluate(f, block, lane)); });
      if constexpr (shares_a_state) {
        for (Lane lane = 0; lane < block.size(); ++lane) take(lane, scores.get(lane));
      } else {
        for_each_lane<Block::max_size>(block.size(), [&](Lane lane) { take(lane, scores.get(lane)); });
      }
    } else if constexpr (std::is_same_v<Filter, Everywhere>) {
      for_each_lane<Block::max_size>(block.size(), [&](Lane lane) { take(lane, evaluate(f, block, lane)); });
    } else if constexpr (Rule::branches && std::is_arithmetic_v<Value> && Block::max_size > 1) {
      Verdicts<Block::max_size> const verdicts(filter.predicate, block);
      Value scores[Block::max_size] = {};
      verdicts.for_each_passing([&](Lane lane) { scores[lane] = evaluate(f, block, lane); });
      for_each_lane<Block::max_size>(block.size(), [&](Lane lane) {
        update(lane, [&](auto& state) { this->absorb(state, scores[lane], block.ticket(lane), verdicts[lane] != 0); });
      });
    } else {
      Verdicts<Block::max_size> const verdicts(filter.predicate, block);
      verdicts.for_each_passing([&](Lane lane) { take(lane, evaluate(f, block, lane)); });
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
