#include <gtest/gtest.h>
#include <algorithm>
#include <climits>
#include <combinations/oracle.hpp>
#include <numeric>
#include <set>
#include <support/call_log.hpp>
#include <support/errors.hpp>
#include <support/failing_allocation.hpp>
#include <support/overlap_table.hpp>

// smallest, largest and match.
namespace oracle::choosing {
namespace {

using support::fails_with;
using Floats = std::vector<float>;
using Ranked = unfray::RankedTuples<float, support::Memory>;
using Matches = unfray::BestTuples<float, support::Memory>;

constexpr std::uint32_t infinity_bits = 0x7f800000;

/// Whole numbers below `limit`, so that many scores tie, and a few NaN.
Floats draw(std::mt19937& random, std::int64_t count, int limit) {
  Floats values(count);
  for (float& value : values) {
    value = Kokkos::bit_cast<float>(
        random() % 40 == 0 ? 0x7fc00000 : Kokkos::bit_cast<std::uint32_t>(static_cast<float>(random() % limit)));
  }
  return values;
}

std::vector<std::uint32_t> bits_of(Floats const& values) {
  std::vector<std::uint32_t> bits;
  for (float const value : values) bits.push_back(Kokkos::bit_cast<std::uint32_t>(value));
  return bits;
}

struct Distance {
  KOKKOS_FUNCTION float operator()(float a, float b) const { return Kokkos::abs(a - b); }
};

/// Drops one tuple in `period`, by all that a Context knows.
struct Irregular {
  int period;

  KOKKOS_FUNCTION bool operator()(unfray::Context const& at, float /*a*/, float /*b*/) const {
    return passes(at.tuple + 2 * at.list + 3 * at.index(0) + at.position(1));
  }

  KOKKOS_FUNCTION bool passes(std::int64_t number) const { return number % period != period - 1; }

  bool passes(Tuples const& all, std::int64_t tuple) const {
    return passes(tuple + 2 * all.lists[tuple] + 3 * all.indices[2 * tuple] + all.positions[2 * tuple + 1]);
  }
};

constexpr Irregular every_pair{INT_MAX};

struct Scored {
  float score;
  std::int64_t tuple;
};

/// The pairs that pass and whose distance is a number, the best first.
std::vector<Scored> in_order(Tuples const& all, Floats const& a, Floats const& b, Irregular filter, float sign) {
  std::vector<Scored> scored;
  for (std::int64_t tuple = 0; tuple < all.size(); ++tuple) {
    float const x = a[all.positions[2 * tuple]], y = b[all.positions[2 * tuple + 1]];
    if (unfray::detail::is_nan(x) || unfray::detail::is_nan(y) || !filter.passes(all, tuple)) continue;
    scored.push_back({Distance{}(x, y), tuple});
  }
  std::ranges::stable_sort(scored, {}, [&](Scored const& pair) { return sign * pair.score; });
  return scored;
}

/// Rows of a score and a pair, which start with none.
struct PlainRows {
  std::vector<std::uint32_t> values;
  Integers indices, positions;

  PlainRows(std::int64_t rows, std::uint32_t none) : values(rows, none), indices(2 * rows, -1), positions(indices) {}

  void set(std::int64_t row, Tuples const& all, Scored const& pair) {
    values[row] = Kokkos::bit_cast<std::uint32_t>(pair.score);
    std::copy_n(&all.indices[2 * pair.tuple], 2, &indices[2 * row]);
    std::copy_n(&all.positions[2 * pair.tuple], 2, &positions[2 * row]);
  }

