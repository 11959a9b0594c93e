#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/detail/length_order.hpp>
#include <unfray/combinations/detail/long_walk.hpp>
#include <unfray/core/team/prefetch_queue.hpp>

// The walk across lists, for short ones. A thread's lanes hold a "batch" of lists of falling length, and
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

  UNFRAY_LANE_FUNCTION Lengths<Pattern> starts_of(Lane lane) const {
    Lengths<Pattern> own{};
    for_each_constant(Upto<AnyWalk::sources>{},
                      [&](auto source) { own[decltype(source)::value] = starts[decltype(source)::value][lane]; });
    return own;
  }
};

/// A block that holds one tuple, in each list of a batch that has it.
template <class AnyWalk>
struct AcrossLists {
  using Pattern = typename AnyWalk::Pattern;
  static constexpr int n = AnyWalk::n;
  static constexpr int max_size = AnyWalk::lanes;
  static constexpr bool is_run = false;

  typename AnyWalk::Stage const& stage;
  Batch<AnyWalk> const& batch;
  Tuple<Pattern, int> indices;
  int lanes;

  UNFRAY_LANE_FUNCTION int size() const { return lanes; }
  UNFRAY_LANE_FUNCTION std::int64_t list(Lane lane) const { return batch.lists[lane]; }
  UNFRAY_LANE_FUNCTION std::int64_t tuple(Lane lane) const { return batch.next_tuples[lane]; }
  UNFRAY_LANE_FUNCTION Ticket ticket(Lane /*lane*/) const { return Tickets<Pattern>::pack(indices); }

  UNFRAY_LANE_FUNCTION TupleLocation<n> location(Lane lane) const {
    return locate<Pattern>(indices, batch.starts_of(lane));
  }

  template <int Slot>
  UNFRAY_LANE_FUNCTION auto element(Constant<Slot> /*slot*/, Lane lane) const {
    return AnyWalk::template staged<Slot>(stage).get(batch.stage_place(indices[Slot]) + lane);
  }
};

/// One thread's walk through a batch, whose first list has `lengths`.
template <class AnyWalk>
struct BatchWalker {
  using Tuning = typename AnyWalk::Tuning;
  using Pattern = typename AnyWalk::Pattern;
  using Block = std::remove_cvref_t<decltype(std::declval<AnyWalk>().shown(std::declval<AcrossLists<AnyWalk>>()))>;

  AnyWalk const& walk;
  typename AnyWalk::Stage& stage;
  PrefetchQueue<Tuning::team_size>& prefetches;
  Batch<AnyWalk>& batch;
  LengthOrder<AnyWalk> order;
  int place;
  Lengths<Pattern, int> lengths;
  int key_of_index_0 = order.key(place) - lengths[AnyWalk::sources - 1] + 1;

  /// The lanes whose list has this index in this source.
  UNFRAY_LANE_FUNCTION int lanes_with(int source, int index) const {
    return step_size<AnyWalk::lanes>(order.end_of(key_of_index_0 + (source == AnyWalk::sources - 1 ? index : 0)) -
                                     place);
  }

  UNFRAY_LANE_FUNCTION int size() const { return lanes_with(0, 0); }
  UNFRAY_LANE_FUNCTION std::int64_t list(Lane lane) const { return batch.lists[lane]; }
  UNFRAY_LANE_FUNCTION Range heads() const { return {0, lengths[0]}; }

  UNFRAY_LANE_FUNCTION void load() const {
    for_each_lane_in_turn(0, size(), [&](Lane lane) {
      ListFacts<Pattern> const facts = walk.set.facts(order.list(place + lane));
      batch.lists[lane] = facts.number;
      batch.next_tuples[lane] = facts.tuples.first;
      UNFRAY_UNROLL_SLOTS
      for (int source = 0; source < AnyWalk::sources; ++source) batch.starts[source][lane] = facts.starts[source];
    });
    for_each_constant(Upto<AnyWalk::staged_slots>{}, [&](auto slot) {
      constexpr int number = decltype(slot)::value;
      constexpr int source = source_of<Pattern>(number);
      for (int index = 0; index < lengths[source]; ++index) {
        prefetches.fetch(Tuning::lines_per_index);
        AnyWalk::template staged<number>(stage).template fill<AnyWalk::lanes>(
            batch.stage_place(index), lanes_with(source, index), [&](Lane lane) {
              return walk.elements.template fetch<number>(batch.lists[lane], batch.starts[source][lane] + index);
            });
      }
    });
  }

