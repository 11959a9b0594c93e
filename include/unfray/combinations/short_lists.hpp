#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/job.hpp>
#include <unfray/core/vector/lanes.hpp>

// Short lists get a lane each. A thread's lanes hold lists of falling length and run the loop nest of the longest: the
// tuples of a shorter list are among its tuples, in the same order, and the lanes that have a given one come first.
namespace unfray::detail::tuples {

/// The stage has a row for each index, in which each of some threads has a column for its lanes.
template <class Job>
struct Column {
  int thread;
  int threads;

  UNFRAY_LANE_FUNCTION int place(int index) const {
    return (Job::team_size == 1 ? index : index * threads + thread) * Job::lanes;
  }
};

/// The lists in one thread's lanes. They differ only in the length of their last source.
template <class Job>
struct Batch {
  static constexpr int last_source = Job::sources - 1;

  std::int64_t lists[Job::lanes];
  std::int64_t starts[Job::sources][Job::lanes];
  std::int64_t next_tuples[Job::lanes];
  /// How many of the lists are longer than each index.
  int longer_than[Job::lanes == 1 ? 1 : Job::max_short_length + 1];

  UNFRAY_LANE_FUNCTION int lanes_with(int index) const { return Job::lanes == 1 ? 1 : longer_than[index]; }

  /// The lanes whose list has this index in this source.
  UNFRAY_LANE_FUNCTION int lanes_with(int source, int index) const {
    return lanes_with(source == last_source ? index : 0);
  }

  UNFRAY_LANE_FUNCTION Lengths<typename Job::Pattern> starts_of(Lane lane) const {
    Lengths<typename Job::Pattern> result{};
    for_each_constant(Upto<Job::sources>{},
                      [&](auto source) { result[decltype(source)::value] = starts[decltype(source)::value][lane]; });
    return result;
  }
};

/// One tuple, in each list of a batch that has it.
template <class Job>
struct AcrossLists {
  static constexpr int n = Job::n;
  static constexpr int max_size = Job::lanes;
  static constexpr bool one_list = false;

  typename Job::Stage const& stage;
  Batch<Job> const& batch;
  Column<Job> column;
  Tuple<typename Job::Pattern, int> indices;
  int lanes;

  UNFRAY_LANE_FUNCTION int size() const { return lanes; }
  UNFRAY_LANE_FUNCTION std::int64_t list(Lane lane) const { return batch.lists[lane]; }
  UNFRAY_LANE_FUNCTION std::int64_t tuple(Lane lane) const { return batch.next_tuples[lane]; }
  UNFRAY_LANE_FUNCTION std::int64_t ticket(Lane /*lane*/) const { return PackedFinder<Job>::pack(indices); }

  UNFRAY_LANE_FUNCTION Place<n> place(Lane lane) const {
    return place_of<typename Job::Set>(indices, batch.starts_of(lane));
  }

  template <int Slot>
  UNFRAY_LANE_FUNCTION auto element(Constant<Slot> /*slot*/, Lane lane) const {
    return Job::template store<Slot>(stage).get(column.place(indices[Slot]) + lane);
  }
};

template <class Job, class Scratch>
class ShortListWalker {
 public:
  KOKKOS_FUNCTION ShortListWalker(Job const& job, Scratch& scratch, Foresight& foresight, std::int64_t first_list,
                                  Column<Job> column)
      : job_(job), scratch_(scratch), foresight_(foresight), first_list_(first_list), column_(column) {}

  /// Walks `size` lists from this place in the tile's order.
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION void walk(int first_place, int size) const {
    Batch<Job> batch;
    Shape shape{};
    UNFRAY_UNROLL_SLOTS
    for (int source = 0; source < Job::sources; ++source) {
      shape[source] = scratch_.grouping.short_length(source, first_place);
    }
    load(batch, shape, first_place, size);
    stage(batch, shape);

    int const heads = Job::by_head ? job_.set.pattern.heads(shape) : 1;
    for (int head = 0; head < heads; ++head) {
      int const lanes = batch.lanes_with(0, head);
      typename Job::States states;
      start(batch, lanes, states);
      walk_group(batch, shape, head, states);
      if constexpr (Job::Consumer::has_answers) {
        for (Lane lane = 0; lane < lanes; ++lane) finish(batch, lane, head, states.get(lane));
      }
    }
  }

