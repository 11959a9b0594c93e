#include <Kokkos_DynamicView.hpp>
#include <Kokkos_Sort.hpp>
#include <array>
#include <sort/oracle.hpp>
#include <support/errors.hpp>
#include <support/gpu_on_host/device_memory.hpp>

namespace sort_tests {
namespace {

template <class Key>
using Line = unfray::BinOp1D<support::Array<Key>>;
template <class Key>
using LineBins = unfray::BinSort<support::Array<Key>, Line<Key>>;
using Points = Kokkos::View<double* [3], Kokkos::LayoutRight, support::Memory>;
using Grid = unfray::BinOp3D<Points>;

template <class View>
Integers as_integers(View const& view) {
  auto const values = download(view);
  return {values.begin(), values.end()};
}

/// The bin of each key, in the keys' order, as the tables have it.
template <class Bins>
Integers bins_of_keys(Bins const& bins) {
  Integers const order = as_integers(bins.get_permute_vector());
  Integers const offsets = as_integers(bins.get_bin_offsets());
  Integers const counts = as_integers(bins.get_bin_count());
  Integers result(order.size(), -1);
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    for (std::int64_t rank = 0; rank < counts[bin]; ++rank) {
      result.at(order.at(offsets[bin] + rank) - bins.range_begin) = static_cast<std::int64_t>(bin);
    }
  }
  return result;
}

template <class Key>
Integers bins_on_line(std::vector<Key> const& keys, int bins, Key min, Key max, std::int64_t clamped = 0) {
  Integers results[2];
  for (bool const within : {false, true}) {
    LineBins<Key> sorter(Exec{}, upload(keys), Line<Key>(bins, min, max), within);
    sorter.create_permute_vector(Exec{});
    EXPECT_EQ(sorter.clamped_count(), clamped);
    EXPECT_EQ(sorter.get_bin_count().extent(0), bins + 1);
    results[within] = bins_of_keys(sorter);
  }
  EXPECT_EQ(results[0], results[1]);
  return results[0];
}

TEST(BinSort, EqualKeysInARangeOfZeroAllGoToBinZero) {
  for (int const size : {0, 1, 3, 56, 112}) {
    EXPECT_EQ(bins_on_line(std::vector<double>(size, 7.5), size / 2, 7.5, 7.5), Integers(size, 0));
  }
}

TEST(BinSort, NumbersItsBinsAsKokkosDoes) {
  EXPECT_EQ(bins_on_line<double>({0, 0.24, 0.25, 0.99, 1}, 4, 0, 1), (Integers{0, 0, 1, 3, 4}));
  EXPECT_EQ(bins_on_line<std::int64_t>({9, 0, 4}, 10, 0, 9), (Integers{9, 0, 4}));
  EXPECT_EQ(bins_on_line<std::int64_t>({-50, 0, 50}, 10, -50, 50), (Integers{0, 5, 10}));
}

// Under bounds checks, Kokkos's BinSort draws a false warning from GCC.
#ifndef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
template <class Bins>
std::array<Integers, 3> tables_of(Bins bins) {
  bins.create_permute_vector();
  return {as_integers(bins.get_permute_vector()), as_integers(bins.get_bin_offsets()),
          as_integers(bins.get_bin_count())};
}

TEST(BinSort, AChangeOfNamespaceChangesNoTable) {
  // Distinct keys within the range, since Kokkos orders ties anyhow and cannot take others.
  std::mt19937_64 random(6);
  std::vector<double> coordinates(3000);
  for (double& coordinate : coordinates) coordinate = std::uniform_real_distribution(-2.0, 5.0)(random);
  auto const keys = upload(coordinates);
  using Keys = support::Array<double>;
  using KokkosLine = Kokkos::BinOp1D<Keys>;
  EXPECT_EQ(tables_of(LineBins<double>(keys, 5, 2900, Line<double>(77, -2, 5), true)),
            tables_of(Kokkos::BinSort<Keys, KokkosLine>(keys, 5, 2900, KokkosLine(77, -2, 5), true)));

  Points const points(keys.data(), 1000);
  int cells[3] = {3, 4, 5};
  double low[3] = {-2, -3, -2.5};
  double high[3] = {5, 6, 7};
  using KokkosGrid = Kokkos::BinOp3D<Points>;
  EXPECT_EQ(tables_of(unfray::BinSort<Points, Grid>(points, Grid(cells, low, high), true)),
            tables_of(Kokkos::BinSort<Points, KokkosGrid>(points, KokkosGrid(cells, low, high), true)));
}
#endif

using DynamicKeys = Kokkos::Experimental::DynamicView<double*, support::Memory>;

template <class To, class From>
struct CopyItem {
  To to;
  From from;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const { to(index) = from(index); }
};

template <class To, class From>
To copied_to(To const& to, From const& from) {
  unfray::detail::for_each_index("copy", Exec{}, from.extent(0), CopyItem<To, From>{to, from});
  return to;
}

TEST(BinSort, TakesDynamicViewsAsKeysAndValues) {
  [[maybe_unused]] support::gpu_on_host::OpenViews const open;
  std::vector<double> keys(500);
  for (std::size_t index = 0; index < keys.size(); ++index) keys[index] = static_cast<double>(index * 37 % 101);
  auto const plain = upload(keys);
  DynamicKeys dynamic("keys", 16, 1024);
  dynamic.resize_serial(keys.size());
  copied_to(dynamic, plain);

  using Op = unfray::BinOp1D<DynamicKeys>;
  unfray::BinSort<DynamicKeys, Op> bins(Exec{}, dynamic, 5, 480, Op(10, 0, 100), true);
  bins.create_permute_vector(Exec{});
  bins.sort(Exec{}, dynamic, 5, 480);
  std::sort(keys.begin() + 5, keys.begin() + 480);
  EXPECT_EQ(download(copied_to(plain, dynamic)), keys);

  bins.sort(dynamic, 20, 495);
  bins.sort(plain, 20, 495);
  EXPECT_TRUE(support::fails_with([&] { bins.sort(dynamic, 0, 500); }, {"500 values for a range of 475"}));
  EXPECT_EQ(download(copied_to(upload(keys), dynamic)), download(plain));

  keys = download(plain);
  unfray::sort(dynamic, 3, 497);
  std::sort(keys.begin() + 3, keys.begin() + 497);
  EXPECT_EQ(download(copied_to(plain, dynamic)), keys);
}

TEST(BinSort, NoRangeIsTooWideOrTooNarrow) {
  constexpr double huge = std::numeric_limits<double>::max();
  EXPECT_EQ(bins_on_line<double>({huge * 0.9, -huge, huge / 8}, 4, -huge, huge), (Integers{3, 0, 2}));
  constexpr double small = std::numeric_limits<double>::min();
  EXPECT_EQ(bins_on_line<double>({small, 0}, 4, 0, small), (Integers{4, 0}));
#ifndef __FAST_MATH__  // which takes denormals for zero
  constexpr double tiny = std::numeric_limits<double>::denorm_min();
  EXPECT_EQ(bins_on_line<double>({tiny, 0}, 4, 0, tiny), (Integers{4, 0}));
#endif
  EXPECT_EQ(bins_on_line<double>({huge, 1}, 4, huge, huge, 1), (Integers{0, 0}));
  EXPECT_EQ(bins_on_line<std::int64_t>({INT64_MAX, INT64_MIN, 5}, 4, INT64_MIN, INT64_MAX), (Integers{4, 0, 2}));
  EXPECT_EQ(bins_on_line<std::int64_t>({INT64_MAX, INT64_MAX - 8, INT64_MAX - 3}, 4, INT64_MAX - 8, INT64_MAX),
            (Integers{4, 0, 2}));
}

TEST(BinSort, ClampsAndCountsKeysOutsideTheRange) {
  EXPECT_EQ(bins_on_line<double>({-1, 0.5, 2}, 4, 0, 1, 2), (Integers{0, 2, 4}));
  EXPECT_EQ(bins_on_line<double>({NAN, -INFINITY, INFINITY, 0.3}, 4, 0, 1, 3), (Integers{4, 0, 4, 1}));
}

TEST(BinSort, SortsWithinTheLastBin) {
  Integers descending = counting(12);
  std::ranges::reverse(descending);
  auto const keys = upload(descending);
  LineBins<std::int64_t> sorter(keys, Line<std::int64_t>(3, -30, 0), true);
  sorter.create_permute_vector();
  sorter.sort(keys);
  EXPECT_EQ(download(keys), counting(12));
  EXPECT_EQ(as_integers(sorter.get_bin_count()), (Integers{0, 0, 0, 12}));
}

TEST(BinSort, ASubRangeLeavesTheRestAlone) {
  auto const keys = upload(Integers{9, 4, 2, 3, 0});
  LineBins<std::int64_t> sorter(Exec{}, keys, 1, 4, Line<std::int64_t>(2, 2, 4));
  sorter.create_permute_vector(Exec{});
  EXPECT_EQ(as_integers(sorter.get_permute_vector()), (Integers{2, 3, 1}));
  EXPECT_EQ(download(sorter.lists().offsets()), (Integers{1, 2, 3, 4}));
  EXPECT_TRUE(support::fails_with([&] { sorter.sort(Exec{}, keys, 0, 5); }, {"5 values for a range of 3"}));
  sorter.sort(Exec{}, keys, 1, 4);
  EXPECT_EQ(download(keys), (Integers{9, 2, 3, 4, 0}));

  auto const elsewhere = support::upload_strided(Integers{7, 7, 40, 20, 30});
  sorter.sort(elsewhere, 2, 5);
  EXPECT_EQ(download(elsewhere), (Integers{7, 7, 20, 30, 40}));
}

TEST(BinSort, TiesKeepTheirOrderRunAfterRun) {
  std::mt19937_64 random(3);
  std::vector<double> keys(3 * Tuning::tile);
  for (double& key : keys) key = static_cast<double>(random() % 5000) / 5000;
  for (int const bins : {4, 32768}) {
    Integers expected_bins;
    for (double const key : keys) expected_bins.push_back(static_cast<std::int64_t>(key * bins));
    LineBins<double> sorter(Exec{}, upload(keys), Line<double>(bins, 0, 1));
    for (bool const within : {false, false, true}) {
      sorter.sort_within_bins = within;
      sorter.create_permute_vector(Exec{});
      Integers const whole{0, std::ssize(keys)};
      EXPECT_TRUE(same_bits(as_integers(sorter.get_permute_vector()),
                            within ? stable_order(whole, keys) : stable_order(whole, expected_bins)));
      EXPECT_TRUE(same_bits(bins_of_keys(sorter), expected_bins));
    }
  }
}

TEST(BinSort, NearlySortedKeysKeepTheirOrderWithinBins) {
  std::mt19937_64 random(8);
  for (int const keys_in_bin : {1, 8, 5000}) {
    Integers keys = counting(many);
    auto const bins = static_cast<int>(many / keys_in_bin);
    for (std::int64_t& key : keys) {
      key = (key / keys_in_bin + static_cast<std::int64_t>(random() % 10 == 0 ? random() % 2000 : 0)) % bins;
    }
    LineBins<std::int64_t> sorter(Exec{}, upload(keys), Line<std::int64_t>(bins, 0, bins));
    sorter.create_permute_vector(Exec{});
    EXPECT_TRUE(same_bits(as_integers(sorter.get_permute_vector()), stable_order({0, many}, keys)));
    EXPECT_TRUE(same_bits(bins_of_keys(sorter), keys));
  }
}

TEST(BinSort, ParticlesInOnePlaneAreBinnedByTheOtherAxesAndDescendWithin) {
  auto const storage =
      upload<double>({0.1, 5, 0.1, 1, 5, 1, 0.2, 5, 0.1, 0.1, 5, 0.7, 0.2, 5, 0.3, 0.6, NAN, 0, -3, 5, 0.9});
  Points const points(storage.data(), 7);
  int cells[3] = {2, 3, 2};
  double const low[3] = {0, 5, 0};
  double const high[3] = {1, 5, 1};
  unfray::BinSort<Points, Grid> sorter(Exec{}, points, Grid(cells, low, high), true);
  sorter.create_permute_vector(Exec{});
  EXPECT_EQ(bins_of_keys(sorter), (Integers{0, 7, 0, 1, 0, 11, 1}));
  EXPECT_EQ(as_integers(sorter.get_permute_vector()), (Integers{4, 2, 0, 3, 6, 1, 5}));
  EXPECT_EQ(sorter.clamped_count(), 2);
  sorter.sort(Exec{}, points);
  EXPECT_EQ(download(points)[2], 0.3);
}

/// Written as Kokkos's own operators are. A key's bin is its value over 1000, and its last digit orders it there.
struct ByThousands {
  int bins;

