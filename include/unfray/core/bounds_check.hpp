#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/concepts.hpp>

namespace unfray::detail {

/// Shows Kokkos's bounds checks an access that reaches a View through a pointer, as kernels do that serve many types.
/// Without those checks it is empty and does nothing. A default one lets every address pass.
class BoundsCheck {
 public:
  BoundsCheck() = default;

  template <AnyView View>
  explicit BoundsCheck(View const& view)
      : BoundsCheck(view.data(), static_cast<std::int64_t>(view.span() * sizeof(typename View::value_type))) {}

  /// Gives `address`, once the `count` items there are seen to lie in the View.
  template <class T>
  KOKKOS_INLINE_FUNCTION T* operator()(T* address, std::int64_t count = 1) const {
    check(address, count * static_cast<std::int64_t>(sizeof(T)));
    return address;
  }

#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
  KOKKOS_FUNCTION BoundsCheck(void const* data, std::int64_t bytes)
      : data_(static_cast<char const*>(data)), bytes_(bytes) {}

  KOKKOS_FUNCTION void check(void const* address, std::int64_t bytes) const {
    auto const first =
        static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(data_));
    if (bytes_ >= 0 && bytes > 0 && (first < 0 || first + bytes > bytes_)) show(first < 0 ? first : first + bytes - 1);
  }

 private:
  [[gnu::cold]] KOKKOS_FUNCTION void show(std::int64_t byte) const {
    static_cast<void>(Kokkos::View<char const*, Kokkos::AnonymousSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>(
        data_, static_cast<std::size_t>(bytes_))(byte));
  }

  char const* data_ = nullptr;
  std::int64_t bytes_ = -1;
#else
  KOKKOS_FUNCTION BoundsCheck(void const* /*data*/, std::int64_t /*bytes*/) {}
  KOKKOS_FUNCTION void check(void const* /*address*/, std::int64_t /*bytes*/) const {}
#endif
};

#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
/// A pointer whose entries a BoundsCheck sees. Without those checks it is a plain pointer.
template <class T>
struct CheckedPointer {
  T* address = nullptr;
  BoundsCheck check = {};

  CheckedPointer() = default;
  KOKKOS_FUNCTION CheckedPointer(T* first, BoundsCheck const& bounds = {}) : address(first), check(bounds) {}

  KOKKOS_FUNCTION operator T*() const { return address; }
  KOKKOS_FUNCTION T& operator[](Integer auto index) const { return *check(address + index); }
  KOKKOS_FUNCTION CheckedPointer operator+(Integer auto count) const { return {address + count, check}; }
};

template <class T>
CheckedPointer<T> checked_pointer(T* address, BoundsCheck const& check) {
  return {address, check};
}
#else
template <class T>
using CheckedPointer = T*;

template <class T>
T* checked_pointer(T* address, BoundsCheck const& /*check*/) {
  return address;
}
#endif

}  // namespace unfray::detail
