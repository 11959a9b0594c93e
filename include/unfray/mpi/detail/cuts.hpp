#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <unfray/mpi/detail/ranks.hpp>
#include <vector>

namespace unfray::detail::collective {

/// Finds where the ranks' sorted keys must be cut, so that each rank gets as many as it has. Each border between two
/// ranks has a range of the keys here that share its digits so far, and each round narrows all ranges by one digit.
/// Keys that tie to the end are dealt in the order of their ranks.
class CutSearch {
 public:
  static constexpr int digit_bits = 4;
  static constexpr int digits = 1 << digit_bits;
  /// A border's row in the table: where each digit starts in its range, and where that ends.
  static constexpr int row_size = digits + 1;

  /// Given the first and last entry of each row, writes the others, for the digit at `shift`.
  using FindDigits = std::function<void(std::span<std::int64_t> table, int shift)>;

  CutSearch(Ranks& ranks, std::int64_t keys) : ranks_(ranks), keys_(keys) {}

  /// Codes are added from the least significant to the most. This allocates the tables.
  void add_code(int bits, FindDigits find);
  Shipment run();

 private:
  void narrow(Numbers& wanted);

  Ranks& ranks_;
  std::int64_t keys_;
  std::vector<std::pair<int, FindDigits>> codes_;
  Numbers table_;
  Numbers below_;
};

}  // namespace unfray::detail::collective
