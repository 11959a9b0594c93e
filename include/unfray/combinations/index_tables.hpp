#pragma once

#include <algorithm>
#include <cstdint>
#include <unfray/combinations/index_runs.hpp>
#include <unfray/combinations/row_writer.hpp>
#include <vector>

// A lone thread cannot step through tuples as fast as memory takes them, so it copies them from tables. Rising indices
// repeat themselves: the last K slots, from any tuple until an earlier slot changes, are the end of the table of all
// K-tuples from some longer list, less the difference in length. Other patterns have only the table for K = 1.
namespace unfray::detail::tuples {

template <class Pattern>
inline constexpr int gap_of = -1;
template <int N, int Gap>
inline constexpr int gap_of<Rising<N, Gap>> = Gap;

template <class Format, int Gap, int MaxRows>
class EndTables {
 public:
  using Word = typename Format::Word;
  static constexpr int n = Format::n;
  static constexpr int table_count = Gap < 0 ? 1 : n;
  static constexpr int spacing = MaxRows + Format::step_rows;

  static EndTables const& instance() {
    static EndTables const tables;
    return tables;
  }

  /// The length of the list whose K-tuples fill table K, and their number.
  std::int64_t length(int k) const { return lengths_[k - 1]; }
  std::int64_t rows(int k) const { return rows_[k - 1]; }
  /// Table K ends here. Its rows have N slots, of which the first N - K are 0.
  Word const* end(int k) const { return words_ + (k - 1) * n * spacing + rows(k) * Format::width; }

 private:
  EndTables() {
    for (int k = 1; k <= table_count; ++k) {
      Rising<run_time_n, Gap == 0 ? 0 : 1> const pattern{{k}};
      std::int64_t length = 1;
      while (pattern.count({length + 1}).value() <= MaxRows) ++length;
      lengths_[k - 1] = length;
      rows_[k - 1] = pattern.count({length}).value();
      Word* row = words_ + (k - 1) * n * spacing;
      take_tuples(pattern, {length}, 0, rows(k), [&](auto const& tuple, std::int64_t /*most*/) {
        for (std::int64_t last = tuple[k - 1]; last < length; ++last, row += Format::width) {
          for (int slot = 0; slot < k; ++slot) {
            row[(n - k + slot) * (Format::streams == 1 ? 1 : spacing)] =
                static_cast<Word>(slot < k - 1 ? tuple[slot] : last);
          }
        }
        return length - tuple[k - 1];
      });
    }
  }

  std::int64_t lengths_[table_count] = {};
  std::int64_t rows_[table_count] = {};
  Word words_[table_count * n * spacing] = {};
};

template <Hardware hardware, class Set, class Format>
struct CopyIndexTables {
  using Tuning = CombinationsTuning<hardware>;
  using Pattern = typename Set::Pattern;
  using Word = typename Format::Word;
  static constexpr int n = Format::n;
  static constexpr int gap = gap_of<Pattern>;
  using Tables = EndTables<Format, gap, Tuning::index_table_rows>;
  using Writer = RowWriter<Format, Tuning::stream_buffer_bytes>;
  using Cursor = typename Writer::Cursor;

  Set set;
  Tiling tiling;
  IndexOutput<Word> out;
  bool streaming;
  Tables const& tables = Tables::instance();

  UNFRAY_INLINE_CALLEES void operator()(SoloTeam const& team) const {
    Tile const tile = tiling.tile(set, team.tile());
    if (tile.tuples.size() == 0) return;
    Writer writer(out.data + tile.tuples.first * out.row_stride, out.slot_stride, tile.tuples.size(), streaming);
    Cursor cursor = writer.begin();
    for (std::int64_t list = tile.first_touched(); list < tile.lists.last; ++list) {
      if constexpr (gap >= 0) list = copy_whole_lists(writer, cursor, tile, list);
      if (list < tile.lists.last) cursor = copy_part(writer, cursor, tile.tuples, list);
    }
    writer.finish(cursor);
  }

