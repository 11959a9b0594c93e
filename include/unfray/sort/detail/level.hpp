#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/balance.hpp>
#include <unfray/core/count.hpp>
#include <unfray/sort/detail/fit_bins.hpp>
#include <unfray/sort/detail/partition.hpp>

// The kernels of one level, in the order in which they run. In a level, many teams bin the segments that are too large
// for one. Each team takes a chunk of a segment, and the bins are the segments of the next level.
namespace unfray::detail::sorting {

/// Flags for whether some neighbouring keys are out of order as they are given, and whether some would be if reversed.
enum Disorder : int { as_given = 1, if_reversed = 2, either_way = 3 };

/// The first level finds each chunk's disorder, and later levels its range.
template <class Code>
struct ChunkSummary {
  int disorder;
  MinMax<Code> range;
};

template <class Code>
struct SegmentPlan {
  enum { leave, reverse, bin } action;
  BinMap<Code> map;
};

struct LargeSegment : Segment {
  Range chunks;
};

struct Chunk {
  std::int64_t segment_number;
  LargeSegment segment;
  std::int64_t offset;
  int size;
};

template <class Buffers>
struct Level {
  using Code = typename Buffers::Code;

  Buffers buffers;
  /// Level 0 fits its bins to a sample, and level 1 cuts a sample's range evenly. Later ones cut the exact range, which
  /// no input can defeat.
  int depth = 0;
  int bin_count = 0;
  std::int64_t chunk_size = 0;
  std::int64_t segment_count = 0;
  LargeSegment* segments = nullptr;
  ChunkSummary<Code>* summaries = nullptr;
  SegmentPlan<Code>* plans = nullptr;
  std::uint32_t* fitted_lines = nullptr;
  /// An entry for each segment, bin and chunk, in that order. Once they are scanned, each tells where its keys go.
  /// Until then, entry i + 1 holds the count for entry i.
  std::int64_t* counts = nullptr;
  Segment* bins = nullptr;

  KOKKOS_FUNCTION Chunk chunk(std::int64_t index) const {
    auto const first_chunk = [&](std::int64_t other) { return segments[other].chunks.first; };
    std::int64_t const number = find_segment(first_chunk, {0, segment_count}, index);
    Range const keys = tile_range(index - first_chunk(number), chunk_size, segments[number].size);
    return {number, segments[number], keys.first, static_cast<int>(keys.size())};
  }

  KOKKOS_FUNCTION std::int64_t* entry(Range chunks, int bin, std::int64_t chunk) const {
    return counts + chunks.first * bin_count + bin * chunks.size() + (chunk - chunks.first);
  }
};

template <class Buffers, class Tuning>
struct SummariseChunks : Level<Buffers> {
  using Code = typename Buffers::Code;
  static constexpr int step = Tuning::order_check_bytes / sizeof(typename Buffers::Bits);

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Chunk const chunk = this->chunk(team.tile());
    auto const keys = this->buffers.source(chunk.segment).keys.from(chunk.offset);
    auto const codec = this->buffers.codec;
    ChunkSummary<Code> summary{};
    if (this->depth > 0) summary.range = find_range<Tuning>(team, codec, keys, chunk.size, this->depth == 1);
    // Most chunks prove to be out of order either way within their first few keys.
    int const checked = this->depth == 0 ? chunk.size : 0;
    for (int first = chunk.offset == 0 ? 1 : 0; first < checked && summary.disorder != either_way; first += step) {
      // This pass is quicker than the others, so it must prefetch farther ahead.
      read_ahead(keys.address(first), Tuning::order_check_bytes, 8192);
      Code disorder = 0;
      for (int index = first + team.rank(); index < Kokkos::min(first + step, +checked); index += team.size()) {
        Code const before = codec.encode(keys.load(index - 1));
        Code const code = codec.encode(keys.load(index));
        // A reversal would swap equal keys.
        bool const bars_reversal = Buffers::stable ? code >= before : code > before;
        disorder |= (code < before ? Code{as_given} : 0) | (bars_reversal ? Code{if_reversed} : 0);
      }
      summary.disorder |= across<AnyBits>(team, static_cast<int>(disorder));
    }
    if (team.rank() == 0) this->summaries[team.tile()] = summary;
  }
};

