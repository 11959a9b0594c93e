#include <algorithm>
#include <cmath>
#include <unfray/contraction/detail/schedule.hpp>
#include <utility>
#include "builder.hpp"
#include "gemm_steps.hpp"
#include "nest.hpp"
#include "order.hpp"

// Decides which factors meet in which step.
namespace unfray::detail {
namespace {

bool is_within(Loops const& loops, Loops const& others) {
  return std::all_of(loops.begin(), loops.end(), [&](int loop) { return others.contains(loop); });
}

/// Puts each factor in the group of the smallest other that has all its loops.
std::vector<FactorGroup> group_factors(Factors const& factors, Extents const& extents) {
  std::vector<std::pair<double, int>> by_size;
  for (Factor const& factor : factors) by_size.emplace_back(-size_of(factor.loops, extents), by_size.size());
  std::sort(by_size.begin(), by_size.end());
  std::vector<FactorGroup> groups;
  std::vector<Loops> hosts(extents.size());  // by loop
  for (auto const& [size, number] : by_size) {
    Factor const& factor = factors[number];
    int host = static_cast<int>(groups.size()) - 1;
    if (!factor.loops.empty()) {
      host = -1;
      for (int const candidate : hosts[factor.loops[0]]) {
        if (is_within(factor.loops, groups[candidate].host().loops)) host = candidate;
      }
    }
    if (host < 0) {
      host = static_cast<int>(groups.size());
      groups.emplace_back();
      for (int const loop : factor.loops) hosts[loop].push_back(host);
    }
    groups[host].factors.push_back(factor);
  }
  return groups;
}

Factors factors_of(FactorGroup const* first, FactorGroup const* last) {
  Factors factors;
  for (; first != last; ++first) factors.insert(factors.end(), first->factors.begin(), first->factors.end());
  return factors;
}

/// Those of `order` that are among `loops`.
Loops in_order(Loops const& order, Loops const& loops) {
  Loops found;
  for (int const loop : order) {
    if (loops.contains(loop)) found.push_back(loop);
  }
  return found;
}

/// Sums each group over the loops that nothing else has. Returns whether any sum is left between groups.
bool sum_private_loops(Builder& builder, std::vector<FactorGroup>& groups, Loops const& kept) {
  Loops holders(builder.extents.size(), 0);
  for (FactorGroup const& group : groups) {
    for (int const loop : group.host().loops) ++holders[loop];
  }
  bool shares_a_sum = false;
  for (FactorGroup& group : groups) {
    Loops left;
    for (int const loop : group.host().loops_by_stride()) {
      if (holders[loop] > 1 || kept.contains(loop)) left.push_back(loop);
    }
    shares_a_sum = shares_a_sum || !is_within(left, kept);
    if (left.size() == group.host().loops.size()) continue;
    Factor const sum = builder.temporary(left);
    builder.multiply(std::exchange(group.factors, {sum}), sum, Update::assign);
  }
  return shares_a_sum;
}

void contract_pairwise(Builder& builder, std::vector<FactorGroup> groups, Factor const& out, Update update) {
  std::vector<Loops> tensors(groups.size());
  std::transform(groups.begin(), groups.end(), tensors.begin(), [](FactorGroup const& b) { return b.host().loops; });
  std::vector<Merge> const merges = choose_order(tensors, out.loops, builder.extents);
  for (Merge const& merge : merges) {
    FactorGroup pair[] = {std::move(groups[merge.a]), std::move(groups[merge.b])};
    if (size_of(pair[0].host().loops, builder.extents) < size_of(pair[1].host().loops, builder.extents)) {
      std::swap(pair[0], pair[1]);
    }
    MatrixProduct matrices(builder, pair[0], pair[1], merge.result);
    // gemm cannot spread a product along a loop that only the output has.
    bool const is_last = &merge == &merges.back() && merge.result.size() == out.loops.size();
    Loops const order = matrices.has_kernel()
                            ? matrices.result_order()
                            : united(pair[0].host().loops_by_stride(), pair[1].host().loops_by_stride());
    Factor const target = is_last ? out : builder.temporary(in_order(order, merge.result));
    if (matrices.has_kernel()) {
      matrices.add_steps(target, is_last ? update : Update::assign);
    } else {
      builder.multiply(factors_of(pair, pair + 2), target, is_last ? update : Update::assign);
    }
    if (is_last) return;
    groups.push_back({{target}});
  }
  builder.multiply(groups.back().factors, out, update);
}

void contract_factors(Builder& builder, Factors factors, Loops const& summed, Factor const& out, Update update) {
  // Planning pairs for fewer terms than this would take longer than adding them all.
  constexpr double few_terms = 256;
  double const terms = size_of(summed, builder.extents) * size_of(out.loops, builder.extents);
  if (factors.size() > 1 && !summed.empty() && terms > few_terms) {
    std::vector<FactorGroup> groups = group_factors(factors, builder.extents);
    bool const is_one_pass = groups.size() == 1 && is_within(out.loops, groups[0].host().loops);
    if (!is_one_pass && sum_private_loops(builder, groups, out.loops)) {
      return contract_pairwise(builder, std::move(groups), out, update);
    }
    factors = factors_of(groups.data(), groups.data() + groups.size());
  }
  builder.multiply(std::move(factors), out, update);
}

/// The loops that the factors sum. Those that only deltas have are counted into `repeats`.
Loops summed_loops(Product const& product, Repeats& repeats) {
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
    }
  }
  return summed;
}

/// Large repeats could overflow by themselves, and the factors that make up for them underflow. So they and the scalar
/// factors are multiplied with an exponent of any size, and each other factor takes an equal share of that exponent.
Factors share_repeats(Builder& builder, Factors const& factors) {
  Source rest = builder.reserve(ScalarFactor::product_bytes / static_cast<double>(builder.limits.item_bytes));
  rest.location.array = Location::kept_workspace;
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

}  // namespace

Schedule make_schedule(std::string_view call, Network const& network, Operands const& operands, Operand const& out,
                       bool in_place, Limits const& limits) {
  Product product = make_product(call, network, operands, out);
  Schedule schedule;
  schedule.works_in_place = true;
  if (storage_span(out.layout.legs) == 0) return schedule;
  Builder builder(call, limits, product.extents, schedule);
  if (product.is_zero) {
    clear_output(builder, out);
    return schedule;
  }

  Loops summed = summed_loops(product, schedule.repeats);
  constexpr int large_exponent = 20;
  if (schedule.repeats.exponent >= large_exponent) product.factors = share_repeats(builder, product.factors);
  // Otherwise some element of the output is written twice, and must not be read in between.
  bool const writes_once = product.covers_out && summed.empty();
  schedule.works_in_place = writes_once || in_place;
  if (in_place && !writes_once) {
    Factor const result = builder.temporary(product.out.loops_by_stride());
    contract_factors(builder, std::exchange(product.factors, {result}), std::exchange(summed, {}), result,
                     Update::assign);
  }
  if (product.zero_block > 0 && summed.empty()) {
    Nest nest(product.extents, product.factors, product.out, Update::assign_result);
    if (add_spread_passes(builder, std::move(nest), product.zero_block)) return schedule;
  }
  if (!product.covers_out) clear_output(builder, out);
  contract_factors(builder, std::move(product.factors), summed, product.out,
                   product.covers_out ? Update::assign_result : Update::fill_cleared_result);
  return schedule;
}

}  // namespace unfray::detail
