#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/combinations/detail/arguments.hpp>
#include <unfray/combinations/detail/cursor.hpp>
#include <unfray/combinations/detail/tiling.hpp>

// A walk copies elements into scratch, its "stage", and hands a consumer the tuples in blocks. A block has one tuple in
// each of its lanes: the same tuple of several lists in short_walk.hpp, and neighbouring tuples of one list in
// long_walk.hpp. Both kinds have these members, and evaluate(f, block, lane) calls the user's function:
//
//   size(), max_size             the number of lanes, and a compile-time bound on it
//   list(lane), tuple(lane)      the numbers of the list, and of the tuple in the set
//   location(lane)               the tuple's indices and positions
//   element(slot, lane)          one of its elements
//   ticket(lane)                 a name for it, whose number rises from tuple to tuple within a group
namespace unfray::detail::tuples {

/// A number that names a tuple within its list. It is held in two parts, so that lanes need no 64-bit arithmetic.
struct Ticket {
  std::uint32_t high = 0;
  /// This value stands for no tuple.
  std::uint32_t low = UINT32_MAX;

  /// It leaves room in the low part to add a lane's number.
  UNFRAY_LANE_FUNCTION static Ticket of(std::int64_t number) {
    return {static_cast<std::uint32_t>(number >> 31), static_cast<std::uint32_t>(number & INT32_MAX)};
  }

  UNFRAY_LANE_FUNCTION bool exists() const { return low != UINT32_MAX; }
  UNFRAY_LANE_FUNCTION std::int64_t number() const { return (std::int64_t{high} << 31) + low; }
};

/// The tickets of one list. Their numbers are a tuple's indices packed together, or its rank if they do not fit.
template <class Pattern>
struct Tickets {
  static constexpr int n = Pattern::fixed_n;
  static constexpr int index_bits = 62 / n;

  Lengths<Pattern> starts;
  /// They may be left out for a list whose indices are known to fit.
  Lengths<Pattern> lengths = {};
  /// Added to the head of a packed ticket, for lanes that share their tickets.
  std::int64_t head_shift = 0;

  UNFRAY_LANE_FUNCTION bool are_packed() const {
    std::int64_t longest = 0;
    UNFRAY_UNROLL_SLOTS
    for (int source = 0; source < Pattern::sources; ++source) longest = Kokkos::max(longest, lengths[source]);
    return longest <= std::int64_t{1} << index_bits;
  }

  UNFRAY_LANE_FUNCTION static std::int64_t pack(auto const& tuple) {
    std::int64_t number = 0;
    UNFRAY_UNROLL_SLOTS
    for (int slot = 0; slot < n; ++slot) number = number << index_bits | tuple[slot];
    return number;
  }

  /// It means nothing if the ticket does not exist.
  UNFRAY_LANE_FUNCTION TupleLocation<n> location(Ticket ticket) const {
    std::int64_t const number = ticket.number();
    if (!are_packed() && ticket.exists()) return locate<Pattern>(unrank(Pattern{}, lengths, number), starts);
    Tuple<Pattern> tuple{};
    UNFRAY_UNROLL_SLOTS
    for (int slot = 0; slot < n; ++slot) {
      tuple[slot] = number >> (index_bits * (n - 1 - slot)) & ((std::int64_t{1} << index_bits) - 1);
    }
    tuple[0] += head_shift;
    return locate<Pattern>(tuple, starts);
  }
};

template <class AllElements, class Numbers>
struct StagedTypes;

template <class AllElements, int... Slot>
struct StagedTypes<AllElements, std::integer_sequence<int, Slot...>> {
  template <int Number>
  using Element = typename AllElements::template Element<Number>;
  static constexpr int bytes = (0 + ... + static_cast<int>(sizeof(Element<Slot>)));
  static constexpr bool are_plain = (std::is_trivially_destructible_v<Element<Slot>> && ...);
  static constexpr bool are_views = (AnyView<typename AllElements::template ElementsIn<Slot>> && ...);
  template <int Size>
  using Arrays = MixedArray<std::conditional_t<(Size > 0), LaneArray<Element<Slot>, std::max(Size, 1)>, char>...>;
};

/// What both walks read, and the sizes that follow from its types. A kernel keeps a State for each list of a chunk.
template <class TuningType, class PatternType, class AllElements, class State>
struct Walk {
  using Tuning = TuningType;
  using Pattern = PatternType;
  using Elements = AllElements;
  static constexpr int n = Pattern::fixed_n;
  static constexpr int sources = Pattern::sources;

