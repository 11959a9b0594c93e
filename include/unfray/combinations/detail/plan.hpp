#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <memory>
#include <string_view>
#include <unfray/combinations/detail/tuple_set.hpp>
#include <unfray/core/allocation.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/core/overlap.hpp>
#include <unfray/core/tuning/combinations.hpp>
#include <unfray/core/workspace.hpp>
#include <unfray/lists/detail/check.hpp>
#include <unfray/lists/lists.hpp>

// Planning is a reduction that checks the lists, copies their bounds and counts their tuples, and then a scan. Both
// take one stretch of the lists after another, so that the scan finds the counts still in the cache.
namespace unfray::detail::tuples {

template <int Sources>
struct PlanTotals {
  Slots<ListsCheck, Sources> checks;
  Count tuples;
  std::int64_t longest = 0;

  /// The elements of the first source.
  std::int64_t heads() const { return static_cast<std::int64_t>(checks[0].elements); }
  std::int64_t reach() const { return std::ranges::max(checks.items, {}, &ListsCheck::reach).reach; }

  KOKKOS_FUNCTION PlanTotals& operator+=(PlanTotals const& other) {
    for (int source = 0; source < Sources; ++source) checks[source] += other.checks[source];
    tuples += other.tuples;
    longest = Kokkos::max(longest, other.longest);
    return *this;
  }
};

/// Takes several lists in a step, which a CPU checks as vector code. Its offsets count from the step's first list.
template <class Tuning, class Pattern, class... Sources>
struct CountTuples {
  static constexpr int sources = sizeof...(Sources);
  static constexpr int step_lists = Tuning::lists_per_scan_step;
  TupleSet<Pattern> set;
  MixedArray<Sources...> lists;
  std::int64_t first_step = 0;
  /// Lists that are shorter than this have under 2^32 tuples, so their count needs no test for overflow. It is the
  /// product of the lengths, or for one source is looked up in `counts`.
  int small_length = sources == 1 ? 0 : 1 << 32 / std::max(sources, 2);
  std::uint32_t counts[Tuning::max_counted_length] = {};

  CountTuples(TupleSet<Pattern> const& whole, MixedArray<Sources...> const& all) : set(whole), lists(all) {
    // Filling `counts` should cost less than it saves.
    for (; sources == 1 && small_length < std::min<std::int64_t>(set.list_count / 8, Tuning::max_counted_length);
         ++small_length) {
      Count const count = set.pattern.count({small_length});
      if (count.overflowed() || count.value() > UINT32_MAX) break;
      counts[small_length] = static_cast<std::uint32_t>(count.value());
    }
  }

  UNFRAY_INLINE_CALLEES KOKKOS_FUNCTION void operator()(std::int64_t step, PlanTotals<sources>& totals) const {
    Range const range = tile_range(first_step + step, step_lists, set.list_count);
    std::int64_t lengths[sources][step_lists];
    PlanTotals<sources> own;
    for_each_constant(Upto<sources>{}, [&](auto source) {
      copy_bounds<decltype(source)::value>(range, lengths[decltype(source)::value], own);
    });
    // Cheaper than adding Counts: the first sum that is too large has its top bit set.
    std::uint64_t tuples = 0;
    std::uint64_t bits = 0;
    std::int64_t* const offsets = set.tuple_offsets + range.first + 1;
    if (range.first == 0) set.tuple_offsets[0] = 0;
    std::int64_t const size = Kokkos::min<std::int64_t>(range.size(), std::int64_t{step_lists});
    if (own.longest < small_length) {
      UNFRAY_UNROLL(8)
      for (std::int64_t entry = 0; entry < size; ++entry) {
        std::uint64_t count = sources == 1 ? counts[lengths[0][entry]] : lengths[0][entry];
        UNFRAY_UNROLL_SLOTS
        for (int source = 1; source < sources; ++source) count *= lengths[source][entry];
        offsets[entry] = static_cast<std::int64_t>(tuples += count);
      }
    } else {
      for_each_lane_in_turn(0, size, [&](std::int64_t entry) {
        Lengths<Pattern> list;
        UNFRAY_UNROLL_SLOTS
        for (int source = 0; source < sources; ++source) list[source] = lengths[source][entry];
        bits |= tuples += set.pattern.count(list).value();
        offsets[entry] = static_cast<std::int64_t>(tuples);
      });
    }
    own.tuples = Count(bits > int64_max ? bits : tuples);
    totals += own;
  }