  KOKKOS_FUNCTION int max_bins() const { return bins; }

  template <class View>
  KOKKOS_FUNCTION int bin(View& keys, int const& index) const {
    return static_cast<int>(keys(index) / 1000);
  }

  template <class View, class Index1, class Index2>
  KOKKOS_FUNCTION bool operator()(View& keys, Index1& first, Index2& second) const {
    return keys(first) % 10 < keys(second) % 10;
  }
};

using UserBins = unfray::BinSort<support::Strided<std::int64_t>, ByThousands, Exec, int>;

TEST(BinSort, AUsersOperatorSortsACrowdedBinStably) {
  std::mt19937_64 random(4);
  Integers keys(4 * Tuning::tile);
  for (std::int64_t& key : keys) key = static_cast<std::int64_t>(random() % (random() % 8 == 0 ? 90000 : 1000));
  UserBins sorter(Exec{}, support::upload_strided(keys), 2, std::ssize(keys), ByThousands{90}, true);
  sorter.create_permute_vector(Exec{});
  Integers expected = stable_order({2, std::ssize(keys)}, [&](std::int64_t a, std::int64_t b) {
    return std::pair(keys[a] / 1000, keys[a] % 10) < std::pair(keys[b] / 1000, keys[b] % 10);
  });
  for (std::int64_t& index : expected) index += 2;
  EXPECT_TRUE(same_bits(as_integers(sorter.get_permute_vector()), expected));
  EXPECT_EQ(sorter.clamped_count(), 0);
}

template <class Bins>
void expect_stray_bins_refused() {
  for (std::int64_t const stray : {-1000, 3000}) {
    auto const keys = support::upload_strided(Integers{2000, stray, 0});
    Bins sorter(Exec{}, keys, ByThousands{3});
    EXPECT_TRUE(support::fails_with([&] { sorter.create_permute_vector(Exec{}); },
                                    {"from 0 to 2", "gives " + std::to_string(stray / 1000) + " for key 1"}));
    EXPECT_TRUE(support::fails_with([&] { sorter.sort(Exec{}, keys); }, {"must be binned first"}));
    EXPECT_EQ(download(keys), (Integers{2000, stray, 0}));
  }
}

TEST(BinSort, ABinOutOfRangeIsAnErrorThatLeavesTheKeys) {
  expect_stray_bins_refused<UserBins>();
  expect_stray_bins_refused<unfray::BinSort<support::Strided<std::int64_t>, ByThousands, Exec, std::uint64_t>>();
}

TEST(BinSort, RebinTakesOtherKeysAndAnotherOperator) {
  LineBins<double> sorter(Exec{}, upload<double>({0.9, 0.1, 0.5}), Line<double>(2, 0, 1));
  sorter.rebin(Exec{}, support::unmanaged(support::as_const(upload<double>({}))), 0, 0, Line<double>(1, 0, 1));
  EXPECT_EQ(download(sorter.lists().offsets()), (Integers{0, 0, 0}));
  sorter.rebin(Exec{}, upload<double>({3.5, 0.5, 9, 1.5}), 0, 4, Line<double>(4, 0, 4));
  sorter.create_permute_vector(Exec{});
  EXPECT_EQ(bins_of_keys(sorter), (Integers{3, 0, 4, 1}));
  EXPECT_EQ(download(sorter.lists().offsets()), (Integers{0, 1, 2, 2, 3, 4}));
  EXPECT_EQ(sorter.clamped_count(), 1);
}

TEST(BinSort, BadArgumentsAreRefused) {
  using support::fails_with;
  EXPECT_TRUE(fails_with([] { Line<double>(4, 1, 0); }, {"unfray::BinOp1D", "in order"}));
  EXPECT_TRUE(fails_with([] { Line<double>(4, 0, INFINITY); }, {"finite"}));
  EXPECT_TRUE(fails_with([] { Line<double>(4, NAN, 1); }, {"finite"}));
  EXPECT_TRUE(fails_with([] { Line<double>(-1, 0, 1); }, {"max_bins", "-1"}));
  std::array<double, 3> const corner{};
  for (std::array<int, 3> const cells : {std::array{2, 0, 2}, {-2, -2, 1}, {2048, 1024, 1024}}) {
    EXPECT_TRUE(fails_with([&] { Grid(cells.data(), corner.data(), corner.data()); }, {"unfray::BinOp3D", "max_bins"}));
  }
  using Table = Kokkos::View<double**, support::Memory>;
  unfray::BinOp3D<Table> const one_cell(std::array{1, 1, 1}.data(), corner.data(), corner.data());
  EXPECT_TRUE(fails_with([&] { unfray::BinSort<Table, unfray::BinOp3D<Table>>(Exec{}, Table("xy", 4, 2), one_cell); },
                         {"3 columns", "have 2"}));
  auto const keys = upload<double>({1, 2});
  Line<double> const line(1, 0, 1);
  EXPECT_TRUE(fails_with([&] { LineBins<double>(Exec{}, keys, 1, 3, line); }, {"within the 2 keys", "[1, 3)"}));
  EXPECT_TRUE(fails_with([&] { LineBins<double>(Exec{}, keys, 2, 1, line); }, {"[2, 1)"}));
  EXPECT_TRUE(fails_with([&] { LineBins<double>(Exec{}, keys, line).lists(); }, {"must be binned first"}));
  support::Array<double> const never_read(keys.data(), std::size_t{1} << 31);
  EXPECT_TRUE(fails_with([&] { LineBins<double>(Exec{}, never_read, line); }, {"below 2^31"}));
  EXPECT_TRUE(
      fails_with([] { UserBins(Exec{}, support::upload_strided(Integers{1}), ByThousands{0}); }, {"at least one bin"}));
}

}  // namespace
}  // namespace sort_tests
