#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/detail/in_order.hpp>
#include <unfray/core/team/lane_array.hpp>
#include <unfray/core/vector/gather_fields.hpp>
#include <unfray/core/vector/lane_bits.hpp>
#include <unfray/neighbours/detail/grid.hpp>
#include <unfray/neighbours/separation.hpp>

// Finds neighbours. The bins of a row are adjacent, so the candidates of a few close particles are a few runs, which a
// thread stages once. Each particle screens the stage in single precision, and what passes is tested exactly.
namespace unfray::detail::particles {

/// Pairs of one particle. Up to a whole number of lanes, the entries after the last repeat a real pair.
template <class T, int D, class Tuning>
struct Batch {
  static constexpr int lanes = Tuning::lanes;

  alignas(sizeof(T) * lanes) LaneArray<Separation<T, D>, Tuning::stage_size> separations;
  decltype(Point<T>::particle) neighbours[Tuning::stage_size];
  int size;

  /// body(first) for the first entry of each block of lanes.
  template <class Body>
  UNFRAY_LANE_FUNCTION void for_each_block(Body const& body) const {
    for (Lane first = 0; first < Tuning::stage_size && first < size; first += lanes) body(first);
  }

  /// Drops the pairs that fail keeps(entry).
  template <class Keeps>
  UNFRAY_LANE_FUNCTION void keep_if(Keeps const& keeps) {
    std::uint32_t kept[Tuning::stage_size];
    unsigned count = 0;
    for_each_block([&](Lane first) {
      LaneBits const bits = lanes_where<lanes>([&](Lane lane) { return keeps(first + lane); });
      count +=
          write_lane_numbers<lanes>(kept + count, first, bits & first_lanes(tuples::step_size<lanes>(size - first)));
    });
    size = static_cast<int>(count);
    for (Lane entry = 0; entry < Tuning::stage_size && entry < divide_up(size, lanes) * lanes; ++entry) {
      Lane const from = entry < size ? Kokkos::min<std::uint32_t>(kept[entry], Tuning::stage_size - 1) : 0;
      separations.set(entry, separations.get(from));
      neighbours[entry] = neighbours[from];
    }
  }
};

template <class T, int D, class Tuning>
struct Search {
  using Pairs = Batch<T, D, Tuning>;
  static constexpr int step = Tuning::candidates_per_step;
  static constexpr int lanes = Tuning::lanes;

  /// Particles of neighbouring ranks, and how far their places lie to either side of the first one's.
  struct Group {
    Range ranks;
    Place origin[D];
    std::int32_t least[D];
    std::int32_t most[D];
  };

  /// Candidates, in radii from the origin of a group.
  struct Stage {
    alignas(sizeof(float) * step) float offsets[D][Tuning::stage_size];
    std::uint32_t ranks[Tuning::stage_size];
    unsigned size;
  };

  BinnedSets<T, D> sets;

  /// The first of `ranks`, and those after it that are close to it.
  UNFRAY_LANE_FUNCTION Group group_from(Range ranks) const {
    Group group{{ranks.first, ranks.first + 1}, {}, {}, {}};
    for_each_axis([&](int axis) { group.origin[axis] = sets.own.places[axis][ranks.first]; });
    for (; group.ranks.size() < Tuning::group_size && group.ranks.last < ranks.last; ++group.ranks.last) {
      std::int32_t apart[D];
      bool is_far = false;
      for_each_axis([&](int axis) {
        apart[axis] = static_cast<std::int32_t>(sets.own.places[axis][group.ranks.last] - group.origin[axis]);
        is_far |= Kokkos::abs(std::int64_t{apart[axis]}) > sets.torus[axis].max_spread();
      });
      if (is_far) break;
      for_each_axis([&](int axis) {
        group.least[axis] = Kokkos::min(group.least[axis], apart[axis]);
        group.most[axis] = Kokkos::max(group.most[axis], apart[axis]);
      });
    }
    return group;
  }

  /// take(stage) for stages that hold each candidate of a group once. None is empty.
  template <class Take>
  UNFRAY_LANE_FUNCTION void for_each_stage(Group const& group, Take const& take) const {
    Stage stage;
    unsigned size = 0;
    for_each_run(group, [&](Range run) {
      for (; run.first < run.last; run.first += step) {
        run_lanes<step>(0, [&](Lane lane) {
          for_each_axis([&](int axis) {
            stage.offsets[axis][size + lane] = offset(group, axis, sets.others.places[axis][run.first + lane]);
          });
          stage.ranks[size + lane] = static_cast<std::uint32_t>(run.first) + static_cast<std::uint32_t>(lane);
        });
        size += tuples::step_size<step>(run.size());
        if (size > Tuning::stage_size - step) {
          stage.size = size;
          take(stage);
          size = 0;
        }
      }
    });
    stage.size = size;
    if (size > 0) take(stage);
  }

