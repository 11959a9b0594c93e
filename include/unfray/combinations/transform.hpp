#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/combinations/walk.hpp>
#include <unfray/core/allocation.hpp>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/core/vector/lanes.hpp>

// The consumers that treat each tuple on its own.
namespace unfray {
namespace detail::tuples {

/// As for_each_lane, for a body that may be repeated: the last vector overlaps the one before, and leaves no remainder.
template <int MaxCount, class Body>
UNFRAY_LANE_FUNCTION void cover_lanes(Lane count, Body const& body) {
  if constexpr (constexpr int width = MaxCount < 16 ? MaxCount : 16; width < 4) {
    for_each_lane_in_turn(0, count, body);
  } else if (count < width) {
    cover_lanes<width / 2>(count, body);
  } else {
    for (Lane first = 0; first < count; first += width) run_lanes<width>(Kokkos::min(first, count - width), body);
  }
}

template <class F>
struct CallEach : ConsumerDefaults {
  static constexpr bool has_answers = false;
  static constexpr bool scatters = true;
  static constexpr bool prefers_order = true;
  F f;

  // A plain loop, since the function is called for what it writes.
  template <class Block, class States>
  UNFRAY_LANE_FUNCTION void visit(Block const& block, States& /*states*/) const {
    if constexpr (Block::one_list) {
      for (Lane lane = 0; lane < block.size(); ++lane) evaluate(f, block, lane);
    } else {
      for_each_lane_in_turn(0, block.size(), [&](Lane lane) { evaluate(f, block, lane); });
    }
  }
};

template <class F, class Out>
struct StoreEach : ConsumerDefaults {
  static constexpr bool has_answers = false;
  static constexpr bool scatters = true;
  F f;
  Out out;

  KOKKOS_FUNCTION void foresee(Foresight& foresight, Range /*answers*/, Range tuples) const {
    foresight.add(out, tuples);
  }

  // A read would fault twice on fresh memory.
  KOKKOS_FUNCTION void warm([[maybe_unused]] Range tuples) const {
    using Value = typename Out::value_type;
    if constexpr (std::is_default_constructible_v<Value> && sizeof(Value) <= cache_line_bytes) {
      for (; tuples.size() > 0; tuples.first += cache_line_bytes / sizeof(Value)) out(tuples.first) = Value{};
    }
  }

  template <class Block, class States>
  UNFRAY_LANE_FUNCTION void visit(Block const& block, States& /*states*/) const {
    using Value = typename Out::value_type;
    auto const value = [&](Lane lane) { return static_cast<Value>(evaluate(f, block, lane)); };
    if constexpr (Block::one_list) {
      cover_lanes<Block::max_size>(block.size(), [&](Lane lane) { out(block.tuple(lane)) = value(lane); });
    } else {
      // Scattered stores would keep the function from running as vector code.
      Columns<Value, Block::max_size> values;
      for_each_lane<Block::max_size>(block.size(), [&](Lane lane) { values.set(lane, value(lane)); });
      for_each_lane_in_turn(0, block.size(), [&](Lane lane) { out(block.tuple(lane)) = values.get(lane); });
    }
  }
};

template <class Exec, class Out, class Plan, class Elements, class F>
void store_each(std::string_view call, Exec const& exec, Out const& out, Plan const& plan, Elements const& elements,
                F const& f) {
  Walk<Exec, Plan, Elements, StoreEach<F, Out>>(call, exec, plan, elements, {{}, f, out})
      .run("unfray::combinations::transform");
}

}  // namespace detail::tuples

/// Gives a value that a View can hold.
template <class F, class Groups, class Elements>
concept TupleValue =
    TupleFunction<F, Groups, Elements> && std::copyable<detail::tuples::ResultOf<F, Groups, Elements>> &&
    std::is_trivially_destructible_v<detail::tuples::ResultOf<F, Groups, Elements>>;

/// Calls `f` once for each tuple, in no promised order and from many threads.
template <ExecutionSpace Exec, FixedTuplesFor<Exec> Plan, SlotElementsFor<Exec, Plan> Elements,
          TupleFunction<Plan, Elements> F>
void for_each(Exec const& exec, Plan const& tuples, Elements const& elements, F const& f) {
  constexpr char const* call = "unfray::for_each";
  detail::Region const region(call);
  detail::tuples::Walk<Exec, Plan, Elements, detail::tuples::CallEach<F>>(call, exec, tuples, elements, {{}, f})
      .run("unfray::combinations::for_each");
}

/// The value of `f` for each tuple.
template <ExecutionSpace Exec, FixedTuplesFor<Exec> Plan, SlotElementsFor<Exec, Plan> Elements,
          TupleValue<Plan, Elements> F>
auto transform(Exec const& exec, Plan const& tuples, Elements const& elements, F const& f) {
  using Out = detail::Array<detail::tuples::ResultOf<F, Plan, Elements>, Exec>;
  constexpr char const* call = "unfray::transform";
  detail::Region const region(call);
  auto out = detail::allocate<Out>(call, "unfray::combinations::values", exec, tuples.size());
  detail::tuples::store_each(call, exec, out, tuples, elements, f);
  return out;
}

template <ExecutionSpace Exec, FixedTuplesFor<Exec> Plan, SlotElementsFor<Exec, Plan> Elements,
          TupleValue<Plan, Elements> F, ValuesOutputFor<Exec, detail::tuples::ResultOf<F, Plan, Elements>> Out>
void transform_into(Exec const& exec, Out const& out, Plan const& tuples, Elements const& elements, F const& f) {
  constexpr char const* call = "unfray::transform_into";
  detail::Region const region(call);
  detail::tuples::require_rows(call, "out", out.extent(0), tuples.size());
  detail::tuples::require_apart(call, "out", tuples, out);
  detail::tuples::store_each(call, exec, out, tuples, elements, f);
}

}  // namespace unfray
