#include <algorithm>
#include <cmath>
#include <optional>
#include <unfray/contraction/detail/schedule.hpp>
#include <unfray/core/error.hpp>
#include <utility>
#include "nest.hpp"
#include "steps.hpp"

// Plans a whole call: its order, the slices that make it fit, and what must happen to the output around them.
namespace unfray::detail {
namespace {

/// The loops that the factors sum. Those that only deltas have are counted into `closed_loops`, and are left one step.
Loops summed_loops(Product& product, ClosedLoops& closed_loops) {
  Loops is_read(product.extents.size(), 0);
  for (Factor const& factor : product.factors) {
    for (int const loop : factor.loops) is_read[loop] = 1;
  }
  Loops summed;
  for (int loop = 0; loop < is_read.size(); ++loop) {
    if (product.out.loops.contains(loop)) continue;
    if (is_read[loop] != 0) {
      summed.push_back(loop);
    } else {
      double const grown = closed_loops.mantissa * static_cast<double>(product.extents[loop]);
      closed_loops = {std::ldexp(grown, -std::ilogb(grown)), closed_loops.exponent + std::ilogb(grown),
                      closed_loops.wrapped * static_cast<std::uint64_t>(product.extents[loop])};
      product.extents[loop] = 1;
    }
  }
  return summed;
}

/// Many closed loops could overflow by themselves, and the factors that make up for them underflow. So they and the
/// scalar factors are multiplied with an exponent of any size, and each other factor takes an equal share of that
/// exponent.
Factors share_closed_loops(Builder& builder, Factors const& factors) {
  Source rest = builder.reserve(ScalarFactor::product_bytes / static_cast<double>(builder.limits.item_bytes));
  Source share = rest;
  share.location.byte_offset += share.item_bytes;
  auto const multiply_scalar = [&](Source const& source) {
    Step& step = builder.schedule.steps.emplace_back();
    step.kernel = Step::Kernel::scalar;
    step.locations = {rest.location, source.location};
    step.scalar = {source.type, source.conjugated};
  };
  multiply_scalar({{Location::scratch}});
  for (Factor const& factor : factors) {
    if (factor.loops.empty()) multiply_scalar(factor.source);
  }
  Factors scaled;
  for (Factor const& factor : factors) {
    if (factor.loops.empty()) continue;
    scaled.push_back(builder.temporary(factor.loops_by_stride()));
    scaled.back().operand = factor.operand;
    builder.multiply({factor, {share}}, scaled.back(), Update::assign);
  }
  builder.schedule.shares = static_cast<int>(scaled.size());
  scaled.push_back({rest});
  return scaled;
}

void clear_output(Builder const& builder, Operand const& out) {
  Extents lengths;
  Factor whole{{{Location::output}, 0, out.item_bytes}};
  for (Leg const& leg : out.layout.legs) {
    if (leg.length > 1) whole.add_stride(lengths.size(), leg.stride);
    lengths.push_back(leg.length);
  }
  Builder{builder.call, builder.limits, lengths, builder.schedule}.multiply({}, whole, Update::clear_result);
}

/// Adds the steps that write the output.
void add_result(Builder& builder, Product const& product, Operand const& out, Order const& order,
                Slicing const& slicing, bool sums) {
  if (product.zero_block > 0 && !sums && order.leaves.empty()) {
    Nest nest(product.extents, product.factors, product.out, Update::assign_result);
    if (add_passes_with_zeros(builder, std::move(nest), product.zero_block)) {
      return builder.count_flops(product.factors, product.out);
    }
  }
  if (!product.covers_out) clear_output(builder, out);
  add_slices(builder, order, slicing, product.factors, product.out,
             product.covers_out ? Update::assign_result : Update::fill_cleared_result);
}

/// Slices do not shrink what has been reserved so far, so the default limit is on top of that.
std::int64_t workspace_limit(Builder const& builder, PlanOptions const& options) {
  std::int64_t const item_bytes = builder.limits.item_bytes;
  std::int64_t reserved = 0;
  for (Temporary const& whole : builder.temporaries) reserved = std::min(reserved + whole.items, beyond_any_memory);
  if (options.max_workspace_bytes) return std::min(*options.max_workspace_bytes / item_bytes, beyond_any_memory);
  return std::min(builder.limits.memory_bytes / 4 / item_bytes + reserved, beyond_any_memory);
}

}  // namespace

Schedule make_schedule(std::string_view call, Network const& network, Operands const& operands, Operand const& out,
                       Limits const& limits, PlanOptions const& options, Overlap overlap) {
  if (options.max_workspace_bytes.value_or(0) < 0) {
    fail(call, {"max_workspace_bytes must not be negative, but is ", options.max_workspace_bytes.value_or(0)});
  }
  Merges const given = merges_of(call, options.path, static_cast<int>(operands.size()));
  Product product = make_product(call, network, operands, out);
  Schedule schedule;
  if (storage_span(out.layout.legs) == 0) return schedule;
  Builder builder{call, limits, product.extents, schedule};
  if (product.is_zero) {
    clear_output(builder, out);
    return schedule;
  }

  Loops const summed = summed_loops(product, schedule.closed_loops);
  constexpr int large_exponent = 20;
  if (schedule.closed_loops.exponent >= large_exponent) product.factors = share_closed_loops(builder, product.factors);
  // Otherwise some element of the output is written twice, and must not be read in between.
  bool const writes_once = product.covers_out && summed.empty();
  schedule.allowed_overlap = writes_once ? Overlap::element_for_element : Overlap::none;
  std::optional<Product> buffered;
  if (overlap > schedule.allowed_overlap) {
    schedule.allowed_overlap = Overlap::any;
    buffered = product;
    buffered->factors = {builder.temporary(product.out.loops_by_stride())};
  }

  std::int64_t const max_items = workspace_limit(builder, options);
  if (buffered && builder.temporaries.back().items > max_items) {
    fail(call, {"out overlaps an operand, so the workspace must hold the result's ",
                builder.temporaries.back().items * limits.item_bytes, " bytes, but max_workspace_bytes is ",
                max_items * limits.item_bytes});
  }

  Order order = choose_order(product, summed, given);
  auto const add_steps = [&](Slicing const& slicing) {
    if (!buffered) return add_result(builder, product, out, order, slicing, !summed.empty());
    add_slices(builder, order, slicing, product.factors, buffered->factors[0], Update::assign);
    add_result(builder, *buffered, out, {}, Slicing(product.extents), false);
  };
  fit_workspace(builder, order, given.empty(), max_items, std::cref(add_steps));
  schedule.merges = merges_of(order, product.factors);
  return schedule;
}

}  // namespace unfray::detail
