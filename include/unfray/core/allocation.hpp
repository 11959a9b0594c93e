#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <tuple>
#include <unfray/core/count.hpp>
#include <unfray/core/error.hpp>
#include <unfray/core/host_memory.hpp>
#include <unfray/core/share_storage.hpp>
#include <utility>

namespace unfray::detail {

/// An array in the memory of `Exec`.
template <class T, class Exec>
using Array = Kokkos::View<T*, typename Exec::memory_space>;

template <class View>
using DynamicExtents = std::array<std::size_t, View::rank_dynamic()>;

template <class Space>
struct RawStorage {
  Kokkos::View<char*, Space> owner;
  void* data;
};

/// With hipMallocAsync, the default of Kokkos 4.6 and 4.7, Kokkos frees memory on one stream before it waits for the
/// others, whose kernels may still use it.
template <class Space>
inline constexpr bool frees_before_it_fences =
#if defined(KOKKOS_ENABLE_HIP) && defined(KOKKOS_ENABLE_IMPL_HIP_MALLOC_ASYNC)
    std::is_same_v<Space, Kokkos::HIPSpace>;
#else
    false;
#endif

/// The same bytes, owned through a host object that waits for all kernels before it lets go of them.
template <class Space>
Kokkos::View<char*, Space> freed_after_a_fence(Kokkos::View<char*, Space> const& bytes) {
  struct Keeper {
    Kokkos::View<char*, Space> bytes;
    ~Keeper() { Kokkos::fence("unfray::core::free"); }
  };
  Kokkos::View<Keeper, Kokkos::HostSpace> const keeper(Kokkos::view_alloc(Kokkos::SequentialHostInit, bytes.label()));
  keeper().bytes = bytes;
  return share_storage(Kokkos::View<char*, Space>(bytes.data(), bytes.size()), keeper);
}

template <class Space, class Exec>
RawStorage<Space> allocate_bytes(std::string_view call, char const* label, Exec const& exec, Count size) {
  constexpr bool on_host = std::is_same_v<Space, Kokkos::HostSpace>;
  if (size.overflowed()) fail(call, {label, " is larger than memory: its size in bytes does not fit 64 bits"});
  std::int64_t const bytes = size.value();
  if (on_host) claim_host_memory(call, label, bytes);
  try {
    auto const properties = Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string(label));
    Kokkos::View<char*, Space> owner(properties, bytes + (on_host ? huge_page_padding(bytes) : 0));
    void* const data = on_host ? place_on_huge_pages(owner.data(), bytes) : owner.data();
    if constexpr (frees_before_it_fences<Space>) owner = freed_after_a_fence(owner);
    return {std::move(owner), data};
  } catch (std::exception const&) {
    fail(call, {"out of memory: ", label, " needs ", bytes, " bytes"});
  }
}

template <class View, class Exec>
View allocate_view(std::string_view call, char const* label, Exec const& exec, DynamicExtents<View> extents) {
  Count bytes(sizeof(typename View::value_type));
  for (std::size_t axis = 0; axis < View::rank(); ++axis) {
    bytes = bytes * Count(axis < extents.size() ? extents[axis] : View::static_extent(axis));
  }
  auto const storage = allocate_bytes<typename View::memory_space>(call, label, exec, bytes);
  auto const wrap = [&](auto... extent) {
    return View(static_cast<typename View::value_type*>(storage.data), extent...);
  };
  return share_storage(std::apply(wrap, extents), storage.owner);
}

template <class Data>
using DefaultView = Kokkos::View<Data, Kokkos::DefaultExecutionSpace::memory_space>;

// Each type of View takes Kokkos long to compile, so the library holds the common ones. `prefix` is extern or empty.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define UNFRAY_ALLOCATION(prefix, Data)                               \
  prefix template DefaultView<Data> allocate_view<DefaultView<Data>>( \
      std::string_view, char const*, Kokkos::DefaultExecutionSpace const&, DynamicExtents<DefaultView<Data>>);
#define UNFRAY_COMMON_ALLOCATIONS(prefix)                                                                        \
  prefix template RawStorage<DefaultView<char*>::memory_space> allocate_bytes<DefaultView<char*>::memory_space>( \
      std::string_view, char const*, Kokkos::DefaultExecutionSpace const&, Count);                               \
  UNFRAY_ALLOCATION(prefix, bool*)                                                                               \
  UNFRAY_ALLOCATION(prefix, char*)                                                                               \
  UNFRAY_ALLOCATION(prefix, float*)                                                                              \
  UNFRAY_ALLOCATION(prefix, double*)                                                                             \
  UNFRAY_ALLOCATION(prefix, Kokkos::complex<float>*)                                                             \
  UNFRAY_ALLOCATION(prefix, Kokkos::complex<double>*)                                                            \
  UNFRAY_ALLOCATION(prefix, std::int64_t*)                                                                       \
  UNFRAY_ALLOCATION(prefix, std::int64_t**)
// NOLINTEND(bugprone-macro-parentheses)

UNFRAY_COMMON_ALLOCATIONS(extern)

/// The library's one way to memory: uninitialised, its size checked, and any failure an Error from `call`.
template <class View, class Exec, class... Extents>
View allocate(std::string_view call, char const* label, Exec const& exec, Extents... extents) {
  static_assert(sizeof...(Extents) == View::rank_dynamic());
  return allocate_view<View>(call, label, exec, {static_cast<std::size_t>(extents)...});
}

/// Makes a reused buffer hold at least `size` items. Growing drops its content, first, to keep the peak low.
template <class View, class Exec>
void reserve(std::string_view call, char const* label, Exec const& exec, View& buffer, std::int64_t size) {
  if (static_cast<std::int64_t>(buffer.extent(0)) >= size) return;
  if (std::is_same_v<typename View::memory_space, Kokkos::HostSpace> && buffer.use_count() == 1) {
    release_host_memory(static_cast<std::int64_t>(buffer.span() * sizeof(typename View::value_type)));
  }
  buffer = View();
  buffer = allocate<View>(call, label, exec, size);
}

}  // namespace unfray::detail
