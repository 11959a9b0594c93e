#pragma once

#include <Kokkos_Core.hpp>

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

/// Joins the threads' values, which are not negative, and gives the result to each.
template <class Join, class Team, class T>
KOKKOS_FUNCTION T across(Team const& team, T value) {
  team.reduce(Reducer<T, Join>{&value});
  return value;
}

/// Replaces each of `counts` by the sum of those before it, between two barriers.
template <class Team, class Count>
KOKKOS_FUNCTION void scan_in_place(Team const& team, Count* counts, int size) {
  int const share = (size + team.size() - 1) / team.size();
  int const first = Kokkos::min(team.rank() * share, size);
  int const last = Kokkos::min(first + share, size);
  team.barrier();
  Count before = 0;
  if constexpr (Team::max_size > 1) {
    for (int index = first; index < last; ++index) before += counts[index];
    before = team.scan(before).before;
  }
  for (int index = first; index < last; ++index) {
    Count const count = counts[index];
    counts[index] = before;
    before += count;
  }
  team.barrier();
}

template <class Team, class Count>
KOKKOS_FUNCTION void clear_counts(Team const& team, Count* counts, int size) {
  team.barrier();
  for (int index = team.rank(); index < size; index += team.size()) counts[index] = 0;
  team.barrier();
}

/// Adds one to a counter that the team shares, and gives its former value.
template <class Team>
KOKKOS_FORCEINLINE_FUNCTION int count_one(Team const& /*team*/, int& counter) {
  if constexpr (Team::max_size == 1) {
    return counter++;
  } else {
    return Kokkos::atomic_fetch_add(&counter, 1);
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
