#pragma once

#include <concepts>
#include <type_traits>
#include <unfray/combinations/detail/each_tuple.hpp>
#include <unfray/combinations/detail/select_tuples.hpp>
#include <unfray/combinations/where.hpp>
#include <unfray/core/allocation.hpp>
#include <unfray/lists/jagged.hpp>

namespace unfray {

/// Gives a value that a View can hold.
template <class F, class Groups, class Elements>
concept TupleValue =
    TupleFunction<F, Groups, Elements> && std::copyable<detail::tuples::ResultOf<F, Groups, Elements>> &&
    std::is_trivially_destructible_v<detail::tuples::ResultOf<F, Groups, Elements>>;

/// Calls `f` once for each tuple that passes the filter, in no promised order and from many threads.
template <ExecutionSpace Exec, FixedTuplesFor<Exec> AnyTuples, SlotElementsFor<Exec, AnyTuples> Elements,
          TupleFunction<AnyTuples, Elements> F, TupleFilter<AnyTuples, Elements> Filter = detail::tuples::Everywhere>
  requires(!detail::tuples::IsWhere<F>)
void for_each(Exec const& exec, AnyTuples const& tuples, Elements const& elements, F const& f,
              Filter const& filter = {}) {
  using namespace detail::tuples;
  constexpr char const* call = "unfray::for_each";
  detail::Region const region(call);
  visit_tuples(call, "unfray::combinations::for_each", exec, plan_of(call, exec, tuples), elements,
               CallEach<F, Filter>{f, filter});
}

/// The value of `f` for each tuple, as a View. With a filter, those for the tuples that pass, as a Jagged.
template <ExecutionSpace Exec, FixedTuplesFor<Exec> AnyTuples, SlotElementsFor<Exec, AnyTuples> Elements,
          TupleValue<AnyTuples, Elements> F = detail::tuples::Itself,
          TupleFilter<AnyTuples, Elements> Filter = detail::tuples::Everywhere>
auto transform(Exec const& exec, AnyTuples const& tuples, Elements const& elements, F const& f = {},
               [[maybe_unused]] Filter const& filter = {}) {
  using namespace detail::tuples;
  using Value = ResultOf<F, AnyTuples, Elements>;
  constexpr char const* call = "unfray::transform";
  if constexpr (IsWhere<F> || IsWhere<Filter>) {
    Jagged<Value, typename Exec::memory_space> out;
    transform_passing(call, exec, storage_of(out), tuples, elements, f, filter_among(f, filter).predicate);
    return out;
  } else {
    using Out = detail::Array<Value, Exec>;
    detail::Region const region(call);
    auto const& plan = plan_of(call, exec, tuples);
    auto out = detail::allocate<Out>(call, "unfray::combinations::values", exec, plan.size());
    visit_tuples(call, "unfray::combinations::transform", exec, plan, elements, StoreEach<F, Out>{f, out});
    return out;
  }
}

template <ExecutionSpace Exec, FixedTuplesFor<Exec> AnyTuples, SlotElementsFor<Exec, AnyTuples> Elements,
          TupleValue<AnyTuples, Elements> F = detail::tuples::Itself,
          ValuesOutputFor<Exec, detail::tuples::ResultOf<F, AnyTuples, Elements>> Out>
  requires(!detail::tuples::IsWhere<F>)
void transform_into(Exec const& exec, Out const& out, AnyTuples const& tuples, Elements const& elements,
                    F const& f = {}) {
  using namespace detail::tuples;
  constexpr char const* call = "unfray::transform_into";
  detail::Region const region(call);
  auto const& plan = plan_of(call, exec, tuples);
  require_rows(call, "out", out.extent(0), plan.size());
  require_apart_from_inputs(call, plan, elements, detail::writes("out", out));
  visit_tuples(call, "unfray::combinations::transform", exec, plan, elements, StoreEach<F, Out>{f, out});
}

/// With a filter, `out` keeps its buffers and allocates only to grow. If it cannot, it is left empty.
template <ExecutionSpace Exec, FixedTuplesFor<Exec> AnyTuples, SlotElementsFor<Exec, AnyTuples> Elements,
          TupleValue<AnyTuples, Elements> F, TupleFilter<AnyTuples, Elements> Filter = detail::tuples::Everywhere>
  requires(detail::tuples::IsWhere<F> || detail::tuples::IsWhere<Filter>)
void transform_into(Exec const& exec,
                    Jagged<detail::tuples::ResultOf<F, AnyTuples, Elements>, typename Exec::memory_space>& out,
                    AnyTuples const& tuples, Elements const& elements, F const& f, Filter const& filter = {}) {
  using namespace detail::tuples;
  transform_passing("unfray::transform_into", exec, storage_of(out), tuples, elements, f,
                    filter_among(f, filter).predicate);
}

}  // namespace unfray
