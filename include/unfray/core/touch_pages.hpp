#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/balance.hpp>
#include <unfray/core/count.hpp>
#include <unfray/core/launch.hpp>

namespace unfray::detail {

struct TouchPages {
  static constexpr std::int64_t tile_bytes = 4 << 20;
  char* data;
  std::int64_t bytes;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    constexpr int page_bytes = 4096;
    Range const range = tile_range(team.tile(), tile_bytes, bytes);
    for (std::int64_t byte = range.first; byte < range.last; byte += page_bytes) data[byte] = 0;
  }
};

/// Has the threads fault in separate stretches of a large, fresh host buffer, whose content is lost. Otherwise threads
/// that write all over it race to clear the same huge pages.
template <class Exec>
void touch_pages([[maybe_unused]] Exec const& exec, [[maybe_unused]] void* data, [[maybe_unused]] std::int64_t bytes) {
  if constexpr (hardware_of<Exec> == Hardware::cpu) {
    std::int64_t const tiles = divide_up(bytes, TouchPages::tile_bytes);
    if (tiles > 2)
      for_each_tile<1>("unfray::core::touch_pages", exec, tiles, TouchPages{static_cast<char*>(data), bytes});
  }
}

}  // namespace unfray::detail
