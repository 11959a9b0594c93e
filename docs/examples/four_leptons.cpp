// Finds the two Z bosons in an event with four muons, and none in an event with three.
#include "four_leptons.hpp"
#include <cstdio>
#include <vector>

int main(int argc, char** argv) {
  using namespace examples;
  Kokkos::ScopeGuard const kokkos(argc, argv);
  std::vector<Lepton> const leptons{{{45, 0, 0, 45}, 1},   {{0, 46, 0, 46}, 1}, {{0, -46, 0, 46}, -1},
                                    {{-45, 0, 0, 45}, -1}, {{45, 0, 0, 45}, 1}, {{-45, 0, 0, 45}, -1},
                                    {{0, 9, 0, 9}, 1}};
  ZPairs const found = best_z_pairs(Exec{}, unfray::Lists(upload<std::int64_t>({0, 4, 7})), upload(leptons));

  auto const zs = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, found.zs.indices);
  auto const best = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, found.best.positions);
  if (download(found.zs.offsets()) != std::vector<std::int64_t>{0, 4, 6} || best(0, 0) < 0 || best(1, 0) != -1)
    return 1;
  std::vector<int> muons;
  for (int z = 0; z < 2; ++z) {
    for (int slot = 0; slot < 2; ++slot) muons.push_back(static_cast<int>(zs(best(0, z), slot)));
  }
  std::printf("one Z from muons %d and %d, the other from %d and %d\n", muons[0], muons[1], muons[2], muons[3]);
  return muons == std::vector<int>{0, 3, 1, 2} ? 0 : 1;
}
