#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <unfray/combinations/bundle.hpp>
#include <unfray/combinations/patterns.hpp>
#include <unfray/core/vector/lanes.hpp>

namespace unfray::detail::tuples {

/// How rows of N words lie in memory: in one stream of whole rows, or in a stream for each slot.
template <class WordType, int N, bool RowMajor>
struct RowFormat {
  using Word = WordType;
  static constexpr int n = N;
  static constexpr int width = RowMajor ? N : 1;
  static constexpr int streams = N / width;
  /// N vectors hold this many rows, which is a step.
  static constexpr int step_rows = lane_count<Word>;

  static constexpr std::int64_t vector_offset(int vector, std::int64_t stream_spacing) {
    return vector * (RowMajor ? step_rows : stream_spacing);
  }

  static constexpr int slot_at(int vector, int lane) { return RowMajor ? (vector * step_rows + lane) % N : vector; }
};

/// Appends rows to one thread's part of an output, a whole step at a time, so that a short list costs no branch. The
/// surplus of a step is overwritten by the next. Rows pass through a buffer where that surplus would leave the part,
/// and throughout if they are to bypass the cache.
template <class Format, int BufferBytes>
class RowWriter {
  using Word = typename Format::Word;
  using Vector = typename Lanes<Word>::Vector;
  static constexpr int n = Format::n;
  static constexpr int step_rows = Format::step_rows;

 public:
  /// Kept apart from the writer so that it can stay in registers.
  struct Cursor {
    Word* to;
    std::int64_t spacing;
    /// The rows that may still be appended before the next step needs more room.
    std::int64_t room;
  };

  struct Addends {
    Vector vectors[n];
  };

  RowWriter(Word* out, std::int64_t stream_spacing, std::int64_t rows, bool streaming)
      : out_(out), spacing_(stream_spacing), rows_(rows), streaming_(streaming), buffering_(streaming) {}

  Cursor begin() { return streaming_ ? empty_buffer() : Cursor{out_, spacing_, rows_ - step_rows}; }

  /// What append adds to each row.
  static Addends addends(Slots<std::int64_t, n> const& row) {
    Addends result;
    for_each_constant(Upto<n>{}, [&](auto vector) {
      constexpr int number = decltype(vector)::value;
      Vector const slots = slots_of<number>(Upto<step_rows>{});
      Vector words = Vector{} + static_cast<Word>(row[0]);
      UNFRAY_UNROLL_SLOTS
      for (int slot = 1; slot < n; ++slot)
        words = slots == static_cast<Word>(slot) ? Vector{} + static_cast<Word>(row[slot]) : words;
      result.vectors[number] = words;
    });
    return result;
  }

  /// Appends `rows` rows of a table, which must be readable for a step beyond them.
  void append(Cursor& cursor, Word const* table, std::int64_t table_spacing, std::int64_t rows,
              Addends const& addends) {
    do {
      if (cursor.room < 0) [[unlikely]]
        cursor = make_room(cursor.to);
      UNFRAY_UNROLL_SLOTS
      for (int vector = 0; vector < n; ++vector) {
        Vector const words = Lanes<Word>::load(table + Format::vector_offset(vector, table_spacing));
        Lanes<Word>::store(cursor.to + Format::vector_offset(vector, cursor.spacing), words + addends.vectors[vector]);
      }
      std::int64_t const taken = std::min<std::int64_t>(rows, step_rows);
      cursor.to += taken * Format::width;
      cursor.room -= taken;
      table += step_rows * Format::width;
    } while ((rows -= step_rows) > 0);
  }

  void finish(Cursor const& cursor) {
    if (buffering_) flush(cursor.to - start_of(0), true);
    if (streaming_) finish_streaming_lines();
  }

 private:
  static constexpr int line_words = cache_line_bytes / sizeof(Word);
  static constexpr int buffer_rows = std::max<int>(BufferBytes / (n * sizeof(Word)), line_words);
  /// Before each stream's rows lies the last line of those flushed, part of which may still be unwritten.
  static constexpr int buffer_spacing = line_words + (buffer_rows + step_rows) * Format::width;

  template <int VectorNumber, int... Lane>
  static constexpr Vector slots_of(std::integer_sequence<int, Lane...> /*lanes*/) {
    return Vector{static_cast<Word>(Format::slot_at(VectorNumber, Lane))...};
  }

  Word* start_of(int stream) { return buffer_ + stream * buffer_spacing + line_words; }
  Cursor empty_buffer() { return {start_of(0), buffer_spacing, buffer_rows}; }

  Cursor make_room(Word* to) {
    if (buffering_) {
      flush(to - start_of(0), false);
    } else {
      out_ = to;
      buffering_ = true;
    }
    return empty_buffer();
  }

  [[gnu::noinline]] void flush(std::int64_t words, bool is_last) {
    for (int stream = 0; stream < Format::streams; ++stream) {
      Word* const to = out_ + stream * spacing_;
      Word* const from = start_of(stream);
      auto const into_line =
          static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(to) / sizeof(Word) % line_words);
      std::int64_t next = has_flushed_ ? -into_line : 0;
      if (streaming_) {
        for (; next < words && (next + into_line) % line_words != 0; ++next) to[next] = from[next];
        for (; next + line_words <= words; next += line_words) stream_line(to + next, from + next);
      }
      if (is_last) {
        for (; next < words; ++next) to[next] = from[next];
      } else {
        std::memcpy(from - line_words, from + words - line_words, cache_line_bytes);
      }
    }
    out_ += words;
    has_flushed_ = true;
  }

  alignas(cache_line_bytes) Word buffer_[Format::streams * buffer_spacing];
  Word* out_;
  std::int64_t spacing_;
  std::int64_t rows_;
  bool streaming_;
  bool buffering_;
  bool has_flushed_ = false;
};

}  // namespace unfray::detail::tuples
