#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/fold.hpp>
#include <unfray/core/allocation.hpp>

// The reductions that give one value for each list, and the identity for a list with no candidate.
namespace unfray {
namespace detail::tuples {

/// Integers are summed in 64 bits, as NumPy does.
template <class T>
using SumOf = std::conditional_t<!std::is_integral_v<T>, T,
                                 std::conditional_t<std::is_unsigned_v<T> && Integer<T>, std::uint64_t, std::int64_t>>;

template <class T>
struct Add : RuleDefaults {
  using Answer = SumOf<T>;
  /// A float total would stop growing after some millions of terms.
  using State = std::conditional_t<std::is_same_v<T, float>, double, Answer>;
  static constexpr bool spreads = true;
  static constexpr bool rounds = !std::is_integral_v<T>;

  KOKKOS_FUNCTION static State identity() { return State{}; }
  KOKKOS_FUNCTION static void absorb(State& total, T const& term, std::int64_t /*ticket*/) { total += term; }
  KOKKOS_FUNCTION static void join(State& total, State const& later) { total += later; }
  KOKKOS_FUNCTION static Answer answer(State const& total) { return static_cast<Answer>(total); }
};

struct CountTrue : Add<bool> {
  template <class Truth>
  KOKKOS_FUNCTION static void absorb(State& count, Truth const& truth, std::int64_t /*ticket*/) {
    count += truth ? 1 : 0;
  }
};

/// Looks for one tuple of which the predicate says `Sought`: any_of looks for true, and all_of for false.
template <bool Sought>
struct LookFor : RuleDefaults {
  using Answer = bool;
  using State = int;
  static constexpr bool spreads = true;
  static constexpr bool settles = true;

  KOKKOS_FUNCTION static State identity() { return 0; }
  KOKKOS_FUNCTION static void join(State& seen, State later) { seen |= later; }
  KOKKOS_FUNCTION static int is_settled(State seen) { return seen; }
  KOKKOS_FUNCTION static Answer answer(State seen) { return (seen != 0) == Sought; }

  template <class Truth>
  KOKKOS_FUNCTION static void absorb(State& seen, Truth const& truth, std::int64_t /*ticket*/) {
    seen |= static_cast<bool>(truth) == Sought ? 1 : 0;
  }
};

/// Joins in the order of the tuples, so the reducer need not commute.
template <class Reducer>
struct UseReducer : RuleDefaults {
  using Answer = typename Reducer::value_type;
  using State = Answer;
  static constexpr bool rounds = true;

  Reducer reducer;

  KOKKOS_FUNCTION State identity() const {
    State state{};
    reducer.init(state);
    return state;
  }

  KOKKOS_FUNCTION void absorb(State& state, State const& value, std::int64_t /*ticket*/) const {
    reducer.join(state, value);
  }
  KOKKOS_FUNCTION void join(State& state, State const& later) const { reducer.join(state, later); }

  KOKKOS_FUNCTION Answer answer(State state) const {
    if constexpr (requires { reducer.final(state); }) reducer.final(state);
    return state;
  }
};

template <class Rule, class Out>
struct WriteAnswers : Rule {
  Out out;

  KOKKOS_FUNCTION void foresee(Foresight& foresight, Range answers, Range /*tuples*/) const {
    foresight.add(out, answers);
  }

