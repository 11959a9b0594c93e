#include <Kokkos_Core.hpp>
#include <Kokkos_Sort.hpp>

void call(Kokkos::View<double*> const& keys) { Kokkos::sort(Kokkos::DefaultExecutionSpace{}, keys); }
