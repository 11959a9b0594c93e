#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstddef>
#include <cstdint>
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
  Permutation permutation{{nullptr, 1, width}, totals.keys.value(), span.first, span.first, {nullptr, 1, width}};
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
    return reinterpret_cast<BytesOf<typename View::value_type>*>(&view(row, later...));
  } else if constexpr (Axis == 1) {
    return entry_of<0>(view, row, 0, entry, later...);
  } else {
    return entry_of<Axis - 1>(view, row, entry / view.extent(Axis), entry % view.extent(Axis), later...);
  }
}

template <class View>
KOKKOS_FORCEINLINE_FUNCTION std::int64_t entries_in_row(View const& view) {
  std::int64_t entries = 1;
  for (std::size_t axis = View::traits::rank - 1; axis > 0; --axis) entries *= view.extent(axis);
  return entries;
}

/// Gathers the entries of rows into a buffer in their new order, or copies them back. They are numbered as the View
/// lays them out, so that neighbouring threads touch neighbouring memory.
template <class View, class Tuning, bool Gathers>
struct MoveRows {
  static constexpr std::size_t last_axis = View::traits::rank - 1;
  static constexpr bool by_column = last_axis > 0 && std::same_as<typename View::array_layout, Kokkos::LayoutLeft>;
  static constexpr int rows_ahead = 256;
  View view;
  BytesOf<typename View::value_type>* buffer;
  Permutation moves;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    if constexpr (Gathers) {
      with_known_width(moves.sources, moves.sources, [&](auto const sources, auto) {
        move(team, *this, [=, origin = moves.origin](std::int64_t row) { return origin + sources.load(row); });
      });
    } else {
      move(team, *this,
           [to = moves](std::int64_t row) { return to.first + (to.targets.data ? to.targets.load(row) : row); });
    }
  }

  /// A copy of the functor stays in registers across the stores.
  template <class Team, class RowOf>
  KOKKOS_FORCEINLINE_FUNCTION static void move(Team const& team, MoveRows const self, RowOf const row_of) {
    std::int64_t const size = self.moves.size;
    Range const mine = tile_range(team.tile(), Tuning::items_per_tile, size * entries_in_row(self.view));
    std::int64_t const period = by_column ? size : entries_in_row(self.view);
    std::int64_t item = mine.first + team.rank();
    for (std::int64_t slow = item / period, fast = item % period; item < mine.last; item += team.size()) {
      std::int64_t const row = by_column ? fast : slow;
      auto const entry = [&](std::int64_t of) {
        return entry_of<last_axis>(self.view, row_of(of), by_column ? slow : fast);
      };
      if (Gathers && row + rows_ahead < size) prefetch<false, true>(entry(row + rows_ahead));
      Gathers ? self.buffer[item] = *entry(row) : *entry(row) = self.buffer[item];
      fast += team.size() % period;
      slow += team.size() / period + (fast >= period ? 1 : 0);
      fast -= fast >= period ? period : 0;
    }
  }
};

/// Room for `size` rows of the widest of the Views.
template <class Call, class... Views>
void* take_row_buffer(Call const& call, std::int64_t size, Views const&... views) {
  std::int64_t const row_bytes =
      std::max({std::int64_t{0}, entries_in_row(views) * std::int64_t{sizeof(typename Views::value_type)}...});
  void* buffer = nullptr;
  call.workspace.spare.divide(call.name, call.exec, [&](Arena& arena) { buffer = arena.take_bytes(size, row_bytes); });
  return buffer;
}

/// Views that differ only in their memory traits share their kernels. A DynamicView stays what it is.
template <class View, class Traits = Kokkos::MemoryTraits<Kokkos::Unmanaged>>
using Plain = Kokkos::View<typename View::data_type, typename View::array_layout, typename View::memory_space, Traits>;

/// Reorders the Views one after another, through one buffer.
template <class Call, class... Views>
void permute(Call const& call, Permutation const& permutation, Views const&... views) {
  using Tuning = typename Call::Tuning;
  void* const buffer = take_row_buffer(call, permutation.size, views...);
  [[maybe_unused]] auto const move = [&]<class View>(View const& view) {
    auto* const copies = static_cast<BytesOf<typename View::value_type>*>(buffer);
    std::int64_t const tiles = divide_up(permutation.size * entries_in_row(view), Tuning::items_per_tile);
    for_each_tile<Tuning::team_size>("unfray::sort::gather_rows", call.exec, tiles,
                                     MoveRows<View, Tuning, true>{view, copies, permutation});
    for_each_tile<Tuning::team_size>("unfray::sort::copy_back", call.exec, tiles,
                                     MoveRows<View, Tuning, false>{view, copies, permutation});
  };
  (move(std::conditional_t<AnyView<Views>, Plain<Views>, Views>(views)), ...);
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
  if (auto const stray = reduce_indices<LeastIndex>("unfray::sort::check_positions", exec, size, gather);
      stray.found()) {
    fail(call, {"positions must be -1 or lie within the ", elements.extent(0), " elements, but positions(", stray.index,
                ") is ", read_on_host(exec, positions, stray.index)});
  }
  for_each_index("unfray::sort::gather", exec, size, gather);
}

}  // namespace unfray::detail::sorting
