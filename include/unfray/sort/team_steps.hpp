#pragma once

#include <Kokkos_Core.hpp>
#include <unfray/core/team/counter.hpp>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/core/team/scan.hpp>
#include <unfray/core/vector/lanes.hpp>

// Small steps that a team of any width takes together. Every thread must reach each that has a barrier or a join.
namespace unfray::detail::sorting {

/// A Kokkos reducer without the View that Kokkos's own make. T{} is the identity of Join.
template <class T, class Join>
struct Reducer {
  using reducer = Reducer;
  using value_type = T;
  T* value;

  KOKKOS_FUNCTION void init(T& total) const { total = T{}; }
  KOKKOS_FUNCTION void join(T& total, T const& other) const { total = Join::of(total, other); }
  KOKKOS_FUNCTION T& reference() const { return *value; }
};

/// For values that are not negative.
struct Greatest {
  template <class T>
  KOKKOS_FUNCTION static T of(T a, T b) {
    return a < b ? b : a;
  }
};

struct Sum {
  KOKKOS_FUNCTION static int of(int a, int b) { return a + b; }
};

struct AnyBits {
  KOKKOS_FUNCTION static int of(int a, int b) { return a | b; }
};

/// Joins the threads' values, and gives the result to each.
template <class Join, class Team, class T>
KOKKOS_FUNCTION T across(Team const& team, T value) {
  team.reduce(Reducer<T, Join>{&value});
  return value;
}

template <class Team, class Count>
KOKKOS_FUNCTION void clear_counts(Team const& team, Count* counts, int size) {
  team.barrier();
  for (int index = team.rank(); index < size; index += team.size()) counts[index] = 0;
  team.barrier();
}

/// Asks a CPU for the `Count` items that a pass will read some time after these.
template <int Count = 1, class Item>
KOKKOS_FORCEINLINE_FUNCTION void read_ahead(Item const* items, int distance_bytes = 4096) {
  constexpr int bytes = Count * sizeof(Item);
  for (int byte = 0; byte < bytes; byte += cache_line_bytes) prefetch<false, true>(items, distance_bytes + byte);
}

/// visit(step, index) for the indices below `size` that fall to this thread in `Steps` steps. An array indexed by
/// `step` stays in registers.
template <int Steps, class Team, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_held(Team const& team, int size, Visit const& visit) {
  UNFRAY_UNROLL_ON_GPU
  for (int step = 0; step < Steps; ++step) {
    int const index = step * team.size() + team.rank();
    if (index < size) visit(step, index);
  }
}

/// use(index, items.load(index)) for each index below `size`. A GPU's thread stalls at the first use of a load, and
/// needs several in flight to keep memory busy, so in a wide team it loads a few before it uses any.
template <class Team, class Items, class Use>
KOKKOS_FORCEINLINE_FUNCTION void for_each_loaded(Team const& team, Items const items, int size, Use const& use) {
  if constexpr (Team::max_size == 1) {
    for (int index = 0; index < size; ++index) use(index, items.load(index));
  } else {
    constexpr int loads = 8;
    for (int first = 0; first < size; first += loads * team.size()) {
      decltype(items.load(0)) held[loads] = {};
      for_each_held<loads>(team, size - first, [&](int step, int index) { held[step] = items.load(first + index); });
      for_each_held<loads>(team, size - first, [&](int step, int index) { use(first + index, held[step]); });
    }
  }
}

/// How many of codes[first, last) go before codes[index] in a stable sort.
template <class Code>
KOKKOS_FORCEINLINE_FUNCTION int count_preceding(Code const* codes, int first, int last, int index) {
  Code const code = codes[index];
  int count = 0;
  for (int other = first; other < last; ++other) {
    count += static_cast<int>(codes[other] < code) | static_cast<int>((codes[other] == code) & (other < index));
  }
  return count;
}

}  // namespace unfray::detail::sorting
