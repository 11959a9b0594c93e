#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/rounds.hpp>

// How a wide team selects: in the order of the tuples, so that the rows which neighbouring threads keep are neighbours.
namespace unfray::detail::tuples {

template <class Predicate, class Out>
struct KeepInOrder : ConsumerDefaults {
  static constexpr bool has_answers = false;

  Predicate predicate;
  Out out;
  /// The first walk leaves each tile's count after its entry. The second finds there where its rows start.
  std::int64_t* tile_rows = nullptr;
  std::int64_t total = -1;

  KOKKOS_FUNCTION bool is_storing() const { return total >= 0; }
};

/// One kernel does both walks, since two copies of a predicate might round differently and so disagree.
template <class Job>
struct SelectRounds {
  using Rounds = TupleRounds<Job, sizeof(std::uint16_t)>;

  struct Scratch {
    Rounds rounds;
    std::uint16_t kept_before[Rounds::max_rows + 1];
  };

  Job job;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    auto const& consumer = job.consumer;
    Tile const tile = job.tiling.tile(job.set, team.tile());
    std::int64_t* const bounds = consumer.tile_rows + team.tile();
    Range rows = consumer.is_storing() ? Range{bounds[0], bounds[1]} : Range{0, 0};
    scratch.rounds.pass(team, job, tile, [&](auto const& round, auto const& visit) {
      for (int row = team.rank(); row < round.rows; row += team.size()) {
        visit(row,
              [&](auto const& block) { scratch.kept_before[row] = evaluate(consumer.predicate, block, 0) ? 1 : 0; });
      }
      scan_with_total(team, scratch.kept_before, round.rows);
      if (consumer.is_storing()) store(team, tile.lists, round, scratch.kept_before, rows);
      rows.first += scratch.kept_before[round.rows];
    });

    if (!consumer.is_storing()) {
      if (team.rank() == 0) bounds[1] = rows.first;
      return;
    }
    for (std::int64_t list = tile.lists.first + team.rank(); list < tile.lists.last; list += team.size()) {
      if (job.set.tuples_before(list) == tile.tuples.last) consumer.out.offsets(list) = rows.last;
    }
  }

 private:
  /// Only a predicate that changes its mind could pass the end of `rows`.
  template <class Team, class AnyRound>
  KOKKOS_FUNCTION void store(Team const& team, Range lists, AnyRound const& round, std::uint16_t const* kept_before,
                             Range rows) const {
    auto const& out = job.consumer.out;
    for (int row = team.rank(); row < round.rows; row += team.size()) {
      if (kept_before[row + 1] == kept_before[row] || kept_before[row] >= rows.size()) continue;
      store_place(out, rows.first + kept_before[row],
                  place_of<typename Job::Set>(round[row], job.set.starts(round.list(row))));
    }
    for (std::int64_t list = lists.first + team.rank(); list < lists.last; list += team.size()) {
      std::int64_t const row = job.set.tuples_before(list) - round.first;
      if (row >= 0 && row < round.rows) out.offsets(list) = Kokkos::min(rows.first + kept_before[row], rows.last);
    }
  }
};

}  // namespace unfray::detail::tuples
