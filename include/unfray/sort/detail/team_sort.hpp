#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/sort/detail/partition.hpp>
#include <unfray/sort/detail/tile_sort.hpp>

namespace unfray::detail::sorting {

/// One team sorts a segment of up to team_tiles tiles. It bins what is too large for a tile: first over the range of a
/// sample, and then over the exact range, so that every pass gains some bits of the code. It ends with a barrier.
template <class Buffers, class Tuning>
class TeamSort {
 public:
  template <class Team>
  KOKKOS_FUNCTION void sort(Team const& team, Buffers const& buffers, Segment const& whole) {
    // Every thread keeps the same copy of these. Bins too large for a tile wait until the others have been sorted.
    int waiting = 0;
    int bin = 0;
    int bins = 0;
    Stretch parent{};
    for (Stretch next{0, static_cast<int>(whole.size), whole.in_spare};;) {
      if (next.size > Tuning::tile && bin < bins) {
        if (team.rank() == 0) waiting_[waiting] = next;
        ++waiting;
      } else if (next.size > Tuning::tile) {
        parent = next;
        bin = 0;
        bins = split(team, buffers, next.of(whole), next.size == whole.size);
      } else if (next.size > 0) {
        tile_.sort(team, buffers, next.of(whole));
      }

      team.barrier();
      if (bin < bins) {
        int const first = starts_[bin++];
        while (bin < bins && starts_[bin + 1] - first <= Tuning::joint_bin_size) ++bin;
        next = {parent.first + first, starts_[bin] - first, !parent.in_spare};
      } else if (waiting > 0) {
        next = waiting_[--waiting];
      } else {
        return;
      }
    }
  }

 private:
  static constexpr int held = Tuning::team_held;
  using Map = BinMap<typename Buffers::Code>;

  /// A Segment within the whole one, in fewer bytes.
  struct Stretch {
    int first;
    int size;
    bool in_spare;

    KOKKOS_FUNCTION Segment of(Segment const& whole) const {
      return {whole.first + first, whole.first_spare + first, size, in_spare};
    }
  };

  /// Bins a segment into the other side, and gives the number of bins: none if that has sorted it.
  template <class Team>
  KOKKOS_FUNCTION int split(Team const& team, Buffers const& buffers, Segment const& segment, bool may_sample) {
    auto const from = buffers.source(segment);
    int const size = static_cast<int>(segment.size);
    auto range = find_range<Tuning>(team, buffers.codec, from.keys, size, may_sample);
    if (range.span() == 0) {
      if (segment.in_spare) copy_records(team, buffers.destination(segment), from, size);
      return 0;
    }
    if constexpr (!Buffers::stable) {
      // With few keys for each code, most of a team would idle while it writes them.
      auto const narrow = static_cast<unsigned>(Kokkos::min(+Tuning::buckets, size / (8 + team.size() / 4)));
      if (may_sample && range.span() < narrow) range = find_range<Tuning>(team, buffers.codec, from.keys, size, false);
      if (range.span() < narrow) return count_and_rewrite(team, buffers, segment, range), 0;
    }
    Map const map =
        Map::even(range, Kokkos::clamp(size / (Tuning::bin_size / 8), +Tuning::min_bins, +Tuning::team_bins));
    int const bins = static_cast<int>(map.even_bin(range.high)) + 1;
    count_bins<held>(team, buffers.codec, map, from.keys, size, starts_, bins + 1);
    scan_in_place(team, starts_, bins + 1);
    for (int bin = team.rank(); bin < bins; bin += team.size()) scatter_.cursors[bin] = starts_[bin];
    scatter_records<held>(team, scatter_, buffers.codec, map, buffers.other_side(segment), from, size, bins);
    return bins;
  }

  /// Keys in a narrow range, such as ids in long lists, are counted and written afresh, five times as fast as binned.
  template <class Team>
  KOKKOS_FUNCTION void count_and_rewrite(Team const& team, Buffers const& buffers, Segment const& segment,
                                         MinMax<typename Buffers::Code> range) {
    int const codes = static_cast<int>(range.span()) + 1;
    count_bins<held>(team, buffers.codec, Map::even(range, codes), buffers.source(segment).keys,
                     static_cast<int>(segment.size), counts_, codes);
    auto keys = buffers.destination(segment).keys;
    for (int code = 0; code < codes; ++code) {
      fill_keys(team, keys, counts_[code], buffers.codec.decode(range.low + code));
      keys = keys.from(counts_[code]);
    }
  }

  static_assert(Tuning::buckets <= 1 << (32 - Map::scale_bits));
  union {
    TileSort<Buffers, Tuning> tile_;
    BinScatter<Tuning::team_size, held, Tuning::team_bins, Buffers::stable> scatter_;
    int counts_[Tuning::buckets];
  };
  int starts_[Tuning::team_bins + 1];
  Stretch waiting_[Tuning::team_tiles];
};

}  // namespace unfray::detail::sorting
