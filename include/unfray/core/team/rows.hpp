#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <unfray/core/tuning.hpp>
#include <unfray/core/vector/pack.hpp>
#include <utility>

// Covering rows of numbers with packs.
namespace unfray::detail {

/// The columns of a row that one Pack holds.
template <class P>
struct PackColumns {
  int first;
  Spacing spacing;

  KOKKOS_FORCEINLINE_FUNCTION P load(auto const* row) const { return P::load(row + first, spacing); }
  KOKKOS_FORCEINLINE_FUNCTION void store(auto* row, P const& pack) const { pack.store(row + first, spacing); }
  KOKKOS_FORCEINLINE_FUNCTION void stream(auto* row, P const& pack) const { pack.stream(row + first, spacing); }
  KOKKOS_FORCEINLINE_FUNCTION P broadcast(auto const& value) const { return P::broadcast(value); }

  /// item(column) for each.
  KOKKOS_FORCEINLINE_FUNCTION P generate(auto const& item) const {
    return P::generate([&](int i) UNFRAY_INLINED { return item(std::ptrdiff_t{first} + i * spacing.step); }, spacing);
  }

  /// use(number in the pack, column) for each.
  template <int Item = 0>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(auto const& use) const {
    if (spacing.has(Item)) use(Item, std::ptrdiff_t{first} + Item * spacing.step);
    if constexpr (Item + 1 < P::size) for_each<Item + 1>(use);
  }
};

/// The widest pack of a thread. On a GPU it is the loads that the thread has in flight.
template <class T, Hardware hardware>
using WidePack = std::conditional_t<hardware == Hardware::cpu, LinePack<T>, Pack<T, (sizeof(T) > 8 ? 2 : 4)>>;

/// A thread's place among the `count` that share a row: it takes columns rank, rank + count and so on.
template <class T, Hardware hardware>
struct RowThreads {
  using Wide = WidePack<T, hardware>;
  using Single = Pack<T, 1>;
  int rank;
  int count;

  /// use(PackColumns) over this thread's share of `size` columns. A CPU takes wide packs where they fit, in the whole
  /// cache lines of `streamed` if that is given. A GPU cuts the last pack short, since it would wait for single loads.
  template <class Use>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_pack(int size, Use const& use, T const* streamed = nullptr) const {
    if constexpr (hardware == Hardware::cpu) {
      auto const first_wide =
          static_cast<int>(-reinterpret_cast<std::uintptr_t>(streamed) % cache_line_bytes / sizeof(T));
      for (int column = 0; column < size; ++column) {
        if (column >= first_wide) {
          for (; column <= size - Wide::size; column += Wide::size) use(PackColumns<Wide>{column, 1});
          if (column >= size) break;
        }
        use(PackColumns<Single>{column, 1});
      }
    } else {
      for (int column = rank; column < size; column += Wide::size * count) {
        use(PackColumns<Wide>{column, {count, size - column}});
      }
    }
  }

  /// Adds up the packs of for_each_pack, in an order that depends on `size` and `count` alone.
  struct Sum {
    Wide wide = Wide::broadcast(T{});
    Single rest{};

    template <class P>
    KOKKOS_FORCEINLINE_FUNCTION void add([[maybe_unused]] PackColumns<P> columns, P const& pack) {
      if constexpr (hardware == Hardware::gpu) {
        // Beyond the row's end, an infinite factor may have made NaN.
        wide = wide + Wide::generate([&](int i) { return pack[i]; }, columns.spacing);
      } else if constexpr (P::size > 1) {
        wide = wide + pack;
      } else {
        rest = rest + pack;
      }
    }

    /// Each round adds the second half of the pack to the first.
    template <int Left = Wide::size>
    KOKKOS_FORCEINLINE_FUNCTION T result() const {
      if constexpr (Left == 1) {
        return (Single{wide[0]} + rest)[0];
      } else {
        return Sum{Wide::template zip<0>(wide, wide) + Wide::template zip<1>(wide, wide), rest}
            .template result<Left / 2>();
      }
    }
  };
};

/// use(row, RowThreads) for each row, which `threads` of the team share: a power of two.
template <class T, Hardware hardware, class Team, class Use>
KOKKOS_FORCEINLINE_FUNCTION void share_rows(Team const& team, int rows, int threads, Use const& use) {
  RowThreads<T, hardware> const mine{team.rank() & (threads - 1), threads};
  for (int row = team.rank() / threads; row < rows; row += team.size() / threads) use(row, mine);
}

/// The same with the fewest threads that can move a row in one pack each, and still move two sectors of memory at once.
template <class T, Hardware hardware, class Team, class Use>
KOKKOS_FORCEINLINE_FUNCTION void for_each_row(Team const& team, int rows, int columns, Use const& use) {
  int threads = team.size();
  while (threads * sizeof(T) > 64 && threads / 2 * WidePack<T, hardware>::size >= columns) threads /= 2;
  share_rows<T, hardware>(team, rows, threads, use);
}

}  // namespace unfray::detail
