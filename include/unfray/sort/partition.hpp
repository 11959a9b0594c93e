#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/core/team/team.hpp>
#include <unfray/core/vector/lanes.hpp>
#include <unfray/sort/bin_map.hpp>
#include <unfray/sort/fit_bins.hpp>
#include <unfray/sort/partition_wide.hpp>

// The steps by which a team bins a stretch of fewer than 2^31 records, a batch at a time.
namespace unfray::detail::sorting {

/// Where `may_sample`, some keys may lie outside the bounds. Even so, a span of zero means that all keys are equal.
template <class Tuning, class Team, class Bits, bool Stable>
KOKKOS_FUNCTION Bounds<CodeFor<Bits>> find_bounds(Team const& team, Codec<Bits, Stable> const codec,
                                                  Column<Bits> const keys, int size, bool may_sample) {
  Bounds<CodeFor<Bits>> bounds;
  auto const include = [&](int /*index*/, Bits key) { bounds.include(codec.encode(key)); };
  if (may_sample) {
    int const drawn = sample_size<Tuning>(size);
    for_each_loaded(team, Sample<Bits>{keys, size / drawn}, drawn, include);
    bounds = bounds.joined(team);
    if (bounds.span() > 0) return bounds;
  }
  for_each_loaded(team, keys, size, include);
  return bounds.joined(team);
}

/// One thread finds a batch's places with vector code, and then takes its records one by one.
template <class Job, class Tuning>
class SoloPartition {
 public:
  using Map = BinMap<typename Job::Code>;
  using Keys = Column<typename Job::Bits>;
  using Side = typename Job::Side;

  /// Meanwhile it fetches the lines of `target`, if a scatter there is to follow.
  KOKKOS_FUNCTION static void count(SoloTeam const& /*team*/, Job const& job, Map const& map, Keys const keys, int size,
                                    int* counts, Side const* target = nullptr) {
    SoloPartition own;
    for (int first = 0; first < size; first += Tuning::batch) {
      int const batch = own.find_batch_places(job, map, keys.from(first), size - first);
      if (target != nullptr) fetch_for_writing(target->from(first));
      own.for_each_bin(map, batch, [&](int /*index*/, std::uint32_t bin) { ++counts[bin]; });
    }
  }

  /// Appends each record to its bin, at that bin's cursor.
  KOKKOS_FUNCTION void scatter([[maybe_unused]] SoloTeam const& team, Job const& job, Map const& map, Side const to,
                               Side const from, int size, std::int64_t* cursors, int /*bins*/) {
    for (int first = 0; first < size; first += Tuning::batch) {
      Side const source = from.from(first);
      int const batch = find_batch_places(job, map, source.keys, size - first);
      auto const move_batch = [&]([[maybe_unused]] auto const... values) {
        for_each_bin(map, batch, [&](int index, std::uint32_t bin) {
          std::int64_t const position = cursors[bin]++;
          to.keys.store(position, source.keys.load(index));
          // There are too many streams for the processor to follow by itself.
          prefetch<true>(to.keys.from(position).data, cache_line_bytes / 2);
          if constexpr (Job::stable) move_value(position, index, values...);
        });
      };
      if constexpr (Job::stable) {
        for (int index = 0; index < batch; index += 8) read_ahead(source.values.address(index));
        to.values.with_known_width(team, move_batch, source.values);
      } else {
        move_batch();
      }
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static void fetch_for_writing(Side const batch) {
    for (int index = 0; index < Tuning::batch; index += 8) {
      prefetch<true>(batch.keys.data, index * sizeof(typename Job::Bits));
      if constexpr (Job::stable) prefetch<true>(batch.values.data, std::int64_t{index} * batch.values.width);
    }
  }

  template <class Values>
  KOKKOS_FORCEINLINE_FUNCTION static void move_value(std::int64_t position, int index, Values const& to,
                                                     Values const& from) {
    to.store(position, from.load(index));
    prefetch<true>(to.address(position), cache_line_bytes / 2);
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_bin(Map const map, int batch, Visit const& visit) const {
    if (map.table == nullptr) {
      UNFRAY_UNROLL(4)
      for (int index = 0; index < batch; ++index) visit(index, places_[index]);
    } else {
      UNFRAY_UNROLL(4)
      for (int index = 0; index < batch; ++index) visit(index, map.bin_at(places_[index]));
    }
  }

  /// Each kind of map has a loop of its own, which the compiler can vectorise.
  [[gnu::noinline]] KOKKOS_FUNCTION int find_batch_places(Job const& job, Map const& map, Keys const keys, int left) {
    read_ahead<Tuning::batch>(keys.data);
    int const batch = Kokkos::min(left, +Tuning::batch);
    auto const codec = job.codec;
    Map const copy = map;
    std::uint32_t* __restrict const places = places_;
    auto const for_each_key = [&](auto const& place_of) {
      for (int index = 0; index < batch; ++index) places[index] = place_of(codec.encode(keys.load(index)));
    };
    if (copy.table == nullptr) {
      for_each_key([&](auto code) { return copy.even_bin(code); });
    } else if (copy.is_logarithmic) {
      for_each_key([&](auto code) { return copy.place(copy.warp(code)); });
    } else {
      for_each_key([&](auto code) { return copy.place(code); });
    }
    return batch;
  }

  alignas(cache_line_bytes) std::uint32_t places_[Tuning::batch];
};

template <class Job, class Tuning>
using Partition = std::conditional_t<Tuning::team_size == 1, SoloPartition<Job, Tuning>, WidePartition<Job, Tuning>>;

}  // namespace unfray::detail::sorting
