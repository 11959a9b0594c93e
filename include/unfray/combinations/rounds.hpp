#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/one_tuple.hpp>
#include <unfray/combinations/row_rounds.hpp>
#include <unfray/combinations/team_elements.hpp>

// Neighbouring threads of a team take neighbouring tuples, so that what they write for them is neighbouring too.
namespace unfray::detail::tuples {

/// The scratch of a walk in rounds.
template <class Job, int SpareRowBytes = 0>
class TupleRounds {
  using Tuning = typename Job::Tuning;
  using Stage = std::conditional_t<Job::stages_for_team, typename Job::Stage, char>;
  static constexpr int row_bytes =
      std::min<int>(Tuning::index_buffer_bytes, Tuning::round_bytes - sizeof(Stage) - sizeof(TeamElements<Job>));
  using Rows = RowRounds<Tuning, typename Job::Set, row_bytes, SpareRowBytes>;

 public:
  static constexpr int max_rows = Rows::max_rows;

  /// The whole team calls take(round, visit) for each round in order. visit(row, use) calls use(block) with that tuple.
  template <class Team, class Take>
  KOKKOS_FUNCTION void pass(Team const& team, Job const& job, Tile const& tile, Take const& take) {
    elements_.pass(team, job, tile, stage_, [&](Range lists, Range tuples, auto const& element) {
      rows_.pass(team, job.set, lists, tuples, [&](auto const& round) {
        take(round, [&](int row, auto const& use) {
          std::int64_t const list = round.list(row);
          auto const place = place_of<typename Job::Set>(round[row], job.set.starts(list));
          auto const held = hold_slots<Job>(element, list, place, Upto<Job::n>{});
          use(OneTuple<Job, decltype(held), Job::n>{job, held, list, round.first + row, place});
        });
      });
    });
  }

 private:
  Stage stage_;
  TeamElements<Job> elements_;
  Rows rows_;
};

template <class Job>
struct WalkRounds {
  using Scratch = TupleRounds<Job>;

  Job job;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    scratch.pass(team, job, job.tiling.tile(job.set, team.tile()), [&](auto const& round, auto const& visit) {
      Columns<typename Job::State, 1> states;
      for (int row = team.rank(); row < round.rows; row += team.size()) {
        visit(row, [&](auto const& block) { job.consumer.visit(block, states); });
      }
    });
  }
};

}  // namespace unfray::detail::tuples
