#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations.hpp>
#include "physics.hpp"

// The four combinatorial questions of the IRIS-HEP analysis benchmarks (ADL).
namespace examples {

/// The sum of term(i) for i below `count`.
template <class Term>
double total(Exec const& exec, std::int64_t count, Term const& term) {
  double sum = 0;
  Kokkos::parallel_reduce(
      "total", Kokkos::RangePolicy(exec, 0, count), KOKKOS_LAMBDA(std::int64_t i, double& own) { own += term(i); },
      sum);
  return sum;
}

struct Tally {
  double events, sum;
};

/// Of the events that pass: how many, and the sum of term(event).
template <class Term>
Tally tally(Exec const& exec, Kokkos::View<bool*> const& passes, Term const& term) {
  auto const count = static_cast<std::int64_t>(passes.size());
  return {total(
              exec, count, KOKKOS_LAMBDA(std::int64_t event) { return passes(event) ? 1.0 : 0.0; }),
          total(exec, count, KOKKOS_LAMBDA(std::int64_t event) { return passes(event) ? term(event) : 0.0; })};
}

/// Q5: the missing pt of events with two muons of opposite charge and a mass from 60 to 120 GeV.
inline Tally missing_pt_with_dimuon(Exec const& exec, Events const& events) {
  auto pairs = unfray::combinations<2>(exec, events.muons.lists);
  auto in_window = KOKKOS_LAMBDA(Lepton a, Lepton b) { return (a.p + b.p).mass() > 60 && (a.p + b.p).mass() < 120; };
  auto passes = unfray::any_of(exec, pairs, LeptonsOf{events.muons.particles, 1}, in_window, unfray::where(CouldBeZ{}));
  auto met = events.met;
  return tally(exec, passes, KOKKOS_LAMBDA(std::int64_t event) { return met(event).pt; });
}

/// In each event, the three jets whose mass is nearest that of the top quark.
inline unfray::BestTuples<double> best_trijets(Exec const& exec, Events const& events) {
  auto jets = events.jets.particles;
  auto triples = unfray::combinations<3>(exec, events.jets.lists);
  auto momenta = KOKKOS_LAMBDA(std::int64_t i) { return momentum_of(jets(i)); };
  auto off_top = KOKKOS_LAMBDA(Momentum a, Momentum b, Momentum c) { return Kokkos::abs((a + b + c).mass() - 172.5); };
  return unfray::argmin(exec, triples, momenta, off_top);
}

struct Trijets {
  Tally pt, btag;
};

/// Q6: the pt of those systems, and the largest b-tag in each.
inline Trijets top_candidates(Exec const& exec, Events const& events) {
  auto best = best_trijets(exec, events);
  auto jets = events.jets.particles;
  auto jet = KOKKOS_LAMBDA(std::int64_t event, int slot) { return jets(best.positions(event, slot)); };
  auto pt = KOKKOS_LAMBDA(std::int64_t event) {
    return (momentum_of(jet(event, 0)) + momentum_of(jet(event, 1)) + momentum_of(jet(event, 2))).pt();
  };
  auto btag = KOKKOS_LAMBDA(std::int64_t event) {
    return Kokkos::fmax(jet(event, 0).btag, Kokkos::fmax(jet(event, 1).btag, jet(event, 2).btag));
  };
  return {tally(exec, best.found, pt), tally(exec, best.found, btag)};
}

/// Q7: the summed pt of jets above 30 GeV that lie apart from every lepton above 10 GeV.
inline double isolated_jet_pt(Exec const& exec, Events const& events) {
  auto jets =
      unfray::filter(exec, events.jets.lists, events.jets.particles, KOKKOS_LAMBDA(Particle p) { return p.pt > 30; });
  auto leptons = unfray::concatenate(exec, events.muons.lists, events.muons.particles, events.electrons.lists,
                                     events.electrons.particles);
  auto pairs = unfray::cartesian(exec, jets.lists(), leptons.lists());
  auto apart = KOKKOS_LAMBDA(Particle jet, Particle lepton) { return lepton.pt <= 10 || delta_r(jet, lepton) >= 0.4; };
  auto isolated =
      unfray::all_of(exec, unfray::per_element(pairs), unfray::per_slot(jets.elements(), leptons.elements()), apart);
  auto hard_jets = jets.elements();
  return tally(exec, isolated, KOKKOS_LAMBDA(std::int64_t jet) { return hard_jets(jet).pt; }).sum;
}

/// Q8: the transverse mass of the missing pt and the hardest lepton outside the pair nearest the Z mass.
inline Tally transverse_mass_beside_z(Exec const& exec, Events const& events) {
  auto leptons = leptons_of(exec, events);
  auto off_z = KOKKOS_LAMBDA(Lepton a, Lepton b) { return Kokkos::abs((a.p + b.p).mass() - z_mass); };
  auto pairs = unfray::combinations<2>(exec, leptons.lists());
  auto z = unfray::argmin(exec, pairs, leptons.elements(), off_z, unfray::where(CouldBeZ{}));

  auto beside_z = KOKKOS_LAMBDA(unfray::Context const& at, Lepton /*lepton*/) {
    return z.found(at.list) && at.index(0) != z.indices(at.list, 0) && at.index(0) != z.indices(at.list, 1);
  };
  auto pt = KOKKOS_LAMBDA(Lepton lepton) { return lepton.p.pt(); };
  auto singles = unfray::combinations<1>(exec, leptons.lists());
  auto third = unfray::argmax(exec, singles, leptons.elements(), pt, unfray::where(beside_z));

  auto all = leptons.elements();
  auto met = events.met;
  auto transverse_mass = KOKKOS_LAMBDA(std::int64_t event) {
    Momentum const p = all(third.positions(event, 0)).p;
    return Kokkos::sqrt(2 * p.pt() * met(event).pt * (1 - Kokkos::cos(Kokkos::atan2(p.y, p.x) - met(event).phi)));
  };
  return tally(exec, third.found, transverse_mass);
}

}  // namespace examples
