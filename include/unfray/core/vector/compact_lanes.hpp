#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <unfray/core/team/lane_array.hpp>
#include <unfray/core/vector/lane_bits.hpp>
#include <utility>

// Computing a function of only some lanes, as vector code. All stays in registers: a detour through memory, at
// addresses that depend on the lanes, costs as much as scalar code would.
namespace unfray::detail {

/// The lanes that compute_compacted fills at a time, or 0 without AVX-512, where the shuffles cost more than scalar
/// code.
template <class Item, class Result>
inline constexpr int compact_width = 0;

template <SplitsIntoFields Item, SplitsIntoFields Result>
  requires(lane_count<std::uint32_t> >= 16)
inline constexpr int compact_width<Item, Result> =
    std::min(lane_count<typename LaneArray<Item, 2>::Field>, lane_count<typename LaneArray<Result, 2>::Field>);

/// Lane i of the result is lane sources[i] of `low` followed by `high`.
template <class Vector, class Sources>
UNFRAY_LANE_FUNCTION Vector shuffled(Vector low, Vector high, Sources sources) {
#if UNFRAY_VECTOR_BYTES > 0 && !defined(__clang__)
  return __builtin_shuffle(low, high, __builtin_convertvector(sources, Vector));
#else
  constexpr unsigned width = sizeof(Vector) / sizeof(low[0]);
  Vector from_low{};
  Vector from_high{};
  Vector wide{};
  UNFRAY_UNROLL(16)
  for (unsigned lane = 0; lane < width; ++lane) {
    from_low[lane] = low[sources[lane] % width];
    from_high[lane] = high[sources[lane] % width];
    wide[lane] = sources[lane];
  }
  return (wide & width) == 0 ? from_low : from_high;
#endif
}

/// How many of 16 bits lie below each lane's own.
template <class Numbers>
UNFRAY_LANE_FUNCTION Numbers count_bits_below(Numbers lanes, LaneBits bits) {
  Numbers count = (((Numbers{} + 1) << lanes) - 1) & bits;
  count -= count >> 1 & 0x5555;
  count = (count & 0x3333) + (count >> 2 & 0x3333);
  count = (count + (count >> 4)) & 0x0f0f;
  return (count + (count >> 8)) & 0x1f;
}

/// Of the 2 * Width lanes from `first` on, sets those that are `kept` to compute(item_of(lane), lane). item_of is
/// called for all lanes, and compute only for kept ones, of which it repeats one to fill half a vector. The results of
/// the other lanes stay, or become those of a kept one.
template <class Result, int Size, class ItemOf, class Compute, int... Number>
UNFRAY_LANE_FUNCTION void compute_compacted(LaneArray<Result, Size>& results, Lane first, LaneBits kept,
                                            ItemOf const& item_of, Compute const& compute,
                                            std::integer_sequence<int, Number...> /*Width*/) {
  constexpr unsigned width = sizeof...(Number);
  using Items = LaneArray<decltype(item_of(0)), width>;
  using Results = LaneArray<Result, width>;
  using ItemMoves = Lanes<typename Items::Field, width>;
  using ResultMoves = Lanes<typename Results::Field, width>;
  using Moves = Lanes<std::uint32_t, width>;
  using Numbers = typename Moves::Vector;
  Numbers const numbers{Number...};

  std::uint32_t listed[2][width];
  unsigned const low_count = write_lane_numbers<width>(listed[0], 0, kept & first_lanes(width));
  unsigned const count = low_count + write_lane_numbers<width>(listed[1], width, kept >> width);
  // Where each lane of the two halves goes when the kept ones move together.
  Numbers const targets[2] = {count_bits_below(numbers, kept), count_bits_below(numbers, kept >> width) + low_count};
  for (unsigned done = 0; done < count; done += width) {
    Numbers const wanted = numbers + done < count ? numbers + done : Numbers{};
    Numbers const sources = shuffled(Moves::load(listed[0]), Moves::load(listed[1]),
                                     wanted < low_count ? wanted : wanted + (width - low_count));
    Items halves[2];
    run_lanes<width>(0, [&](Lane lane) { halves[0].set(lane, item_of(first + lane)); });
    run_lanes<width>(0, [&](Lane lane) { halves[1].set(lane, item_of(first + width + lane)); });
    Items items;
    UNFRAY_UNROLL(32)
    for (int field = 0; field < Items::field_count; ++field) {
      ItemMoves::store(items.fields[field], shuffled(ItemMoves::load(halves[0].fields[field]),
                                                     ItemMoves::load(halves[1].fields[field]), sources));
    }
    std::uint32_t lanes[width];
    Moves::store(lanes, sources);
    auto const compute_some = [&](auto size) {
      constexpr int some = decltype(size)::value;
      LaneArray<Result, some> computed;
      run_lanes<some>(0, [&](Lane lane) { computed.set(lane, compute(items.get(lane), first + lanes[lane])); });
      UNFRAY_UNROLL(32)
      for (int part = 0; part < 2 * Results::field_count; ++part) {
        auto const fresh = Lanes<typename Results::Field, some>::load(computed.fields[part / 2]);
        auto* const place = results.fields[part / 2] + first + part % 2 * Lane{width};
        Numbers const target = targets[part % 2];
        ResultMoves::store(place,
                           shuffled(typename ResultMoves::Vector{fresh[Number % some]...}, ResultMoves::load(place),
                                    target >= done ? target % width : numbers + width));
      }
    };
    if (count - done <= width / 2) {
      compute_some(std::integral_constant<int, width / 2>{});
    } else {
      compute_some(std::integral_constant<int, width>{});
    }
  }
}

}  // namespace unfray::detail
