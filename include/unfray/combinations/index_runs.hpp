#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/row_rounds.hpp>
#include <unfray/combinations/tiling.hpp>
#include <unfray/combinations/tuple_set.hpp>
#include <unfray/core/team/team.hpp>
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
template <class Pattern, class Word>
std::int64_t write_run(Pattern const& pattern, Lengths<Pattern> const& lengths, Lengths<Pattern> const& bases,
                       Tuple<Pattern> const& tuple, std::int64_t most, Word*& to, std::int64_t row_stride,
                       std::int64_t slot_stride) {
  int const last = pattern.n - 1;
  std::int64_t const run = Kokkos::min(pattern.run_end(lengths, tuple) - tuple[last], most);
  for (std::int64_t step = 0; step < run; ++step, to += row_stride) {
    UNFRAY_UNROLL_SLOTS
    for (int slot = 0; slot < last; ++slot) {
      to[slot * slot_stride] = static_cast<Word>(bases[Pattern::sources == 1 ? 0 : slot] + tuple[slot]);
    }
    to[last * slot_stride] = static_cast<Word>(bases[Pattern::sources - 1] + tuple[last] + step);
  }
  return run;
}

/// A lone thread writes straight to the output.
template <class Set, class Word>
struct WriteIndexRuns {
  Set set;
  Tiling tiling;
  IndexOutput<Word> out;

  UNFRAY_INLINE_CALLEES void operator()(SoloTeam const& team) const {
    Tile const tile = tiling.tile(set, team.tile());
    auto const pattern = set.pattern;
    IndexOutput<Word> const own = out;
    Word* to = own.data + tile.tuples.first * own.row_stride;
    for (std::int64_t list = tile.touched().first; list < tile.lists.last; ++list) {
      Range const tuples = overlap(tile.tuples, {set.origin(list), set.origin(list + 1)});
      if (tuples.size() <= 0) continue;
      auto const lengths = set.lengths(list);
      auto const bases = bases_of(set, list, own.as_positions);
      take_tuples(pattern, lengths, tuples.first - set.origin(list), tuples.size(),
                  [&](auto& tuple, std::int64_t most) {
                    return write_run(pattern, lengths, bases, tuple, most, to, own.row_stride, own.slot_stride);
                  });
    }
  }
};

/// Neighbouring threads of a team write neighbouring words.
template <class Tuning, class Set, class Word>
struct WriteIndexRounds {
  using Scratch = RowRounds<Tuning, Set, Tuning::index_buffer_bytes>;

  Set set;
  Tiling tiling;
  IndexOutput<Word> out;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Tile const tile = tiling.tile(set, team.tile());
    scratch.pass(team, set, tile.touched(), tile.tuples, [&](auto const& round) {
      if (out.row_stride <= out.slot_stride) {
        write_columns(team, round);
      } else {
        write_rows(team, round);
      }
    });
  }

 private:
  template <class Team, class AnyRound>
  KOKKOS_FUNCTION void write_columns(Team const& team, AnyRound const& round) const {
    for (int row = team.rank(); row < round.rows; row += team.size()) {
      auto const bases = bases_of(set, round.list(row), out.as_positions);
      Word* to = out.data + (round.first + row) * out.row_stride;
      for (int slot = 0; slot < set.pattern.n; ++slot, to += out.slot_stride) {
        *to = static_cast<Word>(bases[Set::source_of(slot)] + round[row][slot]);
      }
    }
  }

  template <class Team, class AnyRound>
  KOKKOS_FUNCTION void write_rows(Team const& team, AnyRound const& round) const {
    auto const n = static_cast<unsigned>(set.pattern.n);
    Word* const to = out.data + round.first * out.row_stride;
    for (unsigned word = team.rank(); word < round.rows * n; word += team.size()) {
      auto const row = static_cast<int>(word / n);
      auto const slot = static_cast<int>(word % n);
      auto const bases = bases_of(set, round.list(row), out.as_positions);
      // A variable index would take the bases out of registers.
      std::int64_t base = 0;
      for (int source = 0; source < Set::sources; ++source) base += source == Set::source_of(slot) ? bases[source] : 0;
      to[row * out.row_stride + slot * out.slot_stride] = static_cast<Word>(base + round[row][slot]);
    }
  }
};

}  // namespace unfray::detail::tuples
