#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <unfray/combinations/fold.hpp>
#include <unfray/core/allocation.hpp>

namespace unfray {

/// The least or greatest score of each list. Where a list has no candidate, `found` is false and the value is T{}.
template <class T, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
struct Extremes {
  Kokkos::View<bool*, MemorySpace> found;
  Kokkos::View<T*, MemorySpace> values;
};

/// The same, and the tuple that has it: indices(list, slot) and positions(list, slot), or -1 if none was found.
template <class T, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
struct BestTuples {
  Kokkos::View<bool*, MemorySpace> found;
  Kokkos::View<T*, MemorySpace> values;
  Kokkos::View<std::int64_t**, MemorySpace> indices;
  Kokkos::View<std::int64_t**, MemorySpace> positions;
};

/// Gives a score that < and == can compare.
template <class F, class Groups, class Elements>
concept TupleScore =
    TupleFunction<F, Groups, Elements> && requires(detail::tuples::ResultOf<F, Groups, Elements> score) {
      { score < score } -> std::convertible_to<bool>;
      { score == score } -> std::convertible_to<bool>;
      decltype(score){};
    };

namespace detail::tuples {

enum class Seek { least, greatest };

/// The ticket is -1 until there is a candidate. It is held in halves, since SSE2 cannot compare 64-bit lanes.
template <class Score>
struct Candidate {
  Score score;
  std::int32_t high;
  std::uint32_t low;

  UNFRAY_LANE_FUNCTION std::int64_t ticket() const { return std::int64_t{high} << 32 | low; }

  UNFRAY_LANE_FUNCTION void take_if(bool wins, Candidate const& other) {
    score = wins ? other.score : score;
    high = wins ? other.high : high;
    low = wins ? other.low : low;
  }
};

/// A score may be narrower or wider than a word, so here the members have a column each.
template <class Score, int Size>
struct Columns<Candidate<Score>, Size, true> {
  Columns<Score, Size> scores;
  std::int32_t highs[Size];
  std::uint32_t lows[Size];

  UNFRAY_LANE_FUNCTION Candidate<Score> get(Lane index) const { return {scores.get(index), highs[index], lows[index]}; }

  UNFRAY_LANE_FUNCTION void set(Lane index, Candidate<Score> const& value) {
    scores.set(index, value.score);
    highs[index] = value.high;
    lows[index] = value.low;
  }
};

template <class Out>
inline constexpr bool has_places = requires(Out out) { out.positions; };

template <Seek seek, class Out>
struct KeepBest : RuleDefaults {
  using Score = typename decltype(Out::values)::value_type;
  using State = Candidate<Score>;
  static constexpr bool spreads = true;
  static constexpr bool branches = true;

  Out out;

  KOKKOS_FUNCTION static State identity() { return {Score{}, -1, UINT32_MAX}; }

  UNFRAY_LANE_FUNCTION static bool beats(Score const& score, Score const& other) {
    return seek == Seek::least ? score < other : other < score;
  }

  // NaN is unequal to itself and beats nothing. The tests are joined without a branch, so that lanes stay together.
  UNFRAY_LANE_FUNCTION static void absorb(State& state, Score const& score, std::int64_t ticket, bool counts = true) {
    bool const is_number = score == score;  // NOLINT(misc-redundant-expression)
    bool const is_better = beats(score, state.score);
    bool const wins = counts & (is_better | (is_number & (state.high < 0)));
    state.take_if(wins, {score, static_cast<std::int32_t>(ticket >> 32), static_cast<std::uint32_t>(ticket)});
  }

  UNFRAY_LANE_FUNCTION static void join(State& state, State const& other) {
    bool const is_better = beats(other.score, state.score);
    bool const is_worse = beats(state.score, other.score);
    bool const is_earlier = other.ticket() < state.ticket();
    state.take_if((other.high >= 0) & (is_better | (state.high < 0) | (!is_worse & is_earlier)), other);
  }

  KOKKOS_FUNCTION void foresee(Foresight& foresight, Range answers, Range /*tuples*/) const {
    foresight.add(out.found, answers);
    foresight.add(out.values, answers);
    if constexpr (has_places<Out>) {
      foresight.add(out.indices, answers);
      foresight.add(out.positions, answers);
    }
  }

