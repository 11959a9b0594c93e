#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/detail/walk.hpp>
#include <unfray/core/team/counter.hpp>
#include <unfray/core/team/scan.hpp>

namespace unfray::detail::tuples {

/// Orders the lists of a chunk by falling key, with a counting sort, so that neighbours can share a batch.
/// The digits of a short list's key are its lengths, source by source. A long list's key is greater than all of these,
/// and that of a short one with no tuples is 0.
template <class AnyWalk>
class LengthOrder {
  static constexpr int sources = AnyWalk::sources;

 public:
  struct Scratch {
    /// One for each key, the greatest first, and their total.
    int counters[AnyWalk::keys_for(AnyWalk::max_short_length + 1) + 2];
    /// Each list's key, and in the upper half its number among the lists with that key.
    std::uint32_t keys[AnyWalk::lists_per_chunk];
    std::uint16_t entries[AnyWalk::lists_per_chunk];
  };

  /// It ends with a barrier.
  template <class Team>
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION LengthOrder(Team const& team, Scratch& scratch,
                                                                              AnyWalk const& walk, Range lists)
      : scratch_(scratch), first_list_(lists.first) {
    int const base = lists.size() > 0 ? walk.longest_short + 1 : 1;
    int const long_key = long_key_ = AnyWalk::keys_for(base);
    auto const count = static_cast<int>(lists.size());
    auto const set = walk.set;
    for (int first = team.rank(); first < count; first += team.size() * AnyWalk::lanes) {
      for_each_lane<AnyWalk::lanes>(step_size<AnyWalk::lanes>(count - first), [&](Lane lane) {
        scratch.keys[first + lane] = key_of(set, lists.first + first + lane, base, long_key);
      });
    }
    for (int counter = team.rank(); counter <= long_key; counter += team.size()) scratch.counters[counter] = 0;
    team.barrier();
    int* const counter_of_0 = scratch.counters + long_key;
    // The order of the atomics chooses who walks a list, which changes no answer.
    UNFRAY_UNROLL(4)
    for (std::int64_t entry = team.rank(); entry < count; entry += team.size()) {
      std::uint32_t const key = scratch.keys[entry];
      scratch.keys[entry] = key | count_one(team, *(counter_of_0 - key)) << 16;
    }
    scan_with_total(team, scratch.counters, long_key + 1);
    // Read before the barrier, since a thread with no list to walk may go on and clear the counters.
    long_end_ = end_of(long_key);
    short_end_ = end_of(1);
    UNFRAY_UNROLL(4)
    for (std::int64_t entry = team.rank(); entry < count; entry += team.size()) {
      std::uint32_t const key = scratch.keys[entry];
      scratch.entries[*(counter_of_0 - (key & UINT16_MAX)) + (key >> 16)] = static_cast<std::uint16_t>(entry);
    }
    team.barrier();
  }

  UNFRAY_LANE_FUNCTION std::int64_t list(std::int64_t place) const { return first_list_ + scratch_.entries[place]; }
  UNFRAY_LANE_FUNCTION int key(int place) const {
    return static_cast<std::uint16_t>(scratch_.keys[scratch_.entries[place]]);
  }

  /// The place after the last list that has at least this key.
  UNFRAY_LANE_FUNCTION int end_of(int key) const { return scratch_.counters[long_key_ - key + 1]; }
  UNFRAY_LANE_FUNCTION int long_end() const { return long_end_; }
  UNFRAY_LANE_FUNCTION int short_end() const { return short_end_; }

 private:
  // Lengths are random, so there is no branch here.
  template <class Set>
  UNFRAY_LANE_FUNCTION static std::uint32_t key_of(Set const& set, std::int64_t list, int base, int long_key) {
    static_assert(AnyWalk::max_short_length <= UINT8_MAX);
    std::uint64_t key = 0;
    // Each of these is negative if it holds.
    std::int64_t is_long = 0;
    std::int64_t is_idle = 0;
    UNFRAY_UNROLL_SLOTS
    for (int source = 0; source < sources; ++source) {
      std::int64_t const length = set.element_offsets[source][list + 1] - set.element_offsets[source][list];
      key = key * base + (length & UINT8_MAX);
      is_long |= base - 1 - length;
      is_idle |= length - set.pattern.least_length();
    }
    return static_cast<std::uint32_t>(is_long < 0 ? long_key : key & ~(is_idle >> 63));
  }

  Scratch const& scratch_;
  std::int64_t first_list_;
  int long_key_;
  int long_end_;
  int short_end_;
};

}  // namespace unfray::detail::tuples
