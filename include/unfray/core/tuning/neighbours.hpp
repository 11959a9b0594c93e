#pragma once

#include <unfray/core/tuning.hpp>

namespace unfray::detail {

template <Hardware hardware>
struct NeighboursTuning {
  static constexpr int team_size = tuned(hardware, 1, 128);
  /// A thread takes this many particles at once, and stages their candidates together if they are close.
  static constexpr int cluster_size = tuned(hardware, 12, 1);
  static constexpr int clusters_per_tile = tuned(hardware, 16, 128);
  /// Tiles shrink until each team has this many.
  static constexpr int tiles_per_team = 8;

  /// The candidates in a thread's stage, which lies on its stack.
  static constexpr int stage_size = tuned(hardware, 448, 1);
  /// Candidates are copied and screened in steps of this size.
  static constexpr int candidates_per_step = tuned(hardware, 16, 1);
  /// The steps whose close candidates are listed without a branch between them.
  static constexpr int steps_at_once = tuned(hardware, 4, 1);
  // Arrays of places have room for one step past their end.
  static_assert(cluster_size <= candidates_per_step);
  /// The pairs that a thread evaluates side by side.
  static constexpr int lanes = tuned(hardware, 8, 1);
  /// A reduction with a larger state takes one pair at a time.
  static constexpr int max_lane_bytes = 72;

  /// The pairs that a histogram takes in a step.
  static constexpr int samples_per_step = tuned(hardware, 64, 1);
  /// A histogram's tiles do not depend on the number of threads, and so neither does its rounding.
  static constexpr int histogram_tiles = 256;
  /// A histogram sizes its tables for this many neighbours a particle.
  static constexpr int usual_neighbours = 64;

  /// Bins are as wide as the cutoff, but along a row there are this many to a cutoff, so that its stretch fits closely.
  static constexpr int bins_per_cutoff = 8;
  static constexpr int max_bins_per_particle = 2;
};

}  // namespace unfray::detail
