#pragma once

#include <cstdint>

namespace unfray::detail::collective {

/// How the best tuples of a list travel, in words of 64 bits: their count, then for each place a score, the indices
/// and the positions.
struct RankingFormat {
  std::int64_t places;
  std::int64_t slots;
  std::int64_t score_words;
  bool (*beats)(char const* score, char const* other);

  constexpr std::int64_t place_words() const { return score_words + 2 * slots; }
  constexpr std::int64_t words() const { return 1 + places * place_words(); }

  /// Keeps the best of both, and of equal scores the earlier.
  void join(char const* earlier, char* later, std::int64_t lists) const;

  /// Throws if the scores are not in this order, or an empty place holds a better score than `worst`.
  void require_order(char const* call, char const* rankings, std::int64_t lists, void const* worst) const;
};

}  // namespace unfray::detail::collective
