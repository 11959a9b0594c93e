#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <unfray/core/balance.hpp>
#include <unfray/core/bounds_check.hpp>
#include <unfray/core/vector/lanes.hpp>
#include <utility>

// Writing rows of unsigned integers, in order.
namespace unfray::detail {

/// A matrix of any layout, without the type of its View.
template <class T>
struct StridedMatrix {
  T* data = nullptr;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;
  BoundsCheck check = {};

  KOKKOS_FUNCTION T& operator()(std::int64_t row, int column) const {
    return *check(data + row * row_stride + column * column_stride);
  }
};

/// What a RowWriter may read beyond the rows that it copies.
inline constexpr int spare_source_rows = 64;

/// Writes `rows` of a matrix. The team's calls hold each row once, and each thread's come in order. Layout is that of
/// the output and of any source. It is LayoutStride unless they have N columns, and a row stride of N or of 1.
template <int TeamSize, class T, int N, class Layout>
class RowWriter {
 public:
  using Scratch = char;

  /// `bypass_cache` is a hint, for an output that is larger than the cache and is not in it.
  KOKKOS_FUNCTION RowWriter(Scratch& /*scratch*/, StridedMatrix<T> const& out, int columns, Range /*rows*/,
                            bool /*bypass_cache*/)
      : out_(out), columns_(columns) {}

  /// Writes `count` rows from `row` on: those of `source` from `from` on, plus addend(column).
  KOKKOS_FUNCTION void copy(std::int64_t row, int count, StridedMatrix<T> const& source, int from, auto const& addend) {
    write(row, count, [&](int step, int column) { return source(from + step, column) + addend(column); });
  }

  /// The same for rows that are first(column), except that the last column counts up from there.
  KOKKOS_FUNCTION void count_up(std::int64_t row, int count, auto const& first) {
    write(row, count, [&](int step, int column) { return first(column) + (column == columns() - 1 ? step : 0); });
  }

  KOKKOS_FUNCTION void finish() {}

 private:
  KOKKOS_FUNCTION int columns() const { return N > 0 ? N : columns_; }

  KOKKOS_FUNCTION void write(std::int64_t row, int count, auto const& value) {
    int const width = columns();
    for (int step = 0; step < count; ++step) {
      UNFRAY_UNROLL_SLOTS
      for (int column = 0; column < width; ++column) out_(row + step, column) = static_cast<T>(value(step, column));
    }
  }

  StridedMatrix<T> out_;
  int columns_;
};

/// A lone thread writes N whole vectors in a step, so that a few rows cost no branch; the next step overwrites the
/// surplus. Rows pass through a buffer where that surplus would leave `rows`, and throughout if they bypass the cache.
template <class T, int N, class Layout>
  requires(N > 0 && !std::is_same_v<Layout, Kokkos::LayoutStride>)
class RowWriter<1, T, N, Layout> {
  using Vector = typename Lanes<T>::Vector;
  static constexpr bool row_major = std::is_same_v<Layout, Kokkos::LayoutRight>;
  /// Memory is one stream of whole rows, or a stream for each column.
  static constexpr int width = row_major ? N : 1;
  static constexpr int streams = N / width;
  static constexpr int step_rows = lane_count<T>;
  static constexpr int line_size = cache_line_bytes / sizeof(T);
  static constexpr int buffer_rows = std::max<int>(2048 / (N * sizeof(T)), line_size);
  /// Before each stream's rows lies the last line of those flushed, part of which may still be unwritten.
  static constexpr int buffer_spacing = line_size + (buffer_rows + step_rows) * width;

 public:
  struct Scratch {
    alignas(cache_line_bytes) T buffer[streams * buffer_spacing];
    StridedMatrix<T> out;
    bool bypasses_cache, is_buffering, has_flushed;
  };

  KOKKOS_FUNCTION RowWriter(Scratch& scratch, StridedMatrix<T> out, int /*columns*/, Range rows, bool bypass_cache)
      : scratch_(scratch), to_(&out(rows.first, 0)), spacing_(out.column_stride), room_(rows.size() - step_rows) {
    static_cast<void>(out(rows.last - 1, N - 1));  // for the bounds check
    scratch.out = {to_, width, spacing_};
    scratch.bypasses_cache = bypass_cache;
    scratch.is_buffering = scratch.has_flushed = false;
    if (bypass_cache) make_room();
  }

