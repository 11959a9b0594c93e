#pragma once

#include <cstdint>
#include <unfray/combinations/index_runs.hpp>
#include <unfray/combinations/patterns.hpp>

// Tables of tuples on the host, from which a lone thread copies, since it cannot step as fast as memory takes them.
// Each is built once, on first use.
namespace unfray::detail::tuples {

/// The least rise from slot to slot, or -1 for a pattern whose indices need not rise.
template <class Pattern>
inline constexpr int gap_of = -1;
template <int N, int Gap>
inline constexpr int gap_of<Rising<N, Gap>> = Gap;

/// `Rows` rows in a RowFormat, which can be read a step beyond their end.
template <class Format, int Rows>
class RowTable {
 public:
  static constexpr int spacing = Rows + Format::step_rows;

  typename Format::Word const* row(std::int64_t number) const { return words_ + number * Format::width; }

  /// Writes the tuples of one list from a row on, into the last slots, and gives their number.
  template <class Pattern>
  std::int64_t write(std::int64_t first_row, Pattern const& pattern, Lengths<Pattern> const& lengths) {
    std::int64_t const count = pattern.count(lengths).value();
    if (count == 0) return 0;
    constexpr int slot_stride = Format::streams == 1 ? 1 : spacing;
    auto* to = words_ + first_row * Format::width + (Format::n - pattern.n) * slot_stride;
    take_tuples(pattern, lengths, 0, count, [&](auto const& tuple, std::int64_t most) {
      return write_run(pattern, lengths, {}, tuple, most, to, Format::width, slot_stride);
    });
    return count;
  }

 private:
  typename Format::Word words_[Format::n * spacing] = {};
};

/// Where a table holds all the tuples of a list, and what must be added to their indices.
struct WholeList {
  bool is_held;
  std::int64_t first_row;
  std::int64_t shift;
};

/// Rising indices repeat themselves: the last K slots, from any tuple until an earlier slot changes, are the end of the
/// K-tuples of some longer list, less the difference in length. Other patterns repeat only their runs, where K is 1.
template <class Format, int Gap, int MaxRows>
class EndTables {
 public:
  static constexpr int count = Gap < 0 ? 1 : Format::n;
  using Table = RowTable<Format, MaxRows>;

  [[gnu::noinline]] static EndTables const& instance() {
    static EndTables const tables;
    return tables;
  }

  /// The length of the list whose K-tuples fill table K, and their number. Earlier slots hold 0.
  std::int64_t length(int k) const { return lengths_[k - 1]; }
  std::int64_t rows(int k) const { return rows_[k - 1]; }
  Table const& table(int k = count) const { return tables_[k - 1]; }

  WholeList find(std::int64_t list_length, std::int64_t tuples) const {
    return {list_length <= length(count), rows(count) - tuples, list_length - length(count)};
  }

 private:
  EndTables() {
    for (int k = 1; k <= count; ++k) {
      Rising<run_time_n, Gap == 0 ? 0 : 1> const pattern{{k}};
      while (pattern.count({length(k) + 1}).value() <= MaxRows) ++lengths_[k - 1];
      rows_[k - 1] = tables_[k - 1].write(0, pattern, {length(k)});
    }
  }

  std::int64_t lengths_[count] = {};
  std::int64_t rows_[count] = {};
  Table tables_[count];
};

/// The permutations of each short length, or the product of a list of MaxLength with one of each short length, which
/// starts with the product of any shorter list.
template <class Format, class Pattern, int MaxRows, int MaxLength>
class ShortListTables {
 public:
  using Table = RowTable<Format, MaxRows>;
  static_assert(Pattern::sources <= 2);

  [[gnu::noinline]] static ShortListTables const& instance() {
    static ShortListTables const tables;
    return tables;
  }

  Table const& table() const { return table_; }

  WholeList find(std::int64_t last_length, std::int64_t tuples) const {
    std::int64_t const length = last_length <= MaxLength ? last_length : 0;
    return {tuples <= rows_[length], first_rows_[length], 0};
  }

 private:
  ShortListTables() {
    Pattern const pattern;
    Lengths<Pattern> lengths{MaxLength};
    for (std::int64_t length = 1, row = 0; length <= MaxLength; row += rows_[length++]) {
      lengths[Pattern::sources - 1] = length;
      if (row + pattern.count(lengths).value() > MaxRows) return;
      first_rows_[length] = row;
      rows_[length] = table_.write(row, pattern, lengths);
    }
  }

  std::int64_t first_rows_[MaxLength + 1] = {};
  std::int64_t rows_[MaxLength + 1] = {};
  Table table_;
};

}  // namespace unfray::detail::tuples
