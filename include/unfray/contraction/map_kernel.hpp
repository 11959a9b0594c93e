#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/contraction/pass.hpp>
#include <unfray/contraction/tile.hpp>
#include <unfray/core/balance.hpp>

namespace unfray::detail {

/// Writes one product for each element of the output. Where the largest operand lies in another order, each of its
/// tiles is first staged in scratch, so that both sides move in long runs.
template <class Scalars, Hardware hardware>
struct MapTiles {
  using Tuning = ContractionTuning<hardware>;
  using Tile = detail::Tile<Scalars, hardware>;
  using T = typename Scalars::Value;

  static constexpr int stage_size = Tuning::stage_bytes / sizeof(T);

  struct Scratch {
    typename Tile::Tables tables;
    alignas(cache_line_bytes) RawArray<T, stage_size> stage;
  };

  Pass pass;
  Blend<T> blend;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Tile const tile(pass, scratch.tables);
    tile.tabulate(team);
    bool const is_staged = pass.stage_end > pass.streams_end;
    Range const tiles = tile_range(team.tile(), pass.tiles_per_task, pass.tiles);
    for (std::int64_t number = tiles.first; number < tiles.last; ++number) {
      tile.enter(team, static_cast<std::uint32_t>(number));
      if (is_staged) stage(team, tile, &scratch.stage[0]);
      for_each_row(team, pass.rows, pass.columns, [&](int row, RowThreads threads) __attribute__((always_inline)) {
        auto at = tile.product_row(row);
        if (is_staged) at.first.data = &scratch.stage[0];
        Tile::write_row(tile.row(0, row), pass.columns, threads, blend,
                        [&](auto tag, int column) __attribute__((always_inline)) {
                          return tile.template product<typename decltype(tag)::type>(at, column, threads.count);
                        });
      });
    }
    if (blend.streams) Tile::Wide::finish_streaming();
  }

  template <class Team>
  KOKKOS_FUNCTION void stage(Team const& team, Tile const& tile, T* buffer) const {
    for_each_row(team, pass.stage_rows, pass.stage_columns, [&](int row, RowThreads threads) {
      auto const from = tile.row(pass.streams_end, row);
      T* const to = buffer + row * pass.stage_pitch;
      Tile::for_each_pack(threads, 0, pass.stage_columns, [&](auto tag, int column) {
        Tile::template read<typename decltype(tag)::type>(from, column, threads.count)
            .store(to + column, threads.count);
      });
    });
    team.barrier();
  }

  /// Gives a row no more threads than have a whole pack to move, and the next rows to the others.
  template <class Team, class Use>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_row(Team const& team, int rows, int columns, Use const& use) {
    int across = team.size();
    while (across > Tuning::min_row_threads && across * Tile::Wide::size > columns) across /= 2;
    RowThreads const threads{team.rank() & (across - 1), across};
    for (int row = team.rank() / across; row < rows; row += team.size() / across) use(row, threads);
  }
};

}  // namespace unfray::detail
