#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/job.hpp>
#include <unfray/combinations/row_rounds.hpp>

// The elements of a tile, for a team in which any thread may take any tuple.
namespace unfray::detail::tuples {

/// Views cost nothing to read again, so they do without a stage.
template <class Job>
struct UnstagedLists {
  /// The whole team calls take(lists, tuples, element) for parts of a tile. Between two barriers of its own,
  /// take gets the elements of those tuples from element(slot, list, index, position).
  template <class Team, class Stage, class Take>
  KOKKOS_FUNCTION void pass(Team const& /*team*/, Job const& job, Tile const& tile, Stage& /*stage*/,
                            Take const& take) {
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
  KOKKOS_FUNCTION void pass(Team const& team, Job const& job, Tile const& tile, typename Job::Stage& stage,
                            Take const& take) {
    Range const lists = tile.touched();
    auto const count = static_cast<int>(lists.size());
    for (int entry = team.rank(); entry < count; entry += team.size()) {
      places_[entry] = room_for(job.set, lists.first + entry, tile.tuples);
    }
    scan_with_total(team, places_, count);

    for (int first = 0, last = 0; first < count; first = last) {
      last = entry_at(places_[first] + Job::capacity, {first, count + 1});
      bool const is_staged = last > first;
      if (is_staged) fill(team, job, stage, lists.first, {first, last});
      last += is_staged ? 0 : 1;
      Range const part{lists.first + first, lists.first + last};
      take(part, overlap(tile.tuples, {job.set.origin(part.first), job.set.origin(part.last)}),
           [&](auto slot, std::int64_t list, std::int64_t index, std::int64_t position) {
             constexpr int number = decltype(slot)::value;
             if (!is_staged) return job.template fetch<number>(list, position);
             int const place = places_[list - lists.first] - places_[first] + static_cast<int>(index);
             return Job::template store<number>(stage).get(place);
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
  KOKKOS_FUNCTION void fill(Team const& team, Job const& job, typename Job::Stage& stage, std::int64_t first_list,
                            Range entries) const {
    int const first = places_[entries.first];
    for (int place = first + team.rank(); place < places_[entries.last]; place += team.size()) {
      int const entry = entry_at(place, entries);
      int const index = place - places_[entry];
      std::int64_t const list = first_list + entry;
      for_each_constant(Upto<Job::stores>{}, [&](auto store) {
        constexpr int slot = decltype(store)::value;
        auto const& source = item<Job::Set::source_of(slot)>(job.set.lists);
        if (index >= source.length(list)) return;
        Job::template store<slot>(stage).set(place - first, job.template fetch<slot>(list, source.start(list) + index));
      });
    }
  }

  /// Where each list would start in a stage without end.
  int places_[Job::lists_per_tile + 2];
};

template <class Job>
using TeamElements = std::conditional_t<Job::stages_for_team, StagedLists<Job>, UnstagedLists<Job>>;

/// The elements of a tuple, from the `element` of a pass.
template <class Job, class Element, int... Slot>
KOKKOS_FUNCTION auto hold_slots(Element const& element, std::int64_t list, Place<Job::n> const& place,
                                std::integer_sequence<int, Slot...> /*slots*/) {
  return Bundle<typename Job::template Element<Slot>...>{
      {element(Constant<Slot>{}, list, place.indices[Slot], place.positions[Slot])}...};
}

}  // namespace unfray::detail::tuples
