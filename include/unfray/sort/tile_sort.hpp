#pragma once

#include <Kokkos_Core.hpp>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <unfray/sort/codec.hpp>
#include <unfray/sort/words_wide.hpp>

namespace unfray::detail::sorting {

template <class Team, class Bits, bool Stable>
KOKKOS_FUNCTION void copy_records(Team const& team, Records<Bits, Stable> const to, Records<Bits, Stable> const from,
                                  int size) {
  for_each_loaded(team, from.keys, size, [&](int index, auto key) { to.keys.store(index, key); });
  if constexpr (Stable) {
    for_each_loaded(team, from.values, size, [&](int index, auto value) { to.values.store(index, value); });
  }
}

template <class Team, class Bits>
KOKKOS_FUNCTION void fill_keys(Team const& team, Column<Bits> const keys, int size, Bits key) {
  for (int index = team.rank(); index < size; index += team.size()) keys.store(index, key);
}

/// Sorts a segment that fits scratch, and leaves it in the caller's memory. A stable sort works on words that hold a
/// code above the record's index, and then fetches the records in that order.
template <class Job, class Tuning>
class TileSort {
 public:
  template <class Team>
  KOKKOS_FUNCTION void sort(Team const& team, Job const& job, Segment const& segment) {
    Side const from = job.source(segment);
    Side const to = job.destination(segment);
    int const size = static_cast<int>(segment.size);
    constexpr int key_bytes = sizeof(typename Job::Bits);
    // The next segment is most often the next in memory.
    Hints const hints{{{to.keys.data, key_bytes}, {to.values.data, to.values.width}},
                      {{from.values.data, from.values.width}, {from.keys.from(size).data, key_bytes}},
                      Job::stable ? index_bits : 0};

    team.barrier();
    Bounds<Word> bounds = load_codes(team, job.codec, from.keys, size);
    Gap const gap = job.codec.magnitude != 0 ? close_gap(team, size, bounds) : Gap{};
    if (bounds.span() == 0) {
      if (segment.in_spare) copy_records(team, to, from, size);
    } else if constexpr (Job::stable) {
      find_order(team, job.codec, from.keys, size, bounds, gap, hints);
      fetch_in_order(team, to.keys, from.keys, size, !segment.in_spare);
      auto const fetch_values = [&](auto const target, auto const source) {
        fetch_in_order(team, target, source, size, !segment.in_spare);
      };
      to.values.with_known_width(team, fetch_values, from.values);
    } else {
      words_.sort(team, size, bounds, hints);
      if (gap.width > 0) change_words(team, words_.output(), size, [=](Word word) { return gap.opened(word); });
      store_keys(team, job.codec, to.keys, size);
    }
  }

 private:
  using Side = typename Job::Side;
  using Keys = Column<typename Job::Bits>;
  using KeyCodec = Codec<typename Job::Bits, Job::stable>;
  using Word = std::conditional_t<Job::stable, std::uint64_t, typename Job::Code>;
  static constexpr int index_bits = std::bit_width(Tuning::tile - 1U);
  static constexpr Word index_mask = (Word{1} << index_bits) - 1;

  /// A stretch of `width` codes above `below` that no key has.
  struct Gap {
    Word below = 0;
    Word width = 0;

    KOKKOS_FUNCTION Word closed(Word code) const { return code - (code > below ? width : 0); }
    KOKKOS_FUNCTION Word opened(Word word) const { return word + (word > below ? width : 0); }
  };

  template <class Team, class Change>
  KOKKOS_FUNCTION static void change_words(Team const& team, Word* words, int size, Change const change) {
    for (int index = team.rank(); index < size; index += team.size()) words[index] = change(words[index]);
  }

  /// Floats of both signs lie far apart, and would crowd into two slots. This moves the halves together.
  template <class Team>
  KOKKOS_FUNCTION Gap close_gap(Team const& team, int size, Bounds<Word>& bounds) {
    if (sorting::bit_width(bounds.span()) < 8 * static_cast<int>(sizeof(typename Job::Bits)) - 1) return {};
    Word* const words = words_.input();
    Word const middle = bounds.low + bounds.span() / 2 + 1;
    // Counted round from the middle, the upper half comes first and the lower half last.
    Bounds<Word> around;
    for (int index = team.rank(); index < size; index += team.size()) around.include(words[index] - middle);
    around = around.joined(team);
    Gap const gap{middle + around.high, around.low - around.high - 1};
    change_words(team, words, size, [=](Word code) { return gap.closed(code); });
    bounds.high -= gap.width;
    return gap;
  }

