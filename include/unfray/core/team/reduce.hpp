#pragma once

#include <Kokkos_Core.hpp>

namespace unfray::detail {

/// A Kokkos reducer without the View that Kokkos's own make. T{} is the identity of Join.
template <class T, class Join>
struct JoinReducer {
  using reducer = JoinReducer;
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

/// Joins the values of a team's threads by Join::of, in no promised order, and gives the result to each.
template <class Join, class Team, class T>
KOKKOS_FUNCTION T across(Team const& team, T value) {
  team.reduce(JoinReducer<T, Join>{&value});
  return value;
}

}  // namespace unfray::detail
