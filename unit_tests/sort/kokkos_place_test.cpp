// Programs written for Kokkos's sorts, with only the namespace changed.
#include <sort/oracle.hpp>
#include <support/call_log.hpp>
#include <support/errors.hpp>

namespace sort_tests {
namespace {

using support::fails_with;
using Numbers = support::Array<std::int64_t>;
using NumberLine = unfray::BinOp1D<Numbers>;
using NumberBins = unfray::BinSort<Numbers, NumberLine>;

/// std::sort, which Kokkos calls on a host, lets a comparator forget const.
struct CarelessGreater {
  KOKKOS_FUNCTION bool operator()(std::int64_t& a, std::int64_t& b) { return a > b; }
};

TEST(InKokkossPlace, SortTakesAComparatorOrARangeWithOrWithoutAnInstance) {
  auto const after = [](auto const& call) {
    auto const keys = upload(Integers{9, 4, 2, 3, 0});
    call(keys);
    return download(keys);
  };
  EXPECT_EQ(after([](Numbers keys) { unfray::sort(keys); }), (Integers{0, 2, 3, 4, 9}));
  EXPECT_EQ(after([](Numbers keys) { unfray::sort(keys, CarelessGreater{}); }), (Integers{9, 4, 3, 2, 0}));
  EXPECT_EQ(after([](Numbers keys) { unfray::sort(Exec{}, keys, CarelessGreater{}); }), (Integers{9, 4, 3, 2, 0}));
  EXPECT_EQ(after([](Numbers keys) { unfray::sort(keys, 1, 4); }), (Integers{9, 2, 3, 4, 0}));
  EXPECT_EQ(after([](Numbers keys) { unfray::sort(Exec{}, keys, 2U, keys.size()); }), (Integers{9, 4, 0, 2, 3}));
  EXPECT_EQ(after([](Numbers keys) { unfray::sort(Exec{}, keys, 5, 5); }), (Integers{9, 4, 2, 3, 0}));
  EXPECT_TRUE(fails_with([] { unfray::sort(upload(counting(5)), 2, 6); }, {"unfray::sort", "5 keys", "[2, 6)"}));
  EXPECT_TRUE(fails_with([] { unfray::sort(upload(counting(5)), 3, 2); }, {"[3, 2)"}));
}

TEST(InKokkossPlace, SortByKeyTakesAComparatorLastAndThrowsWhereKokkosAborts) {
  auto const keys = upload(Integers{1, 3, 2});
  auto const values = upload(counting(3));
  unfray::Experimental::sort_by_key(Exec{}, keys, values, CarelessGreater{});
  EXPECT_EQ(download(values), (Integers{1, 2, 0}));
  unfray::Experimental::sort_by_key(Exec{}, keys, values);
  EXPECT_EQ(download(values), (Integers{0, 2, 1}));
  EXPECT_TRUE(fails_with([&] { unfray::sort_by_key(Exec{}, keys, upload(counting(4)), CarelessGreater{}); },
                         {"as long as keys"}));
}

/// It has the members of a pair, and another order.
struct Bond {
  int first;
  int second;

