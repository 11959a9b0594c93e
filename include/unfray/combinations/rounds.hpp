#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/one_tuple.hpp>
#include <unfray/combinations/row_rounds.hpp>

// Neighbouring threads of a team take neighbouring tuples, so that what they write for them is neighbouring too.
namespace unfray::detail::tuples {

/// Views cost nothing to read again, so they do without a stage.
template <class Job>
struct UnstagedLists {
  /// The whole team calls take(lists, tuples, element) for parts of a tile. element(slot, list, index, position) then
  /// gives the elements of those tuples.
  template <class Team, class Take>
  KOKKOS_FUNCTION void pass(Team const& /*team*/, Job const& job, Tile const& tile, Take const& take) {
    take(tile.touched(), tile.tuples, [&](auto slot, std::int64_t list, std::int64_t /*index*/, std::int64_t position) {
      return job.template fetch<decltype(slot)::value>(list, position);
    });
  }
};

/// The same for the elements of a function. Each part is as many lists as the stage holds, back to back, or one list
/// that outgrows it.
template <class Job>
class StagedLists {
 public:
  template <class Team, class Take>
  KOKKOS_FUNCTION void pass(Team const& team, Job const& job, Tile const& tile, Take const& take) {
    Range const lists = tile.touched();
    auto const count = static_cast<int>(lists.size());
    for (int entry = team.rank(); entry < count; entry += team.size()) {
      places_[entry] = room_for(job.set, lists.first + entry, tile.tuples);
    }
    scan_in_scratch(team, places_, count);

    for (int first = 0, last = 0; first < count; first = last) {
      last = entry_at(places_[first] + Job::capacity, {first, count + 1});
      bool const is_staged = last > first;
      if (is_staged) stage(team, job, lists.first, {first, last});
      last += is_staged ? 0 : 1;
      Range const part{lists.first + first, lists.first + last};
      take(part, overlap(tile.tuples, {job.set.origin(part.first), job.set.origin(part.last)}),
           [&](auto slot, std::int64_t list, std::int64_t index, std::int64_t position) {
             constexpr int number = decltype(slot)::value;
             if (!is_staged) return job.template fetch<number>(list, position);
             int const place = places_[list - lists.first] - places_[first] + static_cast<int>(index);
             return Job::template store<number>(stage_).get(place);
           });
    }
  }

 private:
  KOKKOS_FUNCTION static int room_for(typename Job::Set const& set, std::int64_t list, Range tuples) {
    if (overlap(tuples, {set.origin(list), set.origin(list + 1)}).size() <= 0) return 0;
    auto const lengths = set.lengths(list);
    std::int64_t longest = 0;
    for (int source = 0; source < Job::sources; ++source) longest = Kokkos::max(longest, lengths[source]);
    return static_cast<int>(Kokkos::min<std::int64_t>(longest, Job::capacity + 1));
  }

  KOKKOS_FUNCTION int entry_at(int place, Range entries) const {
    return static_cast<int>(find_segment([&](std::int64_t entry) { return places_[entry]; }, entries, place));
  }

  template <class Team>
  KOKKOS_FUNCTION void stage(Team const& team, Job const& job, std::int64_t first_list, Range entries) {
    int const first = places_[entries.first];
    for (int place = first + team.rank(); place < places_[entries.last]; place += team.size()) {
      int const entry = entry_at(place, entries);
      int const index = place - places_[entry];
      std::int64_t const list = first_list + entry;
      for_each_constant(Upto<Job::stores>{}, [&](auto store) {
        constexpr int slot = decltype(store)::value;
        auto const& source = item<Job::Set::source_of(slot)>(job.set.lists);
        if (index >= source.length(list)) return;
        Job::template store<slot>(stage_).set(place - first,
                                              job.template fetch<slot>(list, source.start(list) + index));
      });
    }
  }

  typename Job::Stage stage_;
  /// Where each list would start in a stage without end.
  int places_[Job::lists_per_tile + 2];
};

/// The scratch of a walk in rounds.
template <class Job, int SpareRowBytes = 0>
class TupleRounds {
  using Tuning = typename Job::Tuning;
  using Lists = std::conditional_t<Job::can_stage && !Job::Staged::are_views, StagedLists<Job>, UnstagedLists<Job>>;
  static constexpr int row_bytes = std::min<int>(Tuning::index_buffer_bytes, Tuning::round_bytes - sizeof(Lists));
  using Rows = RowRounds<Tuning, typename Job::Set, row_bytes, SpareRowBytes>;

 public:
  static constexpr int max_rows = Rows::max_rows;

  /// The whole team calls take(round, visit) for each round in order. visit(row, use) calls use(block) with that tuple.
  template <class Team, class Take>
  KOKKOS_FUNCTION void pass(Team const& team, Job const& job, Tile const& tile, Take const& take) {
    lists_.pass(team, job, tile, [&](Range lists, Range tuples, auto const& element) {
      rows_.pass(team, job.set, lists, tuples, [&](auto const& round) {
        take(round, [&](int row, auto const& use) {
          std::int64_t const list = round.list(row);
          auto const place = place_of<typename Job::Set>(round[row], job.set.starts(list));
          auto const held = hold(element, list, place, Upto<Job::n>{});
          use(OneTuple<Job, decltype(held), Job::n>{job, held, list, round.first + row, place});
        });
      });
    });
  }

 private:
  template <class Element, int... Slot>
  KOKKOS_FUNCTION static auto hold(Element const& element, std::int64_t list, Place<Job::n> const& place,
                                   std::integer_sequence<int, Slot...> /*slots*/) {
    return Bundle<typename Job::template Element<Slot>...>{
        {element(Constant<Slot>{}, list, place.indices[Slot], place.positions[Slot])}...};
  }

  Lists lists_;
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
