#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/contraction/detail/offsets.hpp>
#include <unfray/contraction/detail/pass.hpp>
#include <unfray/contraction/detail/row.hpp>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/core/team/team.hpp>
#include <unfray/core/tuning/contraction.hpp>

namespace unfray::detail {

struct CheckedPass : Pass {
  BoundsCheck checks[max_tracks] = {};
};

/// Products of contiguous plain streams, whose loops need not ask what there is for each pack: a lone stream, two, or
/// one with a factor for each row. Sums along rows in cache gain 1.6 times by it, and a matrix times a vector 2 times.
enum class Bare { no, lone, pair, scaled };

/// What the map and the sum both do with a tile: find the elements of each factor, and multiply them.
template <class Scalars, Hardware hardware>
class TileReader {
  using T = typename Scalars::Value;
  using Tuning = ContractionTuning<hardware, T>;

 public:
  struct Tables {
    std::int64_t column[Pass::max_tables][Tuning::max_columns];
    std::int64_t row[Pass::max_tables][Tuning::max_rows];
    std::int64_t factor_offsets[Tuning::max_columns];
    std::int64_t tile[Pass::max_tables];
    alignas(cache_line_bytes) RawArray<T, Tuning::max_columns> column_factor;
    RawArray<T, Tuning::max_rows> row_factor;
  };

  /// One row of the product, with what the loop over its columns needs most held in registers.
  struct ProductRow {
    ArrayRow first;
    ArrayRow second;
    T factor;
    T const* ahead;  // a later row of the first stream, if that is to be prefetched
    int number;
    int streams;
    bool has_column_factor;
    bool has_row_factor;
  };

  /// Fills the tables that hold for every tile.
  template <class Team>
  KOKKOS_FUNCTION TileReader(Team const& team, CheckedPass const& pass, Tables& tables) : pass_(pass), tables_(tables) {
    for (int track = 0; track < pass.stage_end; ++track) {
      bool const is_stage = track == pass.streams_end;
      int const columns = is_stage ? pass.stage_columns : track == 0 ? pass.output_columns : pass.columns;
      int const rows = is_stage ? pass.stage_rows : track == 0 ? pass.output_rows : pass.rows;
      if (!pass.tracks[track].contiguous) fill_offsets(team, tables.column[track], columns, track, column_role);
      fill_offsets(team, tables.row[track], rows, track, row_role);
    }
    if (!pass.column_factors_move) multiply_factors(team, column_role, 0);
  }

  /// Moves to tile `number`, between two barriers.
  template <class Team>
  KOKKOS_FUNCTION void enter(Team const& team, std::uint32_t number) {
    team.barrier();
    for (int track = team.rank(); track < pass_.stage_end; track += team.size()) {
      tables_.tile[track] = tile_offset(track, number);
    }
    if (pass_.stage_end > 1) next_tile_ = tile_offset(is_staged() ? pass_.streams_end : 1, number + 1);
    if (pass_.column_factors_move) multiply_factors(team, column_role, number);
    multiply_factors(team, row_role, number);
    team.barrier();
  }

  KOKKOS_FUNCTION bool is_staged() const { return pass_.stage_end > pass_.streams_end; }

  /// Whether there are one or two streams, both plain. Scalings, permutations and traces are such, and their loops,
  /// which need not look up a type for each pack, are up to 1.7 times as fast.
  KOKKOS_FUNCTION bool is_plain() const {
    auto const plain = [&](int track) { return pass_.tracks[track].type == 0 && !pass_.tracks[track].conjugated; };
    return (pass_.streams_end == 2 || (pass_.streams_end == 3 && plain(2))) && plain(1);
  }

  KOKKOS_FUNCTION Bare bareness() const {
    if (!is_plain() || !pass_.tracks[1].contiguous || pass_.column_factors_end > pass_.streams_end) return Bare::no;
    bool const is_scaled = pass_.row_factors_end > pass_.streams_end;
    if (pass_.streams_end == 2) return is_scaled ? Bare::scaled : Bare::lone;
    return !is_scaled && pass_.tracks[2].contiguous ? Bare::pair : Bare::no;
  }

  KOKKOS_FORCEINLINE_FUNCTION ArrayRow row(int track, int number) const {
    return row_at(track, tables_.tile[track] + tables_.row[track][number],
                  pass_.tracks[track].contiguous ? nullptr : tables_.column[track]);
  }

