#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cstdint>
#include <stdexcept>
#include <unfray/core/error.hpp>
#include <unfray/core/hardware.hpp>
#include <unfray/core/team/team.hpp>
#include <unfray/core/tuning.hpp>

// How for_each_tile runs on a GPU: each tile on a Kokkos team.
namespace unfray::detail {

/// The second argument of LaunchBounds. Kokkos refuses a launch unless that many teams fit a multiprocessor, so it
/// asks for no more than do. Every GPU holds 16 teams and 1,024 threads.
constexpr int launch_bound(int team_size, int wanted_teams, int scratch_bytes) {
  int const fitting = built_gpu.shared_bytes / (scratch_bytes + team_overhead_bytes(team_size));
  int const teams = std::min({wanted_teams, fitting, 16, 1024 / team_size});
  return std::max(built_gpu.is_amd ? teams * team_size / (4 * 64) : teams, 1);
}

/// The three numbers stand in the kernel's name, where profilers and the check of launches read them.
template <int MaxTeamSize, int Bound, int ScratchBytes, class Functor>
struct RunWideTile {
  Functor functor;
  std::int64_t first_tile;

  template <class Member>
  KOKKOS_FUNCTION void operator()(Member const& member) const {
    GpuRuntime::Team<Member, MaxTeamSize> const team(member, first_tile + member.league_rank());
    if constexpr (HasScratch<Functor>) {
      using Scratch = typename Functor::Scratch;
      functor(team, *static_cast<Scratch*>(member.team_shmem().get_shmem_aligned(sizeof(Scratch), alignof(Scratch))));
    } else {
      functor(team);
    }
  }
};

/// Where no team fits, Kokkos gives 0 on CUDA and throws on HIP.
template <class Policy, class Functor>
int widest_team(Policy const& policy, Functor const& functor) {
  try {
    return policy.team_size_max(functor, Kokkos::ParallelForTag{});
  } catch (std::runtime_error const&) {
    return 0;
  }
}

template <int MaxTeamSize, int WantedTeams, class Exec, class Functor>
void launch_wide_tiles(char const* label, Exec const& exec, std::int64_t tiles, Functor const& functor) {
  constexpr int bound = launch_bound(MaxTeamSize, WantedTeams, scratch_bytes_of<Functor>);
  constexpr int bytes = scratch_bytes_of<Functor> + scratch_alignment_of<Functor>;
  // The hint passes a functor of up to 4 KB as an argument. Constant memory would wait for its last user.
  using Policy = GpuRuntime::TeamPolicy<Exec, Kokkos::LaunchBounds<MaxTeamSize, bound>,
                                        Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;
  auto const policy = [&](std::int64_t teams, int team_size) {
    Policy result(exec, static_cast<int>(teams), team_size);
    result.set_scratch_size(0, Kokkos::PerTeam(bytes));
    return result;
  };
  RunWideTile<MaxTeamSize, bound, bytes, Functor> run{functor, 0};
  int const widest = std::min(MaxTeamSize, widest_team(policy(1, 1), run));
  if (widest < 1) {
    fail(label, {"this GPU cannot launch teams of ", MaxTeamSize, " threads with ", bytes,
                 " bytes of scratch each; Kokkos must be built for the architecture that it runs on"});
  }
  auto const team_size = static_cast<int>(std::bit_floor(static_cast<unsigned>(widest)));
  // HIP counts the threads of a launch in 32 bits.
  constexpr std::int64_t max_teams = INT32_MAX / MaxTeamSize;
  for (; run.first_tile < tiles; run.first_tile += max_teams) {
    GpuRuntime::launch(label, policy(std::min(max_teams, tiles - run.first_tile), team_size), run);
  }
}

}  // namespace unfray::detail
