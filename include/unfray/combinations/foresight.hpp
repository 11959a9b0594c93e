#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/balance.hpp>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/core/vector/lanes.hpp>

namespace unfray::detail::tuples {

/// The steps of a tile would each either wait for memory or leave it idle. So a lone thread notes what it will soon
/// need, and asks for that bit by bit as it computes.
class Foresight {
 public:
  /// Some rows of a View, which need not exist.
  template <class View>
  KOKKOS_FUNCTION void add(View const& view, Range rows) {
    add(view.data(), static_cast<std::int64_t>(view.stride(0) * sizeof(typename View::value_type)), rows);
  }

  /// Asks for a few lines. A processor drops the requests that it has no room for.
  UNFRAY_LANE_FUNCTION void ask(int lines) {
    if (count_ == 0) return;
    Stream& stream = streams_[count_ - 1];
    for (int line = 0; line < lines; ++line) prefetch(stream.data, stream.bytes.first + line * cache_line_bytes);
    stream.bytes.first += lines * cache_line_bytes;
    count_ -= stream.bytes.size() <= 0 ? 1 : 0;
  }

 private:
  static constexpr int max_streams = 12;
  static constexpr int max_stream_bytes = 256 << 10;

  struct Stream {
    void const* data;
    Range bytes;
  };

  UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION void add(void const* data, std::int64_t row_bytes, Range rows) {
    if (count_ == max_streams || row_bytes > max_stream_bytes || rows.size() > max_stream_bytes) return;
    std::int64_t const bytes = rows.size() * row_bytes;
    if (bytes > 0 && bytes <= max_stream_bytes)
      streams_[count_++] = {data, {rows.first * row_bytes, rows.last * row_bytes}};
  }

  Stream streams_[max_streams];
  int count_ = 0;
};

}  // namespace unfray::detail::tuples
