#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/job.hpp>
#include <unfray/core/vector/lanes.hpp>

// A long list is walked by a whole team. Each thread takes a stretch of its tuples, unranks the first and steps from
// there, with neighbours along the last slot in its lanes.
namespace unfray::detail::tuples {

/// Turns the ticket of a long list's tuple, which is its rank in the list, back into its indices.
template <class Set>
struct RankFinder {
  Set const& set;
  std::int64_t list;

  KOKKOS_FUNCTION Place<Set::Pattern::fixed_n> operator()(std::int64_t ticket) const {
    return place_of<Set>(unrank(set.pattern, set.lengths(list), ticket < 0 ? 0 : ticket), set.starts(list));
  }
};

/// Joins the threads' states in a fixed order, so that a rounded result repeats. Only the first thread gets it.
template <class Team, class Consumer, class State, class Scratch>
KOKKOS_FUNCTION State join_team(Team const& team, Consumer const& consumer, State state, Scratch& states) {
  for (int step = 1; step < team.size(); step *= 2) {
    int const place = team.rank() & (2 * step - 1);
    if (place == step) states[team.rank()] = state;
    team.barrier();
    if (place == 0) consumer.join(state, states[team.rank() + step]);
  }
  team.barrier();
  return state;
}

template <class Job>
struct LongList {
  std::int64_t list;
  std::int64_t origin;
  Lengths<typename Job::Pattern> starts;
  Lengths<typename Job::Pattern> lengths;
  /// A list that outgrows the stage has its elements fetched again for each tuple.
  bool is_staged;
};

/// Neighbouring tuples of one run. Only the last slot differs between lanes, so the others are held by value.
/// Last is that slot's store, or its element if nothing is staged.
template <class Job, class Held, class Last>
struct AlongRun {
  static constexpr int n = Job::n;
  static constexpr int max_size = Job::lanes;
  static constexpr bool one_list = true;

  LongList<Job> const& source;
  Held const& held;
  Last const& last;
  Tuple<typename Job::Pattern> indices;
  std::int64_t rank;
  int staged_at;
  int lanes;

  UNFRAY_LANE_FUNCTION int size() const { return max_size == 1 ? 1 : lanes; }
  UNFRAY_LANE_FUNCTION std::int64_t list(Lane /*lane*/) const { return source.list; }
  UNFRAY_LANE_FUNCTION std::int64_t tuple(Lane lane) const { return source.origin + rank + lane; }
  UNFRAY_LANE_FUNCTION std::int64_t ticket(Lane lane) const { return rank + lane; }

  UNFRAY_LANE_FUNCTION Place<n> place(Lane lane) const {
    auto own = indices;
    own[n - 1] += lane;
    return place_of<typename Job::Set>(own, source.starts);
  }

  template <int Slot>
  UNFRAY_LANE_FUNCTION auto element(Constant<Slot> /*slot*/, [[maybe_unused]] Lane lane) const {
    if constexpr (Slot < n - 1) {
      return item<Slot>(held);
    } else if constexpr (!Job::can_stage) {
      return last;
    } else {
      return last.get(staged_at + lane);
    }
  }
};

template <class Job, class Scratch, class Team>
class LongListWalker {
 public:
  KOKKOS_FUNCTION LongListWalker(Job const& job, Scratch& scratch, Team const& team, Range tile_tuples)
      : job_(job), scratch_(scratch), team_(team), tile_tuples_(tile_tuples) {}

