#pragma once

#include <Kokkos_Core.hpp>
#include <bit>
#include <cstdint>
#include <cstring>
#include <new>
#include <type_traits>
#include <unfray/core/team/team.hpp>
#include <unfray/core/vector/lanes.hpp>
#include <unfray/core/vector/members.hpp>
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
  UNFRAY_LANE_FUNCTION void set(Lane index, T const& value) { set(index, value, Numbers{}); }

  /// Whole items are gathered first, since vector shuffles then split them faster than a store for each field could.
  template <int MaxCount, class Make>
  UNFRAY_LANE_FUNCTION void fill(Lane first, Lane count, Make const& make) {
    if constexpr (MaxCount == 1) {
      set(first, make(0));
    } else {
      constexpr bool shuffles = width > 1 && spacing % width == 0 && MaxCount % width == 0;
      constexpr int stride = shuffles ? vector_count : field_count;
      alignas(T) Field whole[MaxCount * stride];
      for_each_lane_in_turn(0, count, [&](Lane lane) { new (&whole[lane * stride]) T(make(lane)); });
      if constexpr (shuffles) {
        for (Lane lane = 0; lane < count; lane += width) split_vectors(first + lane, &whole[lane * stride]);
      } else {
        for_each_lane<MaxCount>(count, [&](Lane lane) { copy_fields(first + lane, &whole[lane * stride], Numbers{}); });
      }
    }
  }

 private:
  using Numbers = std::make_integer_sequence<int, field_count>;
  using FieldBytes = std::make_integer_sequence<int, sizeof(Field)>;
  static constexpr int vector_count = static_cast<int>(std::bit_ceil(unsigned{field_count}));

  /// Each pass of evens and odds moves one bit of a field's number from its lane to its vector.
  UNFRAY_LANE_FUNCTION void split_vectors(Lane index, Field const* whole) {
    using Moves = Lanes<Field>;
    typename Moves::Vector vectors[2][vector_count];
    UNFRAY_UNROLL(32)
    for (int number = 0; number < vector_count; ++number) vectors[0][number] = Moves::load(whole + number * width);
    int from = 0;
    UNFRAY_UNROLL(5)
    for (int split = 1; split < vector_count; split *= 2, from ^= 1) {
      UNFRAY_UNROLL(16)
      for (int pair = 0; pair < vector_count / 2; ++pair) {
        vectors[from ^ 1][pair] = Moves::evens(vectors[from][2 * pair], vectors[from][2 * pair + 1]);
        vectors[from ^ 1][vector_count / 2 + pair] = Moves::odds(vectors[from][2 * pair], vectors[from][2 * pair + 1]);
      }
    }
    UNFRAY_UNROLL(32)
    for (int number = 0; number < field_count; ++number) Moves::store(&fields[number][index], vectors[from][number]);
  }

  template <int... Number>
  UNFRAY_LANE_FUNCTION T get(Lane index, std::integer_sequence<int, Number...> /*numbers*/) const {
    T value;
    (write_members<Number>(value, fields[Number][index], FieldBytes{}), ...);
    return value;
  }

  template <int... Number>
  UNFRAY_LANE_FUNCTION void set(Lane index, T const& value, std::integer_sequence<int, Number...> /*numbers*/) {
    ((fields[Number][index] = read_members<Number>(value, FieldBytes{})), ...);
  }

  template <int... Number>
  UNFRAY_LANE_FUNCTION void copy_fields(Lane index, Field const* whole,
                                        std::integer_sequence<int, Number...> /*numbers*/) {
    ((fields[Number][index] = read<Field>(whole + Number)), ...);
  }

  /// A field may hold several narrow members, which shifts take out and put in. A struct whose members are not known
  /// is taken to have a member for each field.
  template <int Byte>
  static constexpr int width_at =
      member_layout<T>.is_known && alignof(T) == sizeof(Field) ? member_layout<T>.widths[Byte]
      : Byte % sizeof(Field) == 0                              ? sizeof(Field)
                                                               : 0;
  template <int Byte>
  static constexpr bool is_bool_at = width_at<Byte> == 1 && member_layout<T>.are_bool[Byte];
  template <int Bytes>
  using Bits = std::conditional_t<
      Bytes == 1, std::uint8_t,
      std::conditional_t<Bytes == 2, std::uint16_t, std::conditional_t<Bytes == 4, std::uint32_t, Field>>>;

  template <int Number, int... Byte>
  UNFRAY_LANE_FUNCTION static void write_members(T& value, Field field, std::integer_sequence<int, Byte...> /*bytes*/) {
    (write_member<Number * sizeof(Field) + Byte>(reinterpret_cast<char*>(&value), field >> 8 * Byte), ...);
  }

  template <int Number, int... Byte>
  UNFRAY_LANE_FUNCTION static Field read_members(T const& value, std::integer_sequence<int, Byte...> /*bytes*/) {
    return ((read_member<Number * sizeof(Field) + Byte>(reinterpret_cast<char const*>(&value)) << 8 * Byte) | ...);
  }

  template <int Byte>
  UNFRAY_LANE_FUNCTION static void write_member([[maybe_unused]] char* value, [[maybe_unused]] Field field) {
    if constexpr (is_bool_at<Byte>) {
      *reinterpret_cast<bool*>(value + Byte) = (static_cast<std::uint32_t>(field) & UINT8_MAX) != 0;
    } else if constexpr (width_at<Byte> > 0) {
      auto const bits = static_cast<Bits<width_at<Byte>>>(field);
      memcpy(value + Byte, &bits, sizeof(bits));
    }
  }

  template <int Byte>
  UNFRAY_LANE_FUNCTION static Field read_member([[maybe_unused]] char const* value) {
    if constexpr (is_bool_at<Byte>) {
      return *reinterpret_cast<bool const*>(value + Byte) ? 1 : 0;
    } else if constexpr (width_at<Byte> > 0) {
      return read<Bits<width_at<Byte>>>(value + Byte);
    } else {
      return 0;
    }
  }

  template <class Number>
  UNFRAY_LANE_FUNCTION static Number read(void const* address) {
    Number number;
    memcpy(&number, address, sizeof(Number));
    return number;
  }
};

}  // namespace unfray::detail
