#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/core/team/scan.hpp>
#include <unfray/core/vector/lanes.hpp>
#include <unfray/sort/detail/packing.hpp>
#include <unfray/sort/detail/records.hpp>

namespace unfray::detail::sorting {

/// The Task of a sort in place: a record moves to its rank in its list.
template <class Buffers>
struct MoveToRank {
  using Code = typename Buffers::Code;
  using Item = std::conditional_t<Buffers::stable, Kokkos::Array<std::uint64_t, 2>, Kokkos::Array<Code, 1>>;
  Buffers buffers;

  KOKKOS_FUNCTION static std::int64_t first_output(std::int64_t /*list*/, std::int64_t start) { return start; }

  KOKKOS_FORCEINLINE_FUNCTION Code load(std::int64_t position, int /*index*/, Item& item) const {
    auto const key = buffers.home.keys.load(position);
    item[0] = key;
    if constexpr (Buffers::stable) item[1] = buffers.home.values.load(position);
    return buffers.codec.encode(key);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(std::int64_t output, Item const& item) const {
    buffers.home.keys.store(output, item[0]);
    if constexpr (Buffers::stable) buffers.home.values.store(output, item[1]);
  }
};

/// Sorts the short lists among `lists`, without a branch on any key. A team packs as many as fit into scratch, and each
/// key counts those in its list that precede it. The Task loads the code and an Item for each key, and stores that Item
/// at the key's rank.
template <class Task, class Lists, class Tuning>
struct RankShortLists {
  /// Vector units compare signed integers best.
  using Signed = std::make_signed_t<typename Task::Code>;
  static constexpr int capacity = Tuning::short_keys;
  using Ops = Lanes<Signed>;
  static constexpr int lanes = lane_count<Signed>;
  static_assert(Tuning::short_list <= capacity);

  struct Scratch {
    Signed codes[capacity + lanes];
    Signed indices[Tuning::short_list + lanes];
    typename Task::Item items[capacity];
    int offsets[Tuning::lists_per_tile + 1];
  };

  Task task;
  Lists lists;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Range const mine = tile_range(team.tile(), Tuning::lists_per_tile, lists.size());
    int const count = static_cast<int>(mine.size());
    for (int list = team.rank(); list < count; list += team.size()) {
      std::int64_t const length = lists.length(mine.first + list);
      scratch.offsets[list] = length <= Tuning::short_list ? static_cast<int>(length) : 0;
    }
    // Lanes beyond the end of a list are computed and then dropped.
    for (int key = team.rank(); key < capacity + lanes; key += team.size()) scratch.codes[key] = 0;
    for (int key = team.rank(); key < Tuning::short_list + lanes; key += team.size()) scratch.indices[key] = key;
    scan_with_total(team, scratch.offsets, count);

    Task const own = task;
    auto const offset_of = [&](std::int64_t list) { return scratch.offsets[list]; };
    for (Range keys{0, 0}; keys.last < offset_of(count);) {
      keys = {keys.last, offset_of(find_segment(offset_of, {0, count + 1}, keys.last + capacity))};
      // visit(list, where it lies in scratch, indices within it)
      auto const for_each_part = [&](auto const& visit) {
        for_each_piece(team, offset_of, count, keys, [&](std::int64_t list, Range piece) {
          int const offset = offset_of(list);
          visit(mine.first + list, Range{offset - keys.first, offset_of(list + 1) - keys.first},
                Range{piece.first - offset, piece.last - offset});
        });
        team.barrier();
      };
      for_each_part([&](std::int64_t list, Range packed, Range indices) {
        std::int64_t const start = lists.start(list);
        for (std::int64_t index = indices.first; index < indices.last; ++index) {
          auto const code = own.load(start + index, static_cast<int>(index), scratch.items[packed.first + index]);
          scratch.codes[packed.first + index] = static_cast<Signed>(code ^ ~(~decltype(code){0} >> 1));
        }
      });
      for_each_part([&](std::int64_t list, Range packed, Range indices) {
        std::int64_t const output = own.first_output(list, lists.start(list));
        for (std::int64_t first = indices.first; first < indices.last; first += lanes) {
          Signed ranks[lanes];
          Ops::store(ranks, ranks_from(first, scratch.codes + packed.first, scratch.indices, packed.size()));
          for (int lane = 0; lane < lanes && first + lane < indices.last; ++lane) {
            own.store(output + ranks[lane], scratch.items[packed.first + first + lane]);
          }
        }
      });
    }
  }

  /// The ranks among `length` codes of those from `first` on, one in each lane of a vector.
  KOKKOS_FORCEINLINE_FUNCTION static auto ranks_from(std::int64_t first, Signed const* codes, Signed const* indices,
                                                     std::int64_t length) {
    using Vector = typename Ops::Vector;
    Vector const own_codes = Ops::load(codes + first);
    Vector const own_indices = Ops::load(indices + first);
    Vector ranks = {};
    for (std::int64_t other = 0; other < length; ++other) {
      ranks += Vector((codes[other] < own_codes) | ((codes[other] == own_codes) & (indices[other] < own_indices))) & 1;
    }
    return ranks;
  }
};

template <class Call, class Task, class Lists>
void rank_short_lists(Call const& call, Task const& task, Lists const& lists) {
  using Tuning = typename Call::Tuning;
  for_each_tile<Tuning::team_size>("unfray::sort::short_lists", call.exec,
                                   divide_up(lists.size(), Tuning::lists_per_tile),
                                   RankShortLists<Task, Lists, Tuning>{task, lists});
}

}  // namespace unfray::detail::sorting
