#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/combinations/detail/walk.hpp>
#include <unfray/neighbours/detail/pair_buffer.hpp>
#include <unfray/neighbours/detail/question.hpp>

// Hands the pairs of each particle to a consumer, as the blocks of combinations/detail/walk.hpp. A consumer has:
//
//   reads()                   says what it needs of a buffer
//   start(particle)           gives what it keeps for one particle
//   take(state, pairs)        takes in some of its pairs
//   finish(particle, state)   follows the last of them
namespace unfray::detail::particles {

/// Entries of a buffer from `first` on. The slots are the Separation and then the two elements, if there are any.
template <class AnyBuffer, class Slots, int MaxSize, bool IsFull = false>
struct PairBlock {
  static constexpr int n = argument_count<Slots>;
  /// A loop over lanes becomes vector code only if this is at least 16.
  static constexpr int max_size = IsFull ? std::min(MaxSize * MaxSize, std::max(MaxSize, 16)) : MaxSize;

  AnyBuffer const& buffer;
  Slots const& elements;
  typename Slots::template Element<0> const& own_element;
  std::int64_t particle;
  Lane first = 0;

  UNFRAY_LANE_FUNCTION int size() const { return IsFull ? MaxSize : step_size<MaxSize>(buffer.size - first); }
  UNFRAY_LANE_FUNCTION std::int64_t neighbour(Lane lane) const { return buffer.neighbours[first + lane]; }
  UNFRAY_LANE_FUNCTION std::int64_t list(Lane /*lane*/) const { return particle; }
  UNFRAY_LANE_FUNCTION static std::int64_t tuple(Lane /*lane*/) { return -1; }
  UNFRAY_LANE_FUNCTION tuples::Ticket ticket(Lane lane) const {
    return {0, static_cast<std::uint32_t>(neighbour(lane))};
  }

  UNFRAY_LANE_FUNCTION tuples::TupleLocation<2> location(Lane lane) const {
    return {{particle, neighbour(lane)}, {particle, neighbour(lane)}};
  }

  template <int Slot>
  UNFRAY_LANE_FUNCTION decltype(auto) element(tuples::Constant<Slot> /*slot*/, [[maybe_unused]] Lane lane) const {
    if constexpr (Slot == 0) {
      return buffer.separations.get(first + lane);
    } else if constexpr (Slot == 1) {
      return (own_element);
    } else {
      return elements.template fetch<1>(0, neighbour(lane));
    }
  }

  /// The block of that many lanes from an entry on, with the spare lanes after the last pair.
  template <int Count>
  UNFRAY_LANE_FUNCTION PairBlock<AnyBuffer, Slots, Count, true> lanes_from(Lane entry) const {
    return {buffer, elements, own_element, particle, entry};
  }
};

/// Each thread takes whole particles, so no answer depends on the tiles or needs an atomic.
template <class T, int D, class TuningType, class Slots, class Filter>
struct PairWalk {
  using Tuning = TuningType;

  BinnedSets<T, D> sets;
  Slots elements;
  Filter filter;
  /// A chunk has the particles of one cluster, or of several if they are not close. Clusters decide the order of a sum,
  /// so they are the same whatever the size of a tile.
  std::int64_t chunks;
  std::int64_t chunks_per_tile = Tuning::clusters_per_tile;

  std::int64_t tiles() const { return divide_up(chunks, chunks_per_tile); }

  /// Makes tiles smaller, where that is needed to have so many.
  void share_among(std::int64_t wanted_tiles) {
    chunks_per_tile = std::clamp<std::int64_t>(chunks / wanted_tiles, Tuning::team_size, Tuning::clusters_per_tile);
  }