  UNFRAY_LANE_FUNCTION void copy(std::int64_t /*row*/, int count, StridedMatrix<T> const& source, int from,
                                 auto const& addend) {
    write(count, addend, [&](int step, int vector) {
      return Lanes<T>::load(source.data + (from + step) * width + offset(vector, source.column_stride));
    });
  }

  UNFRAY_LANE_FUNCTION void count_up(std::int64_t /*row*/, int count, auto const& first) {
    write(count, first, [&](int step, int vector) {
      Vector const steps = numbers(vector, [](int place) { return row_major ? place / N : place % step_rows; });
      return columns_of(vector) == T{N - 1} ? steps + static_cast<T>(step) : Vector{};
    });
  }

  KOKKOS_FUNCTION void finish() {
    if (scratch_.is_buffering) flush(scratch_, to_, true);
    if (scratch_.bypasses_cache) finish_streaming_lines();
  }

 private:
  UNFRAY_LANE_FUNCTION static std::int64_t offset(int vector, std::int64_t stream_spacing) {
    return vector * (row_major ? step_rows : stream_spacing);
  }

  /// of(place) for each place of one vector in a step.
  UNFRAY_LANE_FUNCTION static Vector numbers(int vector, auto const& of) {
    return [&]<int... Number>(std::integer_sequence<int, Number...>) {
      return Vector{static_cast<T>(of(vector * step_rows + Number))...};
    }(std::make_integer_sequence<int, step_rows>{});
  }

  UNFRAY_LANE_FUNCTION static Vector columns_of(int vector) {
    return numbers(vector, [](int place) { return row_major ? place % N : place / step_rows; });
  }

  UNFRAY_LANE_FUNCTION void write(int count, auto const& addend, auto const& source) {
    Vector addends[N];
    UNFRAY_UNROLL_SLOTS
    for (int vector = 0; vector < N; ++vector) {
      addends[vector] = Vector{} + static_cast<T>(addend(0));
      UNFRAY_UNROLL_SLOTS
      for (int column = 1; column < N; ++column) {
        Vector const own = Vector{} + static_cast<T>(addend(column));
        addends[vector] = columns_of(vector) == static_cast<T>(column) ? own : addends[vector];
      }
    }
    int step = 0;
    do {
      if (room_ < 0) [[unlikely]]
        make_room();
      UNFRAY_UNROLL_SLOTS
      for (int vector = 0; vector < N; ++vector) {
        Lanes<T>::store(to_ + offset(vector, spacing_), source(step, vector) + addends[vector]);
      }
      int const taken = Kokkos::min(count - step, int{step_rows});
      to_ += taken * width;
      room_ -= taken;
    } while ((step += step_rows) < count);
  }

  UNFRAY_LANE_FUNCTION void make_room() {
    if (scratch_.is_buffering) {
      flush(scratch_, to_, false);
    } else {
      scratch_.out.data = to_;
      scratch_.is_buffering = true;
    }
    to_ = scratch_.buffer + line_size;
    spacing_ = buffer_spacing;
    room_ = buffer_rows;
  }

  UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION static void flush(Scratch& scratch, T const* end, bool is_last) {
    std::int64_t const size = end - (scratch.buffer + line_size);
    for (int stream = 0; stream < streams; ++stream) {
      T* const to = scratch.out.data + stream * scratch.out.column_stride;
      T* const from = scratch.buffer + stream * buffer_spacing + line_size;
      auto const into_line = static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(to) / sizeof(T) % line_size);
      std::int64_t next = scratch.has_flushed ? -into_line : 0;
      if (scratch.bypasses_cache) {
        for (; next < size && (next + into_line) % line_size != 0; ++next) to[next] = from[next];
        for (; next + line_size <= size; next += line_size) stream_line(to + next, from + next);
      }
      for (; is_last && next < size; ++next) to[next] = from[next];
      if (!is_last) memcpy(from - line_size, from + size - line_size, cache_line_bytes);
    }
    scratch.out.data += size;
    scratch.has_flushed = true;
  }

  Scratch& scratch_;
  T* to_;
  std::int64_t spacing_;
  /// The rows that may still be written before the next step needs more room.
  std::int64_t room_;
};

}  // namespace unfray::detail
