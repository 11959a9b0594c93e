#pragma once

#include <type_traits>
#include <unfray/combinations/detail/arguments.hpp>
#include <unfray/combinations/per_element.hpp>

namespace unfray {

/// Other elements for each slot of a tuple.
template <class... Elements>
detail::tuples::PerSlot<std::decay_t<Elements>...> per_slot(Elements const&... elements) {
  return {{{elements}...}};
}

/// Elements for every slot of the tuples, or per_slot with one entry a slot.
template <class T, class Exec, class Groups>
concept SlotElementsFor = detail::tuples::SlotTraits<T>::template fits<Exec, detail::tuples::fixed_n_of<Groups>>;

}  // namespace unfray