  KOKKOS_FUNCTION bool operator<(Bond const& other) const { return second < other.second; }
};

TEST(InKokkossPlace, KeysThatAreNoNumbersGoByTheirOwnOperator) {
  auto const bonds = upload<Bond>({{0, 7}, {1, 5}, {2, 7}, {3, 6}});
  unfray::sort(bonds);
  EXPECT_TRUE(same_bits(download(bonds), {{1, 5}, {3, 6}, {0, 7}, {2, 7}}));
  unfray::sort(Exec{}, unfray::descending, bonds);
  EXPECT_TRUE(same_bits(download(bonds), {{0, 7}, {2, 7}, {3, 6}, {1, 5}}));
}

TEST(InKokkossPlace, BinSortLeavesTheRowsOutsideItsRangeAlone) {
  auto const sorted = [](Integers const& keys, int begin, int end, Integers const& values) {
    NumberBins bins(upload(keys), begin, end, NumberLine(10, 0, 10), 0);
    bins.create_permute_vector();
    auto const view = upload(values);
    bins.sort(view);
    return download(view);
  };
  Integers const keys{9, 4, 2, 3, 0};
  EXPECT_EQ(sorted({2, 0, 1, 9}, 0, 3, {2, 0, 1, 9}), (Integers{0, 1, 2, 9}));
  EXPECT_EQ(sorted(keys, 1, 4, keys), (Integers{9, 2, 3, 4, 0}));
  EXPECT_EQ(sorted(keys, 2, 2, keys), keys);
  EXPECT_EQ(sorted(keys, 1, 4, {40, 20, 30}), (Integers{20, 30, 40}));
  EXPECT_TRUE(fails_with([&] { sorted(keys, 2, 5, counting(4)); }, {"BinSort::sort", "4 values", "[2, 5)"}));
}

// As in Cabana and ArborX, the bounds come from a reduction, and the tables outlive the BinSort.
TEST(InKokkossPlace, BoundsMayBeThoseOfNoKeysAndTablesOutliveTheirBinSort) {
  auto const keys = upload(Integers{5, 3, 4, 3});
  auto const order_of = [&](int end, std::int64_t min, std::int64_t max) {
    unfray::BinSort<Numbers, NumberLine, Numbers::device_type, unsigned> bins;
    bins = {Exec{}, keys, 0, end, NumberLine(end / 2, min, max), true};
    bins.create_permute_vector(Exec{});
    return bins.get_permute_vector();
  };
  using Identity = Kokkos::reduction_identity<std::int64_t>;
  EXPECT_EQ(order_of(0, Identity::min(), Identity::max()).size(), 0);
  EXPECT_EQ(download(order_of(4, 3, 5)), (std::vector<unsigned>{1, 3, 2, 0}));
  using RealIdentity = Kokkos::reduction_identity<float>;
  EXPECT_EQ(unfray::BinOp1D<support::Array<float>>(0, RealIdentity::min(), RealIdentity::max()).max_bins(), 1);
  EXPECT_TRUE(fails_with([] { NumberBins().create_permute_vector(); }, {"at least one bin"}));
}

/// Particles in arrays with spare capacity, as LAMMPS and VPIC keep them, of which [begin, end) are binned by cell.
class SpareCapacity : public testing::Test {
 protected:
  static constexpr int begin = 2;
  static constexpr int end = Tuning::items_per_tile + 70;
  static constexpr int capacity = end + 9;
  Integers cells = counting(capacity);
  Integers source_rows = counting(capacity);
  NumberBins bins;

  SpareCapacity() {
    for (std::int64_t& cell : cells) cell = cell * cell % 97;
    std::stable_sort(&source_rows[begin], &source_rows[end], [&](auto a, auto b) { return cells[a] < cells[b]; });
    bins.rebin(Exec{}, upload(cells), begin, end, NumberLine(97, 0, 97));
  }

  /// The storage of a table of three columns, in which each entry tells where it was at first.
  Integers table(bool is_by_column, bool is_sorted) const {
    Integers entries(3 * capacity);
    for (int row = 0; row < capacity; ++row) {
      for (int column = 0; column < 3; ++column) {
        entries[is_by_column ? column * capacity + row : 3 * row + column] =
            3 * (is_sorted ? source_rows[row] : row) + column;
      }
    }
    return entries;
  }

  using ByRow = Kokkos::View<std::int64_t* [3], Kokkos::LayoutRight, support::Memory>;
  using ByColumn = Kokkos::View<std::int64_t**, Kokkos::LayoutLeft, support::Memory>;
};

TEST_F(SpareCapacity, TablesAreSortedWholeOrColumnByColumn) {
  auto const rows = upload(table(false, false));
  bins.sort(Exec{}, ByRow(rows.data(), capacity));
  EXPECT_EQ(download(rows), table(false, true));

  auto const columns = upload(table(true, false));
  ByColumn const view(columns.data(), capacity, 3);
  bins.sort(Kokkos::subview(view, Kokkos::ALL, 0));
  bins.sort(Kokkos::subview(view, Kokkos::ALL, Kokkos::pair(1, 3)));
  EXPECT_EQ(download(columns), table(true, true));
}

TEST_F(SpareCapacity, SortIntoWritesTheBinnedRowsOfAnotherViewWithoutAllocating) {
  auto const rows = upload(table(false, false));
  ByRow::const_type const values(rows.data(), capacity);
  auto const out = upload(table(false, false));
  EXPECT_TRUE(
      support::reuses_its_buffers([&](Exec const& exec) { bins.sort_into(exec, ByRow(out.data(), end), values); }));
  EXPECT_EQ(download(out), table(false, true));

  auto const columns = upload(table(true, false));
  bins.sort_into(Exec{}, ByColumn(columns.data(), capacity, 3), values);
  EXPECT_EQ(download(columns), table(true, true));
  EXPECT_EQ(download(rows), table(false, false));

  EXPECT_TRUE(fails_with([&] { bins.sort_into(Exec{}, ByRow(out.data(), end - 1), values); }, {"rows of out"}));
  EXPECT_TRUE(fails_with([&] { bins.sort_into(Exec{}, ByColumn(out.data(), end, 2), values); }, {"2 entries for 3"}));
}

}  // namespace
}  // namespace sort_tests
