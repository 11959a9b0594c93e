#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/core/balance.hpp>
#include <unfray/core/lanes.hpp>
#include <unfray/sort/words_wide.hpp>

// Short lists are sorted without a branch on any key: a lane takes a key and counts those that precede it.
namespace unfray::detail::sorting {

/// Records in scratch, with their codes.
template <class Job, int Size>
struct StagedRecords {
  alignas(cache_line_bytes) typename Job::Code codes[Size];
  std::uint64_t values[Job::stable ? Size : 1];
  typename Job::Bits keys[Size];

  KOKKOS_FORCEINLINE_FUNCTION void load(int index, Job const& job, std::int64_t position) {
    keys[index] = job.home.keys.load(position);
    codes[index] = job.codec.encode(keys[index]);
    if constexpr (Job::stable) values[index] = job.home.values.load(position);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(int index, Job const& job, std::int64_t position) const {
    job.home.keys.store(position, keys[index]);
    if constexpr (Job::stable) job.home.values.store(position, values[index]);
  }
};

/// One thread takes a list at a time, with a key in each lane of a vector.
template <class Job, class Tuning>
class SoloShortLists {
 public:
  template <class Lists>
  KOKKOS_FUNCTION void sort(SoloTeam const& /*team*/, Job const job, Lists const& lists, Range mine) {
    for (int index = 0; index < Tuning::short_list; ++index) {
      staged_.codes[index] = 0;
      indices_[index] = index;
    }
    for (std::int64_t list = mine.first; list < mine.last; ++list) {
      std::int64_t const start = lists.start(list);
      std::int64_t const length = lists.stop(list) - start;
      if (length <= Tuning::short_list) sort_list(job, start, static_cast<int>(length));
    }
  }

 private:
  using Code = typename Job::Code;
  using Ops = Lanes<Code>;
  using Vector = typename Ops::Vector;

  KOKKOS_FORCEINLINE_FUNCTION void sort_list(Job const& job, std::int64_t start, int length) {
    for (int index = 0; index < length; ++index) staged_.load(index, job, start + index);
    for (int first = 0; first < length; first += lane_count<Code>) {
      Vector const codes = Ops::load(staged_.codes + first);
      Vector const indices = Ops::load(indices_ + first);
      Vector ranks = {};
      for (int other = 0; other < length; ++other) {
        Code const code = staged_.codes[other];
        ranks = (code < codes) | ((code == codes) & (indices_[other] < indices)) ? ranks + 1 : ranks;
      }
      Ops::store(ranks_ + first, ranks);
    }
    for (int index = 0; index < length; ++index) staged_.store(index, job, start + ranks_[index]);
  }

  static_assert(Tuning::short_list % lane_count<Code> == 0);
  StagedRecords<Job, Tuning::short_list> staged_;
  alignas(cache_line_bytes) Code indices_[Tuning::short_list];
  alignas(cache_line_bytes) Code ranks_[Tuning::short_list];
};

/// A team packs as many lists as fit into scratch, and each thread takes a key.
template <class Job, class Tuning>
class WideShortLists {
 public:
  template <class Team, class Lists>
  KOKKOS_FUNCTION void sort(Team const& team, Job const& job, Lists const& lists, Range mine) {
    int const count = static_cast<int>(mine.size());
    for (int list = team.rank(); list < count; list += team.size()) {
      std::int64_t const length = lists.length(mine.first + list);
      starts_[list] = lists.start(mine.first + list);
      offsets_[list] = length <= Tuning::short_list ? static_cast<int>(length) : 0;
    }
    if (team.rank() == 0) offsets_[count] = 0;
    scan_in_place(team, offsets_, count + 1);

    auto const offset_of = [&](std::int64_t list) { return offsets_[list]; };
    for (Range packed{0, 0}; packed.last < count;) {
      int const base = offsets_[packed.last];
      packed = {packed.last, find_segment(offset_of, {packed.last, count + 1}, base + capacity)};
      int const size = offsets_[packed.last] - base;
      for (int index = team.rank(); index < size; index += team.size()) {
        std::int64_t const list = find_segment(offset_of, packed, base + index);
        owners_[index] = static_cast<std::uint16_t>(list);
        staged_.load(index, job, starts_[list] + (base + index - offsets_[list]));
      }
      team.barrier();
      for (int index = team.rank(); index < size; index += team.size()) {
        int const list = owners_[index];
        int const rank = count_preceding(staged_.codes, offsets_[list] - base, offsets_[list + 1] - base, index);
        staged_.store(index, job, starts_[list] + rank);
      }
      team.barrier();
    }
  }

 private:
  static constexpr int capacity = Tuning::tile / 2;
  static_assert(Tuning::short_list <= capacity);
  StagedRecords<Job, capacity> staged_;
  std::int64_t starts_[Tuning::lists_per_tile];
  int offsets_[Tuning::lists_per_tile + 1];
  std::uint16_t owners_[capacity];
};

template <class Job, class Lists, class Tuning>
struct SortShortLists {
  using Scratch = std::conditional_t<Tuning::team_size == 1, SoloShortLists<Job, Tuning>, WideShortLists<Job, Tuning>>;
  Job job;
  Lists lists;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& sorter) const {
    sorter.sort(team, job, lists, tile_range(team.tile(), Tuning::lists_per_tile, lists.size()));
  }
};

}  // namespace unfray::detail::sorting
