#include <gtest/gtest.h>
#include <algorithm>
#include <cmath>
#include <combinations/oracle.hpp>
#include <limits>
#include <support/call_log.hpp>
#include <support/errors.hpp>
#include <support/failing_allocation.hpp>
#include <support/overlap_table.hpp>

namespace oracle::histograms {
namespace {

using Reals = std::vector<double>;
using support::fails_with;
using unfray::RegularAxis;
using unfray::VariableAxis;
using Histogram = unfray::Histogram<1, support::Memory>;

double from_bits(std::uint64_t bits) {
  std::uint64_t const volatile hidden = bits;  // from -ffast-math
  return Kokkos::bit_cast<double>(std::uint64_t{hidden});
}

double const infinity = from_bits(0x7ffULL << 52);
double const minus_infinity = from_bits(0xfffULL << 52);
double const not_a_number = from_bits(0xfffULL << 51);

template <class Axis>
std::int64_t entry_of(Axis const& axis, double value) {
  auto const numbers = std::views::iota(std::int64_t{0}, axis.size() + 1);
  return std::ranges::partition_point(numbers, [&](std::int64_t edge) { return axis.edge(edge) <= value; }) -
         numbers.begin();
}

struct PlainSums {
  Reals values, variances;

  explicit PlainSums(std::int64_t entries) : values(entries), variances(entries) {}

  void add(std::int64_t entry, double weight) {
    values[entry] += weight;
    variances[entry] += weight * weight;
  }

  void expect_in(auto const& histogram) const {
    EXPECT_EQ(download(histogram.values), values);
    EXPECT_EQ(download(histogram.variances), variances);
  }
};

/// Multiples of 1/4 from -4 to 60, so that sums of them are exact in any order, and many lie on an edge.
std::vector<float> quarters(std::mt19937& random, std::int64_t count) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random() % 257) / 4 - 4;
  return values;
}

struct WeightedTotal {
  KOKKOS_FUNCTION auto operator()(float a, float b) const { return unfray::weighted(a + b, a - b); }
};

struct EndsInList {
  KOKKOS_FUNCTION auto operator()(unfray::Context const& at, float a, float /*b*/, float c) const {
    return Kokkos::pair(a + c, at.list);
  }
};

struct MiddleIsLarge {
  KOKKOS_FUNCTION bool operator()(float /*a*/, float b, float /*c*/) const { return b > 20; }
};

template <class Axis>
void expect_weighted_pairs(Axis const& axis, int longest) {
  std::mt19937 random(longest);
  HostLists const lists = back_to_back(mixed_lengths(random, longest), 3);
  std::vector<float> const x = quarters(random, lists.reach());
  Tuples const all = tuples_of(Kind::combinations, lists, 2);
  PlainSums expected(axis.size() + 2);
  for (std::int64_t tuple = 0; tuple < all.size(); ++tuple) {
    auto const [value, weight] = WeightedTotal{}(x[all.positions[2 * tuple]], x[all.positions[2 * tuple + 1]]);
    expected.add(entry_of(axis, value), weight);
  }
  auto const pairs = unfray::combinations<2>(Exec{}, lists.adjacent());
  expected.expect_in(unfray::histogram(Exec{}, pairs, upload(x), WeightedTotal{}, axis));

  Histogram batches(Exec{}, axis);
  Integers cuts{0, all.size(), 7, 7, all.size() / 3, all.size() - 1};
  std::ranges::sort(cuts);
  for (std::size_t cut = 1; cut < cuts.size(); ++cut) {
    unfray::histogram_into(Exec{}, batches, pairs.slice(cuts[cut - 1], cuts[cut]), upload(x), WeightedTotal{});
  }
  expected.expect_in(batches);
  batches.reset(Exec{});
  PlainSums(axis.size() + 2).expect_in(batches);
}

TEST(Histogram, OfWeightedPairsMatchesAPlainLoopWholeAndInBatches) {
  expect_weighted_pairs(RegularAxis(1, 10, 20), 5);
  expect_weighted_pairs(RegularAxis(10, 0, 100), 400);
  expect_weighted_pairs(RegularAxis(490, -2, 96), 70);
  expect_weighted_pairs(RegularAxis(1'000'000, 0, 100), 30);
  expect_weighted_pairs(VariableAxis({3, 4}), 6);
  expect_weighted_pairs(VariableAxis({-1, 0, 0.25, 7, 30, 31, 64.5, 90}), 200);
}

