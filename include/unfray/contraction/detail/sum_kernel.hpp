#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/contraction/detail/tile_reader.hpp>
#include <unfray/core/balance.hpp>
#include <unfray/core/numbers.hpp>
#include <utility>

namespace unfray::detail {

/// Sums products in three stages: the few terms of a tile plainly, into several subtotals for each output; tile to tile
/// with compensation; and at last the subtotals pairwise. The order depends on the plan alone, so the rounding repeats.
template <class Scalars, Hardware hardware>
struct SumTiles {
  using T = typename Scalars::Value;
  using Tuning = ContractionTuning<hardware, T>;
  using Reader = TileReader<Scalars, hardware>;
  using Threads = RowThreads<T, hardware>;

  /// Each array is indexed by subtotal * outputs + output.
  struct Scratch {
    typename Reader::Tables tables;
    alignas(cache_line_bytes) RawArray<T, Tuning::max_columns> tile_sum;
    alignas(cache_line_bytes) RawArray<T, Tuning::max_columns> sum;
    alignas(cache_line_bytes) RawArray<T, Tuning::max_columns> error;
  };

  CheckedPass pass;
  Blend<T> blend;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Reader reader(team, pass, scratch.tables);
    Bare const form = reader.bareness();
    Threads const all{team.rank(), team.size()};
    int const subtotals = pass.rows_are_outputs ? row_threads(team) : pass.columns / pass.outputs;
    // A task is several whole groups, or one part of one group.
    auto const task = static_cast<std::uint32_t>(team.tile());
    std::uint32_t const part = task % pass.parts;
    Range const groups = tile_range(task / pass.parts, pass.parts > 1 ? 1 : pass.tiles_per_task / pass.group_tiles,
                                    pass.tiles / pass.group_tiles);
    Range const steps = tile_range(part, pass.tiles_per_task, pass.group_tiles);
    for (std::int64_t group = groups.first; group < groups.last; ++group) {
      for (std::int64_t step = steps.first; step < steps.last; ++step) {
        reader.enter(team, static_cast<std::uint32_t>(group * pass.group_tiles + step));
        T* const sum = step == steps.first ? &scratch.sum[0] : &scratch.tile_sum[0];
        form == Bare::lone     ? add_tile<true, Bare::lone>(team, reader, sum)
        : form == Bare::pair   ? add_tile<true, Bare::pair>(team, reader, sum)
        : form == Bare::scaled ? add_tile<true, Bare::scaled>(team, reader, sum)
        : reader.is_plain()    ? add_tile<true, Bare::no>(team, reader, sum)
                               : add_tile<false, Bare::no>(team, reader, sum);
        if (step > steps.first) add_tile_sum(all, scratch, subtotals * pass.outputs, step > steps.first + 1);
      }
      if (steps.size() > 1) add_errors(all, scratch, subtotals * pass.outputs);
      add_subtotals(team, &scratch.sum[0], subtotals);
      for_each_row<T, hardware>(team, pass.output_rows, pass.output_columns, [&](int row, Threads threads) {
        ArrayRow target = reader.row(0, row);
        target.offset += part * pass.part_stride;
        write_row_from(&scratch.sum[row], pass.output_rows, target, pass.output_columns, threads, blend);
      });
    }
    if (blend.streams) finish_streaming_lines();
  }

  KOKKOS_FUNCTION static int row_threads(auto const& team) { return Kokkos::min(team.size(), +Tuning::row_threads); }

  template <bool IsPlain, Bare Form, class Team>
  UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION void add_tile(Team const& team, Reader const& reader, T* sum) const {
    if (pass.rows_are_outputs) {
      share_rows<T, hardware>(team, pass.rows, row_threads(team), [&](int row, Threads threads) {
        auto const at = reader.template product_row<IsPlain, Form>(row);
        sum[threads.rank * pass.outputs + row] = threads.sum(
            pass.columns, [&](auto columns) UNFRAY_INLINED { return reader.template product<IsPlain>(at, columns); });
      });
      return team.barrier();
    }
    int const size = pass.columns;
    for (int column = team.rank(); column < size; column += team.size()) sum[column] = T{};
    // Several rows at once put more loads in flight.
    constexpr int together = Form == Bare::lone || Form == Bare::scaled ? Tuning::rows_in_flight : 2;
    int row = 0;
    for (; row + together <= pass.rows; row += together) {
      add_rows<IsPlain, Form>(team, reader, sum, row, std::make_integer_sequence<int, together>{});
    }
    for (; row < pass.rows; ++row) add_rows<IsPlain, Form>(team, reader, sum, row, std::integer_sequence<int, 0>{});
  }

  template <bool IsPlain, Bare Form, class Team, int... Row>
  KOKKOS_FORCEINLINE_FUNCTION void add_rows(Team const& team, Reader const& reader, T* sum, int first,
                                            std::integer_sequence<int, Row...> /*all*/) const {
    auto const add = [&](auto const... at) UNFRAY_INLINED {
      Threads{team.rank(), team.size()}.for_each_pack(pass.columns, [&](auto columns) UNFRAY_INLINED {
        columns.store(sum, (... + reader.template product<IsPlain>(at, columns)) + columns.load(sum));
      });
    };
    add(reader.template product_row<IsPlain, Form>(first + Row)...);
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
