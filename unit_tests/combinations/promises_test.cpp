// Ordinary mistakes and surroundings, each of which must give the right answer or a clear error.
#include <gtest/gtest.h>
#include <array>
#include <bit>
#include <combinations/plain_answers.hpp>
#include <support/errors.hpp>
#include <support/overlap_table.hpp>
#include <support/small_stack.hpp>
#include <unfray/core/host_memory.hpp>

namespace oracle {
namespace {

using support::fails_with;
using support::refuses_overlaps;
using support::TrialViews;

std::vector<std::uint32_t> bits_of(std::vector<float> const& values) {
  std::vector<std::uint32_t> bits(values.size());
  std::ranges::transform(values, bits.begin(), [](float value) { return std::bit_cast<std::uint32_t>(value); });
  return bits;
}

TEST(Extremes, OverNoCandidateHoldTheIdentity) {
  auto const pairs = unfray::combinations<2>(Exec{}, lists_of({0, 1, 3}));
  auto const floats = upload<float>({1, 20, 30});
  EXPECT_EQ(bits_of(download(unfray::min(Exec{}, pairs, floats, Total{}).values)), bits_of({infinity(), 50}));
  EXPECT_EQ(bits_of(download(unfray::argmax(Exec{}, pairs, floats, Total{}, unfray::where(TotalBelow{30})).values)),
            bits_of({-infinity(), -infinity()}));
  auto const integers = upload<int>({1, 20, 30});
  EXPECT_EQ(download(unfray::min(Exec{}, pairs, integers, Total{}).values), (std::vector<int>{INT32_MAX, 50}));
  EXPECT_EQ(download(unfray::max(Exec{}, pairs, integers, Total{}).values), (std::vector<int>{INT32_MIN, 50}));

  auto const no_partner = unfray::per_element(unfray::cartesian(Exec{}, lists_of({0, 2}), lists_of({0, 0})));
  EXPECT_EQ(bits_of(download(unfray::argmin(Exec{}, no_partner, floats, Total{}).values)),
            bits_of({infinity(), infinity()}));
}

TEST(Extremes, SkipNaNAndFindInfinityUnderAnyFlags) {
  auto const values = upload<float>({2, 1, not_a_number(), 3, not_a_number(), not_a_number(), infinity()});
  auto const least = unfray::argmin(Exec{}, unfray::combinations<1>(Exec{}, lists_of({0, 4, 5, 7})), values, Total{});
  EXPECT_EQ(download(least.indices), (Integers{1, -1, 1}));
  EXPECT_EQ(bits_of(download(least.values)), bits_of({1, infinity(), infinity()}));
}

TEST(Narrowing, AnOutThatCannotHoldAnAnswerIsAnErrorAndIsLeftAlone) {
  auto const pairs = unfray::combinations<2>(Exec{}, lists_of({0, 2, 19}));
  auto const ones = upload(std::vector<float>(19, 1));
  auto const bytes = upload<std::int8_t>({9, 9});
  EXPECT_TRUE(fails_with([&] { unfray::count_if_into(Exec{}, bytes, pairs, ones, TotalBelow{9}); },
                         {"unfray::count_if_into", "too narrow", "136", "out(1)"}));
  EXPECT_TRUE(fails_with([&] { unfray::sum_into(Exec{}, bytes, pairs, ones, Total{}); }, {"too narrow", "272"}));
  EXPECT_EQ(download(bytes), (std::vector<std::int8_t>{9, 9}));
  unfray::count_if_into(Exec{}, bytes, pairs.slice(0, 128), ones, TotalBelow{9});
  EXPECT_EQ(download(bytes), (std::vector<std::int8_t>{1, 127}));
}

TEST(Narrowing, OnlyARealMayBeRoundedAndNotToInfinity) {
  using unfray::detail::tuples::can_hold;
  EXPECT_TRUE(can_hold<int>(std::int64_t{INT32_MIN}) && !can_hold<int>(std::int64_t{2'449'965'000}));
  EXPECT_TRUE(!can_hold<std::uint64_t>(std::int64_t{-1}) && !can_hold<std::int64_t>(UINT64_MAX));
  EXPECT_TRUE(can_hold<bool>(std::int64_t{1}) && !can_hold<bool>(std::int64_t{2}));
  EXPECT_TRUE(can_hold<float>(std::int64_t{1} << 40) && !can_hold<float>((std::int64_t{1} << 24) + 1));
  EXPECT_FALSE(can_hold<double>(INT64_MAX));
  EXPECT_TRUE(can_hold<int>(-3.0) && !can_hold<int>(0.5) && !can_hold<int>(0x1p31) && !can_hold<int>(not_a_number()));
  EXPECT_TRUE(can_hold<float>(0.1) && !can_hold<float>(1e39) && can_hold<float>(double{infinity()}));
}

TEST(HugeCounts, DoNotWrapInAViewOfInt) {
  auto const pairs = unfray::combinations<2>(Exec{}, lists_of({0, 70'000}));
  Array<float> const zeros("zeros", 70'000);
  auto const out = upload<int>({9});
  EXPECT_TRUE(fails_with([&] { unfray::count_if_into(Exec{}, out, pairs, zeros, TotalBelow{9}); }, {"2449965000"}));
  EXPECT_EQ(download(out), std::vector<int>{9});
}

TEST(StalePlan, GivesTheAnswersForTheListsAsPlanned) {
  HostLists const planned = back_to_back({3, 3, 3, 3});
  Tuples const tuples = tuples_of(Kind::combinations, planned, 2);
  std::mt19937 random(21);
  auto const values = small_values(12, random);
  auto const totals = totals_of(tuples, values);
  auto const check = [&](auto const& pairs) {
    EXPECT_EQ(download(unfray::transform(Exec{}, pairs, upload(values), Total{})), totals);
    EXPECT_EQ(download(unfray::positions(Exec{}, pairs)), tuples.positions);
    expect_best(unfray::argmin(Exec{}, pairs, upload(values), Total{}), best_of_lists(tuples, totals));
    expect_best(unfray::argmin(Exec{}, unfray::per_element(pairs), upload(values), Total{}),
                plain_best(tuples, tuples.heads, 12, totals, 1));
    EXPECT_EQ(download(unfray::select(Exec{}, pairs, upload(values), TotalBelow{99}).positions), tuples.positions);
  };
  for (Integers const& later : {Integers{0, 8, 16, 24, 32}, Integers{-5, INT64_MAX, 2, 1, 0}}) {
    auto const offsets = upload<std::int64_t>({0, 3, 6, 9, 12});
    auto const pairs = unfray::combinations<2>(Exec{}, unfray::Lists(offsets));
    Kokkos::deep_copy(offsets, upload(later));
    check(pairs);
  }
  auto const starts = upload(planned.starts);
  auto const loose = unfray::combinations<2>(Exec{}, LooseLists(starts, upload(planned.stops)));
  Kokkos::deep_copy(starts, upload<std::int64_t>({-9, 0, 0, 1 << 30}));
  EXPECT_EQ(download(unfray::positions(Exec{}, loose)), tuples.positions);
}

/// The arguments of a call on two lists, among which an overlap is sought.
struct Trial {
  TrialViews& views;
  Lists lists{views.read<std::int64_t>("offsets", {0, 3, 5})};
  decltype(unfray::combinations<2>(Exec{}, lists)) pairs = unfray::combinations<2>(Exec{}, lists);

  Array<float> elements() { return views.read<float>("elements", {1, 2, 3, 4, 5}); }

  template <class T>
  Array<T> out(char const* name = "out", int size = 2) {
    return views.written(name, std::vector<T>(size));
  }

  Kokkos::View<std::int64_t**, support::Memory> table(char const* name, int rows) {
    return Kokkos::View<std::int64_t**, support::Memory>(out<std::int64_t>(name, 2 * rows).data(), rows, 2);
  }

  unfray::Extremes<float, support::Memory> extremes() { return {out<bool>("found"), out<float>("values")}; }
  Best best() { return {out<bool>("found"), out<float>("values"), table("indices", 2), table("positions", 2)}; }
};

template <class Call>
std::function<void(TrialViews&)> on_trial(Call const& call) {
  return [call](TrialViews& views) {
    Trial trial{views};
    views.also_read("plan", trial.pairs.offsets().data(), 3 * sizeof(std::int64_t));
    call(trial);
  };
}

TEST(Overlaps, AreRefusedBetweenEachOutputAndEveryOtherArgument) {
  Exec const exec;
  float unused = 0;
  auto const below = TotalBelow{9};
  EXPECT_TRUE(refuses_overlaps("unfray::indices",
                               on_trial([&](Trial& t) { unfray::indices(exec, t.pairs, t.table("out", 4)); })));
  EXPECT_TRUE(refuses_overlaps("unfray::positions",
                               on_trial([&](Trial& t) { unfray::positions(exec, t.pairs, t.table("out", 4)); })));
  EXPECT_TRUE(refuses_overlaps("unfray::transform_into", on_trial([&](Trial& t) {
                                 auto const elements =
                                     unfray::per_slot(t.elements(), t.views.read<float>("others", {1, 2, 3, 4, 5}));
                                 unfray::transform_into(exec, t.out<float>("out", 4), t.pairs, elements, Total{});
                               })));
  EXPECT_TRUE(refuses_overlaps("unfray::count_if_into", on_trial([&](Trial& t) {
                                 unfray::count_if_into(exec, t.out<std::int64_t>(), t.pairs, t.elements(), below);
                               })));
  EXPECT_TRUE(refuses_overlaps("unfray::any_of_into", on_trial([&](Trial& t) {
                                 unfray::any_of_into(exec, t.out<bool>(), t.pairs, t.elements(), below);
                               })));
  EXPECT_TRUE(refuses_overlaps("unfray::all_of_into", on_trial([&](Trial& t) {
                                 unfray::all_of_into(exec, t.out<bool>(), t.pairs, t.elements(), below);
                               })));
  EXPECT_TRUE(refuses_overlaps("unfray::sum_into", on_trial([&](Trial& t) {
                                 unfray::sum_into(exec, t.out<float>(), t.pairs, t.elements(), Total{});
                               })));
  EXPECT_TRUE(refuses_overlaps("unfray::reduce_into", on_trial([&](Trial& t) {
                                 unfray::reduce_into(exec, t.out<float>(), t.pairs, t.elements(), Total{},
                                                     Kokkos::Max<float>(unused));
                               })));
  EXPECT_TRUE(refuses_overlaps("unfray::min_into", on_trial([&](Trial& t) {
                                 unfray::min_into(exec, t.extremes(), t.pairs, t.elements(), Total{});
                               })));
  EXPECT_TRUE(refuses_overlaps("unfray::max_into", on_trial([&](Trial& t) {
                                 unfray::max_into(exec, t.extremes(), t.pairs, t.elements(), Total{});
                               })));
  EXPECT_TRUE(refuses_overlaps("unfray::argmin_into", on_trial([&](Trial& t) {
                                 unfray::argmin_into(exec, t.best(), t.pairs, t.elements(), Total{});
                               })));
  EXPECT_TRUE(refuses_overlaps("unfray::argmax_into", on_trial([&](Trial& t) {
                                 unfray::argmax_into(exec, t.best(), t.pairs, t.elements(), Total{},
                                                     unfray::where(below));
                               })));
}

// A Selection makes its own Views, so here it is an input that the trial moves.
TEST(Overlaps, AreRefusedBetweenASelectionAndItsInputs) {
  Lists const lists = lists_of({0, 3, 6});
  auto const elements = upload(std::vector<float>(6));
  auto kept = unfray::select(Exec{}, unfray::combinations<2>(Exec{}, lists), elements, TotalBelow{9});
  for (bool const moves_lists : {false, true}) {
    EXPECT_TRUE(refuses_overlaps("unfray::select_into", [&](TrialViews& views) {
      views.also_read("its offsets", kept.offsets().data(), 24);
      views.also_read("its indices", kept.indices.data(), 24);
      views.also_read("its positions", kept.positions.data(), 24);
      // One offset makes no list, and so is valid whatever it holds.
      auto const pairs =
          unfray::combinations<2>(Exec{}, moves_lists ? Lists(views.written("offsets", Integers{0})) : lists);
      auto other = kept;
      unfray::select_into(Exec{}, other, pairs,
                          moves_lists ? elements : views.written("elements", std::vector<float>(6)), TotalBelow{9});
    }));
  }
}

TEST(HugeSelection, WhoseTwoTablesFitOnlyApartIsRefused) {
  if (support::hardware != unfray::detail::Hardware::cpu) GTEST_SKIP() << "the guard is for the host's memory";
  std::int64_t const rows = unfray::detail::host_memory_bytes() / 16 / 100 * 55;
  auto const pairs = unfray::combinations<2>(Exec{}, lists_of({0, 1 << 20})).slice(0, rows);
  EXPECT_TRUE(fails_with([&] { unfray::select(Exec{}, pairs, Array<float>("zeros", 1 << 20), TotalBelow{9}); },
                         {"unfray::select", "memory"}));
}

struct SquaresBelow {
  KOKKOS_FUNCTION bool operator()(float a, float b) const { return a * a + b * b < 0.0362F; }
};

// Whether 0.01 and 0.19 pass depends on which product is fused with the sum, and so on which code evaluates them.
TEST(Threads, TheirNumberChangesNoAnswer) {
  std::vector<float> values(12 * 20'000, 2);
  for (std::size_t first = 0; first < values.size(); first += 12)
    std::ranges::copy(std::array{0.01F, 0.19F}, &values[first]);
  auto const elements = upload(values);
  auto const pairs = unfray::combinations<2>(Exec{}, back_to_back(Integers(20'000, 12)).adjacent());
  auto const counts = download(unfray::count_if(Exec{}, pairs, elements, SquaresBelow{}));
  auto const offsets = download(unfray::select(Exec{}, pairs, elements, SquaresBelow{}).offsets());
#ifdef KOKKOS_ENABLE_OPENMP
  // Only within a template is a discarded branch left uncompiled.
  [&]<class Space>(Space const& /*default_instance*/) {
    if constexpr (std::is_same_v<Space, Kokkos::OpenMP>) {
      for (int const threads : {1, 3, 16}) {
        Space const exec(threads);
        EXPECT_TRUE(download(unfray::count_if(exec, pairs, elements, SquaresBelow{})) == counts) << threads;
        EXPECT_TRUE(download(unfray::select(exec, pairs, elements, SquaresBelow{}).offsets()) == offsets) << threads;
      }
    }
  }(Exec{});
#endif
  EXPECT_EQ(offsets.size(), counts.size() + 1);
}

/// On a GPU it is larger than a team can have for each thread.
struct Large {
  double items[support::hardware == unfray::detail::Hardware::cpu ? 512 : 64] = {};

  KOKKOS_FUNCTION void operator+=(Large const& other) {
    for (std::size_t item = 0; item < sizeof(items) / sizeof(double); ++item) items[item] += other.items[item];
  }
};

struct LargeAt {
  KOKKOS_FUNCTION Large operator()(std::int64_t /*position*/) const { return {{1}}; }
};

struct LargeProduct {
  KOKKOS_FUNCTION Large operator()(Large const& a, Large const& b) const { return {{a.items[0] * b.items[0]}}; }
};

TEST(Stack, Of64KBIsEnoughEvenForLargeElementsAndResults) {
  std::mt19937 random(22);
  HostLists const host = back_to_back({3, 200, 0, 5});
  auto const values = upload(small_values(host.reach(), random));
  Lists const lists = host.adjacent();
  support::on_small_stack([&] {
    auto const pairs = unfray::combinations<2>(Exec{}, lists);
    EXPECT_EQ(download(unfray::sum(Exec{}, pairs, LargeAt{}, LargeProduct{}))[1].items[0], 19'900);
    EXPECT_EQ(download(unfray::transform(Exec{}, pairs.slice(0, 9), LargeAt{}, LargeProduct{}))[8].items[0], 1);
    EXPECT_EQ(download(unfray::argmin(Exec{}, pairs, values, Total{}).found), (std::vector<char>{1, 1, 0, 1}));
    EXPECT_EQ(unfray::select(Exec{}, pairs, values, TotalBelow{99}).size(), pairs.size());
    EXPECT_EQ(unfray::indices(Exec{}, unfray::combinations(Exec{}, lists, 2)).extent_int(0), pairs.size());
  });
}

}  // namespace
}  // namespace oracle
