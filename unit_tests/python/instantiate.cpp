// Lets clang-tidy see the headers of traced functions, which no target compiles.
#include "../../src/python/traced.hpp"

float mass_of(float pt, float phi, float eta, float mass) {
  return unfray::traced::Momentum<float>::polar(pt, phi).with_eta(eta).with_mass(mass).mass();
}
