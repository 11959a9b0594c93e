#pragma once

#include <gtest/gtest.h>
#include <bit>
#include <combinations/oracle.hpp>

// What consumers should give, from plain tuples.
namespace oracle {

/// From bits that the compiler cannot see, since -ffast-math lets it assume that neither exists.
inline float float_with(std::uint32_t bits) {
  std::uint32_t const volatile hidden = bits;
  return std::bit_cast<float>(std::uint32_t{hidden});
}

inline float infinity() { return float_with(0x7f800000); }
inline float not_a_number() { return float_with(0x7fc00000); }

/// Few distinct values, so that scores tie, and exact sums.
inline std::vector<float> small_values(std::int64_t count, std::mt19937& random) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random() % 40);
  return values;
}

inline std::vector<float> totals_of(Tuples const& tuples, std::vector<float> const& values) {
  std::vector<float> totals(tuples.size());
  for (std::size_t cell = 0; cell < tuples.positions.size(); ++cell)
    totals[cell / tuples.n] += values[tuples.positions[cell]];
  return totals;
}

using Best = unfray::BestTuples<float, support::Memory>;

struct PlainBest {
  std::vector<char> found;
  std::vector<float> values;
  Integers indices;
  Integers positions;
};

/// `groups` gives each tuple's answer. `sign` is 1 for the least score and -1 for the greatest.
inline PlainBest plain_best(Tuples const& tuples, Integers const& groups, std::size_t count,
                            std::vector<float> const& scores, float sign) {
  PlainBest best{std::vector<char>(count), std::vector<float>(count, sign > 0 ? infinity() : -infinity()),
                 Integers(count * tuples.n, -1), Integers(count * tuples.n, -1)};
  for (std::int64_t tuple = 0; tuple < tuples.size(); ++tuple) {
    std::int64_t const group = groups[tuple];
    if (unfray::detail::is_nan(scores[tuple]) ||
        (best.found[group] != 0 && sign * scores[tuple] >= sign * best.values[group]))
      continue;
    best.found[group] = 1;
    best.values[group] = scores[tuple];
    std::copy_n(&tuples.indices[tuple * tuples.n], tuples.n, &best.indices[group * tuples.n]);
    std::copy_n(&tuples.positions[tuple * tuples.n], tuples.n, &best.positions[group * tuples.n]);
  }
  return best;
}

inline PlainBest best_of_lists(Tuples const& tuples, std::vector<float> const& scores, float sign = 1) {
  return plain_best(tuples, tuples.lists, tuples.offsets.size() - 1, scores, sign);
}

inline void expect_best(Best const& best, PlainBest const& expected) {
  EXPECT_TRUE(download(best.found) == expected.found);
  EXPECT_TRUE(download(best.values) == expected.values);
  EXPECT_TRUE(download(best.indices) == expected.indices);
  EXPECT_TRUE(download(best.positions) == expected.positions);
}

/// Calls `check` with a set and its plain tuples, and then with a slice that cuts its longest list.
template <class Plan, class Check>
void with_a_slice(Plan const& plan, Tuples const& tuples, Check const& check) {
  check(plan, tuples);
  std::size_t longest = 0;
  auto const count = [&](std::size_t list) { return tuples.offsets[list + 1] - tuples.offsets[list]; };
  for (std::size_t list = 0; list + 1 < tuples.offsets.size(); ++list)
    longest = count(list) > count(longest) ? list : longest;
  std::int64_t const middle = tuples.offsets[longest] + count(longest) / 2 + 1;
  SCOPED_TRACE("slice");
  if (middle < tuples.size() / 2)
    return check(plan.slice(middle, tuples.size() - 2), tuples.slice(middle, tuples.size() - 2));
  check(plan.slice(2, middle), tuples.slice(2, middle));
}

}  // namespace oracle