  /// Walks those of a list's tuples that lie in the tile, of which there is at least one.
  UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION void walk(std::int64_t list) const {
    auto const& set = job_.set;
    LongList<Job> source{list, set.origin(list), set.starts(list), set.lengths(list), Job::can_stage};
    if constexpr (Job::can_stage) stage(source);
    Range const whole{0, set.origin(list + 1) - source.origin};
    Range const here = in_tile(source, whole);
    Range heads{0, 1};
    if constexpr (Job::by_head) heads = {head_of(source, here.first), head_of(source, here.last - 1) + 1};
    // Where there are groups enough, or small ones, each thread takes whole ones and needs no barrier.
    bool const together = Team::max_size > 1 && (heads.size() - 1) * 4 < team_.size() &&
                          here.size() > heads.size() * heads.size() * Job::Tuning::tuples_per_join;
    for (std::int64_t head = heads.first + (together ? 0 : team_.rank()); head < heads.last;
         head += together ? 1 : team_.size()) {
      if constexpr (Job::by_head) {
        Range const ranks{set.pattern.count_before(source.lengths, head),
                          set.pattern.count_before(source.lengths, head + 1)};
        walk_group(source, set.elements_before(list) + head, ranks, together);
      } else {
        walk_group(source, list, whole, together);
      }
    }
    team_.barrier();
  }

 private:
  using Pattern = typename Job::Pattern;
  using Consumer = typename Job::Consumer;
  using State = typename Job::State;
  static constexpr int last = Job::n - 1;
  static constexpr int spread = Consumer::spreads ? Job::lanes : 1;

  KOKKOS_FUNCTION Range in_tile(LongList<Job> const& source, Range ranks) const {
    return {Kokkos::max(source.origin + ranks.first, tile_tuples_.first) - source.origin,
            Kokkos::min(source.origin + ranks.last, tile_tuples_.last) - source.origin};
  }

  KOKKOS_FUNCTION std::int64_t head_of(LongList<Job> const& source, std::int64_t rank) const {
    return unrank(job_.set.pattern, source.lengths, rank)[0];
  }

  /// Copies an element for each of `lanes` lanes, from a position in the content to a place in a slot's store.
  template <int Slot>
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION void stage_lanes(std::int64_t list,
                                                                                   std::int64_t position, int place,
                                                                                   int lanes) const {
    Job::template store<Slot>(scratch_.stage).template fill<Job::lanes>(place, lanes, [&](Lane lane) {
      return job_.template fetch<Slot>(list, position + lane);
    });
  }

  KOKKOS_FUNCTION void stage(LongList<Job>& source) const {
    UNFRAY_UNROLL_SLOTS
    for (int number = 0; number < Job::sources; ++number) source.is_staged &= source.lengths[number] <= Job::capacity;
    if (!source.is_staged) return;
    for_each_constant(Upto<Job::stores>{}, [&](auto store) {
      constexpr int number = Job::Set::source_of(decltype(store)::value);
      auto const length = static_cast<int>(source.lengths[number]);
      for (int first = team_.rank(); first < length; first += team_.size() * Job::lanes) {
        stage_lanes<decltype(store)::value>(source.list, source.starts[number] + first, first,
                                            Kokkos::min(length - first, int{Job::lanes}));
      }
    });
    team_.barrier();
  }

  KOKKOS_FUNCTION void walk_group(LongList<Job> const& source, std::int64_t answer, Range ranks, bool together) const {
    Range mine = in_tile(source, ranks);
    bool const continued = job_.set.clip(source.origin + ranks.first) < tile_tuples_.first;
    bool const unfinished = job_.set.clip(source.origin + ranks.last) > tile_tuples_.last;
    if (together) {
      // An odd stretch spreads the threads over the banks of scratch.
      std::int64_t const stretch = divide_up(mine.size(), team_.size()) | 1;
      mine.first += stretch * team_.rank();
      mine.last = Kokkos::min(mine.first + stretch, mine.last);
    }
    if constexpr (Consumer::resumes) {
      if (job_.consumer.is_resuming()) return resume(source, mine, continued);
    }
    State state = fold(source, mine, job_.consumer.identity());
    if constexpr (Consumer::has_answers) {
      if (together) state = join_team(team_, job_.consumer, state, scratch_.states);
      if (together && team_.rank() != 0) return;
      if (continued || unfinished) {
        auto& shared = job_.shared[team_.tile()];
        (continued ? shared.continued : shared.unfinished) = {answer, source.list, state};
      } else {
        job_.consumer.finish(answer, state, RankFinder<typename Job::Set>{job_.set, source.list});
      }
    }
  }

