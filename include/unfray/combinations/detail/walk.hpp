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
//   is_run                       whether the lanes' tuples are neighbours in the set
//   list(lane), tuple(lane)      the numbers of the list, and of the tuple in the set
//   location(lane)               the tuple's indices and positions
//   element(slot, lane)          one of its elements
//   ticket(lane)                 a number by which it is found again, which rises from tuple to tuple in a list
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

/// The tickets of one list. They hold a tuple's indices, the first half in `high`, or its rank if those do not fit.
template <class Pattern>
struct Tickets {
  static constexpr int n = Pattern::fixed_n;
  static constexpr int index_bits = 31 / (n - n / 2);

  Lengths<Pattern> starts;
  /// They may be left out for a list whose indices are known to fit.
  Lengths<Pattern> lengths = {};

  UNFRAY_LANE_FUNCTION bool are_packed() const {
    std::int64_t longest = 0;
    UNFRAY_UNROLL_SLOTS
    for (int source = 0; source < Pattern::sources; ++source) longest = Kokkos::max(longest, lengths[source]);
    return longest <= std::int64_t{1} << index_bits;
  }

  UNFRAY_LANE_FUNCTION static Ticket pack(auto const& tuple) {
    Ticket ticket{0, 0};
    for_each_constant(Upto<n>{}, [&](auto slot) {
      constexpr int number = decltype(slot)::value;
      (number < n / 2 ? ticket.high : ticket.low) |= static_cast<std::uint32_t>(tuple[number]) << shift(number);
    });
    return ticket;
  }

  /// It means nothing if the ticket does not exist.
  UNFRAY_LANE_FUNCTION TupleLocation<n> location(Ticket ticket) const {
    if (!are_packed() && ticket.exists()) return locate<Pattern>(unrank(Pattern{}, lengths, ticket.number()), starts);
    Tuple<Pattern> tuple{};
    UNFRAY_UNROLL_SLOTS
    for (int slot = 0; slot < n; ++slot) {
      tuple[slot] = (slot < n / 2 ? ticket.high : ticket.low) >> shift(slot) & ((1U << index_bits) - 1);
    }
    return locate<Pattern>(tuple, starts);
  }