 private:
  /// A loop of fixed length becomes vector code even at -O2.
  UNFRAY_LANE_FUNCTION static void for_each_entry(Range range, auto const& body) {
    if (range.size() == step_lists) return run_lanes<step_lists>(0, body);
    for_each_lane_in_turn(0, Kokkos::min<std::int64_t>(range.size(), step_lists - 1), body);
  }

  template <int Source>
  UNFRAY_LANE_FUNCTION void copy_bounds(Range range, std::int64_t* lengths, PlanTotals<sources>& totals) const {
    auto const& own = item<Source>(lists);
    constexpr bool adjacent = ItemOf<Source, decltype(lists)>::adjacent;
    ListsCheck check;
    std::int64_t longest = totals.longest;
    std::int64_t* const offsets = set.element_offsets[Source] + range.first;
    alignas(cache_line_bytes) std::int64_t copies[step_lists];
    for_each_entry(range, [&](std::int64_t entry) {
      std::int64_t const list = range.first + entry;
      lengths[entry] = check.visit(own, list);
      longest = lengths[entry] > longest ? lengths[entry] : longest;
      if constexpr (adjacent) {
        copies[entry] = own.start(list);
      } else {
        offsets[entry + 1] = static_cast<std::int64_t>(check.elements);
        set.list_starts[Source][list] = own.start(list);
      }
    });
    if constexpr (adjacent) {
      constexpr int line_size = cache_line_bytes / sizeof(std::int64_t);
      bool const fills_lines =
          step_lists % line_size == 0 && reinterpret_cast<std::uintptr_t>(offsets) % cache_line_bytes == 0;
      if (fills_lines && range.size() == step_lists && set.list_count >= Tuning::min_streamed_lists) {
        for (int entry = 0; entry + line_size <= step_lists; entry += line_size)
          stream_line(offsets + entry, copies + entry);
      } else {
        for_each_entry(range, [&](std::int64_t entry) { offsets[entry] = copies[entry]; });
      }
      if (range.last == set.list_count) offsets[range.size()] = range.size() > 0 ? own.stop(range.last - 1) : 0;
    } else if (range.first == 0) {
      offsets[0] = 0;
    }
    totals.checks[Source] += check;
    totals.longest = longest;
  }
};

/// Makes offsets that count from the first list of each step count from the first of all, as earlier ones already do.
template <int StepSize>
struct ScanSteps {
  std::int64_t* offsets;
  std::int64_t list_count;
  std::int64_t first_step;

  KOKKOS_FUNCTION void operator()(std::int64_t step, std::int64_t& before, bool is_final) const {
    Range const range = tile_range(first_step + step, StepSize, list_count);
    std::int64_t* const own = offsets + range.first + 1;
    std::int64_t const base = before + offsets[first_step * StepSize];
    before += own[range.size() - 1];
    if (is_final) for_each_lane<StepSize>(range.size(), [&](std::int64_t entry) { own[entry] += base; });
  }
};

/// What the copies and slices of a set share.
template <class Exec, int Sources>
struct PlanMemory {
  /// The arrays of a TupleSet, the tuples' offsets first. Those of a small plan all lie in the first.
  Array<std::int64_t, Exec> arrays[1 + 2 * Sources];
  /// Lent to consumers: the first for what passes between a walk's kernels, and the second for what its caller needs
  /// meanwhile, such as answers that are checked before they are written.
  InstanceBuffers<Exec> workspace{"unfray::combinations::workspace"};
  InstanceBuffers<Exec> unchecked_answers{"unfray::combinations::unchecked_answers"};
};

/// A set of tuples as the host sees it.
template <class Exec, class PatternType, class... Sources>
struct Plan {
  using Pattern = PatternType;
  using Tuning = CombinationsTuning<hardware_of<Exec>>;

  Exec exec;
  TupleSet<Pattern> set;
  /// Kept only so that no output overwrites them.
  MixedArray<Sources...> lists = {};
  PlanTotals<Pattern::sources> totals = {};
  std::shared_ptr<PlanMemory<Exec, Pattern::sources>> memory = {};

  std::int64_t size() const { return set.slice.size(); }
  int n() const { return set.pattern.n; }
  /// Every index, or every position, is less than this.
  std::int64_t index_end() const { return totals.longest; }
  std::int64_t position_end() const { return totals.reach(); }

