#include "builder.hpp"
#include <algorithm>
#include <unfray/core/error.hpp>
#include "nest.hpp"

namespace unfray::detail {

Source Builder::reserve(double items) {
  constexpr double beyond_any_memory = 0x1p50;
  if (items > beyond_any_memory) fail(call, {"an intermediate of ", items, " elements is larger than memory"});
  std::int64_t const line = std::max(1, line_bytes / limits.item_bytes);
  std::int64_t const size = ceiling(static_cast<std::int64_t>(items), line) * line;
  std::int64_t first = 0;
  int next = 0;
  for (; next < in_use_.size() && in_use_[next].first - first < size; ++next) first = in_use_[next].last;
  in_use_.push_back({first, first + size});
  std::rotate(in_use_.begin() + next, in_use_.end() - 1, in_use_.end());
  if (static_cast<double>(first) > beyond_any_memory) fail(call, {"the intermediates are larger than memory"});
  schedule.workspace_items = std::max(schedule.workspace_items, first + size);
  return {{Location::workspace, first * limits.item_bytes}, 0, limits.item_bytes};
}

void Builder::release(Source const& source) {
  if (source.location.array != Location::workspace) return;
  int stretch = 0;
  while (in_use_[stretch].first * limits.item_bytes != source.location.byte_offset) ++stretch;
  in_use_.erase(stretch);
}

Factor Builder::temporary(Loops const& loops) {
  Factor factor{reserve(size_of(loops, extents)), loops};
  std::int64_t stride = 1;
  for (int const loop : loops) {
    factor.strides.push_back(stride);
    stride *= extents[loop];
  }
  return factor;
}

void Builder::multiply(Factors factors, Factor const& out, Update update) {
  auto const steps_before = std::ssize(schedule.steps);
  if (std::ssize(factors) < Pass::max_tracks - 1 && add_passes(*this, Nest(extents, factors, out, update))) {
    for (Factor const& factor : factors) release(factor.source);
    return;
  }
  schedule.steps.resize(steps_before);
  if (factors.size() <= 2) fail(call, {"the contraction is too large: one step of it has too many terms to finish"});
  do merge_smallest(factors);
  while (std::ssize(factors) >= Pass::max_tracks - 1);
  multiply(std::move(factors), out, update);
}

/// For a product of more factors than one pass can read: multiplies the smallest into the one that grows least by it.
void Builder::merge_smallest(Factors& factors) {
  auto const take_least = [&](auto const& cost) {
    constexpr std::ptrdiff_t most_compared = 256;
    std::swap(factors.back(),
              *std::min_element(factors.end() - std::min(most_compared, std::ssize(factors)), factors.end(),
                                [&](Factor const& a, Factor const& b) { return cost(a) < cost(b); }));
    Factor least = factors.back();
    factors.pop_back();
    return least;
  };
  Factor const a = take_least([&](Factor const& factor) { return size_of(factor.loops, extents); });
  Factor const b = take_least([&](Factor const& factor) { return size_of(united(factor.loops, a.loops), extents); });
  factors.push_back(temporary(united(b.loops_by_stride(), a.loops)));
  multiply({a, b}, factors.back(), Update::assign);
}

}  // namespace unfray::detail
