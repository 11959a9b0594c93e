#pragma once

#include <unfray/core/tuning.hpp>

namespace unfray::detail {

template <Hardware hardware>
struct NeighboursTuning {
  static constexpr int team_size = tuned(hardware, 1, 128);
  /// A thread takes this many particles at once, and stages their candidates together if they are close.
  static constexpr int group_size = tuned(hardware, 8, 1);
  /// A tile holds this many groups, or fewer where that would leave a team fewer tiles than that.
  static constexpr int groups_per_tile = tuned(hardware, 16, 128);
  static constexpr int tiles_per_team = 8;

  /// A thread's stage holds this many candidates, which it copies and screens in steps of that many.
  static constexpr int stage_size = tuned(hardware, 448, 1);
  static constexpr int candidates_per_step = tuned(hardware, 16, 1);
  /// The pairs of a batch that a thread evaluates side by side.
  static constexpr int lanes = tuned(hardware, 8, 1);

  /// Bins are as wide as the cutoff, but along a row there are this many to a cutoff, so that its stretch fits closely.
  static constexpr int bins_per_cutoff = 8;
  static constexpr int max_bins_per_particle = 2;
};

}  // namespace unfray::detail
