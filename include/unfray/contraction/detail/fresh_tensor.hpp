#pragma once

#include <cstdint>
#include <string_view>
#include <unfray/contraction/tensor.hpp>
#include <unfray/core/allocation.hpp>
#include <unfray/core/launch.hpp>
#include <utility>

namespace unfray::detail {

/// Dense, row-major and uninitialised.
template <class T, class Exec>
Tensor<T, typename Exec::memory_space> allocate_tensor(std::string_view call, Exec const& exec, Indices indices) {
  std::int64_t const size = storage_span(dense_layout(call, indices).legs);
  Shape shape = flat_shape(call, {size, size, 1, 0}, std::move(indices), Major::row);
  return TensorAccess::make<Tensor<T, typename Exec::memory_space>>(
      std::move(shape), allocate<Array<T, Exec>>(call, "unfray::contraction::result", exec, size), std::in_place);
}

template <class Storage>
struct FillStorage {
  Storage storage;
  typename Storage::value_type value;

  KOKKOS_FUNCTION void operator()(std::int64_t item) const { storage(item) = value; }
};

template <class T, class Exec>
Tensor<T, typename Exec::memory_space> filled_tensor(std::string_view call, Exec const& exec, Indices indices,
                                                     T value) {
  auto tensor = allocate_tensor<T>(call, exec, std::move(indices));
  for_each_index("unfray::contraction::fill", exec, static_cast<std::int64_t>(tensor.storage().size()),
                 FillStorage<Array<T, Exec>>{tensor.storage(), value});
  return tensor;
}

}  // namespace unfray::detail
