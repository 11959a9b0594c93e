#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/launch.hpp>

namespace unfray::detail {

struct TouchPage {
  static constexpr std::int64_t page_bytes = 4096;
  char* data;

  KOKKOS_FUNCTION void operator()(std::int64_t page) const { data[page * page_bytes] = 0; }
};

/// Has each thread fault in its own share of a large, fresh host buffer, whose content is lost. Otherwise threads that
/// write all over it race to clear the same huge pages.
template <class Exec>
void touch_pages([[maybe_unused]] Exec const& exec, [[maybe_unused]] void* data, [[maybe_unused]] std::int64_t bytes) {
  if constexpr (hardware_of<Exec> == Hardware::cpu) {
    constexpr std::int64_t large = 8 << 20;
    if (bytes < large) return;
    for_each_index("unfray::core::touch_pages", exec, bytes / TouchPage::page_bytes,
                   TouchPage{static_cast<char*>(data)});
  }
}

}  // namespace unfray::detail