  /// Makes a batch of the staged neighbours of one particle. Every pair is judged by this one function, whose
  /// arithmetic is the same from both ends.
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION void find(Group const& group, Stage const& stage,
                                                                            std::int64_t rank,
                                                                            Pairs& __restrict batch) const {
    std::uint32_t found[Tuning::stage_size + lanes - 1];
    batch.size = screen(group, stage, rank, found);
    if (batch.size == 0) return;
    std::uint32_t const first_found = found[0];
    for (int spare = 0; spare + 1 < lanes; ++spare) found[batch.size + spare] = first_found;

    Point<T> const own = sets.own.points[rank];
    Point<T> const* const others = sets.others.points;
    T sides[D];
    for_each_axis([&](int axis) { sides[axis] = sets.torus[axis].side; });
    T farthest[lanes] = {};
    batch.for_each_block([&](Lane first) {
      LaneArray<Point<T>, lanes> points;
      gather_fields(points, [&](int lane) -> Point<T> const& { return others[stage.ranks[found[first + lane]]]; });
      run_lanes<lanes>(0, [&](Lane lane) {
        Point<T> const other = points.get(lane);
        Separation<T, D> pair{};
        for_each_axis([&](int axis) {
          T const delta = pair.delta[axis] = nearest_image(own.position[axis] - other.position[axis], sides[axis]);
          pair.squared = axis == 0 ? delta * delta : pair.squared + delta * delta;
        });
        batch.separations.set(first + lane, pair);
        batch.neighbours[first + lane] = other.particle;
        farthest[lane] = farthest[lane] > pair.squared ? farthest[lane] : pair.squared;
      });
    });
    T const limit = sets.squared_cutoff;
    if (lanes_where<lanes>([&](Lane lane) { return farthest[lane] >= limit; }) == 0) return;
    batch.keep_if([&](Lane entry) { return batch.separations.get(entry).squared < limit; });
  }

 private:
  UNFRAY_LANE_FUNCTION static void for_each_axis(auto const& body) {
    UNFRAY_UNROLL(3)
    for (int axis = 0; axis < D; ++axis) body(axis);
  }

  UNFRAY_LANE_FUNCTION float offset(Group const& group, int axis, Place place) const {
    return static_cast<float>(static_cast<std::int32_t>(place - group.origin[axis])) * sets.torus[axis].radii_per_place;
  }

  template <class Visit>
  UNFRAY_LANE_FUNCTION void for_each_run(Group const& group, Visit const& visit) const {
    auto const around = [&](int axis) {
      return sets.torus[axis].bins_around(group.origin[axis] + group.least[axis],
                                          group.origin[axis] + group.most[axis]);
    };
    BinSpan const planes = D == 3 ? around(0) : BinSpan{0, 1};
    BinSpan const rows = around(D - 2);
    BinSpan const stretch = around(D - 1);
    int const plane_count = sets.torus[0].bins;
    int const row_count = sets.torus[D - 2].bins;
    int const row_size = sets.torus[D - 1].bins;
    // A stretch that passes the end of its row is two pieces.
    for (int first = stretch.first, last = first + stretch.count; last > 0; first = 0, last -= row_size) {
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

  /// Writes the entries of the stage that lie within the radius, but for the particle itself, and gives their count.
  UNFRAY_LANE_FUNCTION int screen(Group const& group, Stage const& stage, std::int64_t rank,
                                  std::uint32_t* found) const {
    float own[D];
    for_each_axis([&](int axis) { own[axis] = offset(group, axis, sets.own.places[axis][rank]); });
    auto const itself = static_cast<std::uint32_t>(sets.own.points == sets.others.points ? rank : -1);
    std::size_t count = 0;
    auto const screen_step = [&](Lane first, LaneBits staged) {
      LaneBits const close = lanes_where<step>([&](Lane lane) {
        float squared = 0;
        for_each_axis([&](int axis) {
          float const apart = stage.offsets[axis][first + lane] - own[axis];
          squared = axis == 0 ? apart * apart : squared + apart * apart;
        });
        return (squared < 1) & (stage.ranks[first + lane] != itself);
      });
      count += write_lane_numbers<step>(found + count, static_cast<std::uint32_t>(first), close & staged);
    };
    int const size = tuples::step_size<Tuning::stage_size>(stage.size);
    Lane first = 0;
    for (; first + step < size; first += step) screen_step(first, ~LaneBits{0});
    screen_step(first, first_lanes(size - first));
    return static_cast<int>(count);
  }

  /// A side of 0 changes nothing. The choice is made in bits, which a compiler does not turn into a branch.
  UNFRAY_LANE_FUNCTION static T nearest_image(T delta, T side) {
    using Bits = BitsOfReal<T>;
    Bits const wraps = -static_cast<Bits>(Kokkos::abs(delta) > side / 2);
    return delta - Kokkos::bit_cast<T>(Kokkos::bit_cast<Bits>(Kokkos::copysign(side, delta)) & wraps);
  }
};

}  // namespace unfray::detail::particles
