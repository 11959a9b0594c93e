#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/vector/hints.hpp>

namespace unfray::detail::histograms {

struct HistogramAccess;

/// An entry of a histogram's values or variances, numbered as in a table. The user may have put in a View with padding.
template <class Sums>
UNFRAY_LANE_FUNCTION double& sum_at(Sums const& sums, std::int64_t entry) {
  if constexpr (Sums::rank() == 1) {
    return sums(entry);
  } else {
    return sums(entry / sums.extent_int(1), entry % sums.extent_int(1));
  }
}

template <class Sums>
struct ClearSums {
  Sums sums;

  KOKKOS_FUNCTION void operator()(std::int64_t entry) const { sum_at(sums, entry) = 0; }
};

template <class T>
struct Clear {
  T* items;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const { new (items + index) T{}; }
};

}  // namespace unfray::detail::histograms
