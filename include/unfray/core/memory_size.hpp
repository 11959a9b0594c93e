#pragma once

#include <cstdint>
#include <unfray/core/hardware.hpp>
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

/// What falls to one of the processes on a node. They share the host's memory, and each has a GPU of its own.
template <class Exec>
std::int64_t memory_share_of(Exec const& exec, int processes_on_node) {
  return memory_bytes_of(exec) / (hardware_of<Exec> == Hardware::cpu ? processes_on_node : 1);
}

}  // namespace unfray::detail
