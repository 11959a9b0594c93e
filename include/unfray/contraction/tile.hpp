#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/contraction/pass.hpp>
#include <unfray/contraction/row.hpp>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/core/team/team.hpp>
#include <unfray/core/tuning/contraction.hpp>

// What both kernels do with a tile: find the elements of each factor, and multiply them.
namespace unfray::detail {

/// What the compiler may assume of a product, so that a CPU's loops for the common ones test few flags.
enum class Form {
  bare,   // one plain, contiguous stream, and no other factor
  plain,  // one or two streams, both plain
  any
};

template <class T, Hardware hardware>
struct TileTables {
  using Tuning = ContractionTuning<hardware>;

  std::int64_t column[Pass::max_tables][Tuning::max_columns];
  std::int64_t row[Pass::max_tables][Tuning::max_rows];
  std::int64_t factor_offsets[Tuning::max_columns];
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
  template <Form form>
  using FormTag = std::integral_constant<Form, form>;

 public:
  /// One row of the product, with what the loop over its columns needs most held in registers.
  struct ProductRow {
    Row first;
    Row second;
    T factor;
    T const* ahead;  // a later row of the first stream, if that is to be fetched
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
      int const columns = is_stage ? pass_.stage_columns : track == 0 ? pass_.output_columns : pass_.columns;
      int const rows = is_stage ? pass_.stage_rows : track == 0 ? pass_.output_rows : pass_.rows;
      if (!pass_.tracks[track].contiguous) fill_offsets(team, tables_.column[track], columns, track, column_level);
      fill_offsets(team, tables_.row[track], rows, track, row_level);
    }
    if (!pass_.column_factors_move) multiply_column_factors(team, 0);
  }

  /// Moves to tile `number`, between two barriers.
  template <class Team>
  KOKKOS_FUNCTION void enter(Team const& team, std::uint32_t number) const {
    team.barrier();
    for (int track = team.rank(); track < pass_.stage_end; track += team.size()) {
      tables_.tile[track] = tile_offset(track, number);
    }
    if (Tuning::prefetches && pass_.stage_end > 1) tables_.next_tile = tile_offset(lead(), number + 1);
    if (pass_.column_factors_move) multiply_column_factors(team, number);
    multiply_factors(team, &tables_.row_factor[0], pass_.rows, row_level, pass_.column_factors_end,
                     pass_.row_factors_end, number);
    team.barrier();
  }

  KOKKOS_FUNCTION bool is_staged() const { return pass_.stage_end > pass_.streams_end; }

  KOKKOS_FORCEINLINE_FUNCTION Row row(int track, int number) const {
    Track const& source = pass_.tracks[track];
    return {source.data, tables_.tile[track] + tables_.row[track][number],
            source.contiguous ? nullptr : tables_.column[track], source.type, source.conjugated};
  }

  /// Where the tile starts in the output.
  KOKKOS_FUNCTION std::int64_t output_offset() const { return tables_.tile[0]; }

  /// Calls use(std::integral_constant<Form, form>{}) with the narrowest form that holds, from `Narrowest` on.
  template <Form Narrowest, class Use>
  KOKKOS_FORCEINLINE_FUNCTION void specialise(bool may_be_plain, Use const& use) const {
    if constexpr (Tuning::specialises) {
      auto const is_plain = [&](int track) { return pass_.tracks[track].type == 0 && !pass_.tracks[track].conjugated; };
      bool const streams_are_plain = (pass_.streams_end == 2 || (pass_.streams_end == 3 && is_plain(2))) && is_plain(1);
      if (may_be_plain && streams_are_plain) {
        bool const is_bare = pass_.tracks[1].contiguous && pass_.row_factors_end == 2;
        return is_bare ? use(FormTag<Narrowest>{}) : use(FormTag<Form::plain>{});
      }
    }
    use(FormTag<Form::any>{});
  }

