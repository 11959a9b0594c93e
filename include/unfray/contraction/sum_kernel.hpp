#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/contraction/pass.hpp>
#include <unfray/contraction/tile.hpp>
#include <unfray/core/balance.hpp>

namespace unfray::detail {

/// Sums products column by column: a tile's few rows plainly, tile to tile with compensation, and at last the columns
/// of each output pairwise. The order depends on the plan alone, so the rounding repeats.
template <class Scalars, Hardware hardware>
struct SumTiles {
  using Tuning = ContractionTuning<hardware>;
  using Tile = detail::Tile<Scalars, hardware>;
  using T = typename Scalars::Value;
  using Single = typename Tile::Single;

  struct Scratch {
    typename Tile::Tables tables;
    alignas(cache_line_bytes) RawArray<T, Tuning::max_columns> sum;
    alignas(cache_line_bytes) RawArray<T, Tuning::max_columns> error;
  };

  Pass pass;
  Blend<T> blend;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Tile const tile(pass, scratch.tables);
    tile.tabulate(team);
    // A task is several whole groups, or one part of one group.
    auto const task = static_cast<std::uint32_t>(team.tile());
    std::uint32_t const part = task % pass.parts;
    Range const groups = tile_range(task / pass.parts, pass.parts > 1 ? 1 : pass.tiles_per_task / pass.group_tiles,
                                    pass.tiles / pass.group_tiles);
    Range const steps = tile_range(part, pass.tiles_per_task, pass.group_tiles);
    for (std::int64_t group = groups.first; group < groups.last; ++group) {
      for (std::int64_t step = steps.first; step < steps.last; ++step) {
        tile.enter(team, static_cast<std::uint32_t>(group * pass.group_tiles + step));
        add_rows(team, tile, scratch, step == steps.first);
      }
      if (steps.size() > 1) add_errors(team, scratch);
      add_lanes(team, &scratch.sum[0]);
      write(team, tile, &scratch.sum[0], part);
    }
    if (blend.streams) Tile::Wide::finish_streaming();
  }

  template <class Team>
  KOKKOS_FUNCTION void add_rows(Team const& team, Tile const& tile, Scratch& scratch, bool is_first) const {
    int const spacing = team.size();
    Tile::for_each_pack({team.rank(), spacing}, 0, pass.columns, [&](auto tag, int column) {
      using P = typename decltype(tag)::type;
      P value = P::broadcast(T{});
      P error = value;
      for (int row = 0; row < pass.rows; ++row) {
        value = value + tile.template product<P>(tile.product_row(row), column, spacing);
      }
      if (!is_first) {
        // Knuth's two-sum, which finds exactly what the addition rounded away.
        P const old = P::load(&scratch.sum[column], spacing);
        P const total = old + value;
        P const added = total - old;
        error = P::load(&scratch.error[column], spacing) + ((old - (total - added)) + (value - added));
        value = total;
      }
      value.store(&scratch.sum[column], spacing);
      error.store(&scratch.error[column], spacing);
    });
  }

  /// The error of an infinite sum is NaN, and is left out.
  template <class Team>
  KOKKOS_FUNCTION void add_errors(Team const& team, Scratch& scratch) const {
    if constexpr (!std::is_integral_v<T>) {
      auto const or_zero = [](RealOf<T> error) { return Kokkos::isnan(error) ? RealOf<T>{} : error; };
      for (int column = team.rank(); column < pass.columns; column += team.size()) {
        if constexpr (is_complex<T>) {
          scratch.sum[column] += T(or_zero(scratch.error[column].real()), or_zero(scratch.error[column].imag()));
        } else {
          scratch.sum[column] += or_zero(scratch.error[column]);
        }
      }
    }
  }

  /// Halves the lanes until one is left. Either the lanes or the outputs are adjacent.
  template <class Team>
  KOKKOS_FUNCTION void add_lanes(Team const& team, T* sum) const {
    bool const by_output = pass.output_step > 1;
    for (int lanes = pass.lanes; lanes > 1; lanes -= lanes / 2) {
      team.barrier();
      int const distance = (lanes - lanes / 2) * pass.lane_step;
      for (int run = 0; run < (by_output ? pass.outputs : 1); ++run) {
        T* const to = sum + run * pass.output_step;
        Tile::for_each_pack({team.rank(), team.size()}, 0, lanes / 2 * pass.lane_step, [&](auto tag, int column) {
          using P = typename decltype(tag)::type;
          (P::load(to + column, team.size()) + P::load(to + column + distance, team.size()))
              .store(to + column, team.size());
        });
      }
    }
    team.barrier();
  }

  template <class Team>
  KOKKOS_FUNCTION void write(Team const& team, Tile const& tile, T const* sum, std::uint32_t part) const {
    auto target = tile.row(0, 0);
    target.offset += part * pass.part_stride;
    int const step = pass.output_step;
    Tile::write_row(target, pass.outputs, {team.rank(), team.size()}, blend, [&](auto tag, int output) {
      using P = typename decltype(tag)::type;
      if (step == 1) return P::load(sum + output, team.size());
      return P::generate([&](int i) { return sum[(output + i * team.size()) * step]; });
    });
  }
};

}  // namespace unfray::detail
