#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/sort/bin_map.hpp>
#include <unfray/sort/team_steps.hpp>

namespace unfray::detail::sorting {

/// Where sample number `index` lies: at a scrambled place in its own stretch, so that no period in the keys aliases it.
KOKKOS_INLINE_FUNCTION std::int64_t sample_position(int index, std::int64_t stretch) {
  std::uint32_t scrambled = static_cast<std::uint32_t>(index) * 0x9e3779b9U;
  scrambled = (scrambled ^ (scrambled >> 15)) * 0x85ebca6bU;
  return index * stretch + (Kokkos::min(stretch, std::int64_t{INT32_MAX}) * scrambled >> 32);
}

template <class Tuning>
KOKKOS_FUNCTION int sample_size(std::int64_t keys) {
  return static_cast<int>(Kokkos::clamp<std::int64_t>(keys / 128, 128, +Tuning::sample));
}

/// One key from each stretch.
template <class Bits>
struct Sample {
  Column<Bits> keys;
  std::int64_t stretch;

  KOKKOS_FUNCTION Bits load(int index) const { return keys.load(sample_position(index, stretch)); }
};

/// Fits bins to a sample, so that they fill about equally. A bad sample costs time and nothing else.
template <class Code, class Tuning>
class BinFitter {
 public:
  template <class Team, class Bits, bool Stable>
  KOKKOS_FUNCTION void draw_sample(Team const& team, Codec<Bits, Stable> const codec, Column<Bits> const keys,
                                   std::int64_t key_count) {
    int const size = sample_size<Tuning>(key_count);
    for_each_loaded(team, Sample<Bits>{keys, key_count / size}, size,
                    [&](int index, Bits key) { sample_[index] = codec.encode(key); });
    if (team.rank() == 0) size_ = size;
    team.barrier();
  }

  /// `table` has room for 2^cell_bits entries.
  template <class Team>
  KOKKOS_FUNCTION BinMap<Code> fit(Team const& team, std::int64_t key_count, int bins, std::uint32_t* table) {
    int cell_bits = Kokkos::min(+Tuning::cell_bits, sorting::bit_width(size_));
    BinMap<Code> map;
    count_cells(team, map, cell_bits);
    Bounds<Code> const bounds{map.low, map.low + map.span};
    if (bounds.span() < static_cast<Code>(bins - 2)) {
      // Each code gets a bin, and so do the codes below and above the sample.
      return BinMap<Code>::even({bounds.low - (bounds.low > 0 ? 1 : 0), bounds.high + (bounds.high < ~Code{0} ? 1 : 0)},
                                bins);
    }
    if (fullest_group(team, cell_bits, 0) > size_ / 8) {
      BinMap<Code> warped;
      warped.is_logarithmic = true;
      warped.centre = rough_median(team);
      int const plain_cost = crowding(team, cell_bits);
      count_cells(team, warped, cell_bits);
      if (crowding(team, cell_bits) < plain_cost / 2) {
        map = warped;
      } else {
        count_cells(team, map, cell_bits);
      }
    }
    // Cells with few samples each would give bins of uneven size, so they are joined in groups.
    int group_bits = 0;
    while (fullest_group(team, cell_bits, group_bits) < Kokkos::min(size_ / 4, 160)) ++group_bits;
    cell_bits -= group_bits;
    map.cut_into_cells({map.low, map.low + map.span}, cell_bits);

    write_table(team, bins, cell_bits, group_bits, table);
    map.table = table;

    // Even bins are quicker to compute: by about half of what it costs to bin a key again.
    auto const even = BinMap<Code>::even(bounds, bins);
    return rebinning(team, even, bins, key_count) < rebinning(team, map, bins, key_count) + size_ / 2 ? even : map;
  }

