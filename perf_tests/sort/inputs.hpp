#pragma once

#include <cstdint>
#include <harness/case.hpp>
#include <string>
#include <type_traits>

namespace perf::sorts {

enum class Shape {
  uniform,
  normal,
  exponential,
  heavy_tailed,
  clustered,
  morton,
  outlier,
  few_distinct,
  zipf,
  reversed,
  nearly_sorted,
  sorted,
  equal
};

std::string name_of(Shape shape);

/// Key is std::uint32_t, std::uint64_t, float or double.
template <class Key>
Array<Key> make_keys(Shape shape, std::int64_t size, std::uint64_t seed);

template <class Key>
std::string type_name() {
  return std::string(std::is_integral_v<Key> ? "u" : "f") + std::to_string(8 * sizeof(Key));
}

/// The keys of a large case: 2^24 on a small host, and up to 2^28 on a GPU.
inline std::int64_t large_size(Settings const& settings) { return settings.scaled(1 << 24); }

/// Offsets of lists that hold `size` keys in all. Lengths are about Poisson around `mean`, or all `mean` if regular.
Array<std::int64_t> make_offsets(std::int64_t size, double mean, bool is_regular, std::uint64_t seed);

/// Keys that a run sorts in place, within lists, and the state from which each run starts.
template <class Key>
struct Input {
  Array<Key> original;
  Array<Key> keys;
  Array<std::int64_t> offsets;

  Input(Array<Key> values, Array<std::int64_t> list_offsets);
  explicit Input(Array<Key> values);

  std::int64_t size() const { return static_cast<std::int64_t>(keys.extent(0)); }
  void restore() const { Kokkos::deep_copy(Exec{}, keys, original); }

  /// Whether each list of `keys` ascends and holds what it held.
  bool is_sorted() const;
  /// Whether `order` is the stable order of `original`, counted from each list's start.
  bool is_stable_order(Array<std::int64_t> const& order) const;
  /// Restores the keys before each run, and checks them after.
  Case in_place_case() const;
};

/// values(i) = i, counted from the start of its list.
void fill_with_indices(Array<std::int64_t> const& values, Array<std::int64_t> const& offsets);

template <class T>
Array<T> part_of(Array<T> const& view, std::int64_t part, std::int64_t size) {
  return Array<T>(view.data() + part * size, size);
}

}  // namespace perf::sorts