TEST(Histogram, CountsFilteredTriplesOnTwoAxes) {
  std::mt19937 random(2);
  HostLists const lists = scattered(mixed_lengths(random, 50), random);
  std::vector<float> const x = quarters(random, lists.reach());
  VariableAxis const x_axis(std::vector<int>{0, 10, 20, 50, 100});
  RegularAxis const y_axis(20, 10, 2410);
  Tuples const all = tuples_of(Kind::combinations, lists, 3);
  PlainSums expected(6 * 22);
  for (std::int64_t tuple = 0; tuple < all.size(); ++tuple) {
    auto const at = [&](int slot) { return x[all.positions[3 * tuple + slot]]; };
    if (at(1) <= 20) continue;
    expected.add(entry_of(x_axis, at(0) + at(2)) * 22 + entry_of(y_axis, static_cast<double>(all.lists[tuple])), 1);
  }
  expected.expect_in(unfray::histogram(Exec{}, unfray::combinations<3>(Exec{}, lists.loose()), upload(x), EndsInList{},
                                       x_axis, y_axis, unfray::where(MiddleIsLarge{})));
}

struct IsPositive {
  KOKKOS_FUNCTION bool operator()(float x) const { return x > 0; }
};

TEST(Histogram, OfListsNeedsNoFunctionAndSeesOnlyTheirElements) {
  Lists const lists = lists_of({1, 3, 3, 6});
  auto const x = upload<float>({1, 2, -1, 3, 3, 9, 1});
  auto sums = unfray::histogram(Exec{}, lists, x, RegularAxis(2, 1, 5), unfray::where(IsPositive{}));
  EXPECT_EQ(download(sums.values), (Reals{0, 1, 2, 1}));
  unfray::histogram_into(Exec{}, sums, lists, x, unfray::where(IsPositive{}));
  EXPECT_EQ(download(sums.values), (Reals{0, 2, 4, 2}));
}

TEST(Histogram, OfASelectionSeesOnlyItsTuples) {
  auto const x = upload<float>({1, 5, 6, 2, 9});
  auto const small = unfray::select(Exec{}, unfray::combinations<2>(Exec{}, lists_of({0, 3, 5})), x, TotalBelow{9});
  auto const sums = unfray::histogram(Exec{}, small, x, WeightedTotal{}, RegularAxis(2, 6, 8));
  EXPECT_EQ(download(sums.values), (Reals{0, -4, -5, 0}));
}

TEST(Histogram, OfViewsMatchesAPlainLoop) {
  std::mt19937 random(3);
  RegularAxis const x_axis(25, 0, 50);
  VariableAxis const y_axis(support::upload_strided<float>({0, 1, 8, 27}));
  for (int const count : {0, 1, 127, 128, 129, 20'000}) {
    std::vector<float> const x = quarters(random, count), y = quarters(random, count), w = quarters(random, count);
    std::vector<char> flags(count);
    PlainSums plain(27), of_found(27), both(27 * 5);
    for (int i = 0; i < count; ++i) {
      plain.add(entry_of(x_axis, x[i]), 1);
      both.add(entry_of(x_axis, x[i]) * 5 + entry_of(y_axis, y[i]), w[i]);
      flags[i] = y[i] > 20 ? 1 : 0;
      if (y[i] > 20) of_found.add(entry_of(x_axis, x[i]), 1);
    }
    plain.expect_in(unfray::histogram(Exec{}, support::upload_strided(x), x_axis));
    both.expect_in(
        unfray::histogram(Exec{}, unfray::weighted(Kokkos::pair(upload(x), upload(y)), upload(w)), x_axis, y_axis));
    auto const found = upload(flags);
    unfray::Extremes<float, support::Memory> const best{Array<bool>(reinterpret_cast<bool*>(found.data()), count),
                                                        upload(x)};
    of_found.expect_in(unfray::histogram(Exec{}, best, x_axis));
  }
}

template <class Axis>
Reals counts(Reals const& values, Axis const& axis) {
  return download(unfray::histogram(Exec{}, upload(values), axis).values);
}

TEST(Histogram, KeepsWithinViewsThatHavePadding) {
  unfray::Histogram sums(Exec{}, RegularAxis(1, 0, 1), RegularAxis(1, 0, 1));
  decltype(sums)::Sums const wide("wide", 3, 4);
  Kokkos::deep_copy(wide, 7);
  sums.values = Kokkos::subview(wide, Kokkos::ALL, Kokkos::make_pair(0, 3));
  sums.reset(Exec{});
  unfray::histogram_into(Exec{}, sums, Kokkos::pair(upload<float>({0.5, 2}), upload<float>({0.5, -1})));
  EXPECT_EQ(download(wide), (std::vector<double>{0, 0, 0, 7, 0, 1, 0, 7, 1, 0, 0, 7}));
}

TEST(Histogram, ABinHoldsItsLowerEdge) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 200; ++trial) {
    auto const tenths = [&] { return static_cast<double>(random() % 3000) / 10; };
    double const low = tenths() - 150;
    RegularAxis const axis(1 + random() % 200, low, low + 0.1 + tenths());
    Reals edges, just_below;
    for (std::int64_t edge = 0; edge <= axis.size(); ++edge) edges.push_back(axis.edge(edge));
    for (double const edge : edges) just_below.push_back(edge - 1e-11);
    Reals expected(axis.size() + 2, 1);
    expected.front() = 0;
    ASSERT_EQ(counts(edges, axis), expected);
    ASSERT_EQ(counts(edges, VariableAxis(edges)), expected);
    std::ranges::reverse(expected);
    ASSERT_EQ(counts(just_below, axis), expected);
  }
  EXPECT_EQ(counts({std::nextafter(1.0, 0.0), std::nextafter(4.0, 0.0)}, RegularAxis(3, 1, 4)), (Reals{1, 0, 0, 1, 0}));
}

