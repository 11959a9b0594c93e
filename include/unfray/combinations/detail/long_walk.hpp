#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/detail/in_order.hpp>
#include <unfray/combinations/detail/walk.hpp>

// The walk along lists, which takes tuples in their order and any length of list. The team stages a "window" of
// neighbouring lists back to back, and a thread's lanes hold neighbouring tuples of one run.
namespace unfray::detail::tuples {

template <class Pattern>
struct Window {
  Range lists;
  /// Those of their tuples that lie in the tile.
  Range tuples;
  /// The element offsets at which the stage starts.
  Lengths<Pattern> element_offsets;
  /// If not, elements are fetched again for each run. A list that outgrows the stage is such a window on its own.
  bool is_staged;
};

/// Only the last slot differs between the lanes of this block, so the elements of the others are held by value.
template <class AnyWalk, int MaxLanes, class Held, class LastElement>
struct AlongRun {
  using Pattern = typename AnyWalk::Pattern;
  static constexpr int n = AnyWalk::n;
  static constexpr bool is_run = true;
  static constexpr int max_size = MaxLanes;

  ListFacts<Pattern> const& facts;
  Held const& held;
  LastElement const& last_element;
  Tuple<Pattern> indices;
  std::int64_t rank;
  Ticket first;
  /// 0, 1, 2 and so on. Vector code loads these sooner than it narrows the lanes' own numbers.
  std::uint32_t const* lane_numbers;
  int lanes;

  UNFRAY_LANE_FUNCTION int size() const { return lanes; }
  UNFRAY_LANE_FUNCTION std::int64_t list(Lane /*lane*/) const { return facts.number; }
  UNFRAY_LANE_FUNCTION std::int64_t tuple(Lane lane) const { return facts.tuples.first + rank + lane; }
  UNFRAY_LANE_FUNCTION Ticket ticket(Lane lane) const { return {first.high, first.low + lane_numbers[lane]}; }

  UNFRAY_LANE_FUNCTION TupleLocation<n> location(Lane lane) const {
    auto own = indices;
    own[n - 1] += lane;
    return locate<Pattern>(own, facts.starts);
  }

  template <int Slot>
  UNFRAY_LANE_FUNCTION decltype(auto) element(Constant<Slot> /*slot*/, [[maybe_unused]] Lane lane) const {
    if constexpr (Slot < n - 1) {
      return item<Slot>(held);
    } else {
      return last_element(lane);
    }
  }
};

/// In a product every head has the same tails. This block holds one tail, with neighbouring heads in its lanes. Spare
/// lanes repeat the last head.
template <class AnyWalk, class Held>
struct AcrossHeads {
  using Pattern = typename AnyWalk::Pattern;
  static constexpr int n = AnyWalk::n;
  /// The least for which a loop over lanes becomes vector code.
  static constexpr int max_size = std::min(AnyWalk::lanes, 16);
  static constexpr bool is_run = false;
  static constexpr int width = std::min(AnyWalk::lanes, AnyWalk::Tuning::head_lanes);
  using Heads = LaneArray<typename AnyWalk::Elements::template Element<0>, max_size>;

  ListFacts<Pattern> const& facts;
  Heads const& heads;
  Held const& held;
  Tuple<Pattern> indices;
  std::int64_t rank;
  int last_lane;

  UNFRAY_LANE_FUNCTION static int size() { return width; }
  UNFRAY_LANE_FUNCTION std::int64_t list(Lane /*lane*/) const { return facts.number; }

  UNFRAY_LANE_FUNCTION Ticket ticket(Lane lane) const {
    Ticket const first = Tickets<Pattern>::pack(indices);
    return {first.high + (static_cast<std::uint32_t>(lane) << Tickets<Pattern>::shift(0)), first.low};
  }

  UNFRAY_LANE_FUNCTION std::int64_t tuple(Lane lane) const {
    return facts.tuples.first + rank + Pattern{}.count_before(facts.lengths, Kokkos::min<Lane>(lane, last_lane));
  }

  UNFRAY_LANE_FUNCTION TupleLocation<n> location(Lane lane) const {
    auto own = indices;
    own[0] += Kokkos::min<Lane>(lane, last_lane);
    return locate<Pattern>(own, facts.starts);
  }

