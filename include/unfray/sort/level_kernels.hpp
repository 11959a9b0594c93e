#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/sort/fit_bins.hpp>
#include <unfray/sort/level.hpp>
#include <unfray/sort/partition.hpp>
#include <unfray/sort/team_sort.hpp>

// The steps of one level that read keys, in the order in which they run.
namespace unfray::detail::sorting {

/// What a large segment needs.
enum class Action { none, reverse, bin };

template <class Code>
struct Plan {
  Action action;
  BinMap<Code> map;
};

/// Flags: some pair of neighbours is out of order, and some pair would be after a reversal.
enum Disorder : int { as_given = 1, if_reversed = 2, either_way = 3 };

template <class Code>
struct Survey {
  int disorder;
  Bounds<Code> bounds;
};

template <class Job>
struct LevelJob {
  Job job;
  Level level;
  /// Level 0 fits its bins to a sample, and level 1 cuts a sample's range evenly. Later ones cut the exact range, which
  /// no input can defeat.
  int depth;
  Survey<typename Job::Code>* surveys;
  Plan<typename Job::Code>* plans;
  std::uint32_t* tables;
};

/// The first level asks only whether a chunk is in order or in reverse, which most chunks answer within a few keys.
template <class Job, class Tuning>
struct SurveyChunks : LevelJob<Job> {
  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Chunk const chunk = this->level.chunk(team.tile());
    auto const keys = this->job.source(this->level.large[chunk.large]).keys.from(chunk.offset);
    Survey<typename Job::Code> survey{};
    if (this->depth == 0) {
      for (int first = chunk.offset == 0 ? 1 : 0; first < chunk.size && survey.disorder != either_way; first += step) {
        survey.disorder |= find_disorder(team, keys.from(first), Kokkos::min(chunk.size - first, +step));
      }
    } else {
      survey.bounds = find_bounds<Tuning>(team, this->job.codec, keys, chunk.size, this->depth == 1);
    }
    if (team.rank() == 0) this->surveys[team.tile()] = survey;
  }

  static constexpr int step = Tuning::survey_bytes / sizeof(typename Job::Bits);

  template <class Team>
  KOKKOS_FUNCTION int find_disorder(Team const& team, Column<typename Job::Bits> const keys, int size) const {
    using Code = typename Job::Code;
    constexpr int lanes = Team::max_size == 1 ? cache_line_bytes / sizeof(Code) : 1;
    auto const codec = this->job.codec;
    auto const disorder_at = [&](int index) {
      Code const before = codec.encode(keys.load(index - 1));
      Code const code = codec.encode(keys.load(index));
      // A reversal would swap equal keys.
      bool const bars_reversal = Job::stable ? code >= before : code > before;
      return (code < before ? Code{as_given} : 0) | (bars_reversal ? Code{if_reversed} : 0);
    };
    Code found[lanes] = {};
    int first = team.rank() * lanes;
    for (; first + lanes <= size; first += team.size() * lanes) {
      // This pass is quicker than the others, so it must look further ahead.
      read_ahead(keys.from(first).data, 8192);
      UNFRAY_UNROLL(1)
      for (int lane = 0; lane < lanes; ++lane) found[lane] |= disorder_at(first + lane);
    }
    int disorder = 0;
    for (; first < size; ++first) disorder |= static_cast<int>(disorder_at(first));
    for (Code const flags : found) disorder |= static_cast<int>(flags);
    return across<AnyBits>(team, disorder);
  }
};

