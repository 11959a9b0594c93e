#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/patterns.hpp>
#include <unfray/core/balance.hpp>
#include <unfray/core/team/scan.hpp>

// Stepping is cheap only from one tuple to the next, but memory is fast only if neighbouring threads take neighbouring
// tuples. So a team works in rounds: each thread steps through a stretch of tuples and leaves their rows in scratch,
// from where any thread can take them.
namespace unfray::detail::tuples {

/// A row of a table that has a column for each slot.
template <class Index>
struct RowInScratch {
  Index* first;
  int spacing;

  KOKKOS_FUNCTION Index& operator[](int slot) const { return first[slot * spacing]; }
};

/// The tuples from number `first` on, as the team finds them in scratch.
template <class Index>
struct Round {
  std::int64_t first;
  int rows;
  std::int64_t first_list;
  std::uint16_t* entries;
  Index* indices;
  int spacing;

  KOKKOS_FUNCTION std::int64_t list(int row) const { return first_list + entries[row]; }
  KOKKOS_FUNCTION RowInScratch<Index> operator[](int row) const { return {indices + row, spacing}; }
};

/// Scratch of at most `Bytes`, which leaves `SpareRowBytes` of them for each row.
template <class Tuning, class Set, int Bytes, int SpareRowBytes = 0>
class RowRounds {
  using Pattern = typename Set::Pattern;
  static constexpr bool is_fixed = Pattern::fixed_n != run_time_n;
  static constexpr int least_n = is_fixed ? Pattern::fixed_n : Tuning::max_compiled_n + 1;
  // A list has fewer than 2^63 tuples, so its length is at most 2^32 if n is 2, 2^22 if n is 3, and 2^14 if n is 5.
  static constexpr int power = Set::sources == 1 ? least_n : 1;
  using Index = std::conditional_t < power == 1, std::int64_t,
        std::conditional_t<power<5, std::uint32_t, std::int16_t>>;
  using StepIndex = std::conditional_t < power<3, std::int64_t, int>;
  static constexpr int padding = Tuning::scratch_banks + Pattern::capacity;

 public:
  static constexpr int max_rows =
      (Bytes - padding * sizeof(Index) - 16) / (least_n * sizeof(Index) + 2 + SpareRowBytes);
  static_assert(max_rows * least_n >= Pattern::capacity, "a tuple of so many slots does not fit a team's scratch");

  /// Where it can, each thread gets a stretch of the same odd size.
  KOKKOS_FUNCTION static int rows_per_round(int n) {
    int const rows = max_rows * least_n / n;
    int const stretch = rows / Tuning::team_size;
    return stretch == 0 ? rows : ((stretch - 1) | 1) * Tuning::team_size;
  }

  /// The whole team calls take(round) for each round of `tuples`, which lie in `lists`, between two barriers.
  template <class Team, class Take>
  KOKKOS_FUNCTION void pass(Team const& team, Set const& set, Range lists, Range tuples, Take const& take) {
    int const n = set.pattern.n;
    int const most = rows_per_round(n);
    // The slots of neighbouring rows then lie in different banks.
    int const spacing = most + (Tuning::scratch_banks + n - 1) / n;
    for (; tuples.size() > 0; tuples.first += most) {
      auto const rows = static_cast<int>(Kokkos::min<std::int64_t>(most, tuples.size()));
      Round<Index> const round{tuples.first, rows, lists.first, entries_, indices_, spacing};
      if (auto const mine = stretch_of(team, rows); mine.first < mine.last)
        fill(set, lists, round, mine.first, mine.last);
      team.barrier();
      take(round);
      team.barrier();
    }
  }

 private:
  /// Registers cannot hold a run-time number of slots, so such a tuple is stepped in the last row that it will fill.
  KOKKOS_FUNCTION static auto tuple_for([[maybe_unused]] RowInScratch<Index> last_row) {
    if constexpr (is_fixed) {
      return Tuple<Pattern, StepIndex>{};
    } else {
      return last_row;
    }
  }

  /// One loop with a row in each turn keeps the threads of a warp together.
  KOKKOS_FUNCTION static void fill(Set const& set, Range lists, Round<Index> const& round, int row, int end) {
    Pattern const pattern = set.pattern;
    auto const origin = [&](std::int64_t list) { return set.origin(list) - round.first; };
    std::int64_t list = find_segment(origin, lists, row);
    auto tuple = tuple_for(round[end - 1]);
    pattern.seek(set.lengths(list), row - origin(list), tuple);

    Lengths<Pattern, StepIndex> lengths;
    int list_end = 0;
    auto const enter_list = [&] {
      lengths = narrowed<StepIndex>(set.lengths(list));
      list_end = static_cast<int>(Kokkos::min<std::int64_t>(origin(list + 1), end));
    };
    enter_list();
    while (true) {
      round.entries[row] = static_cast<std::uint16_t>(list - lists.first);
      for (int slot = 0; slot < pattern.n; ++slot) round[row][slot] = static_cast<Index>(tuple[slot]);
      if (++row == end) return;
      if (row == list_end) {
        for (++list; origin(list + 1) == row;) ++list;
        enter_list();
        pattern.start(StepIndex{0}, tuple);
      } else if (tuple[pattern.n - 1] + 1 < pattern.run_end(lengths, tuple)) {
        ++tuple[pattern.n - 1];
      } else {
        pattern.next_run(lengths, tuple);
      }
    }
  }

  Index indices_[max_rows * least_n + padding];
  std::uint16_t entries_[max_rows];
};

}  // namespace unfray::detail::tuples
