#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/detail/length_order.hpp>
#include <unfray/core/team/prefetch_queue.hpp>

// The walk across lists, for short ones. A thread's lanes hold a "batch" of lists of falling length, and step through
// the tuples of the longest. Those of a shorter list are among them, in the same order, and the lanes that have a given
// tuple come first. On trijets of about 7 jets that is three times as fast as the long walk.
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

/// One thread's walk through a batch, whose first list is at `place` in the order and has `lengths`.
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
  /// The least key of a list in the batch, which is that of one with a single element in its last source.
  int least_key = order.key(place) - lengths[AnyWalk::sources - 1] + 1;

  /// The lanes whose list has this index in this source.
  UNFRAY_LANE_FUNCTION int lanes_with(int source, int index) const {
    return step_size<AnyWalk::lanes>(order.end_of(least_key + (source == AnyWalk::sources - 1 ? index : 0)) - place);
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

  /// visit(block) for the tuples with these heads. It stops early if is_done() at the end of a run. A block's
  /// tuple(lane) is right only if CountsTuples, and if earlier calls have visited all earlier tuples.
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

}  // namespace unfray::detail::tuples
