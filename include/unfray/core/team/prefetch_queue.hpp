#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/balance.hpp>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/core/vector/lanes.hpp>

namespace unfray::detail {

/// Draws memory into the cache for work that will take it out of order, which no processor predicts. A wide team has
/// other warps to run while it waits for memory, so its form does nothing.
template <int TeamSize>
struct PrefetchQueue {
  /// Notes some rows of an array or of a View, which need not exist.
  KOKKOS_FUNCTION void add(void const* /*data*/, std::int64_t /*row_bytes*/, Range /*rows*/) {}
  KOKKOS_FUNCTION void add(auto const& /*view*/, Range /*rows*/) {}
  /// Prefetches a few lines of what was noted last. Call it often, since a processor drops what it has no room for.
  KOKKOS_FUNCTION void fetch(int /*lines*/) {}
  /// Computes read(item) for every `step`th item now, and so fetches the lines that these read.
  KOKKOS_FUNCTION static void read_now(Range /*items*/, int /*step*/, auto const& /*read*/) {}
};

template <>
class PrefetchQueue<1> {
 public:
  UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION void add(void const* data, std::int64_t row_bytes, Range rows) {
    if (count_ == max_streams || row_bytes > max_stream_bytes || rows.size() > max_stream_bytes) return;
    std::int64_t const bytes = rows.size() * row_bytes;
    if (bytes <= 0 || bytes > max_stream_bytes) return;
    streams_[count_++] = {data, {rows.first * row_bytes, rows.last * row_bytes}};
  }

  KOKKOS_FUNCTION void add(auto const& view, Range rows) {
    add(view.data(), static_cast<std::int64_t>(view.stride(0) * sizeof(*view.data())), rows);
  }

  UNFRAY_LANE_FUNCTION void fetch(int lines) {
    if (count_ == 0) return;
    Stream& stream = streams_[count_ - 1];
    for (int line = 0; line < lines; ++line) prefetch(stream.data, stream.bytes.first + line * cache_line_bytes);
    stream.bytes.first += lines * cache_line_bytes;
    count_ -= stream.bytes.size() <= 0 ? 1 : 0;
  }

  UNFRAY_LANE_FUNCTION static void read_now(Range items, int step, auto const& read) {
    for (std::int64_t item = items.first; item < items.last; item += step) keep_computed(read(item));
  }

 private:
  static constexpr int max_streams = 12;
  static constexpr int max_stream_bytes = 256 << 10;

  struct Stream {
    void const* data;
    Range bytes;
  };

  Stream streams_[max_streams];
  int count_ = 0;
};

}  // namespace unfray::detail
