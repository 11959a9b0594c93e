#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <unfray/core/transfer.hpp>
#include <unfray/sort/detail/packing.hpp>
#include <unfray/sort/detail/records.hpp>

// Moving the rows of Views by index: in place, or into another View. A row is what shares an index on the first axis.
namespace unfray::detail::sorting {

/// For each i below `size`, row `first + targets[i]` becomes what row `origin + sources[i]` was. Without targets, that
/// is row `first + i`.
struct Permutation {
  AnyColumn sources;
  std::int64_t size;
  std::int64_t first = 0;
  std::int64_t origin = 0;
  AnyColumn targets = {};
};

/// Takes room for a Permutation of the keys of lists, in the narrower of two widths that holds their span.
template <class Lists, class Call>
Permutation take_permutation(Call const& call, ListTotals const& totals) {
  Range const span = totals.span();
  int const width = span.size() <= std::int64_t{1} << 32 ? 4 : 8;
  Permutation permutation{{nullptr, 1, width}, totals.keys, span.first, span.first, {nullptr, 1, width}};
  call.workspace.orders.divide(call.name, call.exec, [&](Arena& arena) {
    permutation.sources.data = static_cast<char*>(arena.take_bytes(permutation.size, width));
    if (!Lists::adjacent) permutation.targets.data = static_cast<char*>(arena.take_bytes(permutation.size, width));
  });
  return permutation;
}

/// Turns an order within lists into a Permutation of their content.
struct WritePermutation {
  AnyColumn order;
  Permutation to;

  KOKKOS_FUNCTION void operator()(std::int64_t packed, std::int64_t start, std::int64_t index) const {
    to.sources.store(packed, start - to.origin + order.load(packed));
    if (to.targets.data != nullptr) to.targets.store(packed, start - to.first + index);
  }
};

/// Lets any object be copied as bytes, with the loads that its alignment allows.
template <class T>
struct [[gnu::may_alias]] alignas(T) BytesOf {
  unsigned char bytes[sizeof(T)];
};

/// Entry number `entry` of a row, counted with the last axis fastest.
template <std::size_t Axis, class View, class... Later>
KOKKOS_FORCEINLINE_FUNCTION auto* entry_of(View const& view, std::int64_t row, [[maybe_unused]] std::size_t entry,
                                           Later... later) {
  if constexpr (Axis == 0) {
    return &view(row, later...);
  } else if constexpr (Axis == 1) {
    return entry_of<0>(view, row, 0, entry, later...);
  } else {
    return entry_of<Axis - 1>(view, row, entry / view.extent(Axis), entry % view.extent(Axis), later...);
  }
}

template <class View>
std::int64_t entries_in_row(View const& view) {
  std::int64_t entries = 1;
  for (std::size_t axis = View::traits::rank - 1; axis > 0; --axis) entries *= view.extent(axis);
  return entries;
}

/// The entries that move as one: a whole row that is short and in one piece, such as a position, or else each alone.
template <class View>
inline constexpr std::size_t entries_at_once = 1;
template <AnyView View>
  requires(View::rank() == 2 && std::same_as<typename View::array_layout, Kokkos::LayoutRight> &&
           View::static_extent(1) > 1 && View::static_extent(1) <= 64 / sizeof(typename View::value_type))
inline constexpr std::size_t entries_at_once<View> = View::static_extent(1);

/// Moves rows from one View to another, by the Permutation's sources if it Gathers, and otherwise by its targets.
/// Either may be a buffer of `void*`, which is laid out as the other is.
template <class To, class From, class Tuning, bool Gathers>
struct MoveRows {
  using View = std::conditional_t<std::is_pointer_v<From>, To, From>;
  static constexpr std::size_t last_axis = View::traits::rank - 1;
  static constexpr std::size_t entries =
      std::is_pointer_v<To> || entries_at_once<To> == entries_at_once<View> ? entries_at_once<View> : 1;
  static constexpr bool by_column =
      last_axis == 0 || entries > 1 || std::same_as<typename View::array_layout, Kokkos::LayoutLeft>;
  using Unit = BytesOf<typename View::non_const_value_type[entries]>;
  To to;
  From from;
  Permutation moves;
  /// Threads go through the Units in the order in which they lie in memory: by_column, through `columns` columns that
  /// are one Unit wide, and otherwise through one column that is `width` Units wide.
  std::int64_t columns;
  std::int64_t width;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    auto const in_order = [](std::int64_t row) { return row; };
    if constexpr (Gathers) {
      with_known_width(moves.sources, moves.sources, [&](auto const sources, auto) {
        move(team, *this, in_order, [=](std::int64_t row) { return sources.load(row); });
      });
    } else {
      move(
          team, *this, [rows = moves.targets](std::int64_t row) { return rows.data ? rows.load(row) : row; }, in_order);
    }
  }

