#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <unfray/core/count.hpp>
#include <unfray/core/error.hpp>
#include <unfray/core/host_memory.hpp>

namespace unfray::detail {

/// An array in the memory of `Exec`.
template <class T, class Exec>
using Array = Kokkos::View<T*, typename Exec::memory_space>;

/// The library's one way to memory: uninitialised, its size checked, and any failure an Error from `call`.
template <class View, class Exec, class... Extents>
View allocate(std::string_view call, char const* label, Exec const& exec, Extents... extents) {
  constexpr bool on_host = std::is_same_v<typename View::memory_space, Kokkos::HostSpace>;
  Count bytes = (Count(sizeof(typename View::value_type)) * ... * Count(static_cast<std::uint64_t>(extents)));
  for (std::size_t axis = View::rank_dynamic(); axis < View::rank(); ++axis) {
    bytes = bytes * Count(View::static_extent(axis));
  }
  if (bytes.overflowed()) fail(call, {label, " is larger than memory: its size in bytes does not fit 64 bits"});
  if (on_host && bytes.value() > host_memory_bytes()) {
    fail(call, {label, " is larger than memory: it needs ", bytes.value(), " bytes of ", host_memory_bytes()});
  }
  try {
    View view(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string(label)),
              static_cast<std::size_t>(extents)...);
    if constexpr (on_host) prefer_huge_pages(view.data(), bytes.value());
    return view;
  } catch (std::exception const&) {
    fail(call, {"out of memory: ", label, " needs ", bytes.value(), " bytes"});
  }
}

/// Makes a reused buffer hold at least `size` items. Growing drops its content, first, to keep the peak low.
template <class View, class Exec>
void reserve(std::string_view call, char const* label, Exec const& exec, View& buffer, std::int64_t size) {
  if (static_cast<std::int64_t>(buffer.extent(0)) >= size) return;
  buffer = View();
  buffer = allocate<View>(call, label, exec, size);
}

}  // namespace unfray::detail
