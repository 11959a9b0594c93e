#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/core/transfer.hpp>
#include <unfray/core/tuning.hpp>
#include <vector>

namespace support {

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;
using Integers = std::vector<std::int64_t>;

inline constexpr unfray::detail::Hardware hardware = unfray::detail::hardware_of<Exec>;
/// Whether the GPU's configuration runs on the host, where it is slow.
inline constexpr bool is_simulated =
    hardware == unfray::detail::Hardware::gpu && std::is_same_v<Memory, Kokkos::HostSpace>;

template <class T>
using Array = Kokkos::View<T*, Memory>;

template <class T>
using Strided = Kokkos::View<T*, Kokkos::LayoutStride, Memory>;

template <class T>
Array<T> upload(std::vector<T> const& values) {
  Array<T> view(Kokkos::view_alloc(Kokkos::WithoutInitializing, "upload"), values.size());
  unfray::detail::copy_from_host<Memory>(Exec{}, view.data(), values.data(), std::ssize(values));
  return view;
}

/// The values as the middle column of a row-major matrix whose other two columns hold `filler`.
template <class T>
Strided<T> upload_strided(std::vector<T> const& values, T filler = {}) {
  std::vector<T> rows(3 * values.size(), filler);
  for (std::size_t row = 0; row < values.size(); ++row) rows[3 * row + 1] = values[row];
  Kokkos::View<T* [3], Kokkos::LayoutRight, Memory> const matrix("upload", values.size());
  unfray::detail::copy_from_host<Memory>(Exec{}, matrix.data(), rows.data(), std::ssize(rows));
  return Kokkos::subview(matrix, Kokkos::ALL, 1);
}

template <class View>
auto unmanaged(View const& view) {
  return Kokkos::View<typename View::data_type, typename View::array_layout, typename View::memory_space,
                      Kokkos::MemoryTraits<Kokkos::Unmanaged>>(view);
}

template <class View>
typename View::const_type as_const(View const& view) {
  return view;
}

/// A View of any rank and layout, in row-major order. Bools come as chars.
template <class View>
auto download(View const& view) {
  using Value = typename View::non_const_value_type;
  using T = std::conditional_t<std::is_same_v<Value, bool>, char, Value>;
  Kokkos::fence();
  std::vector<T> values;
  if (view.size() == 0) return values;
  auto const offset_of = [&](std::size_t item) {
    std::size_t offset = 0;
    if constexpr (View::rank() > 0) {
      for (std::size_t axis = View::rank(); axis-- > 0; item /= view.extent(axis)) {
        offset += item % view.extent(axis) * view.stride(axis);
      }
    }
    return offset;
  };
  std::vector<T> span(offset_of(view.size() - 1) + 1);
  unfray::detail::copy_bytes<Kokkos::HostSpace, typename View::memory_space>(Exec{}, span.data(), view.data(),
                                                                             span.size() * sizeof(T));
  for (std::size_t item = 0; item < view.size(); ++item) values.push_back(span[offset_of(item)]);
  return values;
}

}  // namespace support
