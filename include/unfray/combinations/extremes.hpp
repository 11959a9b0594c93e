#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <unfray/combinations/detail/keep_best.hpp>
#include <unfray/combinations/where.hpp>

namespace unfray {

/// The least or greatest score of each list. Where a list has no candidate, `found` is false and the value is the
/// identity: infinity for the least and its negative for the greatest, or the limits of an integer.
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

// Of equal scores the first tuple wins, and NaN never wins. The _into forms write into an earlier result.

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleScore<Groups, Elements> F = detail::tuples::Itself,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
auto min(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f = {}, Filter const& filter = {}) {
  using namespace detail::tuples;
  return find_best<Seek::least, BestOf<Extremes, Exec, Groups, Elements, F>>("unfray::min", exec, tuples, elements, f,
                                                                             filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleScore<Groups, Elements> F = detail::tuples::Itself,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
void min_into(Exec const& exec, detail::tuples::BestOf<Extremes, Exec, Groups, Elements, F> const& out,
              Groups const& tuples, Elements const& elements, F const& f = {}, Filter const& filter = {}) {
  using namespace detail::tuples;
  find_best_into<Seek::least>("unfray::min_into", exec, out, tuples, elements, f, filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleScore<Groups, Elements> F = detail::tuples::Itself,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
auto max(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f = {}, Filter const& filter = {}) {
  using namespace detail::tuples;
  return find_best<Seek::greatest, BestOf<Extremes, Exec, Groups, Elements, F>>("unfray::max", exec, tuples, elements,
                                                                                f, filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleScore<Groups, Elements> F = detail::tuples::Itself,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
void max_into(Exec const& exec, detail::tuples::BestOf<Extremes, Exec, Groups, Elements, F> const& out,
              Groups const& tuples, Elements const& elements, F const& f = {}, Filter const& filter = {}) {
  using namespace detail::tuples;
  find_best_into<Seek::greatest>("unfray::max_into", exec, out, tuples, elements, f, filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleScore<Groups, Elements> F = detail::tuples::Itself,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
auto argmin(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f = {},
            Filter const& filter = {}) {
  using namespace detail::tuples;
  return find_best<Seek::least, BestOf<BestTuples, Exec, Groups, Elements, F>>("unfray::argmin", exec, tuples, elements,
                                                                               f, filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleScore<Groups, Elements> F = detail::tuples::Itself,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
void argmin_into(Exec const& exec, detail::tuples::BestOf<BestTuples, Exec, Groups, Elements, F> const& out,
                 Groups const& tuples, Elements const& elements, F const& f = {}, Filter const& filter = {}) {
  using namespace detail::tuples;
  find_best_into<Seek::least>("unfray::argmin_into", exec, out, tuples, elements, f, filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleScore<Groups, Elements> F = detail::tuples::Itself,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
auto argmax(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f = {},
            Filter const& filter = {}) {
  using namespace detail::tuples;
  return find_best<Seek::greatest, BestOf<BestTuples, Exec, Groups, Elements, F>>("unfray::argmax", exec, tuples,
                                                                                  elements, f, filter);
}

template <ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleScore<Groups, Elements> F = detail::tuples::Itself,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
void argmax_into(Exec const& exec, detail::tuples::BestOf<BestTuples, Exec, Groups, Elements, F> const& out,
                 Groups const& tuples, Elements const& elements, F const& f = {}, Filter const& filter = {}) {
  using namespace detail::tuples;
  find_best_into<Seek::greatest>("unfray::argmax_into", exec, out, tuples, elements, f, filter);
}

}  // namespace unfray
