#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/detail/select_tuples.hpp>
#include <unfray/combinations/selection.hpp>
#include <unfray/combinations/where.hpp>

namespace unfray {

struct detail::tuples::SelectionAccess {
  template <class Exec, class Space, class AnyTuples, class Elements, class Predicate, class Filter>
  static void select(char const* call, Exec const& exec, Selection<Space>& out, AnyTuples const& tuples,
                     Elements const& elements, Predicate const& predicate, Filter const& filter) {
    Region const region(call);
    auto const& plan = plan_of(call, exec, tuples);
    require_apart_from_inputs(call, plan, elements, writes("out", out));
    auto const clear = [&] {
      out.indices = out.positions = {};
      out.storage_.offset_count = 0;
    };
    auto const make_room = [&](StoreLocations<Space>& store, std::int64_t rows) {
      reserve_rows(call, exec, out.storage_.tables, rows, plan.n());
      store.tables = out.storage_.tables;
    };
    Kokkos::pair<std::int64_t, std::int64_t> const rows(
        0, select_tuples(call, exec, plan, elements, filter, predicate_of(predicate), out.storage_.offsets,
                         StoreLocations<Space>{}, clear, make_room));
    out.indices = Kokkos::subview(out.storage_.tables.indices, rows, Kokkos::ALL);
    out.positions = Kokkos::subview(out.storage_.tables.positions, rows, Kokkos::ALL);
    out.storage_.offset_count = plan.set.list_count + 1;
  }
};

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
  detail::tuples::SelectionAccess::select<Exec, typename Exec::memory_space>("unfray::select", exec, out, tuples,
                                                                             elements, predicate, filter);
  return out;
}

/// The same into `out`, which keeps its buffers and allocates only to grow. If it cannot, it is left empty.
template <ExecutionSpace Exec, int N, FixedTuplesFor<Exec> AnyTuples, SlotElementsFor<Exec, AnyTuples> Elements,
          TupleChoice<AnyTuples, Elements> Predicate = detail::tuples::Itself,
          TupleFilter<AnyTuples, Elements> Filter = detail::tuples::Everywhere>
  requires(N == detail::tuples::run_time_n || N == detail::tuples::fixed_n_of<AnyTuples>)
void select_into(Exec const& exec, Selection<typename Exec::memory_space, N>& out, AnyTuples const& tuples,
                 Elements const& elements, Predicate const& predicate = {}, Filter const& filter = {}) {
  detail::tuples::SelectionAccess::select<Exec, typename Exec::memory_space>("unfray::select_into", exec, out, tuples,
                                                                             elements, predicate, filter);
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
