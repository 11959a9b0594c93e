#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/patterns.hpp>
#include <unfray/combinations/tiling.hpp>
#include <unfray/core/lane_loop.hpp>

namespace unfray::detail::tuples {

/// The lists that start in a tile, in scratch, ordered by falling length so that neighbours can share a loop nest.
/// First come the long lists, which a whole team walks; then the short ones, which get a lane each.
template <int Sources, int MaxLists, int MaxShortLength>
class Grouping {
 public:
  /// `Exact` orders by the length in every source, the first foremost. That takes a team of one.
  template <bool Exact, class Team, class Set>
  UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION void build(Team const& team, Set const& set, Tile const tile) {
    static_assert(!Exact || Team::max_size == 1);
    auto const count = static_cast<int>(tile.lists.size());
    for (int entry = team.rank(); entry < count; entry += team.size()) classify(set, tile, entry);
    constexpr int passes = Exact ? Sources : 1;
    for (int pass = 0; pass < passes; ++pass) {
      sort(team, count, keys_[Sources - 1 - pass], pass == 0 ? nullptr : order_[(passes - pass) % 2],
           order_[(passes - 1 - pass) % 2]);
    }
  }

  KOKKOS_FUNCTION int long_end() const { return bucket_ends_[long_key]; }
  KOKKOS_FUNCTION int short_end() const { return bucket_ends_[1]; }

  /// The list at a place in the order, counted from the tile's first.
  KOKKOS_FUNCTION int entry(int place) const { return order_[0][place]; }
  KOKKOS_FUNCTION int short_length(int source, int place) const { return keys_[source][entry(place)]; }

 private:
  /// Keys are a short list's length, this for a long or cut list, and 0 for one with no tuple in the tile.
  static constexpr int long_key = MaxShortLength + 1;
  static_assert(long_key <= UINT8_MAX && MaxLists <= UINT16_MAX);

  template <class Set>
  KOKKOS_FORCEINLINE_FUNCTION void classify(Set const& set, Tile const& tile, int entry) {
    std::int64_t const list = tile.lists.first + entry;
    Range const tuples{set.origin(list), set.origin(list + 1)};
    auto const lengths = set.lengths(list);
    // Lengths are random, so there is no branch here.
    int const has_tuples = (tuples.size() > 0) & (tuples.last > tile.tuples.first) & (tuples.first < tile.tuples.last);
    int is_long = (tuples.first < tile.tuples.first) | (tuples.last > tile.tuples.last);
    UNFRAY_UNROLL_SLOTS
    for (int source = 0; source < Sources; ++source) is_long |= lengths[source] > MaxShortLength;
    UNFRAY_UNROLL_SLOTS
    for (int source = 0; source < Sources; ++source) {
      keys_[source][entry] = static_cast<std::uint8_t>((is_long ? long_key : lengths[source]) * has_tuples);
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION int count_one(int key) {
    if constexpr (Team::max_size == 1) {
      return bucket_ends_[key]++;
    } else {
      return Kokkos::atomic_fetch_add(&bucket_ends_[key], 1);  // chooses who walks a list, which changes no answer
    }
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void sort(Team const& team, int count, std::uint8_t const* keys,
                                        std::uint16_t const* from, std::uint16_t* to) {
    for (int key = team.rank(); key <= long_key; key += team.size()) bucket_ends_[key] = 0;
    team.barrier();
    for (int entry = team.rank(); entry < count; entry += team.size()) count_one<Team>(keys[entry]);
    team.barrier();
    if (team.rank() == 0) {
      for (int key = long_key, before = 0; key >= 0; --key) {
        int const size = bucket_ends_[key];
        bucket_ends_[key] = before;
        before += size;
      }
    }
    team.barrier();
    for (int place = team.rank(); place < count; place += team.size()) {
      int const entry = from != nullptr ? from[place] : place;
      to[count_one<Team>(keys[entry])] = static_cast<std::uint16_t>(entry);
    }
    team.barrier();
  }

  int bucket_ends_[long_key + 1];
  std::uint16_t order_[Sources == 1 ? 1 : 2][MaxLists];
  std::uint8_t keys_[Sources][MaxLists];
};

}  // namespace unfray::detail::tuples