  template <int Slot>
  UNFRAY_LANE_FUNCTION decltype(auto) element(Constant<Slot> /*slot*/, [[maybe_unused]] Lane lane) const {
    if constexpr (Slot > 0) {
      return item<Slot>(held);
    } else {
      return heads.get(lane);
    }
  }
};

/// A thread's walk through a window.
template <class AnyWalk, class Team>
struct LongWalker {
  using Tuning = typename AnyWalk::Tuning;
  using Pattern = typename AnyWalk::Pattern;

  AnyWalk const& walk;
  Team const& team;
  typename AnyWalk::Stage& stage;
  Window<Pattern> window;
  /// Scalar code reads Views directly, so their elements are staged only for vector code, a list at a time.
  std::int64_t staged_list = -1;

  /// The whole team stages as many of `lists` as there is room for, and takes at least one.
  UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION static Window<Pattern> open(AnyWalk const& walk, Team const& team,
                                                                        typename AnyWalk::Stage& stage, Range lists,
                                                                        Range tile_tuples) {
    auto const& set = walk.set;
    Window<Pattern> window{lists, overlap(tile_tuples, set.tuples_of(lists)), set.facts(lists.first).element_offsets,
                           false};
    if constexpr (stages_windows) {
      auto const room_before = [&](std::int64_t list) {
        std::int64_t room = 0;
        for (int source = 0; source < AnyWalk::sources; ++source) {
          room = Kokkos::max<std::int64_t>(room, set.element_offsets[source][list] - window.element_offsets[source]);
        }
        return room;
      };
      std::int64_t const end = find_segment(room_before, {lists.first, lists.last + 1}, AnyWalk::capacity);
      window.lists.last = Kokkos::max(end, lists.first + 1);
      window.tuples = overlap(tile_tuples, set.tuples_of(window.lists));
      window.is_staged = end > lists.first && window.tuples.size() > 0;
      if (!window.is_staged) return window;
      for_each_constant(Upto<AnyWalk::staged_slots>{}, [&](auto slot) {
        constexpr int source = source_of<Pattern>(decltype(slot)::value);
        std::int64_t const place = team.rank() * AnyWalk::lanes;
        Range const offsets{window.element_offsets[source] + place, set.element_offsets[source][end]};
        stage_elements<decltype(slot)::value>(walk, stage, window.lists, offsets, place, team.size());
      });
    }
    return window;
  }

  /// Whether `count` tuples of a list are worth vector code.
  UNFRAY_LANE_FUNCTION bool suits_vectors(ListFacts<Pattern> const& list, std::int64_t count) const {
    bool const is_at_hand = stages_windows ? window.is_staged : list.number == staged_list;
    return step_size<AnyWalk::lanes>(list.lengths[last_source]) >= Tuning::min_vector_length &&
           (is_at_hand || count >= Tuning::min_staged_tuples);
  }

  /// visit(block) for `count` tuples from the cursor on. It stops early if is_done() at the end of a run.
  template <class Visit, class IsDone = Never>
  UNFRAY_LANE_FUNCTION void visit_tuples(ListFacts<Pattern> const& list, TupleCursor<Pattern>& cursor,
                                         std::int64_t count, Visit const& visit, IsDone const& is_done = {}) {
    if constexpr (AnyWalk::fits_lanes) {
      if (suits_vectors(list, count)) return visit_runs<AnyWalk::lanes>(list, cursor, count, visit, is_done);
    }
    visit_runs<1>(list, cursor, count, visit, is_done);
  }

