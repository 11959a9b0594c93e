#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <unfray/core/team/counter.hpp>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/core/team/reduce.hpp>
#include <unfray/core/team/scan.hpp>
#include <unfray/core/team/thread_items.hpp>
#include <unfray/core/vector/lanes.hpp>

// An IntegerSort lives in scratch, and sorts up to `Capacity` unsigned integers from its input() to its output(), by
// counting them into at most `Buckets` buckets. Afterwards the input is free for other use.
namespace unfray::detail {

/// The least and the greatest of some unsigned integers.
template <class Unsigned>
struct MinMax {
  Unsigned low = ~Unsigned{0};
  Unsigned high = 0;

  KOKKOS_FUNCTION Unsigned span() const { return high - low; }
  KOKKOS_FORCEINLINE_FUNCTION void include(Unsigned value) { *this = of(*this, {value, value}); }

  KOKKOS_FORCEINLINE_FUNCTION static MinMax of(MinMax a, MinMax b) {
    return {a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
  }

  template <class Team>
  KOKKOS_FUNCTION MinMax across_team(Team const& team) const {
    return across<MinMax>(team, *this);
  }
};

KOKKOS_INLINE_FUNCTION int significant_bits(std::uint64_t value) {
  return static_cast<int>(Kokkos::Experimental::bit_width_builtin(value));
}

/// The least shift that brings `value` below `limit`, which is 2 or more.
KOKKOS_INLINE_FUNCTION int shift_below(std::uint64_t value, std::uint64_t limit) {
  int const shift = Kokkos::max(significant_bits(value) - significant_bits(limit), 0);
  return (value >> shift) < limit ? shift : shift + 1;
}

/// What an IntegerSort may use, and may as well ignore.
struct SortHints {
  struct Upcoming {
    void const* data = nullptr;
    int item_bytes = 0;
  };

  /// Arrays that the caller will write and read next, to be prefetched: one of each during each of two passes.
  Upcoming writes[2];
  Upcoming reads[2];
  /// Integers that differ only in this many low bits are already in ascending order. Only a lone thread relies on that,
  /// since a wide team's BinScatter may shuffle them.
  int ordered_bits = 0;
};

/// One thread. A counting pass puts each integer within a few places of its own, and a pass without branches settles it
/// there. A crowded bucket is counted again, over its own range.
template <class Unsigned, int Capacity, int Buckets>
class SoloIntegerSort {
 public:
  KOKKOS_FUNCTION Unsigned* input() { return input_; }
  KOKKOS_FUNCTION Unsigned* output() { return padded_output_ + padding; }

  [[gnu::noinline]] KOKKOS_FUNCTION void sort(SoloTeam const& /*team*/, int size, MinMax<Unsigned> range,
                                              SortHints hints) {
    crowded_count_ = 0;
    bool is_exact = true;
    for (Stretch stretch{0, static_cast<Counter>(size)};;) {
      is_exact &= distribute(stretch, range, hints);
      hints = {{}, {}, hints.ordered_bits};
      do {
        if (crowded_count_ == 0) return is_exact ? void() : settle(size);
        stretch = crowded_[--crowded_count_];
      } while (!take_back_unsorted(stretch, range));
    }
  }

 private:
  using Counter = std::uint16_t;
  struct Stretch {
    Counter first;
    Counter size;
  };

  static constexpr int lanes = lane_count<Unsigned>;
  static constexpr int exchanges = lanes > 4 ? 8 : 4;
  static constexpr int line = cache_line_bytes / sizeof(Unsigned);
  /// The integers that one branch-free loop checks for order.
  static constexpr int checked = 64;
  static constexpr int padding = 2 * checked;
  /// A bucket with this many integers is crowded. It is a power of two.
  static constexpr int crowd = 8 * exchanges;
  static_assert(Capacity < 65536);

