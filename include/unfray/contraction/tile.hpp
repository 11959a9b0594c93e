#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/contraction/pass.hpp>
#include <unfray/contraction/scalar.hpp>
#include <unfray/core/pack.hpp>
#include <unfray/core/team.hpp>
#include <unfray/core/tuning/contraction.hpp>
#include <unfray/core/vector_pack.hpp>

// What both kernels do with a tile: find its elements, multiply them, and write results.
namespace unfray::detail {

/// target = alpha * value + beta * target. A factor of 1 is skipped, since it would turn a complex infinity into NaN.
template <class T>
struct Blend {
  T alpha;
  T beta;
  bool scales_value;
  bool reads_target;
  bool scales_target;
  bool streams;
};

/// A thread's place among those that share a row: it takes columns rank, rank + count and so on.
struct RowThreads {
  int rank;
  int count;
};

template <class T, Hardware hardware>
struct TileTables {
  using Tuning = ContractionTuning<hardware>;

  std::int64_t column[Pass::max_tables][Tuning::max_columns];
  std::int64_t row[Pass::max_tables][Tuning::max_rows];
  std::int64_t tile[Pass::max_tables];
  alignas(cache_line_bytes) RawArray<T, Tuning::max_columns> column_factor;
  RawArray<T, Tuning::max_rows> row_factor;
};

template <class Scalars, Hardware hardware>
class Tile {
 public:
  using T = typename Scalars::Value;
  using Tables = TileTables<T, hardware>;
  using Single = Pack<T, 1>;
  using Wide =
      std::conditional_t<hardware == Hardware::cpu, SoloPack<T>, Pack<T, ContractionTuning<hardware>::pack_size>>;

  /// One row of one track.
  struct Row {
    void* data;
    std::int64_t offset;
    std::int64_t const* columns;  // null where they are contiguous
    int type;
    bool conjugated;
  };

  /// One row of the product, with what the loop over its columns needs most held in registers.
  struct ProductRow {
    Row first;
    T factor;
    int number;
    int streams_end;
    bool has_column_factor;
    bool has_row_factor;
  };

  KOKKOS_FUNCTION Tile(Pass const& pass, Tables& tables) : pass_(pass), tables_(tables) {}

