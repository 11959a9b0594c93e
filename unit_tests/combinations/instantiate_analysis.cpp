// Instantiates the kernels of histograms, ranks and matches once, for compilers of GPUs on which nothing can be run.
#include <unfray/combinations.hpp>

namespace instantiate_analysis {

using Exec = Kokkos::DefaultExecutionSpace;

void analyse(Exec const& exec, unfray::OffsetLists<> const& lists, Kokkos::View<float*> const& x,
             unfray::Extremes<float> const& best) {
  auto const pairs = unfray::combinations<2>(exec, lists);
  auto const gap = KOKKOS_LAMBDA(float a, float b) { return unfray::weighted(b - a, a * b); };
  auto const rising = KOKKOS_LAMBDA(float a, float b) { return a < b; };
  unfray::RegularAxis const axis(10, 0, 1);
  unfray::histogram(exec, pairs, x, gap, axis, unfray::where(rising));
  unfray::histogram(exec, Kokkos::pair(best, x), axis, unfray::VariableAxis(x));

  auto const distance = KOKKOS_LAMBDA(float a, float b) { return Kokkos::abs(b - a); };
  unfray::smallest<2>(exec, pairs, x, distance);
  unfray::match(exec, unfray::cartesian(exec, lists, lists), x, distance, unfray::where(rising));
}

}  // namespace instantiate_analysis
