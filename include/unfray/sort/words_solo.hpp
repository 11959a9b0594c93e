#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/core/team/team.hpp>
#include <unfray/core/vector/lanes.hpp>
#include <unfray/sort/codec.hpp>

namespace unfray::detail::sorting {

/// What a word sort may use, and may as well ignore.
struct Hints {
  struct Stream {
    void const* data = nullptr;
    int item_bytes = 0;
  };

  /// Memory that will be written and read next, and can be fetched meanwhile: one of each in each pass over the words.
  Stream writes[2];
  Stream reads[2];
  /// Words that differ only in this many low bits come in ascending order.
  int ordered_bits = 0;
};

/// One thread sorts unsigned words in its cache. A counting pass puts each word within a few places of its own, and
/// a pass without branches settles it there. A crowded slot is counted again, over its own range.
template <class Word, class Tuning>
class SoloWordSort {
 public:
  /// Write the words here. After `sort` it is free for other use.
  KOKKOS_FUNCTION Word* input() { return input_; }
  KOKKOS_FUNCTION Word* output() { return padded_output_ + padding; }

  [[gnu::noinline]] KOKKOS_FUNCTION void sort(SoloTeam const& /*team*/, int size, Bounds<Word> bounds, Hints hints) {
    crowded_count_ = 0;
    bool is_exact = true;
    for (Run run{0, static_cast<Count>(size)};;) {
      is_exact &= spread(run, bounds, hints);
      hints = {{}, {}, hints.ordered_bits};
      do {
        if (crowded_count_ == 0) return is_exact ? void() : settle(size);
        run = crowded_[--crowded_count_];
      } while (!take_back_unsorted(run, bounds));
    }
  }

 private:
  using Count = std::uint16_t;
  struct Run {
    Count first;
    Count size;
  };

  static constexpr int lanes = lane_count<Word>;
  static constexpr int exchanges = lanes > 4 ? 8 : 4;
  static constexpr int line = cache_line_bytes / sizeof(Word);
  static constexpr int block = 64;
  static constexpr int padding = 2 * block;
  static_assert(Tuning::tile < 65536);