  /// The same in blocks of at most `lanes` tuples.
  template <int MaxLanes, class Visit, class IsDone>
  UNFRAY_LANE_FUNCTION void visit_runs(ListFacts<Pattern> const& list, TupleCursor<Pattern>& cursor, std::int64_t count,
                                       Visit const& visit, IsDone const& is_done, int lanes = MaxLanes) {
    bool const are_packed = Tickets<Pattern>{list.starts, list.lengths}.are_packed();
    std::uint32_t lane_numbers[MaxLanes];
    for (int lane = 0; lane < MaxLanes; ++lane) lane_numbers[lane] = lane;
    if constexpr (MaxLanes > 1 && !stages_windows) stage_list(list, count);
    auto const take_run = [&](std::int64_t run_size) {
      auto const held = hold(list, cursor.tuple, Upto<last>{});
      auto tuple = cursor.tuple;
      std::int64_t done = 0;
      do {
        int const size = step_size<MaxLanes>(Kokkos::min<std::int64_t>(run_size - done, lanes));
        auto const last_element = read_along_run<MaxLanes>(list, tuple[last], size);
        using Block = AlongRun<AnyWalk, MaxLanes, decltype(held), decltype(last_element)>;
        Ticket const first = are_packed ? Tickets<Pattern>::pack(tuple) : Ticket::of(cursor.rank + done);
        visit(walk.shown(Block{list, held, last_element, tuple, cursor.rank + done, first, lane_numbers, size}));
        tuple[last] += lanes;
        keep_loop_scalar();
      } while ((done += lanes) < run_size);
    };
    cursor.template for_each<Each::run>(cursor.rank + count, take_run, is_done);
  }

  /// The whole team calls visit(block, is_spare) for the tuples of the window, as take_in_order hands them out.
  template <class Visit>
  UNFRAY_LANE_FUNCTION void visit_in_order(ListsWithTuples<AnyWalk::lists_per_chunk>& picked, Visit const& visit) {
    TupleCursor<Pattern> cursor{};
    auto const take = [&](ListFacts<Pattern> const& list, std::int64_t rank, std::int64_t most, bool is_spare) {
      int const count = step_size<Tuning::tuples_per_step>(most);
      cursor.move_to(rank);
      visit_tuples(list, cursor, count, [&](auto const& block) { visit(block, is_spare); });
      return count;
    };
    take_in_order(team, team.size(), walk.set, picked, window.lists, window.tuples, cursor, take);
  }

  /// visit(block) for all the tuples of `count` neighbouring heads of a product.
  template <class Visit>
  UNFRAY_LANE_FUNCTION void visit_heads(ListFacts<Pattern> const& list, std::int64_t head, int count,
                                        Visit const& visit) const {
    using Block = AcrossHeads<AnyWalk, decltype(hold(list, {}, Upto<AnyWalk::n>{}))>;
    typename Block::Heads heads;
    run_lanes<Block::width>(0, [&](Lane lane) {
      heads.set(lane, element<0>(list, head + Kokkos::min(static_cast<int>(lane), count - 1)));
    });
    std::int64_t const tails = Pattern{}.count_before(list.lengths, 1);
    if (tails == 0) return;
    TupleCursor<Pattern> cursor{};
    cursor.start(list.lengths, head, head * tails);
    cursor.template for_each<Each::run>(cursor.rank + tails, [&](std::int64_t size) {
      auto tuple = cursor.tuple;
      for (std::int64_t step = 0; step < size; ++step, ++tuple[last]) {
        visit(Block{list, heads, hold(list, tuple, Upto<AnyWalk::n>{}), tuple, cursor.rank + step, count - 1});
      }
    });
  }

 private:
  static constexpr int last = AnyWalk::n - 1;
  static constexpr int last_source = AnyWalk::sources - 1;
  static constexpr bool stages_windows = AnyWalk::can_stage && !AnyWalk::Staged::are_views;

  /// Stages the last source of one list, unless it is too long for the stage or for the `count` tuples that are wanted.
  UNFRAY_LANE_FUNCTION void stage_list(ListFacts<Pattern> const& list, std::int64_t count) {
    if (list.number == staged_list) return;
    std::int64_t const first = list.element_offsets[last_source];
    std::int64_t const length = list.lengths[last_source];
    window.is_staged = length <= AnyWalk::capacity && length / 2 <= count;
    window.element_offsets = list.element_offsets;
    staged_list = window.is_staged ? list.number : -1;
    if (window.is_staged) stage_last_slot(list, {first, first + length});
  }

