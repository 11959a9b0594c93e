#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/contraction/detail/tile_reader.hpp>
#include <unfray/core/balance.hpp>
#include <unfray/core/numbers.hpp>
#include <utility>

namespace unfray::detail {

/// Sums products in three stages: the few terms of a tile as they come, into several subtotals for each output; tile to
/// tile with compensation; and at last the subtotals pairwise. The order depends on the plan alone, so the rounding
/// repeats.
template <class Scalars, Hardware hardware>
struct SumTiles {
  using T = typename Scalars::Value;
  using Reader = TileReader<Scalars, hardware>;
  using Threads = RowThreads<T, hardware>;
  static constexpr int max_row_threads = tuning_of<hardware, T>.row_threads;
  static constexpr int rows_in_flight = tuning_of<hardware, T>.rows_in_flight;
  static constexpr int sums_in_flight = tuning_of<hardware, T>.sums_in_flight;

  /// Each array is indexed by subtotal * outputs + output.
  struct Scratch {
    typename Reader::Tables tables;
    alignas(cache_line_bytes) RawArray<T, tuning_of<hardware, T>.max_columns> tile_sum;
    alignas(cache_line_bytes) RawArray<T, tuning_of<hardware, T>.max_columns> sum;
    alignas(cache_line_bytes) RawArray<T, tuning_of<hardware, T>.max_columns> error;
  };

  CheckedPass pass;
  Axpby<T> axpby;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Reader reader(team, pass, scratch.tables);
    RowForm const form = reader.form();
    Threads const all{team.rank(), team.size()};
    int const subtotals = pass.rows_are_outputs ? row_threads(team) : pass.columns / pass.outputs;
    // A task is several whole sums, or one part of one.
    auto const task = static_cast<std::uint32_t>(team.tile());
    std::uint32_t const part = task % pass.parts;
    Range const sums = tile_range(task / pass.parts, pass.parts > 1 ? 1 : pass.tiles_per_task / pass.tiles_per_sum,
                                  pass.tiles / pass.tiles_per_sum);
    Range const tiles = tile_range(part, pass.tiles_per_task, pass.tiles_per_sum);
    for (std::int64_t number = sums.first; number < sums.last; ++number) {
      for (std::int64_t tile = tiles.first; tile < tiles.last; ++tile) {
        reader.enter(team, static_cast<std::uint32_t>(number * pass.tiles_per_sum + tile));
        add_tile<RowForm::one_with_row_factor>(form, team, reader,
                                               tile == tiles.first ? &scratch.sum[0] : &scratch.tile_sum[0]);
        if (tile > tiles.first) add_tile_sum(all, scratch, subtotals * pass.outputs, tile > tiles.first + 1);
      }
      if (tiles.size() > 1) add_errors(all, scratch, subtotals * pass.outputs);
      add_subtotals(team, &scratch.sum[0], subtotals);
      for_each_row<T, hardware>(team, pass.output_rows, pass.output_columns, [&](int row, Threads threads) {
        ArrayRow target = reader.row(0, row);
        target.offset += part * pass.part_stride;
        write_row_from(&scratch.sum[row], pass.output_rows, target, pass.output_columns, threads, axpby);
      });
    }
    if (axpby.bypasses_cache) finish_streaming_lines();
  }

  KOKKOS_FUNCTION static int row_threads(auto const& team) { return Kokkos::min(team.size(), +max_row_threads); }

  /// Finds the loops that were compiled for `form`, from `Form` down.
  template <RowForm Form, class Team>
  KOKKOS_FUNCTION void add_tile(RowForm form, Team const& team, Reader const& reader, T* sum) const {
    if constexpr (Form != RowForm::any) {
      if (form != Form) return add_tile<RowForm{static_cast<int>(Form) - 1}>(form, team, reader, sum);
    }
    if (!pass.rows_are_outputs) return add_down_columns<Form>(team, reader, sum);
    // Rows that need a prefetch go faster several at once, short ones twice as fast. Long ones in cache go slower.
    if constexpr (Form == RowForm::one_alone || Form == RowForm::two_alone) {
      if (pass.rows_ahead > 0)
        return add_along_rows<Form>(team, reader, sum, std::make_integer_sequence<int, sums_in_flight>{});
    }
    add_along_rows<Form>(team, reader, sum, std::integer_sequence<int, 0>{});
  }

