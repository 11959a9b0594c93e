#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/axes.hpp>
#include <unfray/core/error.hpp>
#include <unfray/core/numbers.hpp>
#include <unfray/core/team/lane_array.hpp>

namespace unfray::detail::histograms {

/// Of all axes together, so that an int can number the entries of a table.
inline constexpr std::int64_t max_bins = 1 << 30;

/// Either kind of axis, as kernels see it.
class BinFinder {
 public:
  BinFinder() = default;
  explicit BinFinder(RegularAxis const& axis);
  /// `edges` is a copy that kernels can read.
  BinFinder(VariableAxis const& axis, double const* edges)
      : bins_(static_cast<int>(axis.size())), low_(axis.edge(0)), high_(axis.edge(axis.size())), edges_(edges) {}

  /// The bins, with the underflow and the overflow.
  KOKKOS_FUNCTION int entries() const { return bins_ + 2; }
  double low() const { return low_; }
  double high() const { return high_; }
  double const* edges() const { return edges_; }

  /// The entry for each of Count values. No step branches on a value, so the loops become vector code.
  template <int Count, class Real>
  UNFRAY_LANE_FUNCTION void find(Real const* values, int* found) const {
    int const overflow = bins_ + 1;
    if (edges_ == nullptr) {
      double const last = bins_;
      double entries[Count];
      run_lanes<Count>(0, [&](Lane lane) {
        double const entry = (values[lane] - low_) * bins_per_unit_ + first_entry_;
        double const inside = entry < last ? entry : last;
        entries[lane] = values[lane] < low_ ? 0 : inside;
      });
      run_lanes<Count>(0, [&](Lane lane) { found[lane] = static_cast<int>(entries[lane]); });
    } else {
      // A value below the first edge stays at 0, since it reaches no edge.
      run_lanes<Count>(0, [&](Lane lane) { found[lane] = values[lane] < low_ ? 0 : 1; });
      for (int size = bins_; size > 1; size -= size / 2) {
        run_lanes<Count>(0, [&](Lane lane) {
          found[lane] += size / 2 & -static_cast<int>(edges_[found[lane] + size / 2 - 1] <= values[lane]);
        });
      }
    }
    run_lanes<Count>(0, [&](Lane lane) {
      bool const is_beyond = values[lane] >= high_;
      found[lane] = (detail::is_nan(values[lane]) | is_beyond) ? overflow : found[lane];
    });
  }

 private:
  int bins_ = 0;
  double low_ = 0;
  double high_ = 0;
  double bins_per_unit_ = 0;
  /// 1, and an allowance for rounding.
  double first_entry_ = 1;
  double const* edges_ = nullptr;
};

}  // namespace unfray::detail::histograms
