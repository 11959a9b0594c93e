#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/combinations/detail/list_plan.hpp>
#include <unfray/combinations/detail/walk.hpp>

// A Selection as a set of tuples. The walk takes its rows for tuples of one, whose element holds those of all slots,
// and show() turns its blocks and tickets back into those of the tuples that the rows stand for.
namespace unfray::detail::tuples {

template <class Space>
struct LocationTables {
  Kokkos::View<std::int64_t**, Space> indices;
  Kokkos::View<std::int64_t**, Space> positions;

  template <int N>
  UNFRAY_LANE_FUNCTION TupleLocation<N> location(std::int64_t row) const {
    TupleLocation<N> result{};
    UNFRAY_UNROLL_SLOTS
    for (int slot = 0; slot < N; ++slot) {
      result.indices[slot] = indices(row, slot);
      result.positions[slot] = positions(row, slot);
    }
    return result;
  }

  void for_each_view(auto const& visit) const {
    visit(indices);
    visit(positions);
  }
};

/// The memory of a Selection, which may be larger than what it holds.
template <class Space>
struct SelectionStorage {
  Kokkos::View<std::int64_t*, Space> offsets;
  LocationTables<Space> tables;
  std::int64_t offset_count = 0;

  /// Growing drops both tables first, to keep the peak low.
  void reserve_rows(std::string_view call, auto const& exec, std::int64_t rows, int n) {
    using Table = decltype(tables.indices);
    if (static_cast<std::int64_t>(tables.positions.extent(0)) >= rows && tables.positions.extent_int(1) == n) return;
    tables = {};
    auto const indices = allocate<Table>(call, "unfray::combinations::indices", exec, rows, n);
    tables = {indices, allocate<Table>(call, "unfray::combinations::positions", exec, rows, n)};
  }

  void for_each_view(auto const& visit) const {
    visit(offsets);
    visit(tables);
  }
};

template <class Space, class AllElements, class Numbers>
struct FetchRow;

template <class Space, class AllElements, int... Slot>
struct FetchRow<Space, AllElements, std::integer_sequence<int, Slot...>> {
  using Row = MixedArray<typename AllElements::template Element<Slot>...>;
  LocationTables<Space> tables;
  AllElements elements;

  UNFRAY_LANE_FUNCTION Row operator()(std::int64_t list, std::int64_t row) const {
    return {{elements.template fetch<Slot>(list, tables.positions(row, Slot))}...};
  }

  UNFRAY_LANE_FUNCTION Row operator()(std::int64_t row) const
    requires(std::is_invocable_v<typename AllElements::template ElementsIn<Slot> const&, std::int64_t> && ...)
  {
    return (*this)(0, row);
  }
};

template <int N, class Space, class RowBlock>
struct SelectedBlock {
  static constexpr int n = N;
  static constexpr int max_size = RowBlock::max_size;
  static constexpr bool is_run = RowBlock::is_run;

  LocationTables<Space> const& tables;
  RowBlock rows;

  UNFRAY_LANE_FUNCTION int size() const { return rows.size(); }
  UNFRAY_LANE_FUNCTION std::int64_t list(Lane lane) const { return rows.list(lane); }
  UNFRAY_LANE_FUNCTION std::int64_t tuple(Lane lane) const { return rows.location(lane).positions[0]; }
  UNFRAY_LANE_FUNCTION Ticket ticket(Lane lane) const { return rows.ticket(lane); }
  UNFRAY_LANE_FUNCTION TupleLocation<N> location(Lane lane) const { return tables.template location<N>(tuple(lane)); }

  template <int Slot>
  UNFRAY_LANE_FUNCTION auto element(Constant<Slot> /*slot*/, Lane lane) const {
    return item<Slot>(rows.element(Constant<0>{}, lane));
  }
};

template <int N, class Space, class RowTickets>
struct SelectedTickets {
  LocationTables<Space> const& tables;
  RowTickets rows;

  UNFRAY_LANE_FUNCTION TupleLocation<N> location(Ticket ticket) const {
    return ticket.exists() ? tables.template location<N>(rows.location(ticket).positions[0]) : TupleLocation<N>{};
  }
};

template <int N, class Space, class AllElements>
struct SelectedRows : PerSlot<FetchRow<Space, AllElements, Upto<N>>> {
  template <class RowBlock>
  UNFRAY_LANE_FUNCTION SelectedBlock<N, Space, RowBlock> show(RowBlock const& rows) const {
    return {item<0>(this->slots).tables, rows};
  }

  template <class Pattern>
  UNFRAY_LANE_FUNCTION SelectedTickets<N, Space, Tickets<Pattern>> show(Tickets<Pattern> const& rows) const {
    return {item<0>(this->slots).tables, rows};
  }
};

/// One more than the greatest index, and than the greatest position in each slot.
template <int N>
struct RowEnds {
  std::int64_t index = 0;
  Slots<std::int64_t, N> positions = {};

  KOKKOS_FUNCTION void operator+=(RowEnds const& other) {
    index = Kokkos::max(index, other.index);
    UNFRAY_UNROLL_SLOTS
    for (int slot = 0; slot < N; ++slot) positions[slot] = Kokkos::max(positions[slot], other.positions[slot]);
  }
};

template <int N, class Space>
struct MeasureRows {
  LocationTables<Space> tables;

  KOKKOS_FUNCTION void operator()(std::int64_t row, RowEnds<N>& ends) const {
    // No View is long enough for a negative position.
    auto const after = [](std::uint64_t entry) {
      return static_cast<std::int64_t>(Kokkos::min<std::uint64_t>(entry, int64_max - 1) + 1);
    };
    UNFRAY_UNROLL_SLOTS
    for (int slot = 0; slot < N; ++slot) {
      ends.index = Kokkos::max(ends.index, after(tables.indices(row, slot)));
      ends.positions[slot] = Kokkos::max(ends.positions[slot], after(tables.positions(row, slot)));
    }
  }
};

/// The tables are public, and copies share them, so each call measures them anew.
template <int N, class Exec, class Space>
struct SelectionPlan : Plan<Exec, Singles<std::int64_t>, OffsetLists<Space>> {
  using RowPlan = Plan<Exec, Singles<std::int64_t>, OffsetLists<Space>>;
  LocationTables<Space> tables;
  RowEnds<N> ends;

  SelectionPlan(std::string_view call, Exec const& instance, OffsetLists<Space> const& rows,
                LocationTables<Space> const& all)
      : RowPlan(plan_of(call, instance, rows)), tables(all) {
    require_table(call, "the Selection's indices", tables.indices, this->totals.reach(), N);
    require_table(call, "the Selection's positions", tables.positions, this->totals.reach(), N);
    ends = reduce_indices<RowEnds<N>>("unfray::combinations::check_selection", instance, this->totals.reach(),
                                      MeasureRows<N, Space>{tables});
  }

  static int n() { return N; }
  std::int64_t index_end() const { return ends.index; }
  std::int64_t position_end() const { return std::ranges::max(ends.positions.items); }

  void for_each_view(auto const& visit) const {
    RowPlan::for_each_view(visit);
    visit(tables);
  }
};

template <int N, class Exec, class Space, class Elements>
SelectedRows<N, Space, SlotsOf<Elements>> slots_for(std::string_view call, SelectionPlan<N, Exec, Space> const& plan,
                                                    Elements const& elements) {
  auto const slots = checked_slots<N>(call, elements, [&](int slot) { return plan.ends.positions[slot]; });
  return {{{{{plan.tables, slots}}}}};
}

}  // namespace unfray::detail::tuples
