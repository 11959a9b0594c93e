#include <gtest/gtest.h>
#include <atomic>
#include <limits>
#include <map>
#include <neighbours/all_pairs.hpp>
#include <string>
#include <support/call_log.hpp>
#include <support/errors.hpp>
#include <support/failing_allocation.hpp>
#include <support/overlap_table.hpp>
#include <support/small_stack.hpp>

namespace all_pairs {
namespace {

using Table = Kokkos::View<double**, Kokkos::LayoutRight, Memory>;
using Best = unfray::BestTuples<double, Memory>;

std::vector<double> charges(std::size_t count, int step) {
  std::vector<double> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<double>(i * step % 11) - 5;
  return values;
}

/// Adds up the neighbours' numbers, from 1, with no atomic.
struct AddNumbers {
  Array<std::int64_t> totals;

  KOKKOS_FUNCTION void operator()(unfray::Context const& context, Pair /*s*/) const {
    totals(context.position(0)) += context.position(1) + 1;
  }
};

struct NumberOf {
  KOKKOS_FUNCTION int operator()(unfray::Context const& context, Pair /*s*/) const {
    return 1 << context.position(1) % 30;
  }
};

/// Two values and a weight, all exact.
struct WeighedDeltas {
  KOKKOS_FUNCTION auto operator()(Pair s) const {
    return unfray::weighted(Kokkos::pair(s.delta[0], s.delta[1]), s.squared);
  }
};

void check_consumers(Scene<3> const& scene) {
  Exec const exec;
  auto const pairs = scene.neighbours();
  Nested const lists = scene.expected();
  auto const a = charges(scene.own.size(), 3);
  auto const b = charges(scene.targets().size(), 7);
  auto const elements = unfray::per_slot(upload(a), upload(b));
  auto const ahead = unfray::where(IsAhead{});
  int unused = 0;

  auto const sums = download(unfray::sum(exec, pairs, elements, Push{}));
  Table const rows("rows", a.size(), 3);
  unfray::sum_into(exec, rows, pairs, elements, Push{});
  auto const entries = download(rows);
  auto const counts = download(unfray::count_if(exec, pairs, IsAhead{}));
  auto const any = download(unfray::any_of(exec, pairs, IsAhead{}));
  auto const all = download(unfray::all_of(exec, pairs, IsAhead{}));
  auto const bits = download(unfray::reduce(exec, pairs, NumberOf{}, Kokkos::BOr<int>(unused)));
  Best const nearest = unfray::argmin(exec, pairs, Squared{}, ahead);
  auto const least = download(nearest.values);
  auto const which = download(nearest.positions);
  auto const greatest = download(unfray::max(exec, pairs, Squared{}).values);
  AddNumbers const add{Array<std::int64_t>("totals", a.size())};
  unfray::for_each(exec, pairs, add, ahead);
  auto const totals = download(add.totals);
  auto const two_nearest = download(unfray::smallest<2>(exec, pairs, Squared{}).positions);
  auto const histogram =
      download(unfray::histogram(exec, pairs, Squared{}, unfray::RegularAxis(8, 0, 2), ahead).values);
  std::vector<double> bins(10);

  for (std::int64_t i = 0; i < std::ssize(lists); ++i) {
    Vector sum{};
    std::int64_t count = 0;
    std::int64_t total = 0;
    std::int64_t best = -1;
    double farthest = 0;
    int seen = 0;
    for (std::int64_t const j : lists[i]) {
      Pair const s = scene.separation(i, j);
      for (int axis = 0; axis < 3; ++axis) sum[axis] += Push{}(s, a[i], b[j])[axis];
      farthest = std::max(farthest, s.squared);
      seen |= 1 << j % 30;
      if (!IsAhead{}(s)) continue;
      ++count;
      ++bins[1 + std::min(static_cast<int>(s.squared * 4), 8)];
      total += j + 1;
      if (best < 0 || s.squared < scene.separation(i, best).squared) best = j;
    }
    for (int axis = 0; axis < 3; ++axis) {
      ASSERT_EQ(sums[i][axis], sum[axis]);
      ASSERT_EQ(entries[3 * i + axis], sum[axis]);
    }
    ASSERT_EQ(counts[i], count);
    ASSERT_EQ(any[i] != 0, count > 0);
    ASSERT_EQ(all[i] != 0, count == std::ssize(lists[i]));
    ASSERT_EQ(bits[i], seen);
    ASSERT_EQ(totals[i], total);
    ASSERT_EQ(which[2 * i], best < 0 ? -1 : i);
    ASSERT_EQ(which[2 * i + 1], best);
    ASSERT_TRUE(best < 0 ? least[i] > 1e308 : least[i] == scene.separation(i, best).squared);
    ASSERT_TRUE(lists[i].empty() ? greatest[i] < -1e308 : greatest[i] == farthest);
    Integers by_distance = lists[i];
    std::ranges::stable_sort(by_distance, {}, [&](std::int64_t j) { return scene.separation(i, j).squared; });
    by_distance.resize(2, -1);
    ASSERT_EQ((Integers{two_nearest[4 * i + 1], two_nearest[4 * i + 3]}), by_distance);
  }
  ASSERT_EQ(histogram, bins);
}

TEST(NeighbourConsumers, AgreeWithLoopsOverAllPairs) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    check_consumers(random_scene<3>(seed, seed % 20 == 19 ? 1000 : 150));
  }
}

