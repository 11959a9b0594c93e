#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/team/integer_sort.hpp>

namespace unfray::detail::sorting {

/// Gives each code a bin, and a greater code never a lesser bin. Codes beyond the range go to the end bins.
/// An even map cuts the range into equal bins. A fitted map cuts it into equal cells, and has a straight line
/// for each cell that turns a code's coordinate into a bin.
template <class Code>
struct BinMap {
  /// The high bits of a coordinate are its cell, and this many low bits say where in the cell it lies.
  static constexpr int fraction_bits = 16;
  /// Lines count in sixteenths of a bin.
  static constexpr int sixteenths = 16;
  static constexpr int scale_bits = 18;

  Code low = 0;
  Code span = 0;
  /// The shifts that bring a code's offset in the range to the width that is wanted.
  int down = 0;
  int up = 0;
  /// An even map's bins for each shifted offset, with `scale_bits` bits of fraction.
  std::uint32_t scale = 0;
  std::uint32_t const* lines = nullptr;
  /// Whether cells grow with the distance from `centre`, which suits heavy tails and far outliers.
  bool is_logarithmic = false;
  Code centre = 0;

  /// Where there are enough bins, which is at most 2^14, the bin of a code is its offset.
  KOKKOS_FORCEINLINE_FUNCTION static BinMap even(MinMax<Code> range, int bins) {
    int const shift = Kokkos::max(significant_bits(range.span()) - scale_bits, 0);
    auto const offsets = static_cast<std::uint32_t>(range.span() >> shift) + 1;
    auto const wanted = static_cast<std::uint32_t>(bins);
    return {range.low, range.span(), shift, 0, offsets <= wanted ? 1U << scale_bits : (wanted << scale_bits) / offsets};
  }

  KOKKOS_FUNCTION void cut_into_cells(MinMax<Code> range, int cell_bits) {
    int const excess = significant_bits(range.span()) - cell_bits - fraction_bits;
    low = range.low;
    span = range.span();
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

  // An offset that is shifted up lies in the middle of its stretch, so that a frequent key gets a bin to itself.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t coordinate(Code code) const {
    return (2 * shifted_offset(code) + 1) << up >> 1;
  }

  /// Rises with the logarithm of the signed distance from `centre`, as the bits of a float do.
  KOKKOS_FORCEINLINE_FUNCTION Code logarithm(Code code) const {
    Code const below = Code{0} - (code < centre ? 1 : 0);
    auto const distance = static_cast<float>(((code - centre) ^ below) - below);
    Code const size = Kokkos::bit_cast<std::uint32_t>(distance + 0.5F) - Kokkos::bit_cast<std::uint32_t>(0.5F);
    return (1U << 30) + ((size ^ below) - below);
  }

  /// The line that goes from `start` up by `rise` across `cell`. The high half holds its value at coordinate 0, which
  /// may wrap round, and the low half its slope.
  KOKKOS_FUNCTION static std::uint32_t line_for(std::uint32_t cell, std::uint32_t start, std::uint32_t rise) {
    return (start - rise * cell) << fraction_bits | rise;
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t fitted_bin(std::uint32_t at) const {
    std::uint32_t const line = lines[at >> fraction_bits];
    return (line + (line & 0xffff) * at) / (sixteenths << fraction_bits);
  }

  KOKKOS_FUNCTION std::uint32_t bin_of(Code code) const {
    return lines == nullptr ? even_bin(code) : fitted_bin(coordinate(is_logarithmic ? logarithm(code) : code));
  }
};

}  // namespace unfray::detail::sorting
