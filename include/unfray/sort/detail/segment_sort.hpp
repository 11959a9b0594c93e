#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cstdint>
#include <unfray/sort/detail/few_distinct.hpp>
#include <unfray/sort/detail/level.hpp>
#include <unfray/sort/detail/short_lists.hpp>
#include <unfray/sort/detail/team_sort.hpp>

namespace unfray::detail::sorting {

/// Segments in memory, or one that needs no memory.
struct Segments {
  Segment const* data;
  std::int64_t count;
  Segment only = {};

  KOKKOS_FUNCTION Segment operator[](std::int64_t index) const { return data != nullptr ? data[index] : only; }
};

struct SegmentTotals {
  std::int64_t segments = 0;
  std::int64_t keys = 0;
  std::int64_t chunks = 0;

  KOKKOS_FUNCTION SegmentTotals& operator+=(SegmentTotals const& other) {
    return *this = {segments + other.segments, keys + other.keys, chunks + other.chunks};
  }
};

/// Makes a segment of each list that is not short. Only those beyond a tile get a share of the spare copy.
template <class Lists, class Tuning>
struct CollectLongLists {
  Lists lists;
  int short_limit;
  Segment* segments;

  KOKKOS_FUNCTION void operator()(std::int64_t list, SegmentTotals& before, bool is_final) const {
    std::int64_t const length = lists.length(list);
    if (length <= short_limit) return;
    if (is_final) segments[before.segments] = {lists.start(list), before.keys, length, false};
    before += {1, length > Tuning::tile ? length : 0};
  }
};

/// Lists the segments that are too large for one team, and numbers their chunks.
struct CollectLargeSegments {
  Segments segments;
  std::int64_t team_limit;
  std::int64_t chunk_size;
  LargeSegment* large;

  KOKKOS_FUNCTION void operator()(std::int64_t index, SegmentTotals& before, bool is_final) const {
    Segment const segment = segments[index];
    if (segment.size <= team_limit) return;
    std::int64_t const chunks = divide_up(segment.size, chunk_size);
    if (is_final) large[before.segments] = {segment, {before.chunks, before.chunks + chunks}};
    before += {1, segment.size, chunks};
  }
};

/// Gives each of the other segments to one team, which sorts it to the end.
template <class Buffers, class Tuning>
struct FinishSegments {
  using Scratch = TeamSort<Buffers, Tuning>;
  Buffers buffers;
  Segments segments;
  std::int64_t team_limit;
  std::int64_t segments_per_tile;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& sorter) const {
    Range const mine = tile_range(team.tile(), segments_per_tile, segments.count);
    for (std::int64_t index = mine.first; index < mine.last; ++index) {
      Segment const segment = segments[index];
      if (segment.size > 0 && segment.size <= team_limit) sorter.sort(team, buffers, segment);
    }
  }
};

/// Sorts records in place, within checked lists that do not overlap. While segments are large, many teams bin them, one
/// level at a time. Only the constructor allocates.
template <class Call, class Buffers>
class SegmentSort {
 public:
  SegmentSort(Call const& call, Buffers const& buffers, ListTotals const& totals)
      : call_(call), totals_(totals), level_{buffers} {
    auto const keys = static_cast<std::int64_t>(totals.keys_beyond_tiles);
    std::int64_t const chunks = Tuning::chunks(concurrency_of(call.exec));
    team_limit_ = std::clamp<std::int64_t>(divide_up(keys, chunks), Tuning::tile, max_team_keys);
    level_.chunk_size = std::clamp<std::int64_t>(divide_up(keys, chunks), Tuning::min_chunk, max_chunk);
    // These bounds never fall as `keys` grows, so a buffer that has served a size serves all below it.
    std::int64_t const most_large = std::min(keys / Tuning::tile, std::max(chunks, keys / max_team_keys));
    std::int64_t const whole_chunks = std::min(keys / Tuning::min_chunk, std::max(chunks, keys / max_chunk));
    std::int64_t const most_bins = 2 * keys / Tuning::bin_size + most_large * Tuning::min_bins;
    std::int64_t const most_fitted = std::min(std::max<std::int64_t>(totals.long_lists, 1), most_large);

    // The tables lie apart from the spare copy, whose pages then stay untouched where the keys prove to be in order.
    call.workspace.tables.divide(call.name, call.exec, [&](Arena& arena) {
      long_lists_ = arena.take<Segment>(totals.long_lists);
      if (keys == 0) return;
      level_.segments = arena.take<LargeSegment>(most_large);
      level_.summaries = arena.take<ChunkSummary<Code>>(whole_chunks + most_large);
      level_.plans = arena.take<SegmentPlan<Code>>(most_large);
      level_.fitted_lines = arena.take<std::uint32_t>(most_fitted << Tuning::cell_bits);
      level_.counts = arena.take<std::int64_t>(whole_chunks * bins_for(keys) + most_bins + 1);
      level_.bins = arena.take<Segment>(most_bins);
      distinct_ = arena.take<DistinctKeys<Code, Tuning>>(1);
      sample_ = arena.take<Code>(DistinctKeys<Code, Tuning>::sample);
    });
    if (keys > 0) level_.buffers.take_spare(call, keys);
  }

