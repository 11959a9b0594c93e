#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations.hpp>
#include "physics.hpp"

// Two analyses whose tuples are too many to store: assigning jets to the quarks of a top pair, and an energy
// correlator.
namespace examples {

KOKKOS_INLINE_FUNCTION double pull_squared(Momentum const& system, double mass, double width) {
  double const pull = (system.mass() - mass) * (1 / width);
  return pull * pull;
}

struct TopJet {
  Momentum p;
  /// Its part of chi squared, if it is the b jet beside the lepton.
  double with_lepton;
};

struct TopPairs {
  std::int64_t assignments;
  /// Its slots are the b jet of the hadronic top, that of the leptonic top, and the two light jets.
  unfray::RankedTuples<double> best;
};

/// The best two ways to give four jets their roles, in each event with a lepton.
inline TopPairs top_pairs(Exec const& exec, Events const& events) {
  auto leptons = leptons_of(exec, events);
  auto all_leptons = leptons.elements();
  auto hardest = unfray::argmax(exec, leptons.lists(), all_leptons, KOKKOS_LAMBDA(Lepton l) { return l.p.pt(); });

  auto has_lepton = KOKKOS_LAMBDA(unfray::Context const& at, Particle /*jet*/) { return hardest.found(at.list); };
  auto jets = unfray::filter(exec, events.jets.lists, events.jets.particles, has_lepton);

  auto met = events.met;
  auto all_jets = jets.elements();
  auto top_jet = KOKKOS_LAMBDA(std::int64_t event, std::int64_t jet) {
    Momentum const p = momentum_of(all_jets(jet));
    Momentum const neutrino = momentum_of({met(event).pt, 0, met(event).phi, 0, 0, 0});
    return TopJet{p, pull_squared(p + all_leptons(hardest.positions(event, 0)).p + neutrino, 172.5, 20)};
  };
  auto chi_squared = KOKKOS_LAMBDA(TopJet bh, TopJet bl, TopJet q1, TopJet q2) {
    return pull_squared(q1.p + q2.p, 80.4, 10) + pull_squared(bh.p + q1.p + q2.p, 172.5, 15) + bl.with_lepton;
  };
  auto roles = unfray::assignments<1, 1, 2>(exec, jets.lists());
  return {roles.size(), unfray::smallest<2>(exec, roles, top_jet, chi_squared)};
}

/// The number of events with an assignment, and their sums of the least and the second least chi squared.
inline Kokkos::Array<double, 3> total_chi_squared(Exec const& exec, unfray::RankedTuples<double> const& best) {
  auto tally = KOKKOS_LAMBDA(std::int64_t event)->Kokkos::Array<double, 3> {
    if (best.counts(event) < 2) return {};
    return {1, best.values(event, 0), best.values(event, 1)};
  };
  return download(unfray::sum(exec, unfray::single_list(std::ssize(best.counts)), tally))[0];
}

/// The separation of all pairs of particles in an event, weighted by their shares of the event's pt.
inline unfray::Histogram<> energy_correlator(Exec const& exec, Collection const& events) {
  auto total_pt = unfray::sum(exec, events.lists, events.particles, KOKKOS_LAMBDA(Particle p) { return double{p.pt}; });
  auto correlation = KOKKOS_LAMBDA(unfray::Context const& at, Particle a, Particle b) {
    return unfray::weighted(delta_r(a, b), double{a.pt} * b.pt / (total_pt(at.list) * total_pt(at.list)));
  };
  auto pairs = unfray::combinations<2>(exec, events.lists);
  return unfray::histogram(exec, pairs, events.particles, correlation, unfray::RegularAxis(4, 0.0, 4.0));
}

}  // namespace examples
