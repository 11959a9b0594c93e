#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/extremes.hpp>

namespace unfray {

/// The best K tuples of each list, the best first: values(list, rank), indices(list, rank, slot) and
/// positions(list, rank, slot). Ranks from counts(list) on hold the identity of Extremes, and -1.
template <class T, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
struct RankedTuples {
  Kokkos::View<std::int64_t*, MemorySpace> counts;
  Kokkos::View<T**, MemorySpace> values;
  Kokkos::View<std::int64_t***, MemorySpace> indices;
  Kokkos::View<std::int64_t***, MemorySpace> positions;
};

/// For more, sort the result of transform.
template <int K>
concept RankCount = K >= 1 && K <= 64;

// Of equal scores the earlier tuple comes first, and NaN is left out. The _into forms write into an earlier result.

template <int K, ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleScore<Groups, Elements> F = detail::tuples::Itself,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
  requires RankCount<K>
auto smallest(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f = {},
              Filter const& filter = {}) {
  using namespace detail::tuples;
  return find_best<Seek::least, BestOf<RankedTuples, Exec, Groups, Elements, F>, K>("unfray::smallest", exec, tuples,
                                                                                    elements, f, filter);
}

template <int K, ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleScore<Groups, Elements> F = detail::tuples::Itself,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
  requires RankCount<K>
void smallest_into(Exec const& exec, detail::tuples::BestOf<RankedTuples, Exec, Groups, Elements, F> const& out,
                   Groups const& tuples, Elements const& elements, F const& f = {}, Filter const& filter = {}) {
  using namespace detail::tuples;
  find_best_into<Seek::least, K>("unfray::smallest_into", exec, out, tuples, elements, f, filter);
}

template <int K, ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleScore<Groups, Elements> F = detail::tuples::Itself,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
  requires RankCount<K>
auto largest(Exec const& exec, Groups const& tuples, Elements const& elements, F const& f = {},
             Filter const& filter = {}) {
  using namespace detail::tuples;
  return find_best<Seek::greatest, BestOf<RankedTuples, Exec, Groups, Elements, F>, K>("unfray::largest", exec, tuples,
                                                                                       elements, f, filter);
}

template <int K, ExecutionSpace Exec, TupleGroupsFor<Exec> Groups, SlotElementsFor<Exec, Groups> Elements,
          TupleScore<Groups, Elements> F = detail::tuples::Itself,
          TupleFilter<Groups, Elements> Filter = detail::tuples::Everywhere>
  requires RankCount<K>
void largest_into(Exec const& exec, detail::tuples::BestOf<RankedTuples, Exec, Groups, Elements, F> const& out,
                  Groups const& tuples, Elements const& elements, F const& f = {}, Filter const& filter = {}) {
  using namespace detail::tuples;
  find_best_into<Seek::greatest, K>("unfray::largest_into", exec, out, tuples, elements, f, filter);
}

}  // namespace unfray
