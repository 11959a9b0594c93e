#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/combinations/detail/plan.hpp>
#include <unfray/core/overlap.hpp>
#include <unfray/core/team/lane_array.hpp>
#include <unfray/lists/context.hpp>
#include <unfray/lists/elements.hpp>

// What a consumer is given besides the tuples: their elements, functions of them, and outputs.
namespace unfray::detail::tuples {

/// Elements for each slot. A single entry serves every slot.
template <class... Elements>
struct PerSlot {
  static constexpr int count = sizeof...(Elements);
  MixedArray<Elements...> slots;

  template <int Slot>
  using ElementsIn = ItemOf<(count == 1 ? 0 : Slot), MixedArray<Elements...>>;
  template <int Slot>
  using Element = ElementOf<ElementsIn<Slot>>;

  template <int Slot>
  UNFRAY_LANE_FUNCTION ElementsIn<Slot> const& of() const {
    return item<(count == 1 ? 0 : Slot)>(slots);
  }

  template <int Slot>
  UNFRAY_LANE_FUNCTION Element<Slot> fetch(std::int64_t list, std::int64_t position) const {
    return element_at(of<Slot>(), list, position);
  }

  void for_each_view(auto const& visit) const {
    for_each_constant(Upto<count>{}, [&](auto slot) { visit(of<decltype(slot)::value>()); });
  }
};

template <class Elements>
struct SlotTraits {
  using type = PerSlot<Elements>;
  template <class Exec, int N>
  static constexpr bool fits = ElementsFor<Elements, Exec>;
  static type wrap(Elements const& elements) { return {{{elements}}}; }
};

template <class... Elements>
struct SlotTraits<PerSlot<Elements...>> {
  using type = PerSlot<Elements...>;
  template <class Exec, int N>
  static constexpr bool fits = sizeof...(Elements) == N && (ElementsFor<Elements, Exec> && ...);
  static type wrap(type const& elements) { return elements; }
};

template <class Elements>
using SlotsOf = typename SlotTraits<Elements>::type;

/// Throws unless the elements of each of N slots have reach(slot) entries.
template <int N, class Elements, class Reach>
SlotsOf<Elements> checked_slots(std::string_view call, Elements const& elements, Reach const& reach) {
  SlotsOf<Elements> slots = SlotTraits<Elements>::wrap(elements);
  for_each_constant(Upto<N>{}, [&](auto slot) {
    require_elements_reach(call, slots.template of<decltype(slot)::value>(), reach(decltype(slot)::value));
  });
  return slots;
}

/// The function of a call that names none.
struct Itself {
  template <class Element>
  UNFRAY_LANE_FUNCTION Element const& operator()(Element const& element) const {
    return element;  // NOLINT(bugprone-return-const-ref-from-parameter): a large element is not copied
  }
};

/// What where(predicate) gives. In a call that names no function it is passed as `f`, and so must serve as Itself too.
template <class Predicate>
struct Where : Itself {
  Predicate predicate;
};

/// The filter that keeps every tuple.
struct Everywhere {};

template <class Predicate>
Predicate const& predicate_of(Predicate const& predicate) {
  return predicate;  // NOLINT(bugprone-return-const-ref-from-parameter): it is the argument of a public call
}

template <class Predicate>
Predicate const& predicate_of(Where<Predicate> const& filter) {
  return filter.predicate;
}

template <class T>
using PredicateOf = std::remove_cvref_t<decltype(predicate_of(std::declval<T const&>()))>;

template <class T>
concept IsWhere = !std::is_same_v<PredicateOf<T>, T>;

/// The filter of a call, which is either of its last two arguments.
template <class F, class Filter>
auto const& filter_among([[maybe_unused]] F const& f, [[maybe_unused]] Filter const& filter) {
  if constexpr (IsWhere<F>) {
    static_assert(std::is_same_v<Filter, Everywhere>, "a call takes one where: join the predicates in it");
    return f;
  } else {
    return filter;
  }
}

template <class F, class AllElements, class Numbers>
struct CallResult;

template <class F, class AllElements, int... Slot>
struct CallResult<F, AllElements, std::integer_sequence<int, Slot...>> {
  using Plain = std::invoke_result<F const&, typename AllElements::template Element<Slot> const&...>;
  using WithContext =
      std::invoke_result<F const&, Context const&, typename AllElements::template Element<Slot> const&...>;
  /// Has no member `type` if neither call is valid.
  using Result = std::conditional_t<requires { typename Plain::type; }, Plain, WithContext>;
};

/// Where a tuple's elements are.
template <int N>
struct TupleLocation {
  Slots<std::int64_t, N> indices;
  Slots<std::int64_t, N> positions;
};

template <class Pattern, class Indices>
UNFRAY_LANE_FUNCTION TupleLocation<Pattern::fixed_n> locate(Indices const& indices, Lengths<Pattern> const& starts) {
  TupleLocation<Pattern::fixed_n> location{};
  for_each_constant(Upto<Pattern::fixed_n>{}, [&](auto slot) {
    constexpr int number = decltype(slot)::value;
    location.indices[number] = indices[number];
    location.positions[number] = starts[source_of<Pattern>(number)] + indices[number];
  });
  return location;
}

/// Writes out.indices(row..., slot) and out.positions(row..., slot), or with no branch -1 for a tuple that is missing.
template <class Out, int N, class... Row>
UNFRAY_LANE_FUNCTION void store_location(Out const& out, TupleLocation<N> const& location, bool is_missing,
                                         Row... row) {
  std::int64_t const missing = -std::int64_t{is_missing};
  // Addresses come first, since for all the compiler knows a store could change the Views' strides.
  Slots<std::int64_t*, N> indices;
  Slots<std::int64_t*, N> positions;
  UNFRAY_UNROLL_SLOTS
  for (int slot = 0; slot < N; ++slot) {
    indices[slot] = &out.indices(row..., slot);
    positions[slot] = &out.positions(row..., slot);
  }
  UNFRAY_UNROLL_SLOTS
  for (int slot = 0; slot < N; ++slot) *indices[slot] = location.indices[slot] | missing;
  UNFRAY_UNROLL_SLOTS
  for (int slot = 0; slot < N; ++slot) *positions[slot] = location.positions[slot] | missing;
  keep_loop_scalar();
}

template <class F, class Block, class... Element>
UNFRAY_LANE_FUNCTION auto invoke_on(F const& f, [[maybe_unused]] Block const& block, [[maybe_unused]] Lane lane,
                                    Element const&... elements) {
  if constexpr (std::is_invocable_v<F const&, Element const&...>) {
    return f(elements...);
  } else {
    auto const location = block.location(lane);
    Context const context(block.list(lane), block.tuple(lane), location.indices.items, location.positions.items);
    return f(context, elements...);
  }
}

template <class F, class Block, int... Slot>
UNFRAY_LANE_FUNCTION auto evaluate(F const& f, Block const& block, Lane lane,
                                   std::integer_sequence<int, Slot...> /*slots*/) {
  return invoke_on(f, block, lane, block.element(Constant<Slot>{}, lane)...);
}

/// The user's function of the tuple in one lane of a block.
template <class F, class Block>
UNFRAY_LANE_FUNCTION auto evaluate(F const& f, Block const& block, Lane lane) {
  return evaluate(f, block, lane, Upto<Block::n>{});
}

template <class F, class Block, int... Slot>
constexpr bool takes_context_in(std::integer_sequence<int, Slot...> /*slots*/) {
  return !std::is_invocable_v<
      F const&, std::remove_cvref_t<decltype(std::declval<Block const&>().element(Constant<Slot>{}, 0))> const&...>;
}

/// Whether a function or a filter is given a Context for the tuples of such a block.
template <class F, class Block>
inline constexpr bool takes_context = takes_context_in<F, Block>(Upto<Block::n>{});
template <class Predicate, class Block>
inline constexpr bool takes_context<Where<Predicate>, Block> = takes_context<Predicate, Block>;
template <class Block>
inline constexpr bool takes_context<Everywhere, Block> = false;

/// `name` is a View of the caller's that must have a row for each of `rows` things.
inline void require_rows(std::string_view call, char const* name, std::size_t extent, std::int64_t rows) {
  if (static_cast<std::int64_t>(extent) >= rows) return;
  fail(call, {name, " is too short: it must have at least ", rows, " entries, but has ", extent});
}

template <class Table>
void require_table(std::string_view call, char const* name, Table const& table, std::int64_t rows, int n) {
  require_rows(call, name, table.extent(0), rows);
  if (rows == 0 || table.extent(1) >= static_cast<std::size_t>(n)) return;
  fail(call, {name, " is too narrow: it must have a column for each of ", n, " slots, but has ", table.extent(1)});
}

/// Every call that writes to the caller's memory passes its outputs, as writes(name, view), through here.
template <class AnySet, class Elements, class... Outputs>
void require_apart_from_inputs(std::string_view call, AnySet const& set, Elements const& elements,
                               Outputs const&... outputs) {
  require_apart(call, outputs..., reads("the lists or their plan", set), reads("elements", elements));
}

}  // namespace unfray::detail::tuples
