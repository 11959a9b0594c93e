#include <algorithm>
#include <cmath>
#include <limits>
#include <unfray/combinations/detail/bin_finder.hpp>

namespace unfray {
namespace {

void check_bins(char const* call, std::int64_t bins) {
  using detail::histograms::max_bins;
  if (bins < 1 || bins > max_bins)
    detail::fail(call, {"there must be from 1 to ", max_bins, " bins, but there are ", bins});
}

}  // namespace

void RegularAxis::check() const {
  constexpr char const* call = "unfray::RegularAxis";
  check_bins(call, bins_);
  if (!detail::is_finite(low_) || !detail::is_finite(high_) || high_ < low_) {
    detail::fail(call, {"low and high must be finite and in order, but they are ", low_, " and ", high_});
  }
  if (low_ != high_ && (high_ - low_ < 1e-290 || high_ - low_ > 1e290)) {
    detail::fail(call, {"high - low must be 0, or from 1e-290 to 1e290, but they are ", high_, " and ", low_});
  }
}

double RegularAxis::edge(std::int64_t number) const {
  return number == bins_ ? high_ : low_ + (high_ - low_) * static_cast<double>(number) / static_cast<double>(bins_);
}

void VariableAxis::check() const {
  constexpr char const* call = "unfray::VariableAxis";
  if (edges_.size() < 2) detail::fail(call, {"there must be at least two edges, but there are ", edges_.size()});
  check_bins(call, size());
  for (std::size_t edge = 0; edge < edges_.size(); ++edge) {
    if (!detail::is_finite(edges_[edge])) {
      detail::fail(call, {"edges must be finite, but edge ", edge, " is ", edges_[edge]});
    }
    if (edge > 0 && edges_[edge] <= edges_[edge - 1]) {
      detail::fail(call, {"edges must rise, but edge ", edge - 1, " is ", edges_[edge - 1], " and edge ", edge, " is ",
                          edges_[edge]});
    }
  }
}

detail::histograms::BinFinder::BinFinder(RegularAxis const& axis)
    : bins_(static_cast<int>(axis.size())), low_(axis.edge(0)), high_(axis.edge(axis.size())) {
  using Limits = std::numeric_limits<double>;
  if (low_ == high_) {
    high_ = std::max(std::nextafter(low_, Limits::max()), low_ + Limits::min());
    return;
  }
  bins_per_unit_ = bins_ / (high_ - low_);
  // Without this, rounding would send some edges to the bin below: 72.5 / 250 * 100 is less than 29.
  double const rounding = 4 * Limits::epsilon() * std::max(std::abs(low_), std::abs(high_));
  first_entry_ += std::min(rounding * bins_per_unit_, 0x1p-10);
}

}  // namespace unfray
