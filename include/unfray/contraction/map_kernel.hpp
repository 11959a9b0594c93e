#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/contraction/pass.hpp>
#include <unfray/contraction/row.hpp>
#include <unfray/contraction/tile.hpp>
#include <unfray/core/balance.hpp>

namespace unfray::detail {

/// Writes one product for each element of the output. Where the largest operand lies in another order, each of its
/// tiles is first staged in scratch, so that both sides move in long runs.
template <class Scalars, Hardware hardware>
struct MapTiles {
  using Tuning = ContractionTuning<hardware>;
  using Tile = detail::Tile<Scalars, hardware>;
  using Rows = detail::Rows<Scalars, hardware>;
  using T = typename Scalars::Value;

  struct Scratch {
    TileTables<T, hardware> tables;
    alignas(cache_line_bytes) RawArray<T, Tuning::stage_bytes / sizeof(T)> stage;
  };

  Pass pass;
  Blend<T> blend;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Tile const tile(pass, scratch.tables);
    tile.tabulate(team);
    // Each tile puts its products in the same places, so the zeros between them last.
    for (int item = team.rank(); item < pass.spread; item += team.size()) scratch.stage[item] = T{};
    bool const overwrites = !blend.scales_value && !blend.reads_target && pass.tracks[0].contiguous && pass.spread == 0;
    Range const tiles = tile_range(team.tile(), pass.tiles_per_task, pass.tiles);
    for (std::int64_t number = tiles.first; number < tiles.last; ++number) {
      tile.enter(team, static_cast<std::uint32_t>(number));
      if (tile.is_staged()) stage(team, tile, &scratch.stage[0]);
      tile.template specialise<Form::plain>(
          overwrites, [&](auto tag) { write<decltype(tag)::value>(team, tile, &scratch.stage[0]); });
      if (pass.spread > 0) write_spread(team, tile, &scratch.stage[0]);
    }
    if (blend.streams) finish_streaming_lines();
  }

  template <class Team>
  KOKKOS_FUNCTION void stage(Team const& team, Tile const& tile, T* buffer) const {
    int const columns = pass.stage_columns;
    for_each_row(team, Rows::threads_for(team, columns), pass.stage_rows, [&](int row, RowThreads threads) {
      Row const from = tile.row(pass.streams_end, row);
      T* const to = buffer + row * pass.stage_pitch;
      Rows::for_each_pack(threads, 0, columns,
                          [&](auto tag, int column, Spacing spacing) __attribute__((always_inline)) {
                            using P = typename decltype(tag)::type;
                            Rows::template read<P>(from, column, spacing).store(to + column, spacing);
                          });
    });
    team.barrier();
  }

  template <Form form, class Team>
  KOKKOS_FUNCTION void write(Team const& team, Tile const& tile, T* buffer) const {
    int prefetched = 0;
    bool const spreads = form == Form::any && pass.spread > 0;
    Blend<T> own = blend;
    if (spreads) own.reads_target = own.streams = false;
    bool const is_ragged = Tuning::prefetches && own.streams &&
                           (splits_line(output_row(tile, 0)) || splits_line(output_row(tile, 0) + pass.columns) ||
                            splits_line(output_row(tile, pass.rows > 1 ? 1 : 0)));
    for_each_row(
        team, Rows::threads_for(team, pass.columns), pass.rows,
        [&](int row, RowThreads threads) __attribute__((always_inline)) {
          auto at = tile.template product_row<form>(row);
          if (tile.is_staged()) at.first.data = buffer;
          // Memory would idle while the stage is read, so the next tile is fetched at the pace of the writes.
          while (Tuning::prefetches && tile.is_staged() && prefetched * pass.rows < (row + 1) * pass.stage_rows) {
            tile.prefetch_stage_row(prefetched++);
          }
          auto const product = [&](auto tag, int column, Spacing spacing) __attribute__((always_inline)) {
            return tile.template product<typename decltype(tag)::type, form>(at, column, spacing);
          };
          if (is_ragged) prefetch_row_ends(tile, row);
          Row target = tile.row(0, row);
          if (spreads) target = {buffer, target.offset - tile.output_offset(), target.columns, 0, false};
          Rows::template write<form != Form::any>(target, pass.columns, threads, own, product);
        });
  }

  KOKKOS_FUNCTION T const* output_row(Tile const& tile, int row) const {
    return static_cast<T const*>(pass.tracks[0].data) + tile.row(0, row).offset;
  }

  KOKKOS_FUNCTION static bool splits_line(T const* end) {
    return reinterpret_cast<std::uintptr_t>(end) % cache_line_bytes != 0;
  }

  /// The parts of lines at a row's ends are stored as usual, and would hold up the stream while those are fetched.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_row_ends(Tile const& tile, int row) const {
    constexpr int ahead = 4;
    for (int later = row == 0 ? 0 : row + ahead; later <= row + ahead && later < pass.rows; ++later) {
      T const* const first = output_row(tile, later);
      if (splits_line(first)) prefetch<true>(first);
      if (splits_line(first + pass.columns)) prefetch<true>(first + pass.columns);
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void write_spread(Team const& team, Tile const& tile, T const* buffer) const {
    team.barrier();
    Blend<T> own = blend;
    own.scales_value = false;
    Row const target{pass.tracks[0].data, tile.output_offset(), nullptr, 0, false};
    write_from<hardware>(buffer, 1, target, pass.spread, {team.rank(), team.size()}, own);
  }
};

}  // namespace unfray::detail
