#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/contraction/scalar.hpp>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/core/tuning/contraction.hpp>
#include <unfray/core/vector/pack.hpp>
#include <utility>

// Moving one row of a tile, pack by pack.
namespace unfray::detail {

struct Row {
  void* data;
  std::int64_t offset;
  std::int64_t const* columns;  // their offsets, or null where they are contiguous
  int type;
  bool conjugated;
};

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

/// Gives each row to `across` threads of the team, a power of two.
template <class Team, class Use>
KOKKOS_FORCEINLINE_FUNCTION void for_each_row(Team const& team, int across, int rows, Use const& use) {
  RowThreads const threads{team.rank() & (across - 1), across};
  for (int row = team.rank() / across; row < rows; row += team.size() / across) use(row, threads);
}

template <class Scalars, Hardware hardware>
struct Rows {
  using T = typename Scalars::Value;
  using Single = Pack<T, 1>;
  using Wide =
      std::conditional_t<hardware == Hardware::cpu, LinePack<T>, Pack<T, ContractionTuning<hardware>::pack_size>>;

  /// A row gets the fewest threads that can move it in one pack each.
  template <class Team>
  KOKKOS_FUNCTION static int threads_for(Team const& team, int columns) {
    int across = team.size();
    constexpr int fewest = Kokkos::max<int>(ContractionTuning<hardware>::min_row_bytes / sizeof(T), 1);
    while (across > fewest && across / 2 * Wide::size >= columns) across /= 2;
    return across;
  }

  /// use(std::type_identity<P>{}, column, spacing) over a thread's columns. A CPU takes wide packs from `first_wide`
  /// on, while they fit. A GPU cuts the last pack short, since it would wait for single loads one by one.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION static void for_each_pack(RowThreads threads, [[maybe_unused]] int first_wide,
                                                        int columns, Use const& use) {
    if constexpr (hardware == Hardware::cpu) {
      for (int column = 0; column < columns; ++column) {
        if (column >= first_wide) {
          for (; column <= columns - Wide::size; column += Wide::size) use(std::type_identity<Wide>{}, column, 1);
          if (column >= columns) break;
        }
        use(std::type_identity<Single>{}, column, 1);
      }
    } else {
      for (int column = threads.rank; column < columns; column += Wide::size * threads.count) {
        use(std::type_identity<Wide>{}, column, Spacing(threads.count, columns - column));
      }
    }
  }

  template <class P, class From>
  KOKKOS_FORCEINLINE_FUNCTION static P read_as(From const* data, Row const& row, int column, Spacing spacing) {
    From const* const from = data + row.offset;
    if constexpr (std::is_same_v<From, T>) {
      return row.columns == nullptr
                 ? P::load(from + column, spacing)
                 : P::generate([&](int i) { return from[(row.columns + column)[i * spacing.step]]; }, spacing);
    } else if (row.columns == nullptr) {
      return P::generate([&](int i) { return convert<T>((from + column)[i * spacing.step]); }, spacing);
    } else {
      return P::generate([&](int i) { return convert<T>(from[(row.columns + column)[i * spacing.step]]); }, spacing);
    }
  }

  /// A plain row holds T, and is not conjugated.
  template <class P, bool IsPlain = false>
  KOKKOS_FORCEINLINE_FUNCTION static P read(Row const& row, int column, Spacing spacing) {
    if constexpr (IsPlain) {
      return read_as<P>(static_cast<T const*>(row.data), row, column, spacing);
    } else {
      P const pack = Scalars::visit(row.type, row.data, [&](auto const* data) __attribute__((always_inline)) {
        return read_as<P>(data, row, column, spacing);
      });
      return is_complex<T> && row.conjugated ? pack.conjugate() : pack;
    }
  }

  /// Blends value(tag, column, spacing) into a row of the output. A plain row is contiguous, and is simply overwritten.
  template <bool IsPlain, class Value>
  KOKKOS_FORCEINLINE_FUNCTION static void write(Row const& row, int columns, RowThreads threads, Blend<T> const blend,
                                                Value const& value) {
    T* const to = static_cast<T*>(row.data) + row.offset;
    auto const address = reinterpret_cast<std::uintptr_t>(to);
    bool const streams = hardware == Hardware::cpu && blend.streams && address % sizeof(T) == 0;
    int const unaligned = streams ? static_cast<int>(-address % cache_line_bytes / sizeof(T)) : 0;
    for_each_pack(threads, unaligned, columns,
                  [&](auto tag, int column, Spacing spacing) __attribute__((always_inline)) {
                    using P = typename decltype(tag)::type;
                    P pack = value(tag, column, spacing);
                    if (!IsPlain && blend.scales_value) pack = pack * P::broadcast(blend.alpha);
                    if (!IsPlain && blend.reads_target) {
                      P const old = read<P, true>(row, column, spacing);
                      pack = pack + (blend.scales_target ? old * P::broadcast(blend.beta) : old);
                    }
                    if (streams) {
                      pack.stream(to + column, spacing);
                    } else if (IsPlain || row.columns == nullptr) {
                      pack.store(to + column, spacing);
                    } else {
                      scatter(pack, to, row.columns + column, spacing, std::make_integer_sequence<int, P::size>{});
                    }
                  });
  }

  template <class P, int... Item>
  KOKKOS_FORCEINLINE_FUNCTION static void scatter(P const& pack, T* to, std::int64_t const* offsets, Spacing spacing,
                                                  std::integer_sequence<int, Item...> /*all*/) {
    ((spacing.has(Item) ? static_cast<void>(to[offsets[Item * spacing.step]] = pack[Item]) : void()), ...);
  }

  /// The sum of `Count` items of a pack, pairwise.
  template <int Count, int First = 0, class P>
  KOKKOS_FORCEINLINE_FUNCTION static Single total(P const& pack) {
    if constexpr (Count == 1) {
      return {pack[First]};
    } else {
      return total<Count / 2, First>(pack) + total<Count / 2, First + Count / 2>(pack);
    }
  }
};

/// Blends numbers that lie `stride` apart in scratch into a row of the output. All kernels share its one copy.
template <Hardware hardware, class T>
KOKKOS_FUNCTION void write_from(T const* from, int stride, Row const& row, int columns, RowThreads threads,
                                Blend<T> const& blend) {
  Rows<ScalarSet<T>, hardware>::template write<false>(
      row, columns, threads, blend, [&](auto tag, int column, Spacing spacing) __attribute__((always_inline)) {
        using P = typename decltype(tag)::type;
        if (stride == 1) return P::load(from + column, spacing);
        return P::generate([&](int i) { return from[(column + i * spacing.step) * stride]; }, spacing);
      });
}

}  // namespace unfray::detail