  void expect_in(auto const& result) const {
    EXPECT_EQ(bits_of(download(result.values)), values);
    EXPECT_EQ(download(result.indices), indices);
    EXPECT_EQ(download(result.positions), positions);
  }
};

void expect_ranked(Ranked const& result, int ranks, Tuples const& all, std::vector<Scored> const& scored, bool by_head,
                   std::uint32_t none) {
  Integers counts(by_head ? all.head_count : all.offsets.size() - 1);
  PlainRows expected(std::ssize(counts) * ranks, none);
  for (Scored const& pair : scored) {
    std::int64_t const group = (by_head ? all.heads : all.lists)[pair.tuple];
    if (counts[group] < ranks) expected.set(group * ranks + counts[group]++, all, pair);
  }
  EXPECT_EQ(download(result.counts), counts);
  expected.expect_in(result);
}

TEST(Ranked, AreTheFirstOfAStableSort) {
  for (int const longest : {9, 60, 300}) {
    std::mt19937 random(longest);
    HostLists const lists = back_to_back(mixed_lengths(random, longest), 2);
    Floats const x = draw(random, lists.reach(), longest);
    Tuples const all = tuples_of(Kind::combinations, lists, 2);
    auto const pairs = unfray::combinations<2>(Exec{}, lists.adjacent());
    expect_ranked(unfray::smallest<3>(Exec{}, pairs, upload(x), Distance{}), 3, all, in_order(all, x, x, every_pair, 1),
                  false, infinity_bits);

    Tuples const part = all.slice(5, all.size() - 50);
    expect_ranked(unfray::largest<12>(Exec{}, unfray::per_element(pairs.slice(5, all.size() - 50)), upload(x),
                                      Distance{}, unfray::where(Irregular{3})),
                  12, part, in_order(part, x, x, Irregular{3}, -1), true, infinity_bits | 1U << 31);
  }
}

TEST(Ranked, OfListsNeedNoFunctionAndTakeAnyScore) {
  auto const hardest = unfray::largest<2>(Exec{}, lists_of({0, 3, 3, 4}), upload<int>({4, 9, 4, INT_MIN}));
  EXPECT_EQ(download(hardest.counts), (Integers{2, 0, 1}));
  EXPECT_EQ(download(hardest.positions), (Integers{1, 0, -1, -1, 3, -1}));
}

void expect_matches(Matches const& result, Tuples const& all, std::vector<Scored> const& scored) {
  PlainRows expected(all.head_count, infinity_bits);
  std::vector<char> found(all.head_count);
  std::set<std::pair<std::int64_t, std::int64_t>> taken;
  for (Scored const& pair : scored) {
    std::int64_t const head = all.heads[pair.tuple];
    if (found[head] != 0 || !taken.emplace(all.lists[pair.tuple], all.indices[2 * pair.tuple + 1]).second) continue;
    found[head] = 1;
    expected.set(head, all, pair);
  }
  EXPECT_EQ(download(result.found), found);
  expected.expect_in(result);
}

template <class Pairs>
Matches match(Exec const& exec, Pairs const& pairs, Array<float> const& a, Array<float> const& b,
              Irregular filter = every_pair) {
  return unfray::match(exec, pairs, unfray::per_slot(a, b), Distance{}, unfray::where(filter));
}

TEST(Match, TakesTheClosestPairFirst) {
  for (int const longest : {6, 40, 200}) {
    std::mt19937 random(longest);
    Integers first = mixed_lengths(random, longest), second = mixed_lengths(random, longest);
    first[1000] = longest;
    second[1000] = longest * 3 / 4;
    HostLists const heads = scattered(first, random), tails = back_to_back(second, 4);
    Floats const a = draw(random, heads.reach(), 2 * longest), b = draw(random, tails.reach(), 2 * longest);
    Tuples const all = tuples_of(Kind::cartesian, {heads, tails});
    auto const pairs = unfray::cartesian(Exec{}, heads.loose(), tails.adjacent());
    expect_matches(match(Exec{}, pairs, upload(a), upload(b)), all, in_order(all, a, b, every_pair, 1));

    std::int64_t const from = all.offsets[1000] + longest + 1, to = all.size() - 3;
    Tuples const part = all.slice(from, to);
    expect_matches(match(Exec{}, pairs.slice(from, to), upload(a), upload(b), {3}), part, in_order(part, a, b, {3}, 1));
  }
}

TEST(Match, ALoserDisplacesAFurtherHolder) {
  // 0 and 2 both want 0. Then 2 takes 5 from 9, which is left with 20.
  auto const pairs = unfray::cartesian(Exec{}, HostLists{{0}, {4}}.loose(), lists_of({0, 3}));
  auto const result = match(Exec{}, pairs, upload<float>({9, 2, 0, 100}), upload<float>({0, 5, 20}));
  EXPECT_EQ(download(result.indices), (Integers{0, 2, 1, 1, 2, 0, -1, -1}));
}

/// It counts its calls.
struct Likeness {
  Array<std::int64_t> calls{"calls", 1};