  /// Moves a stretch from the input to the output, by bucket. Says whether that has sorted it.
  KOKKOS_FUNCTION bool distribute(Stretch stretch, MinMax<Unsigned> range, SortHints const& hints) {
    int const size = stretch.size;
    Unsigned const low = range.low >> hints.ordered_bits << hints.ordered_bits;
    Unsigned const span = range.high - low;
    int const wanted = Kokkos::min((lanes > 4 ? size * 7 / 8 : size * 3) + 2, +Buckets);
    int const shift = Kokkos::max(shift_below(span, wanted), hints.ordered_bits);
    int const buckets = static_cast<int>(span >> shift) + 1;
    Unsigned const* const from = input() + stretch.first;
    Unsigned* const to = output();

    memset(counts_, 0, (buckets + 4) * sizeof(Counter));
    each_item(from, size, hints.writes[0], hints.reads[0], [&](Unsigned item) { ++counts_[(item - low) >> shift]; });
    scan_counts(buckets, stretch.first, shift > hints.ordered_bits);
    each_item(from, size, hints.writes[1], hints.reads[1],
              [&](Unsigned item) { to[counts_[(item - low) >> shift]++] = item; });
    return shift == hints.ordered_bits;
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void each_item(Unsigned const* items, int size, SortHints::Upcoming const writes,
                                                    SortHints::Upcoming const reads, Visit const& each) {
    std::int64_t index = 0;
    for (; index + line <= size; index += line) {
      if (writes.data != nullptr) prefetch<true>(writes.data, index * writes.item_bytes);
      if (reads.data != nullptr) prefetch(reads.data, index * reads.item_bytes);
      UNFRAY_UNROLL(16)
      for (int offset = 0; offset < line; ++offset) each(items[index + offset]);
    }
    for (; index < size; ++index) each(items[index]);
  }

  /// Turns counts into starts, four at a time: a product with `ones` sums the fields below each field.
  KOKKOS_FUNCTION void scan_counts(int buckets, std::uint64_t start, bool note_crowds) {
    constexpr std::uint64_t ones = 0x0001000100010001;
    std::uint64_t const crowd_bits = note_crowds ? ones * (0x10000 - crowd) : 0;
    for (Counter* bucket = counts_; bucket < counts_ + buckets; bucket += 4) {
      std::uint64_t counts = 0;
      for (int field = 0; field < 4; ++field) counts |= std::uint64_t{bucket[field]} << (16 * field);
      std::uint64_t const sums = counts * ones;
      std::uint64_t const starts = sums - counts + start * ones;
      start += sums >> 48;
      if ((counts & crowd_bits) != 0) [[unlikely]] {
        for (int field = 0; field < 4; ++field) {
          auto const size = static_cast<Counter>(counts >> (16 * field));
          if (size >= crowd) crowded_[crowded_count_++] = {static_cast<Counter>(starts >> (16 * field)), size};
        }
      }
      for (int field = 0; field < 4; ++field) bucket[field] = static_cast<Counter>(starts >> (16 * field));
    }
  }

  KOKKOS_FUNCTION bool take_back_unsorted(Stretch stretch, MinMax<Unsigned>& range) {
    Unsigned const* const items = output() + stretch.first;
    if (!has_descent(items + 1, stretch.size - 1)) return false;
    MinMax<Unsigned> found;
    for (int index = 0; index < stretch.size; ++index) found.include(input_[stretch.first + index] = items[index]);
    range = found;
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool has_descent(Unsigned const* items, int size) {
    Unsigned descents = 0;
    for (int index = 0; index < size; ++index) descents |= items[index] < items[index - 1] ? 1 : 0;
    return descents != 0;
  }

  KOKKOS_FUNCTION void settle(int size) {
    Unsigned* const items = output();
    for (int index = -line - exchanges; index < 0; ++index) items[index] = 0;
    for (int index = 0; index < checked; ++index) items[size + index] = ~Unsigned{0};
    // Only a bucket with more integers than there were exchanges can still be out of order. Where those are many, as
    // among floats, more exchanges cost less than insertions.
    int unsorted = 0;
    do {
      exchange_neighbours(items, size);
      unsorted = 0;
      for (int first = 0; first < size; first += checked) unsorted += has_descent(items + first, checked) ? checked : 0;
    } while (unsorted > size / 8);
    for (int first = 0; unsorted > 0 && first < size; first += checked) {
      if (has_descent(items + first, checked)) insert(items + first, checked);
    }
  }

  /// The first stages of an odd-even transposition sort, all in one pass: each lags the one before it by one item.
  KOKKOS_FUNCTION static void exchange_neighbours(Unsigned* items, int size) {
    using Ops = Lanes<Unsigned>;
    using Vector = typename Ops::Vector;
    Vector carried[exchanges] = {};
    for (int first = 0; first < size + exchanges; first += 2 * lanes) {
      Vector const front = Ops::load(items + first);
      Vector const back = Ops::load(items + first + lanes);
      Vector evens = Ops::evens(front, back);
      Vector odds = Ops::odds(front, back);
      UNFRAY_UNROLL(16)
      for (int stage = 0; stage < exchanges; ++stage) {
        Vector const before = Ops::shift_in(carried[stage], odds);
        carried[stage] = odds;
        odds = before < evens ? evens : before;
        evens = before < evens ? before : evens;
      }
      Ops::store(items + first - exchanges, Ops::zip_low(evens, odds));
      Ops::store(items + first - exchanges + lanes, Ops::zip_high(evens, odds));
    }
  }

  /// Inserts each integer among those before it. The zeros before the output stop the search.
  KOKKOS_FUNCTION static void insert(Unsigned* items, int size) {
    for (int index = 0; index < size; ++index) {
      Unsigned const item = items[index];
      int gap = index;
      for (; item < items[gap - 1]; --gap) items[gap] = items[gap - 1];
      items[gap] = item;
    }
  }

  alignas(cache_line_bytes) Unsigned input_[Capacity];
  alignas(cache_line_bytes) Unsigned padded_output_[Capacity + 2 * padding];
  alignas(cache_line_bytes) Counter counts_[Buckets + 4];
  Stretch crowded_[Capacity / crowd];
  int crowded_count_;
};

/// A wide team. Atomics group the integers by bucket, in any order, and each then counts those in its bucket that
/// precede it. Integers that crowd a bucket go through a sorting network instead.
template <class Unsigned, int Capacity, int Buckets>
class WideIntegerSort {
 public:
  KOKKOS_FUNCTION Unsigned* input() { return input_; }
  KOKKOS_FUNCTION Unsigned* output() { return output_; }

  /// Begins and ends with a barrier.
  template <class Team>
  KOKKOS_FUNCTION void sort(Team const& team, int size, MinMax<Unsigned> range, SortHints const& /*hints*/) {
    int const shift = shift_below(range.span(), Kokkos::min(size + 2, +Buckets));
    int const buckets = static_cast<int>(range.span() >> shift) + 1;
    auto const bucket_of = [&](Unsigned item) { return static_cast<int>((item - range.low) >> shift); };

    int crowds = 0;
    clear_table(team, counts_, buckets);
    for (int index = team.rank(); index < size; index += team.size()) {
      output_[index] = input_[index];
      crowds += count_one(team, counts_[bucket_of(input_[index])]) == crowd ? 1 : 0;
    }
    scan_in_place(team, counts_, buckets);
    if (shift > 0 && across<Sum>(team, crowds) > 0) return sort_by_network(team, size);

    for (int index = team.rank(); index < size; index += team.size()) {
      input_[count_one(team, counts_[bucket_of(output_[index])])] = output_[index];
    }
    team.barrier();
    for (int index = team.rank(); index < size; index += team.size()) {
      Unsigned const item = input_[index];
      int const bucket = bucket_of(item);
      // With no shift, the integers in a bucket are equal.
      int const first = shift == 0 ? index : bucket == 0 ? 0 : counts_[bucket - 1];
      int const last = shift == 0 ? index : counts_[bucket];
      int rank = first;
      for (int other = first; other < last; ++other)
        rank += (other < index ? input_[other] <= item : input_[other] < item) ? 1 : 0;
      output_[rank] = item;
    }
    team.barrier();
  }

 private:
  static constexpr int crowd = 64;

  /// A bitonic network whose exchanges all point one way, so that those beyond `size` can be left out.
  template <class Team>
  KOKKOS_FUNCTION void sort_by_network(Team const& team, int size) {
    for (int half = 1; half < size; half *= 2) {
      for (int gap = half; gap > 0; gap /= 2) {
        for (int pair = team.rank();; pair += team.size()) {
          int const low = 2 * pair - (pair & (gap - 1));
          int const high = gap == half ? low ^ (2 * half - 1) : low + gap;
          if (low >= size) break;
          if (high < size && output_[high] < output_[low]) Kokkos::kokkos_swap(output_[low], output_[high]);
        }
        team.barrier();
      }
    }
  }

  Unsigned input_[Capacity];
  Unsigned output_[Capacity];
  int counts_[Buckets];
};

template <int TeamSize, class Unsigned, int Capacity, int Buckets>
using IntegerSort = std::conditional_t<TeamSize == 1, SoloIntegerSort<Unsigned, Capacity, Buckets>,
                                       WideIntegerSort<Unsigned, Capacity, Buckets>>;

}  // namespace unfray::detail
