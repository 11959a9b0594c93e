// The sort calls, on a few jets.
#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/sort.hpp>
#include <utility>
#include <vector>
#include "arrays.hpp"

using examples::download;
using examples::upload;

struct Jet {
  int flavour;
  float pt;
};

bool sorts_numbers(examples::Exec const& exec) {
  auto pt = upload<float>({31, 8, 54, 12, 40});
  auto ids = upload<int>({0, 1, 2, 3, 4});
  unfray::Lists events(upload<int>({0, 3, 3, 5}));

  auto order = unfray::argsort(exec, pt);                          // 1 3 0 4 2
  unfray::sort_by_key(exec, unfray::descending, events, pt, ids);  // [[54, 31, 8], [], [40, 12]]
  unfray::sort(exec, pt);                                          // 8 12 31 40 54

  return download(order) == std::vector<std::int64_t>{1, 3, 0, 4, 2} &&
         download(ids) == std::vector<int>{2, 0, 1, 4, 3} && download(pt) == std::vector<float>{8, 12, 31, 40, 54};
}

bool applies_an_order(examples::Exec const& exec) {
  unfray::Lists events(upload<int>({0, 2, 4}));
  auto pt = upload<float>({10, 20, 30, 40});
  auto order = unfray::argsort(exec, unfray::descending, events, pt);  // 1 0 1 0
  unfray::apply_permutation(exec, events, order, pt);                  // 20 10 40 30

  auto chosen = unfray::gather(exec, upload<int>({2, -1, 2}), pt, 0);  // 40 0 40

  return download(pt) == std::vector<float>{20, 10, 40, 30} && download(chosen) == std::vector<float>{40, 0, 40};
}

bool sorts_structs(examples::Exec const& exec) {
  auto jets = upload<Jet>({{5, 31}, {1, 54}, {5, 8}});
  auto flavour_then_pt = KOKKOS_LAMBDA(Jet jet) { return Kokkos::pair(jet.flavour, jet.pt); };
  auto order = unfray::argsort(exec, unfray::descending(flavour_then_pt), jets);  // 0 2 1

  auto is_softer = KOKKOS_LAMBDA(Jet a, Jet b) { return a.pt < b.pt; };
  unfray::sort(exec, is_softer, jets);  // pt 8, 31, 54

  auto const sorted = download(jets);
  return download(order) == std::vector<std::int64_t>{0, 2, 1} && sorted[0].pt == 8 && sorted[2].pt == 54;
}

bool bins_particles(examples::Exec const& exec) {
  using Vectors = Kokkos::View<double* [3], Kokkos::LayoutRight>;
  int const particles = 3;
  int const cells_per_axis[3] = {2, 1, 1};
  double const low[3] = {0, 0, 0};
  double const high[3] = {1, 1, 1};
  auto const coordinates = upload<double>({0.9, 0.5, 0.5, 0.1, 0.5, 0.5, 0.7, 0.5, 0.5});
  Vectors position(coordinates.data(), particles);
  Vectors next_position("next_position", particles);
  auto ids = upload<int>({0, 1, 2});
  auto next_ids = upload<int>({0, 0, 0});

  unfray::BinOp3D<Vectors> const grid(cells_per_axis, low, high);
  unfray::BinSort<Vectors, unfray::BinOp3D<Vectors>> bins;

  for (int step = 0; step < 3; ++step) {
    bins.rebin(exec, position, 0, particles, grid);
    bins.sort_into(exec, next_position, position);
    bins.sort_into(exec, next_ids, ids);
    std::swap(position, next_position);
    std::swap(ids, next_ids);
  }
  auto const cells = bins.lists();  // the particles of each cell

  return download(ids) == std::vector<int>{1, 0, 2} && download(cells.offsets()) == std::vector<std::int64_t>{0, 1, 3};
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  examples::Exec const exec;
  return sorts_numbers(exec) && applies_an_order(exec) && sorts_structs(exec) && bins_particles(exec) ? 0 : 1;
}