  template <class Finder>
  UNFRAY_LANE_FUNCTION void finish(std::int64_t group, typename Rule::State const& state,
                                   Finder const& /*finder*/) const {
    out(group) = static_cast<typename Out::value_type>(this->answer(state));
  }
};

template <class Exec, class Out, class Groups, class Elements, class Rule, class F, class Filter>
void reduce_groups_into(char const* call, Exec const& exec, Out const& out, Groups const& groups,
                        Elements const& elements, Rule const& rule, F const& f, Filter const& filter) {
  Region const region(call);
  require_rows(call, "out", out.extent(0), answer_count(groups));
  require_apart(call, "out", plan_of(groups), out);
  fold(call, exec, groups, elements, WriteAnswers<Rule, Out>{rule, out}, f, filter);
}

template <class Exec, class Groups, class Elements, class Rule, class F, class Filter>
auto reduce_groups(char const* call, Exec const& exec, Groups const& groups, Elements const& elements, Rule const& rule,
                   F const& f, Filter const& filter) {
  using Out = Array<typename Rule::Answer, Exec>;
  Region const region(call);
  auto out = allocate<Out>(call, "unfray::combinations::answers", exec, answer_count(groups));
  fold(call, exec, groups, elements, WriteAnswers<Rule, Out>{rule, out}, f, filter);
  return out;
}

}  // namespace detail::tuples

/// Gives a value whose default is zero and that has +=.
template <class F, class Groups, class Elements>
concept TupleTerm =
    TupleFunction<F, Groups, Elements> &&
    requires(detail::tuples::SumOf<detail::tuples::ResultOf<F, Groups, Elements>> term) { term += decltype(term){}; };

/// A reducer, such as Kokkos::Prod, that joins what `F` gives.
template <class T, class F, class Groups, class Elements>
concept ReducerOf = Kokkos::is_reducer_v<T> &&
                    std::convertible_to<detail::tuples::ResultOf<F, Groups, Elements>, typename T::value_type>;

/// How many tuples of each list satisfy `f`.
template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TuplePredicate<Groups, Elements> F, TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
auto count_if(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f, Filter const& filter = {}) {
  return detail::tuples::reduce_groups("unfray::count_if", exec, tuples, elements, detail::tuples::CountTrue{}, f,
                                       filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TuplePredicate<Groups, Elements> F, ValuesOutputFor<Exec, std::int64_t> Out,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
void count_if_into(Exec const& exec, Out const& out, Groups const& tuples, Elements const& elements, F const& f,
                   Filter const& filter = {}) {
  detail::tuples::reduce_groups_into("unfray::count_if_into", exec, out, tuples, elements, detail::tuples::CountTrue{},
                                     f, filter);
}

/// Whether some tuple of each list satisfies `f`.
template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TuplePredicate<Groups, Elements> F, TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
auto any_of(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f, Filter const& filter = {}) {
  return detail::tuples::reduce_groups("unfray::any_of", exec, tuples, elements, detail::tuples::LookFor<true>{}, f,
                                       filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TuplePredicate<Groups, Elements> F, ValuesOutputFor<Exec, bool> Out,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
void any_of_into(Exec const& exec, Out const& out, Groups const& tuples, Elements const& elements, F const& f,
                 Filter const& filter = {}) {
  detail::tuples::reduce_groups_into("unfray::any_of_into", exec, out, tuples, elements,
                                     detail::tuples::LookFor<true>{}, f, filter);
}

/// Whether every tuple of each list satisfies `f`.
template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TuplePredicate<Groups, Elements> F, TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
auto all_of(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f, Filter const& filter = {}) {
  return detail::tuples::reduce_groups("unfray::all_of", exec, tuples, elements, detail::tuples::LookFor<false>{}, f,
                                       filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TuplePredicate<Groups, Elements> F, ValuesOutputFor<Exec, bool> Out,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
void all_of_into(Exec const& exec, Out const& out, Groups const& tuples, Elements const& elements, F const& f,
                 Filter const& filter = {}) {
  detail::tuples::reduce_groups_into("unfray::all_of_into", exec, out, tuples, elements,
                                     detail::tuples::LookFor<false>{}, f, filter);
}

/// The sum of `f` over the tuples of each list. It is the same on any number of CPU threads.
template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleTerm<Groups, Elements> F, TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
auto sum(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f, Filter const& filter = {}) {
  return detail::tuples::reduce_groups("unfray::sum", exec, tuples, elements,
                                       detail::tuples::Add<detail::tuples::ResultOf<F, Groups, Elements>>{}, f, filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleTerm<Groups, Elements> F,
          ValuesOutputFor<Exec, detail::tuples::SumOf<detail::tuples::ResultOf<F, Groups, Elements>>> Out,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
void sum_into(Exec const& exec, Out const& out, Groups const& tuples, Elements const& elements, F const& f,
              Filter const& filter = {}) {
  detail::tuples::reduce_groups_into("unfray::sum_into", exec, out, tuples, elements,
                                     detail::tuples::Add<detail::tuples::ResultOf<F, Groups, Elements>>{}, f, filter);
}

/// Joins the values of `f` over the tuples of each list. The reducer's own result is neither read nor written.
template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleFunction<Groups, Elements> F, ReducerOf<F, Groups, Elements> Reducer,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
auto reduce(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f, Reducer const& reducer,
            Filter const& filter = {}) {
  return detail::tuples::reduce_groups("unfray::reduce", exec, tuples, elements,
                                       detail::tuples::UseReducer<Reducer>{{}, reducer}, f, filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleFunction<Groups, Elements> F, ReducerOf<F, Groups, Elements> Reducer,
          ValuesOutputFor<Exec, typename Reducer::value_type> Out,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
void reduce_into(Exec const& exec, Out const& out, Groups const& tuples, Elements const& elements, F const& f,
                 Reducer const& reducer, Filter const& filter = {}) {
  detail::tuples::reduce_groups_into("unfray::reduce_into", exec, out, tuples, elements,
                                     detail::tuples::UseReducer<Reducer>{{}, reducer}, f, filter);
}

}  // namespace unfray
