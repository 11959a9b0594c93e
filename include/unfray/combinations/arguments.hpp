#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/combinations/bundle.hpp>
#include <unfray/combinations/tuples.hpp>
#include <unfray/core/overlap.hpp>
#include <unfray/lists/elements.hpp>

// What a consumer is given besides the tuples: their elements, a function of them, and perhaps a filter.
namespace unfray {

/// Which tuple a function is looking at. It is valid only during that call.
class Context {
 public:
  std::int64_t list;
  /// The tuple's number in its set, which is its row in indices and its entry in transform.
  std::int64_t tuple;

  KOKKOS_FUNCTION Context(std::int64_t own_list, std::int64_t own_tuple, std::int64_t const* indices,
                          std::int64_t const* positions)
      : list(own_list), tuple(own_tuple), indices_(indices), positions_(positions) {}

  /// Where a slot's element is, counted from the start of its list, or of the content.
  KOKKOS_FUNCTION std::int64_t index(int slot) const { return indices_[slot]; }
  KOKKOS_FUNCTION std::int64_t position(int slot) const { return positions_[slot]; }

 private:
  std::int64_t const* indices_;
  std::int64_t const* positions_;
};

template <class... Elements>
struct PerSlot {
  static constexpr int count = sizeof...(Elements);
  detail::tuples::Bundle<Elements...> slots;
};

/// Other elements for each slot of a tuple.
template <class... Elements>
PerSlot<std::decay_t<Elements>...> per_slot(Elements const&... elements) {
  return {{{elements}...}};
}

template <class Predicate>
struct Where {
  Predicate predicate;
};

/// Leaves out the tuples for which the predicate is false. The consumer's function is not called for them.
template <class Predicate>
Where<Predicate> where(Predicate const& predicate) {
  return {predicate};
}

namespace detail::tuples {

/// The filter that keeps every tuple.
struct Everywhere {};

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

/// Elements as a PerSlot, in which a single entry serves every slot.
template <class Elements>
using SlotsOf = typename SlotTraits<Elements>::type;

template <int Slot, class AllElements>
UNFRAY_LANE_FUNCTION auto const& elements_of(AllElements const& elements) {
  return item<(AllElements::count == 1 ? 0 : Slot)>(elements.slots);
}

template <int Slot, class AllElements>
using ElementsIn = ItemOf<(AllElements::count == 1 ? 0 : Slot), decltype(AllElements::slots)>;

template <int Slot, class AllElements>
using ElementIn = ElementOf<ElementsIn<Slot, AllElements>>;

template <class F, class AllElements, class Numbers>
struct Signature;

template <class F, class AllElements, int... Slot>
struct Signature<F, AllElements, std::integer_sequence<int, Slot...>> {
  using Plain = std::invoke_result<F const&, ElementIn<Slot, AllElements> const&...>;
  using WithContext = std::invoke_result<F const&, Context const&, ElementIn<Slot, AllElements> const&...>;
  /// Has no member `type` if neither call is valid.
  using Result = std::conditional_t<requires { typename Plain::type; }, Plain, WithContext>;
};

template <class F, class Groups, class Elements>
using ResultOf = std::remove_cvref_t<typename Signature<F, SlotsOf<Elements>, Upto<fixed_n_of<Groups>>>::Result::type>;

template <class F, class Block, class... Element>
UNFRAY_LANE_FUNCTION auto invoke_on(F const& f, [[maybe_unused]] Block const& block, [[maybe_unused]] Lane lane,
                                    Element const&... elements) {
  if constexpr (std::is_invocable_v<F const&, Element const&...>) {
    return f(elements...);
  } else {
    auto const place = block.place(lane);
    Context const context(block.list(lane), block.tuple(lane), place.indices.items, place.positions.items);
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

template <class Plan, class AllElements, int... Slot>
void require_elements(std::string_view call, Plan const& plan, AllElements const& elements,
                      std::integer_sequence<int, Slot...> /*slots*/) {
  (require_elements_reach(call, elements_of<Slot>(elements), plan.survey().checks[Plan::Set::source_of(Slot)].reach),
   ...);
}

/// `name` is a View of the caller's that must have a row for each of `rows` things.
inline void require_rows(std::string_view call, char const* name, std::size_t extent, std::int64_t rows) {
  if (static_cast<std::int64_t>(extent) >= rows) return;
  fail(call, {name, " is too short: it must have at least ", rows, " entries, but has ", extent});
}

/// Writing over the lists or the plan would send later tiles out of bounds.
template <class Plan, class Out>
void require_apart(std::string_view call, char const* name, Plan const& plan, Out const& out) {
  bool const overlaps =
      spans_overlap(plan.set().offsets, out) || plan.set().lists_overlap(out, Upto<Plan::Set::sources>{});
  if (overlaps) fail(call, {name, " must not share memory with the lists or their plan"});
}

template <class Table>
void require_table(std::string_view call, char const* name, Table const& table, std::int64_t rows, int n) {
  require_rows(call, name, table.extent(0), rows);
  if (rows == 0 || table.extent(1) >= static_cast<std::size_t>(n)) return;
  fail(call, {name, " is too narrow: it must have a column for each of ", n, " slots, but has ", table.extent(1)});
}

}  // namespace detail::tuples

/// Elements for every slot of the tuples, or per_slot with one entry a slot.
template <class T, class Exec, class Groups>
concept SlotElementsFor = detail::tuples::SlotTraits<T>::template fits<Exec, detail::tuples::fixed_n_of<Groups>>;

/// Takes one element a slot, with or without a Context before them.
template <class F, class Groups, class Elements>
concept TupleFunction = std::is_object_v<F> && requires { typename detail::tuples::ResultOf<F, Groups, Elements>; };

template <class F, class Groups, class Elements>
concept TuplePredicate =
    TupleFunction<F, Groups, Elements> && std::is_constructible_v<bool, detail::tuples::ResultOf<F, Groups, Elements>>;

/// The result of where(predicate), or the default that keeps every tuple.
template <class T, class Groups, class Elements>
concept TupleFilter =
    std::same_as<T, detail::tuples::Everywhere> || TuplePredicate<decltype(T::predicate), Groups, Elements>;

/// A rank-one View that kernels on `Exec` can write a Value into.
template <class T, class Exec, class Value>
concept ValuesOutputFor = RankOneView<T> && WritableView<T> && ReachableFrom<T, Exec> &&
                          std::is_constructible_v<typename T::value_type, Value>;

}  // namespace unfray
