#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <unfray/combinations/detail/reduce_tiles.hpp>
#include <unfray/core/allocation.hpp>
#include <unfray/core/numbers.hpp>

// The Rule of min, max, argmin and argmax.
namespace unfray::detail {
namespace tuples {

enum class Seek { least, greatest };

/// The ticket does not exist until there is a candidate.
template <class Score>
struct Candidate {
  Score score;
  Ticket ticket;

  UNFRAY_LANE_FUNCTION void take_if(bool wins, Candidate const& other) {
    score = wins ? other.score : score;
    ticket.high = wins ? other.ticket.high : ticket.high;
    ticket.low = wins ? other.ticket.low : ticket.low;
  }
};

}  // namespace tuples

/// A score may be narrower or wider than the parts of a ticket, so here the members have an array each.
template <class Score, int Size>
struct LaneArray<tuples::Candidate<Score>, Size, true> {
  LaneArray<Score, Size> scores;
  std::uint32_t highs[Size];
  std::uint32_t lows[Size];

  UNFRAY_LANE_FUNCTION tuples::Candidate<Score> get(Lane index) const {
    return {scores.get(index), {highs[index], lows[index]}};
  }

  UNFRAY_LANE_FUNCTION void set(Lane index, tuples::Candidate<Score> const& value) {
    scores.set(index, value.score);
    highs[index] = value.ticket.high;
    lows[index] = value.ticket.low;
  }
};

namespace tuples {

template <class Out>
inline constexpr bool has_locations = requires(Out out) { out.positions; };

/// The score that every other beats or equals, or Score{} for a type that names none.
template <Seek seek, class Score>
Score worst_score() {
  using Limits = std::numeric_limits<Score>;
  if constexpr (Limits::has_infinity) {
    return seek == Seek::least ? Limits::infinity() : -Limits::infinity();
  } else if constexpr (Limits::is_specialized) {
    return seek == Seek::least ? Limits::max() : Limits::lowest();
  } else if constexpr (std::is_same_v<Score, Kokkos::Experimental::half_t> ||
                       std::is_same_v<Score, Kokkos::Experimental::bhalf_t>) {
    return Score(worst_score<seek, float>());
  } else {
    return Score{};
  }
}

template <Seek seek, class Out>
struct KeepBest : RuleDefaults {
  using Score = typename decltype(Out::values)::value_type;
  using State = Candidate<Score>;
  static constexpr bool commutes = true;
  static constexpr bool branches = true;

  Out out;
  /// The value of a group with no candidate. It comes from the host, since -ffast-math may drop a constant infinity.
  Score none = worst_score<seek, Score>();

  KOKKOS_FUNCTION State identity() const { return {none, {}}; }

  UNFRAY_LANE_FUNCTION static bool beats(Score const& score, Score const& other) {
    return seek == Seek::least ? score < other : other < score;
  }

  // The tests are joined without a branch, so that lanes stay together.
  UNFRAY_LANE_FUNCTION static void absorb(State& state, Score const& score, Ticket ticket, bool counts = true) {
    bool const is_number = !detail::is_nan(score);
    bool const is_better = beats(score, state.score);
    bool const wins = counts & is_number & (is_better | !state.ticket.exists());
    state.take_if(wins, {score, ticket});
  }

  UNFRAY_LANE_FUNCTION static void join(State& state, State const& other) {
    bool const is_better = beats(other.score, state.score);
    bool const is_worse = beats(state.score, other.score);
    bool const is_earlier = other.ticket.number() < state.ticket.number();
    state.take_if(other.ticket.exists() & (is_better | !state.ticket.exists() | (!is_worse & is_earlier)), other);
  }

  KOKKOS_FUNCTION void prefetch_answers(auto& queue, Range groups) const {
    queue.add(out.found, groups);
    queue.add(out.values, groups);
    if constexpr (has_locations<Out>) {
      queue.add(out.indices, groups);
      queue.add(out.positions, groups);
    }
  }

  UNFRAY_LANE_FUNCTION void finish(std::int64_t group, State const state, [[maybe_unused]] auto const& tickets) const {
    out.found(group) = state.ticket.exists();
    out.values(group) = state.score;
    if constexpr (has_locations<Out>) {
      store_location(out, group, tickets.location(state.ticket), -std::int64_t{!state.ticket.exists()});
    }
  }
};

template <Seek seek, class Exec, class Out, class Groups, class Elements, class F, class Filter>
void find_best_into(char const* call, Exec const& exec, Out const& out, Groups const& groups, Elements const& elements,
                    F const& f, Filter const& filter) {
  Region const region(call);
  std::int64_t const answers = group_count(groups);
  require_rows(call, "out.found", out.found.extent(0), answers);
  require_rows(call, "out.values", out.values.extent(0), answers);
  if constexpr (has_locations<Out>) {
    require_table(call, "out.indices", out.indices, answers, fixed_n_of<Groups>);
    require_table(call, "out.positions", out.positions, answers, fixed_n_of<Groups>);
    require_apart_from_inputs(call, groups, elements, writes("out.found", out.found), writes("out.values", out.values),
                              writes("out.indices", out.indices), writes("out.positions", out.positions));
  } else {
    require_apart_from_inputs(call, groups, elements, writes("out.found", out.found), writes("out.values", out.values));
  }
  reduce_by_rule(call, exec, groups, elements, KeepBest<seek, Out>{{}, out}, f, filter);
}

template <Seek seek, class Out, class Exec, class Groups, class Elements, class F, class Filter>
Out find_best(char const* call, Exec const& exec, Groups const& groups, Elements const& elements, F const& f,
              Filter const& filter) {
  Region const region(call);
  std::int64_t const answers = group_count(groups);
  Out out;
  out.found = allocate<decltype(out.found)>(call, "unfray::combinations::found", exec, answers);
  out.values = allocate<decltype(out.values)>(call, "unfray::combinations::values", exec, answers);
  if constexpr (has_locations<Out>) {
    using Table = decltype(out.indices);
    out.indices = allocate<Table>(call, "unfray::combinations::indices", exec, answers, fixed_n_of<Groups>);
    out.positions = allocate<Table>(call, "unfray::combinations::positions", exec, answers, fixed_n_of<Groups>);
  }
  reduce_by_rule(call, exec, groups, elements, KeepBest<seek, Out>{{}, out}, f, filter);
  return out;
}

}  // namespace tuples
}  // namespace unfray::detail
