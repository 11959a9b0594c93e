#include <gtest/gtest.h>
#include <combinations/oracle.hpp>
#include <numeric>

namespace oracle {
namespace {

template <class Plan>
void expect_tuples(Plan const& plan, Tuples const& expected) {
  EXPECT_EQ(plan.size(), expected.size());
  EXPECT_EQ(download(plan.offsets()), expected.offsets);
  EXPECT_TRUE(download(unfray::indices(Exec{}, plan)) == expected.indices);
  EXPECT_TRUE(download(unfray::positions(Exec{}, plan)) == expected.positions);
}

template <class Plan>
void expect_tuples_and_slices(Plan const& plan, Tuples const& expected, std::mt19937& random) {
  expect_tuples(plan, expected);
  auto const first = static_cast<std::int64_t>(random() % (expected.size() / 2 + 1));
  auto const last = expected.size() - static_cast<std::int64_t>(random() % (expected.size() / 2 + 1));
  expect_tuples(plan.slice(first, last), expected.slice(first, last));
  std::int64_t const third = (last - first) / 3;
  expect_tuples(plan.slice(first, last).slice(third, 2 * third), expected.slice(first + third, first + 2 * third));
}

TEST(Indices, EverySetMatchesPlainLoopsForEachRunTimeN) {
  std::mt19937 random(1);
  for (int n = 1; n <= 7; ++n) {
    SCOPED_TRACE(n);
    Integers lengths(300);
    for (std::int64_t& length : lengths) length = static_cast<std::int64_t>(random() % (n < 5 ? 7 : 6));
    int const longest[] = {5000, 230, 56, 22, 13, 11, 12};
    lengths[random() % 300] = longest[n - 1];
    HostLists const host = back_to_back(lengths, 3);
    Lists const lists = host.adjacent();
    expect_tuples_and_slices(unfray::combinations(Exec{}, lists, n), tuples_of(Kind::combinations, host, n), random);
    expect_tuples_and_slices(unfray::combinations_with_replacement(Exec{}, lists, n),
                             tuples_of(Kind::with_replacement, host, n), random);
    for (std::int64_t& length : lengths) length = length < 7 ? length : length / 2 + 1;
    HostLists const shorter = back_to_back(lengths);
    expect_tuples_and_slices(unfray::permutations(Exec{}, shorter.adjacent(), n),
                             tuples_of(Kind::permutations, shorter, n), random);
  }
}

TEST(Indices, CartesianTakesEachSlotFromItsOwnLists) {
  std::mt19937 random(2);
  HostLists const a = scattered(mixed_lengths(random, 60), random);
  HostLists const b = back_to_back(mixed_lengths(random, 9000), 5);
  HostLists const c = back_to_back(Integers(a.size(), 2));
  expect_tuples_and_slices(unfray::cartesian(Exec{}, a.loose(), b.adjacent()), tuples_of(Kind::cartesian, {a, b}),
                           random);
  expect_tuples_and_slices(unfray::cartesian(Exec{}, a.loose(), unfray::regular_lists(a.size(), 2), b.adjacent()),
                           tuples_of(Kind::cartesian, {a, c, b}), random);
}

TEST(Counts, OfManyShortListsHoldAroundLongerOnes) {
  std::mt19937 random(18);
  Integers lengths(150'000);
  for (std::int64_t& length : lengths) length = static_cast<std::int64_t>(random() % 5);
  std::ranges::copy(Integers{255, 256}, lengths.begin() + 191);
  HostLists const a = back_to_back(lengths, 7);
  std::ranges::reverse(lengths);
  HostLists const b = scattered(lengths, random);
  Integers triples{0};
  Integers products{0};
  for (std::int64_t list = 0; list < a.size(); ++list) {
    triples.push_back(triples.back() + a.length(list) * (a.length(list) - 1) * (a.length(list) - 2) / 6);
    products.push_back(products.back() + a.length(list) * b.length(list));
  }
  EXPECT_TRUE(download(unfray::combinations(Exec{}, a.adjacent(), 3).offsets()) == triples);
  auto const pairs = unfray::cartesian(Exec{}, b.loose(), a.adjacent());
  EXPECT_TRUE(download(pairs.offsets()) == products);
  EXPECT_EQ(unfray::per_element(pairs).size(), a.reach() - 7);
}

TEST(Indices, OfManyShortProductsHoldWhetherOrNotTheirLengthsAreAlike) {
  std::mt19937 random(23);
  HostLists const a = back_to_back(mixed_lengths(random, 9));
  HostLists const b = back_to_back(mixed_lengths(random, 9), 4);
  expect_tuples_and_slices(unfray::cartesian(Exec{}, a.loose(), unfray::regular_lists(a.size(), 3), b.adjacent()),
                           tuples_of(Kind::cartesian, {a, back_to_back(Integers(a.size(), 3)), b}), random);
}

TEST(Indices, LongRunsAreWhole) {
  HostLists const host = back_to_back({2, 2, 0});
  HostLists const tall = back_to_back({4100, 2049, 7});
  expect_tuples(unfray::cartesian(Exec{}, host.loose(), tall.adjacent()), tuples_of(Kind::cartesian, {host, tall}));
}

TEST(Indices, WideTeamWritesTheSameRows) {
  HostLists const host = back_to_back({4, 0, 15, 3});
  expect_tuples(unfray::combinations<3>(Exec{}, host.adjacent()), tuples_of(Kind::combinations, host, 3));
}

template <class View>
Integers widened(View const& view) {
  auto const values = download(view);
  return {values.begin(), values.end()};
}

TEST(Indices, FillAnyIntegerTypeAndLayoutAndNothingBeyond) {
  std::mt19937 random(3);
  HostLists const host = back_to_back(mixed_lengths(random, 60));
  Tuples const expected = tuples_of(Kind::combinations, host, 3);
  auto const triples = unfray::combinations<3>(Exec{}, host.adjacent());
  auto const rows = static_cast<std::size_t>(expected.size());

  Kokkos::View<std::int8_t* [3], Kokkos::LayoutRight> const bytes("bytes", rows + 70);
  unfray::indices(Exec{}, triples, support::unmanaged(bytes));
  Integers padded = expected.indices;
  padded.resize(3 * (rows + 70));
  EXPECT_TRUE(widened(bytes) == padded);

  Kokkos::View<std::uint32_t**, Kokkos::LayoutLeft> const columns("columns", rows + 70, 3);
  unfray::positions(Exec{}, triples, columns);
  std::ranges::copy(expected.positions, padded.begin());
  EXPECT_TRUE(widened(columns) == padded);

  Kokkos::View<std::int64_t** [2]> const cube("cube", rows, 3);
  unfray::indices(Exec{}, triples, Kokkos::subview(cube, Kokkos::ALL, Kokkos::ALL, 1));
  EXPECT_TRUE(download(Kokkos::subview(cube, Kokkos::ALL, Kokkos::ALL, 1)) == expected.indices);
  EXPECT_TRUE(download(Kokkos::subview(cube, Kokkos::ALL, Kokkos::ALL, 0)) == Integers(3 * rows));

  Kokkos::View<std::int64_t**> const wider("wider", rows, 4);
  unfray::indices(Exec{}, triples, wider);
  EXPECT_TRUE(download(Kokkos::subview(wider, Kokkos::ALL, Kokkos::pair(0, 3))) == expected.indices);
  EXPECT_TRUE(download(Kokkos::subview(wider, Kokkos::ALL, 3)) == Integers(rows));
}

template <class Table>
void expect_streamed_triples(int length) {
  std::int64_t const rows = std::int64_t{length} * (length - 1) * (length - 2) / 6;
  Table const table("table", rows + 2, 3);
  unfray::indices(Exec{}, unfray::combinations<3>(Exec{}, lists_of({0, length})),
                  Table(Kokkos::subview(table, Kokkos::pair<std::int64_t, std::int64_t>(1, rows + 1), Kokkos::ALL)));
  auto const host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, table);
  auto const holds = [&, cells = host.data()](std::int64_t row, std::int64_t i, std::int64_t j, std::int64_t k) {
    auto const* const first = cells + row * host.stride(0);
    return std::int64_t{first[0]} == i && std::int64_t{first[host.stride(1)]} == j &&
           std::int64_t{first[2 * host.stride(1)]} == k;
  };
  std::int64_t row = 0;
  bool same = holds(row++, 0, 0, 0);
  for (int i = 0; i < length; ++i) {
    for (int j = i + 1; j < length; ++j) {
      for (int k = j + 1; k < length; ++k) same &= holds(row++, i, j, k);
    }
  }
  EXPECT_TRUE(same && holds(row, 0, 0, 0));
}

TEST(Indices, OutputsTooLargeForTheCacheAreRightAtAnyAlignment) {
  if (support::hardware != unfray::detail::Hardware::cpu) GTEST_SKIP() << "only a CPU bypasses its cache";
  expect_streamed_triples<Kokkos::View<std::int64_t**, Kokkos::LayoutRight>>(240);
  expect_streamed_triples<Kokkos::View<std::uint32_t**, Kokkos::LayoutLeft>>(301);
}

TEST(Indices, KnownSmallCases) {
  EXPECT_EQ(unfray::combinations<2>(Exec{}, unfray::single_list(24)).size(), 276);
  EXPECT_EQ(download(unfray::indices(Exec{}, unfray::permutations<2>(Exec{}, lists_of({0, 3})))),
            (Integers{0, 1, 0, 2, 1, 0, 1, 2, 2, 0, 2, 1}));
  auto const pairs = unfray::combinations<2>(Exec{}, lists_of({3, 5, 8}));
  EXPECT_EQ(download(unfray::indices(Exec{}, pairs)), (Integers{0, 1, 0, 1, 0, 2, 1, 2}));
  EXPECT_EQ(download(unfray::positions(Exec{}, pairs)), (Integers{3, 4, 5, 6, 5, 7, 6, 7}));
  EXPECT_EQ(download(unfray::transform(Exec{}, pairs, upload<float>({9, 9, 9, 1, 2, 10, 20, 40}), Total{})),
            (std::vector<float>{3, 30, 50, 60}));
  EXPECT_EQ(download(pairs.lists().offsets()), (Integers{0, 1, 4}));
}

template <class Plan>
Integers rows_of(Plan const& plan, std::int64_t first, std::int64_t count = 1) {
  return download(unfray::indices(Exec{}, plan.slice(first, first + count)));
}

TEST(Slice, StartsAtAnyRankWithoutWalkingThere) {
  EXPECT_EQ(rows_of(unfray::combinations<2>(Exec{}, lists_of({0, 4098})), 4096, 2), (Integers{0, 4097, 1, 2}));

  std::int64_t const length = std::int64_t{1} << 32;
  auto const pairs = unfray::combinations<2>(Exec{}, lists_of({0, length}));
  ASSERT_EQ(pairs.size(), length / 2 * (length - 1));
  EXPECT_EQ(rows_of(pairs, pairs.size() - 1), (Integers{length - 2, length - 1}));
  for (std::int64_t const head : {std::int64_t{1}, std::int64_t{94'906'267}, length / 2 + 1, length - 2}) {
    auto const left = static_cast<std::uint64_t>(length - head);
    auto const first = pairs.size() - static_cast<std::int64_t>(left * (left - 1) / 2);
    EXPECT_EQ(rows_of(pairs, first - 1, 2), (Integers{head - 1, length - 1, head, head + 1}));
  }

  // The longest lists whose tuples can be counted, and so the greatest indices of each n.
  for (auto const& [n, longest] : {std::pair{3, 3'810'779}, {4, 121'977}, {5, 16'175}}) {
    auto const tuples = unfray::combinations(Exec{}, lists_of({0, longest}), n);
    Integers expected(2 * n);
    std::iota(expected.begin(), expected.begin() + n, longest - n);
    std::iota(expected.begin() + n, expected.end(), longest - n);
    --expected[0];
    EXPECT_EQ(rows_of(tuples, tuples.size() - 2, 2), expected);
  }

  auto const orders = unfray::permutations(Exec{}, lists_of({0, 20}), 20);
  ASSERT_EQ(orders.size(), 2'432'902'008'176'640'000);
  Integers falling(20);
  std::iota(falling.rbegin(), falling.rend(), 0);
  EXPECT_EQ(rows_of(orders, orders.size() - 1), falling);
}

TEST(Counts, AreExactWhereverTheyFit) {
  auto const choose = [](std::int64_t length, int n) { return unfray::combinations(Exec{}, lists_of({0, length}), n); };
  EXPECT_EQ(choose(66, 33).size(), 7'219'428'434'016'265'740);
  EXPECT_EQ(choose(100, 17).size(), 6'650'134'872'937'201'800);
  EXPECT_EQ(choose(3'810'779, 3).size(), 9'223'371'416'043'870'029);
  EXPECT_EQ(choose(INT64_MAX, 1).size(), INT64_MAX);
  EXPECT_EQ(unfray::combinations_with_replacement(Exec{}, lists_of({0, 2}), 128).size(), 129);

  // Each of these tuples leaves out two of 130, the last two first.
  auto const nearly_all = choose(130, 128);
  ASSERT_EQ(nearly_all.size(), 8385);
  Integers expected(256);
  std::iota(expected.begin(), expected.begin() + 128, 1);
  std::iota(expected.begin() + 128, expected.end(), 2);
  std::iota(expected.begin() + 1, expected.begin() + 128, 3);
  EXPECT_EQ(rows_of(nearly_all, 8383, 2), expected);
}

TEST(Lists, OffsetsMayBeNarrowStridedOrUnmanaged) {
  auto const offsets = support::upload_strided<std::uint32_t>({1, 3, 3, 6}, 77);
  auto const pairs = unfray::combinations<2>(Exec{}, unfray::Lists(support::unmanaged(support::as_const(offsets))));
  EXPECT_EQ(download(unfray::positions(Exec{}, pairs)), (Integers{1, 2, 3, 4, 3, 5, 4, 5}));
  auto const elements = support::upload_strided<float>({0, 1, 2, 10, 20, 40}, -1);
  auto const out = support::upload_strided<double>({0, 0, 0, 0, 7});
  unfray::transform_into(Exec{}, out, pairs, support::unmanaged(support::as_const(elements)), Total{});
  EXPECT_EQ(download(out), (std::vector<double>{3, 30, 50, 60, 7}));
}

TEST(Update, PlansOtherListsAndLeavesCopiesAlone) {
  HostLists const first = back_to_back({3, 4, 2});
  HostLists const second = back_to_back({5, 0});
  HostLists const third = back_to_back({2, 2, 2, 6, 1});
  auto pairs = unfray::combinations<2>(Exec{}, first.adjacent());
  auto part = pairs.slice(2, 5);
  pairs.update(Exec{}, second.adjacent());
  expect_tuples(pairs, tuples_of(Kind::combinations, second, 2));
  expect_tuples(part, tuples_of(Kind::combinations, first, 2).slice(2, 5));
  part.update(Exec{}, third.adjacent());
  expect_tuples(part, tuples_of(Kind::combinations, third, 2));
  part.update(Exec{}, part.lists());
  expect_tuples(part, tuples_of(Kind::combinations, back_to_back({1, 1, 1, 15, 0}), 2));
}

}  // namespace
}  // namespace oracle
