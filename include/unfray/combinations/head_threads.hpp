#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/one_tuple.hpp>
#include <unfray/combinations/team_elements.hpp>

// Where each head has an answer, neighbouring threads of a team take neighbouring heads, and so write neighbouring
// answers.
namespace unfray::detail::tuples {

/// Takes the tuples that have one head of a short list into a state.
template <class Job, class Element>
KOKKOS_FUNCTION void fold_head(Job const& job, Element const& element, std::int64_t list, int head,
                               Columns<typename Job::State, 1>& states) {
  typename Job::Pattern const pattern;
  auto const starts = job.set.starts(list);
  auto const lengths = narrowed<int>(job.set.lengths(list));
  if (head >= pattern.heads(lengths)) return;
  std::int64_t number = job.set.origin(list) + pattern.count_before(job.set.lengths(list), head);
  auto tuple = first_with(pattern, head);
  do {
    int const end = pattern.run_end(lengths, tuple);
    for (auto indices = tuple; indices[Job::n - 1] < end; ++indices[Job::n - 1]) {
      auto const place = place_of<typename Job::Set>(indices, starts);
      auto const held = hold_slots<Job>(element, list, place, Upto<Job::n>{});
      job.consumer.visit(OneTuple<Job, decltype(held), Job::n>{job, held, list, number++, place}, states);
      if constexpr (Job::Consumer::settles) {
        if (job.consumer.is_settled(states.get(0)) != 0) return;
      }
    }
  } while (pattern.next_run(lengths, tuple) && tuple[0] == head);
}

/// Answers for `heads`, which start in the tile. Those of lists that are not short get the answer for no tuples.
template <class Job, class Team, class Scratch>
KOKKOS_FUNCTION void walk_heads_in_order(Job const& job, Team const& team, Scratch& scratch, Tile const& tile,
                                         Range heads) {
  auto const heads_before = [&](std::int64_t list) { return job.set.elements_before(list); };
  scratch.elements.pass(team, job, tile, scratch.stage, [&](Range lists, Range /*tuples*/, auto const& element) {
    Range const part = overlap(heads, {heads_before(lists.first), heads_before(lists.last)});
    team.barrier();
    for (std::int64_t answer = part.first + team.rank(); answer < part.last; answer += team.size()) {
      std::int64_t const list = find_segment(heads_before, lists, answer);
      Columns<typename Job::State, 1> states;
      states.set(0, job.consumer.identity());
      if (list >= tile.lists.first && scratch.grouping.is_short(static_cast<int>(list - tile.lists.first))) {
        fold_head(job, element, list, static_cast<int>(answer - heads_before(list)), states);
      }
      job.consumer.finish(answer, states.get(0), PackedFinder<Job>{job.set.starts(list)});
    }
    team.barrier();
  });
}

}  // namespace unfray::detail::tuples
