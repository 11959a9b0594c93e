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
};

template <class Set>
UNFRAY_LANE_FUNCTION Lengths<typename Set::Pattern> bases_of(Set const& set, std::int64_t list, bool as_positions) {
  return as_positions ? set.starts(list) : Lengths<typename Set::Pattern>{};
}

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

/// Writes a row for each of some tuples of a tile.
template <class Set, class Word, class Stride>
UNFRAY_INLINE_CALLEES KOKKOS_FUNCTION void write_rows(Set const& set, Tile const& tile, Range tuples, bool as_positions,
                                                      Word* to, Stride row_stride, Stride slot_stride) {
  auto const pattern = set.pattern;
  for (std::int64_t list = tile.list_of(set, tuples.first); tuples.size() > 0; ++list) {
    std::int64_t const count = Kokkos::min(set.origin(list + 1), tuples.last) - tuples.first;
    if (count <= 0) continue;
    auto const lengths = set.lengths(list);
    auto const bases = bases_of(set, list, as_positions);
    take_tuples(pattern, lengths, tuples.first - set.origin(list), count, [&](auto& tuple, std::int64_t most) {
      return write_run(pattern, lengths, bases, tuple, most, to, row_stride, slot_stride);
    });
    tuples.first += count;
  }
}

/// Scratch that passes a tile's rows, a round at a time, from threads that each step through a stretch of tuples to
/// threads that take neighbouring ones.
template <class Tuning, class Word>
class RowRounds {
 public:
  /// The tuples of a round. Where it can, each thread gets an odd number, which spreads them over the banks.
  KOKKOS_FUNCTION static int rows_per_round(int n) {
    int const stretch = capacity / n / Tuning::team_size;
    return stretch == 0 ? capacity / n : ((stretch - 1) | 1) * Tuning::team_size;
  }

  /// The whole team calls take(words, spacing, first_tuple, rows), where words[slot * spacing + row] is a row's slot.
  template <class Team, class Set, class Take>
  KOKKOS_FUNCTION void pass(Team const& team, Set const& set, Tile const& tile, bool as_positions, Take const& take) {
    int const round_rows = rows_per_round(set.pattern.n);
    int const stretch = (round_rows + team.size() - 1) / team.size();
    for (std::int64_t first = tile.tuples.first; first < tile.tuples.last; first += round_rows) {
      auto const rows = static_cast<int>(Kokkos::min<std::int64_t>(round_rows, tile.tuples.last - first));
      if (int const row = stretch * team.rank(); row < rows) {
        Range const mine{first + row, first + Kokkos::min(row + stretch, rows)};
        write_rows(set, tile, mine, as_positions, words_ + row, 1, round_rows);
      }
      team.barrier();
      take(words_, round_rows, first, rows);
      team.barrier();
    }
  }

 private:
  static constexpr int capacity = Tuning::index_buffer_bytes / sizeof(Word);
  Word words_[capacity];
};

/// Neighbouring threads write neighbouring words, by way of scratch. A lone thread writes straight to the output.
template <Hardware hardware, class Set, class Word>
struct WriteIndexRuns {
  using Scratch = RowRounds<CombinationsTuning<hardware>, Word>;

  Set set;
  Tiling tiling;
  IndexOutput<Word> out;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, [[maybe_unused]] Scratch& scratch) const {
    Tile const tile = tiling.tile(set, team.tile());
    if constexpr (Team::max_size == 1) {
      Word* const to = out.data + tile.tuples.first * out.row_stride;
      write_rows(set, tile, tile.tuples, out.as_positions, to, out.row_stride, out.slot_stride);
    } else {
      scratch.pass(team, set, tile, out.as_positions, [&](Word const* from, int spacing, std::int64_t first, int rows) {
        write(team, from, spacing, first, rows);
      });
    }
  }

 private:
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