  /// Besides its state, a list has a key and a place in a LengthOrder. A team joins its threads' states in the same
  /// array.
  static constexpr int list_bytes = sizeof(State) + sizeof(std::uint32_t) + sizeof(std::uint16_t);
  static constexpr int lists_per_chunk = std::clamp(Tuning::list_bytes / list_bytes, 1, Tuning::lists_per_chunk);
  static constexpr int team_size = std::min<int>(std::bit_floor(unsigned{lists_per_chunk}), Tuning::team_size);

  /// Slots that draw the same elements from the same list share one array in the stage.
  static constexpr int staged_slots = sources == 1 && Elements::count == 1 ? 1 : n;
  using Staged = StagedTypes<Elements, Upto<staged_slots>>;
  /// What the rest of the scratch leaves, less an allowance for alignment.
  static constexpr int stage_bytes = std::min(
      Tuning::scratch_bytes - lists_per_chunk * list_bytes - Tuning::counter_bytes - 256, Tuning::max_stage_bytes);
  static constexpr int stage_room = stage_bytes / Staged::bytes - lane_array_padding;
  /// Nothing destroys what is staged, so an element that owns something, such as a subview, is fetched for each tuple.
  static constexpr bool can_stage = Staged::are_plain && stage_room >= team_size;
  static constexpr int capacity = can_stage ? stage_room : 0;
  using Stage = typename Staged::template Arrays<capacity>;

  static constexpr bool fits_lanes = capacity >= team_size * Tuning::lanes && sizeof(State) <= Tuning::max_lane_bytes &&
                                     Staged::bytes <= Tuning::max_lane_element_bytes;
  static constexpr int lanes = fits_lanes ? Tuning::lanes : 1;

  TupleSet<Pattern> set;
  Elements elements;
  Tiling tiling;

  template <int Slot, class AnyStage>
  UNFRAY_LANE_FUNCTION static auto& staged(AnyStage& stage) {
    return item<(staged_slots == 1 ? 0 : Slot)>(stage);
  }
};

template <class AnyPlan, class Elements, class State>
using WalkOf = Walk<typename AnyPlan::Tuning, typename AnyPlan::Pattern, SlotsOf<Elements>, State>;

/// The mean number of elements in a list of the first source, rounded up.
template <class AnyPlan>
std::int64_t mean_length(AnyPlan const& plan) {
  return divide_up(plan.totals.heads(), std::max<std::int64_t>(plan.set.list_count, 1));
}

/// Checks the elements. The costs are those of tiling_of.
template <class State, class AnyPlan, class Elements>
WalkOf<AnyPlan, Elements, State> make_walk(std::string_view call, AnyPlan const& plan, Elements const& elements,
                                           std::int64_t wanted_cost = 0, std::int64_t least_cost = 0) {
  using Result = WalkOf<AnyPlan, Elements, State>;
  std::int64_t const staged = std::min<std::int64_t>(mean_length(plan), Result::capacity);
  wanted_cost = std::max(wanted_cost, staged * AnyPlan::Tuning::tuples_per_staged_element);
  Result walk{plan.set, SlotTraits<Elements>::wrap(elements), tiling_of(call, plan, wanted_cost, least_cost)};
  for_each_constant(Upto<Result::n>{}, [&](auto slot) {
    constexpr int number = decltype(slot)::value;
    std::int64_t const reach = plan.totals.checks[source_of<typename AnyPlan::Pattern>(number)].reach;
    require_elements_reach(call, walk.elements.template of<number>(), reach);
  });
  return walk;
}

}  // namespace unfray::detail::tuples
