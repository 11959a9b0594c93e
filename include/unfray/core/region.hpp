#pragma once

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <string>
#include <unfray/core/host_memory.hpp>

namespace unfray::detail {

/// Each public call opens one, under its own name: a region for profilers, and one budget for all its allocations.
class Region {
 public:
  explicit Region(std::string const& call) : profiled_(call) {}

 private:
  Kokkos::Profiling::ScopedRegion profiled_;
  HostMemoryBudget budget_;
};

}  // namespace unfray::detail
