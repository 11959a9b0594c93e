#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>
#include <new>
#include <type_traits>
#include <unfray/core/team/team.hpp>
#include <unfray/core/vector/lanes.hpp>
#include <utility>

namespace unfray::detail {

/// A lane's number has the width of an address, so that a compiler sees that neighbouring lanes are neighbours in
/// memory.
using Lane = std::int64_t;

/// A LaneArray takes no more memory than this many items beyond its size.
inline constexpr int lane_array_padding = 32;

template <class T>
concept SplitsIntoFields = std::is_class_v<T> && std::is_trivially_copyable_v<T> &&
                           std::is_default_constructible_v<T> && alignof(T) >= 4 && sizeof(T) <= 128;

/// An array that starts uninitialised, and whose neighbouring items are read by neighbouring lanes or threads. This
/// form keeps its items whole.
template <class T, int Size, bool Split = SplitsIntoFields<T> && (Size > 1)>
struct LaneArray {
  RawArray<T, Size> items;

  UNFRAY_LANE_FUNCTION T get(Lane index) const { return items[index]; }
  UNFRAY_LANE_FUNCTION void set(Lane index, T const& value) { new (&items[index]) T(value); }

  /// Sets `count` items from `first` on to make(0), make(1) and so on, in order. `count` is from 1 to MaxCount, and
  /// `first` a multiple of MaxCount. The other items up to the next multiple may be lost.
  template <int MaxCount, class Make>
  UNFRAY_LANE_FUNCTION void fill(Lane first, Lane count, Make const& make) {
    for_each_lane_in_turn(0, count, [&](Lane lane) { set(first + lane, make(lane)); });
  }
};

/// This form keeps an array for each field of 4 or 8 bytes in a struct, so that neighbouring lanes read neighbouring
/// addresses: a compiler can then vectorise across lanes, and a GPU meets no bank conflict.
template <class T, int Size>
struct LaneArray<T, Size, true> {
  using Field = std::conditional_t<alignof(T) == 8, std::uint64_t, std::uint32_t>;
  static constexpr int field_count = sizeof(T) / sizeof(Field);
  static constexpr int width = lane_count<Field>;
  static constexpr int line_size = cache_line_bytes / sizeof(Field);
  // An odd number of cache lines keeps long arrays out of one cache set.
  static constexpr int spacing = Size > 256 ? ((Size + line_size - 1) / line_size | 1) * line_size : Size;
  Field fields[field_count][spacing];

  UNFRAY_LANE_FUNCTION T get(Lane index) const { return get(index, Numbers{}); }
  UNFRAY_LANE_FUNCTION void set(Lane index, T const& value) { set(index, &value, Numbers{}); }

  /// Whole items are gathered first, since vector shuffles then split them faster than a store for each field could.
  template <int MaxCount, class Make>
  UNFRAY_LANE_FUNCTION void fill(Lane first, Lane count, Make const& make) {
    if constexpr (MaxCount == 1) {
      set(first, make(0));
    } else {
      alignas(T) Field whole[MaxCount * field_count];
      for_each_lane_in_turn(0, count, [&](Lane lane) { new (&whole[lane * field_count]) T(make(lane)); });
      if constexpr (width > 1 && spacing % width == 0 && MaxCount % width == 0 &&
                    (field_count & (field_count - 1)) == 0) {
        for (Lane lane = 0; lane < count; lane += width) split_vectors(first + lane, &whole[lane * field_count]);
      } else {
        for_each_lane<MaxCount>(count, [&](Lane lane) { set(first + lane, &whole[lane * field_count], Numbers{}); });
      }
    }
  }

 private:
  using Numbers = std::make_integer_sequence<int, field_count>;

  /// Each pass of evens and odds moves one bit of a field's number from its lane to its vector.
  UNFRAY_LANE_FUNCTION void split_vectors(Lane index, Field const* whole) {
    using Moves = Lanes<Field>;
    typename Moves::Vector vectors[2][field_count];
    UNFRAY_UNROLL(32)
    for (int number = 0; number < field_count; ++number) vectors[0][number] = Moves::load(whole + number * width);
    int from = 0;
    UNFRAY_UNROLL(5)
    for (int split = 1; split < field_count; split *= 2, from ^= 1) {
      UNFRAY_UNROLL(16)
      for (int pair = 0; pair < field_count / 2; ++pair) {
        vectors[from ^ 1][pair] = Moves::evens(vectors[from][2 * pair], vectors[from][2 * pair + 1]);
        vectors[from ^ 1][field_count / 2 + pair] = Moves::odds(vectors[from][2 * pair], vectors[from][2 * pair + 1]);
      }
    }
    UNFRAY_UNROLL(32)
    for (int number = 0; number < field_count; ++number) Moves::store(&fields[number][index], vectors[from][number]);
  }

  template <int... Number>
  UNFRAY_LANE_FUNCTION T get(Lane index, std::integer_sequence<int, Number...> /*numbers*/) const {
    T value;
    (write_field(&value, Number, fields[Number][index]), ...);
    return value;
  }

  template <int... Number>
  UNFRAY_LANE_FUNCTION void set(Lane index, void const* value, std::integer_sequence<int, Number...> /*numbers*/) {
    ((fields[Number][index] = read_field(value, Number)), ...);
  }

  UNFRAY_LANE_FUNCTION static void write_field(void* value, int number, Field field) {
    memcpy(static_cast<char*>(value) + number * sizeof(Field), &field, sizeof(Field));
  }

  UNFRAY_LANE_FUNCTION static Field read_field(void const* value, int number) {
    Field field;
    memcpy(&field, static_cast<char const*>(value) + number * sizeof(Field), sizeof(Field));
    return field;
  }
};

}  // namespace unfray::detail
