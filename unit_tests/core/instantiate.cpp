// Compiled for CUDA and HIP, and never run: a build for a GPU can work on the host too.
#include <cstdint>
#include <unfray/unfray.hpp>

namespace instantiate_on_host {

using Exec = Kokkos::DefaultHostExecutionSpace;

template <class Data>
using View = Kokkos::View<Data, Kokkos::HostSpace>;

struct IsPositive {
  KOKKOS_FUNCTION bool operator()(double value) const { return value > 0; }
};

struct Greater {
  KOKKOS_FUNCTION bool operator()(double a, double b) const { return a > b; }
};

void build_lists(Exec const& exec, View<int*> const& numbers, View<double*> const& values) {
  auto const lists = unfray::lists_from_counts(exec, numbers);
  unfray::filter(exec, unfray::take(exec, lists, numbers), values, IsPositive{});
  unfray::concatenate(exec, lists, values, lists, values);
}

void contract(Exec const& exec, View<double**> const& matrix) {
  unfray::to_vector(exec, unfray::einsum(exec, "ij,jk->ki", matrix, matrix));
}

void sort(Exec const& exec, View<int*> const& numbers, View<double*> const& keys) {
  unfray::sort(exec, keys);
  unfray::sort_by_key(exec, unfray::Lists(numbers), keys, numbers);
  unfray::argsort(exec, Greater{}, keys);
  unfray::BinSort<View<double*>, unfray::BinOp1D<View<double*>>> bins(exec, keys, {8, 0, 1}, true);
  bins.create_permute_vector(exec);
  bins.sort(exec, numbers);
}

}  // namespace instantiate_on_host