  template <bool IsPlain, Bare Form = Bare::no>
  KOKKOS_FORCEINLINE_FUNCTION ProductRow product_row(int number) const {
    constexpr bool is_bare = Form != Bare::no;
    ProductRow at{};
    at.number = number;
    at.streams = !is_bare ? pass_.streams_end - 1 : Form == Bare::pair ? 2 : 1;
    if (IsPlain || at.streams > 0) at.first = row(1, number);
    if (IsPlain && at.streams == 2) at.second = row(2, number);
    if (is_bare) at.first.offsets = at.second.offsets = nullptr;
    at.has_column_factor = !is_bare && pass_.column_factors_end > pass_.stage_end;
    at.has_row_factor = is_bare ? Form == Bare::scaled : pass_.row_factors_end > pass_.column_factors_end;
    if (at.has_row_factor) at.factor = tables_.row_factor[number];
    if (IsPlain && pass_.rows_ahead > 0 && !is_staged() && at.first.offsets == nullptr) {
      int const next = number + pass_.rows_ahead;
      at.ahead =
          static_cast<T const*>(at.first.data) +
          (next < pass_.rows ? tables_.tile[1] + tables_.row[1][next] : next_tile_ + tables_.row[1][next - pass_.rows]);
    }
    return at;
  }

  template <bool IsPlain, class P>
  KOKKOS_FORCEINLINE_FUNCTION P product(ProductRow const& at, PackColumns<P> columns) const {
    if (!IsPlain && at.streams == 0) return P::broadcast(T(1));
    if (IsPlain && P::size > 1 && at.ahead != nullptr) prefetch(at.ahead, columns.first * std::int64_t{sizeof(T)});
    P value = at.first.template read<Scalars, IsPlain>(columns);
    if (IsPlain && at.streams == 2) value = value * at.second.template read<Scalars, true>(columns);
    for (int track = 2; !IsPlain && track <= at.streams; ++track) {
      value = value * row(track, at.number).template read<Scalars>(columns);
    }
    if (at.has_column_factor) value = value * columns.load(&tables_.column_factor[0]);
    if (at.has_row_factor) value = value * P::broadcast(at.factor);
    return value;
  }

  /// Asks for a row of what the next tile will stage. GCC would drop a call that only prefetches, unless inlined.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_stage_row(int number) const {
    Track const& source = pass_.tracks[pass_.streams_end];
    if (!source.contiguous) return;
    int const item_bytes =
        Scalars::visit(source.type, [](auto from) -> int { return sizeof(typename decltype(from)::type); });
    std::int64_t const first = (next_tile_ + tables_.row[pass_.streams_end][number]) * item_bytes;
    int const bytes = pass_.stage_columns * item_bytes;
    for (int byte = 0; byte < bytes; byte += cache_line_bytes) prefetch(source.data, first + byte);
    prefetch(source.data, first + bytes - 1);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION ArrayRow row_at(int track, std::int64_t offset, std::int64_t const* offsets) const {
    Track const& source = pass_.tracks[track];
    return {source.data, pass_.checks[track], offset, offsets, source.type, source.conjugated};
  }

  KOKKOS_FUNCTION std::int64_t tile_offset(int track, std::uint32_t number) const {
    std::uint8_t const* const bounds = pass_.tracks[track].terms;
    return offset_of(number, pass_.terms, bounds[tile_role], bounds[tile_role + 1]);
  }

  template <class Team>
  KOKKOS_FUNCTION void fill_offsets(Team const& team, std::int64_t* table, int size, int track, LoopRole role) const {
    static_assert(Tuning::max_columns <= max_tabulated_offsets && Tuning::max_rows <= Tuning::max_columns);
    std::uint8_t const* const bounds = pass_.tracks[track].terms;
    tabulate_offsets(team, table, size, pass_.terms, bounds[role], bounds[role + 1]);
  }

  /// Fills the table of the factors that vary only from column to column of tile `number`, or only from row to row.
  template <class Team>
  KOKKOS_FUNCTION void multiply_factors(Team const& team, LoopRole role, std::uint32_t number) const {
    bool const of_rows = role == row_role;
    T* const table = of_rows ? &tables_.row_factor[0] : &tables_.column_factor[0];
    int const size = of_rows ? pass_.rows : pass_.columns;
    int const first = of_rows ? pass_.column_factors_end : pass_.stage_end;
    int const last = of_rows ? pass_.row_factors_end : pass_.column_factors_end;
    for (int track = first; track < last && team.rank() < size; ++track) {
      ArrayRow const line = row_at(track, tile_offset(track, number), tables_.factor_offsets);
      fill_offsets(team, tables_.factor_offsets, size, track, role);
      for (int entry = team.rank(); entry < size; entry += team.size()) {
        auto const factor = line.read_one<Scalars>(entry);
        table[entry] = (track == first ? factor : factor * Pack<T, 1>{table[entry]})[0];
      }
    }
  }

  CheckedPass const& pass_;
  Tables& tables_;
  std::int64_t next_tile_ = 0;  // where the array that is prefetched has its next tile
};

}  // namespace unfray::detail
