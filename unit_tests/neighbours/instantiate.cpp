#include <unfray/neighbours.hpp>

// Compiled for CUDA and HIP, and never run: one use of every kernel.
void instantiate_neighbours(Kokkos::View<double* [3]> const& position, Kokkos::View<float* [2]> const& flat,
                            Kokkos::View<double*> const& charge) {
  using Pair = unfray::Separation<double>;
  Kokkos::DefaultExecutionSpace const exec;
  auto const pairs = unfray::neighbours(exec, position, unfray::Box<3>{}, 1);
  auto const force = KOKKOS_LAMBDA(Pair s, double a, double b) {
    double const scale = a * b / s.squared;
    return Kokkos::Array<double, 3>{scale * s.delta[0], scale * s.delta[1], scale * s.delta[2]};
  };
  auto const squared = KOKKOS_LAMBDA(Pair s) { return s.squared; };
  auto const is_ahead = KOKKOS_LAMBDA(Pair s) { return s.delta[0] < 0; };
  auto const add = KOKKOS_LAMBDA(unfray::Context const& context, Pair s) { charge(context.position(0)) += s.squared; };
  unfray::sum_into(exec, position, pairs, charge, force);
  unfray::argmin_into(exec, unfray::BestTuples<double>{}, pairs, squared, unfray::where(is_ahead));
  unfray::histogram(exec, pairs, squared, unfray::RegularAxis(10, 0, 1));
  unfray::for_each(exec, pairs, add);
  unfray::neighbour_list(exec, unfray::neighbours(exec, flat, flat, unfray::Box<2>{}, 1));
}
