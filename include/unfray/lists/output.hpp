#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <unfray/core/allocation.hpp>
#include <unfray/core/concepts.hpp>
#include <unfray/core/error.hpp>

namespace unfray {

/// A View into which offsets, starts or stops can be written: contiguous std::int64_t in the memory of `Exec`.
template <class T, class Exec>
concept BoundsOutputFor = RankOneView<T> && std::same_as<typename T::value_type, std::int64_t> &&
                          !std::same_as<typename T::array_layout, Kokkos::LayoutStride> &&
                          std::same_as<typename T::memory_space, typename Exec::memory_space>;

namespace detail {

/// The first `size` entries of the caller's View `name`.
template <class Exec>
Array<std::int64_t, Exec> output_prefix(std::string_view call, char const* name, Array<std::int64_t, Exec> const& out,
                                        std::int64_t size) {
  if (static_cast<std::int64_t>(out.extent(0)) < size) {
    fail(call, {name, " must have at least ", size, " entries, but has ", out.extent(0)});
  }
  return Kokkos::subview(out, Kokkos::pair<std::int64_t, std::int64_t>(0, size));
}

}  // namespace detail
}  // namespace unfray
