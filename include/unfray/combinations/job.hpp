#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/arguments.hpp>
#include <unfray/combinations/columns.hpp>
#include <unfray/combinations/foresight.hpp>
#include <unfray/combinations/tiling.hpp>
#include <unfray/core/tuning/combinations.hpp>

// A walk hands a consumer every tuple of a set, in blocks, and keeps a State for each group of tuples: those of a list,
// or those with one head. A block has one tuple in each of size() lanes. They are either tuples of several
// groups, or (Block::one_list) neighbouring tuples of one. A consumer has the members of ConsumerDefaults, and:
//
//   visit(block, states)            takes the block's tuples into the lanes' states
//   join(state, later)              takes one state into another
//   finish(answer, state, finder)   writes a group's answer
namespace unfray::detail::tuples {

struct ConsumerDefaults {
  using State = char;
  static constexpr bool has_answers = true;
  /// Whether the lanes of a block from one list have a state each. If not they share the first, and come in order.
  static constexpr bool spreads = false;
  /// Whether the cuts between tiles may change an answer, and so must not depend on the number of threads.
  static constexpr bool rounds = false;
  /// Whether it has is_settled(state), which says that no later tuple can change the answer.
  static constexpr bool settles = false;
  /// Whether a lone thread walks twice. Then start(list, before) makes a state from that of the list's earlier tuples.
  static constexpr bool resumes = false;

  /// Whether it writes for each tuple, which lanes that hold different lists must do one by one.
  static constexpr bool scatters = false;
  /// Whether it writes to memory that it cannot warm, which a CPU foresees only if the tuples come in order.
  static constexpr bool prefers_order = false;

  KOKKOS_FUNCTION static State identity() { return 0; }
  KOKKOS_FUNCTION static void join(State& /*state*/, State const& /*later*/) {}
  /// May draw into the cache whatever it will write for these tuples.
  KOKKOS_FUNCTION static void warm(Range /*tuples*/) {}
  /// May note what it will write for these answers and tuples.
  KOKKOS_FUNCTION static void foresee(Foresight& /*foresight*/, Range /*answers*/, Range /*tuples*/) {}
};

/// Where a tuple's elements are.
template <int N>
struct Place {
  Slots<std::int64_t, N> indices;
  Slots<std::int64_t, N> positions;
};

template <class Set, class Indices>
UNFRAY_LANE_FUNCTION auto place_of(Indices const& indices, Lengths<typename Set::Pattern> const& starts) {
  Place<Set::Pattern::fixed_n> place{};
  for_each_constant(Upto<Set::Pattern::fixed_n>{}, [&](auto slot) {
    constexpr int number = decltype(slot)::value;
    place.indices[number] = indices[number];
    place.positions[number] = starts[Set::source_of(number)] + indices[number];
  });
  return place;
}

/// Turns the ticket of a short list's tuple back into its indices.
template <class Job>
struct PackedFinder {
  Lengths<typename Job::Pattern> starts;

  UNFRAY_LANE_FUNCTION static std::int64_t pack(auto const& tuple) {
    std::int64_t ticket = 0;
    UNFRAY_UNROLL_SLOTS
    for (int slot = 0; slot < Job::n; ++slot) ticket = ticket << Job::index_bits | tuple[slot];
    return ticket;
  }

  UNFRAY_LANE_FUNCTION Place<Job::n> operator()(std::int64_t ticket) const {
    Tuple<typename Job::Pattern> tuple{};
    UNFRAY_UNROLL_SLOTS
    for (int slot = 0; slot < Job::n; ++slot) {
      tuple[slot] = ticket >> (Job::index_bits * (Job::n - 1 - slot)) & ((1 << Job::index_bits) - 1);
    }
    return place_of<typename Job::Set>(tuple, starts);
  }
};

/// Writes a row of out.indices and out.positions. `missing` is 0, or -1 to write -1 throughout with no branch.
template <class Out, int N>
UNFRAY_LANE_FUNCTION void store_place(Out const& out, std::int64_t row, Place<N> const& place,
                                      std::int64_t missing = 0) {
  // Addresses come first, since for all the compiler knows a store could change the Views' strides.
  Slots<std::int64_t*, N> indices;
  Slots<std::int64_t*, N> positions;
  UNFRAY_UNROLL_SLOTS
  for (int slot = 0; slot < N; ++slot) {
    indices[slot] = &out.indices(row, slot);
    positions[slot] = &out.positions(row, slot);
  }
  UNFRAY_UNROLL_SLOTS
  for (int slot = 0; slot < N; ++slot) *indices[slot] = place.indices[slot] | missing;
  UNFRAY_UNROLL_SLOTS
  for (int slot = 0; slot < N; ++slot) *positions[slot] = place.positions[slot] | missing;
  keep_loop_scalar();
}

/// What a tile knows of a group that it shares with other tiles.
template <class State>
struct Partial {
  std::int64_t answer;  // -1 if there is no such group
  std::int64_t list;
  State state;
};

/// The group that began in an earlier tile, and the one that begins here and goes on.
template <class State>
struct SharedGroups {
  Partial<State> continued;
  Partial<State> unfinished;
};

template <class AllElements, class Numbers>
struct StageOf;

template <class AllElements, int... Store>
struct StageOf<AllElements, std::integer_sequence<int, Store...>> {
  static constexpr int bytes = (0 + ... + static_cast<int>(sizeof(ElementIn<Store, AllElements>)));
  static constexpr bool are_plain = (std::is_trivially_destructible_v<ElementIn<Store, AllElements>> && ...);
  static constexpr bool are_views = (AnyView<ElementsIn<Store, AllElements>> && ...);
  template <int Size>
  using type = Bundle<Columns<ElementIn<Store, AllElements>, Size>...>;
};

struct NoStage {
  template <int Size>
  using type = char;
};

/// All that the kernels of a walk know, and the sizes that follow from its types.
template <Hardware hardware, bool ByHead, class SetType, class AllElements, class ConsumerType>
struct Job {
  using Tuning = CombinationsTuning<hardware>;
  using Set = SetType;
  using Pattern = typename Set::Pattern;
  using Consumer = ConsumerType;
  using State = typename Consumer::State;
  static constexpr bool by_head = ByHead;
  static constexpr int n = Pattern::fixed_n;
  static constexpr int sources = Set::sources;

