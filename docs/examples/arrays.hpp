#pragma once

#include <Kokkos_Core.hpp>
#include <vector>

// Moves the examples' small arrays to the device and back.
namespace examples {

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;

template <class T>
Kokkos::View<T*, Memory> upload(std::vector<T> const& values) {
  Kokkos::View<T*, Memory> view(Kokkos::view_alloc(Kokkos::WithoutInitializing, "upload"), values.size());
  Kokkos::deep_copy(view, Kokkos::View<T const*, Kokkos::HostSpace>(values.data(), values.size()));
  return view;
}

/// A contiguous View of rank one.
template <class View>
std::vector<typename View::non_const_value_type> download(View const& view) {
  using T = typename View::non_const_value_type;
  std::vector<T> values(view.size());
  Kokkos::deep_copy(Kokkos::View<T*, Kokkos::HostSpace>(values.data(), values.size()), view);
  return values;
}

}  // namespace examples
