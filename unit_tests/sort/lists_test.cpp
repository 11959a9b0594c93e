#include <sort/oracle.hpp>
#include <support/errors.hpp>
#include <unfray/config.hpp>

#if UNFRAY_HAS_KOKKOS_KERNELS
#include <KokkosSparse_CrsMatrix.hpp>
#endif

namespace sort_tests {
namespace {

using support::fails_with;

template <class Key>
void expect_lists_sort(Integers const& offsets, Shape shape, unfray::Direction direction) {
  auto keys = make_keys<Key>(shape, offsets.back() + 2);
  unfray::Lists const lists(upload(offsets));
  Integers const order = stable_order(offsets, keys, direction.descends);
  EXPECT_TRUE(same_bits(download(unfray::argsort(Exec{}, direction, lists, upload(keys))), order));

  auto const with_values = upload(keys);
  auto const values = counting(std::ssize(keys));
  auto const moved_values = upload(values);
  unfray::sort_by_key(Exec{}, direction, lists, with_values, moved_values);
  EXPECT_TRUE(same_bits(download(with_values), reordered(keys, offsets, order)));
  EXPECT_TRUE(same_bits(download(moved_values), reordered(values, offsets, order)));

  if constexpr (std::is_integral_v<Key>) {
    auto const alone = upload(keys);
    unfray::sort(Exec{}, direction, lists, alone);
    EXPECT_TRUE(same_bits(download(alone), reordered(keys, offsets, order)));
  }
}

TEST(SortLists, EachListIsSortedOnItsOwn) {
  auto const keys = upload<int>({3, 1, 2, 0});
  unfray::Lists const lists(upload(Integers{0, 2, 2, 4}));
  EXPECT_EQ(download(unfray::argsort(Exec{}, lists, keys)), (Integers{1, 0, 1, 0}));
  unfray::sort(Exec{}, lists, keys);
  EXPECT_EQ(download(keys), (std::vector<int>{1, 3, 0, 2}));
}

TEST(SortLists, LengthsAroundEveryThreshold) {
  for (Shape const shape : {Shape::any_bits, Shape::extremes, Shape::every_scale, Shape::descending}) {
    SCOPED_TRACE(static_cast<int>(shape));
    expect_lists_sort<std::int64_t>(mixed_offsets(1), shape, unfray::ascending);
    expect_lists_sort<float>(mixed_offsets(2), shape, unfray::descending);
  }
  expect_lists_sort<std::int32_t>(mixed_offsets(3), Shape::tight_clusters, unfray::descending);
}

TEST(SortLists, ManyListsThatEachNeedBinning) {
  Integers offsets{0};
  for (int list = 0; list < 12; ++list) offsets.push_back(offsets.back() + Tuning::tile + 1 + list);
  expect_lists_sort<std::int64_t>(offsets, Shape::one_frequent, unfray::ascending);
}

TEST(SortLists, AKeyOutsideTheNarrowRangeOfASampleIsKept) {
  // So many lists that each goes to one team. No sample holds a list's last key.
  Integers offsets{0};
  for (int list = 0; list <= Tuning::chunks(Exec{}.concurrency()); ++list)
    offsets.push_back(offsets.back() + Tuning::tile + 1);
  auto keys = make_keys<std::uint64_t>(Shape::narrow, offsets.back());
  for (std::size_t list = 1; list < offsets.size(); ++list) keys[offsets[list] - 1] += list % 2 == 0 ? -100 : 1000000;
  auto const view = upload(keys);
  unfray::sort(Exec{}, unfray::Lists(upload(offsets)), view);
  EXPECT_TRUE(same_bits(download(view), reordered(keys, offsets, stable_order(offsets, keys))));
}

TEST(SortLists, NoListsAndEmptyLists) {
  for (Integers const& offsets : {Integers{0}, Integers{5, 5, 5}, Integers{0, 1}}) {
    expect_lists_sort<std::int64_t>(offsets, Shape::any_bits, unfray::ascending);
  }
}

TEST(SortLists, ShortListsOfEveryLength) {
  Integers offsets{0};
  for (int list = 0; list < 300; ++list) offsets.push_back(offsets.back() + list % (Tuning::short_list + 1));
  expect_lists_sort<std::int32_t>(offsets, Shape::few_distinct, unfray::ascending);
}

TEST(SortLists, ListsAroundEitherLimitOfShortOnes) {
  // The last list decides the mean length, which sets the limit.
  for (int const last : {0, 100 * Tuning::short_list}) {
    Integers offsets(100, 0);
    for (int length = 0; length <= Tuning::short_list + 2; ++length) offsets.push_back(offsets.back() + length);
    offsets.push_back(offsets.back() + last);
    expect_lists_sort<std::int32_t>(offsets, Shape::any_bits, unfray::ascending);
  }
}

TEST(SortLists, GapsAndAnyOrderLeaveTheRestAlone) {
  auto const keys = upload<int>({9, 8, 7, 6, 5, 4, 3, 2, 1});
  auto const first = upload(counting(9));
  auto const second = upload(counting<float>(9));
  unfray::Lists const lists(upload(Integers{6, 3, 1}), upload(Integers{8, 3, 4}));
  EXPECT_EQ(download(unfray::argsort(Exec{}, lists, keys)), (Integers{1, 0, 2, 1, 0}));
  unfray::sort_by_key(Exec{}, lists, keys, first, second);
  EXPECT_EQ(download(keys), (std::vector<int>{9, 6, 7, 8, 5, 4, 2, 3, 1}));
  EXPECT_EQ(download(first), (Integers{0, 3, 2, 1, 4, 5, 7, 6, 8}));
  EXPECT_EQ(download(second), (std::vector<float>{0, 3, 2, 1, 4, 5, 7, 6, 8}));
}

TEST(SortLists, OverlapIsAnErrorOnlyInPlace) {
  constexpr std::int64_t edge = 2 * Tuning::tile + 64;
  auto const original = make_keys<int>(Shape::descending, edge + 3);
  auto const keys = upload(original);
  unfray::Lists const overlapping(upload(Integers{edge - 1, 1}), upload(Integers{edge + 2, edge}));
  EXPECT_TRUE(fails_with([&] { unfray::sort_by_key(Exec{}, overlapping, keys, upload(original)); },
                         {"unfray::sort_by_key", "must not overlap", std::to_string(edge - 1)}));
  EXPECT_EQ(download(keys), original);
  Integers const order = download(unfray::argsort(Exec{}, overlapping, keys));
  ASSERT_EQ(std::ssize(order), 3 + edge - 1);
  EXPECT_EQ(Integers(order.begin(), order.begin() + 4), (Integers{2, 1, 0, edge - 2}));

  unfray::Lists const touching(upload(Integers{edge, 1}), upload(Integers{edge + 2, edge}));
  unfray::sort_by_key(Exec{}, touching, keys, upload(original));
  EXPECT_EQ(download(keys)[1], original[edge - 1]);
}

TEST(SortLists, ManyListsInNoOrderAreCheckedForOverlap) {
  Integers starts = counting(2 * Tuning::tile);
  std::shuffle(starts.begin(), starts.end(), std::mt19937_64(1));
  Integers stops;
  for (std::int64_t& start : starts) start *= 3;
  for (std::int64_t const start : starts) stops.push_back(start + start % 2 * 3);
  auto const keys = upload(counting<int>(6 * Tuning::tile + 1));
  auto const sort = [&] {
    unfray::sort(Exec{}, unfray::descending, unfray::Lists(upload(starts), upload(stops)), keys);
  };
  sort();
  EXPECT_EQ(download(keys)[3], 5);
  stops[std::ranges::find(starts, 303) - starts.begin()] = 310;
  EXPECT_TRUE(fails_with(sort, {"must not overlap", "position 309"}));
}

TEST(SortLists, TheOrderOfArgsortAppliesWithItsLists) {
  auto const keys = upload<int>({10, 20, 30, 40});
  unfray::Lists const lists(upload(Integers{0, 2, 4}));
  auto const order = unfray::argsort(Exec{}, unfray::descending, lists, keys);
  EXPECT_TRUE(
      fails_with([&] { unfray::apply_permutation(Exec{}, order, keys); }, {"must be a permutation", "lacks 2"}));
  EXPECT_EQ(download(keys), (std::vector<int>{10, 20, 30, 40}));
  unfray::apply_permutation(Exec{}, lists, order, keys);
  EXPECT_EQ(download(keys), (std::vector<int>{20, 10, 40, 30}));
}

TEST(SortLists, APermutationWithinListsAgreesWithASort) {
  Integers const offsets = mixed_offsets(6);
  auto const original = make_keys<float>(Shape::many_distinct, offsets.back() + 2);
  auto const expected = reordered(original, offsets, stable_order(offsets, original));
  auto const expect_agrees = [&](auto const& lists) {
    auto const keys = upload(original);
    auto const column = support::upload_strided(original);
    unfray::apply_permutation(Exec{}, lists, unfray::argsort(Exec{}, lists, keys), keys, column);
    EXPECT_TRUE(same_bits(download(keys), expected));
    EXPECT_TRUE(same_bits(download(column), expected));
  };
  expect_agrees(unfray::Lists(upload(offsets)));
  expect_agrees(unfray::Lists(upload(Integers(offsets.rbegin() + 1, offsets.rend())),
                              upload(Integers(offsets.rbegin(), offsets.rend() - 1))));
}

TEST(SortLists, BadOrdersWithinListsAreRefusedBeforeAnyWrite) {
  auto const values = upload<float>({1, 2, 3, 4, 5});
  auto const apply = [&](Integers const& starts, Integers const& stops, Integers const& order) {
    return
        [=] { unfray::apply_permutation(Exec{}, unfray::Lists(upload(starts), upload(stops)), upload(order), values); };
  };
  EXPECT_TRUE(fails_with(apply({0, 2}, {2, 5}, {1, 0, 4, 3, 2}), {"from 0 to 2 for list 1", "order(2) is 4"}));
  EXPECT_TRUE(fails_with(apply({0, 2}, {2, 5}, {1, 0, 2, 2, 0}), {"a permutation", "lacks 1 for list 1"}));
  EXPECT_TRUE(fails_with(apply({0, 2}, {2, 4}, {0, 0, 1, 1}), {"lacks 1 for list 0"}));
  EXPECT_TRUE(fails_with(apply({0, 2}, {2, 5}, {1, 0, 1, 0}), {"has 4 for 5"}));
  EXPECT_TRUE(fails_with(apply({0, 4}, {2, 6}, {1, 0, 1, 0}), {"within values", "6"}));
  EXPECT_TRUE(fails_with(apply({0, 1}, {2, 3}, {1, 0, 1, 0}), {"must not overlap", "position 1"}));
  EXPECT_EQ(download(values), (std::vector<float>{1, 2, 3, 4, 5}));
}

TEST(SortLists, BadListsAreRefusedBeforeAnyWrite) {
  auto const keys = upload<int>({8, 7, 6, 5, 4, 3, 2, 1});
  auto const sort_with = [&](Integers const& offsets) { unfray::sort(Exec{}, unfray::Lists(upload(offsets)), keys); };
  EXPECT_TRUE(fails_with([&] { sort_with({0, 7, 5}); }, {"unfray::sort", "must not decrease"}));
  EXPECT_TRUE(fails_with([&] { sort_with({-1, 2}); }, {"must not be negative"}));
  EXPECT_TRUE(fails_with([&] { sort_with({0, 4, 9}); }, {"within keys", "9"}));
  auto const offsets = upload(Integers{0, 2, 3});
  EXPECT_TRUE(
      fails_with([&] { unfray::sort(Exec{}, unfray::Lists(offsets), offsets); }, {"keys must not overlap lists"}));
  EXPECT_EQ(download(keys), (std::vector<int>{8, 7, 6, 5, 4, 3, 2, 1}));
}

TEST(SortLists, RowsOfASparseMatrix) {
  auto const row_map = upload<std::size_t>({0, 3, 3, 5});
  auto const columns = upload<int>({2, 0, 2, 1, 0});
  auto const values = upload<double>({1, 2, 3, 4, 5});
#if UNFRAY_HAS_KOKKOS_KERNELS
  KokkosSparse::CrsMatrix<double, int, Exec::device_type, void, std::size_t> const matrix("A", 3, 3, 5, values, row_map,
                                                                                          columns);
#else
  struct {
    struct {
      support::Array<std::size_t const> row_map;
      support::Array<int> entries;
    } graph;
    support::Array<double> values;
  } const matrix{{row_map, columns}, values};
#endif
  unfray::sort_rows(Exec{}, matrix);
  EXPECT_EQ(download(matrix.graph.entries), (std::vector<int>{0, 2, 2, 0, 1}));
  EXPECT_EQ(download(matrix.values), (std::vector<double>{2, 1, 3, 5, 4}));
}

}  // namespace
}  // namespace sort_tests
