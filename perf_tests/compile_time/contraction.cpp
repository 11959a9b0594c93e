#include <unfray/contraction.hpp>

auto call(Kokkos::View<double***> const& tensor, Kokkos::View<double*> const& weights) {
  return unfray::einsum(Kokkos::DefaultExecutionSpace{}, "abc,c->abc", tensor, weights);
}
