#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/index_runs.hpp>
#include <unfray/combinations/index_tables.hpp>
#include <unfray/combinations/row_writer.hpp>
#include <unfray/core/team/team.hpp>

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
    for (std::int64_t first = tile.touched().first; first < tile.lists.last; first += lists_at_once) {
      // Lists with tuples are picked out first, with no branch.
      std::int64_t picked[lists_at_once];
      std::int64_t* end = picked;
      std::int64_t const* const offsets = set.offsets.data();
      for (std::int64_t list = first, last = std::min(first + lists_at_once, tile.lists.last); list < last; ++list) {
        *end = list;
        end += offsets[list + 1] > offsets[list] ? 1 : 0;
      }
      for (std::int64_t const* list = picked; list < end; ++list) {
        if constexpr (Set::sources <= 2) {
          list = copy_whole_lists(writer, cursor, tile.tuples, list, end);
          if (list == end) break;
        }
        cursor = copy_part(writer, cursor, tile.tuples, *list);
      }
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

  /// Copies lists while a table holds each whole, and gives the first for which none does.
  std::int64_t const* copy_whole_lists(Writer& writer, Cursor& cursor, Range tuples, std::int64_t const* list,
                                       std::int64_t const* end) const {
    if (set.origin(*list) < tuples.first) return list;
    auto const& wholes = whole_list_tables();
    auto const& table = wholes.table();
    std::int64_t const base_mask = out.as_positions ? -1 : 0;
    for (; list < end; ++list) {
      std::int64_t const rows = set.offsets(*list + 1) - set.offsets(*list);
      WholeList const whole = wholes.find(set.lengths(*list)[Set::sources - 1], rows);
      if (!whole.is_held || set.origin(*list + 1) > tuples.last) break;
      auto const starts = set.starts(*list);
      Slots<std::int64_t, n> row;
      UNFRAY_UNROLL_SLOTS
      for (int slot = 0; slot < n; ++slot) row[slot] = (starts[Set::source_of(slot)] & base_mask) + whole.shift;
      writer.append(cursor, table.row(whole.first_row), table.spacing, rows, Writer::addends(row));
    }
    return list;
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
