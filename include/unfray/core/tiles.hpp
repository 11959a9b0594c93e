#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cstdint>
#include <unfray/core/team.hpp>
#include <unfray/core/tuning.hpp>

// Launching a functor that takes a team and works on one tile.
namespace unfray::detail {

template <class Exec, class... Traits>
using IndexPolicy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>, Traits...>;

/// Whether a tiny job may skip the launch. Under a profiler it may not, so that every kernel is seen.
template <class Exec>
bool may_run_on_caller(char const* label, Exec const& exec) {
  if (Kokkos::Tools::profileLibraryLoaded()) return false;
  exec.fence(label);
  return true;
}

template <class Functor>
concept HasScratch = requires { typename Functor::Scratch; };

template <class Functor>
[[gnu::noinline]] void run_solo_tile(void const* erased, std::int64_t tile) {
  Functor const& functor = *static_cast<Functor const*>(erased);
  if constexpr (HasScratch<Functor>) {
    typename Functor::Scratch scratch;
    functor(SoloTeam(tile), scratch);
  } else {
    functor(SoloTeam(tile));
  }
}

/// Hides the functor's type, so that all kernels on a CPU share one compiled launch. It costs one call a tile.
struct RunSoloTiles {
  void (*run)(void const*, std::int64_t);
  void const* functor;

  void operator()(std::int64_t tile) const { run(functor, tile); }
};

template <class Exec>
[[gnu::noinline]] void launch_solo_tiles(char const* label, Exec const& exec, std::int64_t tiles, RunSoloTiles tile) {
  if (tiles == 1 && may_run_on_caller(label, exec)) return tile(0);
  using Policy = IndexPolicy<Exec, Kokkos::Schedule<Kokkos::Dynamic>>;
  Kokkos::parallel_for(label, Policy(exec, 0, tiles, Kokkos::ChunkSize(1)), tile);
}

extern template void launch_solo_tiles(char const*, Kokkos::DefaultHostExecutionSpace const&, std::int64_t,
                                       RunSoloTiles);

template <int MaxTeamSize, class Functor>
struct RunWideTile {
  Functor functor;
  std::int64_t first_tile;

  template <class Member>
  KOKKOS_FUNCTION void operator()(Member const& member) const {
    WideTeam<Member, MaxTeamSize> const team(member, first_tile + member.league_rank());
    if constexpr (HasScratch<Functor>) {
      using Scratch = typename Functor::Scratch;
      functor(team, *static_cast<Scratch*>(member.team_shmem().get_shmem_aligned(sizeof(Scratch), alignof(Scratch))));
    } else {
      functor(team);
    }
  }
};

/// Gives each of `tiles` to a team of at most MaxTeamSize threads, in any order: functor(team), or
/// functor(team, scratch) where it has a type Scratch, which arrives uninitialised. A GPU compiler that is told how
/// many teams must fit a multiprocessor uses the registers which that leaves, where otherwise it may spill to fit more.
template <int MaxTeamSize, int ResidentTeams = 0, class Exec, class Functor>
void for_each_tile(char const* label, Exec const& exec, std::int64_t tiles, Functor const& functor) {
  if constexpr (HasScratch<Functor>) {
    static_assert(sizeof(typename Functor::Scratch) <= CoreTuning<hardware_of<Exec>>::max_scratch_bytes);
  }
  if (tiles == 0) return;
  if constexpr (hardware_of<Exec> == Hardware::cpu) {
    launch_solo_tiles(label, exec, tiles, {run_solo_tile<Functor>, &functor});
  } else {
    // The hint passes a functor of up to 4 KB as an argument. Constant memory would wait for its last user.
    using Policy = Kokkos::TeamPolicy<Exec, Kokkos::LaunchBounds<MaxTeamSize, ResidentTeams>,
                                      Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;
    auto const policy = [&](std::int64_t teams, int team_size) {
      Policy result(exec, static_cast<int>(teams), team_size);
      if constexpr (HasScratch<Functor>) {
        using Scratch = typename Functor::Scratch;
        result.set_scratch_size(0, Kokkos::PerTeam(sizeof(Scratch) + alignof(Scratch)));
      }
      return result;
    };
    RunWideTile<MaxTeamSize, Functor> run{functor, 0};
    int const widest = std::min(MaxTeamSize, policy(1, 1).team_size_max(run, Kokkos::ParallelForTag{}));
    auto const team_size = static_cast<int>(std::bit_floor(static_cast<unsigned>(widest)));
    // HIP counts the threads of a launch in 32 bits.
    constexpr std::int64_t max_teams = INT32_MAX / MaxTeamSize;
    for (; run.first_tile < tiles; run.first_tile += max_teams) {
      Kokkos::parallel_for(label, policy(std::min(max_teams, tiles - run.first_tile), team_size), run);
    }
  }
}

}  // namespace unfray::detail
