#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/contraction/pass.hpp>
#include <unfray/contraction/row.hpp>
#include <unfray/contraction/tile.hpp>
#include <unfray/core/balance.hpp>

namespace unfray::detail {

/// Sums products in three stages: the few terms of a tile plainly, into lanes for each output; tile to tile with
/// compensation; and at last the lanes pairwise. The order depends on the plan alone, so the rounding repeats.
template <class Scalars, Hardware hardware>
struct SumTiles {
  using Tuning = ContractionTuning<hardware>;
  using Tile = detail::Tile<Scalars, hardware>;
  using Rows = detail::Rows<Scalars, hardware>;
  using T = typename Scalars::Value;

  /// Each array is indexed by lane * outputs + output.
  struct Scratch {
    TileTables<T, hardware> tables;
    alignas(cache_line_bytes) RawArray<T, Tuning::max_columns> tile_sum;
    alignas(cache_line_bytes) RawArray<T, Tuning::max_columns> sum;
    alignas(cache_line_bytes) RawArray<T, Tuning::max_columns> error;
  };

  Pass pass;
  Blend<T> blend;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Tile const tile(pass, scratch.tables);
    tile.tabulate(team);
    int const row_threads = team.size() < Tuning::sum_row_threads ? team.size() : Tuning::sum_row_threads;
    int const lanes = pass.rows_are_outputs ? row_threads : pass.columns / pass.outputs;
    // A task is several whole groups, or one part of one group.
    auto const task = static_cast<std::uint32_t>(team.tile());
    std::uint32_t const part = task % pass.parts;
    Range const groups = tile_range(task / pass.parts, pass.parts > 1 ? 1 : pass.tiles_per_task / pass.group_tiles,
                                    pass.tiles / pass.group_tiles);
    Range const steps = tile_range(part, pass.tiles_per_task, pass.group_tiles);
    for (std::int64_t group = groups.first; group < groups.last; ++group) {
      for (std::int64_t step = steps.first; step < steps.last; ++step) {
        tile.enter(team, static_cast<std::uint32_t>(group * pass.group_tiles + step));
        T* const sum = step == steps.first ? &scratch.sum[0] : &scratch.tile_sum[0];
        tile.template specialise<Form::bare>(true, [&](auto tag) {
          if (pass.rows_are_outputs) return add_along_rows<decltype(tag)::value>(team, tile, row_threads, sum);
          add_down_columns<decltype(tag)::value>(team, tile, sum);
        });
        if (step > steps.first) add_tile_sum(team, scratch, lanes * pass.outputs, step > steps.first + 1);
      }
      if (steps.size() > 1) add_errors(team, scratch, lanes * pass.outputs);
      add_lanes(team, &scratch.sum[0], lanes);
      write(team, tile, &scratch.sum[0], part);
    }
    if (blend.streams) finish_streaming_lines();
  }

  template <Form form, class Team>
  KOKKOS_FUNCTION void add_down_columns(Team const& team, Tile const& tile, T* sum) const {
    int const columns = pass.columns;
    for (int column = team.rank(); column < columns; column += team.size()) sum[column] = T{};
    for (int row = 0; row < pass.rows; row += Tuning::sums_row_pairs ? 2 : 1) {
      bool const is_pair = Tuning::sums_row_pairs && row + 1 < pass.rows;
      auto const at = tile.template product_row<form>(row);
      auto const next = tile.template product_row<form>(is_pair ? row + 1 : row);
      for_each_pack(team, columns, [&](auto tag, int column, Spacing spacing) __attribute__((always_inline)) {
        using P = typename decltype(tag)::type;
        P value = tile.template product<P, form>(at, column, spacing);
        if (is_pair) value = value + tile.template product<P, form>(next, column, spacing);
        (value + P::load(sum + column, spacing)).store(sum + column, spacing);
      });
    }
  }

  template <Form form, class Team>
  KOKKOS_FUNCTION void add_along_rows(Team const& team, Tile const& tile, int row_threads, T* sum) const {
    using Wide = typename Rows::Wide;
    using Single = typename Rows::Single;
    for_each_row(team, row_threads, pass.rows, [&](int row, RowThreads threads) {
      auto const at = tile.template product_row<form>(row);
      Wide wide = Wide::broadcast(T{});
      Single rest{};
      Rows::for_each_pack(threads, 0, pass.columns,
                          [&](auto tag, int column, Spacing spacing) __attribute__((always_inline)) {
                            using P = typename decltype(tag)::type;
                            P const value = tile.template product<P, form>(at, column, spacing);
                            if constexpr (hardware != Hardware::cpu) {
                              // Beyond the row's end, an infinite factor has made NaN.
                              wide = wide + P::generate([&](int i) { return value[i]; }, spacing);
                            } else if constexpr (std::is_same_v<P, Wide>) {
                              wide = wide + value;
                            } else {
                              rest = rest + value;
                            }
                          });
      sum[threads.rank * pass.outputs + row] = (Rows::template total<Wide::size>(wide) + rest)[0];
    });
    team.barrier();
  }

  /// Knuth's two-sum, which finds exactly what an addition rounded away.
  template <class Team>
  KOKKOS_FUNCTION void add_tile_sum(Team const& team, Scratch& scratch, int size, bool has_errors) const {
    for_each_pack(team, size, [&](auto tag, int item, Spacing spacing) {
      using P = typename decltype(tag)::type;
      P const old = P::load(&scratch.sum[item], spacing);
      P const value = P::load(&scratch.tile_sum[item], spacing);
      P const total = old + value;
      P const added = total - old;
      P error = (old - (total - added)) + (value - added);
      if (has_errors) error = error + P::load(&scratch.error[item], spacing);
      total.store(&scratch.sum[item], spacing);
      error.store(&scratch.error[item], spacing);
    });
  }

  /// The error of an infinite sum is NaN, and is left out.
  template <class Team>
  KOKKOS_FUNCTION void add_errors(Team const& team, Scratch& scratch, int size) const {
    if constexpr (!std::is_integral_v<T>) {
      auto const or_zero = [](RealOf<T> error) { return Kokkos::isnan(error) ? RealOf<T>{} : error; };
      for (int item = team.rank(); item < size; item += team.size()) {
        if constexpr (is_complex<T>) {
          scratch.sum[item] += T(or_zero(scratch.error[item].real()), or_zero(scratch.error[item].imag()));
        } else {
          scratch.sum[item] += or_zero(scratch.error[item]);
        }
      }
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void add_lanes(Team const& team, T* sum, int lanes) const {
    for (team.barrier(); lanes > 1; team.barrier()) {
      int const folded = lanes / 2;
      lanes -= folded;
      T const* const upper = sum + lanes * pass.outputs;
      for_each_pack(team, folded * pass.outputs, [&](auto tag, int item, Spacing spacing) {
        using P = typename decltype(tag)::type;
        (P::load(sum + item, spacing) + P::load(upper + item, spacing)).store(sum + item, spacing);
      });
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void write(Team const& team, Tile const& tile, T const* sum, std::uint32_t part) const {
    int const rows = pass.output_rows;
    for_each_row(team, Rows::threads_for(team, pass.output_columns), rows, [&](int row, RowThreads threads) {
      Row target = tile.row(0, row);
      target.offset += part * pass.part_stride;
      write_from<hardware>(sum + row, rows, target, pass.output_columns, threads, blend);
    });
  }

  template <class Team, class Use>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_pack(Team const& team, int size, Use const& use) {
    Rows::for_each_pack({team.rank(), team.size()}, 0, size, use);
  }
};

}  // namespace unfray::detail
