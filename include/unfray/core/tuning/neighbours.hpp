#pragma once

#include <unfray/core/tuning.hpp>

namespace unfray::detail {

template <Hardware hardware>
struct NeighboursTuning {
  static constexpr int team_size = tuned(hardware, 1, 128);
  /// A thread takes this many particles at once, and stages their candidates together if they are close.
  static constexpr int group_size = tuned(hardware, 12, 1);
  /// A tile holds this many groups, or fewer where that would leave a team fewer tiles than that.
  static constexpr int groups_per_tile = tuned(hardware, 16, 128);
  static constexpr int tiles_per_team = 8;

  /// A thread's stage, which lies on its stack, holds this many candidates. It copies and screens that many in a step,
  /// and lists those that pass for that many steps at once.
  static constexpr int stage_size = tuned(hardware, 448, 1);
  static constexpr int candidates_per_step = tuned(hardware, 16, 1);
  static constexpr int steps_at_once = tuned(hardware, 4, 1);
  // Arrays of places have room for one step past their end.
  static_assert(group_size <= candidates_per_step);
  /// The pairs that a thread evaluates side by side, unless the state of a reduction has more bytes than that.
  static constexpr int lanes = tuned(hardware, 8, 1);
  static constexpr int max_lane_bytes = 72;

  /// A histogram takes this many pairs in a step. It wants that many tiles on any number of threads, and sizes its
  /// tables for that many neighbours a particle.
  static constexpr int samples_per_step = tuned(hardware, 64, 1);
  static constexpr int histogram_tiles = 256;
  static constexpr int usual_neighbours = 64;

  /// Bins are as wide as the cutoff, but along a row there are this many to a cutoff, so that its stretch fits closely.
  static constexpr int bins_per_cutoff = 8;
  static constexpr int max_bins_per_particle = 2;
};

}  // namespace unfray::detail
