#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/sort/partition.hpp>
#include <unfray/sort/tile_sort.hpp>

namespace unfray::detail::sorting {

/// One team sorts a segment of up to team_tiles tiles. It bins what is too large for a tile: first over the range of a
/// sample, and then over the exact range, so that every round gains some bits of the code.
template <class Job, class Tuning>
class TeamSort {
 public:
  template <class Team>
  KOKKOS_FUNCTION void sort(Team const& team, Job const& job, Segment const& whole) {
    // Every thread keeps the same copy of these.
    int pending = 0;
    int bin = 0;
    int bins = 0;
    Part binned{};
    for (Part part{0, static_cast<int>(whole.size), whole.in_spare};;) {
      if (part.size > Tuning::tile && bin < bins) {
        team.barrier();
        if (team.rank() == 0) pending_[pending] = part;
        ++pending;
      } else if (part.size > Tuning::tile) {
        binned = part;
        bin = 0;
        bins = split(team, job, part.of(whole), part.size == whole.size);
      } else if (part.size > 0) {
        tile_.sort(team, job, part.of(whole));
      }

      team.barrier();
      if (bin < bins) {
        int const first = starts_[bin++];
        while (bin < bins && starts_[bin + 1] - first <= Tuning::joint_bin_size) ++bin;
        part = {binned.first + first, starts_[bin] - first, !binned.in_spare};
      } else if (pending > 0) {
        part = pending_[--pending];
      } else {
        return;
      }
    }
  }

 private:
  struct Part {
    int first;
    int size;
    bool in_spare;

    KOKKOS_FUNCTION Segment of(Segment const& whole) const {
      return {whole.first + first, whole.first_spare + first, size, in_spare};
    }
  };

  struct Splitting {
    Partition<Job, Tuning> partition;
    std::int64_t cursors[Tuning::team_bins];
    int counts[Job::stable ? 1 : Tuning::slots];
  };

  /// Bins a segment into the other side, and gives the number of bins: none if that has sorted it.
  template <class Team>
  KOKKOS_FUNCTION int split(Team const& team, Job const& job, Segment const& segment, bool may_sample) {
    auto const from = job.source(segment);
    int const size = static_cast<int>(segment.size);
    auto bounds = find_bounds<Tuning>(team, job.codec, from.keys, size, may_sample);
    if (bounds.span() == 0) {
      if (segment.in_spare) copy_records(team, job.destination(segment), from, size);
      return 0;
    }
    if constexpr (!Job::stable) {
      // Short runs would leave most of a team idle.
      auto const narrow = static_cast<unsigned>(Kokkos::min(+Tuning::slots, size / (8 + team.size() / 4)));
      if (may_sample && bounds.span() < narrow) bounds = find_bounds<Tuning>(team, job.codec, from.keys, size, false);
      if (bounds.span() < narrow) {
        count_and_rewrite(team, job, segment, bounds);
        return 0;
      }
    }
    int const wanted = Kokkos::clamp(size / (Tuning::bin_size / 8), +Tuning::min_bins, +Tuning::team_bins);
    auto const map = BinMap<typename Job::Code>::even(bounds, wanted);
    int const bins = static_cast<int>(map.even_bin(bounds.high)) + 1;

    clear_counts(team, starts_, bins + 1);
    auto const to = job.other_side(segment);
    Partition<Job, Tuning>::count(team, job, map, from.keys, size, starts_,
                                  size <= Tuning::max_prefetched ? &to : nullptr);
    scan_in_place(team, starts_, bins + 1);
    for (int bin = team.rank(); bin < bins; bin += team.size()) splitting_.cursors[bin] = starts_[bin];
    splitting_.partition.scatter(team, job, map, to, from, size, splitting_.cursors, bins);
    return bins;
  }

  /// Keys in a narrow range need not move: equal codes mean equal keys.
  template <class Team>
  KOKKOS_FUNCTION void count_and_rewrite(Team const& team, Job const& job, Segment const& segment,
                                         Bounds<typename Job::Code> bounds) {
    int const codes = static_cast<int>(bounds.span()) + 1;
    int* const counts = splitting_.counts;
    clear_counts(team, counts, codes);
    Partition<Job, Tuning>::count(team, job, BinMap<typename Job::Code>::even(bounds, codes), job.source(segment).keys,
                                  static_cast<int>(segment.size), counts);
    team.barrier();
    auto keys = job.destination(segment).keys;
    for (int code = 0; code < codes; ++code) {
      fill_keys(team, keys, counts[code], job.codec.decode(bounds.low + code));
      keys = keys.from(counts[code]);
    }
  }

  static_assert(Tuning::slots <= 1 << (32 - BinMap<typename Job::Code>::scale_bits));
  union {
    TileSort<Job, Tuning> tile_;
    Splitting splitting_;
  };
  int starts_[Tuning::team_bins + 1];
  Part pending_[Tuning::team_tiles];
};

}  // namespace unfray::detail::sorting
