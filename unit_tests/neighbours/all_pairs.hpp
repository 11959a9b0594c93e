#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <random>
#include <support/views.hpp>
#include <unfray/neighbours.hpp>
#include <vector>

// Particles on the host, and their neighbours by a plain loop over all pairs.
namespace all_pairs {

using namespace support;

template <int D>
using Points = std::vector<std::array<double, D>>;
using Nested = std::vector<Integers>;

template <class T, std::size_t D>
Kokkos::View<T* [D], Kokkos::LayoutRight, Memory> positions_of(std::vector<std::array<double, D>> const& points) {
  std::vector<T> flat;
  for (auto const& point : points) flat.insert(flat.end(), point.begin(), point.end());
  Kokkos::View<T* [D], Kokkos::LayoutRight, Memory> view("position", points.size());
  unfray::detail::copy_from_host<Memory>(Exec{}, view.data(), flat.data(), std::ssize(flat));
  return view;
}

template <int D>
struct Scene {
  unfray::Box<D> box = {};
  double cutoff = 1;
  Points<D> own = {};
  Points<D> others = {};
  bool has_two_sets = false;

  Points<D> const& targets() const { return has_two_sets ? others : own; }

  unfray::Separation<double, D> separation(std::int64_t i, std::int64_t j) const {
    unfray::Separation<double, D> pair{};
    for (int axis = 0; axis < D; ++axis) {
      double& delta = pair.delta[axis] = own[i][axis] - targets()[j][axis];
      double const side = box.high[axis] - box.low[axis];
      if (box.periodic[axis]) delta -= side * std::round(delta / side);
      pair.squared += delta * delta;
    }
    return pair;
  }

  Nested expected(double stretch = 1) const {
    Nested lists(own.size());
    for (std::int64_t i = 0; i < std::ssize(own); ++i) {
      for (std::int64_t j = 0; j < std::ssize(targets()); ++j) {
        if ((has_two_sets || i != j) && separation(i, j).squared < cutoff * cutoff * stretch) lists[i].push_back(j);
      }
    }
    return lists;
  }

  template <class T = double>
  unfray::Neighbours<T, D> neighbours(Exec const& exec = {}) const {
    if (!has_two_sets) return unfray::neighbours(exec, positions_of<T>(own), box, cutoff);
    return unfray::neighbours(exec, positions_of<T>(own), positions_of<T>(others), box, cutoff);
  }
};

/// Every number is a small multiple of 1/16, so the arithmetic is exact in float too, and many pairs lie at exactly the
/// cutoff or at one place. Sides go from two cutoffs to hundreds, and particles from spread out to piled up.
template <int D>
Scene<D> random_scene(unsigned seed, int most_particles) {
  std::mt19937 random(seed);
  auto const from = [&](int low, int high) { return std::uniform_int_distribution(low, high)(random); };
  Scene<D> scene;
  int const cutoff = from(1, 24);
  scene.cutoff = cutoff / 16.0;
  scene.has_two_sets = from(0, 2) == 0;
  scene.own.resize(from(0, most_particles));
  scene.others.resize(scene.has_two_sets ? from(0, most_particles) : 0);
  for (int axis = 0; axis < D; ++axis) {
    bool const periodic = scene.box.periodic[axis] = from(0, 1) == 0;
    int const low = from(-100, 100);
    int const sides[] = {periodic ? 2 * cutoff : 0, from(2 * cutoff, 4 * cutoff), from(4, 12) * cutoff + 1,
                         300 * cutoff};
    int const side = sides[from(0, 3)];
    scene.box.low[axis] = low / 16.0;
    scene.box.high[axis] = (low + side) / 16.0;
    int const spreads[] = {0, cutoff, 3 * cutoff, 6 * cutoff, side / 2};
    int const spread = spreads[from(0, 4)];
    int const centre = low + from(0, 2) * side / 2;
    for (auto* set : {&scene.own, &scene.others}) {
      for (auto& point : *set)
        point[axis] = (centre + from(-spread, spread) + (from(0, 7) == 0 ? from(-3, 3) * side : 0)) / 16.0;
    }
  }
  return scene;
}

/// Each list in ascending order.
template <class Index>
Nested sorted_lists(unfray::Jagged<Index, Memory> const& jagged) {
  auto const offsets = download(jagged.lists().offsets());
  auto const elements = download(jagged.elements());
  Nested lists;
  for (std::size_t list = 0; list + 1 < offsets.size(); ++list) {
    std::ranges::sort(lists.emplace_back(elements.begin() + offsets[list], elements.begin() + offsets[list + 1]));
  }
  return lists;
}

template <class T, int D>
Nested found(unfray::Neighbours<T, D> const& pairs) {
  return sorted_lists(unfray::neighbour_list(Exec{}, pairs));
}

using Pair = unfray::Separation<double>;
using Vector = Kokkos::Array<double, 3>;

/// No two arguments play the same part.
struct Push {
  KOKKOS_FUNCTION Vector operator()(Pair s, double a, double b) const {
    return {s.delta[0] * a + b, s.delta[1] * b, s.delta[2] + s.squared};
  }
};

struct Squared {
  KOKKOS_FUNCTION double operator()(Pair s) const { return s.squared; }
};

struct IsAhead {
  KOKKOS_FUNCTION bool operator()(Pair s) const { return s.delta[1] < 0; }
};

}  // namespace all_pairs
