#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <unfray/sort/census.hpp>
#include <unfray/sort/engine.hpp>
#include <unfray/sort/short_lists.hpp>

namespace unfray::detail::sorting {

struct SegmentsBefore {
  std::int64_t count = 0;
  std::int64_t spare_keys = 0;

  KOKKOS_FUNCTION SegmentsBefore& operator+=(SegmentsBefore const& other) {
    count += other.count;
    spare_keys += other.spare_keys;
    return *this;
  }
};

/// Makes a segment of each list that is not short. Only those beyond a tile get a share of the spare copy.
template <class Lists, class Tuning>
struct CollectSegments {
  Lists lists;
  Segment* segments;

  KOKKOS_FUNCTION void operator()(std::int64_t list, SegmentsBefore& before, bool is_final) const {
    std::int64_t const length = lists.length(list);
    if (length <= Tuning::short_list) return;
    if (is_final) segments[before.count] = {lists.start(list), before.spare_keys, length, false};
    before += {1, length > Tuning::tile ? length : 0};
  }
};

/// Sorts the records of a Job within checked lists that do not overlap. Only the constructor allocates.
template <class Call, class Job>
class InPlaceSort {
 public:
  InPlaceSort(Call const& call, Job const& job, Census const& census)
      : call_(call),
        job_(job),
        census_(census),
        engine_(call, job, std::max<std::int64_t>(census.segments, 1), census.keys_beyond_tiles.value()) {}

  void run(Whole /*lists*/) { engine_.sort(census_.keys.value()); }

  template <class Lists>
  void run(Lists const& lists) {
    if (census_.segments < lists.size()) rank_short_lists(call_, MoveToRank<Job>{job_}, lists);
    if (census_.segments == 0) return;
    scan_indices<SegmentsBefore>("unfray::sort::collect", call_.exec, lists.size(),
                                 CollectSegments<Lists, Tuning>{lists, segments_});
    engine_.sort({segments_, census_.segments}, census_.keys.value());
  }

 private:
  using Tuning = typename Call::Tuning;

  Call const& call_;
  Job job_;
  Census const& census_;
  Engine<Call, Job> engine_;
  Segment* segments_ = call_.workspace.segments.template get<Segment>(call_.name, call_.exec, census_.segments);
};

}  // namespace unfray::detail::sorting
