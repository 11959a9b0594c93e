// What memory a call may touch: not its other arguments, not the gaps between its lists, and little stack.
#include <atomic>
#include <sort/oracle.hpp>
#include <support/call_log.hpp>
#include <support/errors.hpp>
#include <support/overlap_table.hpp>
#include <support/small_stack.hpp>

namespace sort_tests {
namespace {

using support::refuses_overlaps;
using support::TrialViews;
using IntegerArray = support::Array<std::int64_t>;

struct IsAbove {
  KOKKOS_FUNCTION bool operator()(std::int64_t a, std::int64_t b) const { return a > b; }
};

struct Negated {
  KOKKOS_FUNCTION std::int64_t operator()(std::int64_t key) const { return -key; }
};

struct SparseRows {
  struct {
    IntegerArray row_map;
    IntegerArray entries;
  } graph;
  IntegerArray values;
};

auto trial_lists(TrialViews& views) {
  auto const starts = views.read("starts", Integers{2, 0});
  return unfray::Lists(starts, views.read("stops", Integers{4, 2}));
}

TEST(SortMemory, NoOutputMayOverlapAnotherArgument) {
  Integers const content{1, 0, 1, 0};
  EXPECT_TRUE(refuses_overlaps("unfray::sort", [&](TrialViews& views) {
    auto const lists = trial_lists(views);
    unfray::sort(Exec{}, lists, views.written("keys", content));
  }));
  EXPECT_TRUE(refuses_overlaps("unfray::sort_by_key", [&](TrialViews& views) {
    auto const lists = trial_lists(views);
    auto const keys = views.written("keys", content);
    auto const first = views.written("first", content);
    unfray::sort_by_key(Exec{}, lists, keys, first, views.written("second", content));
  }));
  EXPECT_TRUE(refuses_overlaps("unfray::argsort", [&](TrialViews& views) {
    auto const lists = trial_lists(views);
    auto const keys = views.read("keys", content);
    unfray::argsort(Exec{}, lists, keys, views.written("out", content));
  }));
  EXPECT_TRUE(refuses_overlaps("unfray::apply_permutation", [&](TrialViews& views) {
    auto const order = views.read("order", Integers{3, 2, 1, 0});
    auto const first = views.written("first", content);
    unfray::apply_permutation(Exec{}, order, first, views.written("second", content));
  }));
  EXPECT_TRUE(refuses_overlaps("unfray::apply_permutation", [&](TrialViews& views) {
    auto const lists = trial_lists(views);
    auto const order = views.read("order", content);
    auto const first = views.written("first", content);
    unfray::apply_permutation(Exec{}, lists, order, first, views.written("second", content));
  }));
  EXPECT_TRUE(refuses_overlaps("unfray::sort_rows", [&](TrialViews& views) {
    unfray::sort_rows(Exec{}, SparseRows{{views.read("row_map", Integers{0, 2, 4}), views.written("entries", content)},
                                         views.written("values", content)});
  }));
  EXPECT_TRUE(refuses_overlaps("unfray::gather_into", [&](TrialViews& views) {
    auto const positions = views.read("positions", content);
    auto const elements = views.read("elements", content);
    unfray::gather_into(Exec{}, views.written("out", content), positions, elements, 0);
  }));
}

TEST(SortMemory, NothingMayOverlapTheTablesOfABinSort) {
  Integers const content{1, 0, 1, 0};
  unfray::BinOp1D<IntegerArray> const line(9, 0, 9);
  unfray::BinSort<IntegerArray, unfray::BinOp1D<IntegerArray>> bins(Exec{}, upload(content), line);
  bins.create_permute_vector(Exec{});
  EXPECT_TRUE(refuses_overlaps("unfray::BinSort::sort", [&](TrialViews& views) {
    views.also_read("permute vector", bins.get_permute_vector().data(), 16);
    views.also_read("offsets", bins.get_bin_offsets().data(), 16);
    views.also_read("counts", bins.get_bin_count().data(), 16);
    views.also_read("lists", bins.lists().offsets().data(), 16);
    bins.sort(Exec{}, views.written<int>("values", {1, 2, 3, 4}));
  }));
  EXPECT_TRUE(refuses_overlaps("unfray::BinSort::sort_into", [&](TrialViews& views) {
    views.also_read("permute vector", bins.get_permute_vector().data(), 16);
    auto const values = views.read("values", content);
    bins.sort_into(Exec{}, views.written("out", content), values);
  }));
  EXPECT_TRUE(support::fails_with([&] { bins.rebin(Exec{}, bins.lists().offsets(), 0, 4, line); }, {"overlap keys"}));
}

TEST(SortMemory, KeysMayNotOverlapThemselves) {
  auto const storage = upload(Integers{2, 1});
  support::Strided<std::int64_t> const repeated(storage.data(), Kokkos::LayoutStride(2, 0));
  EXPECT_TRUE(support::fails_with([&] { unfray::sort(Exec{}, repeated); }, {"must not overlap itself"}));
}

TEST(SortMemory, TwoHostThreadsSortAlternateListsOfOneArray) {
  constexpr std::int64_t length = 50;
  constexpr std::int64_t size = 400 * length;
  Integers offsets;
  Integers starts[2];
  Integers stops[2];
  for (std::int64_t start = 0; start <= size; start += length) offsets.push_back(start);
  for (std::size_t list = 0; list + 1 < offsets.size(); ++list) {
    starts[list % 2].push_back(offsets[list]);
    stops[list % 2].push_back(offsets[list + 1]);
  }
  unfray::StartStopLists<> const lists[] = {{upload(starts[0]), upload(stops[0])},
                                            {upload(starts[1]), upload(stops[1])}};
  auto const original = make_keys<std::int64_t>(Shape::any_bits, size);
  IntegerArray const views[] = {upload(original), upload(original), upload(original)};
  std::atomic<int> threads = 0;
  support::run_on_two_threads([&](Exec const& exec) {
    // Each run reverses its lists, and the other thread must never see that.
    thread_local int const mine = threads++ % 2;
    unfray::sort_by_key(exec, unfray::descending, lists[mine], views[0], views[1], views[2]);
    unfray::sort_by_key(exec, lists[mine], views[0], views[1], views[2]);
  });
  auto const expected = reordered(original, offsets, stable_order(offsets, original));
  for (IntegerArray const& view : views) EXPECT_TRUE(same_bits(download(view), expected));
}

TEST(SortMemory, TimeAndMemoryFollowTheListsAndNotTheGapsBetweenThem) {
  std::int64_t const far = 20'000'000;
  auto const expect_small = [&](auto const& call) { EXPECT_LT(support::peak_bytes(call), 1 << 14); };
  IntegerArray const keys("keys", far + 8);
  IntegerArray const first("first", far + 8);
  support::Array<char> const second("second", far + 8);
  auto const last_list = [&](IntegerArray const& view) { return IntegerArray(view.data() + far, 8); };
  Kokkos::deep_copy(last_list(keys), upload(counting(8)));
  Kokkos::deep_copy(last_list(first), upload(counting(8)));
  unfray::Lists const lists(upload(Integers{far, 0}), upload(Integers{far + 8, 8}));
  expect_small([&](Exec const& exec) { unfray::sort_by_key(exec, unfray::descending, lists, keys, first, second); });
  expect_small([&](Exec const& exec) { unfray::sort_by_key(exec, IsAbove{}, lists, keys, first); });
  expect_small([&](Exec const& exec) { unfray::sort(exec, Negated{}, lists, keys); });
  EXPECT_EQ(download(last_list(first)), (Integers{7, 6, 5, 4, 3, 2, 1, 0}));
  expect_small(
      [&](Exec const& exec) { unfray::apply_permutation(exec, lists, unfray::argsort(exec, lists, keys), first); });
  EXPECT_EQ(download(last_list(first)), counting(8));
}

struct LargeKey {
  std::int64_t id;
  char payload[8184];
};

struct IdOf {
  KOKKOS_FUNCTION std::int64_t operator()(LargeKey const& key) const { return key.id; }
};

struct HigherId {
  KOKKOS_FUNCTION bool operator()(LargeKey const& a, LargeKey const& b) const { return a.id > b.id; }
};

TEST(SortMemory, EveryCallRunsOnASmallStack) {
  auto const three = upload(Integers{3, 1, 2});
  auto const keys = upload(make_keys<std::int64_t>(Shape::every_scale, many));
  auto const few_distinct = upload(make_keys<std::int64_t>(Shape::few_distinct, many));
  auto const values = upload(counting(many));
  unfray::Lists const lists(upload(Integers{0, 5, 500, many}));
  std::vector<LargeKey> structs(100);
  for (int index = 0; index < 100; ++index) structs[index].id = index * 37 % 100;
  auto const large = upload(structs);
  support::on_small_stack([&] {
    unfray::sort(Exec{}, three);
    unfray::sort(Exec{}, few_distinct);
    unfray::apply_permutation(Exec{}, lists, unfray::argsort(Exec{}, lists, keys), values);
    unfray::sort_by_key(Exec{}, lists, keys, values, few_distinct);
    unfray::sort(Exec{}, keys);
    unfray::BinSort<IntegerArray, unfray::BinOp1D<IntegerArray>> bins(Exec{}, keys, 0, 100, {9, 0, 9}, true);
    bins.create_permute_vector(Exec{});
    bins.sort(Exec{}, large);
    unfray::sort(Exec{}, HigherId{}, large);
    unfray::sort(Exec{}, IdOf{}, large);
    unfray::apply_permutation(Exec{}, unfray::argsort(Exec{}, HigherId{}, large), large);
    unfray::gather(Exec{}, three, large, structs[0]);
  });
  EXPECT_EQ(download(three), (Integers{1, 2, 3}));
  EXPECT_TRUE(std::ranges::is_sorted(download(keys)));
  EXPECT_TRUE(std::ranges::is_sorted(download(large), HigherId{}));
}

#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
// No public call leaves its Views, so these enter below the checks. Each View is one row short of its memory.
TEST(SortMemoryDeathTest, BoundsChecksSeeEveryRouteToAView) {
  namespace sorting = unfray::detail::sorting;
  Exec const exec;
  sorting::SortWorkspace<support::Memory> workspace;
  sorting::SortCall<Exec> const call{"test", exec, workspace};
  auto const expect_seen = [&](std::int64_t size, auto const& lists) {
    auto const whole = upload(make_keys<std::int64_t>(Shape::any_bits, size));
    auto const memory = upload(counting(size));
    IntegerArray const cut(memory.data(), size - 1);
    auto const totals = sorting::checked_totals(call, lists, size);
    constexpr char const* seen = "out of bounds|bounds error";
    EXPECT_DEATH(sorting::sort_numbers(call, true, lists, totals, cut), seen);
    EXPECT_DEATH(sorting::sort_numbers(call, false, lists, totals, whole, cut), seen);
    EXPECT_DEATH(sorting::Argsort::write(call, unfray::ascending, lists, totals, cut, whole), seen);
    EXPECT_DEATH(sorting::Argsort::write(call, unfray::ascending, lists, totals, whole, cut), seen);
    EXPECT_DEATH(sorting::Argsort::write(call, IsAbove{}, lists, totals, cut, whole), seen);
    EXPECT_DEATH(sorting::permute(call, {sorting::AnyColumn::of(upload(counting(size))), size}, cut), seen);
  };
  expect_seen(Tuning::tile + 1, sorting::Whole{});
  expect_seen(8, unfray::Lists(upload(Integers{0, 3, 8})));
}
#endif

}  // namespace
}  // namespace sort_tests
