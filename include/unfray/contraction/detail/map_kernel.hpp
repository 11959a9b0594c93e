#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/contraction/detail/tile_reader.hpp>
#include <unfray/core/balance.hpp>

namespace unfray::detail {

/// Writes one product for each element of the output. Where the largest operand lies in another order, each of its
/// tiles is first staged in scratch, so that both sides move in long runs.
template <class Scalars, Hardware hardware>
struct MapTiles {
  using T = typename Scalars::Value;
  using Reader = TileReader<Scalars, hardware>;
  using Threads = RowThreads<T, hardware>;

  struct Scratch {
    typename Reader::Tables tables;
    alignas(cache_line_bytes) RawArray<T, ContractionTuning<hardware, T>::stage_items> stage;
  };

  CheckedPass pass;
  Blend<T> blend;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Reader reader(team, pass, scratch.tables);
    T* const buffer = &scratch.stage[0];
    // Each tile puts its products in the same places, so the zeros between them last.
    for (int item = team.rank(); item < pass.spread; item += team.size()) buffer[item] = T{};
    bool const overwrites = !blend.scales_value && !blend.reads_target && pass.tracks[0].contiguous && pass.spread == 0;
    Range const tiles = tile_range(team.tile(), pass.tiles_per_task, pass.tiles);
    for (std::int64_t number = tiles.first; number < tiles.last; ++number) {
      reader.enter(team, static_cast<std::uint32_t>(number));
      if (reader.is_staged()) stage(team, reader, buffer);
      overwrites&& reader.is_plain() ? write<true>(team, reader, buffer) : write<false>(team, reader, buffer);
      if (pass.spread > 0) write_spread(team, reader, buffer);
    }
    if (blend.streams) finish_streaming_lines();
  }

  template <class Team>
  KOKKOS_FUNCTION void stage(Team const& team, Reader const& reader, T* buffer) const {
    int const size = pass.stage_columns;
    for_each_row<T, hardware>(team, pass.stage_rows, size, [&](int row, Threads threads) {
      ArrayRow const from = reader.row(pass.streams_end, row);
      T* const to = buffer + row * pass.stage_pitch;
      threads.for_each_pack(size, [&](auto columns) UNFRAY_INLINED { columns.store(to, from.read<Scalars>(columns)); });
    });
    team.barrier();
  }

  template <bool IsPlain, class Team>
  KOKKOS_FUNCTION void write(Team const& team, Reader const& reader, T* buffer) const {
    int prefetched = 0;
    bool const spreads = !IsPlain && pass.spread > 0;
    Blend<T> own = blend;
    if (spreads) own.reads_target = own.streams = false;
    for_each_row<T, hardware>(team, pass.rows, pass.columns, [&](int row, Threads threads) UNFRAY_INLINED {
      auto at = reader.template product_row<IsPlain>(row);
      if (reader.is_staged()) at.first.data = buffer;
      // Memory would idle while the stage is read, so the next tile is fetched at the pace of the writes. That
      // permutes a tensor of floats with 24 indices nearly twice as fast.
      while (reader.is_staged() && prefetched * pass.rows < (row + 1) * pass.stage_rows) {
        reader.prefetch_stage_row(prefetched++);
      }
      if (own.streams) prefetch_row_ends(reader, row);
      ArrayRow target = reader.row(0, row);
      if (spreads) target = {buffer, {}, target.offset - reader.row(0, 0).offset, target.offsets};
      write_row<IsPlain>(target, pass.columns, threads, own,
                         [&](auto columns) UNFRAY_INLINED { return reader.template product<IsPlain>(at, columns); });
    });
  }

  /// Parts of cache lines at a row's ends are stored as usual, and would hold up the stream while those are fetched.
  /// Asking ahead makes the transpose of a matrix with odd extents 1.5 times as fast.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_row_ends(Reader const& reader, int row) const {
    constexpr int ahead = 4;
    for (int later = row == 0 ? 0 : row + ahead; later <= row + ahead && later < pass.rows; ++later) {
      T const* const first = static_cast<T const*>(pass.tracks[0].data) + reader.row(0, later).offset;
      if (reinterpret_cast<std::uintptr_t>(first) % cache_line_bytes != 0) prefetch<true>(first);
      if (reinterpret_cast<std::uintptr_t>(first + pass.columns) % cache_line_bytes != 0)
        prefetch<true>(first + pass.columns);
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void write_spread(Team const& team, Reader const& reader, T const* buffer) const {
    team.barrier();
    Blend<T> own = blend;
    own.scales_value = false;
    ArrayRow const target{pass.tracks[0].data, pass.checks[0], reader.row(0, 0).offset};
    write_row_from(buffer, 1, target, pass.spread, Threads{team.rank(), team.size()}, own);
  }
};

}  // namespace unfray::detail
