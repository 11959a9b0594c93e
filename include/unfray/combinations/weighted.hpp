#pragma once

#include <Kokkos_Core.hpp>

namespace unfray {

template <class Value, class Weight>
struct Weighted {
  Value value;
  Weight weight;
};

/// A value that adds `weight` to its bin, in place of 1. It also pairs a View of values with a View of their weights.
template <class Value, class Weight>
KOKKOS_INLINE_FUNCTION Weighted<Value, Weight> weighted(Value const& value, Weight const& weight) {
  return {value, weight};
}

}  // namespace unfray
