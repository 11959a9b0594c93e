#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/detail/arguments.hpp>
#include <unfray/core/vector/compact_lanes.hpp>
#include <unfray/core/vector/lane_bits.hpp>

// How the user's function stays vector code, even where a filter comes before it or scalar code after it.
namespace unfray::detail::tuples {

/// Whether a thread may keep such a value for each of its lanes.
template <class Value>
inline constexpr bool fits_each_lane = sizeof(Value) <= max_lane_value_bytes && std::is_trivially_destructible_v<Value>;

/// take(lane, value_of(lane)) in order. In a loop of its own, value_of can become vector code.
template <int MaxLanes, class ValueOf, class Take>
UNFRAY_LANE_FUNCTION void for_each_value(Lane count, ValueOf const& value_of, Take const& take) {
  using Value = decltype(value_of(0));
  if constexpr (fits_each_lane<Value>) {
    LaneArray<Value, MaxLanes> values;
    for_each_lane<MaxLanes>(count, [&](Lane lane) { values.set(lane, value_of(lane)); });
    for (Lane lane = 0; lane < count; ++lane) take(lane, values.get(lane));
  } else {
    for_each_lane_in_turn(0, count, [&](Lane lane) { take(lane, value_of(lane)); });
  }
}

/// A value as a struct, so that a LaneArray splits it into fields.
template <class Value>
struct alignas(alignof(Value) < 4 ? 4 : alignof(Value)) Boxed {
  Value value;
};

/// The elements of a block's tuple as one struct, which compaction moves.
template <class Block, class Numbers = Upto<Block::n>>
struct WholeTuple;

template <class Block, int... Slot>
struct WholeTuple<Block, std::integer_sequence<int, Slot...>> {
  template <int Number>
  using Element = std::remove_cvref_t<decltype(std::declval<Block const&>().element(Constant<Number>{}, 0))>;
  using Elements = MixedArray<Element<Slot>...>;

  /// The lanes that are compacted at a time, or 0 for none. Compaction reads the stage beyond the block, which is safe
  /// only for elements that are staged as plain bits.
  template <class Value>
  static constexpr int width =
      Block::max_size % 32 == 0 && ((alignof(Element<Slot>) >= 4) && ...) ? compact_width<Elements, Boxed<Value>> : 0;

  UNFRAY_LANE_FUNCTION static Elements of(Block const& block, Lane lane) {
    return {{block.element(Constant<Slot>{}, lane)}...};
  }

  UNFRAY_LANE_FUNCTION static auto evaluate(auto const& f, Block const& block, Lane lane, Elements const& elements) {
    return invoke_on(f, block, lane, item<Slot>(elements)...);
  }
};

/// Which lanes of a block pass a predicate, which runs as vector code.
template <int MaxLanes>
class PassingLanes {
 public:
  template <class Predicate, class Block>
  UNFRAY_LANE_FUNCTION PassingLanes(Predicate const& predicate, Block const& block) {
    for_each_lane<MaxLanes>(block.size(),
                            [&](Lane lane) { passes_[lane] = evaluate(predicate, block, lane) ? -1.0F : 0.0F; });
  }

  /// Those that pass a filter, and then the predicate.
  template <class Filter, class Predicate, class Block>
  UNFRAY_LANE_FUNCTION static PassingLanes of(Filter const& filter, Predicate const& predicate, Block const& block) {
    if constexpr (std::is_same_v<Filter, Everywhere>) {
      return {predicate, block};
    } else {
      PassingLanes passing(filter.predicate, block);
      passing.for_each_value(predicate, block,
                             [&](Lane lane, auto const& truth) { passing.passes_[lane] = truth ? -1.0F : 0.0F; });
      return passing;
    }
  }

  /// No lane passes beyond the block's size.
  UNFRAY_LANE_FUNCTION bool operator[](Lane lane) const { return passes_[lane] < 0; }

  UNFRAY_LANE_FUNCTION int count() const { return Kokkos::Experimental::popcount_builtin(bits()); }

  /// body(lane) for those that pass, in order, with no branch to mispredict for each lane.
  template <class Body>
  UNFRAY_LANE_FUNCTION void for_each(Body const& body) const {
    for_each_of(bits(), body);
  }

  /// The value of `f` in each lane that passes, and any value in the others. Those lanes are compacted, so that `f` is
  /// vector code and yet sees no other tuple. For a chi-squared of three jets that is twice as fast.
  template <class F, class Block>
  UNFRAY_LANE_FUNCTION auto values_of(F const& f, Block const& block) const {
    using Value = decltype(evaluate(f, block, 0));
    using Whole = WholeTuple<Block>;
    LaneArray<Boxed<Value>, MaxLanes> values;
    run_lanes<MaxLanes>(0, [&](Lane lane) { values.set(lane, {}); });
    std::uint64_t const all = bits();
    if constexpr (constexpr int width = Whole::template width<Value>; width > 0) {
      if (Kokkos::Experimental::popcount_builtin(all) * max_lanes_per_compacted > Kokkos::max(block.size(), width)) {
        for (int first = 0; first < block.size(); first += 2 * width) {
          compute_compacted(
              values, first, static_cast<LaneBits>(all >> first) & first_lanes(2 * width),
              [&](Lane lane) { return Whole::of(block, lane); },
              [&](auto const& elements, Lane lane) { return Boxed<Value>{Whole::evaluate(f, block, lane, elements)}; },
              Upto<width>{});
        }
        return values;
      }
    }
    for_each_of(all, [&](Lane lane) { values.set(lane, {evaluate(f, block, lane)}); });
    return values;
  }

  /// take(lane, value) for those that pass, in order, with the value of `f`.
  template <class F, class Block, class Take>
  UNFRAY_LANE_FUNCTION void for_each_value(F const& f, Block const& block, Take const& take) const {
    if constexpr (WholeTuple<Block>::template width<decltype(evaluate(f, block, 0))> > 0) {
      auto const values = values_of(f, block);
      for_each([&](Lane lane) { take(lane, values.get(lane).value); });
    } else {
      for_each([&](Lane lane) { take(lane, evaluate(f, block, lane)); });
    }
  }

 private:
  static constexpr int word_lanes = MaxLanes < 32 ? MaxLanes : 32;
  static_assert(MaxLanes <= 64 && MaxLanes % word_lanes == 0);

  template <class Body>
  UNFRAY_LANE_FUNCTION static void for_each_of(std::uint64_t set, Body const& body) {
    for (; set != 0; set &= set - 1) body(Kokkos::Experimental::countr_zero_builtin(set) % unsigned{MaxLanes});
  }

  UNFRAY_LANE_FUNCTION std::uint64_t bits() const {
    std::uint64_t all = 0;
    UNFRAY_UNROLL(2)
    for (int first = 0; first < MaxLanes; first += word_lanes) {
      all |= std::uint64_t{lanes_below<word_lanes>(passes_ + first, 0.0F)} << first;
    }
    return all;
  }

  /// Negative for those that pass, so that one comparison gives their bits.
  float passes_[MaxLanes] = {};
};

}  // namespace unfray::detail::tuples
