#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/detail/select_tuples.hpp>
#include <unfray/combinations/selection.hpp>
#include <unfray/combinations/where.hpp>

namespace unfray {

/// A predicate of the tuples, with or without `where` around it.
template <class T, class Groups, class Elements>
concept TupleChoice = TuplePredicate<detail::tuples::PredicateOf<T>, Groups, Elements>;

/// Stores the tuples that pass the filter, and then the predicate. They are asked more than once about a tuple.
template <ExecutionSpace Exec, FixedTuplesFor<Exec> AnyTuples, SlotElementsFor<Exec, AnyTuples> Elements,
          TupleChoice<AnyTuples, Elements> Predicate = detail::tuples::Itself,
          TupleFilter<AnyTuples, Elements> Filter = detail::tuples::Everywhere>
auto select(Exec const& exec, AnyTuples const& tuples, Elements const& elements, Predicate const& predicate = {},
            Filter const& filter = {}) {
  Selection<typename Exec::memory_space, detail::tuples::fixed_n_of<AnyTuples>> out;
  detail::tuples::select_passing("unfray::select", exec, out, tuples, elements, predicate, filter);
  return out;
}

/// The same into `out`, which keeps its buffers and allocates only to grow. If it cannot, it is left empty.
template <ExecutionSpace Exec, int N, FixedTuplesFor<Exec> AnyTuples, SlotElementsFor<Exec, AnyTuples> Elements,
          TupleChoice<AnyTuples, Elements> Predicate = detail::tuples::Itself,
          TupleFilter<AnyTuples, Elements> Filter = detail::tuples::Everywhere>
  requires(N == detail::tuples::run_time_n || N == detail::tuples::fixed_n_of<AnyTuples>)
void select_into(Exec const& exec, Selection<typename Exec::memory_space, N>& out, AnyTuples const& tuples,
                 Elements const& elements, Predicate const& predicate = {}, Filter const& filter = {}) {
  detail::tuples::select_passing("unfray::select_into", exec, out, tuples, elements, predicate, filter);
}

/// The indices, or the positions, of the tuples that pass: one table of their Selection.
template <ExecutionSpace Exec, FixedTuplesFor<Exec> AnyTuples, SlotElementsFor<Exec, AnyTuples> Elements,
          TuplePredicate<AnyTuples, Elements> Predicate>
auto indices(Exec const& exec, AnyTuples const& tuples, Elements const& elements,
             detail::tuples::Where<Predicate> const& filter) {
  return unfray::select(exec, tuples, elements, filter).indices;
}

template <ExecutionSpace Exec, FixedTuplesFor<Exec> AnyTuples, SlotElementsFor<Exec, AnyTuples> Elements,
          TuplePredicate<AnyTuples, Elements> Predicate>
auto positions(Exec const& exec, AnyTuples const& tuples, Elements const& elements,
               detail::tuples::Where<Predicate> const& filter) {
  return unfray::select(exec, tuples, elements, filter).positions;
}

}  // namespace unfray