 private:
  /// How often the sample's keys would be binned again, roughly.
  template <class Team>
  KOKKOS_FUNCTION int rebinning(Team const& team, BinMap<Code> const& map, int bins, std::int64_t key_count) {
    clear_counts(team, cells_, bins);
    for (int index = team.rank(); index < size_; index += team.size())
      count_one(team, cells_[map.bin_of(sample_[index])]);
    team.barrier();
    int rounds = 0;
    for (int bin = team.rank(); bin < bins; bin += team.size()) {
      std::int64_t const keys = cells_[bin] * (key_count / size_);
      rounds +=
          cells_[bin] * ((keys > Tuning::tile ? 1 : 0) + (cells_[bin] > 32 * size_ / Kokkos::max(bins, 256) ? 1 : 0) +
                         (cells_[bin] > size_ / 8 ? 2 : 0));
    }
    return across<Sum>(team, rounds);
  }

  /// Sets the map's range to the sample's, and counts the samples before each cell.
  template <class Team>
  KOKKOS_FUNCTION void count_cells(Team const& team, BinMap<Code>& map, int cell_bits) {
    auto const code_at = [&](int index) { return map.is_logarithmic ? map.warp(sample_[index]) : sample_[index]; };
    Bounds<Code> bounds;
    for (int index = team.rank(); index < size_; index += team.size()) bounds.include(code_at(index));
    map.cut_into_cells(bounds.joined(team), cell_bits);
    clear_counts(team, cells_, (1 << cell_bits) + 1);
    for (int index = team.rank(); index < size_; index += team.size()) {
      count_one(team, cells_[map.place(code_at(index)) >> map.fraction_bits]);
    }
    scan_in_place(team, cells_, (1 << cell_bits) + 1);
  }

  KOKKOS_FUNCTION int samples_in(int group, int group_bits) const {
    return cells_[(group + 1) << group_bits] - cells_[group << group_bits];
  }

  template <class Team>
  KOKKOS_FUNCTION int fullest_group(Team const& team, int cell_bits, int group_bits) const {
    int fullest = 0;
    for (int group = team.rank(); group < 1 << (cell_bits - group_bits); group += team.size())
      fullest = Kokkos::max(fullest, samples_in(group, group_bits));
    return across<Greatest>(team, fullest);
  }

  /// The pairs of samples that share a cell.
  template <class Team>
  KOKKOS_FUNCTION int crowding(Team const& team, int cell_bits) const {
    int pairs = 0;
    for (int cell = team.rank(); cell < 1 << cell_bits; cell += team.size())
      pairs += samples_in(cell, 0) * samples_in(cell, 0);
    return across<Sum>(team, pairs);
  }

  /// The median of a few samples, from all along the keys.
  template <class Team>
  KOKKOS_FUNCTION Code rough_median(Team const& team) {
    for (int index = team.rank(); index < few; index += team.size()) few_[index] = sample_[index * (size_ / few)];
    team.barrier();
    Code median = 0;
    for (int index = team.rank(); index < few; index += team.size()) {
      if (count_preceding(few_, 0, few, index) == few / 2) median = few_[index];
    }
    return across<Greatest>(team, median);
  }

  template <class Team>
  KOKKOS_FUNCTION void write_table(Team const& team, int bins, int cell_bits, int group_bits,
                                   std::uint32_t* table) const {
    auto const parts = static_cast<std::uint32_t>(bins * BinMap<Code>::parts_of_bin - 1);
    auto const parts_before = [&](int cell) { return cells_[cell << group_bits] * parts / size_; };
    for (int cell = team.rank(); cell < 1 << cell_bits; cell += team.size()) {
      table[cell] = BinMap<Code>::entry_for(cell, parts_before(cell), parts_before(cell + 1) - parts_before(cell));
    }
  }

  static_assert(Tuning::max_bins <= 1 << Tuning::cell_bits);
  static constexpr int few = 31;
  Code sample_[Tuning::sample];
  Code few_[few];
  int cells_[(1 << Tuning::cell_bits) + 1];
  int size_;
};

}  // namespace unfray::detail::sorting