  void run(Whole /*lists*/) {
    std::int64_t const size = totals_.keys;
    if constexpr (!Buffers::stable) {
      DistinctKeysPass<Bits, Tuning> const pass{level_.buffers.home.keys, size, level_.chunk_size, distinct_, sample_};
      bool const may_repeat = level_.buffers.ordered_bits == 0;
      if (may_repeat && size >= Tuning::min_hashed_keys && sort_few_distinct(call_, level_.buffers.codec, pass)) return;
    }
    sort({nullptr, 1, {0, 0, size, false}});
  }

  template <class Lists>
  void run(Lists const& lists) {
    int const limit = totals_.short_limit;
    if (totals_.long_lists < lists.size())
      sort_short_lists(call_, RecordsInPlace<Buffers>{level_.buffers}, lists, limit);
    if (totals_.long_lists == 0) return;
    scan_indices<SegmentTotals>("unfray::sort::long_lists", call_.exec, lists.size(),
                                CollectLongLists<Lists, Tuning>{lists, limit, long_lists_});
    sort({long_lists_, totals_.long_lists});
  }

 private:
  using Tuning = typename Call::Tuning;
  using Bits = typename Buffers::Bits;
  using Code = typename Buffers::Code;
  static constexpr std::int64_t max_team_keys = std::int64_t{Tuning::tile} * Tuning::team_tiles;
  static constexpr std::int64_t max_chunk = 1 << 30;

  void sort(Segments segments) {
    auto const& exec = call_.exec;
    level_.depth = 0;
    for (std::int64_t keys = totals_.keys; keys > 0; ++level_.depth) {
      SegmentTotals const large = scan_indices<SegmentTotals>(
          "unfray::sort::large_segments", exec, level_.segments != nullptr ? segments.count : 0,
          CollectLargeSegments{segments, team_limit_, level_.chunk_size, level_.segments});
      if (large.segments < segments.count) {
        std::int64_t const teams = std::max(keys / Tuning::keys_per_team, Tuning::chunks(concurrency_of(exec)));
        std::int64_t const per_tile = divide_up(segments.count, teams);
        call_.launch("unfray::sort::finish", divide_up(segments.count, per_tile),
                     FinishSegments<Buffers, Tuning>{level_.buffers, segments, team_limit_, per_tile});
      }
      if (large.segments == 0) return;

      level_.segment_count = large.segments;
      level_.bin_count = bins_for(large.keys / large.segments);
      call_.launch("unfray::sort::summarise", large.chunks, SummariseChunks<Buffers, Tuning>{level_});
      call_.launch("unfray::sort::plan", large.segments, PlanSegments<Buffers, Tuning>{level_});
      if (large.segments == 1 && large.keys >= Tuning::min_hashed_keys && needs_no_move()) return;
      call_.launch("unfray::sort::count", large.chunks, CountChunks<Buffers, Tuning>{level_});
      std::int64_t const entries = large.chunks * level_.bin_count + 1;
      keys = scan_indices<std::int64_t>("unfray::sort::scan", exec, entries,
                                        ScanTileCounts<Column<std::int64_t>>{{level_.counts}});
      // Without values, a scatter leaves registers for a second team.
      for_each_tile<Tuning::scatter_team_size, Buffers::stable ? 1 : 2>("unfray::sort::scatter", exec, large.chunks,
                                                                        MoveChunks<Buffers, Tuning>{level_});
      segments = {level_.bins, large.segments * level_.bin_count};
    }
  }

  /// Whether the level's one segment has proved to be in order as it was given. It waits for the plan.
  bool needs_no_move() const {
    SegmentPlan<Code> plan{};
    copy_to_host<typename Call::Memory>(call_.exec, &plan, level_.plans, 1);
    return level_.depth == 0 && plan.action == plan.leave;
  }

  static int bins_for(std::int64_t keys) {
    auto const bins = std::clamp<std::int64_t>(divide_up(keys, Tuning::bin_size), Tuning::min_bins, Tuning::max_bins);
    return static_cast<int>(std::bit_ceil(static_cast<unsigned>(bins)));
  }

  Call const& call_;
  ListTotals const& totals_;
  Level<Buffers> level_;
  Segment* long_lists_ = nullptr;
  DistinctKeys<Code, Tuning>* distinct_ = nullptr;
  Code* sample_ = nullptr;
  std::int64_t team_limit_ = Tuning::tile;
};

}  // namespace unfray::detail::sorting

// The library holds this scan, which every sort would otherwise compile.
extern template unfray::detail::sorting::SegmentTotals unfray::detail::scan_parts(
    char const*, Kokkos::DefaultHostExecutionSpace const&, std::int64_t, AnyParts<sorting::SegmentTotals, bool>);
