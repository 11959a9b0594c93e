#pragma once

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <unfray/core/host_memory.hpp>

namespace unfray::detail {

/// Each public call opens one, under its own name: a region for profilers, and one budget for all its allocations.
class Region {
 public:
  // Making a string would show in the time of a tiny call.
  explicit Region(std::string_view call) {
    if (Kokkos::Tools::profileLibraryLoaded()) profiled_.emplace(std::string(call));
  }

 private:
  std::optional<Kokkos::Profiling::ScopedRegion> profiled_;
  HostMemoryBudget budget_;
};

}  // namespace unfray::detail
