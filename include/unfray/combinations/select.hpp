#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/combinations/fold.hpp>
#include <unfray/combinations/select_rounds.hpp>
#include <unfray/core/allocation.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/core/transfer.hpp>
#include <unfray/lists/lists.hpp>

namespace unfray {
namespace detail::tuples {

template <class Space>
struct SelectionBuffers {
  Kokkos::View<std::int64_t*, Space> offsets;
  Kokkos::View<std::int64_t**, Space> indices;
  Kokkos::View<std::int64_t**, Space> positions;
};

}  // namespace detail::tuples

/// The tuples that passed, in their order: indices(tuple, slot) and positions(tuple, slot). Copies share storage.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
struct Selection {
  using memory_space = MemorySpace;

  Kokkos::View<std::int64_t**, MemorySpace> indices;
  Kokkos::View<std::int64_t**, MemorySpace> positions;
  // For the library's own calls: the storage, which may be larger than the result.
  detail::tuples::SelectionBuffers<MemorySpace> buffers;
  std::int64_t offset_count = 0;

  KOKKOS_FUNCTION std::int64_t size() const { return static_cast<std::int64_t>(indices.extent(0)); }

  /// Where each list's tuples start, and their total.
  Kokkos::View<std::int64_t*, MemorySpace> offsets() const {
    return Kokkos::subview(buffers.offsets, Kokkos::pair<std::int64_t, std::int64_t>(0, offset_count));
  }

  /// The tuples as Lists, in which a tuple's position is its row.
  OffsetLists<MemorySpace> lists() const { return OffsetLists<MemorySpace>(offsets()); }
};

namespace detail::tuples {

/// A lone thread counts the tuples that pass in each list, and in a second walk stores them. One kernel does both,
/// since two copies of a predicate might round differently and so disagree.
template <class Predicate, class Space>
struct KeepPassing : ConsumerDefaults {
  struct State {
    std::int64_t count;
    std::int64_t first_row;  // -1 while counting
  };
  static constexpr bool resumes = true;

  Predicate predicate;
  SelectionBuffers<Space> out;
  std::int64_t total = -1;

  KOKKOS_FUNCTION bool is_resuming() const { return total >= 0; }
  KOKKOS_FUNCTION static State identity() { return {0, -1}; }
  KOKKOS_FUNCTION State start(std::int64_t list, State const& before) const {
    return {before.count, out.offsets(list)};
  }
  KOKKOS_FUNCTION static void join(State& state, State const& later) { state.count += later.count; }

  template <class Finder>
  KOKKOS_FUNCTION void finish(std::int64_t list, State const& state, Finder const& /*finder*/) const {
    if (!is_resuming()) out.offsets(list + 1) = state.count;
  }

  template <class Block, class States>
  UNFRAY_LANE_FUNCTION void visit(Block const& block, States& states) const {
    Verdicts<Block::max_size> const verdicts(predicate, block);
    if (states.get(0).first_row < 0) {
      for (Lane lane = 0; lane < block.size(); ++lane) advance<Block>(states, lane, verdicts[lane]);
      return;
    }
    verdicts.for_each_passing([&](Lane lane) {
      std::int64_t const row = advance<Block>(states, lane, 1);
      if (row >= total) return;  // only a predicate that changes its mind gets here
      store_place(out, row, block.place(lane));
    });
  }

