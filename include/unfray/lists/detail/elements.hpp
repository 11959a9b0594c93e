#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/core/concepts.hpp>
#include <unfray/lists/detail/check.hpp>

namespace unfray::detail {

/// A View or one of its kin, such as a DynRankView. It can be called with a number, but is never taken for a function.
template <class T>
concept ViewLike = requires { typename T::traits::memory_space; };

template <class Elements>
KOKKOS_FORCEINLINE_FUNCTION auto element_at(Elements const& elements, [[maybe_unused]] std::int64_t list,
                                            std::int64_t position) {
  if constexpr (AnyView<Elements>) {
    return static_cast<typename Elements::non_const_value_type>(elements(position));
  } else if constexpr (std::is_invocable_v<Elements const&, std::int64_t>) {
    return elements(position);
  } else {
    return elements(list, position);
  }
}

template <class Elements>
using ElementOf = decltype(element_at(std::declval<Elements const&>(), 0, 0));

/// Only a View knows its end. A function must accept every position in the lists.
template <class Elements>
void require_elements_reach(std::string_view call, Elements const& elements, std::int64_t reach) {
  if constexpr (AnyView<Elements>) require_reach(call, "elements", elements.extent(0), reach);
}

}  // namespace unfray::detail
