#include <unfray/combinations.hpp>

struct Sum {
  KOKKOS_FUNCTION double operator()(double a, double b, double c) const { return a + b + c; }
};

auto call(Kokkos::View<int*> const& offsets, Kokkos::View<double*> const& values) {
  Kokkos::DefaultExecutionSpace const exec;
  return unfray::argmin(exec, unfray::combinations<3>(exec, unfray::Lists(offsets)), values, Sum{});
}