template <class Buffers, class Tuning>
struct PlanSegments : Level<Buffers> {
  using Code = typename Buffers::Code;
  using Scratch = BinFitter<Code, Tuning>;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& fitter) const {
    LargeSegment const segment = this->segments[team.tile()];
    MinMax<Code> range;
    int disorder = 0;
    for (std::int64_t chunk = segment.chunks.first + team.rank(); chunk < segment.chunks.last; chunk += team.size()) {
      disorder |= this->summaries[chunk].disorder;
      range = range.of(range, this->summaries[chunk].range);
    }
    disorder = across<AnyBits>(team, disorder);
    range = range.across_team(team);

    SegmentPlan<Code> plan{};
    if (disorder == as_given) plan.action = plan.reverse;
    if (disorder == either_way) {
      plan = {plan.bin, fitter.fit(team, this->buffers.codec, this->buffers.source(segment).keys, segment.size,
                                   this->bin_count, this->fitted_lines + (team.tile() << Tuning::cell_bits))};
    } else if (this->depth > 0 && range.span() > 0) {
      plan = {plan.bin, BinMap<Code>::even(range, this->bin_count)};
    }
    if (team.rank() == 0) this->plans[team.tile()] = plan;
  }
};

template <class Buffers, class Tuning>
struct CountChunks : Level<Buffers> {
  using Scratch = RawArray<int, 4 * Tuning::max_bins>;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& histogram) const {
    Chunk const chunk = this->chunk(team.tile());
    auto const& plan = this->plans[chunk.segment_number];
    auto const keys = this->buffers.source(chunk.segment).keys.from(chunk.offset);
    int const size = plan.action == plan.bin ? chunk.size : 0;
    // Four copies of the most bins crowd the cache, unless the keys are nearly sorted and so use few at a time.
    auto const bin_at = [&](int index) { return plan.map.bin_of(this->buffers.codec.encode(keys.load(index))); };
    int const copies = this->bin_count < Tuning::max_bins || (size > 64 && bin_at(0) == bin_at(64)) ? 4 : 1;
    count_bins<Tuning::held>(team, this->buffers.codec, plan.map, keys, size, histogram.items, this->bin_count, copies);
    for (int bin = team.rank(); bin < this->bin_count; bin += team.size()) {
      int count = 0;
      for (int copy = 0; copy < copies; ++copy) count += histogram[bin * copies + copy];
      this->entry(chunk.segment.chunks, bin, team.tile())[1] = count;
    }
  }
};

template <class Buffers, class Tuning>
struct MoveChunks : Level<Buffers> {
  using Scratch = BinScatter<Tuning::scatter_team_size, Tuning::held, Tuning::max_bins, Buffers::stable>;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scatter) const {
    Chunk const chunk = this->chunk(team.tile());
    LargeSegment const& segment = chunk.segment;
    std::int64_t const origin = *this->entry(segment.chunks, 0, segment.chunks.first);
    for (int bin = team.rank(); bin < this->bin_count; bin += team.size()) {
      std::int64_t const start = *this->entry(segment.chunks, bin, team.tile()) - origin;
      scatter.cursors[bin] = start;
      if (chunk.offset > 0) continue;
      std::int64_t const size = *this->entry(segment.chunks, bin + 1, team.tile()) - origin - start;
      this->bins[chunk.segment_number * this->bin_count + bin] = {segment.first + start, segment.first_spare + start,
                                                                  size, !segment.in_spare};
    }

    auto const& plan = this->plans[chunk.segment_number];
    auto const from = this->buffers.source(segment);
    if (plan.action == plan.bin) {
      scatter_records<Tuning::held>(team, scatter, this->buffers.codec, plan.map, this->buffers.other_side(segment),
                                    from.from(chunk.offset), chunk.size, this->bin_count);
    } else if (plan.action == plan.reverse) {
      std::int64_t const last = (chunk.offset + chunk.size) / 2;
      for (std::int64_t index = chunk.offset / 2 + team.rank(); index < last; index += team.size()) {
        from.swap(index, segment.size - 1 - index);
      }
    } else if (segment.in_spare) {
      copy_records(team, this->buffers.destination(segment).from(chunk.offset), from.from(chunk.offset), chunk.size);
    }
  }
};

}  // namespace unfray::detail::sorting
