#pragma once

#include <cstdint>
#include <unfray/core/host_memory.hpp>

namespace unfray::detail {

/// All the memory of the GPU that `exec` runs on, or else the host's. What is in use does not change it.
template <class Exec>
std::int64_t memory_bytes_of([[maybe_unused]] Exec const& exec) {
  if constexpr (requires { exec.cuda_device_prop(); }) {
    return static_cast<std::int64_t>(exec.cuda_device_prop().totalGlobalMem);
  } else if constexpr (requires { exec.hip_device_prop(); }) {
    return static_cast<std::int64_t>(exec.hip_device_prop().totalGlobalMem);
  } else {
    return host_memory_bytes();
  }
}

}  // namespace unfray::detail
