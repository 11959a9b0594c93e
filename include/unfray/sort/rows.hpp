#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string_view>
#include <unfray/core/error.hpp>
#include <utility>

namespace unfray::detail::sorting {

/// A View of any type, rank and layout, as rows of bytes. A row is what shares an index on the first axis.
struct Rows {
  struct Axis {
    std::int64_t extent = 1;
    std::int64_t stride = 0;
  };
  static constexpr int max_axes = 8;

  char* data;
  Axis rows;
  /// Within a row: `run` bytes lie together, and repeat along the axes. Strides are in bytes.
  std::int64_t run;
  Axis axes[max_axes] = {};

  template <class View>
  static Rows of(View const& view) {
    constexpr std::int64_t bytes = sizeof(typename View::value_type);
    auto const axis = [&](std::size_t which) {
      return Axis{static_cast<std::int64_t>(view.extent(which)), static_cast<std::int64_t>(view.stride(which)) * bytes};
    };
    Rows result{static_cast<char*>(const_cast<void*>(static_cast<void const*>(view.data()))), axis(0), bytes};
    if constexpr (View::rank() > 1) {
      for (std::size_t which = 1; which < View::rank(); ++which) result.axes[which - 1] = axis(which);
      result.fuse_axes();
    }
    return result;
  }

  Rows part(std::int64_t first, std::int64_t last) const {
    Rows result = *this;
    result.data += first * rows.stride;
    result.rows.extent = last - first;
    return result;
  }

  std::int64_t row_bytes() const {
    std::int64_t bytes = run;
    for (Axis const& axis : axes) bytes *= axis.extent;
    return bytes;
  }

  /// Whether some byte is known to lie in both. Columns of one matrix interleave and do not overlap.
  bool overlaps(Rows const& other) const {
    if (rows.extent * row_bytes() == 0 || other.rows.extent * other.row_bytes() == 0) return false;
    auto const gap = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(other.data) -
                                               reinterpret_cast<std::uintptr_t>(data));
    return gap >= 0 ? holds_byte(gap) : other.holds_byte(-gap);
  }

 private:
  /// Joins axes that continue the run or each other, and puts the longest first.
  void fuse_axes() {
    for (int pass = 1; pass < max_axes; ++pass) {
      for (Axis& axis : axes) {
        if (axis.stride == run || axis.extent == 0) run *= std::exchange(axis, Axis{}).extent;
        for (Axis& outer : axes) {
          if (axis.extent > 1 && outer.extent > 1 && outer.stride == axis.stride * axis.extent && &outer != &axis) {
            axis.extent *= std::exchange(outer, Axis{}).extent;
          }
        }
        if (axis.extent > axes[0].extent) std::swap(axis, axes[0]);
      }
    }
  }

  bool holds_byte(std::int64_t offset) const {
    for (std::int64_t above = INT64_MAX;;) {
      Axis widest;
      auto const consider = [&](Axis const& axis) {
        if (axis.extent > 1 && axis.stride < above && axis.stride > widest.stride) widest = axis;
      };
      consider(rows);
      std::for_each(std::begin(axes), std::end(axes), consider);
      if (widest.stride == 0) return offset < run;
      offset -= std::min(offset / widest.stride, widest.extent - 1) * widest.stride;
      above = widest.stride;
    }
  }
};

/// Checks the Views that follow `leader` in a call, and that will be reordered with it or by it.
inline void require_matching(std::string_view call, char const* leader_name, Rows const& leader,
                             std::initializer_list<Rows> views) {
  for (Rows const* view = views.begin(); view != views.end(); ++view) {
    auto const number = view - views.begin();
    if (view->rows.extent != leader.rows.extent) {
      fail(call, {"values must be as long as ", leader_name, ", but View ", number, " of the values has ",
                  view->rows.extent, " rows and ", leader_name, " has ", leader.rows.extent});
    }
    if (view->overlaps(leader)) {
      fail(call, {"values must not overlap ", leader_name, ", but View ", number, " of the values does"});
    }
    for (Rows const* other = views.begin(); other != view; ++other) {
      if (!view->overlaps(*other)) continue;
      fail(call, {"values must not overlap each other, but Views ", other - views.begin(), " and ", number, " do"});
    }
  }
}

}  // namespace unfray::detail::sorting
