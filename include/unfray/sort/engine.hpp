#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cstdint>
#include <unfray/core/launch.hpp>
#include <unfray/core/transfer.hpp>
#include <unfray/sort/level_kernels.hpp>
#include <unfray/sort/tally.hpp>
#include <unfray/sort/workspace.hpp>

namespace unfray::detail::sorting {

/// A loop over indices as a kernel on tiles, which on a CPU compiles sooner.
template <class Functor, int TileSize>
struct EachIndex {
  Functor functor;
  std::int64_t count;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Range const mine = tile_range(team.tile(), TileSize, count);
    for (std::int64_t index = mine.first + team.rank(); index < mine.last; index += team.size()) functor(index);
  }
};

/// Sorts segments of records in place. While segments are large, many teams bin them, one level at a time. Each
/// of the rest goes to one team.
template <class Call, class Job>
class Engine {
 public:
  /// Takes all the memory that it can need for `segments` segments, of which those beyond a tile hold `keys` keys.
  Engine(Call const& call, Job const& job, std::int64_t segments, std::int64_t keys)
      : exec_(call.exec), shared_{job, {}, true, {}, {}, {}} {
    if (keys == 0) return;
    std::int64_t const chunks = Tuning::chunks(exec_.concurrency());
    std::int64_t const share = divide_up(keys, chunks);
    team_limit_ = std::clamp<std::int64_t>(share, Tuning::tile, max_team_keys);
    Level& level = shared_.level;
    level.chunk_size = std::clamp<std::int64_t>(share, Tuning::min_chunk, max_chunk);
    // These bounds never fall as `keys` grows, so a buffer that has served a size serves all below it.
    std::int64_t const most_large = std::min(keys / Tuning::tile, std::max(chunks, keys / max_team_keys));
    std::int64_t const whole_chunks = std::min(keys / Tuning::min_chunk, std::max(chunks, keys / max_chunk));
    std::int64_t const most_bins = 2 * keys / Tuning::bin_size + most_large * Tuning::min_bins;
    std::int64_t const most_counts = (whole_chunks << bin_bits_for(keys)) + most_bins;

    call.workspace.spare.divide(call.name, exec_, [&](Arena& arena) {
      using Bits = typename Job::Bits;
      int const width = job.home.values.width;
      shared_.job.spare.keys = Column<Bits>::at(arena.take<Bits>(keys));
      shared_.job.spare.values = {static_cast<char*>(arena.take_bytes(keys, width)), width, width};
      level.large = arena.take<Segment>(most_large);
      level.first_chunks = arena.take<std::int64_t>(most_large);
      level.counts = arena.take<std::int64_t>(most_counts);
      level.bins = arena.take<Segment>(most_bins);
      shared_.surveys = arena.take<Survey<typename Job::Code>>(whole_chunks + most_large);
      shared_.plans = arena.take<Plan<typename Job::Code>>(most_large);
      totals_ = arena.take<LargeTotals>(1);
      tally_ = arena.take<Tally<typename Job::Code, Tuning>>(1);
      shared_.tables = arena.take<std::uint32_t>(std::min(segments, most_large) << Tuning::cell_bits);
    });
  }

  /// Sorts the first `size` records as one segment.
  void sort(std::int64_t size) {
    if constexpr (!Job::stable) {
      TallyJob<Job, Tuning> const tally{shared_.job, tally_, size, shared_.level.chunk_size};
      if (size >= Tuning::min_tally_keys && sort_by_tally<typename Call::Memory>(exec_, tally)) return;
    }
    sort({nullptr, 1, {0, 0, size, false}}, size);
  }

  /// `keys` is about how many the segments hold.
  void sort(Segments segments, std::int64_t keys) {
    Level& level = shared_.level;
    for (shared_.is_first = true;; shared_.is_first = false) {
      LargeTotals const totals = select_large(segments);
      if (totals.segments() < segments.count) finish(segments, keys);
      if (totals.segments() == 0) return;
      keys = static_cast<std::int64_t>(totals.keys);
      level.large_count = totals.segments();
      level.bin_bits = bin_bits_for(keys / level.large_count);
      bool const is_only_segment = segments.count == 1;
      segments = {level.bins, level.large_count << level.bin_bits};

      launch("unfray::sort::survey", totals.chunks(), SurveyChunks<Job, Tuning>{shared_});
      launch<1>("unfray::sort::plan", level.large_count, PlanSegments<Job, Tuning>{shared_});
      if (is_only_segment && keys >= Tuning::min_keys_to_ask && first_action() == Action::none) return;
      launch("unfray::sort::count", totals.chunks(), CountChunks<Job, Tuning>{shared_});
      launch_for_each("unfray::sort::sum", segments.count, SumChunks{level});
      launch("unfray::sort::place", level.large_count, PlaceBins{level});
      launch("unfray::sort::scatter", totals.chunks(), MoveChunks<Job, Tuning>{shared_});
    }
  }

 private:
  using Tuning = typename Call::Tuning;
  static constexpr std::int64_t max_team_keys = std::int64_t{Tuning::tile} * Tuning::team_tiles;
  static constexpr std::int64_t max_chunk = 1 << 30;

  LargeTotals select_large(Segments const& segments) const {
    LargeTotals totals{0, 0};
    if (totals_ == nullptr) return totals;
    copy_from_host<typename Call::Memory>(exec_, totals_, &totals, 1);
    launch_for_each("unfray::sort::select", segments.count, SelectLarge{segments, team_limit_, shared_.level, totals_});
    copy_to_host<typename Call::Memory>(exec_, &totals, totals_, 1);
    return totals;
  }

  Action first_action() const {
    Action action{};
    copy_to_host<typename Call::Memory>(exec_, &action, &shared_.plans->action, 1);
    return action;
  }

  void finish(Segments const& segments, std::int64_t keys) const {
    std::int64_t const tiles = std::max(keys / Tuning::keys_per_team, Tuning::chunks(exec_.concurrency()));
    std::int64_t const per_tile = divide_up(segments.count, tiles);
    launch<Tuning::resident_finishing_teams>("unfray::sort::finish", divide_up(segments.count, per_tile),
                                             FinishSegments<Job, Tuning>{shared_.job, segments, team_limit_, per_tile});
  }

  static int bin_bits_for(std::int64_t keys) {
    auto const bins = std::clamp<std::int64_t>(divide_up(keys, Tuning::bin_size), Tuning::min_bins, Tuning::max_bins);
    return static_cast<int>(std::bit_width(static_cast<unsigned>(bins - 1)));
  }

  template <int ResidentTeams = Tuning::resident_teams, class Functor>
  void launch(char const* label, std::int64_t tiles, Functor const& functor) const {
    for_each_tile<Tuning::team_size, ResidentTeams>(label, exec_, tiles, functor);
  }

  template <class Functor>
  void launch_for_each(char const* label, std::int64_t count, Functor const& functor) const {
    launch(label, divide_up(count, Tuning::bins_per_step), EachIndex<Functor, Tuning::bins_per_step>{functor, count});
  }

  typename Call::Exec const& exec_;
  Tally<typename Job::Code, Tuning>* tally_ = nullptr;
  LevelJob<Job> shared_;
  LargeTotals* totals_ = nullptr;
  std::int64_t team_limit_ = Tuning::tile;
};

}  // namespace unfray::detail::sorting