  /// Fills the tables that hold for every tile.
  template <class Team>
  KOKKOS_FUNCTION void tabulate(Team const& team) const {
    for (int track = 0; track < pass_.stage_end; ++track) {
      bool const is_stage = track == pass_.streams_end;
      int const columns = pass_.tracks[track].contiguous ? 0 : is_stage ? pass_.stage_columns : pass_.columns;
      int const rows = is_stage ? pass_.stage_rows : pass_.rows;
      for (int c = team.rank(); c < columns; c += team.size())
        tables_.column[track][c] = offset(track, column_level, c);
      for (int r = team.rank(); r < rows; r += team.size()) tables_.row[track][r] = offset(track, row_level, r);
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
    for (int track = pass_.column_factors_end; track < pass_.row_factors_end && team.rank() < pass_.rows; ++track) {
      multiply_table(team, &tables_.row_factor[0], pass_.rows, track == pass_.column_factors_end, track, row_level,
                     offset(track, tile_level, number));
    }
    team.barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION Row row(int track, int number) const {
    Track const& source = pass_.tracks[track];
    return {source.data, tables_.tile[track] + tables_.row[track][number],
            source.contiguous ? nullptr : tables_.column[track], source.type, source.conjugated};
  }

  KOKKOS_FORCEINLINE_FUNCTION ProductRow product_row(int number) const {
    bool const has_row_factor = pass_.row_factors_end > pass_.column_factors_end;
    return {pass_.streams_end > 1 ? row(1, number) : Row{},
            has_row_factor ? tables_.row_factor[number] : T{},
            number,
            pass_.streams_end,
            pass_.column_factors_end > pass_.stage_end,
            has_row_factor};
  }

  template <class P>
  KOKKOS_FORCEINLINE_FUNCTION static P read(Row const& row, int column, int spacing) {
    P const pack = Scalars::visit(row.type, row.data, [&](auto const* data) __attribute__((always_inline)) {
      auto const* const from = data + row.offset;
      if (row.columns != nullptr) {
        std::int64_t const* const offsets = row.columns + column;
        return P::generate([&](int i) { return convert<T>(from[offsets[i * spacing]]); });
      }
      if constexpr (std::is_same_v<decltype(data), T const*>) {
        return P::load(from + column, spacing);
      } else {
        return P::generate([&](int i) { return convert<T>((from + column)[i * spacing]); });
      }
    });
    return is_complex<T> && row.conjugated ? pack.conjugate() : pack;
  }

  template <class P>
  KOKKOS_FORCEINLINE_FUNCTION P product(ProductRow const& at, int column, int spacing) const {
    if (at.streams_end == 1) return P::broadcast(T(1));
    P value = read<P>(at.first, column, spacing);
    for (int track = 2; track < at.streams_end; ++track)
      value = value * read<P>(row(track, at.number), column, spacing);
    if (at.has_column_factor) value = value * P::load(&tables_.column_factor[column], spacing);
    if (at.has_row_factor) value = value * P::broadcast(at.factor);
    return value;
  }

  /// Blends value(P{}, column) into a row of the output, pack by pack.
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION static void write_row(Row const& row, int columns, RowThreads threads,
                                                    Blend<T> const blend, Value const& value) {
    T* const to = static_cast<T*>(row.data) + row.offset;
    auto const address = reinterpret_cast<std::uintptr_t>(to);
    bool const streams = hardware == Hardware::cpu && blend.streams && address % sizeof(T) == 0;
    int const unaligned = streams ? static_cast<int>(-address % cache_line_bytes / sizeof(T)) : 0;
    for_each_pack(threads, unaligned, columns, [&](auto tag, int column) __attribute__((always_inline)) {
      using P = typename decltype(tag)::type;
      P pack = value(tag, column);
      if (blend.scales_value) pack = pack * P::broadcast(blend.alpha);
      if (blend.reads_target) {
        P const old = Tile<ScalarSet<T>, hardware>::template read<P>({row.data, row.offset, row.columns, 0, false},
                                                                     column, threads.count);
        pack = pack + (blend.scales_target ? old * P::broadcast(blend.beta) : old);
      }
      if (streams) {
        pack.stream(to + column, threads.count);
      } else if (row.columns == nullptr) {
        pack.store(to + column, threads.count);
      } else {
        scatter(pack, to, row.columns + column, threads.count, std::make_integer_sequence<int, P::size>{});
      }
    });
  }

  /// use(std::type_identity<P>{}, column) over a thread's columns: wide packs from `first_wide` on, while they fit.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_pack(RowThreads threads, int first_wide, int columns,
                                                        Use const& use) {
    int const wide_end = columns - (Wide::size - 1) * threads.count;
    for (int column = threads.rank; column < columns; column += threads.count) {
      if (column >= first_wide) {
        for (; column < wide_end; column += Wide::size * threads.count) use(std::type_identity<Wide>{}, column);
        if (column >= columns) break;
      }
      use(std::type_identity<Single>{}, column);
    }
  }

 private:
  template <class P, int... Item>
  KOKKOS_FORCEINLINE_FUNCTION static void scatter(P const& pack, T* to, std::int64_t const* offsets, int spacing,
                                                  std::integer_sequence<int, Item...> /*all*/) {
    ((to[offsets[Item * spacing]] = pack[Item]), ...);
  }

  KOKKOS_FUNCTION std::int64_t offset(int track, Level level, std::uint32_t number) const {
    std::int64_t total = 0;
    for (int term = pass_.tracks[track].terms[level]; term < pass_.tracks[track].terms[level + 1]; ++term) {
      total += number / pass_.terms[term].step % pass_.terms[term].extent * pass_.terms[term].stride;
    }
    return total;
  }

  template <class Team>
  KOKKOS_FUNCTION void multiply_table(Team const& team, T* table, int size, bool is_first, int track, Level level,
                                      std::int64_t start) const {
    Track const& source = pass_.tracks[track];
    for (int entry = team.rank(); entry < size; entry += team.size()) {
      Row const at{source.data, start + offset(track, level, entry), nullptr, source.type, source.conjugated};
      auto const factor = read<Single>(at, 0, 1);
      table[entry] = (is_first ? factor : factor * Single::load(table + entry, 1))[0];
    }
  }

  Pass const& pass_;
  Tables& tables_;
};

}  // namespace unfray::detail
