#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations.hpp>
#include "physics.hpp"

namespace examples {

struct ZCandidate {
  double mass;
  std::int64_t first, second;  // the positions of its leptons
};

struct ZPairs {
  unfray::Selection<> zs;
  /// Its positions are rows of `zs`.
  unfray::BestTuples<double> best;
};

/// ZZ to four leptons: in each event, the two Z candidates that share no lepton and lie nearest the Z mass.
inline ZPairs best_z_pairs(Exec const& exec, unfray::OffsetLists<> const& events,
                           Kokkos::View<Lepton*> const& leptons) {
  auto zs = unfray::select(exec, unfray::combinations<2>(exec, events), leptons, CouldBeZ{});
  auto candidates = KOKKOS_LAMBDA(std::int64_t z) {
    std::int64_t const first = zs.positions(z, 0), second = zs.positions(z, 1);
    return ZCandidate{(leptons(first).p + leptons(second).p).mass(), first, second};
  };
  auto disjoint = KOKKOS_LAMBDA(ZCandidate a, ZCandidate b) {
    return a.first != b.first && a.first != b.second && a.second != b.first && a.second != b.second;
  };
  auto off_z = KOKKOS_LAMBDA(ZCandidate a, ZCandidate b) {
    return Kokkos::abs(a.mass - z_mass) + Kokkos::abs(b.mass - z_mass);
  };
  auto best =
      unfray::argmin(exec, unfray::combinations<2>(exec, zs.lists()), candidates, off_z, unfray::where(disjoint));
  return {zs, best};
}

}  // namespace examples
