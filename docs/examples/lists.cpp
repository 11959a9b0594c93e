// Making Lists, and the shapes that they can stand for.
#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/lists.hpp>
#include <vector>
#include "arrays.hpp"

using namespace examples;
using Integers = std::vector<std::int64_t>;

bool select_and_join(Exec const& exec) {
  unfray::Lists muons(upload<int>({0, 2, 2, 3}));  // [[31, 8], [], [54]]
  auto muon_pt = upload<float>({31, 8, 54});
  auto electrons = unfray::lists_from_counts(exec, upload<int>({0, 1, 1}));  // [[], [12], [5]]
  auto electron_pt = upload<float>({12, 5});

  auto leptons = unfray::concatenate(exec, muons, muon_pt, electrons, electron_pt);
  auto is_hard = KOKKOS_LAMBDA(float pt) { return pt > 10; };
  auto hard = unfray::filter(exec, leptons.lists(), leptons.elements(), is_hard);  // [[31], [12], [54]]

  return download(hard.lists().offsets()) == Integers{0, 1, 2, 3} &&
         download(hard.elements()) == std::vector<float>{31, 12, 54};
}

/// The positions in each list, back to back.
template <class Lists>
Integers positions_in(Exec const& exec, Lists const& lists) {
  auto position = KOKKOS_LAMBDA(std::int64_t at) { return at; };
  auto all = KOKKOS_LAMBDA(std::int64_t /*at*/) { return true; };
  return download(unfray::filter(exec, lists, position, all).elements());
}

bool broadcasting(Exec const& exec) {
  unfray::Lists jets(upload<int>({0, 3, 5}));  // [[80, 50, 20], [30, 25]]
  auto pt = upload<float>({80, 50, 20, 30, 25});
  auto threshold = upload<float>({40, 28});  // one for each event

  auto above = KOKKOS_LAMBDA(unfray::Context const& at, float jet) { return jet > threshold(at.list); };
  auto hard = unfray::filter(exec, jets, pt, above);  // [[80, 50], [30]]
  auto first_two = unfray::leading(exec, jets, 2);    // [[80, 50], [30, 25]], over pt

  return download(hard.elements()) == std::vector<float>{80, 50, 30} &&
         positions_in(exec, first_two) == Integers{0, 1, 3, 4};
}

bool nested_lists(Exec const& exec) {
  auto event_offsets = upload<int>({0, 2, 3});   // jets of each event
  auto jet_offsets = upload<int>({0, 3, 4, 6});  // tracks of each jet

  Kokkos::View<std::int64_t*> track_offsets("track_offsets", event_offsets.size());
  Kokkos::parallel_for(
      Kokkos::RangePolicy(exec, 0, event_offsets.size()),
      KOKKOS_LAMBDA(std::int64_t event) { track_offsets(event) = jet_offsets(event_offsets(event)); });
  unfray::Lists event_tracks(track_offsets);  // tracks of each event

  return download(event_tracks.offsets()) == Integers{0, 4, 6};
}

bool missing_lists(Exec const& exec) {
  unfray::Lists present(upload<int>({0, 2, 3}));
  auto with_gaps = unfray::take(exec, present, upload<int>({0, -1, 1}));  // [[a, b], None, [c]]

  return with_gaps.size() == 3 && positions_in(exec, with_gaps) == Integers{0, 1, 2};
}

bool event_mixing(Exec const& exec) {
  unfray::Lists events(upload<int>({0, 2, 3, 5}));
  auto next_events = unfray::take(exec, events, upload<int>({1, 2, 0}));
  // cartesian(exec, events, next_events) now pairs each particle with those of another event.

  return positions_in(exec, next_events) == Integers{2, 3, 4, 0, 1};
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Exec const exec;
  return select_and_join(exec) && broadcasting(exec) && nested_lists(exec) && missing_lists(exec) && event_mixing(exec)
             ? 0
             : 1;
}