TEST(Histogram, NanOverflowsAndEqualEndsHoldOneValue) {
  Reals const odd{not_a_number, from_bits(~0ULL), infinity, minus_infinity, 1e308, -1e308, 1};
  EXPECT_EQ(counts(odd, RegularAxis(2, 0, 2)), (Reals{2, 0, 1, 4}));
  EXPECT_EQ(counts(odd, VariableAxis({0, 1, 2})), (Reals{2, 0, 1, 4}));
  EXPECT_EQ(counts(odd, RegularAxis(2, 1, 1)), (Reals{2, 1, 0, 4}));
  EXPECT_EQ(counts({-1e-300, 0, 1e-300}, RegularAxis(2, 0, 0)), (Reals{1, 1, 0, 1}));
}

Histogram with_weights(Exec const& exec, Array<double> const& values, Array<double> const& weights) {
  return unfray::histogram(exec, unfray::weighted(values, weights), RegularAxis(8, 0, 8));
}

TEST(Histogram, WeightedSumsRepeatAndEachBinKeepsItsOwnPrecision) {
  std::mt19937 random(5);
  std::uniform_real_distribution<double> unit(-0.2, 1);
  Reals values(100'000), weights(values.size());
  PlainSums expected(10);
  for (std::size_t i = 0; i < values.size(); ++i) {
    int const bin = static_cast<int>(random() % 8);
    values[i] = bin;
    weights[i] = std::ldexp(unit(random), 100 * (bin - 4) + static_cast<int>(random() % 3));
    expected.add(bin + 1, weights[i]);
  }
  auto const first = with_weights(Exec{}, upload(values), upload(weights));
  PlainSums got(10);
  got.values = download(first.values);
  got.variances = download(first.variances);
  for (int entry = 0; entry < 10; ++entry) {
    EXPECT_NEAR(got.values[entry], expected.values[entry], 1e-13 * expected.values[entry]);
    EXPECT_NEAR(got.variances[entry], expected.variances[entry], 1e-13 * expected.variances[entry]);
  }
  // The other instance has fewer threads, and a stand-in for a GPU shuffles each launch anew.
  got.expect_in(with_weights(support::other_instance(), upload(values), upload(weights)));
}

TEST(Histogram, AWeightThatIsNotFiniteSpoilsOnlyItsBin) {
  auto const values =
      download(with_weights(Exec{}, upload<double>({0, 0, 1, 1, 2, 2, 3, 3}),
                            upload<double>({1, infinity, infinity, minus_infinity, not_a_number, 1, 2, -5}))
                   .values);
  EXPECT_EQ(Kokkos::bit_cast<std::uint64_t>(values[1]), 0x7ffULL << 52);
  EXPECT_TRUE(unfray::detail::is_nan(values[2]) && unfray::detail::is_nan(values[3]));
  EXPECT_EQ(values[4], -3);
}

TEST(Histogram, BadAxesAndSamplesAreErrors) {
  EXPECT_TRUE(fails_with([] { RegularAxis(0, 0, 1); }, {"unfray::RegularAxis", "there are 0"}));
  EXPECT_TRUE(fails_with([] { RegularAxis(1LL << 32, 0, 1); }, {"bins"}));
  EXPECT_TRUE(fails_with([] { RegularAxis(5, 2, 1); }, {"in order", "2 and 1"}));
  EXPECT_TRUE(fails_with([] { RegularAxis(5, not_a_number, 1); }, {"finite"}));
  EXPECT_TRUE(fails_with([] { RegularAxis(5, 0, infinity); }, {"finite"}));
  EXPECT_TRUE(fails_with([] { RegularAxis(5, -1e300, 1e300); }, {"high - low"}));
  EXPECT_TRUE(fails_with([] { VariableAxis({1}); }, {"unfray::VariableAxis", "two edges"}));
  EXPECT_TRUE(fails_with([] { VariableAxis(Array<double>{}); }, {"two edges"}));
  EXPECT_TRUE(fails_with([] { VariableAxis({1, 3, 3}); }, {"must rise", "edge 2 is 3"}));
  EXPECT_TRUE(fails_with([] { VariableAxis({1, not_a_number, 3}); }, {"finite", "edge 1"}));
  RegularAxis const wide(1 << 16, 0, 1);
  EXPECT_TRUE(fails_with([&] { unfray::Histogram(Exec{}, wide, wide); }, {"unfray::Histogram", "together"}));

  auto const three = upload<double>({1, 2, 3});
  EXPECT_TRUE(
      fails_with([&] { with_weights(Exec{}, three, upload<double>({1, 2})); }, {"unfray::histogram", "equally long"}));
  Histogram out;
  EXPECT_TRUE(fails_with([&] { unfray::histogram_into(Exec{}, out, three); }, {"unfray::histogram_into", "axes"}));
  out = Histogram(Exec{}, RegularAxis(2, 0, 1));
  auto const pairs = unfray::combinations<2>(Exec{}, lists_of({0, 4}));
  EXPECT_TRUE(fails_with([&] { unfray::histogram_into(Exec{}, out, pairs, upload<float>({1, 2, 3}), WeightedTotal{}); },
                         {"elements"}));
  PlainSums(4).expect_in(out);
  out.variances = three;
  EXPECT_TRUE(fails_with([&] { unfray::histogram_into(Exec{}, out, upload<double>({1})); }, {"4 entries", "has 3"}));
}

TEST(Histogram, RefusesOverlaps) {
  auto const made_of = [](support::TrialViews& views) {
    Histogram out(Exec{}, RegularAxis(2, 0, 1));
    out.values = views.written<double>("out.values", {0, 0, 0, 0});
    out.variances = views.written<double>("out.variances", {0, 0, 0, 0});
    return out;
  };
  EXPECT_TRUE(support::refuses_overlaps("unfray::histogram_into", [&](support::TrialViews& views) {
    auto const samples = unfray::weighted(views.read<double>("values", {1, 2}), views.read<double>("weights", {1, 2}));
    Histogram out = made_of(views);
    unfray::histogram_into(Exec{}, out, samples);
  }));
  EXPECT_TRUE(support::refuses_overlaps("unfray::histogram_into", [&](support::TrialViews& views) {
    auto const pairs = unfray::combinations<2>(Exec{}, Lists(views.read<std::int64_t>("offsets", {0, 2})));
    auto const elements = views.read<float>("elements", {1, 2});
    Histogram out = made_of(views);
    unfray::histogram_into(Exec{}, out, pairs, elements, WeightedTotal{});
  }));
}

TEST(Histogram, KeepsTheRulesOfEveryCall) {
  auto const pairs = unfray::combinations<2>(support::other_instance(), lists_of({0, 3, 303}));
  auto const x = upload(std::vector<float>(303, 1));
  auto const samples = upload<double>({1, 2, 3});
  VariableAxis const axis({0, 1, 5});
  auto const one_shot = [&](Exec const& exec) { unfray::histogram(exec, pairs, x, WeightedTotal{}, axis); };
  EXPECT_TRUE(support::keeps_call_rules(one_shot));
  EXPECT_TRUE(support::survives_failed_allocations([&] { one_shot(support::other_instance()); }, [] { return true; }));
  EXPECT_LT(support::peak_bytes(one_shot), 8 << 10);
  Histogram out(support::other_instance(), axis);
  EXPECT_TRUE(support::reuses_its_buffers([&](Exec const& exec) {
    out.reset(exec);
    unfray::histogram_into(exec, out, pairs, x, WeightedTotal{});
    unfray::histogram_into(exec, out, samples);
  }));
}

}  // namespace
}  // namespace oracle::histograms
