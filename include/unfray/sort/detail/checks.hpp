#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <unfray/core/transfer.hpp>
#include <unfray/sort/detail/segment_sort.hpp>

// The checks of a call's Views, lists and order. Each ends before the call's first write.
namespace unfray::detail::sorting {

/// `leader` names the argument with `size` entries that the Views follow.
inline void require_lengths(char const* call, char const* leader, std::size_t size,
                            std::initializer_list<std::size_t> lengths) {
  for (std::size_t const* length = lengths.begin(); length != lengths.end(); ++length) {
    if (*length == size) continue;
    fail(call, {"values must be as long as ", leader, ", but View ", length - lengths.begin(), " of the values has ",
                *length, " rows and ", leader, " has ", size});
  }
}

inline void require_range(char const* call, char const* name, Range range, std::size_t size) {
  if (range.first >= 0 && range.first <= range.last && static_cast<std::size_t>(range.last) <= size) return;
  fail(call, {"the range must lie within the ", size, " ", name, ", but is [", range.first, ", ", range.last, ")"});
}

/// As a loop it copies where lists start and stop. As a reduction over those, sorted by start, it finds the first
/// position that two lists hold.
template <class Lists>
struct ListEnds {
  Lists lists;
  std::uint64_t* starts;
  std::uint64_t* stops;

  // An empty list holds no position, wherever it lies.
  KOKKOS_FUNCTION void operator()(std::int64_t list) const {
    starts[list] = lists.length(list) > 0 ? lists.start(list) : 0;
    stops[list] = starts[list] + lists.length(list);
  }

  KOKKOS_FUNCTION void operator()(std::int64_t list, LeastIndex& shared) const {
    if (starts[list + 1] < stops[list]) shared += {static_cast<std::int64_t>(starts[list + 1])};
  }
};

/// Lists that come in no order are sorted by their starts, so the check costs nothing for the gaps between them.
template <class Call, class Lists>
void require_disjoint([[maybe_unused]] Call const& call, [[maybe_unused]] Lists const& lists,
                      [[maybe_unused]] ListTotals const& totals) {
  if constexpr (!Lists::adjacent) {
    if (totals.steps_back == 0) return;
    auto* const starts = call.workspace.keys.template get<std::uint64_t>(call.name, call.exec, 2 * lists.size());
    ListEnds<Lists> const ends{lists, starts, starts + lists.size()};
    for_each_index("unfray::sort::list_ends", call.exec, lists.size(), ends);
    SortBuffers<std::uint64_t, true> const buffers{{}, {{starts}, AnyColumn::at(ends.stops)}};
    SegmentSort(call, buffers, checked_totals(call, Whole{}, lists.size())).run(Whole{});
    auto const shared = reduce_indices<LeastIndex>("unfray::sort::check_disjoint", call.exec, lists.size() - 1, ends);
    if (!shared.found()) return;
    fail(call.name, {"lists must not overlap in a sort in place, but two of them hold position ", shared.index});
  }
}

/// The first entry of an order that is no index in its list, that list, and a checksum that is 0 for a permutation.
struct OrderCheck {
  LeastIndex stray;
  LeastIndex list;
  std::uint64_t checksum = 0;

  KOKKOS_FUNCTION OrderCheck& operator+=(OrderCheck const& other) {
    return *this = {stray += other.stray, list += other.list, checksum + other.checksum};
  }
};

template <class Index, int Step>
struct CheckOrder {
  static constexpr int items_per_index = Step / 8;
  Column<Index const> order;
  PackedLists packed;

  /// The hash is far from linear, so that repeated indices do not make up for missing ones. It suits vector units.
  KOKKOS_FUNCTION static std::uint64_t hash(std::uint64_t position) {
    std::uint32_t const bits = static_cast<std::uint32_t>(position ^ position >> 32) * 0x9e3779b9U;
    return std::uint64_t{bits ^ bits >> 15} * (bits | 1U);
  }

  KOKKOS_FUNCTION void operator()(std::int64_t step, OrderCheck& check) const {
    Range const mine = tile_range(step, Step, packed.items);
    for_each_own_piece(packed, packed.size(), mine, [&](std::int64_t list, Range piece) {
      std::int64_t const first = packed(list);
      auto const length = static_cast<std::uint64_t>(packed.length(list));
      std::uint64_t strays = 0;
      std::uint64_t checksum = 0;
      for (std::int64_t entry = piece.first; entry < piece.last; ++entry) {
        auto const index = static_cast<std::uint64_t>(+order[entry]);
        strays |= index | (length - 1 - index);
        checksum += hash(first + index) - hash(entry);
      }
      check.checksum += checksum;
      for (std::int64_t entry = piece.first; strays >> 63 != 0 && entry < piece.last; ++entry) {
        if (static_cast<std::uint64_t>(+order[entry]) >= length) check += {{entry}, {list}};
      }
    });
  }
};

/// Writes 0 at the entry that each index of a packed list names.
struct MarkIndices {
  AnyColumn order;
  std::int32_t* marks;

  KOKKOS_FUNCTION void operator()(std::int64_t entry, std::int64_t start, std::int64_t /*index*/) const {
    Kokkos::atomic_store(marks + start + order.load(entry), 0);
  }
};

/// Throws unless `order` holds each index of each list once.
template <class Call, class Order>
void require_permutation(Call const& call, Order const& order, PackedLists const& packed) {
  constexpr char const* label = "unfray::sort::check_order";
  constexpr int step = Call::Tuning::entries_per_step;
  auto const check = [&]<class Index>(Column<Index const> entries) {
    return reduce_indices<OrderCheck>(label, call.exec, divide_up(packed.items, step),
                                      CheckOrder<Index, step>{entries, packed});
  };
  OrderCheck found = check(Column<typename Order::const_value_type>::of(order));
  if (!found.stray.found() && found.checksum == 0) return;

  bool const is_in_range = !found.stray.found();
  if (is_in_range) {
    // The first mark that stays at -1, and so is out of range, shows an index that the order lacks.
    auto* const marks = call.workspace.keys.template get<std::int32_t>(call.name, call.exec, packed.items);
    for_each_index(label, call.exec, packed.items, WriteSeries{AnyColumn::at(marks), -1, 0});
    for_each_key(label, call, packed, packed, MarkIndices{AnyColumn::of(order), marks});
    found = check(Column<std::int32_t const>{marks});
  }
  std::int64_t ends[2] = {0, packed.items};
  bool const has_lists = packed.offsets != nullptr;
  if (has_lists) copy_to_host<typename Call::Memory>(call.exec, ends, packed.offsets + found.list.index, 2);
  std::string const where = has_lists ? " for list " + std::to_string(found.list.index) : "";
  if (is_in_range) {
    fail(call.name, {"order must be a permutation, but it repeats an index and lacks ", found.stray.index - ends[0],
                     where, has_lists ? "" : " (an order within lists needs those lists, and gather serves repeats)"});
  }
  fail(call.name, {"order must hold indices from 0 to ", ends[1] - ends[0] - 1, where, ", but order(",
                   found.stray.index, ") is ", read_on_host(call.exec, order, found.stray.index)});
}

}  // namespace unfray::detail::sorting