  template <class Team>
  KOKKOS_FUNCTION Bounds<Word> load_codes(Team const& team, KeyCodec const codec, Keys const keys, int size) {
    Word* __restrict const words = words_.input();
    Bounds<Word> bounds;
    for_each_loaded(team, keys, size, [&](int index, auto key) {
      Word const code = codec.encode(key);
      words[index] = code;
      bounds.include(code);
    });
    return bounds.joined(team);
  }

  template <class Team>
  KOKKOS_FUNCTION void store_keys(Team const& team, KeyCodec const codec, Keys const keys, int size) {
    Word const* __restrict const words = words_.output();
    for (int index = team.rank(); index < size; index += team.size()) keys.store(index, codec.decode(words[index]));
  }

  /// Leaves each record's index in the low bits of the output. Codes that are too wide for a word lose their lowest
  /// bits, which seldom matters. Where it does, two more rounds sort by those bits and then by the rest.
  template <class Team>
  KOKKOS_FUNCTION void find_order(Team const& team, KeyCodec const codec, Keys const keys, int size,
                                  Bounds<Word> const bounds, Gap const gap, Hints const& hints) {
    enum Round { high_bits, low_bits, high_bits_again };
    int const dropped = Kokkos::max(sorting::bit_width(bounds.span()) + index_bits - 64, 0);
    Word* const input = words_.input();
    Word* const output = words_.output();
    for (int round = high_bits;; ++round) {
      int const shift = round == low_bits ? 0 : dropped;
      Word const mask = round == low_bits ? (Word{1} << dropped) - 1 : ~Word{0};
      for (int index = team.rank(); round != high_bits && index < size; index += team.size()) {
        order_[index] = static_cast<std::uint16_t>(round == low_bits ? index : output[index] & index_mask);
        input[index] = gap.closed(codec.encode(keys.load(order_[index])));
      }
      for (int index = team.rank(); index < size; index += team.size()) {
        input[index] = ((input[index] - bounds.low) >> shift & mask) << index_bits | index;
      }
      words_.sort(team, size, {0, Kokkos::min(bounds.span() >> shift, mask) << index_bits | index_mask}, hints);
      if (round == high_bits && (dropped == 0 || ties_are_in_order(team, codec, keys, size))) return;
      if (round == high_bits_again) break;
    }
    for (int index = team.rank(); index < size; index += team.size())
      output[index] = order_[output[index] & index_mask];
  }

  template <class Team>
  KOKKOS_FUNCTION bool ties_are_in_order(Team const& team, KeyCodec const codec, Keys const keys, int size) {
    Word const* const words = words_.output();
    Word faults = 0;
    for (int index = team.rank() + 1; index < size; index += team.size()) {
      faults |= (words[index] ^ words[index - 1]) <= index_mask ? 1 : 0;
    }
    if (faults != 0) {
      faults = 0;
      auto const code_at = [&](int index) { return codec.encode(keys.load(words[index] & index_mask)); };
      for (int index = team.rank() + 1; index < size; index += team.size()) {
        faults |= code_at(index) < code_at(index - 1) ? 1 : 0;
      }
    }
    return across<Greatest>(team, static_cast<int>(faults)) == 0;
  }

  template <class Team, class Items>
  KOKKOS_FUNCTION void fetch_in_order(Team const& team, Items const to, Items const from, int size, bool in_place) {
    Word const* const order = words_.output();
    if (Team::max_size == 1 && !in_place) {
      for (int index = 0; index < size; ++index) to.store(index, from.load(order[index] & index_mask));
      return;
    }
    // Only scratch is read out of order.
    Word* const staged = words_.input();
    team.barrier();
    for_each_loaded(team, from, size, [&](int index, Word item) { staged[index] = item; });
    team.barrier();
    for (int index = team.rank(); index < size; index += team.size())
      to.store(index, staged[order[index] & index_mask]);
  }

  WordSort<Word, Tuning> words_;
  std::uint16_t order_[Job::stable ? Tuning::tile : 1];
};

}  // namespace unfray::detail::sorting
