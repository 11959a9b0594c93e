#include "builder.hpp"
#include <algorithm>
#include <unfray/core/error.hpp>
#include "nest.hpp"

namespace unfray::detail {
namespace {

/// For a product of more factors than one pass can read: multiplies the smallest into the one that grows least by it.
void merge_smallest(Builder& builder, Factors& factors) {
  auto const take_least = [&](auto const& cost) {
    constexpr std::ptrdiff_t most_compared = 256;
    std::swap(factors.back(),
              *std::min_element(factors.end() - std::min(most_compared, std::ssize(factors)), factors.end(),
                                [&](Factor const& a, Factor const& b) { return cost(a) < cost(b); }));
    Factor least = factors.back();
    factors.pop_back();
    return least;
  };
  Factor const a = take_least([&](Factor const& factor) { return size_of(factor.loops, builder.extents); });
  Factor const b =
      take_least([&](Factor const& factor) { return size_of(united(factor.loops, a.loops), builder.extents); });
  factors.push_back(builder.temporary(united(b.loops_by_stride(), a.loops)));
  builder.multiply({a, b}, factors.back(), Update::assign);
}

}  // namespace

Source Builder::reserve(double items) {
  if (items > beyond_any_memory) fail(call, {"an intermediate of ", items, " elements is larger than memory"});
  std::int64_t const line = std::max(1, line_bytes / limits.item_bytes);
  temporaries.push_back({ceiling(static_cast<std::int64_t>(items), line) * line});
  return {{Location::workspace, 0, static_cast<int>(temporaries.size()) - 1}, 0, limits.item_bytes};
}

Factor Builder::temporary(Loops const& loops) {
  Factor factor{reserve(size_of(loops, extents)), loops};
  temporaries.back().loops = loops;
  std::int64_t stride = 1;
  for (int const loop : loops) {
    factor.strides.push_back(stride);
    stride *= extents[loop];
  }
  return factor;
}

void Builder::multiply(Factors factors, Factor const& out, Update update, bool is_matrix_product) {
  for (;; merge_smallest(*this, factors)) {
    if (std::ssize(factors) >= Pass::max_arrays - 1) continue;
    Nest nest(extents, factors, out, update);
    nest.is_matrix_product = is_matrix_product;
    if (add_passes(*this, std::move(nest))) return count_flops(factors, out);
    if (factors.size() <= 2) fail(call, {"the contraction is too large: one step of it has too many terms to finish"});
  }
}

void Builder::count_flops(Factors const& factors, Factor const& out) {
  Loops loops = out.loops;
  for (Factor const& factor : factors) loops = united(loops, factor.loops);
  std::ptrdiff_t const for_each_term = std::ssize(factors) - (loops.size() > out.loops.size() ? 0 : 1);
  schedule.flops += size_of(loops, extents) * static_cast<double>(std::max<std::ptrdiff_t>(for_each_term, 0));
}

}  // namespace unfray::detail
