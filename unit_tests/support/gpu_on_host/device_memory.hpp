#pragma once

#include <cstddef>

// Makes every View device memory: outside kernels and copies, its pages are protected, and touching them is a crash.
// While one host thread is in a kernel they are open to all, so tests of host threads see nothing.
namespace support::gpu_on_host {

/// Hooks Kokkos Tools. Call it once, after Kokkos has started.
void protect_views();

/// Opens all Views while it lives, for a test of a type such as DynamicView, which Kokkos itself touches from the host.
struct OpenViews {
#ifdef UNFRAY_GPU_STAND_IN
  OpenViews();
  ~OpenViews();
#endif
};

/// Memory for Kokkos::HostSpace, whose data has pages of its own. Kokkos's header before the data stays readable.
void* allocate_view_memory(std::size_t bytes) noexcept;

}  // namespace support::gpu_on_host
