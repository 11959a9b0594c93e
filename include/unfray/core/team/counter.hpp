#pragma once

#include <Kokkos_Core.hpp>

namespace unfray::detail {

/// Adds one to a counter in the team's scratch, and gives its former value.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int count_one(Team const& /*team*/, int& counter) {
  if constexpr (Team::max_size == 1) {
    return counter++;
  } else {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
    // Kokkos's atomics hide the address space from the compiler, which then misses shared memory's own instruction.
    return atomicAdd(&counter, 1);
#else
    return Kokkos::atomic_fetch_add(&counter, 1);
#endif
  }
}

}  // namespace unfray::detail