template <class Job, class Tuning>
struct PlanSegments : LevelJob<Job> {
  using Code = typename Job::Code;
  using Scratch = BinFitter<Code, Tuning>;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& fitter) const {
    Range const chunks = this->level.chunks_of(team.tile());
    Bounds<Code> bounds;
    int disorder = 0;
    for (std::int64_t chunk = chunks.first + team.rank(); chunk < chunks.last; chunk += team.size()) {
      Survey<Code> const survey = this->surveys[chunk];
      disorder |= survey.disorder;
      bounds = Bounds<Code>::of(bounds, survey.bounds);
    }
    disorder = across<AnyBits>(team, disorder);
    bounds = bounds.joined(team);

    Plan<Code> plan{disorder == either_way ? Action::bin : disorder == as_given ? Action::reverse : Action::none, {}};
    if (this->depth > 0) {
      plan = {bounds.span() == 0 ? Action::none : Action::bin, BinMap<Code>::even(bounds, this->level.bin_count())};
    } else if (plan.action == Action::bin) {
      Segment const segment = this->level.large[team.tile()];
      fitter.draw_sample(team, this->job.codec, this->job.source(segment).keys, segment.size);
      plan.map =
          fitter.fit(team, segment.size, this->level.bin_count(), this->tables + (team.tile() << Tuning::cell_bits));
    }
    if (team.rank() == 0) this->plans[team.tile()] = plan;
  }
};

template <class Job, class Tuning>
struct CountChunks : LevelJob<Job> {
  struct Scratch {
    int counts[Tuning::max_bins];
  };

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Chunk const chunk = this->level.chunk(team.tile());
    auto const& plan = this->plans[chunk.large];
    int const bins = this->level.bin_count();
    clear_counts(team, scratch.counts, bins);
    if (plan.action == Action::bin) {
      auto const keys = this->job.source(this->level.large[chunk.large]).keys.from(chunk.offset);
      Partition<Job, Tuning>::count(team, this->job, plan.map, keys, chunk.size, scratch.counts);
    }
    team.barrier();
    for (int bin = team.rank(); bin < bins; bin += team.size()) {
      this->level.counts[team.tile() * bins + bin] = scratch.counts[bin];
    }
  }
};

template <class Job, class Tuning>
struct MoveChunks : LevelJob<Job> {
  struct Scratch {
    Partition<Job, Tuning> partition;
    std::int64_t cursors[Tuning::max_bins];
  };

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Level const& layout = this->level;
    Chunk const chunk = layout.chunk(team.tile());
    Segment const segment = layout.large[chunk.large];
    auto const& plan = this->plans[chunk.large];
    auto const from = this->job.source(segment);
    if (plan.action == Action::bin) {
      int const bins = layout.bin_count();
      for (int bin = team.rank(); bin < bins; bin += team.size()) {
        std::int64_t const bin_offset = layout.bins[chunk.large * bins + bin].first - segment.first;
        scratch.cursors[bin] = bin_offset + layout.counts[team.tile() * bins + bin];
      }
      scratch.partition.scatter(team, this->job, plan.map, this->job.other_side(segment), from.from(chunk.offset),
                                chunk.size, scratch.cursors, bins);
    } else if (plan.action == Action::reverse) {
      std::int64_t const last = (chunk.offset + chunk.size) / 2;
      for (std::int64_t index = chunk.offset / 2 + team.rank(); index < last; index += team.size()) {
        from.swap(index, segment.size - 1 - index);
      }
    } else if (segment.in_spare) {
      copy_records(team, this->job.destination(segment).from(chunk.offset), from.from(chunk.offset), chunk.size);
    }
  }
};

/// Gives each segment whose size lies in `sizes` to one team, which sorts it to the end.
template <class Job, class Sorter>
struct FinishSegments {
  using Scratch = Sorter;
  Job job;
  Segments segments;
  Range sizes;
  std::int64_t segments_per_tile;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& sorter) const {
    Range const mine = tile_range(team.tile(), segments_per_tile, segments.count);
    for (std::int64_t index = mine.first; index < mine.last; ++index) {
      Segment const segment = segments[index];
      if (segment.size >= sizes.first && segment.size < sizes.last) sorter.sort(team, job, segment);
    }
  }
};

}  // namespace unfray::detail::sorting
