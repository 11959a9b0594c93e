#include <gtest/gtest.h>
#include <combinations/oracle.hpp>
#include <support/errors.hpp>

namespace oracle {
namespace {

using support::fails_with;

TEST(Errors, BadListsAreNamed) {
  EXPECT_TRUE(fails_with([] { unfray::combinations<2>(Exec{}, lists_of({0, 7, 5})); },
                         {"unfray::combinations", "must not decrease", "offsets(1) is 7", "offsets(2) is 5"}));
  EXPECT_TRUE(fails_with([] { unfray::permutations<2>(Exec{}, lists_of({-1, 2})); },
                         {"unfray::permutations", "negative", "-1"}));
  EXPECT_TRUE(
      fails_with([] { unfray::combinations<2>(Exec{}, lists_of({INT64_MIN, INT64_MAX, INT64_MIN})); }, {"negative"}));
  EXPECT_TRUE(fails_with([] { unfray::cartesian(Exec{}, lists_of({0, 1}), lists_of({4, 3})); },
                         {"unfray::cartesian", "must not decrease"}));
  EXPECT_TRUE(fails_with([] { unfray::cartesian(Exec{}, lists_of({0, 1, 2}), lists_of({0, 1})); },
                         {"unfray::cartesian", "equally many", "2", "1"}));
}

TEST(Errors, AreFoundAmongManyShortLists) {
  HostLists const good = back_to_back(Integers(1024, 3));
  auto const changed = [&](std::int64_t start, std::int64_t stop) {
    HostLists lists = good;
    lists.starts[300] = start;
    lists.stops[300] = stop;
    return unfray::combinations<2>(Exec{}, lists.loose());
  };
  EXPECT_TRUE(fails_with([&] { changed(5, 4); }, {"starts(300) is 5", "stops(300) is 4"}));
  EXPECT_TRUE(fails_with([&] { changed(-1, 1); }, {"negative", "starts(300)"}));
  EXPECT_TRUE(fails_with([&] { changed(INT64_MAX, INT64_MIN); }, {"negative", "stops(300)"}));

  Kokkos::View<std::int16_t**> const narrow("narrow", 3 * 1024, 2);
  EXPECT_TRUE(fails_with([&] { unfray::positions(Exec{}, changed(40'000, 40'002), narrow); }, {"must hold 40001"}));
  EXPECT_NO_THROW(unfray::positions(Exec{}, changed(40'000, 40'000), narrow));
  // Each count fits, and so do 64 of them.
  EXPECT_TRUE(fails_with([] { unfray::combinations(Exec{}, back_to_back(Integers(1024, 58)).adjacent(), 29); },
                         {"does not fit 64 bits", "58 elements"}));
}

TEST(Errors, NMustLieFrom1To128) {
  for (std::int64_t const n : {std::int64_t{0}, std::int64_t{-1}, std::int64_t{129}, (std::int64_t{1} << 32) + 2}) {
    std::string const value = "is " + std::to_string(n);
    EXPECT_TRUE(
        fails_with([&] { unfray::combinations(Exec{}, lists_of({0, 3}), n); }, {"n must be from 1 to 128", value}));
    EXPECT_TRUE(fails_with([&] { unfray::permutations(Exec{}, lists_of({0, 3}), n); }, {value}));
    EXPECT_TRUE(fails_with([&] { unfray::combinations_with_replacement(Exec{}, lists_of({0, 3}), n); }, {value}));
  }
}

TEST(Errors, CountsThatDoNotFitAreRefused) {
  auto const overflows = [](std::function<void()> const& call) { return fails_with(call, {"does not fit 64 bits"}); };
  EXPECT_TRUE(overflows([] { unfray::combinations(Exec{}, lists_of({0, 100}), 40); }));
  EXPECT_TRUE(overflows([] { unfray::combinations(Exec{}, lists_of({0, 67}), 33); }));
  EXPECT_TRUE(overflows([] { unfray::combinations(Exec{}, lists_of({0, 66, 132}), 33); }));
  EXPECT_TRUE(overflows([] { unfray::combinations<3>(Exec{}, lists_of({0, 3'810'780})); }));
  EXPECT_TRUE(overflows([] { unfray::combinations_with_replacement(Exec{}, lists_of({0, INT64_MAX}), 128); }));
  EXPECT_TRUE(overflows([] { unfray::permutations(Exec{}, lists_of({0, 21}), 21); }));
  EXPECT_TRUE(overflows([] { unfray::cartesian(Exec{}, lists_of({0, INT64_MAX / 2 + 1}), lists_of({0, 2})); }));
}

TEST(Errors, ListsWhoseTotalLengthDoesNotFitAreRefused) {
  LooseLists const huge(upload<std::int64_t>({0, 0}), upload<std::int64_t>({INT64_MAX, INT64_MAX}));
  EXPECT_TRUE(fails_with([&] { unfray::cartesian(Exec{}, huge, lists_of({0, 0, 0})); }, {"total length"}));
}

TEST(Errors, ResultsLargerThanMemoryAreRefusedAtOnce) {
  auto const pairs = unfray::combinations<2>(Exec{}, lists_of({0, 100'000'000}));
  EXPECT_TRUE(fails_with([&] { unfray::indices(Exec{}, pairs); }, {"unfray::indices", "memory"}));
  EXPECT_TRUE(
      fails_with([&] { unfray::transform(Exec{}, pairs, Array<float>(), Total{}); }, {"unfray::transform", "memory"}));
  EXPECT_TRUE(fails_with([] { unfray::combinations<2>(Exec{}, unfray::regular_lists(INT64_MAX, 0)); }, {"memory"}));
  auto const endless = unfray::combinations<2>(Exec{}, lists_of({0, std::int64_t{1} << 32}));
  EXPECT_TRUE(fails_with([&] { unfray::sum(Exec{}, endless, Array<float>(), Total{}); }, {"unfray::sum", "too many"}));
}

TEST(Errors, SlicesMustLieWithinTheSet) {
  auto const pairs = unfray::combinations<2>(Exec{}, lists_of({0, 4}));
  for (auto const& range : {std::pair(-1, 2), std::pair(3, 2), std::pair(0, 7)}) {
    EXPECT_TRUE(fails_with([&] { pairs.slice(range.first, range.second); }, {"slice", "6 tuples"}));
  }
}

TEST(Errors, ElementsMustReachAsFarAsTheirLists) {
  auto const pairs = unfray::combinations<2>(Exec{}, lists_of({0, 3, 4}));
  auto const elements = upload<float>({1, 2, 3});
  auto const out = upload<float>({9, 9, 9});
  EXPECT_TRUE(fails_with([&] { unfray::transform_into(Exec{}, out, pairs, elements, Total{}); },
                         {"unfray::transform_into", "position 4", "3 entries"}));
  EXPECT_TRUE(fails_with([&] { unfray::sum_into(Exec{}, out, pairs, elements, Total{}); }, {"position 4"}));
  EXPECT_EQ(download(out), std::vector<float>(3, 9));
  EXPECT_TRUE(fails_with([&] { unfray::argmin(Exec{}, pairs, elements, Total{}); }, {"unfray::argmin", "position 4"}));
  EXPECT_TRUE(fails_with([&] { unfray::select(Exec{}, pairs, elements, TotalBelow{1}); }, {"position 4"}));
  EXPECT_TRUE(fails_with([&] { unfray::for_each(Exec{}, pairs, elements, AddTo{}); }, {"position 4"}));

  auto const across = unfray::cartesian(Exec{}, lists_of({0, 3}), lists_of({0, 1}));
  auto const one = upload<float>({10});
  EXPECT_EQ(download(unfray::transform(Exec{}, across, unfray::per_slot(elements, one), Total{})),
            (std::vector<float>{11, 12, 13}));
  EXPECT_TRUE(fails_with([&] { unfray::transform(Exec{}, across, unfray::per_slot(one, elements), Total{}); },
                         {"position 3", "1 entries"}));
}

TEST(Errors, OutputsTooShortOrNarrowAreLeftUntouched) {
  auto const triples = unfray::combinations<3>(Exec{}, lists_of({126, 130}));
  Kokkos::View<std::int8_t* [3], Kokkos::LayoutRight> const bytes("bytes", 4);
  EXPECT_TRUE(fails_with([&] { unfray::positions(Exec{}, triples, bytes); },
                         {"unfray::positions", "too narrow", "129", "127"}));
  EXPECT_TRUE(fails_with(
      [&] { unfray::indices(Exec{}, unfray::combinations<3>(Exec{}, lists_of({0, 129})).slice(125, 127), bytes); },
      {"too narrow", "128"}));
  EXPECT_EQ(download(bytes), std::vector<std::int8_t>(12));
  unfray::positions(Exec{}, unfray::combinations<3>(Exec{}, lists_of({124, 128, 128})), bytes);
  EXPECT_EQ(download(bytes).back(), 127);

  using Table = Kokkos::View<std::int64_t**>;
  EXPECT_TRUE(fails_with([&] { unfray::indices(Exec{}, triples, Table("short", 3, 3)); }, {"too short", "4", "3"}));
  EXPECT_TRUE(fails_with([&] { unfray::indices(Exec{}, triples, Table("thin", 4, 2)); }, {"too narrow", "3 slots"}));

  auto const pairs = unfray::combinations<2>(Exec{}, lists_of({0, 3, 3}));
  auto const elements = upload<float>({1, 2, 3});
  auto const one = upload<float>({9});
  EXPECT_TRUE(fails_with([&] { unfray::transform_into(Exec{}, one, pairs, elements, Total{}); }, {"too short", "3"}));
  EXPECT_TRUE(fails_with([&] { unfray::sum_into(Exec{}, one, pairs, elements, Total{}); }, {"too short", "2"}));
  auto best = unfray::argmin(Exec{}, pairs, elements, Total{});
  best.positions = Table("thin", 2, 1);
  EXPECT_TRUE(fails_with([&] { unfray::argmin_into(Exec{}, best, pairs, elements, Total{}); }, {"out.positions"}));
  best.values = one;
  EXPECT_TRUE(fails_with([&] { unfray::argmin_into(Exec{}, best, pairs, elements, Total{}); }, {"out.values"}));
  EXPECT_EQ(download(one), std::vector<float>{9});
}

TEST(Errors, OutputsMustNotOverwriteTheirInputs) {
  auto const offsets = upload<std::int64_t>({0, 3, 3});
  auto const elements = upload<float>({1, 2, 3});
  auto const pairs = unfray::combinations<2>(Exec{}, unfray::Lists(offsets));
  Array<std::int64_t> const planned(const_cast<std::int64_t*>(pairs.offsets().data()), 3);
  for (Array<std::int64_t> const& out : {offsets, planned}) {
    EXPECT_TRUE(
        fails_with([&] { unfray::count_if_into(Exec{}, out, pairs, elements, TotalBelow{9}); }, {"share memory"}));
  }
  auto kept = unfray::select(Exec{}, pairs, elements, TotalBelow{9});
  auto const again = unfray::combinations<2>(Exec{}, kept.lists());
  EXPECT_TRUE(fails_with([&] { unfray::select_into(Exec{}, kept, again, elements, TotalBelow{9}); }, {"share memory"}));
}

TEST(Errors, AFailedUpdateLeavesASetWithNoLists) {
  auto pairs = unfray::combinations<2>(Exec{}, lists_of({0, 3, 6}));
  EXPECT_TRUE(fails_with([&] { pairs.update(Exec{}, lists_of({0, 7, 5})); }, {"update", "must not decrease"}));
  EXPECT_EQ(download(pairs.offsets()), Integers{0});
  EXPECT_EQ(unfray::sum(Exec{}, pairs, Array<float>(), Total{}).size(), 0U);
}

}  // namespace
}  // namespace oracle