  /// A copy of the functor stays in registers across the stores.
  template <class Team, class Target, class Source>
  KOKKOS_FORCEINLINE_FUNCTION static void move(Team const& team, MoveRows const self, Target const target,
                                               Source const source) {
    constexpr int rows_ahead = 256;
    std::int64_t const size = self.moves.size;
    std::int64_t const period = by_column ? 1 : self.width;
    std::int64_t const column = team.tile() % self.columns;
    Range const mine = tile_range(team.tile() / self.columns, Tuning::items_per_tile, size * period);
    std::int64_t item = mine.first + team.rank();
    for (std::int64_t row = item / period, entry = item % period; item < mine.last; item += team.size()) {
      auto const address_in = [&]<class Side>(Side const& side, [[maybe_unused]] std::int64_t of) {
        if constexpr (std::is_pointer_v<Side>) {
          return static_cast<Unit*>(side) + column * size + item;
        } else {
          void const* const address = entry_of<last_axis>(side, of, by_column ? column : entry);
          return static_cast<Unit*>(const_cast<void*>(address));
        }
      };
      if (Gathers && row + rows_ahead < size) {
        prefetch<false, true>(address_in(self.from, self.moves.origin + source(row + rows_ahead)));
      }
      *address_in(self.to, self.moves.first + target(row)) = *address_in(self.from, self.moves.origin + source(row));
      entry += team.size() % period;
      bool const wraps = !by_column && entry >= period;
      row += team.size() / period + (wraps ? 1 : 0);
      entry -= wraps ? period : 0;
    }
  }
};

/// Views that differ only in their memory traits share their kernels. Anything else stays what it is.
template <class View>
auto unmanaged(View const& view) {
  if constexpr (AnyView<View>) {
    return Kokkos::View<typename View::data_type, typename View::array_layout, typename View::memory_space,
                        Kokkos::MemoryTraits<Kokkos::Unmanaged>>(view);
  } else {
    return view;
  }
}

template <bool Gathers, class Exec, class To, class From>
void move_rows(Exec const& exec, To const& to, From const& from, Permutation const& moves) {
  using Tuning = SortTuning<hardware_of<Exec>>;
  using Move = MoveRows<decltype(sorting::unmanaged(to)), decltype(sorting::unmanaged(from)), Tuning, Gathers>;
  std::int64_t const units =
      sorting::entries_in_row(std::get<std::is_pointer_v<From> ? 0 : 1>(std::tie(to, from))) / Move::entries;
  Move const move{sorting::unmanaged(to), sorting::unmanaged(from), moves, Move::by_column ? units : 1,
                  Move::by_column ? 1 : units};
  for_each_tile<Tuning::team_size>(Gathers ? "unfray::sort::gather_rows" : "unfray::sort::copy_rows", exec,
                                   move.columns * divide_up(moves.size * move.width, Tuning::items_per_tile), move);
}

/// Room for `size` rows of the widest of the Views.
template <class Call, class... Views>
void* take_row_buffer(Call const& call, std::int64_t size, Views const&... views) {
  std::int64_t const row_bytes =
      std::max({std::int64_t{0}, entries_in_row(views) * std::int64_t{sizeof(typename Views::value_type)}...});
  void* buffer = nullptr;
  call.workspace.spare.divide(call.name, call.exec, [&](Arena& arena) { buffer = arena.take_bytes(size, row_bytes); });
  return buffer;
}

/// Reorders the Views one after another, through one buffer.
template <class Call, class... Views>
void permute(Call const& call, Permutation const& moves, Views const&... views) {
  [[maybe_unused]] void* const buffer = take_row_buffer(call, moves.size, views...);
  ((sorting::move_rows<true>(call.exec, buffer, views, moves),
    sorting::move_rows<false>(call.exec, views, buffer, {{}, moves.size, moves.first, 0, moves.targets})),
   ...);
}

/// As a reduction it finds the first position out of range, and as a loop it gathers.
template <class Out, class Positions, class Elements>
struct GatherElements {
  Out out;
  Positions positions;
  Elements elements;
  typename Elements::non_const_value_type fallback;

  KOKKOS_FUNCTION void operator()(std::int64_t index, LeastIndex& stray) const {
    // Adding one brings a signed -1 into range, and leaves the other negative positions far beyond it.
    constexpr int one = std::is_signed_v<typename Positions::value_type> ? 1 : 0;
    stray += {static_cast<std::uint64_t>(+positions(index)) + one < elements.extent(0) + one ? int64_max : index};
  }

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    auto const position = static_cast<std::int64_t>(+positions(index));
    out(index) = position < 0 ? fallback : elements(position);
  }
};

template <class Exec, class Out, class Positions, class Elements>
void gather_checked(char const* call, Exec const& exec, Out const& out, Positions const& positions,
                    Elements const& elements, typename Elements::const_value_type& fallback) {
  auto const size = static_cast<std::int64_t>(positions.extent(0));
  GatherElements<Out, Positions, Elements> const gather{out, positions, elements, fallback};
  auto const stray = reduce_indices<LeastIndex>("unfray::sort::check_positions", exec, size, gather);
  if (stray.found()) {
    fail(call, {"positions must be -1 or lie within the ", elements.extent(0), " elements, but positions(", stray.index,
                ") is ", read_on_host(exec, positions, stray.index)});
  }
  for_each_index("unfray::sort::gather", exec, size, gather);
}

}  // namespace unfray::detail::sorting
