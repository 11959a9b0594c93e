// The partition function of the Ising model on an 8 x 8 torus, as one network of 128 matrices and 64 deltas.
#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdio>
#include <unfray/contraction.hpp>
#include <vector>
#include "arrays.hpp"

using namespace examples;

double log_partition_function(Exec const& exec, int side, double coupling) {
  double const aligned = std::exp(coupling), opposed = std::exp(-coupling);
  auto const boltzmann = upload<double>({aligned, opposed, opposed, aligned});
  int const sites = side * side;

  std::vector<unfray::Indices> legs(sites);
  std::vector<unfray::Tensor<double>> network;
  for (int site = 0; site < sites; ++site) {
    int const right = site - site % side + (site + 1) % side, below = (site + side) % sites;
    for (int const neighbour : {right, below}) {
      unfray::Index const here(2), there(2);
      legs[site].push_back(here);
      legs[neighbour].push_back(there);
      network.push_back(unfray::row_major(boltzmann, {here, there}));
    }
  }
  for (unfray::Indices const& spin : legs) network.emplace_back(unfray::delta(spin));
  return std::log(unfray::to_scalar(exec, unfray::contract(exec, network)));
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  double const log_z = log_partition_function(Exec{}, 8, 0.3);
  std::printf("ln Z = %.15f\n", log_z);
  return std::abs(log_z - 50.609330498184776) < 1e-12 ? 0 : 1;
}
