// Deltas and diagonals by index, the same jobs in NumPy's notation, and a plan.
#include <Kokkos_Core.hpp>
#include <unfray/contraction.hpp>
#include <vector>
#include "arrays.hpp"

using namespace examples;
using Floats = std::vector<float>;

bool by_index(Exec const& exec) {
  unfray::Index const i(2, "i"), j(2, "j"), k(3, "k");
  auto const A = unfray::row_major(upload<float>({1, 2, 3, 4}), {i, j});
  auto const S = unfray::diagonal(upload<float>({10, 100}), {j, k});

  float const trace = unfray::to_scalar(exec, unfray::contract(exec, A, unfray::delta(i, j)));  // 5
  auto const scaled = unfray::contract(exec, A, S);  // over i and k: [[10, 200, 0], [30, 400, 0]]

  return trace == 5 && unfray::to_vector(exec, scaled) == Floats{10, 200, 0, 30, 400, 0};
}

bool by_subscripts(Exec const& exec) {
  auto const x = upload<float>({1, 2});
  auto const embedded = unfray::einsum(exec, "i->ii", x);  // [[1, 0], [0, 2]]

  auto const y = upload<float>({0, 0});
  auto const plan = unfray::plan_einsum(exec, y, "ij,j->i", embedded, x);
  for (int step = 0; step < 3; ++step) plan.run(exec, unfray::Scale{2, 1}, y, embedded, x);  // y += 2 * [1, 4]

  return download(y) == Floats{6, 24};
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  return by_index(Exec{}) && by_subscripts(Exec{}) ? 0 : 1;
}
