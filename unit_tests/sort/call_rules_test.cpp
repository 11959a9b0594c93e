#include <atomic>
#include <sort/oracle.hpp>
#include <support/call_log.hpp>
#include <support/failing_allocation.hpp>

namespace sort_tests {
namespace {

struct IsGreater {
  KOKKOS_FUNCTION bool operator()(double a, double b) const { return a > b; }
};

struct Magnitude {
  KOKKOS_FUNCTION double operator()(double key) const { return Kokkos::abs(key); }
};

struct MatrixOfRows {
  struct {
    support::Array<std::int64_t> row_map;
    support::Array<std::int64_t> entries;
  } graph;
  support::Array<double> values;
};

using DoubleLine = unfray::BinOp1D<support::Array<double>>;
using DoubleBins = unfray::BinSort<support::Array<double>, DoubleLine>;
using Sorter = unfray::Sorter<Exec>;

/// Inputs for every call that a Sorter has.
class SortCalls : public testing::Test {
 protected:
  Integers const offsets = mixed_offsets(5, 0);
  std::int64_t const size = offsets.back();
  std::vector<double> const original = make_keys<double>(Shape::bell, size);
  support::Array<double> const keys = upload(original);
  support::Array<std::int64_t> const values = upload(counting(size));
  support::Array<std::int64_t> const more_values = upload(counting(size));
  MatrixOfRows const matrix{{upload(offsets), values}, keys};
  unfray::OffsetLists<> const lists{matrix.graph.row_map};
  unfray::StartStopLists<> const backwards{upload(Integers{100, 0}), upload(Integers{200, 50})};
  support::Array<std::int64_t> const order_within = unfray::argsort(Exec{}, backwards, keys);

  std::vector<std::function<void(Sorter&)>> const calls{
      [this](Sorter& sorter) { sorter.sort(keys); },
      [this](Sorter& sorter) { sorter.sort_by_key(lists, keys, values, more_values); },
      [this](Sorter& sorter) { sorter.sort_by_key(backwards, keys, values); },
      [this](Sorter& sorter) { sorter.argsort(lists, keys, values); },
      [this](Sorter& sorter) { sorter.sort(IsGreater{}, keys); },
      [this](Sorter& sorter) { sorter.sort(Magnitude{}, keys); },
      [this](Sorter& sorter) { sorter.sort_by_key(Magnitude{}, keys, values); },
      [this](Sorter& sorter) { sorter.apply_permutation(more_values, keys, values); },
      [this](Sorter& sorter) { sorter.apply_permutation(backwards, order_within, keys, values); },
      [this](Sorter& sorter) { sorter.sort_rows(matrix); }};

