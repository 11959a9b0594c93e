#pragma once

#include <cstdint>
#include <unfray/core/concepts.hpp>

namespace unfray::detail {

/// Whether the stretches of memory that two Views span meet. Anything other than a View spans none.
template <class A, class B>
bool spans_overlap([[maybe_unused]] A const& a, [[maybe_unused]] B const& b) {
  if constexpr (AnyView<A> && AnyView<B>) {
    auto const address = [](void const* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
    return a.size() > 0 && b.size() > 0 && address(a.data()) < address(b.data() + b.span()) &&
           address(b.data()) < address(a.data() + a.span());
  } else {
    return false;
  }
}

}  // namespace unfray::detail
