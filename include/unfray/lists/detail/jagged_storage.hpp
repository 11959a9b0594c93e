#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <unfray/core/allocation.hpp>
#include <unfray/core/workspace.hpp>

namespace unfray::detail {

template <class T, class MemorySpace>
struct JaggedStorage {
  Kokkos::View<std::int64_t*, MemorySpace> offsets;
  Kokkos::View<T*, MemorySpace> elements;
  std::int64_t offset_count = 0;
  std::int64_t element_count = 0;
  Buffer<MemorySpace> workspace{"unfray::lists::workspace"};

  /// A failure leaves it empty.
  void resize(std::string_view call, auto const& exec, std::int64_t lists, std::int64_t total) {
    offset_count = element_count = 0;
    reserve(call, "unfray::lists::offsets", exec, offsets, lists + 1);
    reserve(call, "unfray::lists::elements", exec, elements, total);
    offset_count = lists + 1;
    element_count = total;
  }

  void for_each_view(auto const& visit) const {
    visit(offsets);
    visit(elements);
  }
};

}  // namespace unfray::detail
