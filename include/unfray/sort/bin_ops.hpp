#pragma once

#include <Kokkos_Core.hpp>
#include <climits>
#include <cstdint>
#include <unfray/core/vector/hints.hpp>
#include <unfray/sort/detail/bin_axis.hpp>
#include <unfray/sort/detail/fields.hpp>

namespace unfray {

/// Equal bins over [min, max], and one more that `max` itself may take.
template <class KeyViewType>
struct BinOp1D {
  using key_type = typename KeyViewType::non_const_value_type;

  int max_bins_ = 0;
  double mul_ = 0;
  double min_ = 0;

  BinOp1D() = default;
  BinOp1D(int max_bins, key_type min, key_type max)
      : min_(static_cast<double>(min)), axis_(name, max_bins, max_bins, min, max) {
    if (max_bins < 0 || max_bins == INT_MAX) {
      detail::fail(name, {"max_bins must be from 0 to 2^31 - 2, but is ", max_bins});
    }
    axis_.separate_integers(max_bins);
    max_bins_ = max_bins + 1;
    mul_ = axis_.cells_per_unit();
  }

  KOKKOS_FUNCTION int max_bins() const { return max_bins_; }

  template <class ViewType>
  KOKKOS_FUNCTION int bin(ViewType& keys, std::int64_t index) const {
    key_type const key = keys(index);
    // Without a branch, a loop over keys can become vector code.
    return Kokkos::max(axis_.cell(key), (detail::is_nan(key) ? 1 : 0) * (max_bins_ - 1));
  }

  template <class ViewType>
  KOKKOS_FUNCTION bool is_clamped(ViewType& keys, std::int64_t index) const {
    return !axis_.holds(keys(index));
  }

  /// The order within a bin: ascending.
  template <class ViewType, class Index1, class Index2>
  KOKKOS_FUNCTION bool operator()(ViewType& keys, Index1 const& first, Index2 const& second) const {
    return detail::sorting::fields_precede(keys(first), keys(second), false);
  }

 private:
  static constexpr char const* name = "unfray::BinOp1D";
  detail::sorting::BinAxis<key_type> axis_;
};

/// A grid of cells over a box, numbered row-major. Keys are rows of three coordinates.
template <class KeyViewType>
struct BinOp3D {
  using key_type = typename KeyViewType::non_const_value_type;

  int max_bins_[3] = {};
  double mul_[3] = {};
  double min_[3] = {};

  BinOp3D() = default;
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
  KOKKOS_FUNCTION int bin(ViewType& keys, std::int64_t index) const {
    int cell = 0;
    int has_nan = 0;
    UNFRAY_UNROLL_SLOTS
    for (int axis = 0; axis < 3; ++axis) {
      key_type const key = keys(index, axis);
      cell = cell * max_bins_[axis] + axes_[axis].cell(key);
      has_nan |= detail::is_nan(key) ? 1 : 0;
    }
    return Kokkos::max(cell, has_nan * (max_bins() - 1));
  }

  template <class ViewType>
  KOKKOS_FUNCTION bool is_clamped(ViewType& keys, std::int64_t index) const {
    bool is_held = true;
    UNFRAY_UNROLL_SLOTS
    for (int axis = 0; axis < 3; ++axis) is_held &= axes_[axis].holds(keys(index, axis));
    return !is_held;
  }

  /// The order within a bin: descending, by the first coordinate that differs.
  template <class ViewType, class Index1, class Index2>
  KOKKOS_FUNCTION bool operator()(ViewType& keys, Index1 const& first, Index2 const& second) const {
    using Point = Kokkos::Array<key_type, 3>;
    return detail::sorting::fields_precede(Point{keys(first, 0), keys(first, 1), keys(first, 2)},
                                           Point{keys(second, 0), keys(second, 1), keys(second, 2)}, true);
  }

 private:
  detail::sorting::BinAxis<key_type> axes_[3];
};

}  // namespace unfray
