#pragma once

#include <Kokkos_Core.hpp>
#include <climits>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <unfray/core/error.hpp>
#include <unfray/sort/order.hpp>

namespace unfray {
namespace detail::sorting {

/// Cuts a range of keys into equal cells. No range, however narrow or wide, and no key gives a cell outside them.
template <class Key>
class Axis {
 public:
  using Real = std::conditional_t<(sizeof(Key) > sizeof(double)) && std::is_floating_point_v<Key>, Key, double>;

  Axis() = default;

  /// `max` would fall in cell number `cells`, unless `last_cell` is less.
  Axis(char const* call, int cells, int last_cell, Key min, Key max) : min_(min), max_(max), last_cell_(last_cell) {
    auto const low = static_cast<Real>(min);
    auto const high = static_cast<Real>(max);
    if (!(min <= max) || Kokkos::isinf(low) || Kokkos::isinf(high)) {
      fail(call, {"min and max must be finite and in order, but they are ", low, " and ", high});
    }
    // Powers of two keep the span and its reciprocal finite, and change no cell.
    constexpr Real greatest = std::numeric_limits<Real>::max();
    if (high > greatest / 2 || low < -greatest / 2) {
      prescale_ = 0.25;
    } else if (offset(max) < Real{0x1p64} / greatest && max != min) {
      prescale_ = 0x1p256;
    }
    if (offset(max) > 0) cells_per_offset_ = cells / offset(max);
  }

  /// Gives each integer a cell of its own, if there are enough.
  void spread_integers(int cells) {
    if (std::is_integral_v<Key> && offset(max_) <= cells) cells_per_offset_ = 1;
  }

  double cells_per_unit() const { return static_cast<double>(cells_per_offset_ * prescale_); }

  KOKKOS_FUNCTION bool holds(Key key) const { return (min_ <= key) & (key <= max_); }

  /// NaN gives the cell of `min`.
  KOKKOS_FUNCTION int cell(Key key) const {
    Key const above_min = key > min_ ? key : min_;
    Real const cells = cells_per_offset_ * offset(above_min < max_ ? above_min : max_);
    return Kokkos::min(static_cast<int>(cells), last_cell_);
  }

 private:
  /// Integers are subtracted first, since a double cannot tell large ones apart.
  KOKKOS_FUNCTION Real offset(Key key) const {
    if constexpr (std::is_integral_v<Key> && sizeof(Key) <= 8) {
      return static_cast<Real>(static_cast<std::uint64_t>(key) - static_cast<std::uint64_t>(min_));
    } else {
      return static_cast<Real>(key) * prescale_ - static_cast<Real>(min_) * prescale_;
    }
  }

  Key min_{};
  Key max_{};
  int last_cell_ = 0;
  Real prescale_ = 1;
  Real cells_per_offset_ = 0;
};

template <class Key>
KOKKOS_FUNCTION bool is_nan(Key key) {
  return key != key;  // NOLINT(misc-redundant-expression): only NaN differs from itself
}

}  // namespace detail::sorting

/// Equal bins over [min, max], and one more that `max` itself may take.
template <class KeyViewType>
struct BinOp1D {
  using key_type = typename KeyViewType::non_const_value_type;

  int max_bins_;
  double mul_;
  double min_;

  BinOp1D(int max_bins, key_type min, key_type max)
      : min_(static_cast<double>(min)), axis_(name, max_bins, max_bins, min, max) {
    if (max_bins < 0 || max_bins == INT_MAX) {
      detail::fail(name, {"max_bins must be from 0 to 2^31 - 2, but is ", max_bins});
    }
    axis_.spread_integers(max_bins);
    max_bins_ = max_bins + 1;
    mul_ = axis_.cells_per_unit();
  }

  KOKKOS_FUNCTION int max_bins() const { return max_bins_; }

  KOKKOS_FUNCTION int bin_of(key_type key) const {
    // Without a branch, a loop over keys can be vectorised.
    return axis_.cell(key) + (detail::sorting::is_nan(key) ? 1 : 0) * (max_bins_ - 1);
  }

  template <class ViewType>
  KOKKOS_FUNCTION int bin(ViewType& keys, int index) const {
    return bin_of(keys(index));
  }

  template <class ViewType>
  KOKKOS_FUNCTION bool is_clamped(ViewType& keys, int index) const {
    return !axis_.holds(keys(index));
  }

  /// The order within a bin: ascending.
  template <class ViewType, class Index1, class Index2>
  KOKKOS_FUNCTION bool operator()(ViewType& keys, Index1 const& first, Index2 const& second) const {
    return detail::sorting::number_precedes(keys(first), keys(second), false);
  }

 private:
  static constexpr char const* name = "unfray::BinOp1D";
  detail::sorting::Axis<key_type> axis_;
};

/// A grid of cells over a box, numbered row-major. Keys are rows of three coordinates.
template <class KeyViewType>
struct BinOp3D {
  using key_type = typename KeyViewType::non_const_value_type;

  int max_bins_[3];
  double mul_[3];
  double min_[3];

  BinOp3D(int const max_bins[], key_type const min[], key_type const max[]) {
    constexpr char const* name = "unfray::BinOp3D";
    std::int64_t cells = 1;
    for (int axis = 0; axis < 3; ++axis) {
      cells *= max_bins[axis];
      if (cells < 1 || cells > INT_MAX) {
        detail::fail(name, {"max_bins must be positive with a product below 2^31, but they are ", max_bins[0], ", ",
                            max_bins[1], " and ", max_bins[2]});
      }
      axes_[axis] = {name, max_bins[axis], max_bins[axis] - 1, min[axis], max[axis]};
      max_bins_[axis] = max_bins[axis];
      mul_[axis] = axes_[axis].cells_per_unit();
      min_[axis] = static_cast<double>(min[axis]);
    }
  }

  KOKKOS_FUNCTION int max_bins() const { return max_bins_[0] * max_bins_[1] * max_bins_[2]; }

  template <class ViewType>
  KOKKOS_FUNCTION int bin(ViewType& keys, int index) const {
    int cell = 0;
    bool has_nan = false;
    for (int axis = 0; axis < 3; ++axis) {
      key_type const key = keys(index, axis);
      cell = cell * max_bins_[axis] + axes_[axis].cell(key);
      has_nan |= detail::sorting::is_nan(key);
    }
    return has_nan ? max_bins() - 1 : cell;
  }

  template <class ViewType>
  KOKKOS_FUNCTION bool is_clamped(ViewType& keys, int index) const {
    bool is_held = true;
    for (int axis = 0; axis < 3; ++axis) is_held &= axes_[axis].holds(keys(index, axis));
    return !is_held;
  }

  /// The order within a bin: descending, by the first coordinate that differs.
  template <class ViewType, class Index1, class Index2>
  KOKKOS_FUNCTION bool operator()(ViewType& keys, Index1 const& first, Index2 const& second) const {
    for (int axis = 0; axis < 3; ++axis) {
      bool const precedes = detail::sorting::number_precedes(keys(first, axis), keys(second, axis), true);
      bool const follows = detail::sorting::number_precedes(keys(second, axis), keys(first, axis), true);
      if (precedes != follows) return precedes;
    }
    return false;
  }

 private:
  detail::sorting::Axis<key_type> axes_[3];
};

}  // namespace unfray
