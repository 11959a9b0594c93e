#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <unfray/core/error.hpp>
#include <unfray/core/numbers.hpp>
#include <unfray/core/vector/hints.hpp>
#include <unfray/neighbours/box.hpp>

// Space is wound onto a torus that is small enough to have a few bins for each particle, however empty the box is.
// Neighbours are close on the torus too, and the few others that the winding brings close fail the exact test.
// A particle's "place" on an axis counts 2^32 to a turn, so a difference of places wraps by itself.
namespace unfray::detail::particles {

using Place = std::uint32_t;

template <int D>
UNFRAY_LANE_FUNCTION void for_each_axis(auto const& body) {
  UNFRAY_UNROLL(3)
  for (int axis = 0; axis < D; ++axis) body(axis);
}

/// The least box around some positions, and the first of them that is not finite.
template <int D>
struct Extent {
  struct Axis {
    double low = Kokkos::Experimental::finite_max_v<double>;
    double high = Kokkos::Experimental::finite_min_v<double>;
  };
  Axis axes[D];
  std::int64_t first_stray = INT64_MAX;

  KOKKOS_FUNCTION void operator+=(Extent const& other) {
    for_each_axis<D>([&](int axis) {
      auto const [low, high] = other.axes[axis];
      axes[axis] = {Kokkos::min(+axes[axis].low, +low), Kokkos::max(+axes[axis].high, +high)};
    });
    first_stray = Kokkos::min(+first_stray, +other.first_stray);
  }
};

/// Bins of one axis, which go on from the last to the first.
struct BinSpan {
  int first;
  int count;
};

template <class T>
struct TorusAxis {
  double origin;
  /// Positions that are farther from the origin share the place of this offset, which keeps all places precise.
  double max_offset;
  double places_per_unit;
  /// The period of the box, or 0 on an open axis.
  T side;
  int bins;
  /// No neighbour is farther away than the radius, in places, whatever the rounding.
  Place radius;
  float radii_per_place;

  KOKKOS_FUNCTION T wrap(T position) const {
    if (side == 0 || (position >= origin && position <= origin + side)) return position;
    double const offset = Kokkos::fmod(Kokkos::fmod(double{position}, double{side}) - origin, double{side});
    return static_cast<T>(origin + (offset < 0 ? offset + side : offset));
  }

  /// `delta` is a difference of wrapped positions. The choice is made in bits, which no compiler turns into a branch.
  UNFRAY_LANE_FUNCTION T nearest_image(T delta) const {
    using Bits = BitsOfReal<T>;
    Bits const wraps = -static_cast<Bits>(Kokkos::abs(delta) > side / 2);
    return delta - Kokkos::bit_cast<T>(Kokkos::bit_cast<Bits>(Kokkos::copysign(side, delta)) & wraps);
  }

  KOKKOS_FUNCTION Place place(T wrapped) const {
    double const offset = Kokkos::min(Kokkos::max(wrapped - origin, -max_offset), +max_offset);
    return static_cast<Place>(static_cast<std::int64_t>(offset * places_per_unit));
  }

  KOKKOS_FUNCTION int bin(Place place) const { return static_cast<int>(std::uint64_t{place} * bins >> 32); }

  /// How far particles may be from a first one, so that all their neighbours are within half a turn of it.
  KOKKOS_FUNCTION std::int64_t max_spread() const { return Kokkos::min<Place>(+radius, INT32_MAX - radius); }

