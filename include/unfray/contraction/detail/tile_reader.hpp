#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/contraction/detail/offsets.hpp>
#include <unfray/contraction/detail/pass.hpp>
#include <unfray/contraction/detail/row.hpp>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/core/team/team.hpp>

namespace unfray::detail {

struct CheckedPass : Pass {
  BoundsCheck checks[max_arrays] = {};
};

/// What a loop over a row may assume of the factors that it reads for each element, and so need not ask for each pack.
enum class RowForm {
  any,
  /// One or two, of the result's type and not conjugated. Scalings and permutations gain up to 1.7 times.
  unconverted,
  /// The same, and contiguous. Sums in cache gain a further 1.6 times, and a matrix times a vector 2 times.
  one_alone,
  two_alone,
  one_with_row_factor
};

/// What the map and the sum both do with a tile: find the elements of each factor, and multiply them.
template <class Scalars, Hardware hardware>
class TileReader {
  using T = typename Scalars::Value;
  static constexpr int max_rows = tuning_of<hardware, T>.max_rows;
  static constexpr int max_columns = tuning_of<hardware, T>.max_columns;

 public:
  struct Tables {
    std::int64_t column[Pass::max_tables][max_columns];
    std::int64_t row[Pass::max_tables][max_rows];
    std::int64_t factor_offsets[max_columns];
    std::int64_t tile[Pass::max_tables];
    alignas(cache_line_bytes) RawArray<T, max_columns> column_factor;
    RawArray<T, max_rows> row_factor;
  };

  /// One row of the product, with what the loop over its columns needs most held in registers.
  struct ProductRow {
    ArrayRow first;
    ArrayRow second;
    T factor;
    T const* ahead;  // a later row of `first`, if that is to be prefetched
    int number;
    int element_factors;
    bool has_column_factor;
    bool has_row_factor;
  };

  /// Fills the tables that hold for every tile.
  template <class Team>
  KOKKOS_FUNCTION TileReader(Team const& team, CheckedPass const& pass, Tables& tables) : pass_(pass), tables_(tables) {
    for (int array = 0; array < pass.stage_end; ++array) {
      bool const is_stage = array == pass.element_factors_end;
      int const columns = is_stage ? pass.stage_columns : array == 0 ? pass.output_columns : pass.columns;
      int const rows = is_stage ? pass.stage_rows : array == 0 ? pass.output_rows : pass.rows;
      if (!pass.arrays[array].contiguous) fill_offsets(team, tables.column[array], columns, array, column_role);
      fill_offsets(team, tables.row[array], rows, array, row_role);
    }
    if (!pass.column_factors_move) multiply_factors(team, column_role, 0);
  }

  /// Moves to tile `number`, between two barriers.
  template <class Team>
  KOKKOS_FUNCTION void enter(Team const& team, std::uint32_t number) {
    team.barrier();
    for (int array = team.rank(); array < pass_.stage_end; array += team.size()) {
      tables_.tile[array] = tile_offset(array, number);
    }
    if (pass_.stage_end > 1) next_tile_ = tile_offset(is_staged() ? pass_.element_factors_end : 1, number + 1);
    if (pass_.column_factors_move) multiply_factors(team, column_role, number);
    multiply_factors(team, row_role, number);
    team.barrier();
  }

  KOKKOS_FUNCTION bool is_staged() const { return pass_.stage_end > pass_.element_factors_end; }

  KOKKOS_FUNCTION RowForm form() const {
    int const count = pass_.element_factors_end - 1;
    if (count != 1 && count != 2) return RowForm::any;
    PassArray const& first = pass_.arrays[1];
    PassArray const& last = pass_.arrays[count];
    if (first.type != 0 || first.conjugated || last.type != 0 || last.conjugated) return RowForm::any;
    if (!first.contiguous || !last.contiguous || pass_.column_factors_end > count + 1) return RowForm::unconverted;
    if (pass_.row_factors_end > count + 1) return count == 1 ? RowForm::one_with_row_factor : RowForm::unconverted;
    return count == 1 ? RowForm::one_alone : RowForm::two_alone;
  }

  KOKKOS_FORCEINLINE_FUNCTION ArrayRow row(int array, int number) const {
    return row_at(array, tables_.tile[array] + tables_.row[array][number],
                  pass_.arrays[array].contiguous ? nullptr : tables_.column[array]);
  }

