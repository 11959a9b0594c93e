// A ring of 10 qubits under diagonal gates, traced down to the density matrix of one of them.
#include <Kokkos_Core.hpp>
#include <cmath>
#include <iostream>
#include <unfray/contraction.hpp>
#include <vector>
#include "arrays.hpp"

using namespace examples;
using Complex = Kokkos::complex<double>;

Complex phase(double angle) { return {std::cos(angle), std::sin(angle)}; }

bool evolve_and_trace(Exec const& exec) {
  constexpr int count = 10;
  unfray::Indices qubits;
  for (int qubit = 0; qubit < count; ++qubit) qubits.emplace_back(2, "q");
  auto const psi = unfray::row_major(upload(std::vector<Complex>(1 << count, 1 / std::sqrt(1 << count))), qubits);

  auto const zz = upload<Complex>({phase(-0.3), phase(0.3), phase(0.3), phase(-0.3)});
  auto const z = upload<Complex>({phase(-0.2), phase(0.2)});
  std::vector<unfray::Weights<Complex>> gates;
  for (int qubit = 0; qubit < count; ++qubit) {
    gates.push_back(unfray::weights(unfray::row_major(zz, {qubits[qubit], qubits[(qubit + 1) % count]})));
    gates.push_back(unfray::weights(z, qubits[qubit]));
  }
  unfray::scale(exec, psi, gates);  // all 20 gates in one pass

  auto const rho = unfray::contract(exec, psi, unfray::conj(unfray::prime(psi, {qubits[0]})));
  Complex const purity = unfray::to_scalar(exec, unfray::einsum(exec, "ab,ba", rho, rho));
  std::cout << unfray::to_string(exec, rho) << "\npurity " << purity.real() << '\n';

  std::vector<Complex> const elements = unfray::to_vector(exec, rho);
  auto const is_near = [](Complex a, Complex b) { return Kokkos::abs(a - b) < 1e-14; };
  return is_near(elements[0], 0.5) && is_near(elements[1], {0.313703646881456, -0.132631774594910}) &&
         is_near(purity, 0.732002331397840);
}

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  return evolve_and_trace(Exec{}) ? 0 : 1;
}
