#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/contraction/detail/scalar.hpp>
#include <unfray/core/bounds_check.hpp>
#include <unfray/core/team/rows.hpp>
#include <unfray/core/tuning/contraction.hpp>

// Reading and writing one row of an array whose type is erased. Kokkos's bounds checks see each access.
namespace unfray::detail {

template <Hardware hardware, class T>
inline constexpr ContractionTuning tuning_of{hardware, sizeof(T), is_complex<T> ? 2 : 1, WidePack<T, hardware>::size,
                                             lane_count<char>};

struct ArrayRow {
  void* data;
  BoundsCheck check;
  std::int64_t offset;
  std::int64_t const* offsets = nullptr;  // of its columns, or null where they are contiguous
  int type = 0;
  bool conjugated = false;

  template <class Item, class Columns>
  KOKKOS_FORCEINLINE_FUNCTION void check_pack(Item const* first, Columns columns) const {
    columns.for_each([&](int /*i*/, auto column) { check(first + (offsets == nullptr ? column : offsets[column])); });
  }

  /// Of a row that holds `From`, as a pack of T.
  template <class T, class From, class P>
  KOKKOS_FORCEINLINE_FUNCTION P read_as(PackColumns<P> columns) const {
    From const* const first = static_cast<From const*>(data) + offset;
    check_pack(first, columns);
    if (offsets != nullptr) return columns.generate([&](auto column) { return convert<T>(first[offsets[column]]); });
    if constexpr (std::is_same_v<From, T>) return columns.load(first);
    return columns.generate([&](auto column) { return convert<T>(first[column]); });
  }

  /// `IsUnconverted` promises that the row holds the type of the result, and is not conjugated.
  template <class Scalars, bool IsUnconverted = false, class P>
  KOKKOS_FORCEINLINE_FUNCTION P read(PackColumns<P> columns) const {
    using T = typename Scalars::Value;
    if constexpr (IsUnconverted) return read_as<T, T>(columns);
    P const pack = Scalars::visit(
        type, [&](auto from) UNFRAY_INLINED { return read_as<T, typename decltype(from)::type>(columns); });
    return is_complex<T> && conjugated ? pack.conjugate() : pack;
  }

  template <class Scalars>
  KOKKOS_FUNCTION Pack<typename Scalars::Value, 1> read_one(int column) const {
    return read<Scalars>(PackColumns<Pack<typename Scalars::Value, 1>>{column, 1});
  }
};

/// target = alpha * value + beta * target. A factor of 1 is skipped, since it would turn a complex infinity into NaN.
template <class T>
struct Axpby {
  T alpha;
  T beta;
  bool scales_value;
  bool reads_target;
  bool scales_target;
  bool bypasses_cache;
};

/// Writes value(PackColumns) to a row of the output. `Overwrites` promises a contiguous row, alpha 1 and beta 0.
template <bool Overwrites, class T, Hardware hardware, class Value>
KOKKOS_FORCEINLINE_FUNCTION void write_row(ArrayRow const& row, int size, RowThreads<T, hardware> threads,
                                           Axpby<T> const axpby, Value const& value) {
  T* const to = static_cast<T*>(row.data) + row.offset;
  bool const bypasses_cache = axpby.bypasses_cache && reinterpret_cast<std::uintptr_t>(to) % sizeof(T) == 0;
  auto const write = [&](auto columns) UNFRAY_INLINED {
    auto pack = value(columns);
    if (!Overwrites && axpby.scales_value) pack = pack * columns.broadcast(axpby.alpha);
    if (!Overwrites && axpby.reads_target) {
      auto const old = row.read_as<T, T>(columns);
      pack = pack + (axpby.scales_target ? old * columns.broadcast(axpby.beta) : old);
    }
    row.check_pack(to, columns);
    if (bypasses_cache) return columns.stream(to, pack);
    if (Overwrites || row.offsets == nullptr) return columns.store(to, pack);
    columns.for_each([&](int i, auto column) UNFRAY_INLINED { to[row.offsets[column]] = pack[i]; });
  };
  threads.for_each_pack(size, write, bypasses_cache ? to : nullptr);
}

/// The same for numbers that lie `stride` apart in scratch. All kernels share its one copy.
template <class T, Hardware hardware>
KOKKOS_FUNCTION void write_row_from(T const* from, int stride, ArrayRow const& row, int size,
                                    RowThreads<T, hardware> threads, Axpby<T> const& axpby) {
  write_row<false>(row, size, threads, axpby, [&](auto columns) UNFRAY_INLINED {
    return stride == 1 ? columns.load(from) : columns.generate([&](auto column) { return from[column * stride]; });
  });
}

}  // namespace unfray::detail
