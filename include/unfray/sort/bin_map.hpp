#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/sort/codec.hpp>

namespace unfray::detail::sorting {

/// Gives each code a bin, and a greater code never a lesser bin. Codes beyond the range go to the end bins.
template <class Code>
struct BinMap {
  /// A place is a code's offset in the range, scaled: its cell, above `fraction_bits` for where in the cell it lies.
  static constexpr int fraction_bits = 16;
  /// The table counts in sixteenths of a bin.
  static constexpr int parts_of_bin = 16;

  Code low = 0;
  Code span = 0;
  int down = 0;
  int up = 0;
  /// With no table, bins are even: a shifted offset times `scale`, which has `scale_bits` bits of fraction.
  static constexpr int scale_bits = 18;
  std::uint32_t scale = 0;
  std::uint32_t const* table = nullptr;
  /// Whether cells grow with the distance from `centre`, which suits heavy tails and far outliers.
  bool is_logarithmic = false;
  Code centre = 0;

  /// Where there are enough bins, which is at most 2^14, the bin of a code is its offset.
  KOKKOS_FUNCTION static BinMap even(Bounds<Code> bounds, int bins) {
    int const shift = Kokkos::max(sorting::bit_width(bounds.span()) - scale_bits, 0);
    auto const offsets = static_cast<std::uint32_t>(bounds.span() >> shift) + 1;
    auto const wanted = static_cast<std::uint32_t>(bins);
    return {bounds.low, bounds.span(), shift, 0,
            offsets <= wanted ? 1U << scale_bits : (wanted << scale_bits) / offsets};
  }

  KOKKOS_FUNCTION void cut_into_cells(Bounds<Code> bounds, int cell_bits) {
    int const excess = sorting::bit_width(bounds.span()) - cell_bits - fraction_bits;
    low = bounds.low;
    span = bounds.span();
    down = Kokkos::max(excess, 0);
    up = Kokkos::max(-excess, 0);
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t shifted_offset(Code code) const {
    Code const offset = (code < low ? low : code) - low;
    return static_cast<std::uint32_t>((offset < span ? offset : span) >> down);
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t even_bin(Code code) const {
    return shifted_offset(code) * scale >> scale_bits;
  }

  // A scaled-up offset lies in the middle of its stretch, so that a frequent key gets a bin to itself.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t place(Code code) const { return (2 * shifted_offset(code) + 1) << up >> 1; }

  /// The bits of a float rise with its logarithm.
  KOKKOS_FORCEINLINE_FUNCTION Code warp(Code code) const {
    Code const below = Code{0} - (code < centre ? 1 : 0);
    auto const distance = static_cast<float>(((code - centre) ^ below) - below);
    Code const logarithm = Kokkos::bit_cast<std::uint32_t>(distance + 0.5F) - Kokkos::bit_cast<std::uint32_t>(0.5F);
    return (1U << 30) + ((logarithm ^ below) - below);
  }

  /// A line that rises by `parts` across its cell: where it meets place 0, above its slope. Sums wrap round.
  KOKKOS_FUNCTION static std::uint32_t entry_for(std::uint32_t cell, std::uint32_t first_part, std::uint32_t parts) {
    return (first_part - parts * cell) << fraction_bits | parts;
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t bin_at(std::uint32_t place) const {
    std::uint32_t const entry = table[place >> fraction_bits];
    return (entry + (entry & 0xffff) * place) / (parts_of_bin << fraction_bits);
  }

  KOKKOS_FUNCTION std::uint32_t bin_of(Code code) const {
    return table == nullptr ? even_bin(code) : bin_at(place(is_logarithmic ? warp(code) : code));
  }
};

}  // namespace unfray::detail::sorting
