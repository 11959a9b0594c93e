#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/contraction/pass.hpp>
#include <unfray/contraction/row.hpp>
#include <unfray/core/prefetch.hpp>
#include <unfray/core/team.hpp>
#include <unfray/core/tuning/contraction.hpp>

// What both kernels do with a tile: find the elements of each factor, and multiply them.
namespace unfray::detail {

template <class T, Hardware hardware>
struct TileTables {
  using Tuning = ContractionTuning<hardware>;

  std::int64_t column[Pass::max_tables][Tuning::max_columns];
  std::int64_t row[Pass::max_tables][Tuning::max_rows];
  std::int64_t tile[Pass::max_tables];
  std::int64_t next_tile;  // of the lead track
  alignas(cache_line_bytes) RawArray<T, Tuning::max_columns> column_factor;
  RawArray<T, Tuning::max_rows> row_factor;
};

template <class Scalars, Hardware hardware>
class Tile {
  using Tuning = ContractionTuning<hardware>;
  using Rows = detail::Rows<Scalars, hardware>;
  using T = typename Scalars::Value;

 public:
  /// One row of the product, with what the loop over its columns needs most held in registers.
  struct ProductRow {
    Row first;
    Row second;
    T factor;
    T const* ahead;  // the next row of the first stream
    int number;
    int streams;
    bool has_column_factor;
    bool has_row_factor;
  };

  KOKKOS_FUNCTION Tile(Pass const& pass, TileTables<T, hardware>& tables) : pass_(pass), tables_(tables) {}

  /// Fills the tables that hold for every tile.
  template <class Team>
  KOKKOS_FUNCTION void tabulate(Team const& team) const {
    for (int track = 0; track < pass_.stage_end; ++track) {
      bool const is_stage = track == pass_.streams_end;
      int const columns = is_stage ? pass_.stage_columns : track == 0 ? pass_.outputs : pass_.columns;
      if (!pass_.tracks[track].contiguous) fill_offsets(team, tables_.column[track], columns, track, column_level);
      fill_offsets(team, tables_.row[track], is_stage ? pass_.stage_rows : pass_.rows, track, row_level);
    }
    for (int track = pass_.stage_end; track < pass_.column_factors_end; ++track) {
      multiply_table(team, &tables_.column_factor[0], pass_.columns, track == pass_.stage_end, track, column_level, 0);
    }
  }

  /// Moves to tile `number`, between two barriers.
  template <class Team>
  KOKKOS_FUNCTION void enter(Team const& team, std::uint32_t number) const {
    team.barrier();
    for (int track = team.rank(); track < pass_.stage_end; track += team.size()) {
      tables_.tile[track] = offset(track, tile_level, number);
    }
    if (Tuning::prefetches && pass_.stage_end > 1) tables_.next_tile = offset(lead(), tile_level, number + 1);
    for (int track = pass_.column_factors_end; track < pass_.row_factors_end && team.rank() < pass_.rows; ++track) {
      multiply_table(team, &tables_.row_factor[0], pass_.rows, track == pass_.column_factors_end, track, row_level,
                     offset(track, tile_level, number));
    }
    team.barrier();
  }

  KOKKOS_FUNCTION bool is_staged() const { return pass_.stage_end > pass_.streams_end; }

  KOKKOS_FORCEINLINE_FUNCTION Row row(int track, int number) const {
    Track const& source = pass_.tracks[track];
    return {source.data, tables_.tile[track] + tables_.row[track][number],
            source.contiguous ? nullptr : tables_.column[track], source.type, source.conjugated};
  }

  /// Calls use(std::integral_constant<int, Plain>{}). Plain is the number of streams if they are one or two, all plain,
  /// and `may_be_plain`; or else 0. A CPU's loops for those common cases then test fewer flags.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void specialise(bool may_be_plain, Use const& use) const {
    if constexpr (Tuning::specialises) {
      auto const is_plain = [&](int track) { return pass_.tracks[track].type == 0 && !pass_.tracks[track].conjugated; };
      if (may_be_plain && pass_.streams_end == 2 && is_plain(1)) return use(std::integral_constant<int, 1>{});
      if (may_be_plain && pass_.streams_end == 3 && is_plain(1) && is_plain(2)) {
        return use(std::integral_constant<int, 2>{});
      }
    }
    use(std::integral_constant<int, 0>{});
  }