  /// Slots that draw the same elements from the same list share one store in the stage.
  static constexpr int stores = sources == 1 && AllElements::count == 1 ? 1 : n;
  using Staged = StageOf<AllElements, Upto<stores>>;

  /// Each list of a tile has a state, a key for each source and a place in the order. Threads borrow those states.
  static constexpr int list_bytes = sizeof(State) + 2 * sources + 2;
  static constexpr int lists_per_tile = std::clamp(Tuning::list_scratch_bytes / list_bytes, 1, Tuning::lists_per_tile);
  static constexpr int team_size = std::min<int>(std::bit_floor(unsigned{lists_per_tile}), Tuning::team_size);

  /// Nothing destroys what is staged, so an element that owns something, such as a subview, is fetched for each tuple.
  static constexpr bool can_stage = Staged::are_plain && Staged::bytes * team_size <= Tuning::stage_bytes;
  static constexpr int capacity = can_stage ? Tuning::stage_bytes / Staged::bytes : 0;
  static constexpr bool is_small = Staged::bytes + sizeof(State) <= Tuning::max_lane_bytes;
  static constexpr int lanes = can_stage && is_small ? Tuning::lanes : 1;
  static constexpr int team_lanes = team_size * lanes;

  /// Order pays if much is written. A team then takes a tile in rounds of neighbouring tuples, and a lone thread may
  /// take the lists as they come if their elements are Views, which can do without the stage.
  static constexpr bool in_rounds = Tuning::team_size > 1 && !Consumer::has_answers;
  /// Likewise a team takes heads in order where each has an answer. In both ways it stages only a function's elements.
  static constexpr bool heads_in_order = Tuning::team_size > 1 && by_head;
  static constexpr bool stages_for_team = can_stage && !Staged::are_views;
  static constexpr bool may_keep_order =
      Staged::are_views && Tuning::team_size == 1 && (by_head ? sources == 2 && lanes > 1 : Consumer::prefers_order);

  /// A lane names a tuple by its indices, packed into one number.
  static constexpr int index_bits = std::min(8, 62 / n);
  /// The longer the lists, the fewer of a team's threads have room in the stage for one each.
  static constexpr int least_columns = std::min(team_size, Tuning::least_busy_threads) * lanes;
  static constexpr int max_staged_length = !heads_in_order   ? capacity / least_columns
                                           : stages_for_team ? capacity
                                                             : INT32_MAX;
  static constexpr int max_short_length = std::min({heads_in_order && n == 2 ? Tuning::max_paired_length
                                                    : Consumer::scatters     ? Tuning::max_scattered_length
                                                                             : Tuning::max_short_length,
                                                    max_staged_length, 1 << index_bits});

  template <int Slot>
  using Element = ElementIn<Slot, AllElements>;
  using Stage = typename std::conditional_t<can_stage, Staged, NoStage>::template type<capacity>;
  using States = Columns<State, lanes>;

  Set set;
  AllElements elements;
  Consumer consumer;
  Tiling tiling;
  /// One for each tile, or null if there is one tile or no answer.
  SharedGroups<State>* shared = nullptr;
  /// A lone thread takes this many neighbouring tiles in a row.
  std::int64_t tiles_per_run = 1;

  template <int Slot, class AnyStage>
  UNFRAY_LANE_FUNCTION static auto& store(AnyStage& stage) {
    return item<(stores == 1 ? 0 : Slot)>(stage);
  }

  template <int Slot>
  UNFRAY_LANE_FUNCTION Element<Slot> fetch(std::int64_t list, std::int64_t position) const {
    return element_at(elements_of<Slot>(elements), list, position);
  }
};

}  // namespace unfray::detail::tuples
