#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/core/team/overrun.hpp>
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

/// Sorts the short lists among `lists`, without a branch on any key. A team packs as many as fit into scratch. There a
/// key moves on by one for each later key of its list that is less, and back by one for each earlier one that is
/// greater. The Task loads the code and an Item for each key, and stores that Item in the key's new place.
template <class Task, class Lists, class Tuning>
struct RankShortLists {
  /// Vector units compare signed integers best.
  using Signed = std::make_signed_t<typename Task::Code>;
  using Ops = Lanes<Signed>;
  static constexpr int lanes = lane_count<Signed>;
  static constexpr int group = Tuning::short_vectors * lanes;
  static constexpr int capacity = Tuning::short_keys;
  static_assert(Tuning::short_list <= 256 && capacity % group == 0);

  struct Scratch {
    /// Lanes that reach beyond a list are computed and then dropped.
    alignas(cache_line_bytes) Signed padded_codes[capacity + 2 * Tuning::short_list];
    /// At first a key's index in its list, plus 256 for each key after it. In the end, how far it moves.
    Signed places[capacity + 16];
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
    scan_with_total(team, scratch.offsets, count);

    Task const own = task;
    Signed* const codes = scratch.padded_codes + Tuning::short_list;
    auto const offset_of = [&](std::int64_t list) { return scratch.offsets[list]; };
    for (std::int64_t first = 0, last = 0; offset_of(last) < offset_of(count); first = last) {
      int const base = offset_of(first);
      last = find_segment(offset_of, {first, count + 1}, base + capacity);
      int const size = offset_of(last) - base;
      auto const packed = [&](std::int64_t list) { return offset_of(first + list) - base; };
      for (std::int64_t list = team.rank(); list < last - first; list += team.size()) {
        Range const keys{packed(list), packed(list + 1)};
        auto const place = static_cast<Signed>(256 * (keys.size() - 1));
        write_with_overrun<16>(team, {0, keys.size()}, capacity + 16 - keys.first, [&](std::int64_t index) {
          scratch.places[keys.first + index] = place - 255 * static_cast<Signed>(index);
        });
      }
      team.barrier();

      // visit(key in scratch, its position, its output). Lists that lie back to back need only one loop for all.
      std::int64_t const lowest = mine.first + first;
      bool const are_joined = Lists::adjacent && lists.stop(mine.first + last - 1) - lists.start(lowest) == size;
      auto const for_each_key = [&](auto const& visit) UNFRAY_INLINED {
        auto const part = [&](std::int64_t list) { return are_joined && list > 0 ? size : packed(list); };
        for_each_piece(team, part, are_joined ? 1 : last - first, {0, size}, [&](std::int64_t list, Range keys) {
          std::int64_t const start = lists.start(lowest + list);
          std::int64_t const position = start - packed(list);
          std::int64_t const output = own.first_output(lowest + list, start) - packed(list);
          UNFRAY_UNROLL(4)
          for (std::int64_t key = keys.first; key < keys.last; ++key) visit(key, position + key, output + key);
        });
        team.barrier();
      };
      for_each_key([&](std::int64_t key, std::int64_t position, std::int64_t /*output*/) {
        auto const code = own.load(position, static_cast<int>(scratch.places[key] & 255), scratch.items[key]);
        codes[key] = static_cast<Signed>(code ^ ~(~decltype(code){0} >> 1));
      });
      for (int key = group * team.rank(); key < size; key += group * team.size()) {
        find_moves(codes + key, scratch.places + key, Kokkos::min(size - key, +group));
      }
      team.barrier();
      for_each_key([&](std::int64_t key, std::int64_t /*position*/, std::int64_t output) {
        own.store(output + scratch.places[key], scratch.items[key]);
      });
    }
  }

  /// Turns the places of a group of keys, of which `size` exist, into their moves.
  KOKKOS_FORCEINLINE_FUNCTION static void find_moves(Signed const* codes, Signed* places, int size) {
    using Vector = typename Ops::Vector;
    Signed farthest = 0;
    for (int key = 0; key < group; ++key) {
      Signed const place = key < size ? +places[key] : 0;
      farthest = Kokkos::max(farthest, Kokkos::max<Signed>(place & 255, place >> 8));
    }
    Vector on[Tuning::short_vectors] = {};
    Vector back[Tuning::short_vectors] = {};
    // The keys that lie between a key and the one that it is compared with.
    Vector between = {};
    for (std::int64_t distance = 1; distance <= farthest; ++distance, between += 1) {
      UNFRAY_UNROLL(4)
      for (int vector = 0; vector < Tuning::short_vectors; ++vector) {
        Signed const* const at = codes + vector * lanes;
        Vector const code = Ops::load(at);
        Vector const place = Ops::load(places + vector * lanes);
        on[vector] = Ops::count(on[vector], ((place >> 8) > between) & (Ops::load(at + distance) < code));
        back[vector] = Ops::count(back[vector], ((place & 255) > between) & (Ops::load(at - distance) > code));
      }
    }
    UNFRAY_UNROLL(4)
    for (int vector = 0; vector < Tuning::short_vectors; ++vector)
      Ops::store(places + vector * lanes, on[vector] - back[vector]);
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
