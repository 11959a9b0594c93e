#include <algorithm>
#include <numeric>
#include <unfray/contraction/schedule.hpp>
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

/// Lets each factor ride on the smallest other that has all its loops.
std::vector<Bundle> bundle_up(Factors const& factors, Extents const& extents) {
  std::vector<std::pair<double, int>> by_size;
  for (Factor const& factor : factors) by_size.emplace_back(-size_of(factor.loops, extents), by_size.size());
  std::sort(by_size.begin(), by_size.end());
  std::vector<Bundle> bundles;
  std::vector<Loops> hosts(extents.size());  // by loop
  for (auto const& [size, number] : by_size) {
    Factor const& factor = factors[number];
    int host = static_cast<int>(bundles.size()) - 1;
    if (!factor.loops.empty()) {
      host = -1;
      for (int const candidate : hosts[factor.loops[0]]) {
        if (is_within(factor.loops, bundles[candidate].host().loops)) host = candidate;
      }
    }
    if (host < 0) {
      host = static_cast<int>(bundles.size());
      bundles.emplace_back();
      for (int const loop : factor.loops) hosts[loop].push_back(host);
    }
    bundles[host].factors.push_back(factor);
  }
  return bundles;
}

Factors factors_of(Bundle const* first, Bundle const* last) {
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

/// Sums each bundle over the loops that nothing else has. Returns whether any sum is left between bundles.
bool sum_private_loops(Builder& builder, std::vector<Bundle>& bundles, Loops const& kept) {
  Loops holders(builder.extents.size(), 0);
  for (Bundle const& bundle : bundles) {
    for (int const loop : bundle.host().loops) ++holders[loop];
  }
  bool shares_a_sum = false;
  for (Bundle& bundle : bundles) {
    Loops left;
    for (int const loop : bundle.host().loops_by_stride()) {
      if (holders[loop] > 1 || kept.contains(loop)) left.push_back(loop);
    }
    shares_a_sum = shares_a_sum || !is_within(left, kept);
    if (left.size() == bundle.host().loops.size()) continue;
    Factor const sum = builder.temporary(left);
    builder.multiply(std::exchange(bundle.factors, {sum}), sum, Update::assign);
  }
  return shares_a_sum;
}

void contract_pairwise(Builder& builder, std::vector<Bundle> bundles, Factor const& out, Update update) {
  std::vector<Loops> tensors(bundles.size());
  std::transform(bundles.begin(), bundles.end(), tensors.begin(), [](Bundle const& b) { return b.host().loops; });
  std::vector<Merge> const merges = choose_order(tensors, out.loops, builder.extents);
  for (Merge const& merge : merges) {
    Bundle pair[] = {std::move(bundles[merge.a]), std::move(bundles[merge.b])};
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
    bundles.push_back({{target}});
  }
  builder.multiply(bundles.back().factors, out, update);
}

void contract_factors(Builder& builder, Factors factors, Loops const& summed, Factor const& out, Update update) {
  // Planning pairs for fewer terms than this would take longer than adding them all.
  constexpr double few_terms = 256;
  double const terms = size_of(summed, builder.extents) * size_of(out.loops, builder.extents);
  if (factors.size() > 1 && !summed.empty() && terms > few_terms) {
    std::vector<Bundle> bundles = bundle_up(factors, builder.extents);
    bool const is_one_pass = bundles.size() == 1 && is_within(out.loops, bundles[0].host().loops);
    if (!is_one_pass && sum_private_loops(builder, bundles, out.loops)) {
      return contract_pairwise(builder, std::move(bundles), out, update);
    }
    factors = factors_of(bundles.data(), bundles.data() + bundles.size());
  }
  builder.multiply(std::move(factors), out, update);
}

/// The loops that the factors sum. Those that only deltas have are counted into the schedule's repeats.
Loops summed_loops(Product const& product, Schedule& schedule) {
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
      schedule.repeats *= static_cast<double>(product.extents[loop]);
      schedule.wrapped_repeats *= static_cast<std::uint64_t>(product.extents[loop]);
    }
  }
  return summed;
}

void clear_output(Builder const& builder, Operand const& out) {
  Extents lengths;
  Factor whole{{{Place::output}, 0, out.item_bytes}};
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

  Loops summed = summed_loops(product, schedule);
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
