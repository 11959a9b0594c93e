#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <unfray/combinations/detail/fold.hpp>
#include <unfray/combinations/detail/keep_best.hpp>
#include <unfray/combinations/detail/value_rules.hpp>
#include <unfray/core/tuning/combinations.hpp>
#include <unfray/neighbours/detail/visit_pairs.hpp>

// Runs the Rules of combinations over the pairs of each particle. Pairs come in no order, so a Rule must commute.
namespace unfray::detail::particles {

/// A ticket is the neighbour's number.
struct PairTickets {
  std::int64_t particle;

  UNFRAY_LANE_FUNCTION tuples::TupleLocation<2> location(tuples::Ticket ticket) const {
    return {{particle, ticket.number()}, {particle, ticket.number()}};
  }
};

/// A Rule's absorb counts on rising tickets to break a tie, where its join compares them.
template <class Rule>
struct InAnyOrder : Rule {
  UNFRAY_LANE_FUNCTION void absorb(typename Rule::State& state, auto const& value, tuples::Ticket ticket) const {
    auto own = Rule::branches ? this->identity() : state;
    Rule::absorb(own, value, ticket);
    if constexpr (Rule::branches) {
      this->join(state, own);
    } else {
      state = own;
    }
  }
};

template <class Tuning, int MaxLaneBytes, class Rule, class F>
struct FoldPairs {
  using State = typename Rule::State;
  static constexpr int lanes = sizeof(State) <= MaxLaneBytes ? Tuning::lanes : 1;

  tuples::Fold<InAnyOrder<Rule>, F, tuples::Everywhere, MaxLaneBytes> fold;

  UNFRAY_LANE_FUNCTION State start(std::int64_t /*particle*/) const { return fold.rule.identity(); }

  /// The last block comes first, so that what its spare lanes gave can be forgotten, and no lane is left to scalar
  /// code.
  template <class Pairs>
  UNFRAY_LANE_FUNCTION void take(State& state, Pairs const& pairs) const {
    Lane const last = (pairs.size() - 1) / lanes * lanes;
    Lane const in_last = pairs.size() - last;
    State const identity = fold.rule.identity();
    alignas(sizeof(double) * lanes) LaneArray<State, lanes> states;
    run_lanes<lanes>(0, [&](Lane lane) { states.set(lane, identity); });
    for (Lane first = last; first >= 0; first -= lanes) {
      fold.absorb_by_lane(pairs.template lanes_from<lanes>(first), states);
      if (first < last) continue;
      run_lanes<lanes>(0, [&](Lane lane) {
        State own = states.get(lane);
        if (lane >= in_last) own = identity;
        states.set(lane, own);
      });
    }
    UNFRAY_UNROLL(16)
    for (Lane lane = 0; lane < lanes; ++lane) fold.rule.join(state, states.get(lane));
  }

  UNFRAY_LANE_FUNCTION void finish(std::int64_t particle, State const& state) const {
    fold.rule.finish(particle, state, PairTickets{particle});
  }
};

/// Writes an answer that is a Kokkos::Array along a row.
template <class Rule, class Out>
struct WriteRows : Rule {
  Out out;

  UNFRAY_LANE_FUNCTION void finish(std::int64_t particle, typename Rule::State const& state,
                                   PairTickets /*tickets*/) const {
    constexpr std::size_t size = Rule::Answer::size();
    auto const row = this->answer(state);
    UNFRAY_UNROLL(16)
    for (std::size_t entry = 0; entry < size; ++entry) out(particle, entry) = row[entry];
  }
};

// The drivers of the reductions find these two by the type of their groups.

template <class Exec, class T, int D, class GridExec>
auto const& plan_of(std::string_view /*call*/, Exec const& /*exec*/, Grid<T, D, GridExec> const& grid) {
  return grid;
}

template <bool ByHead, class Exec, class T, int D, class GridExec, class Elements, class Rule, class F, class Filter>
void reduce_plan(std::string_view call, Exec const& exec, Grid<T, D, GridExec> const& grid, Elements const& elements,
                 Rule const& rule, F const& f, Filter const& filter) {
  constexpr Hardware hardware = hardware_of<Exec>;
  using Consumer = FoldPairs<NeighboursTuning<hardware>, CombinationsTuning<hardware>::max_lane_bytes, Rule, F>;
  visit_pairs("unfray::neighbours::reduce", exec, make_pair_walk(call, exec, grid, elements, filter),
              Consumer{{{rule}, f, {}}});
}

template <class... Arguments>
using ReducedOf = typename Question<Arguments...>::template Extra<0>::reducer::value_type;

template <class... Arguments>
auto use_reducer(Arguments const&... arguments) {
  using Reducer = typename Question<Arguments...>::template Extra<0>;
  return tuples::UseReducer<Reducer>{{}, Question(arguments...).template extra<0>()};
}

auto reduce_pairs(char const* call, auto const& exec, auto const& pairs, auto const& rule, auto const&... arguments) {
  Question const asked(arguments...);
  return tuples::reduce_groups(call, exec, grid_of(pairs), asked.elements(), rule, asked.f(), asked.filter());
}

template <class Out, class Rule>
void reduce_pairs_into(char const* call, auto const& exec, Out const& out, auto const& pairs, Rule const& rule,
                       auto const&... arguments) {
  Question const asked(arguments...);
  if constexpr (Out::rank() == 1) {
    tuples::reduce_groups_into(call, exec, out, grid_of(pairs), asked.elements(), rule, asked.f(), asked.filter());
  } else {
    Region const region(call);
    tuples::require_table(call, "out", out, pairs.size(), Rule::Answer::size());
    require_apart(call, writes("out", out), reads("elements", asked.elements()));
    reduce_plan<false>(call, exec, grid_of(pairs), asked.elements(), WriteRows<Rule, Out>{rule, out}, asked.f(),
                       asked.filter());
  }
}

template <tuples::Seek seek, template <class, class> class Out, class Exec, class Pairs, class... Arguments>
auto best_pairs(char const* call, Exec const& exec, Pairs const& pairs, Arguments const&... arguments) {
  using Result = Out<ValueOf<Pairs, Arguments...>, typename Exec::memory_space>;
  Question const asked(arguments...);
  return tuples::find_best<seek, Result>(call, exec, grid_of(pairs), asked.elements(), asked.f(), asked.filter());
}

template <tuples::Seek seek>
void best_pairs_into(char const* call, auto const& exec, auto const& out, auto const& pairs, auto const&... arguments) {
  Question const asked(arguments...);
  tuples::find_best_into<seek>(call, exec, out, grid_of(pairs), asked.elements(), asked.f(), asked.filter());
}

}  // namespace unfray::detail::particles

template <class T, int D, class Exec>
inline constexpr int unfray::detail::tuples::fixed_n_of<unfray::detail::particles::Grid<T, D, Exec>> = 2;
