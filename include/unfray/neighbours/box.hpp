#pragma once

#include <Kokkos_Core.hpp>

namespace unfray {

/// The space that particles are in. A periodic axis repeats from `low` to `high`, and an open one has no ends.
template <int D>
  requires(D == 2 || D == 3)
struct Box {
  Kokkos::Array<double, D> low = {};
  Kokkos::Array<double, D> high = {};
  Kokkos::Array<bool, D> periodic = {};
};

}  // namespace unfray
