#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/team/bin_scatter.hpp>
#include <unfray/sort/detail/bin_map.hpp>
#include <unfray/sort/detail/records.hpp>

// The steps by which a team bins a stretch of fewer than 2^31 records: find their range, count them, and scatter them.
namespace unfray::detail::sorting {

/// Where sample number `index` lies: at a scrambled spot in its own stretch, so that no period in the keys aliases it.
KOKKOS_INLINE_FUNCTION std::int64_t sample_position(int index, std::int64_t stretch) {
  std::uint32_t scrambled = static_cast<std::uint32_t>(index) * 0x9e3779b9U;
  scrambled = (scrambled ^ (scrambled >> 15)) * 0x85ebca6bU;
  return index * stretch + (Kokkos::min(stretch, std::int64_t{INT32_MAX}) * scrambled >> 32);
}

template <class Tuning>
KOKKOS_FUNCTION int sample_size(std::int64_t keys) {
  return static_cast<int>(Kokkos::clamp<std::int64_t>(keys / 256, 128, +Tuning::sample));
}

/// Where `may_sample`, some codes may lie outside the range. Even so, a span of zero means that all keys are equal.
template <class Tuning, class Team, class Bits, bool Stable>
KOKKOS_FUNCTION MinMax<CodeFor<Bits>> find_range(Team const& team, Codec<Bits, Stable> const codec,
                                                 Column<Bits> const keys, int size, bool may_sample) {
  MinMax<CodeFor<Bits>> range;
  if (may_sample) {
    int const drawn = sample_size<Tuning>(size);
    for (int index = team.rank(); index < drawn; index += team.size()) {
      range.include(codec.encode(keys.load(sample_position(index, size / drawn))));
    }
    range = range.across_team(team);
    if (range.span() > 0) return range;
  }
  for_each_loaded(team, keys, size, [&](int /*index*/, Bits key) { range.include(codec.encode(key)); });
  return range.across_team(team);
}

/// Calls use(first, count, held, bin_of) for one batch of keys after another. Each thread has its keys of the batch in
/// held[step], and their bins are bin_of(step).
template <int Steps, class Team, class Bits, bool Stable, class Use>
KOKKOS_FORCEINLINE_FUNCTION void for_each_batch(Team const& team, Codec<Bits, Stable> const codec,
                                                BinMap<CodeFor<Bits>> const map, Column<Bits> const keys, int size,
                                                Use const& use) {
  for (int first = 0; first < size; first += Steps * team.size()) {
    int const count = Kokkos::min(size - first, Steps * team.size());
    Bits held[Steps];
    std::uint32_t mapped[Steps];
    read_ahead(keys.address(first), sizeof(held));
    for_each_held<Steps>(team, count, [&](int step, int index) { held[step] = keys.load(first + index); });
    // Each kind of map has a loop of its own, without the look-up of a line, so that it can become vector code.
    auto const map_each = [&](auto const& function) UNFRAY_INLINED {
      for_each_held<Steps>(team, count, [&](int step, int) { mapped[step] = function(codec.encode(held[step])); });
    };
    if (map.lines == nullptr) {
      map_each([&](auto code) { return map.even_bin(code); });
    } else if (map.is_logarithmic) {
      map_each([&](auto code) { return map.coordinate(map.logarithm(code)); });
    } else {
      map_each([&](auto code) { return map.coordinate(code); });
    }
    // A loop that moves values too has no registers left to look up lines, so there that comes first.
    bool const has_bins = Stable || map.lines == nullptr;
    if (Stable && map.lines != nullptr) {
      for_each_held<Steps>(team, count, [&](int step, int) { mapped[step] = map.fitted_bin(mapped[step]); });
    }
    use(first, count, held, [&](int step) { return has_bins ? mapped[step] : map.fitted_bin(mapped[step]); });
  }
}

/// Sets `counts` in scratch to the histogram of the keys, between barriers. Each bin has 1 or 4 `copies` of its count
/// side by side. With 4, neighbours in one bin do not wait for one counter, and are counted three times as fast.
template <int Steps, class Team, class Bits, bool Stable>
KOKKOS_FORCEINLINE_FUNCTION void count_bins(Team const& team, Codec<Bits, Stable> const& codec,
                                            BinMap<CodeFor<Bits>> const& map, Column<Bits> const& keys, int size,
                                            int* counts, int bins, int copies = 1) {
  auto const count_batch = [&](int /*first*/, int count, auto const& /*held*/, auto const& bin_of) UNFRAY_INLINED {
    auto const each = [&](auto const& visit) UNFRAY_INLINED { for_each_held<Steps>(team, count, visit); };
    if (copies == 1) return each([&](int step, int /*index*/) { count_one(team, counts[bin_of(step)]); });
    each([&](int step, int index) { count_one(team, counts[bin_of(step) * 4 + (index & 3)]); });
  };
  clear_table(team, counts, bins * copies);
  for_each_batch<Steps>(team, codec, map, keys, size, count_batch);
  team.barrier();
}

/// Appends each record to its bin in `to`, at the scatter's cursors.
template <int Steps, class Team, class Scatter, class Bits, bool Stable>
KOKKOS_FORCEINLINE_FUNCTION void scatter_records(Team const& team, Scatter& scatter, Codec<Bits, Stable> const& codec,
                                                 BinMap<CodeFor<Bits>> const& map, Records<Bits, Stable> const to,
                                                 Records<Bits, Stable> const from, int size, int bins) {
  auto const move_batch = [&]([[maybe_unused]] int first, int count, auto const& keys,
                              auto const& bin_of) UNFRAY_INLINED {
    if constexpr (Stable) {
      read_ahead(from.values.address(first), Steps * from.values.width);
      scatter.move(team, count, bins, bin_of, keys, to.keys, FromTo<AnyColumn>{from.values.from(first), to.values});
    } else {
      scatter.move(team, count, bins, bin_of, keys, to.keys);
    }
  };
  for_each_batch<Steps>(team, codec, map, from.keys, size, move_batch);
}

}  // namespace unfray::detail::sorting