  template <int Plain>
  KOKKOS_FORCEINLINE_FUNCTION ProductRow product_row(int number) const {
    ProductRow at{};
    at.number = number;
    at.streams = Plain > 0 ? Plain : pass_.streams_end - 1;
    if (at.streams > 0) at.first = row(1, number);
    if (Plain == 2) at.second = row(2, number);
    at.has_column_factor = pass_.column_factors_end > pass_.stage_end;
    at.has_row_factor = pass_.row_factors_end > pass_.column_factors_end;
    if (at.has_row_factor) at.factor = tables_.row_factor[number];
    if (Tuning::prefetches && Plain > 0 && !is_staged()) {
      std::int64_t const next =
          number + 1 < pass_.rows ? tables_.tile[1] + tables_.row[1][number + 1] : tables_.next_tile;
      at.ahead = static_cast<T const*>(at.first.data) + next;
    }
    return at;
  }

  template <class P, int Plain>
  KOKKOS_FORCEINLINE_FUNCTION P product(ProductRow const& at, int column, int spacing) const {
    if (Plain == 0 && at.streams == 0) return P::broadcast(T(1));
    if (Tuning::prefetches && Plain > 0 && P::size > 1 && at.first.columns == nullptr) {
      prefetch(at.ahead, column * std::int64_t{sizeof(T)});
    }
    P value = Rows::template read<P, (Plain > 0)>(at.first, column, spacing);
    if constexpr (Plain == 2) value = value * Rows::template read<P, true>(at.second, column, spacing);
    for (int track = 2; Plain == 0 && track <= at.streams; ++track) {
      value = value * Rows::template read<P>(row(track, at.number), column, spacing);
    }
    if (at.has_column_factor) value = value * P::load(&tables_.column_factor[column], spacing);
    if (at.has_row_factor) value = value * P::broadcast(at.factor);
    return value;
  }

  /// Asks for a row of what the next tile will stage. GCC would drop a call that only prefetches, unless inlined.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_stage_row(int number) const {
    Track const& source = pass_.tracks[lead()];
    if (!source.contiguous) return;
    Scalars::visit(source.type, source.data, [&](auto const* data) __attribute__((always_inline)) {
      auto const* const first = data + tables_.next_tile + tables_.row[lead()][number];
      auto const bytes = static_cast<int>(pass_.stage_columns * sizeof(*data));
      for (int byte = 0; byte < bytes; byte += cache_line_bytes) prefetch(first, byte);
      prefetch(first, bytes - 1);
    });
  }

 private:
  KOKKOS_FUNCTION int lead() const { return is_staged() ? pass_.streams_end : 1; }

  KOKKOS_FUNCTION std::int64_t offset(int track, Level level, std::uint32_t number) const {
    std::int64_t total = 0;
    for (int term = pass_.tracks[track].terms[level]; term < pass_.tracks[track].terms[level + 1]; ++term) {
      total += number / pass_.terms[term].step % pass_.terms[term].extent * pass_.terms[term].stride;
    }
    return total;
  }

  template <class Team>
  KOKKOS_FUNCTION void fill_offsets(Team const& team, std::int64_t* table, int size, int track, Level level) const {
    for (int entry = team.rank(); entry < size; entry += team.size()) table[entry] = offset(track, level, entry);
  }

  template <class Team>
  KOKKOS_FUNCTION void multiply_table(Team const& team, T* table, int size, bool is_first, int track, Level level,
                                      std::int64_t start) const {
    using Single = typename Rows::Single;
    Track const& source = pass_.tracks[track];
    for (int entry = team.rank(); entry < size; entry += team.size()) {
      Row const at{source.data, start + offset(track, level, entry), nullptr, source.type, source.conjugated};
      auto const factor = Rows::template read<Single>(at, 0, 1);
      table[entry] = (is_first ? factor : factor * Single::load(table + entry, 1))[0];
    }
  }

  Pass const& pass_;
  TileTables<T, hardware>& tables_;
};

}  // namespace unfray::detail