 private:
  using Pattern = typename Job::Pattern;
  using State = typename Job::State;
  using Shape = Lengths<Pattern, int>;
  static constexpr int last_source = Job::sources - 1;

  UNFRAY_LANE_FUNCTION void load(Batch<Job>& batch, Shape const& shape, int first_place, int size) const {
    for (Lane lane = 0; lane < (Job::lanes == 1 ? 1 : size); ++lane) {
      std::int64_t const list = first_list_ + scratch_.grouping.entry(first_place + lane);
      auto const starts = job_.set.starts(list);
      batch.lists[lane] = list;
      batch.next_tuples[lane] = job_.set.origin(list);
      UNFRAY_UNROLL_SLOTS
      for (int source = 0; source < Job::sources; ++source) batch.starts[source][lane] = starts[source];
    }
    if constexpr (Job::lanes > 1) {
      batch.longer_than[0] = size;
      for (int index = 1, lanes = size; index < shape[last_source]; ++index) {
        while (scratch_.grouping.short_length(last_source, first_place + lanes - 1) <= index) --lanes;
        batch.longer_than[index] = lanes;
      }
    }
  }

  UNFRAY_LANE_FUNCTION void stage(Batch<Job> const& batch, Shape const& shape) const {
    for_each_constant(Upto<Job::stores>{}, [&](auto store) {
      constexpr int slot = decltype(store)::value;
      constexpr int source = Job::Set::source_of(slot);
      auto& columns = Job::template store<slot>(scratch_.stage);
      for (int index = 0; index < shape[source]; ++index) {
        if constexpr (Job::lanes > 1) foresight_.ask(Job::Tuning::lines_asked_for_each_index);
        columns.template fill<Job::lanes>(column_.place(index), batch.lanes_with(source, index), [&](Lane lane) {
          return job_.template fetch<slot>(batch.lists[lane], batch.starts[source][lane] + index);
        });
      }
    });
  }

  UNFRAY_LANE_FUNCTION void start([[maybe_unused]] Batch<Job> const& batch, [[maybe_unused]] int lanes,
                                  typename Job::States& states) const {
    auto const& consumer = job_.consumer;
    for (Lane lane = 0; lane < Job::lanes; ++lane) states.set(lane, consumer.identity());
    if constexpr (Job::Consumer::resumes) {
      if (!consumer.is_resuming()) return;
      for (Lane lane = 0; lane < lanes; ++lane)
        states.set(lane, consumer.start(batch.lists[lane], consumer.identity()));
    }
  }

  UNFRAY_LANE_FUNCTION void walk_group(Batch<Job>& batch, Shape const& shape, int head,
                                       typename Job::States& states) const {
    Pattern const pattern;
    auto tuple = first_with(pattern, head);
    do {
      int const end = pattern.run_end(shape, tuple);
      for (auto indices = tuple; indices[Job::n - 1] < end; ++indices[Job::n - 1]) {
        int const lanes = batch.lanes_with(pattern.furthest(indices));
        if constexpr (Job::lanes > 1) foresight_.ask(Job::Tuning::lines_asked_for_each_tuple);
        job_.consumer.visit(AcrossLists<Job>{scratch_.stage, batch, column_, indices, lanes}, states);
        for (Lane lane = 0; lane < lanes; ++lane) ++batch.next_tuples[lane];
      }
      // The skipped tuples of a head would still have to be counted.
      if constexpr (Job::Consumer::settles && !Job::by_head) {
        int settled = 1;
        for (Lane lane = 0; lane < batch.lanes_with(0); ++lane) settled &= job_.consumer.is_settled(states.get(lane));
        if (settled != 0) return;
      }
    } while (pattern.next_run(shape, tuple) && (!Job::by_head || tuple[0] == head));
  }

  UNFRAY_LANE_FUNCTION void finish(Batch<Job> const& batch, Lane lane, [[maybe_unused]] int head,
                                   State const& state) const {
    std::int64_t const list = batch.lists[lane];
    if constexpr (Job::by_head) {
      job_.consumer.finish(job_.set.elements_before(list) + head, state, PackedFinder<Job>{batch.starts_of(lane)});
    } else {
      scratch_.states[list - first_list_] = state;  // the team writes these in the order of the lists
    }
  }

  Job const& job_;
  Scratch& scratch_;
  Foresight& foresight_;
  std::int64_t first_list_;
  Column<Job> column_;
};

}  // namespace unfray::detail::tuples
