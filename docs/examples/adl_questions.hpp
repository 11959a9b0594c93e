#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations.hpp>
#include "physics.hpp"

// The four combinatorial questions of the IRIS-HEP analysis benchmarks (ADL).
namespace examples {

/// A number of events, and a sum over them. Each question ends in one sum of these, over all events as a single list.
using Tally = Kokkos::Array<double, 2>;

/// Q5: the missing pt of events with two muons of opposite charge and a mass from 60 to 120 GeV.
inline Tally missing_pt_with_dimuon(Exec const& exec, Events const& events) {
  auto pairs = unfray::combinations<2>(exec, events.muons.lists);
  auto in_window = KOKKOS_LAMBDA(Lepton a, Lepton b) { return (a.p + b.p).mass() > 60 && (a.p + b.p).mass() < 120; };
  auto passes = unfray::any_of(exec, pairs, LeptonsOf{events.muons.particles, 1}, in_window, unfray::where(CouldBeZ{}));
  auto met = events.met;
  auto tally = KOKKOS_LAMBDA(std::int64_t event) { return passes(event) ? Tally{1, met(event).pt} : Tally{}; };
  return download(unfray::sum(exec, unfray::single_list(pairs.list_count()), tally))[0];
}

/// In each event, the three jets whose mass is nearest that of the top quark.
inline unfray::BestTuples<double> best_trijets(Exec const& exec, Events const& events) {
  auto jets = events.jets.particles;
  auto triples = unfray::combinations<3>(exec, events.jets.lists);
  auto momenta = KOKKOS_LAMBDA(std::int64_t i) { return momentum_of(jets(i)); };
  auto off_top = KOKKOS_LAMBDA(Momentum a, Momentum b, Momentum c) { return Kokkos::abs((a + b + c).mass() - 172.5); };
  return unfray::argmin(exec, triples, momenta, off_top);
}

/// Q6: the number of those systems, and the sums of their pt and of the largest b-tag in each.
inline Kokkos::Array<double, 3> top_candidates(Exec const& exec, Events const& events) {
  auto best = best_trijets(exec, events);
  auto jets = events.jets.particles;
  auto tally = KOKKOS_LAMBDA(std::int64_t event)->Kokkos::Array<double, 3> {
    if (!best.found(event)) return {};
    Particle const a = jets(best.positions(event, 0)), b = jets(best.positions(event, 1)),
                   c = jets(best.positions(event, 2));
    return {1, (momentum_of(a) + momentum_of(b) + momentum_of(c)).pt(), Kokkos::max({a.btag, b.btag, c.btag})};
  };
  return download(unfray::sum(exec, unfray::single_list(events.jets.lists.size()), tally))[0];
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
  auto pt = KOKKOS_LAMBDA(std::int64_t jet) { return isolated(jet) ? double{hard_jets(jet).pt} : 0.0; };
  return download(unfray::sum(exec, unfray::single_list(std::ssize(hard_jets)), pt))[0];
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
  auto third = unfray::argmax(exec, leptons.lists(), leptons.elements(), pt, unfray::where(beside_z));

  auto all = leptons.elements();
  auto met = events.met;
  auto tally = KOKKOS_LAMBDA(std::int64_t event) {
    if (!third.found(event)) return Tally{};
    Momentum const p = all(third.positions(event, 0)).p;
    return Tally{
        1, Kokkos::sqrt(2 * p.pt() * met(event).pt * (1 - Kokkos::cos(Kokkos::atan2(p.y, p.x) - met(event).phi)))};
  };
  return download(unfray::sum(exec, unfray::single_list(pairs.list_count()), tally))[0];
}

}  // namespace examples
