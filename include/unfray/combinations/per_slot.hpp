#pragma once

#include <type_traits>
#include <unfray/combinations/detail/arguments.hpp>

namespace unfray {

/// Other elements for each slot of a tuple.
template <class... Elements>
detail::tuples::PerSlot<std::decay_t<Elements>...> per_slot(Elements const&... elements) {
  return {{{elements}...}};
}

}  // namespace unfray
