#include <algorithm>
#include <numeric>
#include <unfray/mpi/detail/cuts.hpp>
#include <utility>

namespace unfray::detail::collective {

void CutSearch::add_code(int bits, FindDigits find) {
  codes_.insert(codes_.begin(), {bits, std::move(find)});
  table_.resize(std::int64_t{ranks_.size - 1} * row_size);
  below_.resize(std::int64_t{ranks_.size - 1} * digits);
}

/// wanted[border] is how many keys of that border's ranges, on all ranks, go before it.
void CutSearch::narrow(Numbers& wanted) {
  for (std::int64_t entry = 0; entry < std::ssize(below_); ++entry) {
    std::int64_t const* const row = &table_[entry / digits * row_size];
    below_[entry] = row[entry % digits] - row[0];
  }
  ranks_.add(below_);
  for (int border = 0; border + 1 < ranks_.size; ++border) {
    std::int64_t const* const below = &below_[std::int64_t{border} * digits];
    std::int64_t const digit = std::upper_bound(below, below + digits, wanted[border]) - below - 1;
    wanted[border] -= below[digit];
    std::int64_t* const row = &table_[std::int64_t{border} * row_size];
    row[0] = row[digit];
    row[digits] = row[digit + 1];
  }
}

Shipment CutSearch::run() {
  int const borders = ranks_.size - 1;
  Numbers wanted(ranks_.size);
  wanted[ranks_.rank] = keys_;
  ranks_.add(wanted);
  std::partial_sum(wanted.begin(), wanted.end(), wanted.begin());
  auto const first = [&](std::int64_t border) -> std::int64_t& { return table_[border * row_size]; };
  auto const last = [&](std::int64_t border) -> std::int64_t& { return table_[border * row_size + digits]; };
  for (int border = 0; border < borders; ++border) last(border) = keys_;

  for (auto const& [bits, find_digits] : codes_) {
    for (int shift = bits - digit_bits; shift >= 0; shift -= digit_bits) {
      find_digits(table_, shift);
      narrow(wanted);
    }
  }

  Numbers lower_ties(borders);
  for (int border = 0; border < borders; ++border) lower_ties[border] = last(border) - first(border);
  ranks_.add_lower(lower_ties);
  Numbers cuts(ranks_.size + 1, keys_);
  cuts[0] = 0;
  for (int border = 0; border < borders; ++border) {
    cuts[border + 1] = std::clamp(first(border) + wanted[border] - lower_ties[border], first(border), last(border));
  }
  return ranks_.announce(std::move(cuts));
}

}  // namespace unfray::detail::collective