TEST(NeighbourConsumers, MinLargestAndWeightedTwoAxisHistogramsAgreeWithLoops) {
  unfray::RegularAxis const signs(2, -2, 2);
  for (unsigned seed = 40; seed < 50; ++seed) {
    SCOPED_TRACE(seed);
    Scene<3> const scene = random_scene<3>(seed, 150);
    auto const pairs = scene.neighbours();
    auto const least = download(unfray::min(Exec{}, pairs, Squared{}).values);
    auto const farthest = download(unfray::largest<2>(Exec{}, pairs, Squared{}).positions);
    auto const quadrants = download(unfray::histogram(Exec{}, pairs, WeighedDeltas{}, signs, signs).values);
    std::vector<double> weights(16);
    Nested lists = scene.expected();
    for (std::int64_t i = 0; i < std::ssize(lists); ++i) {
      auto const squared = [&](std::int64_t j) { return scene.separation(i, j).squared; };
      for (std::int64_t const j : lists[i]) {
        Pair const s = scene.separation(i, j);
        weights[(s.delta[0] < 0 ? 4 : 8) + (s.delta[1] < 0 ? 1 : 2)] += s.squared;
      }
      std::ranges::stable_sort(lists[i], std::greater{}, squared);
      ASSERT_TRUE(lists[i].empty() ? least[i] > 1e308 : least[i] == squared(lists[i].back()));
      lists[i].resize(2, -1);
      ASSERT_EQ((Integers{farthest[4 * i + 1], farthest[4 * i + 3]}), lists[i]);
    }
    ASSERT_EQ(quadrants, weights);
  }
}

/// A liquid, with a drop in it whose particles have more neighbours than a thread stages.
Scene<3> liquid_with_a_drop() {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> unit;
  Scene<3> scene{{{0, 0, 0}, {6, 6, 6}, {true, true, true}}};
  for (int i = 0; i < (is_simulated ? 400 : 2000); ++i) {
    double const side = i % 3 == 0 ? 0.5 : 6;
    scene.own.push_back({side * unit(random), side * unit(random), side * unit(random)});
  }
  return scene;
}

TEST(NeighbourConsumers, RoundedSumsAreTheSameOnAnyThreads) {
  Scene<3> const scene = liquid_with_a_drop();
  auto const pairs = scene.neighbours();
  auto const elements = unfray::per_slot(upload(charges(scene.own.size(), 3)), upload(charges(scene.own.size(), 5)));
  auto const forces = [&](Exec const& exec, auto const& near) {
    Table const rows("rows", scene.own.size(), 3);
    Kokkos::fence();
    unfray::sum_into(exec, rows, near, elements, Push{});
    return download(rows);
  };
  auto const expected = forces(Exec{}, pairs);
  std::atomic<int> wrong = 0;
  run_on_two_threads([&](Exec const& exec) { wrong += forces(exec, pairs) == expected ? 0 : 1; });
  EXPECT_EQ(wrong, 0);
  EXPECT_EQ(forces(other_instance(), scene.neighbours(other_instance())), expected);
}

TEST(NeighbourConsumers, NeedLittleStack) {
  on_small_stack([] { check_consumers(random_scene<3>(3, 50)); });
}

struct Inputs {
  Scene<3> scene{{{0, 0, 0}, {4, 4, 4}, {true, true, false}}, 1, {{0, 0, 0}, {0, 0.5, 0}, {2, 2, 2}}};
  decltype(positions_of<double>(scene.own)) position = positions_of<double>(scene.own);
  unfray::Neighbours<double> pairs = scene.neighbours(other_instance());
  Array<double> charge = upload(charges(3, 1));
  decltype(unfray::per_slot(charge, charge)) elements{{{charge}, {charge}}};
};

TEST(NeighbourConsumers, KeepTheRulesOfEveryCall) {
  Inputs const in;
  std::map<std::string, CallOnInstance> const calls{
      {"neighbours", [&](Exec const& exec) { unfray::neighbours(exec, in.position, in.position, in.scene.box, 1); }},
      {"sum", [&](Exec const& exec) { unfray::sum(exec, in.pairs, in.elements, Push{}); }},
      {"argmax", [&](Exec const& exec) { unfray::argmax(exec, in.pairs, Squared{}); }},
      {"neighbour_list", [&](Exec const& exec) { unfray::neighbour_list(exec, in.pairs); }}};
  for (auto const& entry : calls) {
    EXPECT_TRUE(keeps_call_rules(entry.second)) << entry.first;
    EXPECT_TRUE(survives_failed_allocations([&] { entry.second(other_instance()); })) << entry.first;
  }
}

