#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/detail/long_walk.hpp>
#include <unfray/combinations/detail/short_walk.hpp>

// A team takes the lists of its tile in chunks, and shares each chunk between the two walks.
namespace unfray::detail::tuples {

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
    auto const offsets = walk.set.element_offsets[source];
    constexpr bool needs_no_list = std::is_invocable_v<Elements const&, std::int64_t>;
    if (!needs_no_list || !walk.set.is_back_to_back(source)) {
      // The first elements of the lists bring in nearly all their lines. On a million events that gains 1.5 times.
      queue.read_now(lists, 1, [&](std::int64_t list) {
        constexpr int step = Tuning::min_read_ahead_step;
        bool const is_read = offsets[list] / step != offsets[list + 1] / step;
        if (is_read) keep_computed(walk.elements.template fetch<number>(list, walk.set.list_starts[source][list]));
        return is_read;
      });
    } else if constexpr (needs_no_list) {
      // A function's size tells how many Views it has captured. It is taken to read part of an element from each.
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
  for (auto const& offsets : walk.set.element_offsets.items) queue.add(offsets, sizeof(*offsets), next);
}

/// The whole team calls for_each_batch, and then for_each_window.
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
  /// The lists that are sorted by length in `order`. All their tuples lie in the tile.
  Range ordered;
  LengthOrder<AnyWalk> order;
  /// The lists before this place in the order are left to the long walk.
  int long_end = skip_outliers(order.long_end());

  /// A thread calls take(batch_walker) for each of its batches, between two of the team's scans, which are barriers.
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

  /// The whole team calls take(window), between two barriers, until the windows have held the lists before `ordered`,
  /// the long ones in it, and those after it.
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

  /// Leaves to the long walk the longest of the short lists, as long as the lanes beside them would mostly be idle.
  KOKKOS_FUNCTION int skip_outliers(int place) const {
    for (; place < order.short_end(); ++place) {
      int const other = place + Tuning::min_busy_lanes - 1;
      std::int64_t const others = other < end_of_batch(place) ? tuples_at(other) : 0;
      if (tuples_at(place) / 2 - others <= Tuning::max_unshared_tuples / 2) break;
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

/// The whole team calls take(chunk) for chunks that hold each list that the tile touches. A chunk is all left to the
/// long walk if its lists are on average not short, or longer than `max_mean_length`. That limit is for their last
/// source, or if ByHead for their first.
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
      auto const offsets = walk.set.element_offsets[source];
      return offsets[ordered.last] - offsets[ordered.first] > ordered.size() * mean_length;
    };
    constexpr int last_source = AnyWalk::sources - 1;
    if (AnyWalk::max_short_length == 0 || ordered.size() <= 0 || exceed(last_source, AnyWalk::max_short_length) ||
        exceed(ByHead ? 0 : last_source, max_mean_length)) {
      ordered = {lists.last, lists.last};
    }
    PrefetchQueue<AnyWalk::Tuning::team_size> prefetches;
    take(Chunk<AnyWalk, Team>{
        walk, team, scratch.stage, prefetches, tile.tuples, lists, ordered, {team, scratch.order, walk, ordered}});
  }
}

}  // namespace unfray::detail::tuples