  void restore() const {
    Kokkos::deep_copy(keys, upload(original));
    Kokkos::deep_copy(values, upload(counting(size)));
  }
};

TEST_F(SortCalls, OneShotCallsKeepTheRules) {
  EXPECT_TRUE(support::keeps_call_rules([&](Exec const& exec) {
    unfray::sort(exec, keys);
    unfray::sort_by_key(exec, unfray::descending, keys, values);
    unfray::apply_permutation(exec, unfray::argsort(exec, keys), keys, values);
    unfray::sort_rows(exec, matrix);
    unfray::gather(exec, more_values, keys, 0);
  }));
  EXPECT_TRUE(support::reuses_its_buffers(
      [&](Exec const& exec) { unfray::gather_into(exec, values, more_values, more_values, 0); }));
}

TEST_F(SortCalls, ASorterAllocatesNothingAfterItsFirstRun) {
  for (std::size_t call = 0; call < calls.size(); ++call) {
    restore();
    Sorter sorter(support::other_instance());
    EXPECT_TRUE(support::reuses_its_buffers([&](Exec const&) { calls[call](sorter); })) << call;
  }
}

TEST_F(SortCalls, SortedKeysSizeASorterForAnyOthers) {
  auto const sorted = upload(counting<double>(size));
  Sorter sorter(support::other_instance());
  int run = 0;
  EXPECT_TRUE(support::reuses_its_buffers([&](Exec const&) { sorter.sort(run++ == 0 ? sorted : keys); }));
}

TEST_F(SortCalls, AFailedAllocationLeavesKeysAndValuesAsTheyWere) {
  for (std::size_t call = 0; call < calls.size(); ++call) {
    auto const run = [&] {
      Sorter sorter(Exec{});
      calls[call](sorter);
    };
    auto const are_intact = [&] { return download(keys) == original && download(values) == counting(size); };
    EXPECT_TRUE(support::survives_failed_allocations(run, are_intact, [&] { restore(); })) << call;
  }
}

TEST_F(SortCalls, BinSortKeepsTheRulesAndRebinsWithoutAllocating) {
  DoubleLine const line(1000, 0, 1e-140);
  auto const bin_and_sort = [&](Exec const& exec) {
    DoubleBins bins(exec, keys, line, true);
    bins.create_permute_vector(exec);
    bins.sort(exec, keys);
  };
  EXPECT_TRUE(support::survives_failed_allocations([&] { bin_and_sort(Exec{}); },
                                                   [&] { return download(keys) == original; }, [&] { restore(); }));
  EXPECT_TRUE(support::keeps_call_rules(bin_and_sort));
  DoubleBins bins(support::other_instance(), keys, line);
  int dropped = 0;
  EXPECT_TRUE(support::reuses_its_buffers([&](Exec const& exec) { bins.rebin(exec, keys, dropped++, size, line); }));
}

TEST_F(SortCalls, ExtraMemoryIsOneCopy) {
  auto const expect_within = [&](std::int64_t bytes_for_each_key, support::CallOnInstance const& call) {
    std::int64_t const copy = bytes_for_each_key * size;
    std::int64_t const tables = support::hardware == unfray::detail::Hardware::cpu ? 1 << 16 : 1 << 20;
    EXPECT_LE(support::peak_bytes(call), copy + copy / 20 + tables);
  };
  expect_within(8, [&](Exec const& exec) { unfray::sort(exec, keys); });
  expect_within(8, [&](Exec const& exec) { unfray::sort(exec, IsGreater{}, keys); });
  expect_within(16, [&](Exec const& exec) { unfray::sort_by_key(exec, keys, values); });
  expect_within(24, [&](Exec const& exec) { unfray::sort_by_key(exec, lists, keys, values, more_values); });
  expect_within(24, [&](Exec const& exec) { unfray::argsort(exec, keys, values); });
  expect_within(8, [&](Exec const& exec) { unfray::apply_permutation(exec, values, keys, more_values); });
}

TEST_F(SortCalls, TwoHostThreadsSortAtOnce) {
  // Made beforehand, since making a View uses the default instance.
  std::vector<support::Array<double>> copies(10);
  for (auto& copy : copies) copy = upload(original);
  std::atomic<int> next = 0;
  support::run_on_two_threads([&](Exec const& exec) { unfray::sort(exec, copies.at(next++)); });
  auto const expected = reordered(original, {0, size}, stable_order({0, size}, original));
  for (auto const& copy : copies) EXPECT_TRUE(same_bits(download(copy), expected));
}

TEST_F(SortCalls, HostThreadsThatShareASorterTakeTurns) {
  std::vector<support::Array<double>> copies(10);
  for (auto& copy : copies) copy = upload(original);
  std::atomic<int> next = 0;
  Sorter sorter(support::other_instance());
  support::run_on_two_threads([&](Exec const&) { sorter.sort(copies.at(next++)); });
  auto const expected = reordered(original, {0, size}, stable_order({0, size}, original));
  for (auto const& copy : copies) EXPECT_TRUE(same_bits(download(copy), expected));
}

}  // namespace
}  // namespace sort_tests
