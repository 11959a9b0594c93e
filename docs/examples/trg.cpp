// The tensor renormalisation group of Levin and Nave, for the square Ising model at its critical point.
#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <stdexcept>
#include <unfray/contraction.hpp>
#include <utility>
#include <vector>
#include "arrays.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): LAPACK's name
extern "C" void dgesdd_(char const* job, int const* m, int const* n, double* a, int const* lda, double* s, double* u,
                        int const* ldu, double* vt, int const* ldvt, double* work, int const* lwork, int* iwork,
                        int* info, std::size_t job_length);

using namespace examples;
using unfray::Index, unfray::Indices;
using Tensor = unfray::Tensor<double>;
using Matrix = Kokkos::View<double**, Kokkos::LayoutLeft, Memory>;

constexpr int bond = 16;
constexpr int halvings = 40;

struct Svd {
  Matrix u, vt;
  std::vector<double> values;
};

/// Of a square matrix, on the host.
Svd decompose(Matrix const& matrix) {
  int const n = matrix.extent_int(0), room = 4 * n * n + 70 * n;
  Svd svd{Matrix("u", n, n), Matrix("vt", n, n), std::vector<double>(n)};
  auto const on_host = [](Matrix const& view) {
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, view);
  };
  auto const a = on_host(matrix), u = on_host(svd.u), vt = on_host(svd.vt);
  std::vector<double> work(room);
  std::vector<int> integer_work(std::size_t{8} * n);
  int info = 0;
  dgesdd_("S", &n, &n, a.data(), &n, svd.values.data(), u.data(), &n, vt.data(), &n, work.data(), &room,
          integer_work.data(), &info, 1);
  if (info != 0) throw std::runtime_error("the SVD did not converge");
  Kokkos::deep_copy(svd.u, u);
  Kokkos::deep_copy(svd.vt, vt);
  return svd;
}

/// Two tensors, joined by a new index of at most `bond` values, whose contraction is closest to `tensor`.
std::pair<Tensor, Tensor> halves(Exec const& exec, Tensor const& tensor, Indices const& rows, Indices const& columns) {
  Svd svd = decompose(unfray::to_matrix(exec, tensor, rows, columns));
  Index const all(std::ssize(svd.values)), kept(std::min<int>(bond, svd.u.extent_int(1)));
  Tensor const left = unfray::slice(unfray::from_matrix(svd.u, rows, {all}), all, kept);
  Tensor const right = unfray::slice(unfray::from_matrix(svd.vt, {all}, columns), all, kept);

  svd.values.resize(kept.extent());
  for (double& value : svd.values) value = std::sqrt(value);
  auto const roots = unfray::weights(upload(svd.values), kept);
  return {unfray::contract(exec, left, roots), unfray::contract(exec, right, roots)};
}

double log_partition_per_site(Exec const& exec, double beta) {
  double const even = std::sqrt(std::cosh(beta)), odd = std::sqrt(std::sinh(beta));
  auto const half_bond = unfray::row_major(upload<double>({even, odd, even, -odd}), {Index(2), Index(2)});
  Tensor site = unfray::einsum(exec, "sl,su,sr,sd->lurd", std::vector(4, half_bond));
  double sum = 0, share = 1;
  for (int step = 0; step < halvings; ++step, share /= 2) {
    double const size = unfray::norm(exec, site);
    unfray::contract_into(exec, unfray::Scale{1 / size}, site, site);
    sum += share * std::log(size);
    Index const left = site.indices()[0], up = site.indices()[1], right = site.indices()[2], down = site.indices()[3];
    auto const [upper_left, lower_right] = halves(exec, site, {left, up}, {right, down});
    auto const [upper_right, lower_left] = halves(exec, site, {up, right}, {down, left});
    site = unfray::einsum(exec, "lwx,uyw,zyr,xzd->lurd", lower_right, lower_left, upper_left, upper_right);
  }
  return sum + share * std::log(unfray::to_scalar(exec, unfray::einsum(exec, "abab->", site)));
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  double const found = log_partition_per_site(Exec{}, std::log(1 + std::sqrt(2.0)) / 2);
  std::printf("ln Z = %.7f a site; Onsager's is 0.9296954\n", found);
  return std::abs(found - 0.9296911) < 1e-6 ? 0 : 1;
}
