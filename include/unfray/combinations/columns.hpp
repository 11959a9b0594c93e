#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>
#include <new>
#include <type_traits>
#include <unfray/combinations/bundle.hpp>
#include <unfray/core/team/team.hpp>
#include <unfray/core/vector/lanes.hpp>

namespace unfray::detail::tuples {

template <class T>
concept SplitsIntoWords = std::is_class_v<T> && std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T> &&
                          alignof(T) >= 4 && sizeof(T) <= 128;

/// An array that starts uninitialised. This form keeps its items whole.
template <class T, int Size, bool Split = SplitsIntoWords<T> && (Size > 1)>
struct Columns {
  RawArray<T, Size> items;

  UNFRAY_LANE_FUNCTION T get(Lane index) const { return items[index]; }
  UNFRAY_LANE_FUNCTION void set(Lane index, T const& value) { new (&items[index]) T(value); }

  /// Sets `count` items from `first` on to make(0), make(1) and so on.
  template <int MaxCount, class Make>
  UNFRAY_LANE_FUNCTION void fill(Lane first, Lane count, Make const& make) {
    for_each_lane_in_turn(0, count, [&](Lane lane) { set(first + lane, make(lane)); });
  }
};

/// This form keeps a column for each word of a struct, so that neighbouring lanes read neighbouring addresses: a
/// compiler can then vectorise across lanes, and a GPU meets no bank conflict.
template <class T, int Size>
struct Columns<T, Size, true> {
  using Word = std::conditional_t<alignof(T) == 8, std::uint64_t, std::uint32_t>;
  static constexpr int word_count = sizeof(T) / sizeof(Word);
  static constexpr int width = lane_count<Word>;
  // The padding keeps long columns out of one cache set, and takes the surplus of a last vector.
  static constexpr int padding = Size > 256 ? 64 / sizeof(Word) : 0;
  Word words[word_count][Size + padding];

  UNFRAY_LANE_FUNCTION T get(Lane index) const { return get(index, Upto<word_count>{}); }
  UNFRAY_LANE_FUNCTION void set(Lane index, T const& value) { set(index, value, Upto<word_count>{}); }

  /// Whole items are gathered first, since vector shuffles then split them faster than a store for each word could.
  template <int MaxCount, class Make>
  UNFRAY_LANE_FUNCTION void fill(Lane first, Lane count, Make const& make) {
    if constexpr (MaxCount == 1) {
      set(first, make(0));
    } else {
      Word rows[MaxCount * word_count];
      for_each_lane_in_turn(0, count, [&](Lane lane) {
        T const value = make(lane);
        memcpy(&rows[lane * word_count], &value, sizeof(T));
      });
      if constexpr (width > 1 && width <= padding && MaxCount % width == 0 && (word_count & (word_count - 1)) == 0) {
        for (Lane lane = 0; lane < count; lane += width) split_vectors(first + lane, &rows[lane * word_count]);
      } else {
        for_each_lane<MaxCount>(count,
                                [&](Lane lane) { split(first + lane, &rows[lane * word_count], Upto<word_count>{}); });
      }
    }
  }

 private:
  /// Each round of evens and odds moves one bit of a word's number from its lane to its vector.
  UNFRAY_LANE_FUNCTION void split_vectors(Lane index, Word const* rows) {
    using Vector = typename Lanes<Word>::Vector;
    Vector vectors[2][word_count];
    UNFRAY_UNROLL(32)
    for (int number = 0; number < word_count; ++number) vectors[0][number] = Lanes<Word>::load(rows + number * width);
    int from = 0;
    UNFRAY_UNROLL(5)
    for (int split = 1; split < word_count; split *= 2, from ^= 1) {
      UNFRAY_UNROLL(16)
      for (int pair = 0; pair < word_count / 2; ++pair) {
        vectors[from ^ 1][pair] = Lanes<Word>::evens(vectors[from][2 * pair], vectors[from][2 * pair + 1]);
        vectors[from ^ 1][word_count / 2 + pair] =
            Lanes<Word>::odds(vectors[from][2 * pair], vectors[from][2 * pair + 1]);
      }
    }
    UNFRAY_UNROLL(32)
    for (int number = 0; number < word_count; ++number)
      Lanes<Word>::store(&words[number][index], vectors[from][number]);
  }

  template <int... Number>
  UNFRAY_LANE_FUNCTION void split(Lane index, Word const* row, std::integer_sequence<int, Number...> /*numbers*/) {
    ((words[Number][index] = row[Number]), ...);
  }
  template <int... Number>
  UNFRAY_LANE_FUNCTION T get(Lane index, std::integer_sequence<int, Number...> /*numbers*/) const {
    T value;
    (write_word(value, Number, words[Number][index]), ...);
    return value;
  }

  template <int... Number>
  UNFRAY_LANE_FUNCTION void set(Lane index, T const& value, std::integer_sequence<int, Number...> /*numbers*/) {
    ((words[Number][index] = read_word(value, Number)), ...);
  }

  UNFRAY_LANE_FUNCTION static void write_word(T& value, int number, Word word) {
    memcpy(reinterpret_cast<char*>(&value) + number * sizeof(Word), &word, sizeof(Word));
  }

  UNFRAY_LANE_FUNCTION static Word read_word(T const& value, int number) {
    Word word;
    memcpy(&word, reinterpret_cast<char const*>(&value) + number * sizeof(Word), sizeof(Word));
    return word;
  }
};

}  // namespace unfray::detail::tuples
