#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <unfray/combinations/detail/fold.hpp>
#include <unfray/combinations/detail/keep_best.hpp>
#include <unfray/combinations/detail/value_rules.hpp>
#include <unfray/core/team/prefetch.hpp>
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

/// Stands in for a PrefetchQueue. Answers are written in the order of the bins, which no processor foresees.
struct PrefetchAtOnce {
  UNFRAY_LANE_FUNCTION static void add(auto const& view, Range rows) {
    prefetch<true>(view.data() + rows.first * view.stride(0));
  }
};

template <class Tuning, class Rule, class F>
struct FoldPairs {
  using State = typename Rule::State;
  static constexpr int lanes = sizeof(State) <= Tuning::max_lane_bytes ? Tuning::lanes : 1;
  static constexpr int blocks = lanes;
  struct alignas(sizeof(double) * lanes) alignas(State) States : LaneArray<State, lanes> {};

  tuples::Fold<Rule, F, tuples::Everywhere> fold;

  UNFRAY_LANE_FUNCTION static Reads reads() { return Reads::separations; }

  UNFRAY_LANE_FUNCTION States start(std::int64_t particle) const {
    PrefetchAtOnce queue;
    fold.rule.prefetch_answers(queue, {particle, particle + 1});
    States states;
    run_lanes<lanes>(0, [&](Lane lane) { states.set(lane, fold.rule.identity()); });
    return states;
  }

  /// Each pair goes into a state of its own, and these are joined. So no block waits for the one before, what spare
  /// lanes give can be dropped, and a tie is broken by the tickets, which do not rise.
  template <class Pairs>
  UNFRAY_LANE_FUNCTION void take(States& states, Pairs const& pairs) const {
    for (Lane first = 0; first < pairs.size(); first += blocks * lanes) {
      Lane const size = step_size<blocks * lanes>(pairs.size() - first);
      Singles singles;
      auto const clear = [&](Lane entry) { singles.set(entry, fold.rule.identity()); };
      run_lanes<blocks * lanes>(0, clear);
      for (Lane entry = 0; entry < size; entry += lanes) {
        SinglesFrom block_states{singles, entry};
        fold.absorb_by_lane(pairs.template lanes_from<lanes>(first + entry), block_states);
      }
      if (size % lanes != 0) run_lanes<lanes>(size, clear);
      run_lanes<lanes>(0, [&](Lane lane) {
        State state = states.get(lane);
        UNFRAY_UNROLL(8)
        for (int block = 0; block < blocks; ++block) fold.rule.join(state, singles.get(block * lanes + lane));
        states.set(lane, state);
      });
    }
  }

  UNFRAY_LANE_FUNCTION void finish(std::int64_t particle, States const& states) const {
    State state = states.get(0);
    UNFRAY_UNROLL(8)
    for (Lane lane = 1; lane < lanes; ++lane) fold.rule.join(state, states.get(lane));
    fold.rule.finish(particle, state, PairTickets{particle});
  }

 private:
  struct alignas(States) Singles : LaneArray<State, (blocks + 1) * lanes> {};

  struct SinglesFrom {
    Singles& singles;
    Lane first;

    UNFRAY_LANE_FUNCTION State get(Lane lane) const { return singles.get(first + lane); }
    UNFRAY_LANE_FUNCTION void set(Lane lane, State const& state) const { singles.set(first + lane, state); }
  };
};

/// Writes an answer that is a Kokkos::Array along a row.
template <class Rule, class Out>
struct WriteRows : Rule {
  Out out;

  KOKKOS_FUNCTION void prefetch_answers(auto& queue, Range particles) const { queue.add(out, particles); }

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
  using Consumer = FoldPairs<NeighboursTuning<hardware_of<Exec>>, Rule, F>;
  visit_pairs("unfray::neighbours::reduce", exec, make_pair_walk(call, exec, grid, elements, filter),
              Consumer{{rule, f, {}}});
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

template <tuples::Seek seek, template <class, class> class Out, int K = 1, class Exec, class Pairs, class... Arguments>
auto best_pairs(char const* call, Exec const& exec, Pairs const& pairs, Arguments const&... arguments) {
  using Result = Out<ValueOf<Pairs, Arguments...>, typename Exec::memory_space>;
  Question const asked(arguments...);
  return tuples::find_best<seek, Result, K>(call, exec, grid_of(pairs), asked.elements(), asked.f(), asked.filter());
}

template <tuples::Seek seek, int K = 1>
void best_pairs_into(char const* call, auto const& exec, auto const& out, auto const& pairs, auto const&... arguments) {
  Question const asked(arguments...);
  tuples::find_best_into<seek, K>(call, exec, out, grid_of(pairs), asked.elements(), asked.f(), asked.filter());
}

}  // namespace unfray::detail::particles

template <class T, int D, class Exec>
inline constexpr int unfray::detail::tuples::fixed_n_of<unfray::detail::particles::Grid<T, D, Exec>> = 2;
