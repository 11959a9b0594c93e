#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <unfray/combinations/detail/reduce_tiles.hpp>
#include <unfray/core/allocation.hpp>
#include <unfray/core/numbers.hpp>

// The Rule of min, max, argmin and argmax, and of smallest and largest.
namespace unfray::detail {
namespace tuples {

enum class Seek { least, greatest };

/// A tuple and its score. With a ticket that does not exist, it is a free rank.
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

/// The K best candidates, the best first.
template <class Score, int K>
struct Ranking {
  Candidate<Score> ranks[K];
};

}  // namespace tuples

/// A score may be narrower or wider than the parts of a ticket, so here the members have an array each.
template <class Score, int K, int Size>
struct LaneArray<tuples::Ranking<Score, K>, Size, true> {
  LaneArray<Score, Size> scores[K];
  std::uint32_t highs[K][Size];
  std::uint32_t lows[K][Size];

  UNFRAY_LANE_FUNCTION tuples::Ranking<Score, K> get(Lane index) const { return get(index, tuples::Upto<K>{}); }

  template <int... Rank>
  UNFRAY_LANE_FUNCTION tuples::Ranking<Score, K> get(Lane index, std::integer_sequence<int, Rank...> /*ranks*/) const {
    return {{{scores[Rank].get(index), {highs[Rank][index], lows[Rank][index]}}...}};
  }

  UNFRAY_LANE_FUNCTION void set(Lane index, tuples::Ranking<Score, K> const& value) {
    tuples::for_each_constant(tuples::Upto<K>{}, [&](auto number) {
      constexpr int rank = decltype(number)::value;
      scores[rank].set(index, value.ranks[rank].score);
      highs[rank][index] = value.ranks[rank].ticket.high;
      lows[rank][index] = value.ranks[rank].ticket.low;
    });
  }
};

namespace tuples {

template <class Out>
inline constexpr bool has_locations = requires(Out out) { out.positions; };

template <class Out>
inline constexpr bool has_ranks = requires(Out out) { out.counts; };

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

template <Seek seek, int K, class Out>
struct KeepBest : RuleDefaults {
  using Score = typename decltype(Out::values)::value_type;
  using State = Ranking<Score, K>;
  static constexpr bool commutes = true;
  static constexpr bool branches = true;

  Out out;
  /// The value of a group with no candidate. It comes from the host, since -ffast-math may drop a constant infinity.
  Score none = worst_score<seek, Score>();

  KOKKOS_FUNCTION State identity() const {
    State state;
    for_each_rank([&](int rank) { state.ranks[rank] = {none, {}}; });
    return state;
  }

  UNFRAY_LANE_FUNCTION static bool beats(Score const& score, Score const& other) {
    return seek == Seek::least ? score < other : other < score;
  }

  // The tests are joined without a branch, so that lanes stay together.
  UNFRAY_LANE_FUNCTION static void absorb(State& state, Score const& score, Ticket ticket, bool counts = true) {
    bool const is_number = !detail::is_nan(score);
    insert(state, {score, ticket}, [&](Candidate<Score> const& held) {
      bool const is_better = beats(score, held.score);
      return counts & is_number & (is_better | !held.ticket.exists());
    });
  }

  UNFRAY_LANE_FUNCTION static void join(State& state, State const& later) {
    for_each_rank([&](int rank) {
      Candidate<Score> const other = later.ranks[rank];
      insert(state, other, [&](Candidate<Score> const& held) {
        bool const is_better = beats(other.score, held.score);
        bool const is_worse = beats(held.score, other.score);
        bool const is_earlier = other.ticket.number() < held.ticket.number();
        bool const is_offered = other.ticket.exists();
        bool const is_free = !held.ticket.exists();
        return is_offered & (is_better | is_free | (!is_worse & is_earlier));
      });
    });
  }

  KOKKOS_FUNCTION void prefetch_answers(auto& queue, Range groups) const {
    if constexpr (!has_ranks<Out>) queue.add(out.found, groups);
    queue.add(out.values, groups);
    if constexpr (has_locations<Out>) {
      queue.add(out.indices, groups);
      queue.add(out.positions, groups);
    }
  }

  UNFRAY_LANE_FUNCTION void finish(std::int64_t group, State const state, auto const& tickets) const {
    if constexpr (has_ranks<Out>) {
      int count = 0;
      for_each_rank([&](int rank) {
        count += state.ranks[rank].ticket.exists() ? 1 : 0;
        store(state.ranks[rank], tickets, group, rank);
      });
      out.counts(group) = count;
    } else {
      out.found(group) = state.ranks[0].ticket.exists();
      store(state.ranks[0], tickets, group);
    }
  }

 private:
  /// Up to this many ranks are written out, to stay in registers and in vector code. No more fit a lane.
  static constexpr int max_unrolled_ranks = 10;

  UNFRAY_LANE_FUNCTION void store(Candidate<Score> const best, [[maybe_unused]] auto const& tickets,
                                  auto... row) const {
    out.values(row...) = best.score;
    if constexpr (has_locations<Out>) store_location(out, tickets.location(best.ticket), !best.ticket.exists(), row...);
  }