  KOKKOS_FUNCTION void resume(LongList<Job> const& source, Range mine, bool continued) const {
    State const before = continued ? job_.shared[team_.tile()].continued.state : job_.consumer.identity();
    fold(source, mine, job_.consumer.start(source.list, before));
  }

  template <int Slot>
  UNFRAY_LANE_FUNCTION auto element(LongList<Job> const& source, std::int64_t index) const {
    if constexpr (Job::can_stage) {
      if (source.is_staged) return Job::template store<Slot>(scratch_.stage).get(static_cast<int>(index));
    }
    return job_.template fetch<Slot>(source.list, source.starts[Job::Set::source_of(Slot)] + index);
  }

  template <int... Slot>
  UNFRAY_LANE_FUNCTION auto hold([[maybe_unused]] LongList<Job> const& source,
                                 [[maybe_unused]] Tuple<Pattern> const& tuple,
                                 std::integer_sequence<int, Slot...> /*slots*/) const {
    return Bundle<typename Job::template Element<Slot>...>{{element<Slot>(source, tuple[Slot])}...};
  }

  UNFRAY_LANE_FUNCTION void walk_run(LongList<Job> const& source, Tuple<Pattern> tuple, Range ranks,
                                     typename Job::States& states) const {
    auto const held = hold(source, tuple, Upto<last>{});
    for (std::int64_t rank = ranks.first; rank < ranks.last; rank += Job::lanes, tuple[last] += Job::lanes) {
      if constexpr (!Job::can_stage) {
        auto const own = element<last>(source, tuple[last]);
        job_.consumer.visit(AlongRun<Job, decltype(held), decltype(own)>{source, held, own, tuple, rank, 0, 1}, states);
      } else {
        auto const lanes = static_cast<int>(Kokkos::min<std::int64_t>(ranks.last - rank, Job::lanes));
        int const staged_at = source.is_staged ? static_cast<int>(tuple[last]) : team_.rank() * Job::lanes;
        if (!source.is_staged) {
          stage_lanes<(Job::stores == 1 ? 0 : last)>(source.list, source.starts[Job::sources - 1] + tuple[last],
                                                     staged_at, lanes);
        }
        auto const& store = Job::template store<last>(scratch_.stage);
        using Block = AlongRun<Job, decltype(held), std::remove_cvref_t<decltype(store)>>;
        job_.consumer.visit(Block{source, held, store, tuple, rank, staged_at, lanes}, states);
      }
    }
  }

  UNFRAY_LANE_FUNCTION void walk_ranks(LongList<Job> const& source, Range ranks, typename Job::States& states) const {
    Pattern const pattern;
    take_tuples(pattern, source.lengths, ranks.first, ranks.size(),
                [&](Tuple<Pattern> const& tuple, std::int64_t most) {
                  std::int64_t const run = Kokkos::min(pattern.run_end(source.lengths, tuple) - tuple[last], most);
                  walk_run(source, tuple, {ranks.last - most, ranks.last - most + run}, states);
                  int settled = 0;
                  if constexpr (Consumer::settles) {
                    for (Lane lane = 0; lane < spread; ++lane) settled |= job_.consumer.is_settled(states.get(lane));
                  }
                  return settled != 0 ? most : run;
                });
  }

  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION State fold(LongList<Job> const source, Range ranks,
                                                                             State const first) const {
    if (ranks.size() <= 0) return first;
    typename Job::States states;
    for (Lane lane = 0; lane < spread; ++lane) states.set(lane, first);
    walk_ranks(source, ranks, states);
    for (int half = spread / 2; half > 0; half /= 2) {
      for_each_lane<spread / 2>(half, [&](Lane lane) {
        State state = states.get(lane);
        job_.consumer.join(state, states.get(lane + half));
        states.set(lane, state);
      });
    }
    return states.get(0);
  }

  Job const& job_;
  Scratch& scratch_;
  Team const& team_;
  Range tile_tuples_;
};

}  // namespace unfray::detail::tuples
