// Histograms, the best few tuples and matching, on small lists. Given a folder with ttbar.txt and particles.txt, it
// also answers the two harder questions. adl.cpp says where ttbar.txt comes from. particles.txt is from pfnano.root in
// coffea's test samples (BSD-3-Clause, © 2018 Fermilab).
#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <string>
#include <unfray/combinations.hpp>
#include <vector>
#include "harder_questions.hpp"

using namespace examples;
using Reals = std::vector<double>;
using Integers = std::vector<std::int64_t>;

bool histograms(Exec const& exec) {
  // [[1, 5, 6], [], [2, 9]]
  unfray::Lists lists(upload<int>({0, 3, 3, 5}));
  auto x = upload<float>({1, 5, 6, 2, 9});
  auto pairs = unfray::combinations<2>(exec, lists);
  auto gap = KOKKOS_LAMBDA(float a, float b) { return b - a; };  // [[4, 5, 1], [], [7]]

  auto gaps = unfray::histogram(exec, pairs, x, gap, unfray::RegularAxis(3, 0.0, 6.0));  // values [0, 1, 0, 2, 1]
  bool const counted = download(gaps.values) == Reals{0, 1, 0, 2, 1};

  unfray::Histogram sums(exec, unfray::VariableAxis({0, 5, 100}));
  for (int batch = 0; batch < 3; ++batch) {
    unfray::histogram_into(exec, sums, unfray::weighted(x, x));  // each adds [0, 3, 20, 0]
  }

  auto two = unfray::smallest<2>(exec, pairs, x, gap);  // counts [2, 0, 1], values [[1, 4], [inf, inf], [7, inf]]

  return counted && download(sums.values) == Reals{0, 9, 60, 0} && download(two.counts) == Integers{2, 0, 1};
}

bool matching(Exec const& exec) {
  auto jets = upload<float>({10, 12, 40});
  auto partons = upload<float>({11.5, 7, 90});
  auto pairs = unfray::cartesian(exec, unfray::single_list(3), unfray::single_list(3));
  auto distance = KOKKOS_LAMBDA(float jet, float parton) { return Kokkos::abs(jet - parton); };
  auto is_near = KOKKOS_LAMBDA(float jet, float parton) { return Kokkos::abs(jet - parton) < 5; };

  auto matches = unfray::match(exec, pairs, unfray::per_slot(jets, partons), distance, unfray::where(is_near));
  // matches.positions(jet, 1) is 1, 0 and -1: the second jet is closer to 11.5, so the first gets 7.
  auto distances = unfray::histogram(exec, matches, unfray::RegularAxis(5, 0.0, 5.0));  // of the two that were found

  return download(distances.values) == Reals{0, 1, 0, 0, 1, 0, 0};
}

void harder_questions(Exec const& exec, std::string const& folder) {
  TopPairs const top = top_pairs(exec, read_events(folder + "/ttbar.txt"));
  auto const totals = total_chi_squared(exec, top.best);
  std::printf("top pairs: %.0f events, %lld assignments, chi squared %.3f and %.3f\nenergy correlator:", totals[0],
              static_cast<long long>(top.assignments), totals[1], totals[2]);
  for (double const sum : download(energy_correlator(exec, read_particles(folder + "/particles.txt")).values)) {
    std::printf(" %.6f", sum);
  }
  std::puts("");
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  try {
    Exec const exec;
    if (argc > 1) harder_questions(exec, argv[1]);
    return histograms(exec) && matching(exec) ? 0 : 1;
  } catch (std::exception const& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
