#pragma once

#include <unfray/core/hardware.hpp>

namespace unfray::detail {

/// Whether code on the host may touch the Views that kernels on `Exec` work on, once it has fenced.
template <class Exec>
inline constexpr bool works_in_host_memory = hardware_of<Exec> == Hardware::cpu;

}  // namespace unfray::detail