  /// Counts a lane's tuples, and gives the row of the first.
  template <class Block, class States>
  UNFRAY_LANE_FUNCTION static std::int64_t advance(States& states, Lane lane, int tuples) {
    State const state = states.get(Block::one_list ? 0 : lane);
    states.set(Block::one_list ? 0 : lane, {state.count + tuples, state.first_row});
    return state.first_row + state.count;
  }
};

template <class Table, class Exec>
void reserve_rows(std::string_view call, char const* label, Exec const& exec, Table& table, std::int64_t rows, int n) {
  if (static_cast<std::int64_t>(table.extent(0)) >= rows && table.extent_int(1) == n) return;
  table = Table();
  table = allocate<Table>(call, label, exec, rows, n);
}

template <class Exec, class Space, class Plan, class Elements, class Predicate>
void select_tuples(char const* call, Exec const& exec, Selection<Space>& out, Plan const& plan,
                   Elements const& elements, Predicate const& predicate) {
  constexpr bool in_order = CombinationsTuning<hardware_of<Exec>>::team_size > 1;
  using Consumer =
      std::conditional_t<in_order, KeepInOrder<Predicate, SelectionBuffers<Space>>, KeepPassing<Predicate, Space>>;
  Region const region(call);
  Walk<Exec, Plan, Elements, Consumer, SelectRounds> walk(call, exec, plan, elements, Consumer{{}, predicate, {}});
  auto& buffers = out.buffers;
  require_apart(call, "out", plan, buffers.offsets);
  out.indices = out.positions = {};
  out.offset_count = 0;

  reserve(call, "unfray::combinations::selected_offsets", exec, buffers.offsets, plan.list_count() + 1);
  walk.consumer().out.offsets = buffers.offsets;
  // A team counts for each tile, and a lone thread for each list.
  std::int64_t const counts = (in_order ? walk.tiles() : plan.list_count()) + 1;
  typename Workspace<Exec>::Loan loan;
  if constexpr (in_order) {
    loan = plan.workspace().lend(call, exec, counts * std::int64_t{sizeof(std::int64_t)});
    walk.consumer().tile_rows = loan.template as<std::int64_t>();
  }
  walk.run("unfray::combinations::count_selected");
  Array<std::int64_t, Exec> const starts(in_order ? loan.template as<std::int64_t>() : buffers.offsets.data(), counts);
  auto const total = scan_indices<std::int64_t>("unfray::combinations::selected_offsets", exec, counts,
                                                ScanTileCounts<Array<std::int64_t, Exec>>{starts});
  if constexpr (in_order) copy_from_host<Space>(exec, buffers.offsets.data() + plan.list_count(), &total, 1);
  reserve_rows(call, "unfray::combinations::indices", exec, buffers.indices, total, plan.n());
  reserve_rows(call, "unfray::combinations::positions", exec, buffers.positions, total, plan.n());
  walk.consumer().out = buffers;
  walk.consumer().total = total;
  if (in_order || total > 0) walk.visit_tuples("unfray::combinations::store_selected");

  Kokkos::pair<std::int64_t, std::int64_t> const rows(0, total);
  out.indices = Kokkos::subview(buffers.indices, rows, Kokkos::ALL);
  out.positions = Kokkos::subview(buffers.positions, rows, Kokkos::ALL);
  out.offset_count = plan.list_count() + 1;
}

}  // namespace detail::tuples

/// Stores the tuples for which the predicate holds. It is asked more than once about a tuple.
template <ExecutionSpace Exec, FixedTuplesFor<Exec> Plan, SlotElementsFor<Exec, Plan> Elements,
          TuplePredicate<Plan, Elements> Predicate>
Selection<typename Exec::memory_space> select(Exec const& exec, Plan const& tuples, Elements const& elements,
                                              Predicate const& predicate) {
  Selection<typename Exec::memory_space> out;
  detail::tuples::select_tuples("unfray::select", exec, out, tuples, elements, predicate);
  return out;
}

/// The same into `out`, which keeps its buffers and allocates only to grow. If it cannot, it is left empty.
template <ExecutionSpace Exec, FixedTuplesFor<Exec> Plan, SlotElementsFor<Exec, Plan> Elements,
          TuplePredicate<Plan, Elements> Predicate>
void select_into(Exec const& exec, Selection<typename Exec::memory_space>& out, Plan const& tuples,
                 Elements const& elements, Predicate const& predicate) {
  detail::tuples::select_tuples("unfray::select_into", exec, out, tuples, elements, predicate);
}

}  // namespace unfray
