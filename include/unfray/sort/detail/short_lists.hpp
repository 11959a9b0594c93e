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

/// The Items of a sort in place: each key moves with its value.
template <class Buffers>
struct RecordsInPlace {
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
/// greater. `items` loads the code and an Item for each key, and stores that Item where the key belongs.
template <class Items, class Lists, class Tuning>
struct SortShortLists {
  /// Vector units compare signed integers best.
  using Signed = std::make_signed_t<typename Items::Code>;
  using Ops = Lanes<Signed>;
  static constexpr int lanes = lane_count<Signed>;
  static constexpr int at_once = Tuning::short_vectors * lanes;
  static constexpr int capacity = Tuning::short_keys;
  static_assert(Tuning::short_list <= 256 && capacity % at_once == 0);

  struct Scratch {
    /// Lanes that reach beyond a list are computed and then dropped.
    alignas(cache_line_bytes) Signed padded_codes[capacity + 2 * Tuning::short_list];
    /// At first the keys before a key in its list, plus 256 for each key after it. In the end, how far it moves.
    Signed moves[capacity + 16];
    typename Items::Item items[capacity];
    int offsets[Tuning::lists_per_tile + 1];
  };

  Items items;
  Lists lists;
  int short_limit;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Range const mine = tile_range(team.tile(), Tuning::lists_per_tile, lists.size());
    int const count = static_cast<int>(mine.size());
    for (int list = team.rank(); list < count; list += team.size()) {
      std::int64_t const length = lists.length(mine.first + list);
      scratch.offsets[list] = length <= short_limit ? static_cast<int>(length) : 0;
    }
    scan_with_total(team, scratch.offsets, count);

    Items const own = items;
    Signed* const codes = scratch.padded_codes + Tuning::short_list;
    auto const offset_of = [&](std::int64_t list) { return scratch.offsets[list]; };
    for (std::int64_t first = 0, last = 0; offset_of(last) < offset_of(count); first = last) {
      int const base = offset_of(first);
      last = find_segment(offset_of, {first, count + 1}, base + capacity);
      int const size = offset_of(last) - base;
      auto const packed = [&](std::int64_t list) { return offset_of(first + list) - base; };
      for (std::int64_t list = team.rank(); list < last - first; list += team.size()) {
        Range const keys{packed(list), packed(list + 1)};
        auto const around = static_cast<Signed>(256 * (keys.size() - 1));
        write_with_overrun<16>(team, {0, keys.size()}, capacity + 16 - keys.first, [&](std::int64_t index) {
          scratch.moves[keys.first + index] = around - 255 * static_cast<Signed>(index);
        });
      }
      team.barrier();

      // visit(key in scratch, its position, its output). Lists that lie back to back need only one loop for all.
      std::int64_t const lowest = mine.first + first;
      bool const are_joined = Lists::adjacent && lists.stop(mine.first + last - 1) - lists.start(lowest) == size;
      auto const for_each_key = [&](auto const& visit) UNFRAY_INLINED {
        auto const offset = [&](std::int64_t list) { return are_joined && list > 0 ? size : packed(list); };
        for_each_piece(team, offset, are_joined ? 1 : last - first, {0, size}, [&](std::int64_t list, Range keys) {
          std::int64_t const start = lists.start(lowest + list);
          std::int64_t const position = start - packed(list);
          std::int64_t const output = own.first_output(lowest + list, start) - packed(list);
          UNFRAY_UNROLL(4)
          for (std::int64_t key = keys.first; key < keys.last; ++key) visit(key, position + key, output + key);
        });
        team.barrier();
      };
      for_each_key([&](std::int64_t key, std::int64_t position, std::int64_t /*output*/) {
        auto const code = own.load(position, static_cast<int>(scratch.moves[key] & 255), scratch.items[key]);
        codes[key] = static_cast<Signed>(code ^ ~(~decltype(code){0} >> 1));
      });
      for (int key = at_once * team.rank(); key < size; key += at_once * team.size()) {
        count_moves(codes + key, scratch.moves + key, Kokkos::min(size - key, +at_once));
      }
      team.barrier();
      for_each_key([&](std::int64_t key, std::int64_t /*position*/, std::int64_t output) {
        own.store(output + scratch.moves[key], scratch.items[key]);
      });
    }
  }

  /// Finds how far each of `at_once` keys moves, of which only `size` exist.
  KOKKOS_FORCEINLINE_FUNCTION static void count_moves(Signed const* codes, Signed* moves, int size) {
    using Vector = typename Ops::Vector;
    Signed farthest = 0;
    for (int key = 0; key < at_once; ++key) {
      Signed const around = key < size ? +moves[key] : 0;
      farthest = Kokkos::max(farthest, Kokkos::max<Signed>(around & 255, around >> 8));
    }
    Vector on[Tuning::short_vectors] = {};
    Vector back[Tuning::short_vectors] = {};
    // How many keys lie between a key and the one that it is compared with.
    Vector between = {};
    for (std::int64_t distance = 1; distance <= farthest; ++distance, between += 1) {
      UNFRAY_UNROLL(4)
      for (int vector = 0; vector < Tuning::short_vectors; ++vector) {
        Signed const* const at = codes + vector * lanes;
        Vector const code = Ops::load(at);
        Vector const around = Ops::load(moves + vector * lanes);
        on[vector] = Ops::count(on[vector], ((around >> 8) > between) & (Ops::load(at + distance) < code));
        back[vector] = Ops::count(back[vector], ((around & 255) > between) & (Ops::load(at - distance) > code));
      }
    }
    UNFRAY_UNROLL(4)
    for (int at = 0; at < Tuning::short_vectors; ++at) Ops::store(moves + at * lanes, on[at] - back[at]);
  }
};

template <class Call, class Items, class Lists>
void sort_short_lists(Call const& call, Items const& items, Lists const& lists, int short_limit) {
  using Tuning = typename Call::Tuning;
  call.launch("unfray::sort::short_lists", divide_up(lists.size(), Tuning::lists_per_tile),
              SortShortLists<Items, Lists, Tuning>{items, lists, short_limit});
}

}  // namespace unfray::detail::sorting