  template <Form form>
  KOKKOS_FORCEINLINE_FUNCTION ProductRow product_row(int number) const {
    ProductRow at{};
    at.number = number;
    at.streams = pass_.streams_end - 1;
    if (form != Form::any || at.streams > 0) at.first = row(1, number);
    if (form == Form::plain && at.streams == 2) at.second = row(2, number);
    if (form == Form::bare) at.first.columns = nullptr;
    at.has_column_factor = form != Form::bare && pass_.column_factors_end > pass_.stage_end;
    at.has_row_factor = form != Form::bare && pass_.row_factors_end > pass_.column_factors_end;
    if (at.has_row_factor) at.factor = tables_.row_factor[number];
    if (Tuning::prefetches && form != Form::any && pass_.rows_ahead > 0 && !is_staged() &&
        at.first.columns == nullptr) {
      int const next = number + pass_.rows_ahead;
      at.ahead = static_cast<T const*>(at.first.data) + (next < pass_.rows
                                                             ? tables_.tile[1] + tables_.row[1][next]
                                                             : tables_.next_tile + tables_.row[1][next - pass_.rows]);
    }
    return at;
  }

  template <class P, Form form>
  KOKKOS_FORCEINLINE_FUNCTION P product(ProductRow const& at, int column, Spacing spacing) const {
    if (form == Form::any && at.streams == 0) return P::broadcast(T(1));
    if (Tuning::prefetches && form != Form::any && P::size > 1 && at.ahead != nullptr) {
      prefetch(at.ahead, column * std::int64_t{sizeof(T)});
    }
    P value = Rows::template read < P, form != Form::any > (at.first, column, spacing);
    if (form == Form::plain && at.streams == 2)
      value = value * Rows::template read<P, true>(at.second, column, spacing);
    for (int track = 2; form == Form::any && track <= at.streams; ++track) {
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

  KOKKOS_FUNCTION std::int64_t tile_offset(int track, std::uint32_t number) const {
    std::int64_t total = 0;
    for (int term = pass_.tracks[track].terms[tile_level]; term < pass_.tracks[track].terms[tile_level + 1]; ++term) {
      total += number / pass_.terms[term].step % pass_.terms[term].extent * pass_.terms[term].stride;
    }
    return total;
  }

  template <class Team>
  KOKKOS_FUNCTION void fill_offsets(Team const& team, std::int64_t* table, int size, int track, Level level) const {
    // For numbers up to 2^10, a product with a rounded-up reciprocal is an exact quotient.
    static_assert(Tuning::max_columns <= 1 << 10 && Tuning::max_rows <= Tuning::max_columns);
    auto const reciprocal = [](std::uint32_t divisor) { return static_cast<int>(((1U << 20) - 1) / divisor + 1); };
    for (int entry = team.rank(); entry < size; entry += team.size()) table[entry] = 0;
    for (int number = pass_.tracks[track].terms[level]; number < pass_.tracks[track].terms[level + 1]; ++number) {
      Term const term = pass_.terms[number];
      int const per_step = reciprocal(term.step);
      int const per_round = reciprocal(term.step * term.extent);
      for (int entry = team.rank(); entry < size; entry += team.size()) {
        table[entry] +=
            ((entry * per_step >> 20) - (entry * per_round >> 20) * static_cast<int>(term.extent)) * term.stride;
      }
    }
  }

  /// Fills `table` with the product of the tracks from `first` to `last`, along a column or a row of a tile.
  template <class Team>
  KOKKOS_FUNCTION void multiply_factors(Team const& team, T* table, int size, Level level, int first, int last,
                                        std::uint32_t number) const {
    using Single = typename Rows::Single;
    for (int track = first; track < last && team.rank() < size; ++track) {
      Track const& source = pass_.tracks[track];
      Row const line{source.data, tile_offset(track, number), tables_.factor_offsets, source.type, source.conjugated};
      fill_offsets(team, tables_.factor_offsets, size, track, level);
      for (int entry = team.rank(); entry < size; entry += team.size()) {
        auto const factor = Rows::template read<Single>(line, entry, 1);
        table[entry] = (track == first ? factor : factor * Single::load(table + entry, 1))[0];
      }
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void multiply_column_factors(Team const& team, std::uint32_t number) const {
    multiply_factors(team, &tables_.column_factor[0], pass_.columns, column_level, pass_.stage_end,
                     pass_.column_factors_end, number);
  }

  Pass const& pass_;
  TileTables<T, hardware>& tables_;
};

}  // namespace unfray::detail
