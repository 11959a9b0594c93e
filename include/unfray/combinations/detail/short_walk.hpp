#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/detail/length_order.hpp>
#include <unfray/core/team/prefetch_queue.hpp>

// The walk across lists, for reductions of short ones. A thread's lanes hold a "batch" of lists of falling length, and
// run the loop nest of the longest: the tuples of a shorter list are among its tuples, in the same order, and the lanes
// that have a given tuple come first. On trijets of about 7 jets that is three times as fast as the long walk.
namespace unfray::detail::tuples {

/// The lists in one thread's lanes. They differ only in the length of their last source.
template <class AnyWalk>
struct Batch {
  using Pattern = typename AnyWalk::Pattern;

  std::int64_t lists[AnyWalk::lanes];
  std::int64_t starts[AnyWalk::sources][AnyWalk::lanes];
  std::int64_t next_tuples[AnyWalk::lanes];
  /// The thread's part of the stage starts with this row. A row holds one index of the list in each lane.
  int first_row;

  UNFRAY_LANE_FUNCTION int stage_place(int index) const { return (first_row + index) * AnyWalk::lanes; }
};

/// A block that holds one tuple, in each list of a batch that has it.
template <class AnyWalk>
struct AcrossLists {
  using Pattern = typename AnyWalk::Pattern;
  static constexpr int n = AnyWalk::n;
  static constexpr int max_size = AnyWalk::lanes;

  typename AnyWalk::Stage const& stage;
  Batch<AnyWalk> const& batch;
  Tuple<Pattern, int> indices;
  int lanes;

  UNFRAY_LANE_FUNCTION int size() const { return lanes; }
  UNFRAY_LANE_FUNCTION std::int64_t list(Lane lane) const { return batch.lists[lane]; }
  UNFRAY_LANE_FUNCTION std::int64_t tuple(Lane lane) const { return batch.next_tuples[lane]; }
  UNFRAY_LANE_FUNCTION Ticket ticket(Lane /*lane*/) const { return Ticket::of(Tickets<Pattern>::pack(indices)); }

  UNFRAY_LANE_FUNCTION TupleLocation<n> location(Lane lane) const {
    Lengths<Pattern> starts{};
    for_each_constant(Upto<AnyWalk::sources>{}, [&](auto source) {
      starts[decltype(source)::value] = batch.starts[decltype(source)::value][lane];
    });
    return locate<Pattern>(indices, starts);
  }

  template <int Slot>
  UNFRAY_LANE_FUNCTION auto element(Constant<Slot> /*slot*/, Lane lane) const {
    return AnyWalk::template staged<Slot>(stage).get(batch.stage_place(indices[Slot]) + lane);
  }
};

/// Takes the tuples of a chunk's short lists into their states.
template <class AnyWalk, class AnyFold>
struct ShortWalker {
  using Tuning = typename AnyWalk::Tuning;
  using Pattern = typename AnyWalk::Pattern;
  using State = typename AnyFold::State;

  AnyWalk const& walk;
  AnyFold const& fold;
  LengthOrder<AnyWalk> const& order;
  typename AnyWalk::Stage& stage;
  /// One for each list of the chunk, from `first_list` on.
  State* states;
  std::int64_t first_list;
  PrefetchQueue<Tuning::team_size>& prefetches;

  /// Gives the place in the order before which lists are left to the long walk. A scan follows each batch.
  template <class Team>
  KOKKOS_FUNCTION int walk_lists(Team const& team) const {
    int const long_end = skip_lonely_lists(order.long_end());
    for (int first = long_end, end = order.short_end(); first < end;) {
      int const place = Kokkos::min(first + team.rank(), end - 1);
      Lengths<Pattern, int> const lengths = lengths_at(place);
      int const size = step_size<lanes>(end_of_longer(place, lengths, 0) - place);
      // An odd number of rows spreads the threads over the banks of scratch.
      int rows = 1;
      for (int source = 0; source < AnyWalk::sources; ++source) rows = Kokkos::max(rows, lengths[source] | 1);
      int const first_row = team.scan(rows).before;
      bool const has_room = first + team.rank() < end && (first_row + rows) * lanes <= AnyWalk::capacity;
      if (has_room) walk_batch(place, size, lengths, first_row);
      first += team.scan(has_room ? size : 0).total;
    }
    return long_end;
  }

 private:
  static constexpr int lanes = AnyWalk::lanes;
  static constexpr int last = AnyWalk::n - 1;
  static constexpr int last_source = AnyWalk::sources - 1;

  UNFRAY_LANE_FUNCTION Lengths<Pattern, int> lengths_at(int place) const {
    return narrowed<int>(walk.set.facts(order.list(place)).lengths);
  }

  /// The end of the lists that could share a batch with the one at `place`, and have `index` in their last source.
  UNFRAY_LANE_FUNCTION int end_of_longer(int place, Lengths<Pattern, int> const& lengths, int index) const {
    return order.end_of(order.key(place) - lengths[last_source] + index + 1);
  }

  UNFRAY_LANE_FUNCTION std::int64_t tuples_at(int place) const {
    return Pattern{}.count(walk.set.facts(order.list(place)).lengths).value();
  }