  KOKKOS_FUNCTION double operator()(double a, double b) const {
    Kokkos::atomic_add(&calls(0), std::int64_t{1});
    return -a * b;
  }
};

TEST(Match, LooksAtEachPairAFewTimesWhenAllWantTheSamePartners) {
  constexpr int length = 100;
  auto const pairs = unfray::cartesian(Exec{}, HostLists{{0}, {length}}.loose(), lists_of({0, length}));
  for (int const slope : {-1, 0, 1}) {
    std::vector<double> values;
    values.reserve(length);
    for (int i = 0; i < length; ++i) values.push_back(length + slope * i);
    Likeness const likeness;
    unfray::match(Exec{}, pairs, unfray::per_slot(upload(values), upload(values)), likeness);
    EXPECT_LE(download(likeness.calls)[0], 3 * pairs.size()) << slope;
  }
}

TEST(Match, TakesNegativeDistances) {
  auto const pairs = unfray::cartesian(Exec{}, HostLists{{0}, {3}}.loose(), lists_of({0, 3}));
  auto const result =
      unfray::match(Exec{}, pairs, unfray::per_slot(upload<double>({1, 3, 2}), upload<double>({5, -1, 7})), Likeness{});
  EXPECT_EQ(download(result.values), (std::vector<double>{1, -21, -10}));
}

TEST(Choosing, RefusesOverlapsAndSmallOutputs) {
  auto const ranked_in = [](support::TrialViews& views, int ranks) {
    return Ranked{views.written<std::int64_t>("out.counts", {0}),
                  decltype(Ranked::values)(views.written("out.values", Floats(ranks)).data(), 1, ranks),
                  decltype(Ranked::indices)(views.written("out.indices", Integers(2UL * ranks)).data(), 1, ranks, 2),
                  decltype(Ranked::indices)(views.written("out.positions", Integers(2UL * ranks)).data(), 1, ranks, 2)};
  };
  EXPECT_TRUE(support::refuses_overlaps("unfray::smallest_into", [&](support::TrialViews& views) {
    auto const pairs = unfray::combinations<2>(Exec{}, Lists(views.read<std::int64_t>("offsets", {0, 2})));
    auto const x = views.read<float>("elements", {1, 2});
    unfray::smallest_into<3>(Exec{}, ranked_in(views, 3), pairs, x, Distance{});
  }));
  EXPECT_TRUE(support::refuses_overlaps("unfray::largest_into", [&](support::TrialViews& views) {
    auto const pairs = unfray::combinations<2>(Exec{}, Lists(views.read<std::int64_t>("offsets", {0, 1})));
    auto const x = views.read<float>("elements", {1});
    unfray::largest_into<12>(Exec{}, ranked_in(views, 12), unfray::per_element(pairs), x, Distance{},
                             unfray::where(every_pair));
  }));
  EXPECT_TRUE(support::refuses_overlaps("unfray::match_into", [&](support::TrialViews& views) {
    auto const pairs =
        unfray::cartesian(Exec{}, HostLists{{0}, {1}}.loose(), Lists(views.read<std::int64_t>("offsets", {0, 2})));
    auto const elements = unfray::per_slot(views.read<float>("a", {1}), views.read<float>("b", {1, 2}));
    Matches const out{views.written<bool>("out.found", {false}), views.written<float>("out.values", {0}),
                      decltype(Matches::indices)(views.written("out.indices", Integers(2)).data(), 1, 2),
                      decltype(Matches::indices)(views.written("out.positions", Integers(2)).data(), 1, 2)};
    unfray::match_into(Exec{}, out, pairs, elements, Distance{}, unfray::where(every_pair));
  }));

  auto const pairs = unfray::combinations<2>(Exec{}, lists_of({0, 2}));
  auto const x = upload<float>({1, 2});
  EXPECT_TRUE(fails_with([&] { unfray::smallest_into<3>(Exec{}, Ranked{}, pairs, x, Distance{}); },
                         {"unfray::smallest_into", "too short"}));
  Ranked narrow = unfray::smallest<3>(Exec{}, pairs, x, Distance{});
  narrow.values = decltype(narrow.values)("values", 1, 2);
  EXPECT_TRUE(fails_with([&] { unfray::smallest_into<3>(Exec{}, narrow, pairs, x, Distance{}); },
                         {"too narrow", "3 ranks", "has 2"}));
}

TEST(Choosing, KeepsTheRulesOfEveryCall) {
  HostLists const lists = back_to_back({3, 200, 0, 5});
  Floats rising(lists.reach());
  std::iota(rising.begin(), rising.end(), 0.F);
  auto const x = upload(rising), y = upload(Floats(lists.reach(), 7));
  auto const loose = lists.loose();
  auto const adjacent = lists.adjacent();
  auto const one_shot = [&](Exec const& exec) { match(exec, unfray::cartesian(exec, loose, adjacent), x, y); };
  EXPECT_TRUE(support::keeps_call_rules(one_shot));
  EXPECT_TRUE(support::survives_failed_allocations([&] { one_shot(support::other_instance()); }, [] { return true; }));
  EXPECT_LT(support::peak_bytes(one_shot), 100 * lists.reach());

  auto const product = unfray::cartesian(support::other_instance(), loose, adjacent);
  auto const pairs = unfray::combinations<2>(support::other_instance(), adjacent);
  auto const matches = match(Exec{}, product, x, y);
  Ranked ranked;
  EXPECT_TRUE(
      support::keeps_call_rules([&](Exec const& exec) { ranked = unfray::smallest<3>(exec, pairs, x, Distance{}); }));
  EXPECT_TRUE(support::reuses_its_buffers([&](Exec const& exec) {
    unfray::match_into(exec, matches, product, unfray::per_slot(x, y), Distance{}, unfray::where(every_pair));
    unfray::smallest_into<3>(exec, ranked, pairs, x, Distance{});
  }));
}

}  // namespace
}  // namespace oracle::choosing