  template <class Team, class Consumer>
  UNFRAY_INLINE_CALLEES KOKKOS_FUNCTION void visit(Team const& team, std::int64_t tile,
                                                   Consumer const& consumer) const {
    using State = decltype(consumer.start(0));
    Range const mine = tile_range(tile, chunks_per_tile, chunks);
    for (std::int64_t chunk = mine.first + team.rank(); chunk < mine.last; chunk += team.size()) {
      for (Range points = tile_range(chunk, Tuning::cluster_size, sets.own.size); points.size() > 0;) {
        Stage<T, D, Tuning> stage(sets, points);
        Range const cluster = stage.cluster.points;
        points.first = cluster.last;
        RawArray<State, Tuning::cluster_size> states;
        for_each_member(
            cluster, [&](int member, std::int64_t particle) { new (&states[member]) State(consumer.start(particle)); });
        stage.for_each_load(sets, consumer.reads() != Reads::separations,
                            [&] { take_stage(*this, consumer, stage, states.items); });
        for_each_member(cluster, [&](int member, std::int64_t particle) { consumer.finish(particle, states[member]); });
      }
    }
  }

 private:
  UNFRAY_LANE_FUNCTION void for_each_member(Range cluster, auto const& body) const {
    for (int member = 0; member < step_size<Tuning::cluster_size>(cluster.size()); ++member) {
      body(member, sets.own.points[cluster.first + member].particle);
    }
  }

  /// The promise of __restrict keeps the functors' members in registers across the stores.
  template <class Consumer, class State>
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION static void take_stage(
      PairWalk const& __restrict self, Consumer const& __restrict consumer, Stage<T, D, Tuning> const& stage,
      State* __restrict states) {
    PairBuffer<T, D, Tuning> buffer;
    self.for_each_member(stage.cluster.points, [&](int member, std::int64_t particle) {
      buffer.fill(self.sets, stage, member, consumer.reads());
      if (buffer.size == 0) return;
      auto const own_element = self.elements.template fetch<0>(0, particle);
      PairBlock<decltype(buffer), Slots, Tuning::stage_size> const pairs{buffer, self.elements, own_element, particle};
      if constexpr (is_where<Filter>) {
        buffer.keep_below([&](Lane entry) { return tuples::evaluate(self.filter.predicate, pairs, entry) ? 0 : 1; }, 1);
      }
      if (buffer.size > 0) consumer.take(states[member], pairs);
    });
  }
};

/// Checks the elements.
template <class Exec, class T, int D, class GridExec, class Elements, class Filter>
auto make_pair_walk(std::string_view call, Exec const& /*exec*/, Grid<T, D, GridExec> const& grid,
                    Elements const& elements, Filter const& filter) {
  using Tuning = NeighboursTuning<hardware_of<Exec>>;
  auto const slots = tuples::SlotTraits<Elements>::wrap(elements);
  auto const require_each = [&]<class Own>([[maybe_unused]] Own const& own, [[maybe_unused]] std::int64_t size) {
    if constexpr (AnyView<Own>) tuples::require_rows(call, "elements", own.extent(0), size);
  };
  require_each(slots.template of<0>(), grid.sets.own.size);
  require_each(slots.template of<1>(), grid.sets.others.size);
  return PairWalk<T, D, Tuning, tuples::SlotsOf<Elements>, Filter>{grid.sets, slots, filter,
                                                                   divide_up(grid.sets.own.size, Tuning::cluster_size)};
}

template <class Walk, class Consumer>
struct VisitPairs {
  Walk walk;
  Consumer consumer;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    walk.visit(team, team.tile(), consumer);
  }
};

template <class Exec, class Walk, class Consumer>
void visit_pairs(char const* label, Exec const& exec, Walk walk, Consumer const& consumer) {
  using Tuning = typename Walk::Tuning;
  walk.share_among(Tuning::tiles_per_team * concurrency_of(exec));
  for_each_tile<Tuning::team_size>(label, exec, walk.tiles(), VisitPairs<Walk, Consumer>{walk, consumer});
}

/// The consumer that keeps nothing for a particle, and calls visit(pairs).
template <class Visit>
struct VisitEach {
  Visit visit;

  UNFRAY_LANE_FUNCTION static Reads reads() { return Reads::separations; }
  UNFRAY_LANE_FUNCTION static char start(std::int64_t /*particle*/) { return 0; }
  UNFRAY_LANE_FUNCTION void take(char /*state*/, auto const& pairs) const { visit(pairs); }
  UNFRAY_LANE_FUNCTION static void finish(std::int64_t /*particle*/, char /*state*/) {}
};

}  // namespace unfray::detail::particles
