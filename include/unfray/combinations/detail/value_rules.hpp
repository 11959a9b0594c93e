#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/detail/narrowing.hpp>
#include <unfray/combinations/detail/reduce_tiles.hpp>
#include <unfray/core/allocation.hpp>

// The reductions whose answer is one value. In place of finish, their Rules have a type Answer and answer(state).
namespace unfray::detail::tuples {

/// How terms of one type add up. Integers are summed in 64 bits, as NumPy does.
template <class T>
struct Summing {
  using Sum = std::conditional_t<!std::is_integral_v<T>, T,
                                 std::conditional_t<std::is_unsigned_v<T> && Integer<T>, std::uint64_t, std::int64_t>>;
  /// A float total would stop growing after some millions of terms.
  using Total = std::conditional_t<std::is_same_v<T, float>, double, Sum>;

  template <class Own>
    requires requires(Own total) { total += Own{}; }
  UNFRAY_LANE_FUNCTION static void add(Own& total, auto const& term) {
    total += term;
  }

  UNFRAY_LANE_FUNCTION static auto rounded(auto const& total) { return static_cast<Sum>(total); }
};

template <class T>
concept Summable = requires(typename Summing<T>::Total total) { Summing<T>::add(total, total); };

/// An Array adds up entry by entry.
template <Summable T, std::size_t Size>
struct Summing<Kokkos::Array<T, Size>> {
  using Sum = Kokkos::Array<typename Summing<T>::Sum, Size>;
  using Total = Kokkos::Array<typename Summing<T>::Total, Size>;

  UNFRAY_LANE_FUNCTION static void add(Total& total, auto const& term) {
    UNFRAY_UNROLL(16)
    for (std::size_t entry = 0; entry < Size; ++entry) Summing<T>::add(total[entry], term[entry]);
  }

  UNFRAY_LANE_FUNCTION static Sum rounded(Total const& total) {
    Sum sum{};
    UNFRAY_UNROLL(16)
    for (std::size_t entry = 0; entry < Size; ++entry) sum[entry] = Summing<T>::rounded(total[entry]);
    return sum;
  }
};

template <class T>
using SumOf = typename Summing<T>::Sum;

template <class T>
struct Add : RuleDefaults {
  using Answer = SumOf<T>;
  using State = typename Summing<T>::Total;
  static constexpr bool commutes = true;

  KOKKOS_FUNCTION static State identity() { return State{}; }
  KOKKOS_FUNCTION static void absorb(State& total, T const& term, Ticket /*ticket*/) { Summing<T>::add(total, term); }
  KOKKOS_FUNCTION static void join(State& total, State const& later) { Summing<T>::add(total, later); }
  KOKKOS_FUNCTION static Answer answer(State const& total) { return Summing<T>::rounded(total); }
};

struct CountTrue : Add<bool> {
  template <class Truth>
  KOKKOS_FUNCTION static void absorb(State& count, Truth const& truth, Ticket /*ticket*/) {
    count += truth ? 1 : 0;
  }
};

/// Looks for one tuple of which the predicate says `Sought`: any_of looks for true, and all_of for false.
template <bool Sought>
struct LookFor : RuleDefaults {
  using Answer = bool;
  using State = int;
  static constexpr bool commutes = true;
  static constexpr bool settles = true;

  KOKKOS_FUNCTION static State identity() { return 0; }
  KOKKOS_FUNCTION static void join(State& seen, State later) { seen |= later; }
  KOKKOS_FUNCTION static int is_settled(State seen) { return seen; }
  KOKKOS_FUNCTION static Answer answer(State seen) { return (seen != 0) == Sought; }

  template <class Truth>
  KOKKOS_FUNCTION static void absorb(State& seen, Truth const& truth, Ticket /*ticket*/) {
    seen |= static_cast<bool>(truth) == Sought ? 1 : 0;
  }
};

/// Joins in the order of the tuples, so the reducer need not commute.
template <class Reducer>
struct UseReducer : RuleDefaults {
  using Answer = typename Reducer::value_type;
  using State = Answer;

  Reducer reducer;

  KOKKOS_FUNCTION State identity() const {
    State state{};
    reducer.init(state);
    return state;
  }

  KOKKOS_FUNCTION void absorb(State& state, State const& value, Ticket /*ticket*/) const { reducer.join(state, value); }
  KOKKOS_FUNCTION void join(State& state, State const& later) const { reducer.join(state, later); }

  KOKKOS_FUNCTION Answer answer(State const& state) const {
    Answer result = state;
    if constexpr (requires { reducer.final(result); }) reducer.final(result);
    return result;
  }
};

template <class Rule, class Out>
struct WriteAnswers : Rule {
  Out out;

  KOKKOS_FUNCTION void prefetch_answers(auto& queue, Range groups) const { queue.add(out, groups); }

  UNFRAY_LANE_FUNCTION void finish(std::int64_t group, typename Rule::State const& state,
                                   auto const& /*tickets*/) const {
    out(group) = static_cast<typename Out::value_type>(this->answer(state));
  }
};

template <class Exec, class Groups, class Elements, class Rule, class F, class Filter = Everywhere>
auto reduce_groups(char const* call, Exec const& exec, Groups const& groups, Elements const& elements, Rule const& rule,
                   F const& f, Filter const& filter = {}) {
  using Out = Array<typename Rule::Answer, Exec>;
  Region const region(call);
  auto out = allocate<Out>(call, "unfray::combinations::answers", exec, group_count(groups));
  reduce_by_rule(call, exec, groups, elements, WriteAnswers<Rule, Out>{rule, out}, f, filter);
  return out;
}

template <class Exec, class Out, class Groups, class Elements, class Rule, class F, class Filter>
void reduce_groups_into(char const* call, Exec const& exec, Out const& out, Groups const& groups,
                        Elements const& elements, Rule const& rule, F const& f, Filter const& filter) {
  using Answer = typename Rule::Answer;
  Region const region(call);
  std::int64_t const count = group_count(groups);
  require_rows(call, "out", out.extent(0), count);
  require_apart_from_inputs(call, groups, elements, writes("out", out));
  if constexpr (may_not_hold<typename Out::value_type, Answer>()) {
    using Answers = Array<Answer, Exec>;
    auto const& plan = plan_of(call, exec, groups);
    auto const loan = plan.memory->unchecked_answers.lend(exec);
    Answers const answers(loan.buffer->template get<Answer>(call, exec, count), count);
    reduce_plan<is_per_element<Groups>>(call, exec, plan, elements, WriteAnswers<Rule, Answers>{rule, answers}, f,
                                        filter_among(f, filter));
    copy_if_all_fit(call, exec, out, answers);
  } else {
    reduce_by_rule(call, exec, groups, elements, WriteAnswers<Rule, Out>{rule, out}, f, filter);
  }
}

}  // namespace unfray::detail::tuples
