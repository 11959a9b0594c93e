#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/detail/arguments.hpp>

// Keeping the user's function in vector code, where what follows it is scalar or a filter comes before it.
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

/// Which lanes of a block pass a predicate, which runs as vector code.
template <int MaxLanes>
class PassingLanes {
 public:
  template <class Predicate, class Block>
  UNFRAY_LANE_FUNCTION PassingLanes(Predicate const& predicate, Block const& block) : size_(block.size()) {
    for_each_lane<MaxLanes>(size_, [&](Lane lane) { passes_[lane] = evaluate(predicate, block, lane) ? 1 : 0; });
  }

  /// Those that pass a filter, and then the predicate.
  template <class Filter, class Predicate, class Block>
  UNFRAY_LANE_FUNCTION static PassingLanes of(Filter const& filter, Predicate const& predicate, Block const& block) {
    if constexpr (std::is_same_v<Filter, Everywhere>) {
      return {predicate, block};
    } else {
      PassingLanes passing(filter.predicate, block);
      passing.for_each_value(predicate, block,
                             [&](Lane lane, auto const& truth) { passing.passes_[lane] = truth ? 1 : 0; });
      return passing;
    }
  }

  UNFRAY_LANE_FUNCTION bool operator[](Lane lane) const { return passes_[lane] != 0; }

  UNFRAY_LANE_FUNCTION int count() const {
    unsigned total = 0;
    for_each_lane<MaxLanes>(size_, [&](Lane lane) { total += passes_[lane]; });
    return static_cast<int>(total);
  }

  /// body(lane) for those that pass, in order, with no branch to mispredict for each lane.
  template <class Body>
  UNFRAY_LANE_FUNCTION void for_each(Body const& body) const {
    static_assert(MaxLanes <= 64);
    std::uint64_t bits = 0;
    for_each_lane<MaxLanes>(size_, [&](Lane lane) { bits |= std::uint64_t{passes_[lane]} << lane; });
    for (; bits != 0; bits &= bits - 1) body(Kokkos::Experimental::countr_zero_builtin(bits) % unsigned{MaxLanes});
  }

  /// take(lane, value) for those that pass, in order, with the value of `f`.
  template <class F, class Block, class Take>
  UNFRAY_LANE_FUNCTION void for_each_value(F const& f, Block const& block, Take const& take) const {
    for_each([&](Lane lane) { take(lane, evaluate(f, block, lane)); });
  }

 private:
  int size_;
  unsigned passes_[MaxLanes];
};

}  // namespace unfray::detail::tuples
