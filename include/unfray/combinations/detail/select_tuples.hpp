#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/combinations/detail/fold.hpp>
#include <unfray/combinations/detail/long_walk.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/core/team/append.hpp>
#include <unfray/core/team/reduce.hpp>
#include <unfray/core/team/scan.hpp>
#include <unfray/core/transfer.hpp>

namespace unfray::detail::tuples {

/// The storage of a Selection, which may be larger than the result.
template <class Space>
struct SelectionBuffers {
  Kokkos::View<std::int64_t*, Space> offsets;
  Kokkos::View<std::int64_t**, Space> indices;
  Kokkos::View<std::int64_t**, Space> positions;
};

/// A first launch counts the tuples that pass in each tile, and a second stores them. One kernel does both, since two
/// copies of a predicate might round differently and so disagree.
template <class AnyWalk, class Predicate, class Space>
struct SelectTuples {
  struct Scratch {
    alignas(64) typename AnyWalk::Stage stage;
    ListsWithTuples<AnyWalk::lists_per_chunk> picked;
    /// How many tuples pass in each list of a window.
    int passed[AnyWalk::lists_per_chunk + 1];
  };

  AnyWalk walk;
  Predicate predicate;
  /// The first launch leaves each tile's count after its entry. The second finds there where its rows start.
  std::int64_t* tile_rows = nullptr;
  bool is_storing = false;
  SelectionBuffers<Space> out = {};

  KOKKOS_FUNCTION auto const& tuple_set() const { return walk.set; }

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch, Tile const tile) const {
    Range rows = is_storing ? Range{tile_rows[tile.number], tile_rows[tile.number + 1]} : Range{0, 0};
    int own_count = 0;
    // The second launch need not look at the tuples of a tile in which none passed.
    Range const tuples = is_storing && rows.size() == 0 ? Range{0, 0} : tile.tuples;
    LongWalker<AnyWalk, Team>{walk, team, scratch.stage}.for_each_window(tile.touched, tuples, [&](auto const& window) {
      auto const count = static_cast<int>(window.lists.size());
      for (int entry = team.rank(); is_storing && entry < count; entry += team.size()) scratch.passed[entry] = 0;
      own_count += select_window(*this, team, scratch, window, rows);
      if (!is_storing) return;
      scan_with_total(team, scratch.passed, count);
      for (int entry = team.rank(); entry < count; entry += team.size()) {
        std::int64_t const list = window.lists.first + entry;
        if (list >= tile.lists.first) out.offsets(list) = Kokkos::min(rows.first + scratch.passed[entry], rows.last);
      }
      rows.first += scratch.passed[count];
    });
    if (is_storing) return;
    int const count = across<Sum>(team, own_count);
    if (team.rank() == 0) tile_rows[tile.number + 1] = count;
  }

 private:
  /// Counts the tuples of this thread that pass, or stores them. `rows` bounds even a predicate that changes its mind.
  template <class Team>
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION static int select_window(
      SelectTuples const& __restrict self, Team const& team, Scratch& __restrict scratch,
      Window<typename AnyWalk::Pattern> const& window, Range rows) {
    int own_count = 0;
    std::int64_t const first_list = window.lists.first;
    LongWalker<AnyWalk, Team> const walker{self.walk, team, scratch.stage};
    walker.visit_in_order(window, scratch.picked, [&](auto const& block, bool is_spare) {
      using Block = std::remove_cvref_t<decltype(block)>;
      PassingLanes<Block::max_size> const passing(self.predicate, block);
      auto const offer = [&](Lane lane, bool passes) {
        count_one_if(team, passes, scratch.passed[block.list(lane) - first_list]);
        append_if(team, passes, rows.first, [&](std::int64_t row) {
          if (row < rows.last) store_location(self.out, row, block.location(lane));
        });
      };
      if (!self.is_storing) {
        own_count += is_spare ? 0 : passing.count();
      } else if constexpr (!Block::in_vectors) {
        offer(0, passing[0] && !is_spare);
      } else {
        passing.for_each([&](Lane lane) { offer(lane, true); });
      }
    });
    return own_count;
  }
};

/// Makes both tables hold `rows` rows. Growing drops both first, to keep the peak low.
template <class Exec, class Space>
void reserve_rows(std::string_view call, Exec const& exec, SelectionBuffers<Space>& buffers, std::int64_t rows, int n) {
  using Table = decltype(buffers.indices);
  if (static_cast<std::int64_t>(buffers.positions.extent(0)) >= rows && buffers.positions.extent_int(1) == n) return;
  buffers.indices = buffers.positions = Table();
  auto const indices = allocate<Table>(call, "unfray::combinations::indices", exec, rows, n);
  buffers.positions = allocate<Table>(call, "unfray::combinations::positions", exec, rows, n);
  buffers.indices = indices;
}

/// Gives the number of tuples that passed. clear() is called once the arguments have passed their checks.
template <class Exec, class Space, class AnyPlan, class Elements, class Predicate, class Clear>
std::int64_t select_tuples(std::string_view call, Exec const& exec, SelectionBuffers<Space>& out, AnyPlan const& plan,
                           Elements const& elements, Predicate const& predicate, Clear const& clear) {
  using AnyWalk = WalkOf<AnyPlan, Elements, int>;
  using Counts = Array<std::int64_t, Exec>;
  SelectTuples<AnyWalk, Predicate, Space> kernel{make_walk<int>(call, plan, elements), predicate};
  require_apart_from_inputs(call, plan, elements, writes("out", out.offsets, out.indices, out.positions));
  clear();

  std::int64_t const tiles = kernel.walk.tiling.tiles();
  auto const loan = plan.memory->workspace.lend(exec);
  kernel.tile_rows = loan.buffer->template get<std::int64_t>(call, exec, tiles + 1);
  reserve(call, "unfray::combinations::selected_offsets", exec, out.offsets, plan.set.list_count + 1);
  launch_tiles<typename AnyWalk::Tuning, AnyWalk::team_size>("unfray::combinations::count_selected", exec,
                                                             kernel.walk.tiling, kernel);
  auto const total = scan_indices<std::int64_t>("unfray::combinations::selected_offsets", exec, tiles + 1,
                                                ScanTileCounts<Counts>{Counts(kernel.tile_rows, tiles + 1)});
  reserve_rows(call, exec, out, total, AnyWalk::n);
  copy_from_host<Space>(exec, out.offsets.data() + plan.set.list_count, &total, 1);
  kernel.is_storing = true;
  kernel.out = out;
  launch_tiles<typename AnyWalk::Tuning, AnyWalk::team_size>("unfray::combinations::store_selected", exec,
                                                             kernel.walk.tiling, kernel);
  return total;
}

}  // namespace unfray::detail::tuples
