#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/bundle.hpp>
#include <unfray/combinations/tiling.hpp>
#include <unfray/core/team/counter.hpp>
#include <unfray/core/vector/lanes.hpp>

namespace unfray::detail::tuples {

/// The lists that start in a tile, in scratch, ordered by falling length so that neighbours can share a loop nest.
/// First come the long lists, which a whole team walks; then the short ones, which get a lane each.
/// `Solo` is for a team of one, and orders by the length in every source, the first foremost. A wide team orders
/// by the longest.
template <bool Solo, int Sources, int MaxLists, int MaxShortLength>
class Grouping {
 public:
  template <class Team, class Set>
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION void build(Team const& team, Set const& set,
                                                                             Tile const tile) {
    static_assert(!Solo || Team::max_size == 1);
    auto const count = static_cast<int>(tile.lists.size());
    auto const tuples_of = [&](int entry) {
      return Range{set.origin(tile.lists.first + entry), set.origin(tile.lists.first + entry + 1)};
    };
    if constexpr (Solo) {
      for_each_lane<MaxLists>(count, [&](Lane entry) { classify(set, tile.lists.first + entry, entry); });
      // Only lists at the ends can reach outside the tile.
      for (int entry = 0; entry < count && tuples_of(entry).first < tile.tuples.first; ++entry) {
        mark_if_cut(entry, tuples_of(entry), tile.tuples);
      }
      for (int entry = count - 1; entry >= 0 && tuples_of(entry).last > tile.tuples.last; --entry) {
        mark_if_cut(entry, tuples_of(entry), tile.tuples);
      }
      if (keep_order_if_alike(count)) return;
    } else {
      for (int entry = team.rank(); entry < count; entry += team.size()) {
        classify(set, tile.lists.first + entry, entry);
        mark_if_cut(entry, tuples_of(entry), tile.tuples);
      }
    }
    UNFRAY_UNROLL_SLOTS
    for (int pass = 0; pass < passes; ++pass) {
      auto const key_of = [&](int entry) { return Solo ? keys_[Sources - 1 - pass][entry] : longest_of(entry); };
      sort(team, count, key_of, pass == 0 ? nullptr : order_[(passes - pass) % 2], order_[(passes - 1 - pass) % 2]);
    }
  }

  KOKKOS_FUNCTION int long_end() const { return counters_[long_key][parts - 1]; }
  KOKKOS_FUNCTION int short_end() const { return counters_[1][parts - 1]; }

  /// The list at a place in the order, counted from the tile's first.
  KOKKOS_FUNCTION int entry(int place) const { return order_[0][place]; }
  KOKKOS_FUNCTION int short_length(int source, int place) const { return keys_[source][entry(place)]; }
  KOKKOS_FUNCTION bool is_short(int entry) const { return keys_[0][entry] != 0 && keys_[0][entry] != long_key; }

  KOKKOS_FUNCTION int longest_of(int entry) const {
    int longest = 0;
    for (auto const& keys : keys_) longest = keys[entry] > longest ? keys[entry] : longest;
    return longest;
  }

 private:
  /// Not a byte, since a compiler must assume that storing one changes everything.
  using Key = std::uint16_t;
  static_assert(MaxLists <= UINT16_MAX);
  /// Keys are a short list's length, this for a long or cut list, and 0 for one with no tuple in the tile.
  static constexpr int long_key = MaxShortLength + 1;
  static constexpr int passes = Solo ? Sources : 1;
  /// A lone thread takes turns among parts with counters of their own, so that equal keys do not wait for each other.
  static constexpr int parts = Solo ? 4 : 1;

  // Lengths are random, so there is no branch here.
  template <class Set>
  UNFRAY_LANE_FUNCTION void classify(Set const& set, std::int64_t list, Lane entry) {
    auto const lengths = set.lengths(list);
    std::int64_t shortest = lengths[0];
    std::int64_t longest = lengths[0];
    UNFRAY_UNROLL_SLOTS
    for (int source = 1; source < Sources; ++source) {
      shortest = Kokkos::min(shortest, lengths[source]);
      longest = Kokkos::max(longest, lengths[source]);
    }
    std::int64_t const least_key = Sources == 1 || longest < long_key ? 0 : long_key;
    std::int64_t const greatest_key = shortest >= set.pattern.least_length() ? long_key : 0;
    UNFRAY_UNROLL_SLOTS
    for (int source = 0; source < Sources; ++source) {
      keys_[source][entry] = static_cast<Key>(Kokkos::min(Kokkos::max(lengths[source], least_key), greatest_key));
    }
  }

  UNFRAY_LANE_FUNCTION void mark_if_cut(int entry, Range all, Range tile_tuples) {
    std::int64_t const here = overlap(all, tile_tuples).size();
    if (here == all.size()) return;
    for (auto& keys : keys_) keys[entry] = here > 0 ? long_key : 0;
  }

  /// The last list is often cut by the tile's end, and so may be long among short ones that are all alike.
  UNFRAY_LANE_FUNCTION bool keep_order_if_alike(int count) {
    if (count < 2 || keys_[0][0] == 0 || keys_[0][0] == long_key) return false;
    int const cut = keys_[0][count - 1] == long_key ? 1 : 0;
    Key differences = 0;
    for (auto const& keys : keys_) {
      for (int entry = 0; entry < count - cut; ++entry) differences |= keys[entry] ^ keys[0];
    }
    if (differences != 0) return false;
    for (int place = cut; place < count; ++place) order_[0][place] = static_cast<std::uint16_t>(place - cut);
    order_[0][0] = static_cast<std::uint16_t>(cut * (count - 1));
    counters_[long_key][parts - 1] = cut;
    counters_[1][parts - 1] = count;
    return true;
  }

  /// take(entry, place) with the next place that the entry's counter gives.
  template <class Team, class KeyOf, class Take>
  UNFRAY_LANE_FUNCTION void count_keys(Team const& team, int count, KeyOf const& key_of, std::uint16_t const* from,
                                       Take const& take) {
    auto const count_entry = [&](int place, int part) {
      int const entry = from != nullptr ? from[place] : place;
      // The atomic chooses who walks a list, which changes no answer.
      take(entry, count_one(team, counters_[key_of(entry)][part]));
    };
    int const part_size = count / parts;
    for (int place = team.rank(); place < part_size; place += team.size()) {
      UNFRAY_UNROLL_SLOTS
      for (int part = 0; part < parts; ++part) count_entry(part * part_size + place, part);
    }
    for (int place = parts * part_size; place < count; ++place) count_entry(place, parts - 1);
    team.barrier();
  }

  template <class Team, class KeyOf>
  UNFRAY_LANE_FUNCTION void sort(Team const& team, int count, KeyOf const& key_of, std::uint16_t const* from,
                                 std::uint16_t* to) {
    for (int key = team.rank(); key <= long_key; key += team.size()) {
      for (int& counter : counters_[key]) counter = 0;
    }
    team.barrier();
    count_keys(team, count, key_of, from, [](int /*entry*/, int /*place*/) {});
    if (team.rank() == 0) {
      for (int key = long_key, before = 0; key >= 0; --key) {
        for (int& counter : counters_[key]) {
          int const size = counter;
          counter = before;
          before += size;
        }
      }
    }
    team.barrier();
    count_keys(team, count, key_of, from, [&](int entry, int place) { to[place] = static_cast<std::uint16_t>(entry); });
  }

  int counters_[long_key + 1][parts];
  std::uint16_t order_[passes == 1 ? 1 : 2][MaxLists];
  Key keys_[Sources][MaxLists];
};

}  // namespace unfray::detail::tuples
