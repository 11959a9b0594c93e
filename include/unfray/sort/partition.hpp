#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/core/lanes.hpp>
#include <unfray/core/prefetch.hpp>
#include <unfray/sort/bin_map.hpp>
#include <unfray/sort/words_wide.hpp>

// The steps by which a team bins a stretch of fewer than 2^31 records, a batch at a time.
namespace unfray::detail::sorting {

inline constexpr int read_ahead_bytes = 4096;

/// Asks a CPU for the `Count` keys that lie `distance` bytes beyond these.
template <int Count, class Bits>
KOKKOS_FORCEINLINE_FUNCTION void read_ahead(Column<Bits> const keys, int distance) {
  constexpr int bytes = Count * sizeof(Bits);
  for (int byte = 0; byte < bytes; byte += cache_line_bytes) prefetch(keys.data, distance + byte);
}

template <class Team, class Bits, bool Stable>
KOKKOS_FUNCTION Bounds<CodeFor<Bits>> find_bounds(Team const& team, Codec<Bits, Stable> const codec,
                                                  Column<Bits> const keys, int size) {
  auto bounds = Bounds<CodeFor<Bits>>::none();
  for (int index = team.rank(); index < size; index += team.size()) bounds.include(codec.encode(keys.load(index)));
  return bounds.joined(team);
}

/// One thread finds a batch's places with vector code, and then takes its records one by one.
template <class Job, class Tuning>
class SoloPartition {
 public:
  using Map = BinMap<typename Job::Code>;
  using Keys = Column<typename Job::Bits>;
  using Side = typename Job::Side;

  KOKKOS_FUNCTION void count(SoloTeam const& /*team*/, Job const& job, Map const& map, Keys const keys, int size,
                             int* counts) {
    for (int first = 0; first < size; first += Tuning::batch) {
      int const batch = find_batch_places(job, map, keys.from(first), size - first);
      for_each_bin(map, batch, [&](int /*index*/, std::uint32_t bin) { ++counts[bin]; });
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
        for (int index = 0; index < batch; index += 8) prefetch(source.values.address(index), read_ahead_bytes);
        to.values.with_known_width(team, move_batch, source.values);
      } else {
        move_batch();
      }
    }
  }

 private:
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
    read_ahead<Tuning::batch>(keys, read_ahead_bytes);
    int const batch = Kokkos::min(left, +Tuning::batch);
    auto const codec = job.codec;
    Map const copy = map;
    std::uint32_t* __restrict const places = places_;
    auto const for_each_key = [&](auto const& place_of) {
      for (int index = 0; index < batch; ++index) places[index] = place_of(codec.encode(keys.load(index)));
    };
    if (copy.table == nullptr) {
      for_each_key([&](auto code) { return copy.shifted_offset(code); });
    } else if (copy.is_logarithmic) {
      for_each_key([&](auto code) { return copy.place(copy.warp(code)); });
    } else {
      for_each_key([&](auto code) { return copy.place(code); });
    }
    return batch;
  }

  alignas(cache_line_bytes) std::uint32_t places_[Tuning::batch];
};

/// Orders each batch by bin in scratch, so that neighbouring threads write neighbouring records.
template <class Job, class Tuning>
class WidePartition {
 public:
  using Map = BinMap<typename Job::Code>;
  using Keys = Column<typename Job::Bits>;
  using Side = typename Job::Side;

  template <class Team>
  KOKKOS_FUNCTION void count(Team const& team, Job const& job, Map const map, Keys const keys, int size, int* counts) {
    for (int first = 0; first < size; first += Tuning::batch) {
      count_batch(team, job, map, keys.from(first), Kokkos::min(size - first, +Tuning::batch), counts);
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void scatter(Team const& team, Job const& job, Map const map, Side const to, Side const from,
                               int size, std::int64_t* cursors, int bins) {
    for (int first = 0; first < size; first += Tuning::batch) {
      Side const source = from.from(first);
      int const batch = Kokkos::min(size - first, +Tuning::batch);
      clear_counts(team, starts_, bins + 1);
      count_batch(team, job, map, source.keys, batch, starts_);
      scan_in_place(team, starts_, bins + 1);
      // For the while of this batch, a cursor is where the batch's first word would go if it were in that bin.
      for (int bin = team.rank(); bin < bins; bin += team.size()) {
        cursors[bin] -= starts_[bin];
        ends_[bin] = starts_[bin];
      }
      order_batch(team, batch, bins);
      for (int index = team.rank(); index < batch; index += team.size()) {
        std::uint32_t const word = words_.output()[index];
        to.copy(cursors[word / Tuning::batch] + index, source, word % Tuning::batch);
      }
      team.barrier();
      for (int bin = team.rank(); bin < bins; bin += team.size()) cursors[bin] += starts_[bin + 1];
    }
    team.barrier();
  }

 private:
  template <class Team>
  KOKKOS_FUNCTION void count_batch(Team const& team, Job const& job, Map const& map, Keys const keys, int batch,
                                   int* counts) {
    std::uint32_t* const bins = words_.input();

    for (int index = team.rank(); index < batch; index += team.size()) {
      bins[index] = map.bin_of(job.codec.encode(keys.load(index)));
      count_one(team, counts[bins[index]]);
    }
  }

  /// Leaves words that hold a bin above an index, ordered by bin. Keys alone may take any order within a bin, since
  /// the bin is sorted later and equal codes mean equal bits.
  template <class Team>
  KOKKOS_FUNCTION void order_batch(Team const& team, int batch, int bins) {
    std::uint32_t* const input = words_.input();
    team.barrier();
    for (int index = team.rank(); index < batch; index += team.size()) {
      std::uint32_t const bin = input[index];
      (Job::stable ? input[index] : words_.output()[count_one(team, ends_[bin])]) = bin * Tuning::batch + index;
    }
    team.barrier();
    if constexpr (Job::stable) words_.sort(team, batch, {0, static_cast<std::uint32_t>(bins * Tuning::batch - 1)}, {});
  }

  static_assert(Tuning::batch <= Tuning::tile && Tuning::team_bins <= Tuning::max_bins);
  WideWordSort<std::uint32_t, Tuning> words_;
  int starts_[Tuning::max_bins + 1];
  int ends_[Tuning::max_bins];
};

template <class Job, class Tuning>
using Partition = std::conditional_t<Tuning::team_size == 1, SoloPartition<Job, Tuning>, WidePartition<Job, Tuning>>;

}  // namespace unfray::detail::sorting
