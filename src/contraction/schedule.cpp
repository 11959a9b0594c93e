#include <algorithm>
#include <cmath>
#include <optional>
#include <unfray/contraction/detail/schedule.hpp>
#include <unfray/core/error.hpp>
#include <utility>
#include "nest.hpp"
#include "order_steps.hpp"
#include "slicing.hpp"

// Plans a whole call: its order, the slices that make it fit, and what must happen to the output around them.
namespace unfray::detail {
namespace {

/// The loops that the factors sum. Those that only deltas have are counted into `repeats`, and are left one step.
Loops summed_loops(Product& product, Repeats& repeats) {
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
      double const grown = repeats.mantissa * static_cast<double>(product.extents[loop]);
      repeats = {std::ldexp(grown, -std::ilogb(grown)), repeats.exponent + std::ilogb(grown),
                 repeats.wrapped * static_cast<std::uint64_t>(product.extents[loop])};
      product.extents[loop] = 1;
    }
  }
  return summed;
}

/// Large repeats could overflow by themselves, and the factors that make up for them underflow. So they and the scalar
/// factors are multiplied with an exponent of any size, and each other factor takes an equal share of that exponent.
Factors share_repeats(Builder& builder, Factors const& factors) {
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
  Builder(builder.call, builder.limits, lengths, builder.schedule).multiply({}, whole, Update::clear_result);
}

void add_equal_slices(Builder& builder, Order const& order, EqualSlices const& slices, Factors factors, Factor out,
                      Update update) {
  Schedule& schedule = builder.schedule;
  builder.extents = slices.extents;
  for (Factor& factor : factors) factor = slices.part_of(factor, schedule);
  out = slices.part_of(out, schedule);
  // Adding very many slices one by one would lose digits.
  constexpr std::int64_t longest_plain_sum = 256;
  bool const has_subtotal = slices.group > longest_plain_sum;
  Factor const target = has_subtotal ? builder.temporary(out.loops_by_stride()) : out;
  if (has_subtotal) builder.multiply({}, target, Update::clear);
  std::size_t const first_step = schedule.steps.size();
  schedule.flops += static_cast<double>(slices.count) *
                    add_ordered_steps(builder, order, factors, target, has_subtotal ? Update::add : update);
  std::size_t const flush_step = schedule.steps.size();
  if (has_subtotal) {
    builder.multiply({target}, out, update);
    builder.multiply({}, target, Update::clear);
  }
  std::int64_t const batch = std::int64_t{1} << log_of(slices.group) / doubling / 2;
  schedule.slices.push_back({first_step, flush_step, schedule.steps.size(), slices.count, slices.group, batch});
}

/// Adds the steps of all slices, after one that clears `out` if several of them add to one element.
void add_slices(Builder& builder, Order const& order, Slicing const& slicing, Factors const& factors, Factor const& out,
                Update update) {
  if (slicing.count() == 1) {
    builder.schedule.flops += add_ordered_steps(builder, order, factors, out, update);
    return;
  }
  if (!slicing.cuts_only(out.loops)) {
    bool const is_result = update != Update::assign;
    if (update != Update::fill_cleared_result)
      builder.multiply({}, out, is_result ? Update::clear_result : Update::clear);
    update = is_result ? Update::add_result : Update::add;
  }
  Extents const whole = builder.extents;
  for (EqualSlices const& slices : slicing.slices(out.loops))
    add_equal_slices(builder, order, slices, factors, out, update);
  builder.extents = whole;
}

/// Adds the steps that write the output.
void add_result(Builder& builder, Product const& product, Operand const& out, Order const& order,
                Slicing const& slicing, bool sums) {
  if (product.zero_block > 0 && !sums && order.groups.empty()) {
    Nest nest(product.extents, product.factors, product.out, Update::assign_result);
    if (add_spread_passes(builder, std::move(nest), product.zero_block)) {
      builder.schedule.flops += flops_of(product.factors, product.out.loops, product.extents);
      return;
    }
  }
  if (!product.covers_out) clear_output(builder, out);
  add_slices(builder, order, slicing, product.factors, product.out,
             product.covers_out ? Update::assign_result : Update::fill_cleared_result);
}

