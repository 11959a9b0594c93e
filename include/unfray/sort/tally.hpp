#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/balance.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/core/transfer.hpp>
#include <unfray/sort/fit_bins.hpp>
#include <unfray/sort/tile_sort.hpp>

// Keys without values that take only a few distinct values are not moved at all: they are counted, and written afresh.
namespace unfray::detail::sorting {

/// The distinct keys of a sample in their order, and a hash that gives each a slot of its own.
template <class Code, class Tuning>
struct Tally {
  static constexpr int slots = 1 << Tuning::tally_bits;
  static constexpr int max_distinct = slots / 16;

  Code keys[max_distinct];
  std::int64_t counts[max_distinct];
  Code multiplier;
  /// 0 once the keys prove to have too many values, or one that the sample lacks.
  int distinct;

  KOKKOS_FUNCTION static int slot(Code key, Code hash_multiplier) {
    return static_cast<int>(key * hash_multiplier >> (8 * sizeof(Code) - Tuning::tally_bits));
  }
};

template <class Job, class Tuning>
struct TallyJob {
  using Code = typename Job::Code;
  using Table = Tally<Code, Tuning>;

  Job job;
  Table* tally;
  std::int64_t size;
  std::int64_t chunk_size;
};

template <class Job, class Tuning>
struct FindDistinctKeys : TallyJob<Job, Tuning> {
  using Code = typename Job::Code;
  using Table = Tally<Code, Tuning>;
  static constexpr int sample = Table::slots / 2;

  struct Scratch {
    WordSort<Code, Tuning> words;
    int counts[Table::slots];
  };

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    int const distinct = list_distinct(team, scratch);
    Code multiplier = 1;
    bool collides = true;
    for (int attempt = 0; attempt < 64 && collides && distinct > 0; ++attempt) {
      multiplier *= static_cast<Code>(0xd1342543de82ef95);
      clear_counts(team, scratch.counts, Table::slots);
      int shared = 0;
      for (int key = team.rank(); key < distinct; key += team.size()) {
        shared |= count_one(team, scratch.counts[Table::slot(this->tally->keys[key], multiplier)]);
      }
      collides = across<Greatest>(team, shared) != 0;
    }
    if (team.rank() != 0) return;
    this->tally->multiplier = multiplier;
    this->tally->distinct = collides ? 0 : distinct;
  }

  /// Gives 0 for keys that look sorted, which need only be read, and where a key seen once hints at others unseen.
  template <class Team>
  KOKKOS_FUNCTION int list_distinct(Team const& team, Scratch& scratch) const {
    Code* const drawn = scratch.words.input();
    Bounds<Code> bounds;
    for (int index = team.rank(); index < sample; index += team.size()) {
      drawn[index] = this->job.codec.encode(this->job.home.keys.load(sample_position(index, this->size / sample)));
      bounds.include(drawn[index]);
    }
    team.barrier();
    int falls = 0;
    for (int index = team.rank() + 1; index < sample; index += team.size())
      falls |= drawn[index] < drawn[index - 1] ? 1 : 0;
    if (across<Greatest>(team, falls) == 0) return 0;

    scratch.words.sort(team, sample, bounds.joined(team), {});
    Code const* const codes = scratch.words.output();
    auto const is_first = [&](int index) { return index == 0 || index == sample || codes[index] != codes[index - 1]; };
    int seen_once = 0;
    for (int index = team.rank(); index < sample; index += team.size()) {
      scratch.counts[index] = is_first(index) ? 1 : 0;
      seen_once |= is_first(index) && is_first(index + 1) ? 1 : 0;
    }
    if (team.rank() == 0) scratch.counts[sample] = 0;
    scan_in_place(team, scratch.counts, sample + 1);
    int const distinct = scratch.counts[sample];
    if (across<Greatest>(team, seen_once) != 0 || distinct > Table::max_distinct) return 0;
    for (int index = team.rank(); index < sample; index += team.size()) {
      if (!is_first(index)) continue;
      this->tally->keys[scratch.counts[index]] = this->job.codec.decode(codes[index]);
      this->tally->counts[scratch.counts[index]] = 0;
    }
    return distinct;
  }
};

