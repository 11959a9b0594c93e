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
  /// The element offsets of the first list, which is at the start of the stage.
  Lengths<Pattern> element_offsets;
  /// If not, elements are fetched again for each run. So it is for a list that outgrows the stage, which is a window of
  /// its own, and for Views whose elements are in few tuples each.
  bool is_staged;
};

/// Only the last slot differs between the lanes of this block, so the elements of the others are held by value.
template <class AnyWalk, bool InVectors, class Held, class LastElement>
struct AlongRun {
  using Pattern = typename AnyWalk::Pattern;
  static constexpr int n = AnyWalk::n;
  static constexpr bool is_run = true;
  static constexpr bool in_vectors = InVectors;
  static constexpr int max_size = InVectors ? AnyWalk::lanes : 1;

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
  UNFRAY_LANE_FUNCTION Ticket ticket(Lane /*lane*/) const { return Ticket::of(Tickets<Pattern>::pack(indices)); }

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

template <class AnyWalk, class Team>
struct LongWalker {
  using Tuning = typename AnyWalk::Tuning;
  using Pattern = typename AnyWalk::Pattern;
  using Picked = ListsWithTuples<AnyWalk::lists_per_chunk>;

  AnyWalk const& walk;
  Team const& team;
  typename AnyWalk::Stage& stage;

  /// The whole team calls take(window) for windows that hold each of `lists` once, between two barriers.
  template <class Take>
  KOKKOS_FUNCTION void for_each_window(Range lists, Range tile_tuples, Take const& take) const {
    while (lists.size() > 0) {
      Window<Pattern> const window = stage_window(lists, tile_tuples);
      team.barrier();
      take(window);
      team.barrier();
      lists.first = window.lists.last;
    }
  }

  /// visit(block) for `count` tuples from the cursor on. It stops early if is_done() at the end of a run.
  template <class Visit, class IsDone>
  UNFRAY_LANE_FUNCTION void visit_tuples(Window<Pattern> const& window, ListFacts<Pattern> const& list,
                                         TupleCursor<Pattern>& cursor, std::int64_t count, Visit const& visit,
                                         IsDone const& is_done) const {
    if constexpr (AnyWalk::fits_lanes) {
      int const least = window.is_staged ? Tuning::min_vector_length : Tuning::min_unstaged_vector_length;
      if (step_size<AnyWalk::lanes>(list.lengths[last_source]) >= least) {
        return visit_runs<true>(window, list, cursor, count, visit, is_done);
      }
    }
    visit_runs<false>(window, list, cursor, count, visit, is_done);
  }

  /// The same in blocks that fill the lanes, or of one tuple each.
  template <bool InVectors, class Visit, class IsDone>
  UNFRAY_LANE_FUNCTION void visit_runs(Window<Pattern> window, ListFacts<Pattern> const& list,
                                       TupleCursor<Pattern>& cursor, std::int64_t count, Visit const& visit,
                                       IsDone const& is_done) const {
    constexpr int max_size = InVectors ? AnyWalk::lanes : 1;
    bool const are_packed = Tickets<Pattern>{list.starts, list.lengths}.are_packed();
    std::uint32_t lane_numbers[max_size];
    for (int lane = 0; lane < max_size; ++lane) lane_numbers[lane] = lane;
    if constexpr (InVectors && AnyWalk::Staged::are_views) {
      // A long list among short ones is staged alone, which is twice as fast as staging each block of it.
      Range const offsets{list.element_offsets[last_source],
                          list.element_offsets[last_source] + list.lengths[last_source]};
      if (!window.is_staged && offsets.size() < Kokkos::min<std::int64_t>(count, AnyWalk::capacity)) {
        stage_elements<AnyWalk::staged_slots - 1>(walk, stage, {list.number, list.number + 1}, offsets, 0, 1);
        window.element_offsets = list.element_offsets;
        window.is_staged = true;
      }
    }
    cursor.for_each_run(cursor.rank + count, [&](std::int64_t run_size) {
      auto const held = hold(window, list, cursor.tuple, Upto<last>{});
      auto tuple = cursor.tuple;
      std::int64_t done = 0;
      do {
        int const size = step_size<max_size>(run_size - done);
        auto const last_element = read_along_run<InVectors>(window, list, tuple[last], size);
        using Block = AlongRun<AnyWalk, InVectors, decltype(held), decltype(last_element)>;
        Ticket const first = Ticket::of(are_packed ? Tickets<Pattern>::pack(tuple) : cursor.rank + done);
        visit(walk.shown(Block{list, held, last_element, tuple, cursor.rank + done, first, lane_numbers, size}));
        tuple[last] += max_size;
        keep_loop_scalar();
      } while ((done += max_size) < run_size);
      return !is_done();
    });
  }

