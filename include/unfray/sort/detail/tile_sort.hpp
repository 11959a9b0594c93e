#pragma once

#include <Kokkos_Core.hpp>
#include <bit>
#include <cstdint>
#include <type_traits>
#include <unfray/core/team/integer_sort.hpp>
#include <unfray/sort/detail/records.hpp>

namespace unfray::detail::sorting {

/// Sorts a segment that fits scratch, and leaves it in the caller's memory. A stable sort works on integers that hold a
/// code in their high bits and the record's index in their low ones, and then fetches the records in that order.
template <class Buffers, class Tuning>
class TileSort {
 public:
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void sort(Team const& team, Buffers const& buffers, Segment const& segment) {
    auto const from = buffers.source(segment);
    auto const to = buffers.destination(segment);
    auto const codec = buffers.codec;
    int const size = static_cast<int>(segment.size);
    constexpr int key_bytes = sizeof(typename Buffers::Bits);
    // The next segment is most often the next in memory.
    SortHints const hints{{{to.keys.data, key_bytes}, {to.values.data, to.values.width}},
                          {{from.values.data, from.values.width}, {from.keys.address(size), key_bytes}},
                          Buffers::stable ? index_bits : buffers.ordered_bits};

    Integer* __restrict const input = integers_.input();
    MinMax<Integer> range;
    for_each_loaded(team, from.keys, size,
                    [&](int index, auto key) { range.include(input[index] = codec.encode(key)); });
    range = range.across_team(team);
    Gap const gap = codec.magnitude != 0 ? close_gap(team, size, range) : Gap{};
    if (range.span() == 0) {
      if (segment.in_spare) copy_records(team, to, from, size);
    } else if constexpr (Buffers::stable) {
      auto const code_at = [&](int index) { return gap.closed(codec.encode(from.keys.load(index))); };
      find_order(team, code_at, size, range, hints);
      auto const fetch = [&](auto const target, auto const source) {
        fetch_in_order(team, target, source, size, !segment.in_spare);
      };
      fetch(to.keys, from.keys);
      with_known_width(to.values, from.values, fetch);
    } else {
      integers_.sort(team, size, range, hints);
      Integer* const output = integers_.output();
      if (gap.width > 0) for_each(team, size, [=](int index) { output[index] = gap.opened(output[index]); });
      for_each(team, size, [=](int index) { to.keys.store(index, codec.decode(output[index])); });
    }
  }

 private:
  using Integer = std::conditional_t<Buffers::stable, std::uint64_t, typename Buffers::Code>;
  static constexpr int index_bits = std::bit_width(Tuning::tile - 1U);
  static constexpr Integer index_mask = (Integer{1} << index_bits) - 1;

  /// A stretch of `width` codes above `below` that no key has.
  struct Gap {
    Integer below = 0;
    Integer width = 0;

    KOKKOS_FUNCTION Integer closed(Integer code) const { return code - (code > below ? width : 0); }
    KOKKOS_FUNCTION Integer opened(Integer code) const { return code + (code > below ? width : 0); }
  };

  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each(Team const& team, int size, Visit const visit) {
    for (int index = team.rank(); index < size; index += team.size()) visit(index);
  }

  /// Floats of both signs lie far apart and would crowd two buckets. Closing the gap doubles the speed.
  template <class Team>
  KOKKOS_FUNCTION Gap close_gap(Team const& team, int size, MinMax<Integer>& range) {
    if (significant_bits(range.span()) < 8 * static_cast<int>(sizeof(typename Buffers::Bits)) - 1) return {};
    Integer* const codes = integers_.input();
    Integer const middle = range.low + range.span() / 2 + 1;
    // Counted round from the middle, the upper half comes first and the lower half last.
    MinMax<Integer> around;
    for_each(team, size, [&](int index) { around.include(codes[index] - middle); });
    around = around.across_team(team);
    Gap const gap{middle + around.high, around.low - around.high - 1};
    for_each(team, size, [=](int index) { codes[index] = gap.closed(codes[index]); });
    range.high -= gap.width;
    return gap;
  }

  /// Leaves each record's index in the low bits of the output. Codes that leave no room for it lose their lowest bits,
  /// which seldom matters. Where it does, two more passes sort by those bits and then by the rest.
  template <class Team, class CodeAt>
  KOKKOS_FUNCTION void find_order(Team const& team, CodeAt const& code_at, int size, MinMax<Integer> const range,
                                  SortHints const& hints) {
    enum Pass { high_bits, low_bits, high_bits_again };
    int const dropped = Kokkos::max(significant_bits(range.span()) + index_bits - 64, 0);
    Integer* const input = integers_.input();
    Integer* const output = integers_.output();
    for (int pass = high_bits; pass <= high_bits_again; ++pass) {
      int const shift = pass == low_bits ? 0 : dropped;
      Integer const mask = pass == low_bits ? (Integer{1} << dropped) - 1 : ~Integer{0};
      for_each(team, pass == high_bits ? 0 : size, [&](int index) {
        order_[index] = static_cast<std::uint16_t>(pass == low_bits ? index : output[index] & index_mask);
        input[index] = code_at(order_[index]);
      });
      for_each(team, size,
               [=](int index) { input[index] = ((input[index] - range.low) >> shift & mask) << index_bits | index; });
      integers_.sort(team, size, {0, Kokkos::min(range.span() >> shift, mask) << index_bits | index_mask}, hints);
      if (pass == high_bits && (dropped == 0 || ties_are_in_order(team, code_at, size))) return;
    }
    for_each(team, size, [&](int index) { output[index] = order_[output[index] & index_mask]; });
  }

  /// Whether records that tie without their lowest bits happen to be in order with them.
  template <class Team, class CodeAt>
  KOKKOS_FUNCTION bool ties_are_in_order(Team const& team, CodeAt const& code_at, int size) {
    Integer const* const sorted = integers_.output();
    Integer ties = 0;
    for_each(team, size - 1, [&](int index) { ties |= (sorted[index] ^ sorted[index + 1]) <= index_mask ? 1 : 0; });
    int falls = 0;
    for_each(team, ties != 0 ? size - 1 : 0, [&](int index) {
      falls |= code_at(sorted[index + 1] & index_mask) < code_at(sorted[index] & index_mask) ? 1 : 0;
    });
    return across<AnyBits>(team, falls) == 0;
  }

  /// Where `to` is `from`, the items pass through scratch.
  template <class Team, class Items>
  KOKKOS_FUNCTION void fetch_in_order(Team const& team, Items const to, Items const from, int size, bool in_place) {
    Integer const* const order = integers_.output();
    if (!in_place)
      return for_each(team, size, [=](int index) { to.store(index, from.load(order[index] & index_mask)); });
    Integer* const copies = integers_.input();
    for_each_loaded(team, from, size, [&](int index, Integer item) { copies[index] = item; });
    team.barrier();
    for_each(team, size, [=](int index) { to.store(index, copies[order[index] & index_mask]); });
    team.barrier();
  }

  IntegerSort<Tuning::team_size, Integer, Tuning::tile, Tuning::buckets> integers_;
  std::uint16_t order_[Buffers::stable ? Tuning::tile : 1];
};

}  // namespace unfray::detail::sorting
