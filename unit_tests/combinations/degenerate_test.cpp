#include <gtest/gtest.h>
#include <combinations/oracle.hpp>

namespace oracle {
namespace {

TEST(Degenerate, ListsWithNoTuplesGiveIdentitiesAndOffsetsOfTheRightLength) {
  auto const elements = upload<float>({1, 2, 3});
  for (Integers const& offsets :
       {Integers{}, Integers{0}, Integers{9}, Integers{0, 0, 0, 0}, Integers{0, 1, 1, 2}, Integers(5000, 8)}) {
    std::size_t const count = offsets.empty() ? 0 : offsets.size() - 1;
    auto const pairs = unfray::combinations<2>(Exec{}, lists_of(offsets));
    EXPECT_EQ(pairs.size(), 0);
    EXPECT_EQ(download(pairs.offsets()), Integers(count + 1));
    EXPECT_EQ(unfray::indices(Exec{}, pairs).extent(0), 0U);
    EXPECT_EQ(unfray::positions(Exec{}, pairs.slice(0, 0)).extent(1), 2U);
    EXPECT_EQ(unfray::transform(Exec{}, pairs, elements, Total{}).size(), 0U);
    unfray::for_each(Exec{}, pairs, elements, AddTo{});
    EXPECT_EQ(download(unfray::select(Exec{}, pairs, elements, TotalBelow{9}).offsets()), Integers(count + 1));
    EXPECT_EQ(download(unfray::sum(Exec{}, pairs, elements, Total{})), std::vector<float>(count));
    EXPECT_EQ(download(unfray::count_if(Exec{}, pairs, elements, TotalBelow{9})), Integers(count));
    EXPECT_EQ(download(unfray::any_of(Exec{}, pairs, elements, TotalBelow{9})), std::vector<char>(count, 0));
    EXPECT_EQ(download(unfray::all_of(Exec{}, pairs, elements, TotalBelow{0})), std::vector<char>(count, 1));
    EXPECT_EQ(download(unfray::max(Exec{}, pairs, elements, Total{}).found), std::vector<char>(count, 0));
    EXPECT_EQ(download(unfray::argmin(Exec{}, pairs, elements, Total{}).positions), Integers(2 * count, -1));
  }
}

TEST(Degenerate, NGreaterThanEveryLengthGivesNoTuples) {
  Lists const lists = lists_of({0, 3, 3, 127});
  EXPECT_EQ(download(unfray::combinations(Exec{}, lists, 128).offsets()), Integers(4));
  EXPECT_EQ(download(unfray::permutations(Exec{}, lists, 125).offsets()), Integers(4));
  EXPECT_EQ(unfray::combinations_with_replacement(Exec{}, lists_of({0, 0}), 5).size(), 0);
}

TEST(Degenerate, AnEmptyFactorEmptiesAProductThatWouldOverflow) {
  auto const huge = unfray::single_list(INT64_MAX);
  EXPECT_EQ(unfray::cartesian(Exec{}, huge, huge, unfray::single_list(0)).size(), 0);
}

TEST(Degenerate, AnEmptyListBeforeTheOnlyTripleHasNoLeastSum) {
  auto const least =
      unfray::min(Exec{}, unfray::combinations<3>(Exec{}, lists_of({0, 0, 3})), upload<int>({1, 2, 4}), Total{});
  EXPECT_EQ(download(least.found), (std::vector<char>{0, 1}));
  EXPECT_EQ(download(least.values)[1], 7);
}

TEST(Degenerate, AnEmptyLastListHasNoBestPair) {
  auto const best =
      unfray::argmin(Exec{}, unfray::combinations<2>(Exec{}, lists_of({0, 3, 3})), upload<float>({5, 1, 2}), Total{});
  EXPECT_EQ(download(best.found), (std::vector<char>{1, 0}));
  EXPECT_EQ(download(best.indices), (Integers{1, 2, -1, -1}));
}

TEST(Degenerate, AnEmptySliceWithinAListHasNoCandidates) {
  auto const none = unfray::combinations<2>(Exec{}, lists_of({0, 4, 6})).slice(3, 3);
  EXPECT_EQ(download(none.offsets()), Integers(3));
  EXPECT_EQ(download(unfray::argmin(Exec{}, none, upload<float>({1, 2, 3, 4, 5, 6}), Total{}).indices),
            Integers(4, -1));
}

TEST(Plan, OfMillionsOfListsHasTheirBounds) {
  if (support::hardware != unfray::detail::Hardware::cpu)
    GTEST_SKIP() << "only a CPU takes them in stretches, and past its cache";
  Integers offsets((1 << 21) + 70, 3);
  Integers expected;
  for (std::size_t list = 0; list + 1 < offsets.size(); ++list) {
    offsets[list + 1] = offsets[list] + (list % 61 == 0 ? 2 : 1);
    if (list % 61 == 0) expected.insert(expected.end(), {offsets[list], offsets[list] + 1});
  }
  EXPECT_TRUE(download(unfray::positions(Exec{}, unfray::combinations<2>(Exec{}, lists_of(offsets)))) == expected);
  HostLists const loose{{offsets.begin(), offsets.end() - 1}, {offsets.begin() + 1, offsets.end()}};
  EXPECT_TRUE(download(unfray::positions(Exec{}, unfray::combinations<2>(Exec{}, loose.loose()))) == expected);
}

}  // namespace
}  // namespace oracle
