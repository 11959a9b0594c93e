#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <unfray/combinations/detail/samples.hpp>
#include <unfray/combinations/histogram_type.hpp>
#include <unfray/core/overlap.hpp>
#include <unfray/core/team/append.hpp>
#include <unfray/core/team/bin_sums.hpp>
#include <unfray/core/tuning/histogram.hpp>

// How any kernel fills a histogram. Its tiles are dealt to some tables, by a rule that does not depend on the number of
// threads, and the tables are then added to the histogram in order.
namespace unfray::detail::histograms {

/// Takes one thread's samples, and adds them to its team's table whenever it has buffered enough.
template <class Exec, class Sample>
class Filler {
  using Tuning = HistogramTuning<hardware_of<Exec>>;
  /// A kernel's own teams may be narrower, and still share their tables.
  static constexpr int team_size = CoreTuning<hardware_of<Exec>>::team_size;
  using Traits = SampleTraits<Sample>;
  static constexpr int buffered = Tuning::buffered_samples;
  static constexpr int step = Tuning::step;
  static constexpr int capacity = divide_up(buffered - 1 + Tuning::max_lanes, step) * step;

 public:
  using Bin = std::conditional_t<Traits::is_weighted, BinSums<team_size>, BinCount<team_size>>;
  using Finders = Kokkos::Array<BinFinder, Traits::axes>;

  struct Table {
    Finders finders;
    /// Copies of all entries, one after the other. Their number is a power of two.
    Bin* bins;
    int entries;
    int copies;
    int pass;
  };

  KOKKOS_FUNCTION explicit Filler(Table const& table) : table_(table) {}

  /// Takes sample_of(lane) for `count` lanes, as vector code.
  template <int MaxCount, class SampleOf>
  UNFRAY_LANE_FUNCTION void add(Lane count, SampleOf const& sample_of) {
    static_assert(MaxCount <= Tuning::max_lanes);
    // The size is always below `buffered`. The remainder tells a compiler so, which on a GPU keeps samples in
    // registers.
    Lane const first = size_ % buffered;
    for_each_lane<MaxCount>(count, [&](Lane lane) { store(first + lane, sample_of(lane)); });
    size_ = first + count;
    if (size_ >= buffered) flush();
  }

  /// Takes one sample or drops it, with no branch to mispredict.
  UNFRAY_LANE_FUNCTION void add_if(bool counts, Sample const& sample) {
    store(size_ % buffered, sample);
    size_ = size_ % buffered + one_if(counts);
    if (size_ >= buffered) flush();
  }

  KOKKOS_FUNCTION void finish() {
    if (size_ % buffered != 0) flush();
  }

 private:
  UNFRAY_LANE_FUNCTION void store(Lane place, Sample const& sample) {
    UNFRAY_UNROLL_SLOTS
    for (int axis = 0; axis < Traits::axes; ++axis) coordinates_[axis][place] = Traits::coordinate(sample, axis);
    if constexpr (Traits::is_weighted) weights_[place] = static_cast<typename Traits::Weight>(sample.weight);
  }

  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION void flush() {
    Table const table = table_;
    Lane const count = Kokkos::min<Lane>(size_, Lane{capacity});
    int places[capacity];
    // The last step may find bins for stale samples too, which are not added.
    for (Lane first = 0; first < count; first += step) {
      int found[Traits::axes][step];
      UNFRAY_UNROLL_SLOTS
      for (int axis = 0; axis < Traits::axes; ++axis) {
        table.finders[axis].template find<step>(coordinates_[axis] + first, found[axis]);
      }
      for (int lane = 0; lane < step; ++lane) {
        if constexpr (Traits::axes == 2) found[0][lane] = found[0][lane] * table.finders[1].entries() + found[1][lane];
        places[first + lane] = found[0][lane] + (lane & (table.copies - 1)) * table.entries;
      }
    }
    UNFRAY_UNROLL(4)
    for (Lane lane = 0; lane < count; ++lane) {
      if constexpr (Traits::is_weighted) {
        table.bins[places[lane]].add(table.pass, weights_[lane]);
      } else {
        table.bins[places[lane]].add(table.pass);
      }
    }
    size_ = 0;
  }

  alignas(step * sizeof(typename Traits::Real)) typename Traits::Real coordinates_[Traits::axes][capacity] = {};
  typename Traits::Weight weights_[capacity];
  Table const& table_;
  std::size_t size_ = 0;
};

template <class Tuning, class AnyFiller, class Source>
struct FillTables {
  using Scratch = typename Source::Scratch;

  Source source;
  typename AnyFiller::Table first_table;
  std::int64_t tables;
  /// Each team takes this many tiles, and the first `longer_teams` take one more.
  std::int64_t team_tiles;
  std::int64_t longer_teams;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    auto table = first_table;
    table.bins += team.tile() % tables * table.copies * table.entries;
    AnyFiller filler(table);
    std::int64_t const first = team.tile() * team_tiles + Kokkos::min(team.tile(), longer_teams);
    std::int64_t const count = team_tiles + (team.tile() < longer_teams ? 1 : 0);
    for (std::int64_t tile = 0; tile < Tuning::max_tiles_per_team && tile < count; ++tile) {
      source(team, scratch, first + tile, filler);
    }
    filler.finish();
  }
};

template <class Bin, class Sums>
struct AddTables {
  Bin const* bins;
  std::int64_t entries;
  std::int64_t copies;
  Sums values;
  Sums variances;

  KOKKOS_FUNCTION void operator()(std::int64_t entry) const {
    WeightSums sums;
    for (std::int64_t copy = 0; copy < copies; ++copy) sums += bins[copy * entries + entry].total();
    sum_at(values, entry) += sums.weights;
    sum_at(variances, entry) += sums.squares;
  }
};

