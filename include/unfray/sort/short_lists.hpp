#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/core/balance.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/core/vector/lanes.hpp>
#include <unfray/sort/codec.hpp>
#include <unfray/sort/team_steps.hpp>

// Short lists are sorted without a branch on any key: a lane takes a key and counts those that precede it.
namespace unfray::detail::sorting {

struct Ranked {
  std::int64_t list;
  std::int64_t start;
  /// Within the list: where the key is, and where it belongs.
  int index;
  int rank;
};

/// A task says where codes come from and what becomes of a key's rank. This one moves the record there.
template <class Job>
struct MoveToRank {
  using Code = typename Job::Code;
  Job job;

  template <int Size>
  struct Held {
    std::uint64_t values[Job::stable ? Size : 1];
    typename Job::Bits keys[Size];
  };

  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION Code load(Held<Size>& held, int index, std::int64_t position) const {
    held.keys[index] = job.home.keys.load(position);
    if constexpr (Job::stable) held.values[index] = job.home.values.load(position);
    return job.codec.encode(held.keys[index]);
  }

  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION void store(Held<Size> const& held, int index, Ranked const& key) const {
    job.home.keys.store(key.start + key.rank, held.keys[index]);
    if constexpr (Job::stable) job.home.values.store(key.start + key.rank, held.values[index]);
  }
};

/// One thread takes a list at a time, with a key in each lane of a vector.
template <class Task, class Tuning>
class SoloShortLists {
 public:
  template <class Lists>
  KOKKOS_FUNCTION void sort(SoloTeam const& /*team*/, Task const task, Lists const& lists, Range mine) {
    for (int index = 0; index < Tuning::short_list; ++index) {
      codes_[index] = 0;
      indices_[index] = index;
    }
    for (std::int64_t list = mine.first; list < mine.last; ++list) {
      std::int64_t const start = lists.start(list);
      std::int64_t const length = lists.stop(list) - start;
      if (length <= Tuning::short_list) sort_list(task, list, start, static_cast<int>(length));
    }
  }

 private:
  using Code = typename Task::Code;
  using Ops = Lanes<Code>;
  using Vector = typename Ops::Vector;

  KOKKOS_FORCEINLINE_FUNCTION void sort_list(Task const& task, std::int64_t list, std::int64_t start, int length) {
    for (int index = 0; index < length; ++index) codes_[index] = task.load(held_, index, start + index);
    for (int first = 0; first < length; first += lane_count<Code>) {
      Vector const codes = Ops::load(codes_ + first);
      Vector const indices = Ops::load(indices_ + first);
      Vector ranks = {};
      for (int other = 0; other < length; ++other) {
        Code const code = codes_[other];
        ranks += Vector((code < codes) | ((code == codes) & (indices_[other] < indices))) & 1;
      }
      Ops::store(ranks_ + first, ranks);
    }
    for (int index = 0; index < length; ++index)
      task.store(held_, index, {list, start, index, static_cast<int>(ranks_[index])});
  }

  static_assert(Tuning::short_list % lane_count<Code> == 0);
  typename Task::template Held<Tuning::short_list> held_;
  alignas(cache_line_bytes) Code codes_[Tuning::short_list];
  alignas(cache_line_bytes) Code indices_[Tuning::short_list];
  alignas(cache_line_bytes) Code ranks_[Tuning::short_list];
};

/// A team packs as many lists as fit into scratch, and each thread takes a key.
template <class Task, class Tuning>
class WideShortLists {
 public:
  template <class Team, class Lists>
  KOKKOS_FUNCTION void sort(Team const& team, Task const& task, Lists const& lists, Range mine) {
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
        codes_[index] = task.load(held_, index, starts_[list] + (base + index - offsets_[list]));
      }
      team.barrier();
      for (int index = team.rank(); index < size; index += team.size()) {
        int const list = owners_[index];
        int const first = offsets_[list] - base;
        int const rank = count_preceding(codes_, first, offsets_[list + 1] - base, index);
        task.store(held_, index, {mine.first + list, starts_[list], index - first, rank});
      }
      team.barrier();
    }
  }

 private:
  static constexpr int capacity = Tuning::tile / 2;
  static_assert(Tuning::short_list <= capacity);
  typename Task::template Held<capacity> held_;
  typename Task::Code codes_[capacity];
  std::int64_t starts_[Tuning::lists_per_tile];
  int offsets_[Tuning::lists_per_tile + 1];
  std::uint16_t owners_[capacity];
};

template <class Task, class Lists, class Tuning>
struct RankShortLists {
  using Scratch =
      std::conditional_t<Tuning::team_size == 1, SoloShortLists<Task, Tuning>, WideShortLists<Task, Tuning>>;
  Task task;
  Lists lists;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& sorter) const {
    sorter.sort(team, task, lists, tile_range(team.tile(), Tuning::lists_per_tile, lists.size()));
  }
};

/// Lists that are not short are left alone.
template <class Call, class Task, class Lists>
void rank_short_lists(Call const& call, Task const& task, Lists const& lists) {
  using Tuning = typename Call::Tuning;
  for_each_tile<Tuning::team_size, Tuning::resident_teams>("unfray::sort::short_lists", call.exec,
                                                           divide_up(lists.size(), Tuning::lists_per_tile),
                                                           RankShortLists<Task, Lists, Tuning>{task, lists});
}

}  // namespace unfray::detail::sorting
