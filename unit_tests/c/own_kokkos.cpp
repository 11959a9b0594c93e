// A Kokkos that the program started is neither started again nor ended by unfray.
#include <unfray/unfray.h>
#include <Kokkos_Core.hpp>

int main() {
  Kokkos::ScopeGuard const guard(Kokkos::InitializationSettings().set_num_threads(3));
  int threads = 0;
  if (unfray_initialize(&threads) != UNFRAY_OK || unfray_finalize() != UNFRAY_OK) return 1;
  return Kokkos::is_initialized() && threads == Kokkos::DefaultExecutionSpace().concurrency() ? 0 : 1;
}
