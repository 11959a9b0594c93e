#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/combinations/detail/chunk.hpp>
#include <unfray/combinations/detail/passing_lanes.hpp>

// The consumers that treat each tuple on its own. Each is a function of a block. It also says up to which mean length
// of list it gains from the short walk, and may prefetch what it will write for a chunk's tuples.
namespace unfray::detail::tuples {

template <class F, class Filter = Everywhere>
struct CallEach {
  template <class Tuning>
  static constexpr int max_mean_length = Tuning::max_scalar_length;
  F f;
  Filter filter = {};

  KOKKOS_FUNCTION static void prefetch(auto& /*queue*/, Range /*tuples*/) {}

  // The function writes to memory, so unlike for_each_lane these loops do not promise that lanes are independent.
  template <class Block>
  UNFRAY_LANE_FUNCTION void operator()(Block const& block) const {
    auto const call = [&](Lane lane) { evaluate(f, block, lane); };
    if constexpr (!std::is_same_v<Filter, Everywhere>) {
      PassingLanes<Block::max_size>(filter.predicate, block).for_each(call);
    } else if constexpr (requires { requires !Block::is_run; }) {
      for_each_lane_in_turn(0, block.size(), call);
    } else {
      for (Lane lane = 0; lane < block.size(); ++lane) call(lane);
    }
  }
};

template <class F, class Out>
struct StoreEach {
  using Value = typename Out::value_type;
  template <class Tuning>
  static constexpr int max_mean_length = Tuning::max_scattered_length;
  F f;
  Out out;

  /// Scattered stores are 1.5 times as fast once a store in order has drawn each line into the cache. A read would
  /// fault twice on fresh memory.
  KOKKOS_FUNCTION void prefetch([[maybe_unused]] auto& queue, [[maybe_unused]] Range tuples) const {
    if constexpr (std::is_default_constructible_v<Value> && sizeof(Value) < cache_line_bytes) {
      queue.read_now(tuples, cache_line_bytes / sizeof(Value),
                     [&](std::int64_t tuple) { return out(tuple) = Value(); });
    }
  }

  template <class Block>
  UNFRAY_LANE_FUNCTION void operator()(Block const& block) const {
    auto const value_of = [&](Lane lane) { return static_cast<Value>(evaluate(f, block, lane)); };
    if constexpr (Block::is_run) {
      cover_lanes<Block::max_size>(block.size(), [&](Lane lane) { out(block.tuple(lane)) = value_of(lane); });
    } else {
      for_each_value<Block::max_size>(block.size(), value_of, [&](Lane lane, Value const& value) {
        out(block.tuple(lane)) = value;
        keep_loop_scalar();
      });
    }
  }
};

template <class AnyWalk, class Consumer>
struct VisitTuples {
  struct Scratch : WalkScratch<AnyWalk> {
    ListsWithTuples<AnyWalk::lists_per_chunk> picked;
  };

  AnyWalk walk;
  Consumer consumer;

  KOKKOS_FUNCTION auto const& tuple_set() const { return walk.set; }

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch, Tile const tile) const {
    if (tile.tuples.size() == 0) return;
    constexpr int max_mean_length = Consumer::template max_mean_length<typename AnyWalk::Tuning>;
    for_each_chunk(walk, team, scratch, tile, max_mean_length, [&](auto const& chunk) {
      consumer.prefetch(chunk.prefetches, walk.set.tuples_of(chunk.ordered));
      chunk.for_each_batch([this](auto const& batch) { batch.template for_each_block<true>(batch.heads(), consumer); });
      chunk.for_each_window([&](auto const& window) { visit_window(*this, team, scratch, window); });
    });
  }

 private:
  /// The promise of __restrict keeps the functor's members in registers across the stores.
  template <class Team>
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION static void visit_window(
      VisitTuples const& __restrict self, Team const& team, Scratch& __restrict scratch,
      Window<typename AnyWalk::Pattern> const& window) {
    LongWalker<AnyWalk, Team> walker{self.walk, team, scratch.stage, window};
    walker.visit_in_order(scratch.picked, [&](auto const& block, bool is_spare) {
      if (!is_spare) self.consumer(block);
    });
  }
};

template <class Exec, class AnyPlan, class Elements, class Consumer>
void visit_tuples(std::string_view call, char const* label, Exec const& exec, AnyPlan const& plan,
                  Elements const& elements, Consumer const& consumer) {
  using AnyWalk = WalkOf<AnyPlan, Elements, std::uint16_t>;
  VisitTuples<AnyWalk, Consumer> const kernel{make_walk<std::uint16_t>(call, plan, elements), consumer};
  launch_tiles<typename AnyWalk::Tuning, AnyWalk::team_size>(label, exec, kernel.walk.tiling, kernel);
}

}  // namespace unfray::detail::tuples
