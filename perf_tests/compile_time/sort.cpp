#include <unfray/sort.hpp>

void call(Kokkos::View<double*> const& keys) { unfray::sort(Kokkos::DefaultExecutionSpace{}, keys); }
