#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <source_location>
#include <support/gpu_on_host/fibers.hpp>
#include <unfray/core/gpus.hpp>
#include <unfray/core/team/team.hpp>

// Stands in for a GPU behind the seam in core/hardware.hpp. The library's own launch code runs unchanged on top of it.
namespace support::gpu_on_host {

/// The members of Kokkos::TeamPolicy that the library uses.
template <class Exec, class Bounds, class Hint>
struct TeamPolicy {
  Exec exec;
  int teams;
  int team_size;
  std::size_t scratch_bytes = 0;

  TeamPolicy(Exec const& instance, int count, int size) : exec(instance), teams(count), team_size(size) {}

  void set_scratch_size(int /*level*/, auto const& per_team) { scratch_bytes = per_team.value; }

  /// As on CUDA, the second bound is a demand.
  int team_size_max(auto const& /*functor*/, Kokkos::ParallelForTag /*tag*/) const {
    bool const fits = Bounds::minBperSM * (scratch_bytes + 8 * (Bounds::maxTperB + 2)) <= settings.shared_bytes;
    return fits ? std::min<int>(Bounds::maxTperB, settings.widest_team) : 0;
  }
};

/// Tells the scheduler which barrier each thread waits at.
template <int MaxSize>
class FiberTeam : public unfray::detail::WideTeam<Member, MaxSize> {
 public:
  FiberTeam(Member const& member, std::int64_t tile)
      : unfray::detail::WideTeam<Member, MaxSize>(member, tile), member_(member) {}

  void barrier(std::source_location site = std::source_location::current()) const { member_.team_barrier(site); }

 private:
  Member const& member_;
};

}  // namespace support::gpu_on_host

namespace unfray::detail {

struct GpuRuntime {
  template <class Exec>
  static constexpr bool serves = true;

  template <class... Traits>
  using TeamPolicy = support::gpu_on_host::TeamPolicy<Traits...>;

  template <class Member, int MaxSize>
  using Team = support::gpu_on_host::FiberTeam<MaxSize>;

  /// That of an H100.
  static int concurrency(auto const& /*exec*/) { return 132 * 2048; }

  template <class Policy, class Functor>
  static void launch(char const* label, Policy const& policy, Functor const& functor) {
    using support::gpu_on_host::Member;
    auto const run = [](void const* erased, Member const& member) { (*static_cast<Functor const*>(erased))(member); };
    support::gpu_on_host::launch(policy.exec,
                                 {label, policy.teams, policy.team_size, policy.scratch_bytes, run, &functor});
  }
};

}  // namespace unfray::detail
