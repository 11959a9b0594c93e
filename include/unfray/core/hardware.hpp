#pragma once

#include <Kokkos_Core.hpp>
#include <unfray/core/team/team.hpp>
#include <unfray/core/tuning.hpp>

static_assert(KOKKOS_VERSION >= 40500, "unfray needs Kokkos 4.5 or later");

// The one seam for tests. A header that is named here defines its own GpuRuntime, and so runs the GPU's configuration
// on the host.
#ifdef UNFRAY_GPU_STAND_IN
#include UNFRAY_GPU_STAND_IN
#else
namespace unfray::detail {

struct GpuRuntime {
  template <class Exec>
  static constexpr bool serves = !Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

  template <class... Traits>
  using TeamPolicy = Kokkos::TeamPolicy<Traits...>;

  template <class Member, int MaxSize>
  using Team = WideTeam<Member, MaxSize>;

  static int concurrency(auto const& exec) { return exec.concurrency(); }

  template <class Policy, class Functor>
  static void launch(char const* label, Policy const& policy, Functor const& functor) {
    Kokkos::parallel_for(label, policy, functor);
  }
};

}  // namespace unfray::detail
#endif

namespace unfray::detail {

template <class Exec>
inline constexpr Hardware hardware_of = GpuRuntime::serves<Exec> ? Hardware::gpu : Hardware::cpu;

/// The threads that `exec` runs at once. Ask here, so that a stand-in for a GPU can answer.
template <class Exec>
int concurrency_of(Exec const& exec) {
  return GpuRuntime::concurrency(exec);
}

}  // namespace unfray::detail
