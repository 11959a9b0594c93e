#include <gtest/gtest.h>
#include <combinations/plain_answers.hpp>
#include <numeric>
#include <span>

namespace oracle {
namespace {

/// The permutations whose indices rise within each role.
Tuples assignments_of(HostLists const& lists, std::vector<int> const& sizes) {
  Tuples const all = tuples_of(Kind::permutations, lists, std::accumulate(sizes.begin(), sizes.end(), 0));
  Tuples kept{all.n, Integers(all.offsets.size()), {}, {}, {}, {}, all.head_count};
  for (std::int64_t tuple = 0; tuple < all.size(); ++tuple) {
    auto role = all.indices.begin() + tuple * all.n;
    bool rises = true;
    for (int const size : sizes) {
      rises &= std::is_sorted(role, role + size);
      role += size;
    }
    if (!rises) continue;
    ++kept.offsets[all.lists[tuple] + 1];
    kept.lists.push_back(all.lists[tuple]);
    kept.heads.push_back(all.heads[tuple]);
    std::copy_n(&all.indices[tuple * all.n], all.n, std::back_inserter(kept.indices));
    std::copy_n(&all.positions[tuple * all.n], all.n, std::back_inserter(kept.positions));
  }
  std::partial_sum(kept.offsets.begin(), kept.offsets.end(), kept.offsets.begin());
  return kept;
}

template <int... Sizes>
void expect_each_way_to_reach_an_assignment() {
  namespace walk = unfray::detail::tuples;
  constexpr int n = (Sizes + ...);
  using Pattern = walk::Choice<n, walk::RolesOfSizes<Sizes...>>;
  for (std::int64_t length = 0; length <= 7; ++length) {
    Tuples const expected = assignments_of(back_to_back({length}), {Sizes...});
    ASSERT_EQ(Pattern{}.count({length}).value(), expected.size());
    auto const is_at = [&](auto const& tuple, std::int64_t rank) {
      return std::ranges::equal(tuple.items, std::span(&expected.indices[rank * n], n));
    };
    walk::TupleCursor<Pattern> stepped{};
    stepped.start({length});
    for (std::int64_t rank = 0; rank < expected.size(); ++rank) {
      stepped.move_to(rank);
      ASSERT_TRUE(is_at(stepped.tuple, rank));
      ASSERT_TRUE(is_at(walk::unrank(Pattern{}, {length}, rank), rank));
    }
    for (std::int64_t head = 0; head <= length; ++head) {
      std::int64_t const before = std::ranges::lower_bound(expected.heads, head) - expected.heads.begin();
      ASSERT_EQ(Pattern{}.count_before({length}, head), before);
      stepped.start({length}, head);
      ASSERT_TRUE(before == expected.size() || is_at(stepped.tuple, before));
    }
  }
}

TEST(Assignments, SteppingAndSeekingAgreeWithPlainLoopsForAnyRoles) {
  expect_each_way_to_reach_an_assignment<3>();
  expect_each_way_to_reach_an_assignment<1, 1, 1>();
  expect_each_way_to_reach_an_assignment<1, 1, 2>();
  expect_each_way_to_reach_an_assignment<2, 2, 2>();
  expect_each_way_to_reach_an_assignment<3, 1, 2>();
}

struct WeighRoles {
  KOKKOS_FUNCTION float operator()(float a, float b, float c) const { return a + 2 * b - 3 * c; }
};

TEST(Assignments, AreListedAndReducedLikeOtherSets) {
  std::mt19937 random(31);
  HostLists const host = back_to_back(mixed_lengths(random, 50), 2);
  std::vector<float> const values = small_values(host.reach(), random);
  auto const check = [&](auto const& set, Tuples const& expected) {
    EXPECT_EQ(download(set.offsets()), expected.offsets);
    EXPECT_TRUE(download(unfray::indices(Exec{}, set)) == expected.indices);
    std::vector<float> scores;
    for (auto at = expected.positions.begin(); at != expected.positions.end(); at += 3) {
      scores.push_back(WeighRoles{}(values[at[0]], values[at[1]], values[at[2]]));
    }
    expect_best(unfray::argmin(Exec{}, set, upload(values), WeighRoles{}), best_of_lists(expected, scores));
  };
  with_a_slice(unfray::assignments<2, 1>(Exec{}, host.adjacent()), assignments_of(host, {2, 1}), check);
}

TEST(Assignments, CountsAreExactOrAnError) {
  auto const of_one_list = [](std::int64_t length) { return unfray::assignments<2, 1>(Exec{}, lists_of({0, length})); };
  EXPECT_EQ(of_one_list(2'642'246).size(), std::int64_t{1'321'123} * 2'642'245 * 2'642'244);
  EXPECT_THROW(of_one_list(2'642'247), unfray::Error);
  // The first role alone has too many choices to count, but the list is too short for both.
  using Halves = unfray::detail::tuples::Choice<110, unfray::detail::tuples::RolesOfSizes<50, 60>>;
  EXPECT_EQ(Halves{}.count({100}).value(), 0);
}

}  // namespace
}  // namespace oracle
