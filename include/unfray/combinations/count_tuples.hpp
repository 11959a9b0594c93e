#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <unfray/combinations/tuple_set.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/core/tuning/combinations.hpp>
#include <unfray/core/vector/lanes.hpp>
#include <unfray/lists/detail/check.hpp>

// The one scan that checks the lists, and writes where each one's tuples start and the total after the last.
namespace unfray::detail::tuples {

/// What it learns.
template <int Sources>
struct Survey {
  Slots<ListsCheck, Sources> checks;
  Count tuples;
  Count first_elements;
  std::int64_t longest = 0;

  std::int64_t reach() const { return std::ranges::max(checks.items, {}, &ListsCheck::reach).reach; }

  KOKKOS_FUNCTION Survey& operator+=(Survey const& other) {
    for (int source = 0; source < Sources; ++source) checks[source] += other.checks[source];
    tuples += other.tuples;
    first_elements += other.first_elements;
    longest = Kokkos::max(longest, other.longest);
    return *this;
  }
};

template <class Set>
UNFRAY_LANE_FUNCTION void write_entry(Set const& set, std::int64_t entry, std::int64_t tuples,
                                      [[maybe_unused]] std::int64_t elements) {
  set.offsets(entry) = tuples;
  if constexpr (!Set::first_is_adjacent) set.element_offsets(entry) = elements;
}

/// Takes one entry of the offsets, and the list after it.
template <class Set>
struct ScanTupleCounts {
  Set set;

  UNFRAY_LANE_FUNCTION void operator()(std::int64_t list, Survey<Set::sources>& before, bool is_final) const {
    scan(set, list, before, is_final);
  }

  UNFRAY_LANE_FUNCTION static void scan(Set const& set, std::int64_t list, Survey<Set::sources>& before,
                                        bool is_final) {
    if (is_final) write_entry(set, list, before.tuples.value(), before.first_elements.value());
    if (list == item<0>(set.lists).size()) return;
    Lengths<typename Set::Pattern> lengths{};
    for_each_constant(Upto<Set::sources>{}, [&](auto source) {
      constexpr int number = decltype(source)::value;
      lengths[number] = before.checks[number].visit(item<number>(set.lists), list);
      before.longest = Kokkos::max(before.longest, lengths[number]);
    });
    before.tuples += set.pattern.count(lengths);
    before.first_elements += Count(lengths[0]);
  }
};

/// A lone thread takes a block of entries. If its lists are valid and short, as vector code can tell, their counts come
/// from a table and cannot overflow.
template <class Tuning, class Set>
class ScanCountBlocks {
 public:
  static constexpr int block_size = Tuning::lists_per_counted_block;

  ScanCountBlocks(Set const& set, std::int64_t lists) : set_(set), lists_(lists) {
    // The table should cost less than it saves.
    for (std::int64_t const most = std::min<std::int64_t>(lists / 8, table_size); tabled_ < most; ++tabled_) {
      Lengths<typename Set::Pattern> lengths;
      std::ranges::fill(lengths.items, tabled_);
      Count const count = set.pattern.count(lengths);
      if ((count * Count(block_size)).overflowed()) break;
      counts_[tabled_] = count.value();
    }
  }

  UNFRAY_INLINE_CALLEES [[gnu::noinline]] void operator()(std::int64_t block, Survey<Set::sources>& before,
                                                          bool is_final) const {
    Range const entries = tile_range(block, block_size, lists_ + 1);
    if (entries.first + block_size <= lists_ && scan_short_lists(entries.first, before, is_final)) return;
    auto own = before;
    for (std::int64_t list = entries.first; list < entries.last; ++list)
      ScanTupleCounts<Set>::scan(set_, list, own, is_final);
    before = own;
  }

 private:
  static constexpr int sources = Set::sources;
  static constexpr int table_size = Tuning::max_counted_length;

  bool scan_short_lists(std::int64_t first, Survey<sources>& before, bool is_final) const {
    Survey<sources> block;
    std::uint64_t lengths[sources][block_size];
    std::uint64_t longest = 0;
    std::int64_t signs = 0;
    for_each_constant(Upto<sources>{}, [&](auto source) {
      constexpr int number = decltype(source)::value;
      auto const& lists = item<number>(set_.lists);
      std::int64_t reach = 0;
      for (Lane lane = 0; lane < block_size; ++lane) {
        std::int64_t const start = lists.start(first + lane);
        std::int64_t const stop = lists.stop(first + lane);
        std::uint64_t const length = static_cast<std::uint64_t>(stop) - static_cast<std::uint64_t>(start);
        signs |= start | stop;
        longest = length > longest ? length : longest;
        std::int64_t const end = stop & (static_cast<std::int64_t>(0 - length) >> 63);
        reach = end > reach ? end : reach;
        lengths[number][lane] = length;
      }
      block.checks[number].reach = reach;
    });
    if (signs < 0 || longest >= static_cast<std::uint64_t>(tabled_)) return false;

    // Sums without a sign may wrap, which they do only after an overflow that the survey reports.
    auto const tuples_before = static_cast<std::uint64_t>(before.tuples.value());
    auto const elements_before = static_cast<std::uint64_t>(before.first_elements.value());
    std::uint64_t tuples = tuples_before;
    std::uint64_t elements = elements_before;
    UNFRAY_UNROLL(4)
    for (Lane lane = 0; lane < block_size; ++lane) {
      if (is_final)
        write_entry(set_, first + lane, static_cast<std::int64_t>(tuples), static_cast<std::int64_t>(elements));
      std::uint64_t count = sources == 1 ? counts_[lengths[0][lane]] : lengths[0][lane];
      for (int source = 1; source < sources; ++source) count *= lengths[source][lane];
      tuples += count;
      elements += lengths[0][lane];
    }
    block.tuples = Count(tuples - tuples_before);
    block.first_elements = Count(elements - elements_before);
    block.longest = static_cast<std::int64_t>(longest);
    before += block;
    return true;
  }

  Set const& set_;
  std::int64_t lists_;
  std::int64_t tabled_ = 0;
  std::uint64_t counts_[table_size];
};

template <class Exec, class Set>
Survey<Set::sources> count_tuples(Exec const& exec, Set const& set, std::int64_t lists) {
  using Tuning = CombinationsTuning<hardware_of<Exec>>;
  constexpr char const* label = "unfray::combinations::count";
  if constexpr (Tuning::team_size == 1) {
    using Scan = ScanCountBlocks<Tuning, Set>;
    return scan_indices<Survey<Set::sources>>(label, exec, lists / Scan::block_size + 1, Scan(set, lists));
  } else {
    return scan_indices<Survey<Set::sources>>(label, exec, lists + 1, ScanTupleCounts<Set>{set});
  }
}

}  // namespace unfray::detail::tuples