  template <RowForm Form, class Team, int... Row>
  UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION void add_along_rows(Team const& team, Reader const& reader, T* sum,
                                                                std::integer_sequence<int, Row...> /*all*/) const {
    constexpr int count = sizeof...(Row);
    // Rows that are read together lie far apart, so that each goes on in memory where an earlier one ended.
    int const apart = (pass.rows - 1) / count + 1;
    share_rows<T, hardware>(team, apart, row_threads(team), [&](int first, Threads threads) UNFRAY_INLINED {
      // The last row stands in for those beyond it.
      typename Reader::ProductRow const rows[] = {
          reader.template product_row<Form>(Kokkos::min(first + Row * apart, pass.rows - 1))...};
      typename Threads::Sum sums[count];
      threads.for_each_pack(pass.columns, [&](auto columns) UNFRAY_INLINED {
        (sums[Row].add(columns, reader.template product<Form>(rows[Row], columns)), ...);
      });
      ((sum[threads.rank * pass.outputs + rows[Row].number] = sums[Row].result()), ...);
    });
    team.barrier();
  }

  template <RowForm Form, class Team>
  UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION void add_down_columns(Team const& team, Reader const& reader,
                                                                  T* sum) const {
    // Several rows at once put more loads in flight.
    constexpr int count = Form == RowForm::any || Form == RowForm::two_alone ? 2 : rows_in_flight;
    int const size = pass.columns;
    for (int column = team.rank(); column < size; column += team.size()) sum[column] = T{};
    int row = 0;
    for (; row + count <= pass.rows; row += count) {
      add_rows<Form>(team, reader, sum, row, std::make_integer_sequence<int, count>{});
    }
    for (; row < pass.rows; ++row) add_rows<Form>(team, reader, sum, row, std::integer_sequence<int, 0>{});
  }

  template <RowForm Form, class Team, int... Row>
  KOKKOS_FORCEINLINE_FUNCTION void add_rows(Team const& team, Reader const& reader, T* sum, int first,
                                            std::integer_sequence<int, Row...> /*all*/) const {
    auto const add = [&](auto const... at) UNFRAY_INLINED {
      Threads{team.rank(), team.size()}.for_each_pack(pass.columns, [&](auto columns) UNFRAY_INLINED {
        columns.store(sum, (... + reader.template product<Form>(at, columns)) + columns.load(sum));
      });
    };
    add(reader.template product_row<Form>(first + Row)...);
  }

  /// Knuth's two-sum, which finds exactly what an addition rounded away. No flag lets a compiler reorder sums of packs.
  KOKKOS_FUNCTION static void add_tile_sum(Threads all, Scratch& scratch, int size, bool has_errors) {
    all.for_each_pack(size, [&](auto items) UNFRAY_INLINED {
      auto const old = items.load(&scratch.sum[0]);
      auto const value = items.load(&scratch.tile_sum[0]);
      auto const total = old + value;
      auto const added = total - old;
      auto const error = (old - (total - added)) + (value - added);
      items.store(&scratch.sum[0], total);
      items.store(&scratch.error[0], has_errors ? error + items.load(&scratch.error[0]) : error);
    });
  }

  /// The error of an infinite sum is NaN, and is left out.
  KOKKOS_FUNCTION static void add_errors(Threads all, Scratch& scratch, int size) {
    auto const or_zero = [](RealOf<T> error) { return is_finite(error) ? error : RealOf<T>{}; };
    for (int item = all.rank; item < size; item += all.count) {
      scratch.sum[item] += each_part(scratch.error[item], or_zero);
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void add_subtotals(Team const& team, T* sum, int subtotals) const {
    team.barrier();
    while (subtotals > 1) {
      int const folded = subtotals / 2;
      subtotals -= folded;
      T const* const upper = sum + subtotals * pass.outputs;
      Threads{team.rank(), team.size()}.for_each_pack(folded * pass.outputs, [&](auto items) UNFRAY_INLINED {
        items.store(sum, items.load(sum) + items.load(upper));
      });
      team.barrier();
    }
  }
};

}  // namespace unfray::detail
