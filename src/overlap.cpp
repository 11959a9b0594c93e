#include <algorithm>
#include <numeric>
#include <string>
#include <unfray/core/error.hpp>
#include <unfray/core/overlap.hpp>

namespace unfray::detail {
namespace {

/// Whether strides, each taken from 0 to `most` times, can add up to a distance.
class StrideSearch {
 public:
  void add(std::int64_t stride, std::int64_t most) {
    if (stride == 0 || most == 0) return;
    for (Addend& addend : addends_) {
      if (addend.stride != stride) continue;
      addend.most += most;
      return;
    }
    addends_.push_back({stride, most, 0, 0});
  }

  void add(Footprint const& array) {
    for (Footprint::Axis const& axis : array.axes) add(axis.stride_bytes, axis.extent - 1);
  }

  /// Also true where the search would take too long to rule it out.
  bool can_reach(std::int64_t distance) {
    std::sort(addends_.begin(), addends_.end(), [](Addend const& a, Addend const& b) { return a.stride < b.stride; });
    std::int64_t reach = 0;
    std::int64_t divisor = 0;
    for (Addend& addend : addends_) {
      addend.reach_below = reach;
      addend.divisor = divisor = std::gcd(divisor, addend.stride);
      reach += addend.stride * addend.most;
    }
    return distance >= 0 && search(addends_.size(), distance);
  }

 private:
  struct Addend {
    std::int64_t stride;
    std::int64_t most;
    std::int64_t reach_below;  // of all lesser strides together
    std::int64_t divisor;      // of this and all lesser strides
  };

  bool search(int count, std::int64_t distance) {
    if (count == 0) return distance == 0;
    if (--budget_ < 0) return true;
    Addend const& addend = addends_[count - 1];
    if (distance % addend.divisor != 0) return false;
    for (std::int64_t times = std::min(addend.most, distance / addend.stride);
         times >= 0 && distance - times * addend.stride <= addend.reach_below; --times) {
      if (search(count - 1, distance - times * addend.stride)) return true;
    }
    return false;
  }

  SmallVector<Addend> addends_;
  int budget_ = 1 << 22;
};

/// From the first byte to the last, or 0 for an empty array.
std::int64_t span_bytes(Footprint const& array) {
  std::int64_t bytes = array.item_bytes;
  for (Footprint::Axis const& axis : array.axes) {
    if (axis.extent == 0) return 0;
    bytes += (axis.extent - 1) * axis.stride_bytes;
  }
  return bytes;
}

}  // namespace

bool share_a_byte(Footprint const& a, Footprint const& b) {
  auto const begin = [](Footprint const& array) { return reinterpret_cast<std::uintptr_t>(array.data); };
  std::uintptr_t const end_of_b = begin(b) + span_bytes(b);
  if (std::max(begin(a), begin(b)) >= std::min(begin(a) + span_bytes(a), end_of_b)) return false;
  // Go forward from a's first byte, and backward from b's last.
  StrideSearch sum;
  sum.add(a);
  sum.add(b);
  sum.add(1, a.item_bytes + b.item_bytes - 2);
  return sum.can_reach(static_cast<std::int64_t>(end_of_b - 1 - begin(a)));
}

/// Two items coincide if some steps along one axis can be undone along those of lesser stride.
bool overlaps_itself(Footprint const& array) {
  if (array.axes.size() == 1) return array.axes[0].extent > 1 && array.axes[0].stride_bytes == 0;
  SmallVector<Footprint::Axis> axes;
  for (Footprint::Axis const& axis : array.axes) {
    if (axis.extent == 0) return false;
    if (axis.extent > 1) axes.push_back(axis);
  }
  std::sort(axes.begin(), axes.end(), [](auto const& a, auto const& b) { return a.stride_bytes < b.stride_bytes; });
  std::int64_t reach = 0;
  for (int count = 0; count < axes.size(); ++count) {
    auto const [extent, stride] = axes[count];
    if (stride <= reach) {
      StrideSearch sum;
      sum.add(stride, extent - 2);
      for (int lesser = 0; lesser < count; ++lesser) sum.add(axes[lesser].stride_bytes, 2 * (axes[lesser].extent - 1));
      if (sum.can_reach(reach - stride)) return true;
    }
    reach += stride * (extent - 1);
  }
  return false;
}

std::pair<CallViews::Entry const*, CallViews::Entry const*> CallViews::find_overlap() const {
  auto const footprint = [&](Entry const& view) {
    return Footprint{view.data, view.item_bytes, {axes_.begin() + view.first_axis, view.rank}};
  };
  for (Entry const& written : views_) {
    if (!written.is_written) continue;
    if (overlaps_itself(footprint(written))) return {&written, &written};
    for (Entry const& other : views_) {
      bool const is_checked_later = other.is_written && &other >= &written;
      if (!is_checked_later && share_a_byte(footprint(written), footprint(other))) return {&written, &other};
    }
  }
  return {};
}

void CallViews::require_apart(std::string_view call) const {
  auto const [written, other] = find_overlap();
  if (written == nullptr) return;
  auto const name = [](Entry const* view) {
    return view->number < 0 ? view->name : "View " + std::to_string(view->number) + " of " + view->name;
  };
  if (written == other) fail(call, {name(written), " must not overlap itself, but its strides do"});
  fail(call, {name(written), " must not overlap ", name(other), ", but they share memory"});
}

}  // namespace unfray::detail
