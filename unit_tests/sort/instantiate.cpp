// Every kernel of the sort, once, for the compilers of GPUs.
#include <Kokkos_Core.hpp>
#include <Kokkos_DynamicView.hpp>
#include <cstdint>
#include <unfray/sort.hpp>

namespace sort_instances {

using Exec = Kokkos::DefaultExecutionSpace;
using Keys = Kokkos::View<double*>;
using Indices = Kokkos::View<std::int64_t*>;
using Points = Kokkos::View<float* [3]>;

struct Greater {
  KOKKOS_FUNCTION bool operator()(double a, double b) const { return a > b; }
};

struct SignThenSize {
  KOKKOS_FUNCTION Kokkos::pair<bool, double> operator()(double key) const { return {key < 0, Kokkos::abs(key)}; }
};

void sort_views(Exec const& exec, Keys const& keys, Indices const& indices, Points const& points) {
  unfray::sort(exec, keys);
  unfray::sort_by_key(exec, unfray::descending, unfray::Lists(indices), keys, points);
  unfray::sort_by_key(exec, unfray::Lists(indices, indices), keys, indices);
  unfray::sort(exec, SignThenSize{}, unfray::Lists(indices), keys);
  unfray::sort(exec, SignThenSize{}, keys);
  unfray::argsort(exec, Greater{}, keys, indices);
  unfray::argsort(exec, unfray::Lists(indices), keys);
  unfray::apply_permutation(exec, indices, points);
  unfray::apply_permutation(exec, unfray::Lists(indices), indices, points);
  unfray::gather(exec, indices, keys, 0.0);
}

void sort_narrow_keys(Exec const& exec, Kokkos::View<float*> const& keys, Indices const& offsets) {
  unfray::sort(exec, unfray::Lists(offsets), keys);
}

void sort_bins(Exec const& exec, Keys const& keys, unfray::BinOp1D<Keys> const& line, Points const& points,
               unfray::BinOp3D<Points> const& grid, Kokkos::Experimental::DynamicView<int*> const& ids) {
  unfray::BinSort<Keys, unfray::BinOp1D<Keys>, Exec, std::uint64_t>(exec, keys, line).create_permute_vector(exec);
  unfray::BinSort<Points, unfray::BinOp3D<Points>> cells(exec, points, grid);
  cells.rebin(exec, points, 0, 1, grid);
  cells.sort(exec, points);
  cells.sort(exec, ids);
  cells.sort_into(exec, points, points);
}

}  // namespace sort_instances