  /// Moves a run from the input to the output, by slot. Says whether that has sorted it.
  KOKKOS_FUNCTION bool spread(Run run, Bounds<Word> bounds, Hints const& hints) {
    int const size = run.size;
    Word const low = bounds.low >> hints.ordered_bits << hints.ordered_bits;
    Word const span = bounds.high - low;
    int const wanted_slots = Kokkos::min(size * (lanes > 4 ? 3 : 6) / 2 + 2, +Tuning::slots);
    int const shift = Kokkos::max(shift_below(span, wanted_slots), hints.ordered_bits);
    int const slot_count = static_cast<int>(span >> shift) + 1;
    Word const* const from = input() + run.first;
    Word* const to = output();

    memset(slots_, 0, (slot_count + 4) * sizeof(Count));
    visit(from, size, hints.writes[0], hints.reads[0], [&](Word word) { ++slots_[(word - low) >> shift]; });
    scan_slots(slot_count, run.first, shift > hints.ordered_bits);
    visit(from, size, hints.writes[1], hints.reads[1], [&](Word word) { to[slots_[(word - low) >> shift]++] = word; });
    return shift == hints.ordered_bits;
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void visit(Word const* words, int size, Hints::Stream const writes,
                                                Hints::Stream const reads, Visit const& each) {
    std::int64_t index = 0;
    for (; index + line <= size; index += line) {
      if (writes.data != nullptr) prefetch<true>(writes.data, index * writes.item_bytes);
      if (reads.data != nullptr) prefetch(reads.data, index * reads.item_bytes);
      UNFRAY_UNROLL(16)
      for (int offset = 0; offset < line; ++offset) each(words[index + offset]);
    }
    for (; index < size; ++index) each(words[index]);
  }

  /// Turns counts into starts, four at a time: a product with `ones` sums the fields below each field.
  KOKKOS_FUNCTION void scan_slots(int slot_count, std::uint64_t start, bool note_crowds) {
    constexpr std::uint64_t ones = 0x0001000100010001;
    std::uint64_t const crowd_bits = note_crowds ? ones * (0x10000 - Tuning::crowd) : 0;
    for (Count* slot = slots_; slot < slots_ + slot_count; slot += 4) {
      std::uint64_t counts = 0;
      for (int field = 0; field < 4; ++field) counts |= std::uint64_t{slot[field]} << (16 * field);
      std::uint64_t const sums = counts * ones;
      std::uint64_t const starts = sums - counts + start * ones;
      start += sums >> 48;
      if ((counts & crowd_bits) != 0) [[unlikely]] {
        for (int field = 0; field < 4; ++field) {
          Run const run{static_cast<Count>(starts >> (16 * field)), static_cast<Count>(counts >> (16 * field))};
          if (run.size >= Tuning::crowd) crowded_[crowded_count_++] = run;
        }
      }
      for (int field = 0; field < 4; ++field) slot[field] = static_cast<Count>(starts >> (16 * field));
    }
  }

  KOKKOS_FUNCTION bool take_back_unsorted(Run run, Bounds<Word>& bounds) {
    Word const* const words = output() + run.first;
    if (!has_descent(words + 1, run.size - 1)) return false;
    Bounds<Word> found;
    for (int index = 0; index < run.size; ++index) {
      input_[run.first + index] = words[index];
      found.include(words[index]);
    }
    bounds = found;
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION static bool has_descent(Word const* words, int size) {
    Word descents = 0;
    for (int index = 0; index < size; ++index) descents |= words[index] < words[index - 1] ? 1 : 0;
    return descents != 0;
  }

  KOKKOS_FUNCTION void settle(int size) {
    Word* const words = output();
    for (int index = -line - exchanges; index < 0; ++index) words[index] = 0;
    for (int index = 0; index < block; ++index) words[size + index] = ~Word{0};
    exchange_neighbours(words, size);
    // Only a slot with more words than there were exchanges can still be out of order.
    for (int first = 0; first < size; first += block) {
      if (has_descent(words + first, block)) insert(words + first, block);
    }
  }

  /// Rounds of odd-even exchange, all in one pass: each round lags the one before it by one word.
  KOKKOS_FUNCTION static void exchange_neighbours(Word* words, int size) {
    using Ops = Lanes<Word>;
    using Vector = typename Ops::Vector;
    Vector carried[exchanges] = {};
    for (int first = 0; first < size + exchanges; first += 2 * lanes) {
      Vector const front = Ops::load(words + first);
      Vector const back = Ops::load(words + first + lanes);
      Vector evens = Ops::evens(front, back);
      Vector odds = Ops::odds(front, back);
      UNFRAY_UNROLL(16)
      for (int round = 0; round < exchanges; ++round) {
        Vector const before = Ops::shift_in(carried[round], odds);
        carried[round] = odds;
        odds = before < evens ? evens : before;
        evens = before < evens ? before : evens;
      }
      Ops::store(words + first - exchanges, Ops::zip_low(evens, odds));
      Ops::store(words + first - exchanges + lanes, Ops::zip_high(evens, odds));
    }
  }

  /// Inserts each word among those before it. The zeros before the output stop the search.
  KOKKOS_FUNCTION static void insert(Word* words, int size) {
    for (int index = 0; index < size; ++index) {
      Word const word = words[index];
      int place = index;
      for (; word < words[place - 1]; --place) words[place] = words[place - 1];
      words[place] = word;
    }
  }

  alignas(cache_line_bytes) Word input_[Tuning::tile];
  alignas(cache_line_bytes) Word padded_output_[Tuning::tile + 2 * padding];
  alignas(cache_line_bytes) Count slots_[Tuning::slots + 4];
  Run crowded_[Tuning::tile / Tuning::crowd];
  int crowded_count_;
};

}  // namespace unfray::detail::sorting
