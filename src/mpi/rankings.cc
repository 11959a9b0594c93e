#include <algorithm>
#include <cstring>
#include <unfray/core/error.hpp>
#include <unfray/mpi/detail/rankings.hpp>

namespace unfray::detail::collective {
namespace {

std::int64_t count_of(char const* ranking) {
  std::int64_t count = 0;
  std::memcpy(&count, ranking, sizeof(count));
  return count;
}

}  // namespace

void RankingFormat::join(char const* earlier, char* later, std::int64_t lists) const {
  std::int64_t const place_bytes = 8 * place_words();
  for (; lists > 0; --lists, earlier += 8 * words(), later += 8 * words()) {
    // The merge runs from the worst to the best, so that it overwrites nothing that it has yet to read.
    std::int64_t early = count_of(earlier);
    std::int64_t late = count_of(later);
    std::int64_t const count = std::min(early + late, places);
    while (early > 0) {
      char const* const own = earlier + 8 + (early - 1) * place_bytes;
      bool const later_is_last = late > 0 && !beats(later + 8 + (late - 1) * place_bytes, own);
      char const* const last = later_is_last ? later + 8 + (late - 1) * place_bytes : own;
      --(later_is_last ? late : early);
      if (early + late < places) std::memcpy(later + 8 + (early + late) * place_bytes, last, place_bytes);
    }
    std::memcpy(later, &count, sizeof(count));
  }
}

void RankingFormat::require_order(char const* call, char const* rankings, std::int64_t lists, void const* worst) const {
  for (std::int64_t list = 0; list < lists; ++list, rankings += 8 * words()) {
    std::int64_t const count = count_of(rankings);
    if (count < 0 || count > places) fail(call, {"counts(", list, ") must be from 0 to ", places, ", but is ", count});
    for (std::int64_t place = count > 0 ? 1 : 0; place < places; ++place) {
      char const* const score = rankings + 8 + 8 * place * place_words();
      if (!beats(score, place < count ? score - 8 * place_words() : static_cast<char const*>(worst))) continue;
      fail(call, {"least goes with min, argmin and smallest, and greatest with max, argmax and largest, but list ",
                  list, " comes from the other kind"});
    }
  }
}

}  // namespace unfray::detail::collective
