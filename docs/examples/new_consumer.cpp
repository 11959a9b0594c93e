// How to add a consumer: the mean of a function over the tuples of each list.
#include <Kokkos_Core.hpp>
#include <unfray/combinations.hpp>
#include "arrays.hpp"

namespace walk = unfray::detail::tuples;

// A Rule says what is kept for each list. Tiles, lanes, teams, slices, per_element and where come with the walk.
struct Mean : walk::RuleDefaults {
  struct State {
    double total, count;
  };
  using Answer = double;
  static constexpr bool commutes = true;

  KOKKOS_FUNCTION static State identity() { return {0, 0}; }
  KOKKOS_FUNCTION static void absorb(State& state, double value, walk::Ticket /*tuple*/) { join(state, {value, 1}); }
  KOKKOS_FUNCTION static void join(State& a, State const& b) { a = {a.total + b.total, a.count + b.count}; }
  KOKKOS_FUNCTION static Answer answer(State const& state) { return state.count > 0 ? state.total / state.count : 0; }
};

template <unfray::ExecutionSpace Exec, unfray::TupleGroupsFor<Exec> Groups,
          unfray::SlotElementsFor<Exec, Groups> Elements, unfray::TupleFunction<Groups, Elements> F>
auto mean(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f) {
  return walk::reduce_groups("mean", exec, tuples, elements, Mean{}, f);
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  examples::Exec const exec;
  auto const pairs = unfray::combinations<2>(exec, unfray::Lists(examples::upload<int>({0, 3, 3, 5})));
  auto const gap = KOKKOS_LAMBDA(float a, float b) { return b - a; };
  auto const gaps = mean(exec, pairs, examples::upload<float>({1, 5, 7, 2, 9}), gap);
  return examples::download(gaps) == std::vector<double>{4, 0, 7} ? 0 : 1;
}