/// The samples in Views, as a source.
template <class Tuning, class Stored>
struct ReadSamples {
  struct Scratch {};

  Stored stored;
  std::int64_t count;

  template <class Team, class AnyFiller>
  UNFRAY_INLINE_CALLEES KOKKOS_FUNCTION void operator()(Team const& team, Scratch& /*scratch*/, std::int64_t tile,
                                                        AnyFiller& filler) const {
    using Read = StoredSamples<Stored>;
    Range const part = tile_range(tile, Tuning::samples_per_tile, count);
    for (std::int64_t first = part.first + team.rank(); first < part.last; first += team.size() * Tuning::max_lanes) {
      Lane const size = Kokkos::min<Lane>(part.last - first, Lane{Tuning::max_lanes});
      if constexpr (Read::has_all) {
        filler.template add<Tuning::max_lanes>(size, [&](Lane lane) { return Read::at(stored, first + lane); });
      } else {
        for (Lane lane = 0; lane < size; ++lane)
          filler.add_if(Read::has(stored, first + lane), Read::at(stored, first + lane));
      }
    }
  }

  void for_each_view(auto const& visit) const { StoredSamples<Stored>::for_each_view(stored, visit); }
};

/// Throws unless the histogram can be filled from `inputs`, which are reads(name, thing).
template <int Axes, class Space, class... Inputs>
void check_histogram(std::string_view call, Histogram<Axes, Space> const& out, Inputs const&... inputs) {
  for (int axis = 0; axis < Axes; ++axis) {
    std::size_t const entries = HistogramAccess::finders(out)[axis].entries();
    if (entries == 2) fail(call, {"out must have axes, but was made without any"});
    for (auto const* sums : {&out.values, &out.variances}) {
      if (sums->extent(axis) == entries) continue;
      fail(call, {"out.values and out.variances must have the ", entries, " entries of their axis, but one has ",
                  sums->extent(axis)});
    }
  }
  require_apart(call, writes("out.values", out.values), writes("out.variances", out.variances), inputs...);
}

/// Adds to `out` the samples that source(team, scratch, tile, filler) gives its Filler for each of `tiles`. The source
/// has a type Scratch, and may be asked for a tile twice. `samples` estimates their number, from the input alone.
template <class Sample, int TeamSize, class Exec, int Axes, class Space, class Source>
void fill_histogram(std::string_view call, char const* label, Exec const& exec, Histogram<Axes, Space>& out,
                    std::int64_t samples, std::int64_t tiles, Source const& source) {
  using Tuning = HistogramTuning<hardware_of<Exec>>;
  using AnyFiller = Filler<Exec, Sample>;
  using Bin = typename AnyFiller::Bin;
  if (tiles == 0) return;
  auto const entries = static_cast<std::int64_t>(out.values.size());
  std::int64_t const bytes = entries * static_cast<std::int64_t>(sizeof(Bin));
  auto const power_of_two = [](std::int64_t wanted, std::int64_t most) {
    return static_cast<int>(std::bit_floor<std::uint64_t>(std::clamp<std::int64_t>(wanted, 1, most)));
  };
  int const copies = power_of_two(std::min(Tuning::copies_bytes / bytes, samples / entries), Tuning::max_copies);
  // More tables keep more threads busy, but each must be cleared and added. Their number may not depend on the threads,
  // and the square root of the samples for each entry is a fair balance for any number of those.
  auto const wanted = static_cast<std::int64_t>(2 * std::sqrt(samples / (entries * copies)));
  std::int64_t const fitting = std::clamp(Tuning::tables_bytes / bytes, Tuning::few_tables, Tuning::max_tables);
  std::int64_t const tables = std::min<std::int64_t>(power_of_two(wanted, fitting), tiles);
  std::int64_t const teams = std::max(tables, divide_up(tiles, Tuning::max_tiles_per_team));

  Bin* const bins = HistogramAccess::tables(out).template get<Bin>(call, exec, tables * copies * entries);
  for_each_index("unfray::histogram::clear", exec, tables * copies * entries, Clear<Bin>{bins});
  for (int pass = 0; pass < Bin::passes; ++pass) {
    typename AnyFiller::Table const first{HistogramAccess::finders(out), bins, static_cast<int>(entries), copies, pass};
    for_each_tile<TeamSize>(label, exec, teams,
                            FillTables<Tuning, AnyFiller, Source>{source, first, tables, tiles / teams, tiles % teams});
  }
  for_each_index("unfray::histogram::add_tables", exec, entries,
                 AddTables<Bin, decltype(out.values)>{bins, entries, tables * copies, out.values, out.variances});
}

template <class Exec, int Axes, class Space, class Stored>
void fill_from_views(char const* call, Exec const& exec, Histogram<Axes, Space>& out, Stored const& stored) {
  using Tuning = HistogramTuning<hardware_of<Exec>>;
  ReadSamples<Tuning, Stored> source{stored, -1};
  source.for_each_view([&](auto const& view) {
    auto const size = static_cast<std::int64_t>(view.size());
    if (source.count < 0) source.count = size;
    if (size != source.count) {
      fail(call, {"all Views of the samples must be equally long, but one has ", source.count, " entries and another ",
                  size});
    }
  });
  check_histogram(call, out, reads("samples", source));
  fill_histogram<typename StoredSamples<Stored>::Sample, CoreTuning<hardware_of<Exec>>::team_size>(
      call, "unfray::histogram::fill_from_views", exec, out, source.count,
      divide_up(source.count, Tuning::samples_per_tile), source);
}

}  // namespace unfray::detail::histograms
