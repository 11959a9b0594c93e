#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/index_runs.hpp>
#include <unfray/combinations/index_tables.hpp>
#include <unfray/combinations/row_writer.hpp>
#include <unfray/core/team.hpp>

namespace unfray::detail::tuples {

/// Writes indices with a team of one, by copying rows of tables and adding a number to each slot.
template <Hardware hardware, class Set, class Format>
struct CopyIndexTables {
  using Tuning = CombinationsTuning<hardware>;
  using Pattern = typename Set::Pattern;
  static constexpr int n = Format::n;
  static constexpr int gap = gap_of<Pattern>;
  using Tables = EndTables<Format, gap, Tuning::index_table_rows>;
  using Writer = RowWriter<Format, Tuning::stream_buffer_bytes>;
  using Cursor = typename Writer::Cursor;

  Set set;
  Tiling tiling;
  IndexOutput<typename Format::Word> out;
  bool streaming;
  Tables const& tables = Tables::instance();

  UNFRAY_INLINE_CALLEES void operator()(SoloTeam const& team) const {
    Tile const tile = tiling.tile(set, team.tile());
    if (tile.tuples.size() == 0) return;
    Writer writer(out.data + tile.tuples.first * out.row_stride, out.slot_stride, tile.tuples.size(), streaming);
    Cursor cursor = writer.begin();
    for (std::int64_t list = tile.first_touched(); list < tile.lists.last;) {
      if constexpr (Set::sources <= 2) {
        std::int64_t const end = std::min(list + lists_at_once, tile.lists.last);
        list = copy_whole_lists(writer, cursor, tile.tuples, {list, end});
        if (list == end) continue;
      }
      cursor = copy_part(writer, cursor, tile.tuples, list++);
    }
    writer.finish(cursor);
  }

 private:
  static constexpr int lists_at_once = 128;

  auto const& whole_list_tables() const {
    if constexpr (gap >= 0) {
      return tables;
    } else {
      return ShortListTables<Format, Pattern, 2 * Tuning::index_table_rows, Tuning::max_tabled_length>::instance();
    }
  }

  /// Copies lists while a table holds each whole, and gives the first for which none does. Those with tuples are picked
  /// out first, with no branch.
  std::int64_t copy_whole_lists(Writer& writer, Cursor& cursor, Range tuples, Range lists) const {
    if (set.origin(lists.first) < tuples.first) return lists.first;
    auto const& wholes = whole_list_tables();
    struct Copy {
      int first_row;
      int rows;
      Lengths<Pattern> addends;
    };
    Copy copies[lists_at_once];
    Copy* end = copies;
    std::int64_t const base_mask = out.as_positions ? -1 : 0;
    for (; lists.size() > 0; ++lists.first) {
      std::int64_t const rows = set.offsets(lists.first + 1) - set.offsets(lists.first);
      WholeList const whole = wholes.find(set.lengths(lists.first)[Set::sources - 1], rows);
      if (!whole.is_held || set.origin(lists.first + 1) > tuples.last) break;
      auto addends = set.starts(lists.first);
      for (std::int64_t& addend : addends.items) addend = (addend & base_mask) + whole.shift;
      *end = {static_cast<int>(whole.first_row), static_cast<int>(rows), addends};
      end += rows > 0 ? 1 : 0;
    }
    auto const& table = wholes.table();
    for (Copy const* copy = copies; copy < end; ++copy) {
      Slots<std::int64_t, n> row;
      UNFRAY_UNROLL_SLOTS
      for (int slot = 0; slot < n; ++slot) row[slot] = copy->addends[Set::source_of(slot)];
      writer.append(cursor, table.row(copy->first_row), table.spacing, copy->rows, Writer::addends(row));
    }
    return lists.first;
  }

  Cursor copy_part(Writer& writer, Cursor cursor, Range tuples, std::int64_t list) const {
    std::int64_t const first = std::max(set.origin(list), tuples.first);
    std::int64_t const count = std::min(set.origin(list + 1), tuples.last) - first;
    if (count <= 0) return cursor;
    auto const lengths = set.lengths(list);
    auto const bases = bases_of(set, list, out.as_positions);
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
        auto const& table = tables.table(ending.k);
        writer.append(cursor, table.row(tables.rows(ending.k) - to_end), table.spacing, part, Writer::addends(shifted));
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
    for (int k = 2; k <= Tables::count; ++k) {
      std::int64_t const left = end - tuple[n - k];
      if (left > tables.length(k)) break;
      ending = {k, ending.rows + binomial(left - 1 + (1 - gap) * (k - 1), k).value(), end};
    }
    return ending;
  }
};

}  // namespace unfray::detail::tuples
