#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/detail/patterns.hpp>

namespace unfray::detail::tuples {

/// The tuple with this rank. It takes and gives values, so that its caller's stay in registers.
template <class Pattern>
UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION Tuple<Pattern> unrank(Pattern const pattern,
                                                                                      Lengths<Pattern> const lengths,
                                                                                      std::int64_t rank) {
  Tuple<Pattern> tuple;
  pattern.seek(lengths, rank, tuple);
  return tuple;
}

enum class Each { tuple, run };

/// The is_done of a walk that goes on to the end.
struct Never {
  UNFRAY_LANE_FUNCTION bool operator()() const { return false; }
};

/// Moves forward through the tuples of one list.
template <class Pattern, class Index = std::int64_t>
struct TupleCursor {
  /// Registers cannot hold a run-time number of slots, so the owner of such a cursor points it to room for them.
  static constexpr bool is_fixed = Pattern::fixed_n != run_time_n;
  /// A search for a rank costs about as much as stepping over this many runs.
  static constexpr int runs_per_search = 4;

  Pattern pattern;
  std::conditional_t<is_fixed, Tuple<Pattern, Index>, Index*> tuple = {};
  Lengths<Pattern, Index> lengths = {};
  std::int64_t rank = 0;

  /// Goes to the first tuple of a list, or to the first with a head.
  UNFRAY_LANE_FUNCTION void start(Lengths<Pattern, Index> const& list_lengths, Index head = 0,
                                  std::int64_t head_rank = 0) {
    lengths = list_lengths;
    rank = head_rank;
    pattern.start(head, tuple);
  }

  /// How many tuples the run has from this one on.
  UNFRAY_LANE_FUNCTION Index run_size() const { return pattern.run_end(lengths, tuple) - tuple[pattern.n - 1]; }

  UNFRAY_LANE_FUNCTION void move_to(std::int64_t later_rank) {
    std::int64_t steps = later_rank - rank;
    rank = later_rank;
    if (steps == 0) [[likely]]
      return;
    UNFRAY_UNROLL(1)
    for (int runs = 0; steps > 0; ++runs) {
      Index const size = run_size();
      if (steps < size) return static_cast<void>(tuple[pattern.n - 1] += steps);
      if (runs == runs_per_search) return seek();
      pattern.next_run(lengths, tuple);
      steps -= size;
    }
  }

  /// The one loop over the tuples of a list, from here to the rank `last`, which is further on. It calls take(size)
  /// with the cursor at each tuple, or at the first of `size` in each run, and ends there. It stops early if is_done()
  /// at the end of a run. A loop within a loop would cost a tenth of the time, in a compiler's preparations for short
  /// runs.
  template <Each each, class Take, class IsDone = Never>
  UNFRAY_LANE_FUNCTION void for_each(std::int64_t last, Take const& take, IsDone const& is_done = {}) {
    while (true) {
      // Written so that a compiler sees that a single tuple takes no loop.
      auto const size =
          static_cast<Index>(each == Each::run ? 1 + Kokkos::min<std::uint64_t>(run_size() - 1, last - rank - 1) : 1);
      take(size);
      bool const ends_run = each == Each::run || run_size() == 1;
      if ((ends_run && is_done()) || rank + size == last) return;
      rank += size;
      if (ends_run) {
        pattern.next_run(lengths, tuple);
      } else {
        ++tuple[pattern.n - 1];
      }
    }
  }

 private:
  UNFRAY_LANE_FUNCTION void seek() {
    if constexpr (is_fixed) {
      tuple = unrank(pattern, lengths, rank);
    } else {
      pattern.seek(lengths, rank, tuple);
    }
  }
};

}  // namespace unfray::detail::tuples
