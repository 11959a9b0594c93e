#include <gtest/gtest.h>
#include <limits>
#include <neighbours/all_pairs.hpp>
#include <support/call_log.hpp>
#include <support/errors.hpp>

namespace all_pairs {
namespace {

TEST(Neighbours, AreThoseOfAllPairs) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    int const most = seed % 10 == 0 ? 1200 : 200;
    auto const solid = random_scene<3>(seed, most);
    ASSERT_EQ(found(solid.neighbours<double>()), solid.expected()) << seed;
    auto const flat = random_scene<2>(seed, most);
    ASSERT_EQ(found(flat.neighbours<float>()), flat.expected()) << seed;
  }
}

/// Pairs come within a rounding of the cutoff, in boxes of any scale and far from the origin.
template <class T, int D>
void check_rounding(unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> unit;
  Scene<D> scene;
  scene.cutoff = std::pow(10.0, 20 * unit(random) - 10);
  double const side = static_cast<T>(scene.cutoff * std::pow(sizeof(T) == 4 ? 500 : 1e11, unit(random)) * 2.001);
  double const low = seed % 3 == 0 ? -side : 0;
  for (int axis = 0; axis < D; ++axis) {
    scene.box.low[axis] = low;
    scene.box.high[axis] = low + side;
    scene.box.periodic[axis] = unit(random) < 0.7;
  }
  for (int particle = 0; particle < 200; ++particle) {
    std::array<double, D> point{};
    for (double& x : point) x = low + side * (particle % 4 == 0 ? 0 : unit(random)) + scene.cutoff * unit(random);
    if (particle % 2 == 1) {
      double const angle = 7 * unit(random);
      double const distance = scene.cutoff * (1 - std::pow(1e-9, unit(random)) * (particle % 8 == 1 ? -1 : 1));
      point = scene.own.back();
      point[0] += distance * std::cos(angle);
      point[D - 1] += distance * std::sin(angle);
    }
    for (double& x : point) x = static_cast<T>(x);
    scene.own.push_back(point);
  }
  double const error = 16 * std::numeric_limits<T>::epsilon() * side / scene.cutoff;
  Nested const sure = scene.expected(1 - error);
  Nested const possible = scene.expected(1 + error);
  Nested const lists = found(scene.template neighbours<T>());
  for (std::int64_t i = 0; i < std::ssize(lists); ++i) {
    ASSERT_TRUE(std::ranges::includes(lists[i], sure[i]) && std::ranges::includes(possible[i], lists[i])) << seed;
    for (std::int64_t const j : lists[i]) ASSERT_TRUE(std::ranges::binary_search(lists[j], i)) << seed;
  }
}

TEST(Neighbours, RoundingLosesNoPairAndIsTheSameFromBothEnds) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    check_rounding<double, 3>(seed);
    check_rounding<float, 2>(seed);
  }
}

TEST(Neighbours, AParticleIsNotItsOwnButOneAtTheSamePlaceIs) {
  Scene<3> scene{.own = {{1, 1, 1}, {1, 1, 1}, {2, 1, 1}}};
  EXPECT_EQ(found(scene.neighbours()), (Nested{{1}, {0}, {}}));
  scene.others = scene.own;
  scene.has_two_sets = true;
  EXPECT_EQ(found(scene.neighbours()), (Nested{{0, 1}, {0, 1}, {2}}));
  scene.others = {};
  EXPECT_EQ(found(scene.neighbours()), Nested(3));
  EXPECT_EQ(found(Scene<3>{}.neighbours()), Nested{});
  EXPECT_EQ(found(unfray::Neighbours<double>()), Nested{});
}

TEST(Neighbours, AreFoundHoweverFarOutsideTheBox) {
  Scene<3> scene{.box = {{0, 0, 0}, {4, 0, 0}, {true, false, false}}};
  scene.own = {{0.25, 1e308, 0}, {0x1p900, 1e308, 0.5}, {3.75, -1e308, 0}, {-40, -1e308, 0},
               {0, 1e12, 0},     {0, 1e12 + 0.5, 0},    {0, 2e12, 0}};
  EXPECT_EQ(found(scene.neighbours()), (Nested{{1}, {0}, {3}, {2}, {5}, {4}, {}}));
}

TEST(Neighbours, TakePositionsOfAnyLayout) {
  auto const scene = random_scene<3>(4, 200);
  Kokkos::View<double**, Kokkos::LayoutLeft, Memory> const wide("wide", scene.own.size(), 5);
  auto const columns = Kokkos::subview(wide, Kokkos::ALL, std::pair(1, 4));
  Kokkos::deep_copy(columns, positions_of<double>(scene.own));
  Nested const expected = Scene<3>{scene.box, scene.cutoff, scene.own}.expected();
  EXPECT_EQ(found(unfray::neighbours(Exec{}, unmanaged(support::as_const(columns)), scene.box, scene.cutoff)),
            expected);
}

