#include <gtest/gtest.h>
#include <Kokkos_Core.hpp>
#include <support/gpu_on_host/device_memory.hpp>

int main(int argc, char** argv) {
  // A forked child would lack OpenMP's threads.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  testing::InitGoogleTest(&argc, argv);
  Kokkos::ScopeGuard const kokkos(argc, argv);
#ifdef UNFRAY_GPU_STAND_IN
  support::gpu_on_host::protect_views();
#endif
  return RUN_ALL_TESTS();
}