/// The loops of the largest temporary from `first` on.
Loops largest_temporary(std::vector<Temporary> const& temporaries, std::size_t first) {
  auto const largest = std::max_element(temporaries.begin() + static_cast<std::ptrdiff_t>(first), temporaries.end(),
                                        [](Temporary const& a, Temporary const& b) { return a.items < b.items; });
  return largest == temporaries.end() ? Loops() : largest->loops;
}

}  // namespace

Schedule make_schedule(std::string_view call, Network const& network, Operands const& operands, Operand const& out,
                       Limits const& limits, PlanOptions const& options, Overlap overlap) {
  if (options.max_workspace_bytes.value_or(0) < 0) {
    fail(call, {"max_workspace_bytes must not be negative, but is ", options.max_workspace_bytes.value_or(0)});
  }
  Joins const given = joins_of(call, options.path, static_cast<int>(operands.size()));
  Product product = make_product(call, network, operands, out);
  Schedule schedule;
  if (storage_span(out.layout.legs) == 0) return schedule;
  Builder builder(call, limits, product.extents, schedule);
  if (product.is_zero) {
    clear_output(builder, out);
    return schedule;
  }

  Loops const summed = summed_loops(product, schedule.repeats);
  constexpr int large_exponent = 20;
  if (schedule.repeats.exponent >= large_exponent) product.factors = share_repeats(builder, product.factors);
  // Otherwise some element of the output is written twice, and must not be read in between.
  bool const writes_once = product.covers_out && summed.empty();
  schedule.allowed_overlap = writes_once ? Overlap::element_for_element : Overlap::none;
  std::optional<Product> buffered;
  if (overlap > schedule.allowed_overlap) {
    schedule.allowed_overlap = Overlap::any;
    buffered = product;
    buffered->factors = {builder.temporary(product.out.loops_by_stride())};
  }

  // Slices do not shrink what has been reserved so far, so the default limit is on top of it.
  std::size_t const whole_steps = schedule.steps.size();
  std::size_t const whole_temporaries = builder.temporaries.size();
  std::int64_t max_items = options.max_workspace_bytes.value_or(limits.memory_bytes / 4) / limits.item_bytes;
  for (Temporary const& whole : builder.temporaries) max_items += options.max_workspace_bytes ? 0 : whole.items;
  max_items = std::min(max_items, beyond_any_memory);

  Order order = choose_order(product, summed, given);
  Slicing slicing(product.extents);
  auto const narrow = [&](Loops const& loops) {
    // No slicing shrinks a tensor by more than the count of its slices.
    bool const is_hopeless = order.tree.largest_intermediate().size + log_of(slicing.count()) >
                             log_of(max_items + 1) + log_of(Slicing::max_slices);
    if (is_hopeless || !slicing.narrow(loops, order.tree)) {
      fail(call, {"the contraction is larger than memory: max_workspace_bytes is ", max_items * limits.item_bytes,
                  ", and no way to fit it in up to ", Slicing::max_slices, " slices was found"});
    }
    if (given.empty() && order.has_merges()) adapt_order(order.tree, log_of(slicing.count()));
  };
  for (;;) {
    Loops const& largest = order.tree.largest_intermediate().loops;
    if (!largest.empty() && size_of(largest, slicing.blocks()) > static_cast<double>(max_items)) {
      narrow(largest);
      continue;
    }
    if (buffered) add_slices(builder, order, slicing, product.factors, buffered->factors[0], Update::assign);
    buffered ? add_result(builder, *buffered, out, {}, Slicing(product.extents), false)
             : add_result(builder, product, out, order, slicing, !summed.empty());
    if (place_temporaries(schedule, builder.temporaries, limits.item_bytes, max_items)) break;
    narrow(largest_temporary(builder.temporaries, whole_temporaries));
    builder.temporaries.resize(whole_temporaries);
    schedule.steps.resize(whole_steps);
    schedule.slices.clear();
    schedule.moves.clear();
    schedule.flops = 0;
  }
  schedule.joins = joins_of(order, product.factors);
  return schedule;
}

}  // namespace unfray::detail
