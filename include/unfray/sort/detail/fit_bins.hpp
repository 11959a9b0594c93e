#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/sort/detail/bin_map.hpp>
#include <unfray/sort/detail/partition.hpp>

namespace unfray::detail::sorting {

/// Fits bins to a sample, so that they fill about equally. A bad sample costs time and nothing else.
template <class Code, class Tuning>
class BinFitter {
 public:
  /// `lines` has room for 2^cell_bits entries.
  template <class Team, class Bits, bool Stable>
  KOKKOS_FUNCTION BinMap<Code> fit(Team const& team, Codec<Bits, Stable> const codec, Column<Bits> const keys,
                                   std::int64_t key_count, int bins, std::uint32_t* lines) {
    int const size = sample_size<Tuning>(key_count);
    for (int index = team.rank(); index < size; index += team.size()) {
      sample_[index] = codec.encode(keys.load(sample_position(index, key_count / size)));
    }
    if (team.rank() == 0) size_ = size;
    team.barrier();

    int const cell_bits = Kokkos::min(+Tuning::cell_bits, significant_bits(size));
    BinMap<Code> map;
    count_cells(team, map, cell_bits);
    MinMax<Code> const range{map.low, map.low + map.span};
    if (range.span() < static_cast<Code>(bins - 2)) {
      // Each code gets a bin, and so do the codes below and above the sample.
      return map.even({range.low - (range.low > 0 ? 1 : 0), range.high + (range.high < ~Code{0} ? 1 : 0)}, bins);
    }
    // Where the sample crowds one cell, logarithmic cells may tell its keys apart.
    if (fullest_cell(team, cell_bits, 0) > size / 8) {
      int const linear_crowding = crowding(team, cell_bits);
      map.is_logarithmic = true;
      map.centre = rough_median(team);
      count_cells(team, map, cell_bits);
      map.is_logarithmic = crowding(team, cell_bits) < linear_crowding / 2;
      if (!map.is_logarithmic) count_cells(team, map, cell_bits);
    }
    // Cells with few samples each would give bins of uneven size, so neighbouring cells are joined.
    int joined_bits = 0;
    while (fullest_cell(team, cell_bits, joined_bits) < Kokkos::min(size / 4, 160)) ++joined_bits;
    map.cut_into_cells({map.low, map.low + map.span}, cell_bits - joined_bits);

    auto const steps = static_cast<std::uint32_t>(bins * map.sixteenths - 1);
    auto const steps_before = [&](int cell) { return cells_[cell << joined_bits] * steps / size; };
    for (int cell = team.rank(); cell < 1 << (cell_bits - joined_bits); cell += team.size()) {
      lines[cell] = map.line_for(cell, steps_before(cell), steps_before(cell + 1) - steps_before(cell));
    }
    map.lines = lines;

    // An even map is quicker to apply than a fitted one, by about half of what it costs to bin a key again.
    auto const even = BinMap<Code>::even(range, bins);
    return later_passes(team, even, bins, key_count) < later_passes(team, map, bins, key_count) + size / 2 ? even : map;
  }

 private:
  /// About how often, in all, the sample's keys would be binned again because `map` overfills their bins.
  template <class Team>
  KOKKOS_FUNCTION int later_passes(Team const& team, BinMap<Code> const& map, int bins, std::int64_t key_count) {
    auto const in_tile = static_cast<int>(Tuning::tile / (key_count / size_));
    auto const passes_for = [=, size = size_, full = 32 * size_ / Kokkos::max(bins, 256)](int count) {
      return count * ((count > in_tile ? 1 : 0) + (count > full ? 1 : 0) + (count > size / 8 ? 2 : 0));
    };
    clear_table(team, cells_, bins);
    int passes = 0;
    for (int index = team.rank(); index < size_; index += team.size()) {
      int const earlier = count_one(team, cells_[map.bin_of(sample_[index])]);
      passes += passes_for(earlier + 1) - passes_for(earlier);
    }
    return across<Sum>(team, passes);
  }

  /// Sets the map's range to the sample's, and counts the samples before each cell.
  template <class Team>
  KOKKOS_FUNCTION void count_cells(Team const& team, BinMap<Code>& map, int cell_bits) {
    auto const code_at = [&](int index) { return map.is_logarithmic ? map.logarithm(sample_[index]) : sample_[index]; };
    MinMax<Code> range;
    for (int index = team.rank(); index < size_; index += team.size()) range.include(code_at(index));
    map.cut_into_cells(range.across_team(team), cell_bits);
    clear_table(team, cells_, (1 << cell_bits) + 1);
    for (int index = team.rank(); index < size_; index += team.size()) {
      count_one(team, cells_[map.coordinate(code_at(index)) >> map.fraction_bits]);
    }
    scan_in_place(team, cells_, (1 << cell_bits) + 1);
  }

  /// The most samples in any cell, if each were 2^joined_bits times as wide.
  template <class Team>
  KOKKOS_FUNCTION int fullest_cell(Team const& team, int cell_bits, int joined_bits) const {
    int fullest = 0;
    for (int cell = team.rank(); cell < 1 << (cell_bits - joined_bits); cell += team.size()) {
      fullest = Kokkos::max(fullest, cells_[(cell + 1) << joined_bits] - cells_[cell << joined_bits]);
    }
    return across<Greatest>(team, fullest);
  }

  /// The pairs of samples that share a cell.
  template <class Team>
  KOKKOS_FUNCTION int crowding(Team const& team, int cell_bits) const {
    int pairs = 0;
    for (int cell = team.rank(); cell < 1 << cell_bits; cell += team.size()) {
      pairs += (cells_[cell + 1] - cells_[cell]) * (cells_[cell + 1] - cells_[cell]);
    }
    return across<Sum>(team, pairs);
  }

  /// The median of a few samples, from all along the keys.
  template <class Team>
  KOKKOS_FUNCTION Code rough_median(Team const& team) {
    constexpr int few = 31;
    int const stride = size_ / few;
    Code median = 0;
    for (int index = team.rank(); index < few; index += team.size()) {
      int lesser = 0;
      for (int other = 0; other < few; ++other) lesser += sample_[other * stride] < sample_[index * stride] ? 1 : 0;
      if (lesser <= few / 2) median = Kokkos::max(median, sample_[index * stride]);
    }
    return across<Greatest>(team, median);
  }

  static_assert(Tuning::max_bins <= 1 << Tuning::cell_bits);
  Code sample_[Tuning::sample];
  int cells_[(1 << Tuning::cell_bits) + 1];
  int size_;
};

}  // namespace unfray::detail::sorting
