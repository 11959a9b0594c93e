#pragma once

#include <Kokkos_Core.hpp>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <unfray/sort/codec.hpp>
#include <unfray/sort/words_wide.hpp>

namespace unfray::detail::sorting {

template <class Team, class Side>
KOKKOS_FUNCTION void copy_records(Team const& team, Side const to, Side const from, int size) {
  for (int index = team.rank(); index < size; index += team.size()) to.copy(index, from, index);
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
    Bounds<Word> const bounds = load_codes(team, job.codec, from.keys, size);
    if (bounds.span() == 0) {
      if (segment.in_spare) copy_records(team, to, from, size);
    } else if constexpr (Job::stable) {
      find_order(team, job.codec, from.keys, size, bounds, hints);
      fetch_in_order(team, to.keys, from.keys, size, !segment.in_spare);
      auto const fetch_values = [&](auto const target, auto const source) {
        fetch_in_order(team, target, source, size, !segment.in_spare);
      };
      to.values.with_known_width(team, fetch_values, from.values);
    } else {
      words_.sort(team, size, bounds, hints);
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

  template <class Team>
  KOKKOS_FUNCTION Bounds<Word> load_codes(Team const& team, KeyCodec const codec, Keys const keys, int size) {
    Word* __restrict const words = words_.input();
    auto bounds = Bounds<Word>::none();
    for (int index = team.rank(); index < size; index += team.size()) {
      Word const code = codec.encode(keys.load(index));
      words[index] = code;
      bounds.include(code);
    }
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
                                  Bounds<Word> const bounds, Hints const& hints) {
    enum Round { high_bits, low_bits, high_bits_again };
    int const dropped = Kokkos::max(sorting::bit_width(bounds.span()) + index_bits - 64, 0);
    Word* const input = words_.input();
    Word* const output = words_.output();
    for (int round = high_bits;; ++round) {
      int const shift = round == low_bits ? 0 : dropped;
      Word const mask = round == low_bits ? (Word{1} << dropped) - 1 : ~Word{0};
      for (int index = team.rank(); round != high_bits && index < size; index += team.size()) {
        order_[index] = static_cast<std::uint16_t>(round == low_bits ? index : output[index] & index_mask);
        input[index] = codec.encode(keys.load(order_[index]));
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
    if (!in_place) {
      for (int index = team.rank(); index < size; index += team.size()) {
        to.store(index, from.load(order[index] & index_mask));
      }
      return;
    }
    Word* const staged = words_.input();
    for (int index = team.rank(); index < size; index += team.size())
      staged[index] = from.load(order[index] & index_mask);
    team.barrier();
    for (int index = team.rank(); index < size; index += team.size()) to.store(index, staged[index]);
  }

  WordSort<Word, Tuning> words_;
  std::uint16_t order_[Job::stable ? Tuning::tile : 1];
};

}  // namespace unfray::detail::sorting
