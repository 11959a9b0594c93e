#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/tiling.hpp>
#include <unfray/combinations/tuple_set.hpp>
#include <unfray/core/tuning/combinations.hpp>

// Writing indices for any n and into any layout.
namespace unfray::detail::tuples {

/// The caller's View without its type. Words have no sign, so that integers of one size share their kernels.
template <class Word>
struct IndexOutput {
  Word* data;
  std::int64_t row_stride;
  std::int64_t slot_stride;
  /// Whether indices count from the start of the content, and not of their list.
  bool as_positions;

  template <class Set>
  UNFRAY_LANE_FUNCTION Lengths<typename Set::Pattern> bases(Set const& set, std::int64_t list) const {
    return as_positions ? set.starts(list) : Lengths<typename Set::Pattern>{};
  }
};

/// Writes a tuple and the rest of its run, up to `most`, with each source's base added. Moves `to` on, and says how
/// many.
template <class Pattern, class Word, class Stride>
UNFRAY_LANE_FUNCTION Stride write_run(Pattern const& pattern, Lengths<Pattern> const& lengths,
                                      Lengths<Pattern> const& bases, Tuple<Pattern> const& tuple, std::int64_t most,
                                      Word*& to, Stride row_stride, Stride slot_stride) {
  int const last = pattern.n - 1;
  auto const run = static_cast<Stride>(Kokkos::min(pattern.run_end(lengths, tuple) - tuple[last], most));
  for (Stride step = 0; step < run; ++step, to += row_stride) {
    UNFRAY_UNROLL_SLOTS
    for (int slot = 0; slot < last; ++slot) {
      to[slot * slot_stride] = static_cast<Word>(bases[Pattern::sources == 1 ? 0 : slot] + tuple[slot]);
    }
    to[last * slot_stride] = static_cast<Word>(bases[Pattern::sources - 1] + tuple[last] + step);
  }
  return run;
}

/// Each thread steps through a stretch of tuples into scratch. Then neighbouring threads write neighbouring words.
/// A lone thread writes straight to the output.
template <Hardware hardware, class Set, class Word>
struct WriteIndexRuns {
  using Tuning = CombinationsTuning<hardware>;
  static constexpr int buffer_words = Tuning::index_buffer_bytes / sizeof(Word);

  struct Scratch {
    Word words[buffer_words];
  };

  Set set;
  Tiling tiling;
  IndexOutput<Word> out;

  /// The tuples that scratch holds. Where it can, each thread gets an odd number, which spreads them over the banks.
  KOKKOS_FUNCTION static int rows_per_round(int n) {
    int const stretch = buffer_words / n / Tuning::team_size;
    return stretch == 0 ? buffer_words / n : ((stretch - 1) | 1) * Tuning::team_size;
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, [[maybe_unused]] Scratch& scratch) const {
    Tile const tile = tiling.tile(set, team.tile());
    if constexpr (Team::max_size == 1) {
      gather(out.data + tile.tuples.first * out.row_stride, out.row_stride, out.slot_stride, tile, tile.tuples);
    } else {
      int const round_rows = rows_per_round(set.pattern.n);
      int const stretch = (round_rows + team.size() - 1) / team.size();
      for (std::int64_t first = tile.tuples.first; first < tile.tuples.last; first += round_rows) {
        auto const rows = static_cast<int>(Kokkos::min<std::int64_t>(round_rows, tile.tuples.last - first));
        int const row = stretch * team.rank();
        if (row < rows)
          gather(scratch.words + row, 1, round_rows, tile, {first + row, first + Kokkos::min(row + stretch, rows)});
        team.barrier();
        write(team, scratch.words, round_rows, first, rows);
        team.barrier();
      }
    }
  }

 private:
  template <class Stride>
  UNFRAY_INLINE_CALLEES KOKKOS_FUNCTION void gather(Word* to, Stride row_stride, Stride spacing, Tile const& tile,
                                                    Range tuples) const {
    auto const pattern = set.pattern;
    auto const tuples_before = [&](std::int64_t list) { return set.tuples_before(list); };
    std::int64_t list = find_segment(tuples_before, {tile.first_touched(), tile.lists.last}, tuples.first);
    for (; tuples.size() > 0; ++list) {
      std::int64_t const count = Kokkos::min(set.origin(list + 1), tuples.last) - tuples.first;
      if (count <= 0) continue;
      auto const lengths = set.lengths(list);
      auto const bases = out.bases(set, list);
      take_tuples(pattern, lengths, tuples.first - set.origin(list), count, [&](auto& tuple, std::int64_t most) {
        return write_run(pattern, lengths, bases, tuple, most, to, row_stride, spacing);
      });
      tuples.first += count;
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void write(Team const& team, Word const* from, int spacing, std::int64_t first, int rows) const {
    int const n = set.pattern.n;
    auto const put = [&, to = out](int row, int slot) {
      to.data[(first + row) * to.row_stride + slot * to.slot_stride] = from[slot * spacing + row];
    };
    if (out.row_stride <= out.slot_stride) {
      for (int slot = 0; slot < n; ++slot) {
        for (int row = team.rank(); row < rows; row += team.size()) put(row, slot);
      }
    } else {
      for (int word = team.rank(); word < rows * n; word += team.size()) put(word / n, word % n);
    }
  }
};

}  // namespace unfray::detail::tuples
