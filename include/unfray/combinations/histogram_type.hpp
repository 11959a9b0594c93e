#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/detail/bin_finder.hpp>
#include <unfray/combinations/detail/histogram_sums.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/core/workspace.hpp>

namespace unfray {

/// The sum of the weights in each bin, and of their squares: values(entry), or values(x_entry, y_entry) for two axes.
/// Along an axis, entry 0 is the underflow, entry i + 1 is bin i, and the last is the overflow, with NaN. Copies share
/// their sums, as Views do.
template <int Axes = 1, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
  requires(Axes == 1 || Axes == 2)
class Histogram {
 public:
  using memory_space = MemorySpace;
  using Sums = std::conditional_t<Axes == 1, Kokkos::View<double*, MemorySpace>,
                                  Kokkos::View<double**, Kokkos::LayoutRight, MemorySpace>>;

  Sums values;
  Sums variances;

  /// It has no bins, and cannot be filled until another is assigned to it.
  Histogram() = default;

  /// An empty one, for histogram_into.
  template <ExecutionSpace Exec, Axis... AnyAxis>
    requires(sizeof...(AnyAxis) == Axes) && ReachableFrom<MemorySpace, Exec>
  Histogram(Exec const& exec, AnyAxis const&... axes) : Histogram("unfray::Histogram", exec, axes...) {}

  /// Sets every sum to 0.
  template <ExecutionSpace Exec>
    requires ReachableFrom<MemorySpace, Exec>
  void reset(Exec const& exec) const {
    detail::Region const region("unfray::Histogram::reset");
    for (Sums const* sums : {&values, &variances}) {
      detail::for_each_index("unfray::histogram::clear", exec, sums->size(),
                             detail::histograms::ClearSums<Sums>{*sums});
    }
  }

 private:
  friend detail::histograms::HistogramAccess;
  using Edges = Kokkos::View<double*, MemorySpace>;

  template <class Exec, class... AnyAxis>
  Histogram(char const* call, Exec const& exec, AnyAxis const&... axes) {
    using detail::histograms::max_bins;
    detail::Region const region(call);
    if (std::int64_t const bins = (axes.size() * ...); Axes > 1 && ((axes.size() + 2) * ...) > max_bins) {
      detail::fail(call, {"the axes must have at most ", max_bins, " entries together, but have ", bins, " bins"});
    }
    int number = 0;
    (set_axis(call, exec, number++, axes), ...);
    values = detail::allocate<Sums>(call, "unfray::histogram::values", exec, axes.size() + 2 ...);
    variances = detail::allocate<Sums>(call, "unfray::histogram::variances", exec, axes.size() + 2 ...);
    reset(exec);
  }

  void set_axis(char const* /*call*/, auto const& /*exec*/, int number, RegularAxis const& axis) {
    finders_[number] = detail::histograms::BinFinder(axis);
  }

  void set_axis(char const* call, auto const& exec, int number, VariableAxis const& axis) {
    edges_[number] = detail::allocate<Edges>(call, "unfray::histogram::edges", exec, axis.size() + 1);
    detail::copy_from_host<MemorySpace>(exec, edges_[number].data(), axis.edges().data(), axis.size() + 1);
    finders_[number] = {axis, edges_[number].data()};
  }

  Kokkos::Array<detail::histograms::BinFinder, Axes> finders_;
  Edges edges_[Axes];
  detail::Buffer<MemorySpace> tables_{"unfray::histogram::tables"};
};

template <ExecutionSpace Exec, Axis... AnyAxis>
Histogram(Exec const&, AnyAxis const&...) -> Histogram<sizeof...(AnyAxis), typename Exec::memory_space>;

struct detail::histograms::HistogramAccess {
  /// A new histogram, to which fill(histogram) has added. It does not keep the tables that this took.
  template <class Exec, class Fill, class... AnyAxis>
  static auto filled(char const* call, Exec const& exec, Fill const& fill, AnyAxis const&... axes) {
    Region const region(call);
    Histogram<sizeof...(AnyAxis), typename Exec::memory_space> result(call, exec, axes...);
    auto copy = result;
    fill(copy);
    return result;
  }

  static auto const& finders(auto const& histogram) { return histogram.finders_; }
  static auto& tables(auto& histogram) { return histogram.tables_; }
};

}  // namespace unfray
