// Answers questions 5 to 8 of the ADL benchmarks for hzz.txt and ttbar.txt in the folder that it is given.
// The events are public samples of simulated CMS collisions, which this project does not hold. hzz.txt comes from
// uproot-HZZ.root in scikit-hep-testdata (BSD-3-Clause, © 2018-2022 The Scikit-HEP Administrators), and ttbar.txt from
// nano_tt_v12.root in coffea's test samples (BSD-3-Clause, © 2018 Fermilab), written as the text that events.hpp reads.
#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdio>
#include <exception>
#include <string>
#include "adl_questions.hpp"

namespace {

bool analyse(std::string const& path) {
  using namespace examples;
  Exec const exec;
  Events const events = read_events(path);
  Tally const q5 = missing_pt_with_dimuon(exec, events);
  auto const q6 = top_candidates(exec, events);
  double const q7 = isolated_jet_pt(exec, events);
  Tally const q8 = transverse_mass_beside_z(exec, events);
  std::printf("%s\n  Q5 %.0f events, met %.3f\n", path.c_str(), q5[0], q5[1]);
  std::printf("  Q6 %.0f events, pt %.3f, btag %.3f\n", q6[0], q6[1], q6[2]);
  std::printf("  Q7 pt %.3f\n  Q8 %.0f events, mT %.3f\n", q7, q8[0], q8[1]);

  // Exactly the events with three jets or more have a trijet.
  auto const offsets = download(events.jets.lists.offsets());
  double with_three_jets = 0;
  for (std::size_t event = 1; event < offsets.size(); ++event)
    with_three_jets += offsets[event] - offsets[event - 1] >= 3 ? 1 : 0;
  return q6[0] == with_three_jets && std::isfinite(q5[1] + q6[1] + q7 + q8[1]);
}

}  // namespace

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  if (argc < 2) {
    std::puts("usage: example_adl EVENTS_FOLDER\nThe top of adl.cpp says where its events come from.");
    return 77;
  }
  try {
    return analyse(std::string(argv[1]) + "/hzz.txt") && analyse(std::string(argv[1]) + "/ttbar.txt") ? 0 : 1;
  } catch (std::exception const& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
