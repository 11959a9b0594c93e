// Bins particles into cells and counts the close pairs, step after step. Each count is checked against all pairs.
#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <unfray/combinations.hpp>
#include <unfray/sort.hpp>
#include <vector>
#include "arrays.hpp"

using examples::download;
using examples::Exec;
using examples::upload;
using Vectors = Kokkos::View<double* [3], Kokkos::LayoutRight, examples::Memory>;
using Ids = Kokkos::View<int*, examples::Memory>;

constexpr int particles = 3000;
constexpr int side = 8;
/// No more than a cell's width, so that close particles lie in one cell or in two that touch.
constexpr double cutoff = 0.1;

struct Point {
  double x, y, z;
};

struct PointAt {
  Vectors position;

  KOKKOS_FUNCTION Point operator()(std::int64_t i) const { return {position(i, 0), position(i, 1), position(i, 2)}; }
};

struct AreClose {
  KOKKOS_FUNCTION bool operator()(Point a, Point b) const {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z) < cutoff * cutoff;
  }
};

Vectors random_vectors(unsigned seed, double low, double high) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> coordinate(low, high);
  Vectors vectors("vectors", particles);
  auto const host = Kokkos::create_mirror_view(vectors);
  for (std::size_t item = 0; item < host.size(); ++item) host.data()[item] = coordinate(random);
  Kokkos::deep_copy(vectors, host);
  return vectors;
}

/// Each pair of cells that touch, once.
Kokkos::pair<Ids, Ids> touching_cells() {
  std::vector<int> first;
  std::vector<int> second;
  auto const touch = [](int a, int b) { return std::abs(a % side - b % side) <= 1; };
  for (int a = 0; a < side * side * side; ++a) {
    for (int b = a + 1; b < side * side * side; ++b) {
      if (!touch(a, b) || !touch(a / side, b / side) || !touch(a / side / side, b / side / side)) continue;
      first.push_back(a);
      second.push_back(b);
    }
  }
  return {upload(first), upload(second)};
}

std::int64_t total(Kokkos::View<std::int64_t*, examples::Memory> const& counts) {
  auto const values = download(counts);
  return std::accumulate(values.begin(), values.end(), std::int64_t{0});
}

std::int64_t count_among_all_pairs(Exec const& exec, PointAt const& point) {
  std::int64_t count = 0;
  Kokkos::parallel_reduce(
      "all pairs", Kokkos::RangePolicy<Exec>(exec, 0, particles),
      KOKKOS_LAMBDA(int i, std::int64_t& found) {
        for (int j = 0; j < i; ++j) found += AreClose{}(point(i), point(j)) ? 1 : 0;
      },
      count);
  return count;
}

void drift(Exec const& exec, Vectors const& position, Vectors const& velocity) {
  Kokkos::parallel_for(
      "drift", Kokkos::RangePolicy<Exec>(exec, 0, particles), KOKKOS_LAMBDA(int i) {
        for (int axis = 0; axis < 3; ++axis) position(i, axis) += velocity(i, axis);
      });
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Exec const exec;
  Vectors const position = random_vectors(1, 0, 1);
  Vectors const velocity = random_vectors(2, -0.05, 0.05);
  PointAt const point{position};
  auto const touching = touching_cells();

  int const cells_per_axis[3] = {side, side, side};
  double const low[3] = {0, 0, 0};
  double const high[3] = {1, 1, 1};
  unfray::BinOp3D<Vectors> const grid(cells_per_axis, low, high);
  unfray::BinSort<Vectors, unfray::BinOp3D<Vectors>> bins(exec, position, grid);
  unfray::Sorter sorter(exec);

  for (int step = 0; step < 3; ++step) {
    bins.rebin(exec, position, 0, particles, grid);
    sorter.apply_permutation(bins.get_permute_vector(), position, velocity);

    auto const cells = bins.lists();
    auto const within = unfray::combinations<2>(exec, cells);
    auto const across =
        unfray::cartesian(exec, unfray::take(exec, cells, touching.first), unfray::take(exec, cells, touching.second));
    std::int64_t const close = total(unfray::count_if(exec, within, point, AreClose{})) +
                               total(unfray::count_if(exec, across, point, AreClose{}));

    std::printf("step %d: %lld close pairs, %lld particles outside the box\n", step, static_cast<long long>(close),
                static_cast<long long>(bins.clamped_count()));
    if (close == 0 || close != count_among_all_pairs(exec, point)) return 1;
    drift(exec, position, velocity);
  }
}