  /// The bins within the radius of the places from `first` to `last`, each once.
  KOKKOS_FUNCTION BinSpan bins_around(Place first, Place last) const {
    Place const low = first - radius;
    Place const high = last + radius;
    return {bin(low), Kokkos::min(bin(high) - bin(low) + 1 + (high < low ? bins : 0), +bins)};
  }
};

template <class T, int D>
void require_valid(char const* call, Box<D> const& box, double cutoff) {
  using Limits = std::numeric_limits<T>;
  if (!is_finite(cutoff) || cutoff <= 0) fail(call, {"cutoff must be positive and finite, but is ", cutoff});
  if (cutoff < std::sqrt(Limits::min()) || cutoff > std::sqrt(Limits::max())) {
    fail(call, {"the square of cutoff must be within the range of the positions' type, but cutoff is ", cutoff});
  }
  for (int axis = 0; axis < D; ++axis) {
    double const low = box.low[axis];
    double const high = box.high[axis];
    if (!is_finite(low) || !is_finite(high) || high < low) {
      fail(call, {"the box's ends must be finite and in order, but on axis ", axis, " they are ", low, " and ", high});
    }
    if (box.periodic[axis] && std::max(-low, high) > Limits::max() / 4) {
      fail(call, {"periodic axis ", axis, " is too long for the positions' type: its ends are ", low, " and ", high});
    }
    if (box.periodic[axis] && cutoff > (high - low) / 2) {
      fail(call, {"cutoff must not exceed half a periodic side, but it is ", cutoff, " and axis ", axis,
                  " has a side of ", high - low});
    }
  }
}

template <class T, int D>
struct Torus {
  TorusAxis<T> axes[D];
  /// A pair whose squared distance in radii is below this is sure to pass the exact test. It is negative where the
  /// winding may bring particles close.
  float sure_below;

  KOKKOS_FUNCTION TorusAxis<T> const& operator[](int axis) const { return axes[axis]; }
};

/// A torus of at most `max_bins` bins, on which particles of that extent overlap as little as they can.
template <class T, int D>
Torus<T, D> fit_torus(Box<D> const& box, double cutoff, Extent<D> const& extent, double max_bins, int bins_per_cutoff) {
  constexpr double max_turns = 0x1p29;
  double wanted[D];
  for (int axis = 0; axis < D; ++axis) {
    auto const [low, high] = extent.axes[axis];
    wanted[axis] = (high > low ? std::min((high - low) / cutoff, 0x1p32) : 0) + 2;
    if (box.periodic[axis]) wanted[axis] = std::min(wanted[axis], (box.high[axis] - box.low[axis]) / cutoff);
  }
  // Unequal limits keep a diagonal line of particles from winding onto itself.
  double limit = max_bins;
  auto const cells = [&](int axis) { return std::min(wanted[axis], limit + axis); };
  while (cells(0) * cells(1) * (D == 3 ? cells(D - 1) : 1) > max_bins) limit *= 0.9;

  Torus<T, D> torus{};
  bool is_wound = false;
  double periods[D];
  double radius = cutoff * (1 + 0x1p-18);
  for (int axis = 0; axis < D; ++axis) {
    TorusAxis<T>& own = torus.axes[axis];
    periods[axis] = cells(axis) * cutoff;
    own.origin = std::min(std::max(box.low[axis], extent.axes[axis].low), extent.axes[axis].high);
    own.max_offset = max_turns * cutoff;
    bool winds = cells(axis) < wanted[axis] || wanted[axis] > max_turns;
    if (box.periodic[axis]) {
      own.side = static_cast<T>(box.high[axis] - box.low[axis]);
      periods[axis] = own.side / std::clamp(std::floor(own.side / periods[axis]), 1.0, max_turns);
      winds = periods[axis] < own.side;
      own.origin = box.low[axis];
      own.max_offset = 2.0 * own.side;
    }
    is_wound |= winds;
    radius += 0x1p-30 * periods[axis] + 4 * std::numeric_limits<T>::epsilon() * own.side;
  }
  for (int axis = 0; axis < D; ++axis) {
    TorusAxis<T>& own = torus.axes[axis];
    double const most = axis + 1 < D ? cells(axis) : max_bins;
    own.bins = static_cast<int>(std::clamp(periods[axis] / radius * (axis + 1 < D ? 1 : bins_per_cutoff), 1.0, most));
    max_bins /= own.bins;
    own.places_per_unit = 0x1p32 / periods[axis];
    own.radius = static_cast<Place>(std::min<double>(radius * own.places_per_unit, INT32_MAX));
    own.radii_per_place = static_cast<float>(1 / (radius * own.places_per_unit));
  }
  double const sure = std::max(2 * cutoff / radius - 1, 0.0);
  torus.sure_below = is_wound ? -1 : static_cast<float>(sure * sure);
  return torus;
}

}  // namespace unfray::detail::particles