 private:
  /// Copies lists while each is the end of the widest table, and gives the first that is not.
  std::int64_t copy_whole_lists(Writer& writer, Cursor& cursor, Tile const& tile, std::int64_t list) const {
    std::int64_t next = set.origin(list);
    if (next < tile.tuples.first) return list;
    // Copies, since the compiler must assume that each store changes the originals.
    auto const lists = item<0>(set.lists).bounds();
    std::int64_t const* const offsets = set.offsets.data();
    std::int64_t const end = tile.tuples.last + set.window.first;
    std::int64_t const base_mask = out.as_positions ? -1 : 0;
    std::int64_t const table_length = tables.length(n);
    Word const* const table_end = tables.end(n);
    for (next = offsets[list]; list < tile.lists.last; ++list) {
      std::int64_t const start = lists.start(list);
      std::int64_t const length = lists.stop(list) - start;
      std::int64_t const rows = offsets[list + 1] - next;
      next += rows;
      if (length > table_length || next > end) break;
      Slots<std::int64_t, n> row;
      for (std::int64_t& addend : row.items) addend = (start & base_mask) + length - table_length;
      writer.append(cursor, table_end - rows * Format::width, Tables::spacing, rows, Writer::addends(row));
    }
    return list;
  }

  Cursor copy_part(Writer& writer, Cursor cursor, Range tuples, std::int64_t list) const {
    std::int64_t const first = std::max(set.origin(list), tuples.first);
    std::int64_t const count = std::min(set.origin(list + 1), tuples.last) - first;
    if (count <= 0) return cursor;
    auto const lengths = set.lengths(list);
    auto const bases = out.bases(set, list);
    take_tuples(set.pattern, lengths, first - set.origin(list), count, [&](Tuple<Pattern>& tuple, std::int64_t most) {
      Ending const ending = longest_ending(lengths, tuple);
      std::int64_t const rows = std::min(ending.rows, most);
      Slots<std::int64_t, n> row;
      UNFRAY_UNROLL_SLOTS
      for (int slot = 0; slot < n; ++slot) {
        bool const in_table = slot >= n - ending.k;
        row[slot] = bases[Set::source_of(slot)] + (in_table ? ending.end - tables.length(ending.k) : tuple[slot]);
        if (in_table && slot < n - 1) tuple[slot] = ending.end - 1 - gap * (n - 1 - slot);
      }
      // Only a run can outgrow its table. Its earlier parts are then that table shifted further down.
      for (std::int64_t done = 0; done < rows;) {
        std::int64_t const to_end = std::min(ending.rows - done, tables.rows(ending.k));
        std::int64_t const part = std::min(to_end, rows - done);
        auto shifted = row;
        shifted[n - 1] -= ending.rows - done - to_end;
        writer.append(cursor, tables.end(ending.k) - to_end * Format::width, Tables::spacing, part,
                      Writer::addends(shifted));
        done += part;
      }
      return rows;
    });
    return cursor;
  }

  /// The tuples from a given one on, until its last K slots have all reached their ends.
  struct Ending {
    int k;
    std::int64_t rows;
    /// Where the last slot stops.
    std::int64_t end;
  };

  Ending longest_ending(Lengths<Pattern> const& lengths, Tuple<Pattern> const& tuple) const {
    std::int64_t const end = set.pattern.run_end(lengths, tuple);
    Ending ending{1, end - tuple[n - 1], end};
    UNFRAY_UNROLL_SLOTS
    for (int k = 2; k <= Tables::table_count; ++k) {
      std::int64_t const left = end - tuple[n - k];
      if (left > tables.length(k)) break;
      ending = {k, ending.rows + binomial(left - 1 + (1 - gap) * (k - 1), k).value(), end};
    }
    return ending;
  }
};

}  // namespace unfray::detail::tuples