TEST(NeighbourConsumers, ReusingFormsAllocateNothingAfterTheirFirstRun) {
  Inputs in;
  Table const rows("rows", 3, 3);
  Array<int> const counts("counts", 3);
  Array<bool> const flags("flags", 3);
  Best const best = unfray::argmax(Exec{}, in.pairs, Squared{});
  unfray::Extremes<double, Memory> const extremes{best.found, best.values};
  AddNumbers const add{Array<std::int64_t>("totals", 3)};
  unfray::Jagged<int, Memory> list;
  int unused = 0;
  Kokkos::BOr<int> const reducer(unused);
  auto const ahead = unfray::where(IsAhead{});
  auto const spread_out = positions_of<double>(Points<3>{{0, 0, -50}, {0, 0.5, -50}, {3, 3, 50}});
  auto moved = in.position;
  unfray::Histogram histogram(Exec{}, unfray::RegularAxis(2, 0, 1));
  auto const ranked = unfray::smallest<2>(Exec{}, in.pairs, Squared{});
  std::map<std::string, CallOnInstance> const calls{
      {"update", [&](Exec const& exec) { in.pairs.update(exec, std::exchange(moved, spread_out)); }},
      {"sum", [&](Exec const& exec) { unfray::sum_into(exec, rows, in.pairs, in.elements, Push{}); }},
      {"count_if", [&](Exec const& exec) { unfray::count_if_into(exec, counts, in.pairs, IsAhead{}); }},
      {"any_of", [&](Exec const& exec) { unfray::any_of_into(exec, flags, in.pairs, IsAhead{}); }},
      {"all_of", [&](Exec const& exec) { unfray::all_of_into(exec, flags, in.pairs, IsAhead{}); }},
      {"reduce", [&](Exec const& exec) { unfray::reduce_into(exec, counts, in.pairs, NumberOf{}, reducer); }},
      {"max", [&](Exec const& exec) { unfray::max_into(exec, extremes, in.pairs, Squared{}); }},
      {"argmin", [&](Exec const& exec) { unfray::argmin_into(exec, best, in.pairs, Squared{}, ahead); }},
      {"smallest", [&](Exec const& exec) { unfray::smallest_into<2>(exec, ranked, in.pairs, Squared{}); }},
      {"histogram", [&](Exec const& exec) { unfray::histogram_into(exec, histogram, in.pairs, Squared{}, ahead); }},
      {"for_each", [&](Exec const& exec) { unfray::for_each(exec, in.pairs, add, ahead); }},
      {"neighbour_list", [&](Exec const& exec) { unfray::neighbour_list_into(exec, list, in.pairs); }}};
  for (auto const& [name, call] : calls) EXPECT_TRUE(reuses_its_buffers(call)) << name;
  EXPECT_EQ(sorted_lists(list), (Nested{{1}, {0}, {}}));
  EXPECT_EQ(download(counts), (std::vector{2, 1, 0}));
  EXPECT_EQ(download(flags), (std::vector<char>{1, 0, 0}));
  EXPECT_EQ(download(best.positions), (Integers{0, 1, -1, -1, -1, -1}));
}

TEST(NeighbourConsumers, RefuseShortOrOverlappingViews) {
  Inputs const in;
  auto const sum_into = [&](Table const& out, Array<double> const& a, Array<double> const& b) {
    unfray::sum_into(Exec{}, out, in.pairs, unfray::per_slot(a, b), Push{});
  };
  Array<double> const two("two", 2);
  EXPECT_TRUE(fails_with([&] { sum_into(Table("out", 3, 3), two, in.charge); }, {"unfray::sum_into", "elements"}));
  EXPECT_TRUE(fails_with([&] { sum_into(Table("out", 3, 3), in.charge, two); }, {"unfray::sum_into", "elements"}));
  EXPECT_TRUE(fails_with([&] { sum_into(Table("out", 2, 3), in.charge, in.charge); }, {"out is too short"}));
  EXPECT_TRUE(fails_with([&] { sum_into(Table("out", 3, 2), in.charge, in.charge); }, {"out is too narrow"}));
  EXPECT_TRUE(refuses_overlaps("unfray::sum_into", [&](TrialViews& views) {
    auto const a = views.read("a", charges(3, 1));
    auto const b = views.read("b", charges(3, 2));
    sum_into(Table(views.written("out", charges(9, 1)).data(), 3, 3), a, b);
  }));
}

}  // namespace
}  // namespace all_pairs
