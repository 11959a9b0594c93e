#include <lists/nested.hpp>
#include <support/call_log.hpp>
#include <support/errors.hpp>
#include <support/failing_allocation.hpp>
#include <support/overlap_table.hpp>

namespace {

using namespace support;

template <class Counts>
Integers offsets_from(Counts const& counts) {
  return download(unfray::lists_from_counts(Exec{}, counts).offsets());
}

TEST(Lists, ShareTheirViews) {
  auto const offsets = upload<unsigned>({3, 5, 8});
  unfray::Lists const lists(offsets);
  EXPECT_EQ(lists.size(), 2);
  EXPECT_EQ(lists.offsets().data(), offsets.data());
  EXPECT_EQ(unfray::Lists(upload<int>({})).size(), 0);
  EXPECT_EQ(unfray::Lists(upload<int>({4})).size(), 0);
}

TEST(Lists, RefuseImpossibleShapes) {
  EXPECT_TRUE(fails_with([] { unfray::Lists(upload<int>({0, 1}), upload<int>({1})); }, {"equally long", "2", "1"}));
  EXPECT_TRUE(fails_with([] { unfray::regular_lists(2, -3); }, {"unfray::regular_lists", "negative", "-3"}));
  EXPECT_TRUE(fails_with([] { unfray::regular_lists(1LL << 32, 1LL << 31); }, {"64 bits"}));
  EXPECT_TRUE(fails_with([] { unfray::single_list(-1); }, {"unfray::single_list", "negative"}));
}

TEST(ListsFromCounts, TakesAnyIntegerView) {
  Integers const expected{0, 2, 2, 5};
  EXPECT_EQ(offsets_from(upload<int>({2, 0, 3})), expected);
  EXPECT_EQ(offsets_from(as_const(unmanaged(upload_strided<std::uint64_t>({}, 9)))), Integers{0});
  auto const counts = upload_strided<std::uint64_t>({2, 0, 3}, 9);
  EXPECT_EQ(offsets_from(as_const(unmanaged(counts))), expected);
  EXPECT_EQ(offsets_from(upload<int>({7})), (Integers{0, 7}));
  EXPECT_EQ(offsets_from(upload(std::vector<int>(3000, INT32_MAX))).back(), 3000LL * INT32_MAX);
  EXPECT_EQ(offsets_from(upload<std::int64_t>({INT64_MAX - 1, 0, 1})).back(), INT64_MAX);
}

TEST(ListsFromCounts, RefusesBadCountsBeforeWriting) {
  auto const offsets = upload<std::int64_t>({9, 9, 9});
  auto const fails = [&](auto const& counts, std::initializer_list<std::string_view> phrases) {
    return fails_with([&] { unfray::lists_from_counts_into(Exec{}, offsets, counts); }, phrases);
  };
  EXPECT_TRUE(fails(upload<int>({1, -2}), {"counts must not be negative, but counts(1) is -2"}));
  EXPECT_TRUE(fails(upload_strided<std::uint64_t>({UINT64_MAX}), {"below 2^63", "18446744073709551615"}));
  EXPECT_TRUE(fails(upload<std::int64_t>({INT64_MAX, 1}), {"64 bits"}));
  EXPECT_TRUE(fails_with([] { offsets_from(upload(Integers(4, 1LL << 62))); }, {"64 bits"}));
  EXPECT_TRUE(fails(upload<int>({1, 1, 1}), {"offsets must have at least 4 entries, but has 3"}));
  EXPECT_TRUE(fails(Kokkos::subview(offsets, std::pair(1, 3)), {"overlap"}));
  EXPECT_EQ(download(offsets), (Integers{9, 9, 9}));
}

TEST(Take, RepeatsReordersAndLeavesMissingListsEmpty) {
  unfray::Lists const lists(upload<int>({3, 5, 8}));
  auto const ids = upload_strided<int>({1, -1, 0, 1}, 7);
  EXPECT_EQ(spans_of(unfray::take(Exec{}, lists, as_const(unmanaged(ids)))), (Spans{{5, 8}, {0, 0}, {3, 5}, {5, 8}}));
  EXPECT_EQ(spans_of(unfray::take(Exec{}, unfray::regular_lists(4, 3), upload<int>({2}))), (Spans{{6, 9}}));
  EXPECT_EQ(unfray::take(Exec{}, lists, upload<int>({})).size(), 0);
  EXPECT_EQ(spans_of(unfray::take(Exec{}, unfray::Lists(upload<int>({})), upload<int>({-1}))), (Spans{{0, 0}}));
}

TEST(Take, AViewOfBoolIsAMask) {
  unfray::Lists const lists(upload<int>({3, 5, 8, 7, 9}));
  EXPECT_EQ(spans_of(unfray::take(Exec{}, lists, upload_mask({0, 1, 0, 1}))), (Spans{{5, 8}, {7, 9}}));
  EXPECT_EQ(unfray::take(Exec{}, lists, as_const(upload_mask({0, 0, 0, 0}))).size(), 0);
  EXPECT_TRUE(fails_with([&] { unfray::take(Exec{}, lists, upload_mask({1, 0})); }, {"each of the 4 lists", "has 2"}));
  EXPECT_TRUE(fails_with([&] { unfray::take(Exec{}, lists, upload_mask({0, 0, 1, 0})); }, {"offsets(2) is 8"}));

  std::vector<char> flags(5000);
  Spans expected;
  for (int list = 0; list < std::ssize(flags); list += 1 + list % 7) {
    flags[list] = 1;
    expected.emplace_back(2 * list, 2 * list + 2);
  }
  auto const starts = upload(Integers(expected.size()));
  auto const stops = upload(Integers(expected.size()));
  EXPECT_EQ(spans_of(unfray::take_into(Exec{}, starts, stops, unfray::regular_lists(5000, 2), upload_mask(flags))),
            expected);
}

TEST(Lists, BuildersRefuseEveryOverlap) {
  EXPECT_TRUE(refuses_overlaps("unfray::lists_from_counts_into", [](TrialViews& views) {
    auto const counts = views.read<int>("counts", {1, 2});
    unfray::lists_from_counts_into(Exec{}, views.written("offsets", Integers(3)), counts);
  }));
  auto const take_by = [](auto const& choice) {
    return [choice](TrialViews& views) {
      auto const old_starts = views.read<int>("old starts", {0, 1});
      unfray::Lists const lists(old_starts, views.read<int>("old stops", {1, 2}));
      auto const chosen = views.read("choice", choice);
      auto const starts = views.written("starts", Integers(2));
      unfray::take_into(Exec{}, starts, views.written("stops", Integers(2)), lists, chosen);
    };
  };
  EXPECT_TRUE(refuses_overlaps("unfray::take_into", take_by(Integers{1, 0})));
  EXPECT_TRUE(refuses_overlaps("unfray::take_into", take_by(std::vector{false, true})));
}

TEST(Leading, KeepsTheFirstOfEachListOrAllOfAShorterOne) {
  unfray::Lists const lists(upload<int>({3, 4, 4, 9}));
  EXPECT_EQ(spans_of(unfray::leading(Exec{}, lists, 2)), (Spans{{3, 4}, {4, 4}, {4, 6}}));
  EXPECT_EQ(spans_of(unfray::leading(Exec{}, lists, 0)), (Spans{{3, 3}, {4, 4}, {4, 4}}));
  EXPECT_EQ(spans_of(unfray::leading(Exec{}, lists, INT64_MAX)), (Spans{{3, 4}, {4, 4}, {4, 9}}));
  EXPECT_EQ(unfray::leading(Exec{}, unfray::Lists(upload<int>({})), 1).size(), 0);
  EXPECT_TRUE(keeps_call_rules([&](Exec const& exec) { unfray::leading(exec, lists, 1); }));

  auto const starts = upload(Integers(4, 7));
  auto const stops = upload(Integers(4, 7));
  unfray::Lists const falling(upload<int>({0, 2, 1}));
  EXPECT_TRUE(
      fails_with([&] { unfray::leading_into(Exec{}, starts, stops, lists, -1); }, {"unfray::leading_into", "-1"}));
  EXPECT_TRUE(fails_with([&] { unfray::leading_into(Exec{}, starts, stops, falling, 1); }, {"must not decrease"}));
  EXPECT_EQ(download(stops), Integers(4, 7));
  EXPECT_TRUE(reuses_its_buffers([&](Exec const& exec) { unfray::leading_into(exec, starts, stops, lists, 1); }));
  EXPECT_EQ(download(stops), (Integers{4, 4, 5, 7}));
  EXPECT_TRUE(refuses_overlaps("unfray::leading_into", [](TrialViews& views) {
    unfray::Lists const old(views.read<int>("offsets", {0, 1, 2}));
    auto const new_starts = views.written("starts", Integers(2));
    unfray::leading_into(Exec{}, new_starts, views.written("stops", Integers(2)), old, 1);
  }));
}

TEST(Take, ChecksOnlyTheListsThatItTakes) {
  auto const starts = upload(Integers(2));
  auto const stops = upload(Integers(2));
  unfray::Lists const lists(upload<int>({0, 7, 5, 6}));
  EXPECT_EQ(spans_of(unfray::take_into(Exec{}, starts, stops, lists, upload<int>({2, 0}))), (Spans{{5, 6}, {0, 7}}));
}

TEST(Take, RefusesAWildIdAmongMany) {
  for (std::int64_t const id : {INT64_MIN, INT64_MAX}) {
    Integers ids(2000);
    ids[1500] = id;
    EXPECT_TRUE(
        fails_with([&] { unfray::take(Exec{}, unfray::Lists(upload<int>({0, 1})), upload(ids)); }, {"ids(1500)"}));
  }
}

TEST(Take, RefusesBadInputBeforeWriting) {
  auto const starts = upload<std::int64_t>({9, 9});
  auto const stops = upload<std::int64_t>({9, 9});
  auto const fails = [&](std::vector<int> const& offsets, auto const& ids, std::string_view phrase) {
    return fails_with([&] { unfray::take_into(Exec{}, starts, stops, unfray::Lists(upload(offsets)), ids); }, {phrase});
  };
  EXPECT_TRUE(fails({0, 1, 2}, upload<int>({0, 2}), "one of the 2 lists, but ids(1) is 2"));
  EXPECT_TRUE(fails({0, 1, 2}, upload<int>({-2}), "ids(0) is -2"));
  EXPECT_TRUE(fails({0, 1, 2}, upload<std::uint64_t>({UINT64_MAX}), "ids(0) is 18446744073709551615"));
  EXPECT_TRUE(
      fails({0, 7, 5}, upload<int>({0, 1}), "offsets must not decrease, but offsets(1) is 7 and offsets(2) is 5"));
  EXPECT_TRUE(fails({-1, 2}, upload<int>({0}), "offsets must not be negative, but offsets(0) is -1"));
  EXPECT_TRUE(fails({0, 1}, upload<int>({0, 0, 0}), "starts must have at least 3 entries"));
  EXPECT_TRUE(fails(std::vector<int>(11), stops, "overlap"));
  EXPECT_EQ(download(starts), (Integers{9, 9}));
  EXPECT_EQ(download(stops), (Integers{9, 9}));
}

TEST(Lists, BuildersKeepTheRulesOfEveryCall) {
  auto const counts = upload<int>({1, 0, 2});
  auto const lists = unfray::lists_from_counts(Exec{}, counts);
  auto const first = upload(Integers(5));
  auto const second = upload(Integers(5));
  EXPECT_TRUE(keeps_call_rules([&](Exec const& exec) { unfray::lists_from_counts(exec, counts); }));
  EXPECT_TRUE(keeps_call_rules([&](Exec const& exec) { unfray::take(exec, lists, counts); }));
  EXPECT_TRUE(reuses_its_buffers([&](Exec const& exec) { unfray::lists_from_counts_into(exec, first, counts); }));
  EXPECT_EQ(download(first), (Integers{0, 1, 1, 3, 0}));
  EXPECT_TRUE(reuses_its_buffers([&](Exec const& exec) { unfray::take_into(exec, first, second, lists, counts); }));
  EXPECT_EQ(download(second), (Integers{1, 1, 3, 0, 0}));
  EXPECT_TRUE(survives_failed_allocations([&] { unfray::lists_from_counts(Exec{}, counts); }));
  EXPECT_TRUE(survives_failed_allocations([&] { unfray::take(Exec{}, lists, counts); }));
}

}  // namespace
