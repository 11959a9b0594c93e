// The sets of tuples and their consumers, on three small lists.
#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <unfray/combinations.hpp>
#include <vector>
#include "arrays.hpp"

using examples::download;
using examples::Exec;
using examples::upload;
using Floats = std::vector<float>;

bool closest_pairs(Exec const& exec) {
  // [[1, 5, 6], [], [2, 9]]
  unfray::Lists lists(upload<int>({0, 3, 3, 5}));
  auto x = upload<float>({1, 5, 6, 2, 9});

  auto pairs = unfray::combinations<2>(exec, lists);  // 4 tuples, none of them stored
  auto gap = KOKKOS_LAMBDA(float a, float b) { return b - a; };
  auto gaps = unfray::transform(exec, pairs, x, gap);  // [4, 5, 1, 7]
  auto best = unfray::argmin(exec, pairs, x, gap);     // values [1, inf, 7], found [true, false, true]

  auto wide = KOKKOS_LAMBDA(float a, float b) { return b - a > 4; };
  auto wide_sums = unfray::sum(exec, pairs, x, gap, unfray::where(wide));  // [5, 0, 7]
  float unused = 0;
  auto products = unfray::reduce(exec, pairs, x, gap, Kokkos::Prod<float>(unused));  // [20, 1, 7]

  return download(gaps) == Floats{4, 5, 1, 7} && download(best.values) == Floats{1, INFINITY, 7} &&
         download(wide_sums) == Floats{5, 0, 7} && download(products) == Floats{20, 1, 7};
}

bool nearest_neighbours(Exec const& exec) {
  auto jets = upload<float>({0, 10, 4});
  auto tracks = upload<float>({9, 2, 30});
  unfray::Lists jet_lists(upload<int>({0, 2, 3})), track_lists(upload<int>({0, 3, 3}));

  auto pairs = unfray::cartesian(exec, jet_lists, track_lists);
  auto distance = KOKKOS_LAMBDA(float jet, float track) { return Kokkos::abs(jet - track); };
  auto nearest = unfray::argmin(exec, unfray::per_element(pairs), unfray::per_slot(jets, tracks), distance);
  // nearest.positions(jet, 1) is 1, 0 and -1: the third jet's event has no track.

  auto const found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, nearest.positions);
  return found.extent(0) == 3 && found(0, 1) == 1 && found(1, 1) == 0 && found(2, 1) == -1;
}

bool within_one_list(Exec const& exec) {
  unfray::Lists lists(upload<int>({0, 3, 3, 5}));
  auto x = upload<float>({1, 5, 6, 2, 9});

  auto totals = unfray::sum(exec, lists, x);  // [12, 0, 11]
  auto small = KOKKOS_LAMBDA(float a) { return a < 6; };
  auto highest = unfray::argmax(exec, lists, x, unfray::where(small));  // values [5, -inf, 2]

  auto distance = KOKKOS_LAMBDA(float a, float b) { return Kokkos::abs(a - b); };
  auto others = unfray::per_element(unfray::permutations<2>(exec, lists));
  auto nearest = unfray::argmin(exec, others, x, distance);  // values [4, 1, 1, 7, 7]

  auto pairs = unfray::combinations<2>(exec, lists);
  auto apart = KOKKOS_LAMBDA(float a, float b) { return b - a > 4; };
  auto gaps = unfray::transform(exec, pairs, x, distance, unfray::where(apart));  // a Jagged: [[5], [], [7]]
  auto kept = unfray::select(exec, pairs, x, apart);
  auto widest = unfray::max(exec, kept, x, distance);  // values [5, -inf, 7]

  return download(totals) == Floats{12, 0, 11} && download(highest.values) == Floats{5, -INFINITY, 2} &&
         download(nearest.values) == Floats{4, 1, 1, 7, 7} && download(gaps.elements()) == Floats{5, 7} &&
         download(widest.values) == Floats{5, -INFINITY, 7};
}

bool in_chunks(Exec const& exec) {
  auto triples = unfray::combinations<3>(exec, unfray::single_list(50));
  Kokkos::View<std::int16_t* [3]> chunk("chunk", 5000);
  for (std::int64_t first = 0; first < triples.size(); first += 5000) {
    unfray::indices(exec, triples.slice(first, Kokkos::min(first + 5000, triples.size())), chunk);
  }

  auto const last = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, chunk);
  return triples.size() == 19600 && last(4599, 0) == 47 && last(4599, 1) == 48 && last(4599, 2) == 49;
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Exec const exec;
  bool const right = closest_pairs(exec) && nearest_neighbours(exec) && within_one_list(exec) && in_chunks(exec);
  std::puts(right ? "right" : "wrong");
  return right ? 0 : 1;
}