template <class Job, class Tuning>
struct CountDistinctKeys : TallyJob<Job, Tuning> {
  using Code = typename Job::Code;
  using Table = Tally<Code, Tuning>;
  int distinct;

  struct Scratch {
    Code keys[Table::slots];
    int counts[Table::slots];
  };

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Table& table = *this->tally;
    Code const multiplier = table.multiplier;
    // A free slot holds a key that hashes elsewhere, and so matches nothing.
    for (int slot = team.rank(); slot < Table::slots; slot += team.size()) scratch.keys[slot] = table.keys[0];
    clear_counts(team, scratch.counts, Table::slots);
    for (int key = team.rank(); key < distinct; key += team.size()) {
      scratch.keys[Table::slot(table.keys[key], multiplier)] = table.keys[key];
    }
    team.barrier();

    constexpr int step = 64 * Tuning::batch;
    Range const mine = tile_range(team.tile(), this->chunk_size, this->size);
    for (std::int64_t first = mine.first; first < mine.last; first += step) {
      auto const keys = this->job.home.keys.from(first);
      auto const count = static_cast<int>(Kokkos::min<std::int64_t>(mine.last - first, +step));
      Code strangers = 0;
      for_each_loaded(team, keys, count, [&](int /*index*/, Code key) {
        int const slot = Table::slot(key, multiplier);
        strangers |= key ^ scratch.keys[slot];
        count_one(team, scratch.counts[slot]);
      });
      if (across<Greatest>(team, strangers != 0 ? 1 : 0) != 0) return Kokkos::atomic_store(&table.distinct, 0);
    }
    team.barrier();
    for (int key = team.rank(); key < distinct; key += team.size()) {
      Kokkos::atomic_add(&table.counts[key], scratch.counts[Table::slot(table.keys[key], multiplier)]);
    }
  }
};

template <class Job, class Tuning>
struct WriteDistinctKeys : TallyJob<Job, Tuning> {
  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Range const mine = tile_range(team.tile(), this->chunk_size, this->size);
    std::int64_t first = 0;
    for (int key = 0; first < mine.last; first += this->tally->counts[key++]) {
      auto const bits = static_cast<typename Job::Bits>(this->tally->keys[key]);
      Range const run{Kokkos::max(first, mine.first), Kokkos::min(first + this->tally->counts[key], mine.last)};
      if (run.size() > 0) fill_keys(team, this->job.home.keys.from(run.first), static_cast<int>(run.size()), bits);
    }
  }
};

/// Says whether it has sorted the keys. If not, it has written nothing.
template <class Memory, class Exec, class Job, class Tuning>
bool sort_by_tally(Exec const& exec, TallyJob<Job, Tuning> const& tally) {
  auto const read_distinct = [&] {
    int distinct = 0;
    copy_to_host<Memory>(exec, &distinct, &tally.tally->distinct, 1);
    return distinct;
  };
  std::int64_t const chunks = divide_up(tally.size, tally.chunk_size);
  for_each_tile<Tuning::team_size, 1>("unfray::sort::find_distinct", exec, 1, FindDistinctKeys<Job, Tuning>{tally});
  int const distinct = read_distinct();
  if (distinct == 0) return false;
  for_each_tile<Tuning::team_size>("unfray::sort::tally", exec, chunks,
                                   CountDistinctKeys<Job, Tuning>{tally, distinct});
  if (read_distinct() == 0) return false;
  for_each_tile<Tuning::team_size>("unfray::sort::write_distinct", exec, chunks, WriteDistinctKeys<Job, Tuning>{tally});
  return true;
}

}  // namespace unfray::detail::sorting
