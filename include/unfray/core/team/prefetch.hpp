#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

namespace unfray::detail {

inline constexpr int cache_line_bytes = 64;

/// Asks a CPU for the cache line `bytes_ahead` of `address`, which need not be valid. Elsewhere it does nothing.
/// A line that will be written is best fetched as such, or the write waits for other cores to give it up.
/// The line comes into the second level of cache, unless `IntoFirstLevel`, which suits one stream that is soon read.
template <bool ForWriting = false, bool IntoFirstLevel = false>
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] void const* address,
                                          [[maybe_unused]] std::int64_t bytes_ahead = 0) {
#if defined(__GNUC__) && !defined(__CUDA_ARCH__) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__SYCL_DEVICE_ONLY__)
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave its array
  __builtin_prefetch(reinterpret_cast<void const*>(reinterpret_cast<std::uintptr_t>(address) + bytes_ahead), ForWriting,
                     IntoFirstLevel ? 3 : 2);
#endif
}

/// The same for view(index) of a rank-one View. The index may lie outside it.
template <bool ForWriting = false, class View>
KOKKOS_FORCEINLINE_FUNCTION void prefetch_entry(View const& view, std::int64_t index) {
  prefetch<ForWriting>(view.data(), index * static_cast<std::int64_t>(view.stride(0) * sizeof(*view.data())));
}

}  // namespace unfray::detail