  template <class Body>
  UNFRAY_LANE_FUNCTION static void for_each_rank(Body const& body) {
    if constexpr (K <= max_unrolled_ranks) {
      for_each_constant(Upto<K>{}, [&](auto rank) { body(decltype(rank)::value); });
    } else {
      for (int rank = 0; rank < K; ++rank) body(rank);
    }
  }

  /// Puts a candidate before the first one against which it wins(held).
  template <class Wins>
  UNFRAY_LANE_FUNCTION static void insert(State& state, Candidate<Score> const& candidate, Wins const& wins) {
    if constexpr (K <= max_unrolled_ranks) {
      for_each_rank([&](int from_last) {
        int const rank = K - 1 - from_last;
        state.ranks[rank].take_if(wins(state.ranks[rank]), candidate);
        if (rank > 0) state.ranks[rank].take_if(wins(state.ranks[rank - 1]), state.ranks[rank - 1]);
      });
    } else if (wins(state.ranks[K - 1])) {
      int rank = K - 1;
      for (; rank > 0 && wins(state.ranks[rank - 1]); --rank) state.ranks[rank] = state.ranks[rank - 1];
      state.ranks[rank] = candidate;
    }
  }
};

/// Throws unless `out` can take the answers for these groups.
template <int K, class Out, class Groups, class Elements>
void check_best(char const* call, Out const& out, Groups const& groups, Elements const& elements) {
  std::int64_t const answers = group_count(groups);
  constexpr int n = fixed_n_of<Groups>;
  require_rows(call, "out.values", out.values.extent(0), answers);
  if constexpr (has_ranks<Out>) {
    require_rows(call, "out.counts", out.counts.extent(0), answers);
    require_rows(call, "out.indices", out.indices.extent(0), answers);
    require_rows(call, "out.positions", out.positions.extent(0), answers);
    std::size_t const ranks = std::min({out.values.extent(1), out.indices.extent(1), out.positions.extent(1)});
    std::size_t const slots = std::min(out.indices.extent(2), out.positions.extent(2));
    if (answers > 0 && (ranks < K || slots < n)) {
      fail(call, {"out is too narrow: it must have ", K, " ranks of ", n, " slots, but has ", ranks, " of ", slots});
    }
    require_apart_from_inputs(call, groups, elements, writes("out.counts", out.counts),
                              writes("out.values", out.values), writes("out.indices", out.indices),
                              writes("out.positions", out.positions));
  } else if constexpr (has_locations<Out>) {
    require_rows(call, "out.found", out.found.extent(0), answers);
    require_table(call, "out.indices", out.indices, answers, n);
    require_table(call, "out.positions", out.positions, answers, n);
    require_apart_from_inputs(call, groups, elements, writes("out.found", out.found), writes("out.values", out.values),
                              writes("out.indices", out.indices), writes("out.positions", out.positions));
  } else {
    require_rows(call, "out.found", out.found.extent(0), answers);
    require_apart_from_inputs(call, groups, elements, writes("out.found", out.found), writes("out.values", out.values));
  }
}

template <int K, class Out, class Exec, class Groups>
Out allocate_best(char const* call, Exec const& exec, Groups const& groups) {
  Out out;
  auto const make = [&]<class View>(View& view, char const* label, auto... widths) {
    view = allocate<View>(call, label, exec, group_count(groups), widths...);
  };
  auto const make_answers = [&](auto... ranks) {
    make(out.values, "unfray::combinations::values", ranks...);
    if constexpr (has_locations<Out>) {
      make(out.indices, "unfray::combinations::indices", ranks..., fixed_n_of<Groups>);
      make(out.positions, "unfray::combinations::positions", ranks..., fixed_n_of<Groups>);
    }
  };
  if constexpr (has_ranks<Out>) {
    make(out.counts, "unfray::combinations::counts");
    make_answers(K);
  } else {
    make(out.found, "unfray::combinations::found");
    make_answers();
  }
  return out;
}

template <Seek seek, int K = 1, class Exec, class Out, class Groups, class Elements, class F, class Filter>
void find_best_into(char const* call, Exec const& exec, Out const& out, Groups const& groups, Elements const& elements,
                    F const& f, Filter const& filter) {
  Region const region(call);
  check_best<K>(call, out, groups, elements);
  reduce_by_rule(call, exec, groups, elements, KeepBest<seek, K, Out>{{}, out}, f, filter);
}

template <Seek seek, class Out, int K = 1, class Exec, class Groups, class Elements, class F, class Filter>
Out find_best(char const* call, Exec const& exec, Groups const& groups, Elements const& elements, F const& f,
              Filter const& filter) {
  Region const region(call);
  Out out = allocate_best<K, Out>(call, exec, groups);
  reduce_by_rule(call, exec, groups, elements, KeepBest<seek, K, Out>{{}, out}, f, filter);
  return out;
}

}  // namespace tuples
}  // namespace unfray::detail
