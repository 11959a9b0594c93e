#include <new>
#include <string>
#include <string_view>
#include <support/failing_allocation.hpp>
#include <support/gpu_on_host/device_memory.hpp>
#include <support/views.hpp>
#include <unfray/core/error.hpp>

namespace {
thread_local int allocations_before_failure = -1;
}

// Kokkos::HostSpace takes its memory from this operator.
void* operator new(std::size_t bytes, [[maybe_unused]] std::align_val_t alignment,
                   std::nothrow_t const& /*tag*/) noexcept {
  bool const fails = allocations_before_failure == 0;
  if (allocations_before_failure >= 0) --allocations_before_failure;
  if (fails) return nullptr;
#ifdef UNFRAY_GPU_STAND_IN
  return support::gpu_on_host::allocate_view_memory(bytes);
#else
  try {
    return operator new(bytes, alignment);
  } catch (std::bad_alloc const&) {
    return nullptr;
  }
#endif
}

testing::AssertionResult support::survives_failed_allocations(std::function<void()> const& call,
                                                              std::function<bool()> const& inputs_are_intact,
                                                              std::function<void()> const& reset) {
  reset();
  call();  // lets Kokkos size its own scratch
  if (std::string(Memory::name()) != "Host") return testing::AssertionSuccess();
  for (int allowed = 0;; ++allowed) {
    reset();
    allocations_before_failure = allowed;
    try {
      call();
      allocations_before_failure = -1;
      return allowed > 0 ? testing::AssertionSuccess() : testing::AssertionFailure() << "no allocation failed";
    } catch (unfray::Error const& error) {
      allocations_before_failure = -1;
      if (std::string_view(error.what()).find("out of memory") == std::string_view::npos) {
        return testing::AssertionFailure() << "allocation " << allowed << " failed with: " << error.what();
      }
      if (!inputs_are_intact()) return testing::AssertionFailure() << "data was lost at: " << error.what();
    }
  }
}
