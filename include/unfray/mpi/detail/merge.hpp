#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/tuning/mpi.hpp>
#include <unfray/core/vector/hints.hpp>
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
  static constexpr int length = Tuning::stream_length;
  sorting::Records<Bits, stable> to;
  sorting::Records<Bits, stable> from;
  std::int64_t middle;
  std::int64_t size;
  bool descends;

  template <class Item>
  KOKKOS_FORCEINLINE_FUNCTION static sorting::Column<Item> dense(auto const& column) {
    return {reinterpret_cast<Item*>(column.data), 1, column.check};
  }

  /// With the key's type in sight, the compiler drops the steps of a Codec that only other types need.
  KOKKOS_FORCEINLINE_FUNCTION bool goes_left(std::int64_t left, std::int64_t right) const {
    auto const codec = sorting::Codec<Bits, stable>::template of<Key>(descends);
    return codec.encode(dense<Bits>(from.keys).load(left)) <= codec.encode(dense<Bits>(from.keys).load(right));
  }

  /// A place in the second run follows from the output and the place in the first.
  template <bool MayRunOut>
  KOKKOS_FORCEINLINE_FUNCTION void step(std::int64_t output, std::int64_t& left) const {
    std::int64_t const right = middle + output - left;
    std::int64_t const takes_left =
        MayRunOut && (left == middle || right == size) ? right == size : goes_left(left, right);
    std::int64_t const input = right + (-takes_left & (left - right));
    dense<Bits>(to.keys).store(output, dense<Bits>(from.keys).load(input));
    (dense<Value>(to.values).store(output, dense<Value>(from.values).load(input)), ...);
    left += takes_left;
  }

  /// How far the first run has been taken when the merge reaches `output`.
  KOKKOS_FUNCTION std::int64_t left_at(std::int64_t output) const {
    return first_not_below({Kokkos::max<std::int64_t>(0, output - (size - middle)), Kokkos::min(output, middle)},
                           [&](std::int64_t left) { return goes_left(left, middle + output - left - 1); });
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    MergeRecords const self = *this;  // which stays in registers across the stores
    for (int share = team.rank(); share < Tuning::team_size; share += team.size()) {
      std::int64_t const first = (team.tile() * Tuning::team_size + share) * Tuning::streams * length;
      std::int64_t lefts[Tuning::streams];
      std::int64_t safe_steps = length;
      UNFRAY_UNROLL(4)
      for (int stream = 0; stream < Tuning::streams; ++stream) {
        std::int64_t const output = Kokkos::min(first + stream * length, size);
        lefts[stream] = left_at(output);
        safe_steps = Kokkos::min({safe_steps, middle - lefts[stream], size - (middle + output - lefts[stream])});
      }
      for (std::int64_t output = first; output < first + safe_steps; ++output) {
        UNFRAY_UNROLL(4)
        for (int stream = 0; stream < Tuning::streams; ++stream) {
          self.template step<false>(output + stream * length, lefts[stream]);
        }
      }
      UNFRAY_UNROLL(4)
      for (int stream = 0; stream < Tuning::streams; ++stream) {
        Range const own = tile_range(first / length + stream, length, size);
        for (std::int64_t output = own.first + safe_steps; output < own.last; ++output) {
          self.template step<true>(output, lefts[stream]);
        }
      }
    }
  }
};

/// Merges runs in pairs until one is left at home. They start in the spare copy, each at one of `starts`.
template <class Key, class... Value, class Exec, class Buffers>
void merge_runs(Exec const& exec, Buffers const& buffers, bool descends, Numbers starts) {
  using Tuning = MergeTuning<hardware_of<Exec>>;
  for (bool in_spare = true; in_spare || starts.size() > 2; in_spare = !in_spare) {
    Numbers merged;
    for (std::size_t run = 0; run + 1 < starts.size(); run += 2) {
      std::int64_t const first = merged.emplace_back(starts[run]);
      sorting::Segment const pair{first, first, starts[std::min(run + 2, starts.size() - 1)] - first, in_spare};
      MergeRecords<Tuning, Key, sorting::UnsignedOfSize<sizeof(Value)>...> const merge{
          buffers.other_side(pair), buffers.source(pair), starts[run + 1] - first, pair.size, descends};
      for_each_tile<Tuning::team_size>("unfray::mpi::merge", exec,
                                       divide_up(pair.size, Tuning::team_size * Tuning::streams * merge.length), merge);
    }
    merged.push_back(starts.back());
    starts = merged;
  }
}

}  // namespace unfray::detail::collective