  UNFRAY_LANE_FUNCTION void stage_last_slot(ListFacts<Pattern> const& list, Range offsets) const {
    stage_elements<AnyWalk::staged_slots - 1>(walk, stage, {list.number, list.number + 1}, offsets, 0, 1);
  }

  /// Gives a function from a lane to the element of the last slot, `size` of which are wanted from `index` on.
  template <int MaxLanes>
  UNFRAY_LANE_FUNCTION auto read_along_run(ListFacts<Pattern> const& list, std::int64_t index,
                                           [[maybe_unused]] int size) const {
    if constexpr (MaxLanes == 1) {
      return [&, index](Lane lane) { return element<last>(list, index + lane); };
    } else {
      // Vector code reads only the stage. A thread with several lanes is a team of its own, so all of that is free.
      std::int64_t const offset = list.element_offsets[last_source] + index;
      std::int64_t const place = window.is_staged ? offset - window.element_offsets[last_source] : 0;
      if (!window.is_staged) [[unlikely]]
        stage_last_slot(list, {offset, offset + size});
      return [&array = AnyWalk::template staged<last>(stage), place](Lane lane) { return array.get(place + lane); };
    }
  }

  /// Copies the elements at these offsets to the stage from `place` on. The thread takes turns with `threads` others.
  template <int Slot>
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION static void stage_elements(
      AnyWalk const& walk, typename AnyWalk::Stage& stage, Range lists, Range offsets, std::int64_t place,
      int threads) {
    if (offsets.size() <= 0) return;
    constexpr int source = source_of<Pattern>(Slot);
    auto const starts = walk.set.list_starts[source] + lists.first;
    auto const firsts = walk.set.element_offsets[source] + lists.first;
    auto const first_of = [&](std::int64_t entry) -> std::int64_t { return firsts[entry]; };
    SegmentCursor entries(first_of, lists.size(), offsets);
    bool const offset_suffices =
        walk.set.is_back_to_back(source) &&
        std::is_invocable_v<typename AnyWalk::Elements::template ElementsIn<Slot>, std::int64_t>;
    for (std::int64_t done = 0; done < offsets.size(); done += threads * AnyWalk::lanes) {
      auto const fetch = [&](Lane lane) {
        std::int64_t position = offsets.first + done + lane;
        std::int64_t entry = 0;
        if (!offset_suffices) {
          entry = entries.advance_to(position);
          position += starts[entry] - first_of(entry);
        }
        return walk.elements.template fetch<Slot>(lists.first + entry, position);
      };
      int const size = step_size<AnyWalk::lanes>(offsets.size() - done);
      auto& array = AnyWalk::template staged<Slot>(stage);
      if constexpr (AnyWalk::Staged::are_views && std::is_arithmetic_v<decltype(fetch(0))>) {
        // Numbers need no splitting into fields, and are copied as vectors.
        auto const copy = [&](Lane lane) {
          array.set(place + done + lane, walk.elements.template fetch<Slot>(0, offsets.first + done + lane));
        };
        if (offset_suffices) {
          for_each_lane<AnyWalk::lanes>(size, copy);
          continue;
        }
      }
      array.template fill<AnyWalk::lanes>(place + done, size, fetch);
    }
  }

  template <int Slot>
  UNFRAY_LANE_FUNCTION auto element(ListFacts<Pattern> const& list, std::int64_t index) const {
    constexpr int source = source_of<Pattern>(Slot);
    if constexpr (stages_windows) {
      std::int64_t const place = list.element_offsets[source] - window.element_offsets[source] + index;
      if (window.is_staged) return AnyWalk::template staged<Slot>(stage).get(place);
    }
    return walk.elements.template fetch<Slot>(list.number, list.starts[source] + index);
  }

  template <int... Slot>
  UNFRAY_LANE_FUNCTION auto hold([[maybe_unused]] ListFacts<Pattern> const& list,
                                 [[maybe_unused]] Tuple<Pattern> const& tuple,
                                 std::integer_sequence<int, Slot...> /*slots*/) const {
    using Held = MixedArray<typename AnyWalk::Elements::template Element<Slot>...>;
    return Held{{element<Slot>(list, tuple[Slot])}...};
  }
};

}  // namespace unfray::detail::tuples
