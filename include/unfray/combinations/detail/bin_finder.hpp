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

  /// The entry for each of Count values. No step branches on a value, so the loops become vector code.
  template <int Count, class Real>
  UNFRAY_LANE_FUNCTION void find(Real const* values, int* found) const {
    if (edges_ == nullptr) {
      double inside[Count];
      double const last = bins_ - 1;
      run_lanes<Count>(0, [&](Lane lane) {
        double const bin = (static_cast<double>(values[lane]) - low_) * bins_per_unit_ + slack_;
        inside[lane] = bin < last ? bin : last;
      });
      run_lanes<Count>(0, [&](Lane lane) { inside[lane] = inside[lane] > 0 ? inside[lane] : 0; });
      run_lanes<Count>(0, [&](Lane lane) { found[lane] = static_cast<int>(inside[lane]); });
    } else {
      run_lanes<Count>(0, [&](Lane lane) { found[lane] = 0; });
      for (int size = bins_; size > 1; size -= size / 2) {
        run_lanes<Count>(0, [&](Lane lane) {
          found[lane] += size / 2 & -static_cast<int>(edges_[found[lane] + size / 2] <= values[lane]);
        });
      }
    }
    int const overflow = bins_ + 1;
    run_lanes<Count>(0, [&](Lane lane) {
      int const entry = values[lane] < low_ ? 0 : found[lane] + 1;
      found[lane] = detail::is_nan(values[lane]) | (values[lane] >= high_) ? overflow : entry;
    });
  }

 private:
  int bins_ = 0;
  double low_ = 0;
  double high_ = 0;
  double bins_per_unit_ = 0;
  double slack_ = 0;
  double const* edges_ = nullptr;
};

}  // namespace unfray::detail::histograms
