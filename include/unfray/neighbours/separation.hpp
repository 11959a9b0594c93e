#pragma once

#include <Kokkos_Core.hpp>

namespace unfray {

/// How a particle lies from a neighbour.
template <class T, int D = 3>
struct Separation {
  /// The particle's position less the neighbour's, by the nearest image.
  Kokkos::Array<T, D> delta;
  /// The square of the distance. It is less than the square of the cutoff.
  T squared;
};

}  // namespace unfray
