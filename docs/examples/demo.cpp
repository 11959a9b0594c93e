// One short use of each kernel.
#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstdio>
#include <unfray/unfray.hpp>
#include <vector>
#include "arrays.hpp"

using namespace examples;

bool demo(Exec const& exec) {
  auto offsets = upload<int>({0, 2, 6});
  auto energy = upload<float>({50, 60, 10, 80, 40, 55});
  auto matrix = upload<float>({1, 2, 3, 4});
  auto keys = upload<double>({7.5, -1, 7.5, 2});
  auto ids = upload<int>({0, 1, 2, 3});

  // In each list, the three elements whose sum is nearest 172.5. No triple is stored.
  auto triples = unfray::combinations<3>(exec, unfray::Lists(offsets));
  auto miss = KOKKOS_LAMBDA(float a, float b, float c) { return Kokkos::abs(a + b + c - 172.5F); };
  auto best = unfray::argmin(exec, triples, energy, miss);

  // A trace. The delta is never stored, and a float stays a float.
  unfray::Index i(2), j(2);
  auto trace = unfray::contract(exec, unfray::row_major(matrix, {i, j}), unfray::delta(i, j));

  // A stable sort, whatever the keys.
  unfray::sort_by_key(exec, keys, ids);

  auto const slots = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, best.indices);
  std::vector<std::int64_t> const winner{slots(1, 0), slots(1, 1), slots(1, 2)};
  auto const sum = unfray::to_vector(exec, trace);
  auto const order = download(ids);
  std::printf("unfray %s on %s\n", unfray::version(), Exec::name());
  std::printf("combinations: of [10, 80, 40, 55], elements %d, %d and %d sum nearest to 172.5\n",
              static_cast<int>(winner[0]), static_cast<int>(winner[1]), static_cast<int>(winner[2]));
  std::printf("contraction:  the trace of [[1, 2], [3, 4]] is %g\n", sum[0]);
  std::printf("sort:         [7.5, -1, 7.5, 2] sorts in the order %d %d %d %d\n", order[0], order[1], order[2],
              order[3]);
  return slots(0, 0) == -1 && winner == std::vector<std::int64_t>{1, 2, 3} && sum[0] == 5 &&
         order == std::vector{1, 3, 0, 2};
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  return demo(Exec{}) ? 0 : 1;
}
