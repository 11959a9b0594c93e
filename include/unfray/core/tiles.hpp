#pragma once

#include <cstdint>
#include <unfray/core/cpu_tiles.hpp>
#include <unfray/core/gpu_tiles.hpp>
#include <unfray/core/tuning.hpp>

namespace unfray::detail {

/// Gives each of `tiles` to a team of at most MaxTeamSize threads, in any order: functor(team), or
/// functor(team, scratch) where it has a type Scratch, which arrives uninitialised and should fit scratch_budget.
/// A GPU's compiler leaves registers for WantedTeams teams on a multiprocessor, or for as many as its scratch holds.
template <int MaxTeamSize, int WantedTeams = resident_threads / MaxTeamSize, class Exec, class Functor>
void for_each_tile(char const* label, Exec const& exec, std::int64_t tiles, Functor const& functor) {
  static_assert(scratch_bytes_of<Functor> <= CoreTuning<hardware_of<Exec>>::max_scratch_bytes);
  if (tiles == 0) return;
  if constexpr (hardware_of<Exec> == Hardware::cpu) {
    launch_solo_tiles(label, exec, tiles, {run_solo_tile<Functor>, &functor});
  } else {
    launch_wide_tiles<MaxTeamSize, WantedTeams>(label, exec, tiles, functor);
  }
}

}  // namespace unfray::detail