TEST(Neighbours, UpdateTakesOtherParticlesAndLeavesCopiesAlone) {
  unfray::Neighbours<double> pairs;
  for (unsigned seed = 0; seed < 8; ++seed) {
    auto scene = random_scene<3>(seed, 300);
    auto const own = positions_of<double>(scene.own);
    auto const others = positions_of<double>(scene.others);
    auto const start = Kokkos::subview(own, std::pair<std::size_t, std::size_t>(0, own.extent(0) / 2), Kokkos::ALL);
    scene.has_two_sets ? pairs.update(Exec{}, start, own, scene.box, scene.cutoff)
                       : pairs.update(Exec{}, start, scene.box, scene.cutoff);
    Nested const before = found(pairs);
    auto const copy = seed % 2 == 0 ? pairs : decltype(pairs)();
    scene.has_two_sets ? pairs.update(Exec{}, own, others) : pairs.update(Exec{}, own);
    Kokkos::deep_copy(own, 0);
    EXPECT_EQ(found(pairs), scene.expected()) << seed;
    EXPECT_EQ(found(copy), seed % 2 == 0 ? before : Nested{}) << seed;
  }
}

TEST(Neighbours, MemoryGrowsWithNeitherPairsNorVolume) {
  for (double const spacing : {1e-6, 1e6}) {
    Scene<3> scene{.box = {{0, 0, 0}, {1e10, 1e10, 1e10}, {true, false, true}}};
    for (int i = 0; i < 1000; ++i) scene.own.push_back({i * spacing, i * spacing, i * spacing});
    auto const position = positions_of<double>(scene.own);
    auto const count = [&](Exec const& exec) {
      unfray::count_if(exec, unfray::neighbours(exec, position, scene.box, 1), IsAhead{});
    };
    EXPECT_LT(peak_bytes(count), 200'000);
  }
}

TEST(Neighbours, BadInputIsAnErrorThatChangesNothing) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  Scene<3> const good{{{0, 0, 0}, {2, 9, 9}, {true, false, false}}, 1, {{0, 0, 0}, {1.5, 0, 0}}};
  auto pairs = good.neighbours();
  auto const position = positions_of<double>(good.own);
  auto const refuses = [&](auto const& view, unfray::Box<3> const& box, double cutoff, std::string_view phrase) {
    EXPECT_TRUE(fails_with([&] { unfray::neighbours(Exec{}, view, box, cutoff); }, {"unfray::neighbours", phrase}));
    EXPECT_TRUE(fails_with([&] { pairs.update(Exec{}, view, box, cutoff); }, {"unfray::Neighbours::update", phrase}));
    EXPECT_EQ(found(pairs), (Nested{{1}, {0}}));
  };
  for (double const cutoff : {0.0, -1.0, nan, infinity}) refuses(position, {}, cutoff, "cutoff must be positive");
  for (double const cutoff : {1e-200, 1e200}) refuses(position, {}, cutoff, "square of cutoff");
  refuses(position, good.box, 1.0001, "half a periodic side");
  refuses(position, {{}, {}, {false, true, false}}, 1, "axis 1 has a side of 0");
  refuses(position, {{-1e308, 0, 0}, {1e308, 0, 0}, {true, false, false}}, 1, "too long");
  for (double const high : {-1.0, nan, infinity}) refuses(position, {{}, {0, 0, high}}, 1, "in order, but on axis 2");
  for (double const x : {nan, infinity, -infinity}) {
    auto const bad = positions_of<double>(Points<3>{{0, 0, 0}, {0, 0, x}, {x, 0, 0}});
    refuses(bad, good.box, 1, "must be finite, but position(1, 2)");
    EXPECT_TRUE(fails_with([&] { pairs.update(Exec{}, position, bad); }, {"others(1, 2)"}));
  }
  refuses(positions_of<double>(Points<2>(3)), good.box, 1, "a column for each of the box's 3 axes, but has 2");
  refuses(decltype(position)(position.data(), std::size_t{1} << 31), good.box, 1, "fewer than 2^31");
  pairs.update(Exec{}, position, position);
  EXPECT_TRUE(fails_with([&] { pairs.update(Exec{}, position); }, {"two sets"}));
  EXPECT_TRUE(fails_with([&] { decltype(pairs)().update(Exec{}, position); }, {"needs a box and a cutoff"}));
}

}  // namespace
}  // namespace all_pairs
