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
    alignas(cache_line_bytes) RawArray<T, tuning_of<hardware, T>.stage_items> stage;
  };

  CheckedPass pass;
  Axpby<T> axpby;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Reader reader(team, pass, scratch.tables);
    T* const buffer = &scratch.stage[0];
    // Each tile puts its products in the same places, so the zeros between them last.
    for (int item = team.rank(); item < pass.items_with_zeros; item += team.size()) buffer[item] = T{};
    bool const overwrites =
        !axpby.scales_value && !axpby.reads_target && pass.arrays[0].contiguous && pass.items_with_zeros == 0;
    bool const is_simple = overwrites && reader.form() != RowForm::any;
    Range const tiles = tile_range(team.tile(), pass.tiles_per_task, pass.tiles);
    for (std::int64_t number = tiles.first; number < tiles.last; ++number) {
      reader.enter(team, static_cast<std::uint32_t>(number));
      if (reader.is_staged()) stage(team, reader, buffer);
      is_simple ? write<RowForm::unconverted>(team, reader, buffer) : write<RowForm::any>(team, reader, buffer);
      if (pass.items_with_zeros > 0) write_with_zeros(team, reader, buffer);
    }
    if (axpby.bypasses_cache) finish_streaming_lines();
  }

  template <class Team>
  KOKKOS_FUNCTION void stage(Team const& team, Reader const& reader, T* buffer) const {
    int const size = pass.stage_columns;
    for_each_row<T, hardware>(team, pass.stage_rows, size, [&](int row, Threads threads) {
      ArrayRow const from = reader.row(pass.element_factors_end, row);
      T* const to = buffer + row * pass.stage_pitch;
      threads.for_each_pack(size, [&](auto columns) UNFRAY_INLINED { columns.store(to, from.read<Scalars>(columns)); });
    });
    team.barrier();
  }

  template <RowForm Form, class Team>
  KOKKOS_FUNCTION void write(Team const& team, Reader const& reader, T* buffer) const {
    int prefetched = 0;
    bool const has_zeros = Form == RowForm::any && pass.items_with_zeros > 0;
    Axpby<T> own = axpby;
    if (has_zeros) own.reads_target = own.bypasses_cache = false;
    for_each_row<T, hardware>(team, pass.rows, pass.columns, [&](int row, Threads threads) UNFRAY_INLINED {
      auto at = reader.template product_row<Form>(row);
      if (reader.is_staged()) at.first.data = buffer;
      // Memory would idle while the stage is read, so the next tile is fetched at the pace of the writes. That
      // makes large permutations 1.3 to 2 times as fast.
      while (reader.is_staged() && prefetched * pass.rows < (row + 1) * pass.stage_rows) {
        reader.prefetch_stage_row(prefetched++);
      }
      ArrayRow target = reader.row(0, row);
      if (has_zeros) target = {buffer, {}, target.offset - reader.row(0, 0).offset, target.offsets};
      write_row<Form != RowForm::any>(target, pass.columns, threads, own, [&](auto columns) UNFRAY_INLINED {
        return reader.template product<Form>(at, columns);
      });
    });
  }

  template <class Team>
  KOKKOS_FUNCTION void write_with_zeros(Team const& team, Reader const& reader, T const* buffer) const {
    team.barrier();
    Axpby<T> own = axpby;
    own.scales_value = false;
    ArrayRow const target{pass.arrays[0].data, pass.checks[0], reader.row(0, 0).offset};
    write_row_from(buffer, 1, target, pass.items_with_zeros, Threads{team.rank(), team.size()}, own);
  }
};

}  // namespace unfray::detail
