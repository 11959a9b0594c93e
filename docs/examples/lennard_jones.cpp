// A Lennard-Jones crystal that melts, and its pair correlation. It checks that the energy is conserved.
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <numeric>
#include <random>
#include <unfray/neighbours.hpp>
#include "arrays.hpp"

using examples::download;
using examples::Exec;
using Vectors = Kokkos::View<double* [3], examples::Memory>;
using Pair = unfray::Separation<double>;

constexpr int cells = 6;
constexpr int particles = 4 * cells * cells * cells;
constexpr double density = 0.8442;
constexpr double cutoff = 2.5;
constexpr double time_step = 0.004;

struct Force {
  KOKKOS_FUNCTION Kokkos::Array<double, 3> operator()(Pair s) const {
    double const inverse = 1 / s.squared;
    double const sixth = inverse * inverse * inverse;
    double const scale = 48 * sixth * (sixth - 0.5) * inverse;
    return {scale * s.delta[0], scale * s.delta[1], scale * s.delta[2]};
  }
};

/// Half of a pair's energy, since the pair is seen from both ends. It is shifted to be 0 at the cutoff.
struct HalfEnergy {
  KOKKOS_FUNCTION static double at(double squared) {
    double const sixth = 1 / (squared * squared * squared);
    return 2 * sixth * (sixth - 1);
  }

  KOKKOS_FUNCTION double operator()(Pair s) const { return at(s.squared) - at(cutoff * cutoff); }
};

/// Puts the particles on a face-centred cubic lattice, with random velocities.
void start(Vectors const& position, Vectors const& velocity, double side) {
  auto const x = Kokkos::create_mirror_view(position);
  auto const v = Kokkos::create_mirror_view(velocity);
  std::mt19937 random(1);
  std::normal_distribution<double> speed(0, 1.5);
  for (int i = 0; i < particles; ++i) {
    for (int axis = 0, cell = i / 4; axis < 3; ++axis, cell /= cells) {
      x(i, axis) = side / cells * (cell % cells + (i % 4 == 3 || i % 4 == axis ? 0 : 0.5));
      v(i, axis) = speed(random);
    }
  }
  Kokkos::deep_copy(position, x);
  Kokkos::deep_copy(velocity, v);
}

void advance(Exec const& exec, Vectors const& value, Vectors const& rate, double time) {
  Kokkos::parallel_for(
      "advance", Kokkos::RangePolicy<Exec>(exec, 0, particles), KOKKOS_LAMBDA(int i) {
        for (int axis = 0; axis < 3; ++axis) value(i, axis) += time * rate(i, axis);
      });
}

double energy(Exec const& exec, unfray::Neighbours<double> const& near, Vectors const& velocity) {
  auto const potential = download(unfray::sum(exec, near, HalfEnergy{}));
  auto const v = download(Kokkos::View<double*, examples::Memory>(velocity.data(), velocity.size()));
  return (std::reduce(potential.begin(), potential.end()) +
          std::inner_product(v.begin(), v.end(), v.begin(), 0.0) / 2) /
         particles;
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Exec const exec;
  double const side = std::cbrt(particles / density);
  Vectors const position("position", particles);
  Vectors const velocity("velocity", particles);
  Vectors const force("force", particles);
  start(position, velocity, side);

  unfray::Box<3> const box{{0, 0, 0}, {side, side, side}, {true, true, true}};
  auto near = unfray::neighbours(exec, position, box, cutoff);
  unfray::sum_into(exec, force, near, Force{});
  double const first_energy = energy(exec, near, velocity);

  for (int step = 0; step < 100; ++step) {
    advance(exec, velocity, force, time_step / 2);
    advance(exec, position, velocity, time_step);
    near.update(exec, position);
    unfray::sum_into(exec, force, near, Force{});
    advance(exec, velocity, force, time_step / 2);
  }
  double const last_energy = energy(exec, near, velocity);
  std::printf("energy of a particle: %.4f, then %.4f\n", first_energy, last_energy);

  auto distance = KOKKOS_LAMBDA(Pair s) { return Kokkos::sqrt(s.squared); };
  auto pairs = unfray::histogram(exec, near, distance, unfray::RegularAxis(25, 0.0, cutoff));

  auto const counts = download(pairs.values);
  double peak = 0;
  double peak_distance = 0;
  for (int bin = 0; bin < 25; ++bin) {
    double const shell =
        4 * std::numbers::pi / 3 * (std::pow(bin + 1, 3) - std::pow(bin, 3)) * std::pow(cutoff / 25, 3);
    double const g = counts[bin + 1] / (particles * density * shell);
    std::printf("g(%.2f) = %.2f\n", (bin + 0.5) * cutoff / 25, g);
    if (g > peak) peak_distance = (bin + 0.5) * cutoff / 25;
    peak = std::max(peak, g);
  }

  auto const list = unfray::neighbour_list(exec, near);
  bool const all_counted = std::reduce(counts.begin(), counts.end()) == static_cast<double>(list.elements().size());
  bool const is_liquid = peak > 2 && std::abs(peak_distance - 1.1) < 0.1;
  return std::abs(last_energy - first_energy) < 0.005 && all_counted && is_liquid ? 0 : 1;
}
