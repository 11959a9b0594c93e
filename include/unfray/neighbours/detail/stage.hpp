#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/team/lane_array.hpp>
#include <unfray/core/vector/lane_bits.hpp>
#include <unfray/core/vector/lanes.hpp>
#include <unfray/neighbours/detail/grid.hpp>

// The bins of a row are adjacent, so the candidates of a few close particles are a few stretches of points. A thread
// stages them once, and screens them in single precision for all those particles together.
namespace unfray::detail::particles {

/// Consecutive points that are close, and how far their places lie to either side of the first one's.
template <class T, int D>
struct Cluster {
  Range points;
  Place origin[D];
  std::int32_t least[D] = {};
  std::int32_t most[D] = {};

  /// The first of `offered`, and those after it that are close to it.
  UNFRAY_LANE_FUNCTION Cluster(BinnedSets<T, D> const& sets, Range offered) : points{offered.first, offered.first + 1} {
    for_each_axis<D>([&](int axis) { origin[axis] = sets.own.places[axis][points.first]; });
    for (; points.last < offered.last; ++points.last) {
      std::int32_t apart[D];
      bool is_far = false;
      for_each_axis<D>([&](int axis) {
        apart[axis] = static_cast<std::int32_t>(sets.own.places[axis][points.last] - origin[axis]);
        is_far |= Kokkos::abs(std::int64_t{apart[axis]}) > sets.torus[axis].max_spread();
      });
      if (is_far) break;
      for_each_axis<D>([&](int axis) {
        least[axis] = Kokkos::min(least[axis], apart[axis]);
        most[axis] = Kokkos::max(most[axis], apart[axis]);
      });
    }
  }

  /// visit(points) for stretches of the other set that hold each candidate once.
  UNFRAY_LANE_FUNCTION void for_each_stretch(BinnedSets<T, D> const& sets, auto const& visit) const {
    auto const around = [&](int axis) {
      return sets.torus[axis].bins_around(origin[axis] + least[axis], origin[axis] + most[axis]);
    };
    BinSpan const planes = D == 3 ? around(0) : BinSpan{0, 1};
    BinSpan const rows = around(D - 2);
    BinSpan const columns = around(D - 1);
    int const plane_count = sets.torus[0].bins;
    int const row_count = sets.torus[D - 2].bins;
    int const row_size = sets.torus[D - 1].bins;
    // A stretch that passes the end of its row is two pieces.
    for (int first = columns.first, last = first + columns.count; last > 0; first = 0, last -= row_size) {
      int const end = Kokkos::min(last, row_size);
      for (int plane = planes.first; plane < planes.first + planes.count; ++plane) {
        int const first_row = (plane < plane_count ? plane : plane - plane_count) * row_count;
        for (int row = rows.first; row < rows.first + rows.count; ++row) {
          int const first_bin = (first_row + (row < row_count ? row : row - row_count)) * row_size;
          visit(Range{sets.others.bin_offsets[first_bin + first], sets.others.bin_offsets[first_bin + end]});
        }
      }
    }
  }
};

template <class T, int D, class Tuning>
class Stage {
  static constexpr int capacity = Tuning::stage_size;
  static constexpr int step = Tuning::candidates_per_step;
  static constexpr int members = Tuning::cluster_size;
  static constexpr int steps_at_once = Tuning::steps_at_once;
  static_assert(capacity % (step * steps_at_once) == 0);

 public:
  Cluster<T, D> const cluster;

  UNFRAY_LANE_FUNCTION Stage(BinnedSets<T, D> const& sets, Range offered)
      : cluster(sets, {offered.first, offered.first + step_size<members>(offered.size())}) {}

  /// Stages and screens all the cluster's candidates, as many at a time as fit, and calls take() each time.
  UNFRAY_LANE_FUNCTION void for_each_load(BinnedSets<T, D> const& sets, bool finds_doubts, auto const& take) {
    // Between two sets no candidate is a member, and no point has a number near 2^31 + 2^30.
    auto const first_own =
        static_cast<std::uint32_t>(sets.own.points == sets.others.points ? cluster.points.first : 3U << 30);
    unsigned size = 0;
    auto const clear = [&] {
      size = 0;
      for (std::uint32_t& entry : own_entries_) entry = nowhere;
    };
    auto const hand_on = [&] {
      // The rest of the last step lies far from every particle.
      if (size % step != 0) {
        run_lanes<step>(size, [&](Lane entry) { for_each_axis<D>([&](int axis) { offsets_[axis][entry] = 1e9F; }); });
      }
      steps_ = (step_size<capacity>(size) - 1) / step + 1;
      finds_doubts ? screen<true>(sets) : screen<false>(sets);
      take();
      clear();
    };
    clear();
    cluster.for_each_stretch(sets, [&](Range stretch) {
      for (; stretch.first < stretch.last; stretch.first += step) {
        auto const first = static_cast<std::uint32_t>(stretch.first);
        unsigned const count = step_size<step>(stretch.size());
        run_lanes<step>(0, [&](Lane lane) {
          for_each_axis<D>([&](int axis) {
            offsets_[axis][size + lane] = offset(sets, axis, sets.others.places[axis][stretch.first + lane]);
          });
          points_[size + lane] = first + static_cast<std::uint32_t>(lane);
        });
        run_lanes<members>(0, [&](Lane member) {
          std::uint32_t const lane = first_own + static_cast<std::uint32_t>(member) - first;
          own_entries_[member] &= (size + lane) | (lane < count ? 0 : nowhere);
        });
        size += count;
        if (size > capacity - step) hand_on();
      }
    });
    if (size > 0) hand_on();
  }