  /// Passes over the longest of the short lists while the lanes beside them would mostly be idle.
  KOKKOS_FUNCTION int skip_lonely_lists(int place) const {
    for (; place < order.short_end(); ++place) {
      int const other = place + Tuning::wanted_company;
      std::int64_t const company = other < end_of_longer(place, lengths_at(place), 0) ? tuples_at(other) : 0;
      if (tuples_at(place) / 2 - company <= Tuning::lonely_tuples / 2) break;
    }
    return place;
  }

  /// Walks `count` lists from this place in the order, of which the first has these lengths.
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION void walk_batch(int place, int count,
                                                                                  Lengths<Pattern, int> const lengths,
                                                                                  int first_row) const {
    int const size = step_size<lanes>(count);
    LengthOrder<AnyWalk> const own_order = order;
    int const key_of_index_0 = order.key(place) - lengths[last_source] + 1;
    auto const lanes_with = [&](int index) {
      return step_size<lanes>(own_order.end_of(key_of_index_0 + index) - place);
    };
    Batch<AnyWalk> batch;
    batch.first_row = first_row;
    for (Lane lane = 0; lane < size; ++lane) {
      ListFacts<Pattern> const list = walk.set.facts(order.list(place + lane));
      batch.lists[lane] = list.number;
      batch.next_tuples[lane] = list.tuples.first;
      UNFRAY_UNROLL_SLOTS
      for (int source = 0; source < AnyWalk::sources; ++source) batch.starts[source][lane] = list.starts[source];
    }
    stage_batch(batch, lengths, lanes_with);

    LaneArray<State, lanes> lane_states;
    for (Lane lane = 0; lane < lanes; ++lane) lane_states.set(lane, fold.rule.identity());
    TupleCursor<Pattern, int> cursor{};
    cursor.start(lengths);
    cursor.for_each_run(tuples_at(place), [&](int run_size) {
      auto indices = cursor.tuple;
      for (int step = 0; step < run_size; ++step, ++indices[last]) {
        int const busy = lanes_with(cursor.pattern.furthest(indices));
        prefetches.fetch(Tuning::lines_per_tuple);
        fold.absorb_by_lane(AcrossLists<AnyWalk>{stage, batch, indices, busy}, lane_states);
        for (Lane lane = 0; lane < busy; ++lane) ++batch.next_tuples[lane];
      }
      return fold.count_settled(lane_states, size) < size;
    });
    for (Lane lane = 0; lane < size; ++lane) states[batch.lists[lane] - first_list] = lane_states.get(lane);
  }

  template <class LanesWith>
  UNFRAY_LANE_FUNCTION void stage_batch(Batch<AnyWalk> const& batch, Lengths<Pattern, int> const& lengths,
                                        LanesWith const& lanes_with) const {
    for_each_constant(Upto<AnyWalk::staged_slots>{}, [&](auto slot) {
      constexpr int number = decltype(slot)::value;
      constexpr int source = source_of<Pattern>(number);
      for (int index = 0; index < lengths[source]; ++index) {
        prefetches.fetch(Tuning::lines_per_index);
        AnyWalk::template staged<number>(stage).template fill<lanes>(
            batch.stage_place(index), lanes_with(source == last_source ? index : 0), [&](Lane lane) {
              return walk.elements.template fetch<number>(batch.lists[lane], batch.starts[source][lane] + index);
            });
      }
    });
  }
};

/// Batches take a chunk's lists out of order. So this draws the chunk's elements into the cache now, and notes those of
/// the next chunk, to be prefetched while this one is computed. On trijets from an elements function the first alone
/// gains 1.4 times.
template <class AnyWalk, class Queue>
UNFRAY_INLINE_CALLEES KOKKOS_FUNCTION void prefetch_elements(AnyWalk const& walk, Range lists, Queue& queue) {
  using Tuning = typename AnyWalk::Tuning;
  Range const next{lists.last, Kokkos::min(lists.last + lists.size(), walk.set.list_count)};
  for_each_constant(Upto<AnyWalk::staged_slots>{}, [&](auto slot) {
    constexpr int number = decltype(slot)::value;
    constexpr int source = source_of<typename AnyWalk::Pattern>(number);
    using Elements = typename AnyWalk::Elements::template ElementsIn<number>;
    auto const* const offsets = walk.set.element_offsets[source];
    if constexpr (std::is_invocable_v<Elements const&, std::int64_t>) {
      if (!walk.set.is_back_to_back(source)) return;
      // A function is taken to read equal parts of an element from each of the Views that it has room for.
      constexpr int per_line = divide_up(cache_line_bytes, sizeof(ElementOf<Elements>));
      constexpr int views = sizeof(Elements) / sizeof(Kokkos::View<char*>);
      constexpr int step = AnyView<Elements> ? per_line
                                             : Kokkos::clamp(per_line * views, int{Tuning::min_read_ahead_step},
                                                             int{Tuning::max_read_ahead_step});
      std::int64_t const first = offsets[lists.first];
      std::int64_t const size = Kokkos::min(offsets[lists.last] - first, 4 * Tuning::elements_per_chunk);
      queue.read_now({first, first + size}, step,
                     [&](std::int64_t position) { return walk.elements.template fetch<number>(0, position); });
      if constexpr (AnyView<Elements>) {
        queue.add(walk.elements.template of<number>(), {offsets[next.first], offsets[next.last]});
      }
    }
  });
  for (auto const* offsets : walk.set.element_offsets.items) queue.add(offsets, sizeof(*offsets), next);
}

}  // namespace unfray::detail::tuples