  template <class Finder>
  UNFRAY_LANE_FUNCTION void finish(std::int64_t answer, State const state,
                                   [[maybe_unused]] Finder const& finder) const {
    out.found(answer) = state.high >= 0;
    out.values(answer) = state.score;
    if constexpr (has_places<Out>) {
      store_place(out, answer, finder(state.ticket()), state.high >> 31);
    }
  }
};

template <Seek seek, class Exec, class Out, class Groups, class Elements, class F, class Filter>
void find_best_into(char const* call, Exec const& exec, Out const& out, Groups const& groups, Elements const& elements,
                    F const& f, Filter const& filter) {
  Region const region(call);
  std::int64_t const answers = answer_count(groups);
  require_rows(call, "out.found", out.found.extent(0), answers);
  require_rows(call, "out.values", out.values.extent(0), answers);
  if constexpr (has_places<Out>) {
    require_table(call, "out.indices", out.indices, answers, fixed_n_of<Groups>);
    require_table(call, "out.positions", out.positions, answers, fixed_n_of<Groups>);
  }
  fold(call, exec, groups, elements, KeepBest<seek, Out>{{}, out}, f, filter);
}

template <Seek seek, class Out, class Exec, class Groups, class Elements, class F, class Filter>
Out find_best(char const* call, Exec const& exec, Groups const& groups, Elements const& elements, F const& f,
              Filter const& filter) {
  Region const region(call);
  std::int64_t const answers = answer_count(groups);
  Out out;
  out.found = allocate<decltype(out.found)>(call, "unfray::combinations::found", exec, answers);
  out.values = allocate<decltype(out.values)>(call, "unfray::combinations::values", exec, answers);
  if constexpr (has_places<Out>) {
    using Table = decltype(out.indices);
    out.indices = allocate<Table>(call, "unfray::combinations::indices", exec, answers, fixed_n_of<Groups>);
    out.positions = allocate<Table>(call, "unfray::combinations::positions", exec, answers, fixed_n_of<Groups>);
  }
  fold(call, exec, groups, elements, KeepBest<seek, Out>{{}, out}, f, filter);
  return out;
}

template <class Exec, class Groups, class Elements, class F>
using ExtremesOf = Extremes<ResultOf<F, Groups, Elements>, typename Exec::memory_space>;

template <class Exec, class Groups, class Elements, class F>
using BestTuplesOf = BestTuples<ResultOf<F, Groups, Elements>, typename Exec::memory_space>;

}  // namespace detail::tuples

// Of equal scores the first tuple wins, and NaN never wins. The _into forms write into an earlier result.

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleScore<Groups, Elements> F, TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
auto min(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f, Filter const& filter = {}) {
  using namespace detail::tuples;
  return find_best<Seek::least, ExtremesOf<Exec, Groups, Elements, F>>("unfray::min", exec, tuples, elements, f,
                                                                       filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleScore<Groups, Elements> F, TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
void min_into(Exec const& exec, detail::tuples::ExtremesOf<Exec, Groups, Elements, F> const& out, Groups const& tuples,
              Elements const& elements, F const& f, Filter const& filter = {}) {
  using namespace detail::tuples;
  find_best_into<Seek::least>("unfray::min_into", exec, out, tuples, elements, f, filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleScore<Groups, Elements> F, TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
auto max(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f, Filter const& filter = {}) {
  using namespace detail::tuples;
  return find_best<Seek::greatest, ExtremesOf<Exec, Groups, Elements, F>>("unfray::max", exec, tuples, elements, f,
                                                                          filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleScore<Groups, Elements> F, TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
void max_into(Exec const& exec, detail::tuples::ExtremesOf<Exec, Groups, Elements, F> const& out, Groups const& tuples,
              Elements const& elements, F const& f, Filter const& filter = {}) {
  using namespace detail::tuples;
  find_best_into<Seek::greatest>("unfray::max_into", exec, out, tuples, elements, f, filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleScore<Groups, Elements> F, TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
auto argmin(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f, Filter const& filter = {}) {
  using namespace detail::tuples;
  return find_best<Seek::least, BestTuplesOf<Exec, Groups, Elements, F>>("unfray::argmin", exec, tuples, elements, f,
                                                                         filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleScore<Groups, Elements> F, TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
void argmin_into(Exec const& exec, detail::tuples::BestTuplesOf<Exec, Groups, Elements, F> const& out,
                 Groups const& tuples, Elements const& elements, F const& f, Filter const& filter = {}) {
  using namespace detail::tuples;
  find_best_into<Seek::least>("unfray::argmin_into", exec, out, tuples, elements, f, filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleScore<Groups, Elements> F, TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
auto argmax(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f, Filter const& filter = {}) {
  using namespace detail::tuples;
  return find_best<Seek::greatest, BestTuplesOf<Exec, Groups, Elements, F>>("unfray::argmax", exec, tuples, elements, f,
                                                                            filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleScore<Groups, Elements> F, TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
void argmax_into(Exec const& exec, detail::tuples::BestTuplesOf<Exec, Groups, Elements, F> const& out,
                 Groups const& tuples, Elements const& elements, F const& f, Filter const& filter = {}) {
  using namespace detail::tuples;
  find_best_into<Seek::greatest>("unfray::argmax_into", exec, out, tuples, elements, f, filter);
}

}  // namespace unfray