  UNFRAY_LANE_FUNCTION std::uint32_t point(std::uint32_t entry) const { return points_[entry]; }

  /// Whether all that are close to a member are sure to pass the exact test, if doubts were sought.
  UNFRAY_LANE_FUNCTION bool is_sure(int member) const { return doubts_[member] == 0; }

  /// Writes the entries that lie within the radius of a member, but for itself, and gives their count.
  UNFRAY_LANE_FUNCTION int write_close(int member, std::uint32_t* entries) const {
    std::size_t count = 0;
    for_each_step(
        [&](int number) { count += write_lane_numbers<step>(entries + count, number * step, close_[member][number]); });
    return static_cast<int>(count);
  }

  UNFRAY_LANE_FUNCTION int count_close(int member) const {
    int count = 0;
    for_each_step([&](int number) { count += Kokkos::Experimental::popcount_builtin(close_[member][number]); });
    return count;
  }

 private:
  static constexpr std::uint32_t nowhere = UINT32_MAX;

  UNFRAY_LANE_FUNCTION float offset(BinnedSets<T, D> const& sets, int axis, Place place) const {
    return static_cast<float>(static_cast<std::int32_t>(place - cluster.origin[axis])) *
           sets.torus[axis].radii_per_place;
  }

  /// The loop goes on to a multiple of `steps_at_once`, which varies less among clusters, and so is predicted better.
  UNFRAY_LANE_FUNCTION void for_each_step(auto const& body) const {
    for (int first = 0; first < steps_; first += steps_at_once) {
      UNFRAY_UNROLL(8)
      for (int later = 0; later < steps_at_once; ++later) body(first + later);
    }
  }

  /// Marks the candidates within each member's radius. The marks of members beyond the cluster's last are never read.
  template <bool FindsDoubts>
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION void screen(BinnedSets<T, D> const& __restrict sets) {
    float own[D][members];
    run_lanes<members>(0, [&](Lane member) {
      for_each_axis<D>([&](int axis) {
        own[axis][member] = offset(sets, axis, sets.own.places[axis][cluster.points.first + member]);
      });
    });
    LaneBits doubts[members] = {};
    for (Lane number = 0, end = steps_; number < end; ++number) {
      UNFRAY_UNROLL(16)
      for (int member = 0; member < members; ++member) {
        float squares[step];
        run_lanes<step>(0, [&](Lane lane) {
          float squared = 0;
          for_each_axis<D>([&](int axis) {
            float const apart = offsets_[axis][number * step + lane] - own[axis][member];
            squared = axis == 0 ? apart * apart : squared + apart * apart;
          });
          squares[lane] = squared;
        });
        LaneBits const close = close_[member][number] = lanes_below<step>(squares, 1.0F);
        if constexpr (FindsDoubts) doubts[member] |= close ^ lanes_below<step>(squares, sets.torus.sure_below);
      }
    }
    UNFRAY_UNROLL(16)
    for (int member = 0; member < members; ++member) {
      for (int later = 0; later + 1 < steps_at_once; ++later) close_[member][steps_ + later] = 0;
      doubts_[member] = doubts[member];
      std::uint32_t const entry = own_entries_[member];
      if (entry < capacity) close_[member][entry / step] &= ~(LaneBits{1} << entry % step);
    }
  }

  /// In radii from the cluster's origin.
  alignas(sizeof(float) * step) float offsets_[D][capacity + step];
  std::uint32_t points_[capacity];
  /// Where each member itself is, or `nowhere`.
  std::uint32_t own_entries_[members];
  LaneBits close_[members][capacity / step + steps_at_once - 1];
  LaneBits doubts_[members];
  int steps_;
};

}  // namespace unfray::detail::particles
