#include <algorithm>
#include <unfray/core/error.hpp>
#include <utility>
#include "steps.hpp"

namespace unfray::detail {
namespace {

void add_equal_slices(Builder& builder, Order const& order, EqualSlices const& slices, bool repeats_all_steps,
                      Factors factors, Factor out, Update update) {
  Schedule& schedule = builder.schedule;
  builder.extents = slices.extents;
  for (Factor& factor : factors) factor = slices.slice_of(factor, schedule);
  out = slices.slice_of(out, schedule);
  OrderWalk walk(builder, order, factors);
  if (!repeats_all_steps) walk.add_unsliced_steps();
  // Adding very many slices one by one would lose digits.
  constexpr std::int64_t most_without_subtotal = 256;
  bool const has_subtotal = slices.per_sum > most_without_subtotal;
  Factor const target = has_subtotal ? builder.temporary(out.loops_by_stride()) : out;
  if (has_subtotal) builder.multiply({}, target, Update::clear);
  std::size_t const first_step = schedule.steps.size();
  double const flops_before = std::exchange(schedule.flops, 0);
  walk.finish(target, has_subtotal ? Update::add : update);
  schedule.flops = flops_before + schedule.flops * static_cast<double>(slices.count);
  std::size_t const flush_step = schedule.steps.size();
  if (has_subtotal) {
    builder.multiply({target}, out, update);
    builder.multiply({}, target, Update::clear);
  }
  std::int64_t const square_root = std::int64_t{1} << log_of(slices.per_sum) / doubling / 2;
  schedule.slices.push_back({first_step, flush_step, schedule.steps.size(), slices.count, slices.per_sum, square_root});
}

/// The loops of the largest temporary from `first` on.
Loops largest_temporary(std::vector<Temporary> const& temporaries, std::size_t first) {
  auto const largest = std::max_element(temporaries.begin() + static_cast<std::ptrdiff_t>(first), temporaries.end(),
                                        [](Temporary const& a, Temporary const& b) { return a.items < b.items; });
  return largest == temporaries.end() ? Loops() : largest->loops;
}

/// How often to narrow further, so that the busiest of the processes that share the slices ends soonest.
int narrowings_for_processes(Slicing slicing, Tree tree, std::int64_t processes) {
  constexpr int most_slices_for_a_process = 16;
  auto const cost = [&] { return tree.cost() + log_of((slicing.count() + processes - 1) / processes); };
  int best = 0;
  Log least = cost();
  for (int done = 1; slicing.count() < most_slices_for_a_process * processes && slicing.narrow({}, tree); ++done) {
    if (cost() + doubling / 8 >= least) continue;
    least = cost();
    best = done;
  }
  return best;
}

}  // namespace

void add_slices(Builder& builder, Order const& order, Slicing const& slicing, Factors const& factors, Factor const& out,
                Update update) {
  if (slicing.count() == 1) return OrderWalk(builder, order, factors).finish(out, update);
  if (!slicing.cuts_only(out.loops)) {
    bool const is_result = update != Update::assign;
    if (update != Update::fill_cleared_result)
      builder.multiply({}, out, is_result ? Update::clear_result : Update::clear);
    update = is_result ? Update::add_result : Update::add;
  }
  Extents const whole = builder.extents;
  for (EqualSlices const& slices : slicing.slices(out.loops))
    add_equal_slices(builder, order, slices, slicing.repeats_all_steps, factors, out, update);
  builder.extents = whole;
}

void fit_workspace(Builder& builder, Order& order, bool may_adapt, std::int64_t max_items,
                   std::function<void(Slicing const&)> const& add_steps) {
  Schedule& schedule = builder.schedule;
  std::size_t const whole_steps = schedule.steps.size();
  std::size_t const whole_temporaries = builder.temporaries.size();
  double const whole_flops = schedule.flops;
  Slicing slicing(builder.extents);
  bool may_narrow_for_processes = builder.limits.processes > 1 && order.tree.has_merges();
  for (;;) {
    Loops loops = order.tree.largest_intermediate().loops;
    if (loops.empty() || size_of(loops, slicing.blocks()) <= static_cast<double>(max_items)) {
      if (std::exchange(may_narrow_for_processes, false)) {
        for (int left = narrowings_for_processes(slicing, order.tree, builder.limits.processes); left > 0; --left) {
          slicing.narrow({}, order.tree);
        }
      }
      // What all slices have in common is computed once, unless there is no room to keep it.
      for (bool const repeats_all_steps : {false, true}) {
        if (repeats_all_steps && slicing.count() == 1) break;
        slicing.repeats_all_steps = repeats_all_steps;
        add_steps(slicing);
        if (place_temporaries(schedule, builder.temporaries, builder.limits.item_bytes, max_items)) return;
        loops = largest_temporary(builder.temporaries, whole_temporaries);
        builder.temporaries.resize(whole_temporaries);
        schedule.steps.resize(whole_steps);
        schedule.slices.clear();
        schedule.moves.clear();
        schedule.flops = whole_flops;
      }
    }
    // No slicing shrinks a tensor by more than the count of its slices.
    Log const excess = order.tree.largest_intermediate().size - log_of(max_items + 1);
    if (excess + log_of(slicing.count()) > log_of(Slicing::max_slices) || !slicing.narrow(loops, order.tree)) {
      fail(builder.call,
           {"the contraction is larger than memory: max_workspace_bytes is ", max_items * builder.limits.item_bytes,
            ", and no way to fit it in up to ", Slicing::max_slices, " slices was found"});
    }
    if (may_adapt && order.tree.has_merges()) adapt_order(order.tree, log_of(slicing.count()));
  }
}

}  // namespace unfray::detail
