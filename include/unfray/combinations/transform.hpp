#pragma once

#include <concepts>
#include <type_traits>
#include <unfray/combinations/detail/each_tuple.hpp>
#include <unfray/combinations/tuple_function.hpp>
#include <unfray/core/allocation.hpp>

namespace unfray {

/// Gives a value that a View can hold.
template <class F, class Groups, class Elements>
concept TupleValue =
    TupleFunction<F, Groups, Elements> && std::copyable<detail::tuples::ResultOf<F, Groups, Elements>> &&
    std::is_trivially_destructible_v<detail::tuples::ResultOf<F, Groups, Elements>>;

/// Calls `f` once for each tuple, in no promised order and from many threads.
template <ExecutionSpace Exec, FixedTuplesFor<Exec> AnyTuples, SlotElementsFor<Exec, AnyTuples> Elements,
          TupleFunction<AnyTuples, Elements> F>
void for_each(Exec const& exec, AnyTuples const& tuples, Elements const& elements, F const& f) {
  using namespace detail::tuples;
  constexpr char const* call = "unfray::for_each";
  detail::Region const region(call);
  visit_tuples(call, "unfray::combinations::for_each", exec, plan_of(call, exec, tuples), elements, CallEach<F>{f});
}

/// The value of `f` for each tuple.
template <ExecutionSpace Exec, FixedTuplesFor<Exec> AnyTuples, SlotElementsFor<Exec, AnyTuples> Elements,
          TupleValue<AnyTuples, Elements> F>
auto transform(Exec const& exec, AnyTuples const& tuples, Elements const& elements, F const& f) {
  using namespace detail::tuples;
  using Out = detail::Array<ResultOf<F, AnyTuples, Elements>, Exec>;
  constexpr char const* call = "unfray::transform";
  detail::Region const region(call);
  auto const& plan = plan_of(call, exec, tuples);
  auto out = detail::allocate<Out>(call, "unfray::combinations::values", exec, plan.size());
  visit_tuples(call, "unfray::combinations::transform", exec, plan, elements, StoreEach<F, Out>{f, out});
  return out;
}

template <ExecutionSpace Exec, FixedTuplesFor<Exec> AnyTuples, SlotElementsFor<Exec, AnyTuples> Elements,
          TupleValue<AnyTuples, Elements> F,
          ValuesOutputFor<Exec, detail::tuples::ResultOf<F, AnyTuples, Elements>> Out>
void transform_into(Exec const& exec, Out const& out, AnyTuples const& tuples, Elements const& elements, F const& f) {
  using namespace detail::tuples;
  constexpr char const* call = "unfray::transform_into";
  detail::Region const region(call);
  auto const& plan = plan_of(call, exec, tuples);
  require_rows(call, "out", out.extent(0), plan.size());
  require_apart_from_inputs(call, plan, elements, detail::writes("out", out));
  visit_tuples(call, "unfray::combinations::transform", exec, plan, elements, StoreEach<F, Out>{f, out});
}

}  // namespace unfray