  /// The whole team calls visit(block, is_spare) for the tuples of a window, as take_in_order hands them out.
  template <class Visit>
  UNFRAY_LANE_FUNCTION void visit_in_order(Window<Pattern> const window, Picked& picked, Visit const& visit) const {
    TupleCursor<Pattern> cursor{};
    auto const take = [&](ListFacts<Pattern> const& list, std::int64_t rank, std::int64_t most, bool is_spare) {
      int const count = step_size<Tuning::tuples_per_step>(most);
      cursor.move_to(rank);
      visit_tuples(window, list, cursor, count, [&](auto const& block) { visit(block, is_spare); }, Never{});
      return count;
    };
    take_in_order(team, team.size(), walk.set, picked, window.lists, window.tuples, cursor, take);
  }

  /// visit(block) for all the tuples of `count` neighbouring heads of a product.
  template <class Visit>
  UNFRAY_LANE_FUNCTION void visit_heads(Window<Pattern> const& window, ListFacts<Pattern> const& list,
                                        std::int64_t head, int count, Visit const& visit) const {
    using Block = AcrossHeads<AnyWalk, decltype(hold(window, list, {}, Upto<AnyWalk::n>{}))>;
    typename Block::Heads heads;
    UNFRAY_UNROLL_SLOTS
    for (int lane = 0; lane < Block::width; ++lane) {
      heads.set(lane, element<0>(window, list, head + Kokkos::min(lane, count - 1)));
    }
    std::int64_t const tails = Pattern{}.count_before(list.lengths, 1);
    if (tails == 0) return;
    TupleCursor<Pattern> cursor{};
    cursor.start(list.lengths, head, head * tails);
    cursor.for_each_run(cursor.rank + tails, [&](std::int64_t size) {
      auto tuple = cursor.tuple;
      for (std::int64_t step = 0; step < size; ++step, ++tuple[last]) {
        visit(Block{list, heads, hold(window, list, tuple, Upto<AnyWalk::n>{}), tuple, cursor.rank + step, count - 1});
      }
      return true;
    });
  }

 private:
  static constexpr int last = AnyWalk::n - 1;
  static constexpr int last_source = AnyWalk::sources - 1;

  /// Gives a function from a lane to the element of the last slot, `size` of which are wanted from `index` on.
  template <bool InVectors>
  UNFRAY_LANE_FUNCTION auto read_along_run(Window<Pattern> const& window, ListFacts<Pattern> const& list,
                                           std::int64_t index, [[maybe_unused]] int size) const {
    if constexpr (!InVectors) {
      return [&, index](Lane lane) { return element<last>(window, list, index + lane); };
    } else {
      // Vector code reads only the stage.
      std::int64_t const offset = list.element_offsets[last_source] + index;
      std::int64_t place = offset - window.element_offsets[last_source];
      if (!window.is_staged) [[unlikely]] {
        place = team.rank() * AnyWalk::lanes;
        stage_elements<AnyWalk::staged_slots - 1>(walk, stage, {list.number, list.number + 1}, {offset, offset + size},
                                                  place, 1);
      }
      return [&array = AnyWalk::template staged<last>(stage), place](Lane lane) { return array.get(place + lane); };
    }
  }

