#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/mpi/detail/call.hpp>

// Merging the sorted runs that came from a few ranks. For two, it is about 2.5 times as fast as sorting them again.
namespace unfray::detail::collective {

inline constexpr std::size_t max_merged_runs = 4;

/// Merges the records before `middle` with those from there to `size`. Of equal keys, the former go first. Both sides
/// are contiguous, and there is one Value or none.
template <class Tuning, class Key, class... Value>
struct MergeRecords {
  using Bits = sorting::UnsignedOfSize<sizeof(Key)>;
  static constexpr bool stable = sizeof...(Value) > 0;
  static constexpr int items_per_thread = Tuning::merge_chains * Tuning::merge_items;
  sorting::Records<Bits, stable> to;
  sorting::Records<Bits, stable> from;
  std::int64_t middle;
  std::int64_t size;
  bool descends;

  template <class Item>
  KOKKOS_FORCEINLINE_FUNCTION static sorting::Column<Item> dense(auto const& column) {
    return {reinterpret_cast<Item*>(column.data), 1, column.check};
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    MergeRecords const self = *this;  // which stays in registers across the stores
    // With the key's type in sight, the compiler drops the steps of a Codec that only other types need.
    auto const codec = sorting::Codec<Bits, stable>::template of<Key>(descends);
    auto const code_at = [&](std::int64_t input) { return codec.encode(dense<Bits>(self.from.keys).load(input)); };
    auto const goes_first = [&](std::int64_t left, std::int64_t right) { return code_at(left) <= code_at(right); };
    auto const move = [&](std::int64_t output, std::int64_t input) {
      dense<Bits>(self.to.keys).store(output, dense<Bits>(self.from.keys).load(input));
      (dense<Value>(self.to.values).store(output, dense<Value>(self.from.values).load(input)), ...);
    };
    for (int share = team.rank(); share < Tuning::team_size; share += team.size()) {
      Range const own = tile_range(team.tile() * Tuning::team_size + share, items_per_thread, size);
      // Chains of a constant length need fewer registers.
      if (own.size() == items_per_thread) {
        Range const whole{own.first, own.first + items_per_thread};
        sorting::merge_piece<Tuning::merge_chains>({0, size}, middle, whole, goes_first, move);
      } else if (own.size() > 0) {
        sorting::merge_piece<1>({0, size}, middle, own, goes_first, move);
      }
    }
  }
};

/// Merges runs in pairs until one is left at home. They start in the spare copy, each at one of `starts`.
template <class Key, class... Value, class Exec, class Buffers>
void merge_runs(Exec const& exec, Buffers const& buffers, bool descends, Numbers starts) {
  using Tuning = SortTuning<hardware_of<Exec>>;
  for (bool in_spare = true; in_spare || starts.size() > 2; in_spare = !in_spare) {
    Numbers merged;
    for (std::size_t run = 0; run + 1 < starts.size(); run += 2) {
      std::int64_t const first = merged.emplace_back(starts[run]);
      sorting::Segment const pair{first, first, starts[std::min(run + 2, starts.size() - 1)] - first, in_spare};
      MergeRecords<Tuning, Key, sorting::UnsignedOfSize<sizeof(Value)>...> const merge{
          buffers.other_side(pair), buffers.source(pair), starts[run + 1] - first, pair.size, descends};
      for_each_tile<Tuning::team_size>("unfray::mpi::merge", exec,
                                       divide_up(pair.size, Tuning::team_size * merge.items_per_thread), merge);
    }
    merged.push_back(starts.back());
    starts = merged;
  }
}

}  // namespace unfray::detail::collective