  UNFRAY_LANE_FUNCTION static constexpr int shift(int slot) {
    return index_bits * ((slot < n / 2 ? n / 2 : n) - 1 - slot);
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

/// What both walks read, and how they divide the scratch. A kernel keeps a State there for each list of a chunk.
template <class TuningType, class PatternType, class AllElements, class State>
struct Walk {
  using Tuning = TuningType;
  using Pattern = PatternType;
  using Elements = AllElements;
  static constexpr int n = Pattern::fixed_n;
  static constexpr int sources = Pattern::sources;

  /// Besides its state, a list has a key and a place in a LengthOrder.
  static constexpr int list_bytes = sizeof(State) + sizeof(std::uint32_t) + sizeof(std::uint16_t);
  static constexpr int lists_per_chunk = std::clamp(Tuning::list_bytes / list_bytes, 1, Tuning::lists_per_chunk);
  /// A team joins its threads' states in the array of the lists' states, and so may be no wider than that.
  static constexpr int team_size = std::min<int>(std::bit_floor(unsigned{lists_per_chunk}), Tuning::team_size);

  /// Slots that draw the same elements from the same list share one array in the stage.
  static constexpr int staged_slots = sources == 1 && Elements::count == 1 ? 1 : n;
  using Staged = StagedTypes<Elements, Upto<staged_slots>>;
  /// What the rest of the scratch leaves, less an allowance for alignment.
  static constexpr int stage_bytes = std::min(
      Tuning::scratch_bytes - lists_per_chunk * list_bytes - Tuning::counter_bytes - 256, Tuning::max_stage_bytes);
  /// compute_compacted reads this many elements beyond the last.
  static constexpr int overrun = Tuning::lanes / 2;
  static constexpr int stage_room = stage_bytes / Staged::bytes - lane_array_padding - overrun;
  /// Nothing destroys what is staged, so an element that owns something, such as a subview, is fetched for each tuple.
  static constexpr bool can_stage = Staged::are_plain && stage_room >= team_size;
  static constexpr int capacity = can_stage ? stage_room : 0;
  using Stage = typename Staged::template Arrays<can_stage ? capacity + overrun : 0>;

  static constexpr bool fits_lanes = capacity >= team_size * Tuning::lanes && sizeof(State) <= max_lane_value_bytes &&
                                     Staged::bytes <= Tuning::max_lane_element_bytes;
  static constexpr int lanes = fits_lanes ? Tuning::lanes : 1;

  /// How many keys a LengthOrder has for lengths below `base`, or any number that is too many for its counters.
  static constexpr int max_counters = Tuning::counter_bytes / sizeof(int);
  KOKKOS_FUNCTION static constexpr int keys_for(int base) {
    int keys = 1;
    for (int source = 0; source < sources && keys < max_counters; ++source) keys *= base;
    return keys;
  }

  /// Enough threads must have room to stage a short list in each lane, and its indices must fit a ticket.
  static constexpr int max_short_length = [] {
    int const lists = std::min(team_size, Tuning::least_busy_threads) * lanes;
    int length =
        std::min({Tuning::max_short_length, capacity / lists - 1, 1 << std::min(Tickets<Pattern>::index_bits, 30)});
    while (length > 0 && keys_for(length + 1) + 2 > max_counters) --length;
    return std::max(length, 0);
  }();

  TupleSet<Pattern> set;
  Elements elements;
  Tiling tiling;
  /// The greatest length of a short list in this set.
  int longest_short;
  int wanted_lists_per_chunk;

  /// A block or some Tickets as consumers see them. Only the rows of a Selection change that (selected_rows.hpp).
  template <class Thing>
  UNFRAY_LANE_FUNCTION decltype(auto) shown(Thing const& thing) const {
    if constexpr (requires { elements.show(thing); }) {
      return elements.show(thing);
    } else {
      return thing;
    }
  }

  template <int Slot, class AnyStage>
  UNFRAY_LANE_FUNCTION static auto& staged(AnyStage& stage) {
    return item<(staged_slots == 1 ? 0 : Slot)>(stage);
  }
};

/// Checks that the elements reach as far as the set, and gives what a walk fetches them from.
template <class Exec, class Pattern, class... Sources, class Elements>
SlotsOf<Elements> slots_for(std::string_view call, Plan<Exec, Pattern, Sources...> const& plan,
                            Elements const& elements) {
  return checked_slots<Pattern::fixed_n>(call, elements,
                                         [&](int slot) { return plan.totals.checks[source_of<Pattern>(slot)].reach; });
}

template <class AnyPlan, class Elements, class State>
using WalkOf = Walk<typename AnyPlan::Tuning, typename AnyPlan::Pattern,
                    decltype(slots_for({}, std::declval<AnyPlan const&>(), std::declval<Elements const&>())), State>;

/// Checks the elements, and cuts tiles that cost at least `least_cost`.
template <class State, class AnyPlan, class Elements>
WalkOf<AnyPlan, Elements, State> make_walk(std::string_view call, AnyPlan const& plan, Elements const& elements,
                                           std::int64_t least_cost = 0) {
  using Result = WalkOf<AnyPlan, Elements, State>;
  using Tuning = typename Result::Tuning;
  std::int64_t const lists = std::max<std::int64_t>(plan.set.list_count, 1);
  std::int64_t const length = std::max<std::int64_t>(divide_up(plan.totals.heads(), lists), 1);
  // A tile should repay staging a long list, and hold short ones enough to fill its lanes.
  std::int64_t wanted_cost = std::min<std::int64_t>(length, Result::capacity) * Tuning::tuples_per_staged_element;
  if (length <= Result::max_short_length) {
    std::int64_t const list_tuples = std::min(plan.totals.tuples.value() / lists, Tuning::max_tile_cost);
    wanted_cost = std::max(
        wanted_cost, std::min(list_tuples * Tuning::wanted_short_lists, divide_up(plan.size(), Tuning::min_tiles)));
  }
  Tiling const tiling = tiling_of(call, plan, wanted_cost, least_cost);
  // Lists of several sources share a batch only if all but the last are equally long, so a chunk needs more of them.
  int const least_lists = (Result::sources == 1 ? 4 : 16) * Result::team_size * Result::lanes;
  return {plan.set, slots_for(call, plan, elements), tiling,
          static_cast<int>(std::min<std::int64_t>(plan.totals.longest, Result::max_short_length)),
          static_cast<int>(std::clamp<std::int64_t>(Tuning::elements_per_chunk / length,
                                                    std::min(least_lists, Result::lists_per_chunk),
                                                    Result::lists_per_chunk))};
}

}  // namespace unfray::detail::tuples
