#pragma once

#include <cstdint>
#include <unfray/combinations/tuples.hpp>

namespace unfray {

/// A set of tuples whose reductions give an answer for each element of its first Lists, not for each list.
template <class AnyTuples>
struct PerElement {
  AnyTuples tuples;

  /// The number of answers.
  std::int64_t size() const { return internals_of(tuples).totals.heads(); }

 private:
  friend AnyTuples const& internals_of(PerElement const& set) { return set.tuples; }
};

template <class Exec, class Pattern, class... Sources>
  requires(Pattern::fixed_n >= 2)
PerElement<Tuples<Exec, Pattern, Sources...>> per_element(Tuples<Exec, Pattern, Sources...> const& tuples) {
  return {tuples};
}

}  // namespace unfray
