#include <numeric>
#include <sort/oracle.hpp>
#include <support/errors.hpp>

namespace sort_tests {
namespace {

/// Row-major content with its rows in `order`.
template <class T>
std::vector<T> rows_in_order(std::vector<T> const& content, Integers const& order) {
  std::size_t const width = content.size() / order.size();
  std::vector<T> result;
  for (std::int64_t const row : order) {
    for (std::size_t column = 0; column < width; ++column) result.push_back(content[row * width + column]);
  }
  return result;
}

TEST(SortValues, AValueOfEachWidthRidesAlong) {
  auto const keys = make_keys<std::int32_t>(Shape::many_distinct, 2 * Tuning::tile);
  Integers const order = stable_order({0, std::ssize(keys)}, keys);
  auto const expect_moved = [&]<class T>(std::vector<T> const& values) {
    auto const view = support::upload_strided(values);
    unfray::sort_by_key(Exec{}, support::upload_strided(keys), view);
    EXPECT_TRUE(same_bits(download(view), rows_in_order(values, order))) << sizeof(T);
  };
  expect_moved(counting<std::int8_t>(std::ssize(keys)));
  expect_moved(counting<std::int16_t>(std::ssize(keys)));
  expect_moved(counting<float>(std::ssize(keys)));
}

TEST(SortValues, ViewsOfAnyRankAndLayoutFollowTheirKeys) {
  constexpr int size = Tuning::tile + 9;
  auto const keys = make_keys<float>(Shape::many_distinct, size);
  Integers const order = stable_order({0, size}, keys);
  std::vector<support::Array<float>> storage;
  auto const fresh = [&](int width) { return storage.emplace_back(upload(counting<float>(width * size))).data(); };

  Kokkos::View<float* [3], Kokkos::LayoutRight, support::Memory> const right(fresh(3), size);
  Kokkos::View<float***, Kokkos::LayoutLeft, support::Memory> const left(fresh(6), size, 2, 3);
  Kokkos::View<float****, Kokkos::LayoutStride, support::Memory> const holes(
      fresh(48), Kokkos::LayoutStride(size, 48, 2, 24, 3, 7, 2, 2));
  Kokkos::View<float**, support::Memory> const no_columns(fresh(1), size, 0);
  support::Array<Kokkos::complex<float>> const complex(reinterpret_cast<Kokkos::complex<float>*>(fresh(2)), size);
  auto const before = std::tuple(download(right), download(left), download(holes), download(complex));
  float const in_a_hole = download(storage[2])[1];

  unfray::sort_by_key(Exec{}, upload(keys), right, left, holes, no_columns, complex);
  EXPECT_TRUE(same_bits(download(right), rows_in_order(std::get<0>(before), order)));
  EXPECT_TRUE(same_bits(download(left), rows_in_order(std::get<1>(before), order)));
  EXPECT_TRUE(same_bits(download(holes), rows_in_order(std::get<2>(before), order)));
  EXPECT_TRUE(same_bits(download(complex), rows_in_order(std::get<3>(before), order)));
  EXPECT_EQ(download(storage[2])[1], in_a_hole);
}

TEST(SortValues, ColumnsOfOneMatrixMayBeKeysAndValues) {
  auto const storage = upload<int>({3, 30, 1, 10, 2, 20});
  Kokkos::View<int* [2], Kokkos::LayoutRight, support::Memory> const matrix(storage.data(), 3);
  auto const keys = Kokkos::subview(matrix, Kokkos::ALL, 0);
  auto const values = Kokkos::subview(matrix, Kokkos::ALL, 1);
  unfray::sort_by_key(Exec{}, keys, values);
  EXPECT_EQ(download(storage), (std::vector<int>{1, 10, 2, 20, 3, 30}));
  EXPECT_TRUE(support::fails_with([&] { unfray::sort_by_key(Exec{}, values, matrix); }, {"must not overlap keys"}));
}

TEST(SortValues, BadValuesAreRefusedBeforeAnyWrite) {
  auto const keys = upload<int>({3, 2, 1});
  auto const values = upload<int>({4, 5, 6});
  EXPECT_TRUE(support::fails_with([&] { unfray::sort_by_key(Exec{}, keys, values, upload<int>({1, 2})); },
                                  {"unfray::sort_by_key", "View 1", "2 rows", "keys has 3"}));
  EXPECT_TRUE(support::fails_with([&] { unfray::sort_by_key(Exec{}, keys, keys); }, {"must not overlap keys"}));
  EXPECT_TRUE(support::fails_with([&] { unfray::sort_by_key(Exec{}, keys, values, values); },
                                  {"View 1 of values must not overlap View 0"}));
  EXPECT_EQ(download(keys), (std::vector<int>{3, 2, 1}));
  EXPECT_EQ(download(values), (std::vector<int>{4, 5, 6}));
}

TEST(Argsort, WritesIntoAnyIntegerTypeThatFits) {
  auto const keys = make_keys<int>(Shape::any_bits, 128);
  Integers const order = stable_order({0, 128}, keys);
  auto const out = upload(std::vector<std::int8_t>(128));
  unfray::argsort(Exec{}, upload(keys), out);
  EXPECT_TRUE(std::ranges::equal(download(out), order));

  auto const more = upload(counting<int>(129));
  EXPECT_TRUE(support::fails_with([&] { unfray::argsort(Exec{}, more, out); }, {"unfray::argsort", "128 for 129"}));
  EXPECT_TRUE(support::fails_with([&] { unfray::argsort(Exec{}, more, upload(std::vector<std::int8_t>(129))); },
                                  {"must hold index 128", "127"}));
  EXPECT_TRUE(support::fails_with([&] { unfray::argsort(Exec{}, more, more); }, {"must not overlap"}));
}

TEST(ApplyPermutation, NewIsOldAtOrder) {
  auto const order = support::as_const(support::upload_strided<std::int16_t>({2, 0, 1}));
  auto const first = upload<double>({10, 11, 12});
  auto const second = support::upload_strided<char>({'a', 'b', 'c'});
  unfray::apply_permutation(Exec{}, order, support::unmanaged(first), second);
  EXPECT_EQ(download(first), (std::vector<double>{12, 10, 11}));
  EXPECT_EQ(download(second), (std::vector<char>{'c', 'a', 'b'}));

  auto const single = upload<double>({5});
  unfray::apply_permutation(Exec{}, upload(Integers{0}), single);
  unfray::apply_permutation(Exec{}, upload(Integers{}), upload<double>({}));
  EXPECT_EQ(download(single), std::vector<double>{5});
}

TEST(ApplyPermutation, LargeViewsMayStartAndEndWithinACacheLine) {
  std::vector<double> content(3 * Tuning::items_per_tile + 13);
  std::iota(content.begin(), content.end(), 0.0);
  Integers order = counting(std::ssize(content) - 4);
  std::ranges::reverse(order);
  auto const values = upload(content);
  unfray::apply_permutation(Exec{}, upload(order), support::Array<double>(values.data() + 3, order.size()));
  std::reverse(content.begin() + 3, content.end() - 1);
  EXPECT_TRUE(same_bits(download(values), content));
}

TEST(ApplyPermutation, BadOrdersAreRefusedBeforeAnyWrite) {
  auto const values = upload<double>({1, 2, 3});
  auto const apply = [&](Integers const& order) { unfray::apply_permutation(Exec{}, upload(order), values); };
  EXPECT_TRUE(support::fails_with([&] { apply({1, 0, 3}); }, {"unfray::apply_permutation", "order(2) is 3"}));
  EXPECT_TRUE(support::fails_with([&] { apply({1, -1, 0}); }, {"order(1) is -1"}));
  EXPECT_TRUE(support::fails_with([&] { apply({1, 0}); }, {"as long as order"}));
  EXPECT_EQ(download(values), (std::vector<double>{1, 2, 3}));
}

TEST(ApplyPermutation, OnlyPermutationsPass) {
  auto const values = upload<double>({1, 2, 3, 4});
  for (int digits = 0; digits < 256; ++digits) {
    Integers const order{digits & 3, digits >> 2 & 3, digits >> 4 & 3, digits >> 6};
    bool const is_refused = support::fails_with([&] { unfray::apply_permutation(Exec{}, upload(order), values); },
                                                {"must be a permutation"});
    EXPECT_NE(is_refused, std::ranges::is_permutation(order, counting(4))) << digits;
  }
  // These repeats keep the sum of the indices, and the sum of their squares.
  Integers order = counting(many);
  for (auto const& [from, to] : {std::pair{1, 2}, {5, 3}, {6, 7}}) order[9000 + from] = 9000 + to;
  EXPECT_TRUE(
      support::fails_with([&] { unfray::apply_permutation(Exec{}, upload(order), upload(order)); }, {"lacks 9001"}));
}

TEST(Gather, PositionsMayRepeatAndMinusOneGivesTheFallback) {
  auto const elements = support::as_const(support::upload_strided<float>({10, 11, 12}));
  auto const positions = upload<std::int8_t>({2, -1, 2, 0, 0});
  EXPECT_EQ(download(unfray::gather(Exec{}, positions, elements, -7)), (std::vector<float>{12, -7, 12, 10, 10}));
  EXPECT_EQ(download(unfray::gather(Exec{}, upload<int>({-1}), upload<float>({}), 3)), std::vector<float>{3});
  EXPECT_EQ(unfray::gather(Exec{}, upload<int>({}), elements, 0).extent(0), 0);
  auto const out = upload(std::vector<float>(6, 1));
  unfray::gather_into(Exec{}, out, positions, elements, 0);
  EXPECT_EQ(download(out), (std::vector<float>{12, 0, 12, 10, 10, 1}));
}

TEST(Gather, OtherPositionsAreRefusedBeforeAnyWrite) {
  auto const out = upload<float>({1, 2});
  auto const gather = [&]<class T>(std::vector<T> const& positions) {
    return [=] { unfray::gather_into(Exec{}, out, upload(positions), upload<float>({10, 11, 12}), 0); };
  };
  EXPECT_TRUE(support::fails_with(gather(Integers{0, 3}), {"unfray::gather_into", "3 elements", "positions(1) is 3"}));
  EXPECT_TRUE(support::fails_with(gather(Integers{-2, 0}), {"positions(0) is -2"}));
  EXPECT_TRUE(support::fails_with(gather(std::vector<std::uint64_t>{0, UINT64_MAX}), {"positions(1)"}));
  EXPECT_TRUE(support::fails_with(gather(Integers{0, 1, 2}), {"has 2 for 3"}));
  EXPECT_EQ(download(out), (std::vector<float>{1, 2}));
}

}  // namespace
}  // namespace sort_tests