  /// As many of `lists` as the stage holds, and at least one.
  UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION Window<Pattern> stage_window(Range lists, Range tile_tuples) const {
    auto const& set = walk.set;
    Window<Pattern> window{lists, {}, set.facts(lists.first).element_offsets, false};
    window.lists.last = Kokkos::min(lists.last, lists.first + AnyWalk::lists_per_chunk);
    auto const room_before = [&](std::int64_t list) {
      std::int64_t room = 0;
      for (int source = 0; source < AnyWalk::sources; ++source) {
        room = Kokkos::max<std::int64_t>(room, set.element_offsets[source][list] - window.element_offsets[source]);
      }
      return room;
    };
    if constexpr (AnyWalk::can_stage) {
      std::int64_t const end = find_segment(room_before, {lists.first, window.lists.last + 1}, AnyWalk::capacity);
      window.is_staged = end > lists.first;
      window.lists.last = window.is_staged ? end : end + 1;
    }
    window.tuples = overlap(tile_tuples, set.tuples_of(window.lists));
    if constexpr (AnyWalk::can_stage) {
      // Views are staged only for vector code, and only where that repays the copy.
      std::int64_t const room = room_before(window.lists.last);
      window.is_staged =
          window.is_staged && window.tuples.size() > 0 &&
          (!AnyWalk::Staged::are_views || (step_size<AnyWalk::lanes>(room) >= Tuning::min_vector_length &&
                                           window.tuples.size() > Tuning::min_uses_of_staged_view * room));
      if (!window.is_staged) return window;
      for_each_constant(Upto<AnyWalk::staged_slots>{}, [&](auto slot) {
        constexpr int source = source_of<Pattern>(decltype(slot)::value);
        std::int64_t const place = team.rank() * AnyWalk::lanes;
        Range const offsets{window.element_offsets[source] + place, set.element_offsets[source][window.lists.last]};
        stage_elements<decltype(slot)::value>(walk, stage, window.lists, offsets, place, team.size());
      });
    }
    return window;
  }

  /// Copies the elements at these offsets to the stage from `place` on. The thread takes turns with `threads` others.
  template <int Slot>
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION static void stage_elements(
      AnyWalk const& walk, typename AnyWalk::Stage& stage, Range lists, Range offsets, std::int64_t place,
      int threads) {
    if (offsets.size() <= 0) return;
    constexpr int source = source_of<Pattern>(Slot);
    auto const* const starts = walk.set.list_starts[source] + lists.first;
    auto const* const firsts = walk.set.element_offsets[source] + lists.first;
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
  UNFRAY_LANE_FUNCTION auto element([[maybe_unused]] Window<Pattern> const& window, ListFacts<Pattern> const& list,
                                    std::int64_t index) const {
    constexpr int source = source_of<Pattern>(Slot);
    if constexpr (AnyWalk::can_stage && !AnyWalk::Staged::are_views) {
      std::int64_t const place = list.element_offsets[source] - window.element_offsets[source] + index;
      if (window.is_staged) return AnyWalk::template staged<Slot>(stage).get(place);
    }
    return walk.elements.template fetch<Slot>(list.number, list.starts[source] + index);
  }

  template <int... Slot>
  UNFRAY_LANE_FUNCTION auto hold([[maybe_unused]] Window<Pattern> const& window,
                                 [[maybe_unused]] ListFacts<Pattern> const& list,
                                 [[maybe_unused]] Tuple<Pattern> const& tuple,
                                 std::integer_sequence<int, Slot...> /*slots*/) const {
    using Held = MixedArray<typename AnyWalk::Elements::template Element<Slot>...>;
    return Held{{element<Slot>(window, list, tuple[Slot])}...};
  }
};

}  // namespace unfray::detail::tuples
