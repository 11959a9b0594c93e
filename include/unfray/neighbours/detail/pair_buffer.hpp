#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/vector/gather_fields.hpp>
#include <unfray/core/vector/lanes.hpp>
#include <unfray/neighbours/detail/stage.hpp>
#include <unfray/neighbours/separation.hpp>

namespace unfray::detail::particles {

/// How much a consumer reads of a PairBuffer. Each choice includes the earlier ones.
enum class Reads { size, neighbours, separations };

/// The pairs of one particle with the candidates of one stage. Up to a whole number of lanes, the entries after the
/// last repeat a real pair.
template <class T, int D, class Tuning>
struct PairBuffer {
  static constexpr int lanes = Tuning::lanes;
  static constexpr int capacity = Tuning::stage_size;

  alignas(sizeof(T) * lanes) LaneArray<Separation<T, D>, capacity> separations;
  decltype(Point<T>::particle) neighbours[capacity];
  int size;

  /// Gathers the candidates that passed the screen for one member of the cluster, and drops any that is no neighbour.
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION void fill(BinnedSets<T, D> const& __restrict sets,
                                                                            Stage<T, D, Tuning> const& __restrict stage,
                                                                            int member, Reads reads) {
    bool const is_sure = reads != Reads::separations && stage.is_sure(member);
    if (is_sure && reads == Reads::size) {
      size = stage.count_close(member);
      return;
    }
    // Unaligned vectors are stored to the front of this, and a store across two pages is many times as slow.
    alignas(sizeof(std::uint32_t) * 2 * lanes * lanes) std::uint32_t entries[capacity + lanes - 1];
    size = stage.write_close(member, entries);
    if (size == 0) return;
    Point<T> const* const others = sets.others.points;
    auto const candidate = [&](Lane entry) -> Point<T> const& { return others[stage.point(entries[entry])]; };
    std::uint32_t const first_entry = entries[0];
    for (int spare = 0; spare + 1 < lanes; ++spare) entries[size + spare] = first_entry;
    if (is_sure) {
      return for_each_block([&](Lane first) {
        UNFRAY_UNROLL(16)
        for (Lane lane = 0; lane < lanes; ++lane) neighbours[first + lane] = candidate(first + lane).particle;
      });
    }

    Point<T> const own = sets.own.points[stage.cluster.points.first + member];
    T farthest[lanes] = {};
    for_each_block([&](Lane first) {
      LaneArray<Point<T>, lanes> points;
      gather_fields(points, [&](int lane) -> Point<T> const& { return candidate(first + lane); });
      run_lanes<lanes>(0, [&](Lane lane) {
        Point<T> const other = points.get(lane);
        T const squared = set(first + lane, [&](int axis) { return own.position[axis] - other.position[axis]; });
        neighbours[first + lane] = other.particle;
        farthest[lane] = farthest[lane] > squared ? farthest[lane] : squared;
      });
    });
    // Most particles have no pair across a side of the box, nor within a rounding of the cutoff.
    T const limit = sets.squared_cutoff * (1 - 8 * Kokkos::Experimental::epsilon_v<T>);
    if (lanes_below<lanes>(farthest, limit) != first_lanes(lanes)) test_exactly(sets);
  }

  /// Keeps the pairs whose measure(entry) is below the limit.
  UNFRAY_LANE_FUNCTION void keep_below(auto const& measure, T limit) {
    std::uint32_t kept[capacity];
    int count = 0;
    for_each_block([&](Lane first) {
      T measures[lanes];
      run_lanes<lanes>(0, [&](Lane lane) { measures[lane] = measure(first + lane); });
      LaneBits const real = first_lanes(step_size<lanes>(size - first));
      count += write_lane_numbers<lanes>(kept + count, first, lanes_below<lanes>(measures, limit) & real);
    });
    if (count == size) return;
    size = count;
    for (Lane entry = 0; entry < capacity && entry < divide_up(size, lanes) * lanes; ++entry) {
      Lane const from = entry < size ? kept[entry] % capacity : 0;
      separations.set(entry, separations.get(from));
      neighbours[entry] = neighbours[from];
    }
  }

 private:
  /// body(first) for the first entry of each block of lanes.
  UNFRAY_LANE_FUNCTION void for_each_block(auto const& body) const {
    for (Lane first = 0, end = step_size<capacity>(size); first < end; first += lanes) body(first);
  }

  /// Sets a separation from delta_of(axis), and gives its square.
  UNFRAY_LANE_FUNCTION T set(Lane entry, auto const& delta_of) {
    Separation<T, D> pair{};
    for_each_axis<D>([&](int axis) {
      T const delta = pair.delta[axis] = delta_of(axis);
      pair.squared = axis == 0 ? delta * delta : pair.squared + delta * delta;
    });
    separations.set(entry, pair);
    return pair.squared;
  }

  /// Every pair in doubt is judged by this one loop, whose arithmetic is the same from both ends.
  UNFRAY_LANE_FUNCTION void test_exactly(BinnedSets<T, D> const& sets) {
    for_each_block([&](Lane first) {
      run_lanes<lanes>(first, [&](Lane entry) {
        Separation<T, D> const direct = separations.get(entry);
        set(entry, [&](int axis) { return sets.torus[axis].nearest_image(direct.delta[axis]); });
      });
    });
    keep_below([&](Lane entry) { return separations.get(entry).squared; }, sets.squared_cutoff);
  }
};

}  // namespace unfray::detail::particles