  void for_each_view(auto const& visit) const {
    visit(memory->arrays[0]);
    for_each_constant(Upto<sizeof...(Sources)>{}, [&](auto source) { visit(item<decltype(source)::value>(lists)); });
  }

  /// After an error it has no lists.
  [[gnu::noinline]] void make(std::string_view call, Exec const& instance, Sources const&... sources) {
    exec = instance;
    set = {set.pattern};
    lists = {{sources}...};
    totals = {};
    if (memory.use_count() != 1 || !are_apart(writes("the plan", memory->arrays[0]), reads("lists", sources...))) {
      memory = std::make_shared<PlanMemory<Exec, Pattern::sources>>();
    }
    TupleSet<Pattern> whole = lay_out(call, {sources.size()...});
    constexpr int step = Tuning::lists_per_scan_step;
    std::int64_t const steps = std::max<std::int64_t>(divide_up(whole.list_count, step), 1);
    std::int64_t const stretch = Tuning::cached_steps_per_thread * concurrency_of(exec);
    CountTuples<Tuning, Pattern, Sources...> count(whole, lists);
    decltype(totals) found;
    for (; count.first_step < steps; count.first_step += stretch) {
      std::int64_t const size = std::min(stretch, steps - count.first_step);
      found += reduce_indices<decltype(totals)>("unfray::combinations::count", exec, size, count);
      require_valid(call, found, whole.list_count, sources...);
      auto const scan = [&](std::int64_t* offsets) {
        scan_indices<std::int64_t>("unfray::combinations::offsets", exec, steps > 1 ? size : 0,
                                   ScanSteps<step>{offsets, whole.list_count, count.first_step});
      };
      scan(whole.tuple_offsets);
      for (int source = 0; source < Pattern::sources; ++source) {
        if (!whole.is_back_to_back(source)) scan(whole.element_offsets[source]);
      }
    }
    whole.slice = {0, found.tuples.value()};
    set = whole;
    totals = found;
  }

 private:
  void require_valid(std::string_view call, PlanTotals<Pattern::sources> const& found, std::int64_t list_count,
                     Sources const&... sources) const {
    int source = 0;
    (found.checks[source++].require_valid(call, exec, sources), ...);
    if (found.tuples.overflowed()) {
      fail(call, {"the count of tuples does not fit 64 bits: n is ", set.pattern.n, " and the longest list has ",
                  found.longest, " elements"});
    }
    if ((Count(found.longest) * Count(list_count)).overflowed()) (check_lists(call, exec, sources), ...);
  }

  TupleSet<Pattern> lay_out(std::string_view call, std::initializer_list<std::int64_t> sizes) {
    std::int64_t const count = *sizes.begin();
    for (std::int64_t const other : sizes) {
      if (other == count) continue;
      fail(call, {"all Lists must hold equally many lists, but the first has ", count, " and another ", other});
    }
    if (count == int64_max) fail(call, {"the offsets of ", count, " lists are larger than memory"});
    constexpr int arrays = (1 + ... + (Sources::adjacent ? 1 : 2));
    bool const is_small = count < Tuning::max_small_plan_offsets / arrays && memory->arrays[1].size() == 0;
    // Each array starts on a cache line.
    std::int64_t const spacing = is_small ? (count / 8 + 1) * 8 : 0;
    int taken = 0;
    auto const take = [&] {
      auto& array = memory->arrays[is_small ? 0 : taken];
      reserve(call, "unfray::combinations::offsets", exec, array, is_small ? arrays * spacing : count + 1);
      return array.data() + spacing * taken++;
    };
    TupleSet<Pattern> whole{set.pattern, count, {0, 0}, take()};
    int source = 0;
    for (bool const adjacent : {Sources::adjacent...}) {
      whole.list_starts[source] = whole.element_offsets[source] = take();
      if (!adjacent) whole.list_starts[source] = take();
      ++source;
    }
    return whole;
  }
};

template <class Pattern, class Out>
struct WriteSliceOffsets {
  TupleSet<Pattern> set;
  Out out;

  KOKKOS_FUNCTION void operator()(std::int64_t list) const { out(list) = list == 0 ? 0 : set.tuples_before(list); }
};

}  // namespace unfray::detail::tuples
