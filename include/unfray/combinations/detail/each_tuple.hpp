#pragma once

#include <Kokkos_Core.hpp>
#include <string_view>
#include <unfray/combinations/detail/long_walk.hpp>

// The consumers that treat each tuple on its own. Each is a function of a block.
namespace unfray::detail::tuples {

template <class F>
struct CallEach {
  F f;

  // A plain loop, since the function is called for what it writes.
  template <class Block>
  UNFRAY_LANE_FUNCTION void operator()(Block const& block) const {
    for (Lane lane = 0; lane < block.size(); ++lane) evaluate(f, block, lane);
  }
};

/// As for_each_lane, for a body that may be repeated: the last vector overlaps the one before, and leaves no remainder.
template <int MaxCount, class Body>
UNFRAY_LANE_FUNCTION void cover_lanes(Lane count, Body const& body) {
  if constexpr (constexpr int width = MaxCount < 16 ? MaxCount : 16; width < 4) {
    for_each_lane_in_turn(0, count, body);
  } else if (count < width) {
    cover_lanes<width / 2>(count, body);
  } else {
    for (Lane first = 0; first < count; first += width) run_lanes<width>(Kokkos::min(first, count - width), body);
  }
}

template <class F, class Out>
struct StoreEach {
  F f;
  Out out;

  template <class Block>
  UNFRAY_LANE_FUNCTION void operator()(Block const& block) const {
    cover_lanes<Block::max_size>(block.size(), [&](Lane lane) {
      out(block.tuple(lane)) = static_cast<typename Out::value_type>(evaluate(f, block, lane));
    });
  }
};

template <class AnyWalk, class Consumer>
struct VisitTuples {
  struct Scratch {
    alignas(64) typename AnyWalk::Stage stage;
    ListsWithTuples<AnyWalk::lists_per_chunk> picked;
  };

  AnyWalk walk;
  Consumer consumer;

  KOKKOS_FUNCTION auto const& tuple_set() const { return walk.set; }

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch, Tile const tile) const {
    if (tile.tuples.size() == 0) return;
    LongWalker<AnyWalk, Team>{walk, team, scratch.stage}.for_each_window(
        tile.touched, tile.tuples, [&](auto const& window) { visit_window(*this, team, scratch, window); });
  }

 private:
  /// The promise of __restrict keeps the functor's members in registers across the stores.
  template <class Team>
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION static void visit_window(
      VisitTuples const& __restrict self, Team const& team, Scratch& __restrict scratch,
      Window<typename AnyWalk::Pattern> const& window) {
    LongWalker<AnyWalk, Team> const walker{self.walk, team, scratch.stage};
    walker.visit_in_order(window, scratch.picked, [&](auto const& block, bool is_spare) {
      if (!is_spare) self.consumer(block);
    });
  }
};

template <class Exec, class AnyPlan, class Elements, class Consumer>
void visit_tuples(std::string_view call, char const* label, Exec const& exec, AnyPlan const& plan,
                  Elements const& elements, Consumer const& consumer) {
  using AnyWalk = WalkOf<AnyPlan, Elements, char>;
  VisitTuples<AnyWalk, Consumer> const kernel{make_walk<char>(call, plan, elements), consumer};
  launch_tiles<typename AnyWalk::Tuning, AnyWalk::team_size>(label, exec, kernel.walk.tiling, kernel);
}

}  // namespace unfray::detail::tuples