  /// visit(block) for the tuples with these heads, which follow those of the last call. It stops early if is_done() at
  /// the end of a run. A block's tuple(lane) is right only if CountsTuples, and if no walk stopped early.
  template <bool CountsTuples, class Visit, class IsDone = Never>
  UNFRAY_LANE_FUNCTION void for_each_block(Range own_heads, Visit const& visit, IsDone const& is_done = {}) const {
    Lengths<Pattern> const wide = converted<std::int64_t>(lengths);
    Range const ranks{Pattern{}.count_before(wide, own_heads.first), Pattern{}.count_before(wide, own_heads.last)};
    if (ranks.size() == 0) return;
    TupleCursor<Pattern, int> cursor{};
    cursor.start(lengths, static_cast<int>(own_heads.first), ranks.first);
    cursor.template for_each<Each::tuple>(
        ranks.last,
        [&](int /*size*/) {
          int const busy = lanes_with(AnyWalk::sources - 1, Pattern{}.furthest(cursor.tuple));
          visit(walk.shown(AcrossLists<AnyWalk>{stage, batch, cursor.tuple, busy}));
          if constexpr (CountsTuples)
            for_each_lane<AnyWalk::lanes>(busy, [&](Lane lane) { ++batch.next_tuples[lane]; });
        },
        [&] {
          prefetches.fetch(Tuning::lines_per_run);
          return is_done();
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
      constexpr int views = int{sizeof(Elements)} / int{sizeof(Kokkos::View<char*>)};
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
  queue.add(walk.set.tuple_offsets, sizeof(*walk.set.tuple_offsets), next);
  for (auto const* offsets : walk.set.element_offsets.items) queue.add(offsets, sizeof(*offsets), next);
}

/// Shares a chunk's lists between the two walks. The whole team calls for_each_batch, and then for_each_window.
template <class AnyWalk, class Team>
struct Chunk {
  using Tuning = typename AnyWalk::Tuning;
  using Pattern = typename AnyWalk::Pattern;

  AnyWalk const& walk;
  Team const& team;
  typename AnyWalk::Stage& stage;
  PrefetchQueue<Tuning::team_size>& prefetches;
  Range tile_tuples;
  Range lists;
  /// Those that are in `order`. All their tuples lie in the tile.
  Range ordered;
  LengthOrder<AnyWalk> order;
  /// The lists before this place in the order are left to the long walk.
  int long_end = skip_lonely_lists(order.long_end());

  /// A thread calls take(batch_walker) for each of its batches. A scan comes before and after each.
  template <class Take>
  KOKKOS_FUNCTION void for_each_batch([[maybe_unused]] Take const& take) const {
    if constexpr (AnyWalk::can_stage) {
      if (order.short_end() - long_end > lanes) prefetch_elements(walk, ordered, prefetches);
      for (int first = long_end, end = order.short_end(); first < end;) {
        int const place = Kokkos::min(first + team.rank(), end - 1);
        Lengths<Pattern, int> const lengths = lengths_at(place);
        // An odd number of rows spreads the threads over the banks of scratch.
        int rows = 1;
        for (int source = 0; source < AnyWalk::sources; ++source) rows = Kokkos::max(rows, lengths[source] | 1);
        int const first_row = team.scan(rows).before;
        bool const has_room = first + team.rank() < end && (first_row + rows) * lanes <= AnyWalk::capacity;
        if (has_room) walk_batch(place, lengths, first_row, take);
        first += team.scan(has_room ? step_size<lanes>(end_of_batch(place) - place) : 0).total;
      }
    }
  }

  /// The whole team calls take(window), between two barriers, for windows that hold the lists that no batch had, but
  /// for ordered ones with no tuples.
  template <class Take>
  UNFRAY_LANE_FUNCTION void for_each_window(Take const& take) const {
    for (int place = -1; place <= long_end; ++place) {
      Range others = place < 0           ? Range{lists.first, ordered.first}
                     : place == long_end ? Range{ordered.last, lists.last}
                                         : Range{order.list(place), order.list(place) + 1};
      while (others.size() > 0) {
        Window<Pattern> const window = LongWalker<AnyWalk, Team>::open(walk, team, stage, others, tile_tuples);
        team.barrier();
        take(window);
        team.barrier();
        others.first = window.lists.last;
      }
    }
  }

 private:
  static constexpr int lanes = AnyWalk::lanes;

  UNFRAY_LANE_FUNCTION Lengths<Pattern, int> lengths_at(int place) const {
    return converted<int>(walk.set.facts(order.list(place)).lengths);
  }

  /// The end of the lists that could share a batch with the one at `place`.
  UNFRAY_LANE_FUNCTION int end_of_batch(int place) const {
    return order.end_of(order.key(place) - lengths_at(place)[AnyWalk::sources - 1] + 1);
  }

  UNFRAY_LANE_FUNCTION std::int64_t tuples_at(int place) const {
    return walk.set.facts(order.list(place)).tuples.size();
  }

  /// Passes over the longest of the short lists while the lanes beside them would mostly be idle.
  KOKKOS_FUNCTION int skip_lonely_lists(int place) const {
    for (; place < order.short_end(); ++place) {
      int const other = place + Tuning::wanted_company;
      std::int64_t const company = other < end_of_batch(place) ? tuples_at(other) : 0;
      if (tuples_at(place) / 2 - company <= Tuning::lonely_tuples / 2) break;
    }
    return place;
  }

  template <class Take>
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION void walk_batch(int place,
                                                                                  Lengths<Pattern, int> const lengths,
                                                                                  int first_row,
                                                                                  Take const take) const {
    Batch<AnyWalk> batch;
    batch.first_row = first_row;
    BatchWalker<AnyWalk> const walker{walk, stage, prefetches, batch, order, place, lengths};
    walker.load();
    take(walker);
  }
};

/// What a kernel that walks chunks has in scratch.
template <class AnyWalk>
struct WalkScratch {
  alignas(64) typename AnyWalk::Stage stage;
  typename LengthOrder<AnyWalk>::Scratch order;
};

/// The whole team calls take(chunk) for chunks that hold each list that the tile touches. A chunk of lists that are on
/// average longer than `max_mean_length` in their last source, or if ByHead in their first, orders none, and so is all
/// left to the long walk.
template <bool ByHead = false, class AnyWalk, class Team, class Take>
UNFRAY_LANE_FUNCTION void for_each_chunk(AnyWalk const& walk, Team const& team, WalkScratch<AnyWalk>& scratch,
                                         Tile const& tile, int max_mean_length, Take const& take) {
  std::int64_t const count = tile.touched.size();
  if (count == 0) return;
  auto const size = static_cast<int>(
      divide_up(count, Kokkos::max(count / walk.wanted_lists_per_chunk, divide_up(count, AnyWalk::lists_per_chunk))));
  for (std::int64_t first = tile.touched.first; first < tile.touched.last; first += size) {
    Range const lists{first, Kokkos::min(first + size, tile.touched.last)};
    Range ordered = overlap(lists, tile.whole_lists(walk.set));
    auto const exceed = [&](int source, int mean_length) {
      auto const* const offsets = walk.set.element_offsets[source];
      return offsets[ordered.last] - offsets[ordered.first] > ordered.size() * mean_length;
    };
    constexpr int last_source = AnyWalk::sources - 1;
    if (AnyWalk::max_mean_length == 0 || ordered.size() <= 0 || exceed(last_source, AnyWalk::max_mean_length) ||
        exceed(ByHead ? 0 : last_source, max_mean_length)) {
      ordered = {lists.last, lists.last};
    }
    PrefetchQueue<AnyWalk::Tuning::team_size> prefetches;
    take(Chunk<AnyWalk, Team>{
        walk, team, scratch.stage, prefetches, tile.tuples, lists, ordered, {team, scratch.order, walk, ordered}});
  }
}

}  // namespace unfray::detail::tuples
