#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include "events.hpp"

// Four-vectors for the analyses of collision events.
namespace examples {

struct Momentum {
  double x, y, z, e;

  KOKKOS_FUNCTION Momentum operator+(Momentum const& other) const {
    return {x + other.x, y + other.y, z + other.z, e + other.e};
  }

  KOKKOS_FUNCTION double pt() const { return Kokkos::sqrt(x * x + y * y); }
  KOKKOS_FUNCTION double mass() const { return Kokkos::sqrt(e * e - x * x - y * y - z * z); }
};

KOKKOS_INLINE_FUNCTION Momentum momentum_of(Particle const& p) {
  double const pt = p.pt, eta = p.eta, phi = p.phi, mass = p.mass;
  double const z = pt * Kokkos::sinh(eta);
  return {pt * Kokkos::cos(phi), pt * Kokkos::sin(phi), z, Kokkos::sqrt(pt * pt + z * z + mass * mass)};
}

/// For angles from -pi to pi. It calls no function but a root, and so becomes vector code.
KOKKOS_INLINE_FUNCTION double delta_r(Particle const& a, Particle const& b) {
  constexpr double pi = Kokkos::numbers::pi;
  double const delta_eta = double{a.eta} - b.eta;
  double const delta_phi = pi - Kokkos::abs(pi - Kokkos::abs(double{a.phi} - b.phi));
  return Kokkos::sqrt(delta_eta * delta_eta + delta_phi * delta_phi);
}

inline constexpr double z_mass = 91.2;

struct Lepton {
  Momentum p;
  /// The charge, times 1 for a muon and 2 for an electron.
  double kind;
};

/// Elements as a function of their position.
struct LeptonsOf {
  Kokkos::View<Particle*, Memory> particles;
  double flavour;

  KOKKOS_FUNCTION Lepton operator()(std::int64_t i) const {
    return {momentum_of(particles(i)), flavour * particles(i).charge};
  }
};

/// Of one flavour and opposite charge.
struct CouldBeZ {
  KOKKOS_FUNCTION bool operator()(Lepton const& a, Lepton const& b) const { return a.kind == -b.kind; }
};

/// Each event's muons, then its electrons.
inline unfray::Jagged<Lepton> leptons_of(Exec const& exec, Events const& events) {
  return unfray::concatenate(exec, events.muons.lists, LeptonsOf{events.muons.particles, 1}, events.electrons.lists,
                             LeptonsOf{events.electrons.particles, 2});
}

}  // namespace examples