  template <RowForm Form>
  KOKKOS_FORCEINLINE_FUNCTION ProductRow product_row(int number) const {
    constexpr bool is_general = Form == RowForm::any;
    constexpr bool is_contiguous = Form > RowForm::unconverted;
    ProductRow at{};
    at.number = number;
    at.element_factors = !is_contiguous ? pass_.element_factors_end - 1 : Form == RowForm::two_alone ? 2 : 1;
    if (!is_general || at.element_factors > 0) at.first = row(1, number);
    if (!is_general && at.element_factors == 2) at.second = row(2, number);
    if (is_contiguous) at.first.offsets = at.second.offsets = nullptr;
    at.has_column_factor = !is_contiguous && pass_.column_factors_end > pass_.stage_end;
    at.has_row_factor =
        is_contiguous ? Form == RowForm::one_with_row_factor : pass_.row_factors_end > pass_.column_factors_end;
    if (at.has_row_factor) at.factor = tables_.row_factor[number];
    if (!is_general && pass_.rows_ahead > 0 && !is_staged() && at.first.offsets == nullptr) {
      int const next = number + pass_.rows_ahead;
      at.ahead =
          static_cast<T const*>(at.first.data) +
          (next < pass_.rows ? tables_.tile[1] + tables_.row[1][next] : next_tile_ + tables_.row[1][next - pass_.rows]);
    }
    return at;
  }

  template <RowForm Form, class P>
  KOKKOS_FORCEINLINE_FUNCTION P product(ProductRow const& at, PackColumns<P> columns) const {
    constexpr bool is_general = Form == RowForm::any;
    if (is_general && at.element_factors == 0) return P::broadcast(T(1));
    if (!is_general && P::size > 1 && at.ahead != nullptr) prefetch(at.ahead, columns.first * std::int64_t{sizeof(T)});
    P value = at.first.template read<Scalars, !is_general>(columns);
    if (!is_general && at.element_factors == 2) value = value * at.second.template read<Scalars, true>(columns);
    for (int array = 2; is_general && array <= at.element_factors; ++array) {
      value = value * row(array, at.number).template read<Scalars>(columns);
    }
    if (at.has_column_factor) value = value * columns.load(&tables_.column_factor[0]);
    if (at.has_row_factor) value = value * P::broadcast(at.factor);
    return value;
  }

  /// Asks for a row of what the next tile will stage. GCC would drop a call that only prefetches, unless inlined.
  KOKKOS_FORCEINLINE_FUNCTION void prefetch_stage_row(int number) const {
    PassArray const& source = pass_.arrays[pass_.element_factors_end];
    if (!source.contiguous) return;
    int const item_bytes =
        Scalars::visit(source.type, [](auto from) -> int { return sizeof(typename decltype(from)::type); });
    std::int64_t const first = (next_tile_ + tables_.row[pass_.element_factors_end][number]) * item_bytes;
    int const bytes = pass_.stage_columns * item_bytes;
    for (int byte = 0; byte < bytes; byte += cache_line_bytes) prefetch(source.data, first + byte);
    prefetch(source.data, first + bytes - 1);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION ArrayRow row_at(int array, std::int64_t offset, std::int64_t const* offsets) const {
    PassArray const& source = pass_.arrays[array];
    return {source.data, pass_.checks[array], offset, offsets, source.type, source.conjugated};
  }

  KOKKOS_FUNCTION std::int64_t tile_offset(int array, std::uint32_t number) const {
    std::uint8_t const* const bounds = pass_.arrays[array].digits;
    return offset_of(number, pass_.digits, bounds[tile_role], bounds[tile_role + 1]);
  }

  template <class Team>
  KOKKOS_FUNCTION void fill_offsets(Team const& team, std::int64_t* table, int size, int array, LoopRole role) const {
    static_assert(max_columns <= max_tabulated_offsets && max_rows <= max_columns);
    std::uint8_t const* const bounds = pass_.arrays[array].digits;
    tabulate_offsets(team, table, size, pass_.digits, bounds[role], bounds[role + 1]);
  }

  /// Fills the table of the factors that vary only from column to column of tile `number`, or only from row to row.
  template <class Team>
  KOKKOS_FUNCTION void multiply_factors(Team const& team, LoopRole role, std::uint32_t number) const {
    bool const of_rows = role == row_role;
    T* const table = of_rows ? &tables_.row_factor[0] : &tables_.column_factor[0];
    int const size = of_rows ? pass_.rows : pass_.columns;
    int const first = of_rows ? pass_.column_factors_end : pass_.stage_end;
    int const last = of_rows ? pass_.row_factors_end : pass_.column_factors_end;
    for (int array = first; array < last && team.rank() < size; ++array) {
      ArrayRow const line = row_at(array, tile_offset(array, number), tables_.factor_offsets);
      fill_offsets(team, tables_.factor_offsets, size, array, role);
      for (int entry = team.rank(); entry < size; entry += team.size()) {
        auto const factor = line.read_one<Scalars>(entry);
        table[entry] = (array == first ? factor : factor * Pack<T, 1>{table[entry]})[0];
      }
    }
  }

  CheckedPass const& pass_;
  Tables& tables_;
  std::int64_t next_tile_ = 0;  // where the array that is prefetched has its next tile
};

}  // namespace unfray::detail
