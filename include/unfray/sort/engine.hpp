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

/// Sorts segments of records in place. While segments are large, many teams bin them, one level at a time. Each
/// of the rest goes to one team.
template <class Call, class Job>
class Engine {
 public:
  /// Takes all the memory that it can need for `segments` segments, of which those beyond a tile hold `keys` keys.
  Engine(Call const& call, Job const& job, std::int64_t segments, std::int64_t keys)
      : exec_(call.exec), shared_{job, {}, 0, {}, {}, {}} {
    if (keys == 0) return;
    std::int64_t const chunks = Tuning::chunks(concurrency_of(exec_));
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
      if (Job::stable) arena.take_bytes(skew_bytes, 1);
      shared_.job.spare.values = {static_cast<char*>(arena.take_bytes(keys, width)), width, width};
      level.large = arena.take<Segment>(most_large);
      level.first_chunks = arena.take<std::int64_t>(most_large);
      level.counts = arena.take<std::int64_t>(most_counts);
      level.bins = arena.take<Segment>(most_bins);
      shared_.surveys = arena.take<Survey<typename Job::Code>>(whole_chunks + most_large);
      shared_.plans = arena.take<Plan<typename Job::Code>>(most_large);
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
    for (shared_.depth = 0;; ++shared_.depth) {
      LargeTotals const totals = select_large(segments);
      if (totals.segments < segments.count) finish(segments, keys, totals.middling > 0);
      if (totals.segments == 0) return;
      keys = totals.keys;
      level.large_count = totals.segments;
      level.bin_bits = bin_bits_for(keys / level.large_count);
      bool const is_only_segment = segments.count == 1;
      segments = {level.bins, level.large_count << level.bin_bits};

      launch("unfray::sort::survey", totals.chunks, SurveyChunks<Job, Tuning>{shared_});
      launch<Tuning::team_size, 1>("unfray::sort::plan", level.large_count, PlanSegments<Job, Tuning>{shared_});
      if (is_only_segment && keys >= Tuning::min_keys_to_ask && first_action() == Action::none) return;
      launch("unfray::sort::count", totals.chunks, CountChunks<Job, Tuning>{shared_});
      for_each_index("unfray::sort::sum", exec_, segments.count, SumChunks{level});
      launch("unfray::sort::place", level.large_count, PlaceBins{level});
      launch<Tuning::scatter_team_size, Tuning::resident_heavy_teams>("unfray::sort::scatter", totals.chunks,
                                                                      MoveChunks<Job, Tuning>{shared_});
    }
  }

 private:
  using Tuning = typename Call::Tuning;
  static constexpr std::int64_t max_team_keys = std::int64_t{Tuning::tile} * Tuning::team_tiles;
  static constexpr std::int64_t max_chunk = 1 << 30;
  /// Keeps a key and its value out of one cache set where the number of keys is a power of two.
  static constexpr int skew_bytes = 21 * 1024 + 320;

  LargeTotals select_large(Segments const& segments) const {
    if (shared_.level.large == nullptr) return {};
    return scan_indices<LargeTotals>("unfray::sort::select", exec_, segments.count,
                                     SelectLarge{segments, Tuning::tile, team_limit_, shared_.level});
  }

  Action first_action() const {
    Action action{};
    copy_to_host<typename Call::Memory>(exec_, &action, &shared_.plans->action, 1);
    return action;
  }

  void finish(Segments const& segments, std::int64_t keys, [[maybe_unused]] bool has_middling) const {
    std::int64_t const wanted = std::max(keys / Tuning::keys_per_team, Tuning::chunks(concurrency_of(exec_)));
    std::int64_t const per_tile = divide_up(segments.count, wanted);
    std::int64_t const tiles = divide_up(segments.count, per_tile);
    Range sizes{1, team_limit_ + 1};
    if constexpr (Tuning::team_size > 1) {
      // A kernel that never bins needs half the registers, so twice the teams fit a GPU.
      sizes.first = Tuning::tile + 1;
      launch("unfray::sort::finish_tiles", tiles,
             FinishSegments<Job, TileSort<Job, Tuning>>{shared_.job, segments, {1, sizes.first}, per_tile});
      if (!has_middling) return;
    }
    launch<Tuning::team_size, Tuning::resident_heavy_teams>(
        "unfray::sort::finish", tiles,
        FinishSegments<Job, TeamSort<Job, Tuning>>{shared_.job, segments, sizes, per_tile});
  }

  static int bin_bits_for(std::int64_t keys) {
    auto const bins = std::clamp<std::int64_t>(divide_up(keys, Tuning::bin_size), Tuning::min_bins, Tuning::max_bins);
    return static_cast<int>(std::bit_width(static_cast<unsigned>(bins - 1)));
  }

  template <int TeamSize = Tuning::team_size, int ResidentTeams = Tuning::resident_teams, class Functor>
  void launch(char const* label, std::int64_t tiles, Functor const& functor) const {
    for_each_tile<TeamSize, ResidentTeams>(label, exec_, tiles, functor);
  }

  typename Call::Exec const& exec_;
  Tally<typename Job::Code, Tuning>* tally_ = nullptr;
  LevelJob<Job> shared_;
  std::int64_t team_limit_ = Tuning::tile;
};

}  // namespace unfray::detail::sorting
