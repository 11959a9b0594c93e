#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/long_lists.hpp>
#include <unfray/combinations/one_tuple.hpp>

// A lone thread may take short lists as they come, and so write in an order that its processor foresees.
namespace unfray::detail::tuples {

/// One element of a product's second list, with neighbouring heads of the first. Spare lanes repeat the last head.
template <class Job>
struct AcrossHeads {
  static constexpr int n = 2;
  /// The least for which a loop over lanes becomes vector code.
  static constexpr int max_size = 16;
  static constexpr bool one_list = false;
  static constexpr int width = Job::Tuning::head_lanes;
  static_assert(width <= max_size);

  LongList<Job> const& source;
  Range heads;
  Columns<typename Job::template Element<0>, max_size> const& head_elements;
  typename Job::template Element<1> const& other;
  int index;

  UNFRAY_LANE_FUNCTION static std::int64_t head(Range heads, Lane lane) {
    return Kokkos::min(heads.first + lane, heads.last - 1);
  }

  UNFRAY_LANE_FUNCTION static int size() { return width; }
  UNFRAY_LANE_FUNCTION std::int64_t list(Lane /*lane*/) const { return source.list; }
  UNFRAY_LANE_FUNCTION std::int64_t ticket(Lane /*lane*/) const { return index; }
  UNFRAY_LANE_FUNCTION auto element(Constant<0> /*slot*/, Lane lane) const { return head_elements.get(lane); }
  UNFRAY_LANE_FUNCTION auto element(Constant<1> /*slot*/, Lane /*lane*/) const { return other; }

  UNFRAY_LANE_FUNCTION std::int64_t tuple(Lane lane) const {
    return source.origin + head(heads, lane) * source.lengths[1] + index;
  }

  UNFRAY_LANE_FUNCTION Place<n> place(Lane lane) const {
    return place_of<typename Job::Set>(Slots<std::int64_t, n>{head(heads, lane), index}, source.starts);
  }
};

template <class Job>
class OrderedWalker {
 public:
  /// Not if most lanes would be spare, or the loops so short that their ends would cost more than grouping.
  KOKKOS_FUNCTION static bool suits(typename Job::Set const& set, Tile const& tile) {
    if constexpr (Job::by_head) {
      std::int64_t const heads = set.elements_before(tile.lists.last) - set.elements_before(tile.lists.first);
      return heads >= tile.lists.size() * Tuning::min_ordered_heads;
    } else {
      return tile.tuples.size() >= tile.lists.size() * Tuning::min_ordered_tuples;
    }
  }

  /// Walks lists while they are short and lie within `tuples`, and gives the first that does not.
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION static std::int64_t walk(Job const& job, Range lists,
                                                                                           Range tuples) {
    auto const& set = job.set;
    if (set.origin(lists.first) < tuples.first) return lists.first;
    for (std::int64_t list = lists.first; list < lists.last; ++list) {
      LongList<Job> const source{list, set.origin(list), set.starts(list), set.lengths(list), false};
      std::int64_t const end = set.origin(list + 1);
      std::int64_t const longest = Kokkos::max(source.lengths[0], source.lengths[Job::sources - 1]);
      if (longest > Tuning::max_ordered_length || end > tuples.last) return list;
      if constexpr (Job::by_head) {
        std::int64_t const first_answer = set.elements_before(list);
        for (std::int64_t head = 0; head < source.lengths[0]; head += Tuning::head_lanes) {
          walk_heads(job, source, first_answer, {head, Kokkos::min(head + Tuning::head_lanes, source.lengths[0])});
        }
      } else if (end > source.origin) {
        walk_runs(job, source);
      }
    }
    return lists.last;
  }

 private:
  using Tuning = typename Job::Tuning;
  using Set = typename Job::Set;
  using Pattern = typename Job::Pattern;
  static constexpr int last = Job::n - 1;

  /// The nested loops that one would write by hand.
  UNFRAY_LANE_FUNCTION static void walk_runs(Job const& job, LongList<Job> const& source) {
    Pattern const pattern;
    Columns<typename Job::State, 1> states;
    std::int64_t number = source.origin;
    auto tuple = first_with(pattern, std::int64_t{0});
    do {
      auto const held = fetch_slots(job, source.list, place_of<Set>(tuple, source.starts), Upto<last>{});
      using Block = OneTuple<Job, decltype(held), last>;
      auto const end = static_cast<int>(pattern.run_end(source.lengths, tuple));
      for (int index = static_cast<int>(tuple[last]); index < end; ++index) {
        auto indices = tuple;
        indices[last] = index;
        job.consumer.visit(Block{job, held, source.list, number++, place_of<Set>(indices, source.starts)}, states);
      }
    } while (pattern.next_run(source.lengths, tuple));
  }

  UNFRAY_LANE_FUNCTION static void walk_heads(Job const& job, LongList<Job> const& source, std::int64_t first_answer,
                                              Range heads) {
    using Block = AcrossHeads<Job>;
    Columns<typename Job::template Element<0>, Block::max_size> elements;
    Columns<typename Job::State, Block::max_size> states;
    UNFRAY_UNROLL_SLOTS
    for (Lane lane = 0; lane < Block::width; ++lane) {
      elements.set(lane, job.template fetch<0>(source.list, source.starts[0] + Block::head(heads, lane)));
      states.set(lane, job.consumer.identity());
    }
    for (int index = 0; index < source.lengths[1]; ++index) {
      auto const other = job.template fetch<1>(source.list, source.starts[1] + index);
      job.consumer.visit(Block{source, heads, elements, other, index}, states);
    }
    for (Lane lane = 0; lane < Block::width && lane < heads.size(); ++lane) {
      job.consumer.finish(first_answer + heads.first + lane, states.get(lane), [&](std::int64_t ticket) {
        return place_of<Set>(Tuple<Pattern>{heads.first + lane, ticket}, source.starts);
      });
    }
  }
};

}  // namespace unfray::detail::tuples
