// Counts the ways to colour a 10 x 10 grid so that no two neighbours are both black, as one network.
#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdio>
#include <unfray/contraction.hpp>
#include <vector>
#include "arrays.hpp"

using namespace examples;

std::vector<unfray::Tensor<double>> hard_squares(int side) {
  auto const not_both = upload<double>({1, 1, 1, 0});
  int const sites = side * side;
  std::vector<unfray::Indices> legs(sites);
  std::vector<unfray::Tensor<double>> network;
  auto const link = [&](int a, int b) {
    network.push_back(unfray::row_major(not_both, {legs[a].emplace_back(2), legs[b].emplace_back(2)}));
  };
  for (int site = 0; site < sites; ++site) {
    if (site % side + 1 < side) link(site, site + 1);
    if (site + side < sites) link(site, site + side);
  }
  for (unfray::Indices const& site : legs) network.emplace_back(unfray::delta(site));
  return network;
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  Exec const exec;
  auto const network = hard_squares(10);

  auto const count = unfray::contract(exec, network);

  auto const plan = unfray::plan_contract(exec, count, network);
  std::printf("%g operations in %lld bytes\n", plan.flops(), static_cast<long long>(plan.workspace_bytes()));
  auto const again = unfray::contract(exec, unfray::PlanOptions{.path = plan.path()}, network);

  auto const sliced = unfray::contract(exec, unfray::PlanOptions{.max_workspace_bytes = 1 << 13}, network);

  bool is_right = true;
  for (auto const& result : {count, again, sliced}) {
    is_right = is_right && std::abs(unfray::to_scalar(exec, result) / 2030049051145980050.0 - 1) < 1e-12;
  }
  return is_right ? 0 : 1;
}
