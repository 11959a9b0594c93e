// One two-site step of time-evolving block decimation, up to the matrix that its SVD takes.
#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdio>
#include <unfray/contraction.hpp>
#include <vector>
#include "arrays.hpp"

using namespace examples;
using Reals = std::vector<double>;

constexpr int bond = 12;
constexpr int spin = 2;

/// Two sites in Vidal's form, the singular values around them, and a gate. All are row-major.
struct Sites {
  Reals left = some_values(bond), gamma_a = some_values(bond * spin * bond), middle = some_values(bond),
        gamma_b = some_values(bond * spin * bond), right = some_values(bond), gate = some_values(16);

  static Reals some_values(int count) {
    static int drawn = 0;
    Reals values(count);
    for (double& value : values) value = std::sin(++drawn);
    return values;
  }
};

auto two_site_matrix(Exec const& exec, Sites const& sites) {
  using unfray::prime;
  unfray::Index const a(bond, "a"), s(spin, "s"), b(bond, "b"), t(spin, "t"), c(bond, "c");
  auto const left = unfray::diagonal(upload(sites.left), {a, prime(a)});
  auto const gamma_a = unfray::row_major(upload(sites.gamma_a), {prime(a), s, b});
  auto const middle = unfray::diagonal(upload(sites.middle), {b, prime(b)});
  auto const gamma_b = unfray::row_major(upload(sites.gamma_b), {prime(b), t, prime(c)});
  auto const right = unfray::diagonal(upload(sites.right), {prime(c), c});
  auto const gate = unfray::row_major(upload(sites.gate), {prime(s), prime(t), s, t});

  auto const theta = unfray::contract(exec, left, gamma_a, middle, gamma_b, right, gate);
  return unfray::to_matrix(exec, theta, {a, prime(s)}, {prime(t), c});
}

double by_plain_loops(Sites const& sites, int row, int column) {
  int const a = row / spin, new_s = row % spin, new_t = column / bond, c = column % bond;
  double sum = 0;
  for (int s = 0; s < spin; ++s) {
    for (int t = 0; t < spin; ++t) {
      for (int b = 0; b < bond; ++b) {
        sum += sites.gamma_a[(a * spin + s) * bond + b] * sites.middle[b] * sites.gamma_b[(b * spin + t) * bond + c] *
               sites.gate[((new_s * spin + new_t) * spin + s) * spin + t];
      }
    }
  }
  return sites.left[a] * sum * sites.right[c];
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Sites const sites;
  auto const matrix = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, two_site_matrix(Exec{}, sites));
  int wrong = 0;
  for (int row = 0; row < bond * spin; ++row) {
    for (int column = 0; column < spin * bond; ++column) {
      wrong += std::abs(matrix(row, column) - by_plain_loops(sites, row, column)) < 1e-13 ? 0 : 1;
    }
  }
  std::printf("a %d x %d matrix, with %d wrong elements\n", matrix.extent_int(0), matrix.extent_int(1), wrong);
  return wrong == 0 ? 0 : 1;
}
