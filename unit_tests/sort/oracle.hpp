#pragma once

#include <gtest/gtest.h>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <numeric>
#include <random>
#include <support/views.hpp>
#include <unfray/sort.hpp>
#include <vector>

namespace sort_tests {

using support::download;
using support::Exec;
using support::Integers;
using support::upload;
using Tuning = unfray::detail::SortTuning<support::hardware>;

/// The stable order within the lists that `offsets` bound, counted from each list's start.
inline Integers stable_order(Integers const& offsets, std::function<bool(std::int64_t, std::int64_t)> const& precedes) {
  Integers order;
  for (std::size_t list = 0; list + 1 < offsets.size(); ++list) {
    Integers indices(offsets[list + 1] - offsets[list]);
    std::iota(indices.begin(), indices.end(), 0);
    std::stable_sort(indices.begin(), indices.end(),
                     [&](std::int64_t a, std::int64_t b) { return precedes(offsets[list] + a, offsets[list] + b); });
    order.insert(order.end(), indices.begin(), indices.end());
  }
  return order;
}

/// Floats are compared by sign and magnitude, since -ffast-math takes denormals for zero.
template <class Key>
bool precedes(Key a, Key b, bool descends = false) {
  if constexpr (std::is_floating_point_v<Key>) {
    using unfray::detail::is_nan;
    if (is_nan(a) || is_nan(b)) return !is_nan(a);
    auto const signed_magnitude = [](Key key) {
      auto const magnitude = unfray::detail::magnitude_bits(key);
      return std::bit_cast<decltype(+magnitude)>(key) < 0 ? -magnitude : magnitude;
    };
    return precedes(signed_magnitude(a), signed_magnitude(b), descends);
  } else {
    return descends ? b < a : a < b;
  }
}

template <class Key>
Integers stable_order(Integers const& offsets, std::vector<Key> const& keys, bool descends = false) {
  return stable_order(offsets, [&](std::int64_t a, std::int64_t b) { return precedes(keys[a], keys[b], descends); });
}

/// `items`, with each list in its order.
template <class T>
std::vector<T> reordered(std::vector<T> const& items, Integers const& offsets, Integers const& order) {
  std::vector<T> result = items;
  for (std::size_t list = 0; list + 1 < offsets.size(); ++list) {
    for (std::int64_t position = offsets[list]; position < offsets[list + 1]; ++position) {
      result[position] = items[offsets[list] + order[position - offsets[0]]];
    }
  }
  return result;
}

template <class T = std::int64_t>
std::vector<T> counting(std::int64_t size) {
  std::vector<T> numbers(size);
  for (std::int64_t index = 0; index < size; ++index) numbers[index] = static_cast<T>(index);
  return numbers;
}

template <class T>
testing::AssertionResult same_bits(std::vector<T> const& actual, std::vector<T> const& expected) {
  if (actual.size() != expected.size()) return testing::AssertionFailure() << "the sizes differ";
  for (std::size_t index = 0; index < actual.size(); ++index) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits of NaNs and zeros are the point
    if (std::memcmp(&actual[index], &expected[index], sizeof(T)) == 0) continue;
    return testing::AssertionFailure() << "they first differ at " << index << " of " << actual.size();
  }
  return testing::AssertionSuccess();
}

enum class Shape {
  any_bits,
  extremes,
  few_distinct,
  many_distinct,
  one_frequent,
  narrow,
  narrow_with_outliers,
  every_scale,
  tight_clusters,
  both_signs,
  bell,
  equal,
  ascending,
  descending,
  descending_with_ties,
  nearly_ascending,
  count
};

/// Keys as bit patterns of `width` bits. Read as floating-point numbers, they include NaNs, infinities and denormals.
std::vector<std::uint64_t> make_bits(Shape shape, std::int64_t size, int width, std::uint64_t seed);

template <class Key>
std::vector<Key> make_keys(Shape shape, std::int64_t size, std::uint64_t seed = 1) {
  std::vector<Key> keys;
  for (std::uint64_t const bits : make_bits(shape, size, 8 * sizeof(Key), seed)) {
    keys.push_back(std::bit_cast<Key>(static_cast<unfray::detail::sorting::UnsignedOfSize<sizeof(Key)>>(bits)));
  }
  return keys;
}

/// Offsets of lists with lengths on both sides of every threshold, among many short ones.
Integers mixed_offsets(std::uint64_t seed, std::int64_t first = 3);

/// Enough keys that many teams bin them, and that one team bins some of the bins again.
inline constexpr std::int64_t many = 8 * Tuning::tile + 5;

}  // namespace sort_tests
