// Lists, a Selection and the tuples that pass a filter, in place of a whole set.
#include <gtest/gtest.h>
#include <combinations/plain_answers.hpp>
#include <support/call_log.hpp>
#include <support/errors.hpp>
#include <support/overlap_table.hpp>

namespace oracle {
namespace {

struct ValueBelow {
  float limit;

  KOKKOS_FUNCTION bool operator()(float value) const { return value < limit; }
};

template <class AnyLists>
void expect_tuples_of_one(AnyLists const& lists, HostLists const& host, std::mt19937& random) {
  Tuples const singles = tuples_of(Kind::combinations, host, 1);
  auto const values = small_values(host.reach(), random);
  auto const elements = upload(values);
  auto scores = totals_of(singles, values);
  EXPECT_TRUE(download(unfray::positions(Exec{}, lists)) == singles.positions);
  EXPECT_TRUE(download(unfray::transform(Exec{}, lists, elements, Total{})) == scores);
  std::vector<float> sums(host.size());
  for (std::int64_t tuple = 0; tuple < singles.size(); ++tuple) sums[singles.lists[tuple]] += scores[tuple];
  EXPECT_TRUE(download(unfray::sum(Exec{}, lists, elements)) == sums);
  for (float& score : scores) score = score < 30 ? score : not_a_number();
  expect_best(unfray::argmax(Exec{}, lists, elements, unfray::where(ValueBelow{30})),
              best_of_lists(singles, scores, -1));
}

TEST(ListsAsTuples, GiveTheAnswersOfTuplesOfOne) {
  std::mt19937 random(31);
  for (Integers const& lengths :
       {mixed_lengths(random, 40'000), mixed_lengths(random, 200), Integers{0, 0}, Integers{}, Integers{1}}) {
    HostLists const host = back_to_back(lengths, 5);
    std::vector<int> offsets(host.starts.begin(), host.starts.end());
    if (!offsets.empty()) offsets.push_back(static_cast<int>(host.reach()));
    expect_tuples_of_one(unfray::Lists(upload(offsets)), host, random);
    HostLists const loose = scattered(lengths, random);
    expect_tuples_of_one(loose.loose(), loose, random);
  }
}

TEST(ListsAsTuples, NeedNoFunction) {
  auto const lists = unfray::regular_lists(2, 2);
  auto const flags = unfray::transform(Exec{}, lists, upload<float>({2, 3, 9, 5}), ValueBelow{6});
  EXPECT_EQ(download(unfray::count_if(Exec{}, lists, flags)), (Integers{2, 1}));
  float unused = 0;
  EXPECT_EQ(download(unfray::reduce(Exec{}, lists, upload<float>({2, 3, 4, 5}), Kokkos::Prod<float>(unused))),
            (std::vector<float>{6, 20}));
}

TEST(ListsAsTuples, AreChecked) {
  auto const elements = upload<float>({1, 2, 3});
  auto const sum_over = [&](std::vector<int> const& offsets) {
    return [=] { unfray::sum(Exec{}, unfray::Lists(upload(offsets)), elements); };
  };
  EXPECT_TRUE(support::fails_with(sum_over({0, 3, 2}), {"unfray::sum", "must not decrease"}));
  EXPECT_TRUE(support::fails_with(sum_over({0, 2, 4}), {"unfray::sum", "position 4"}));
  auto const offsets = upload<int>({0, 1, 3});
  Array<float> const over_offsets(reinterpret_cast<float*>(offsets.data()), 2);
  EXPECT_TRUE(support::fails_with([&] { unfray::sum_into(Exec{}, over_offsets, unfray::Lists(offsets), elements); },
                                  {"share memory"}));
}

TEST(ListsAsTuples, NeedNoMemoryIfTheyAreShort) {
  std::vector<int> offsets(20'001);
  for (int list = 0; list <= 20'000; ++list) offsets[list] = 3 * list;
  unfray::Lists const lists(upload(offsets));
  Array<float> const elements("elements", 60'000);
  Array<float> const sums("sums", 20'000);
  auto const call = [&](Exec const& exec) { unfray::sum_into(exec, sums, lists, elements); };
  EXPECT_TRUE(support::keeps_call_rules(call));
  EXPECT_TRUE(support::reuses_its_buffers(call));
}

/// Random pairs, and those of them whose total is below a limit.
struct PassingPairs {
  float limit;
  std::mt19937 random{static_cast<unsigned>(limit)};
  HostLists host = back_to_back(mixed_lengths(random, 300), 1);
  std::vector<float> values = small_values(host.reach(), random);
  Array<float> elements = upload(values);
  Tuples all = tuples_of(Kind::combinations, host, 2);
  Tuples kept = passing(all);
  decltype(unfray::combinations<2>(Exec{}, Lists())) pairs = unfray::combinations<2>(Exec{}, host.adjacent());

  Tuples passing(Tuples const& tuples) const {
    auto const totals = totals_of(tuples, values);
    Tuples result;
    result.n = 2;
    for (std::size_t list = 0; list + 1 < tuples.offsets.size(); ++list) {
      for (std::int64_t tuple = tuples.offsets[list]; tuple < tuples.offsets[list + 1]; ++tuple) {
        if (totals[tuple] >= limit) continue;
        result.lists.push_back(tuples.lists[tuple]);
        result.indices.insert(result.indices.end(), {tuples.indices[2 * tuple], tuples.indices[2 * tuple + 1]});
        result.positions.insert(result.positions.end(), {tuples.positions[2 * tuple], tuples.positions[2 * tuple + 1]});
      }
      result.offsets.push_back(result.size());
    }
    return result;
  }
};

/// All that a Context tells, but for the tuple's number.
struct Whereabouts {
  KOKKOS_FUNCTION std::int64_t operator()(unfray::Context const& at, float a, float b) const {
    return ((at.list * 400 + at.index(0)) * 20'000 + at.position(1)) * 100 + static_cast<int>(a + b);
  }
};

Integers plain_whereabouts(Tuples const& tuples, std::vector<float> const& totals) {
  Integers result;
  for (std::int64_t tuple = 0; tuple < tuples.size(); ++tuple) {
    result.push_back(
        ((tuples.lists[tuple] * 400 + tuples.indices[2 * tuple]) * 20'000 + tuples.positions[2 * tuple + 1]) * 100 +
        static_cast<int>(totals[tuple]));
  }
  return result;
}

TEST(Where, LeavesTheRestOutOfTransformForEachAndIndices) {
  unfray::Jagged<std::int64_t, support::Memory> out;
  for (float const limit : {40.0F, 0.0F, 5.0F, 100.0F}) {
    PassingPairs const in{limit};
    auto const filter = unfray::where(TotalBelow{limit});
    with_a_slice(in.pairs, in.all, [&](auto const& pairs, Tuples const& tuples) {
      Tuples const kept = in.passing(tuples);
      unfray::transform_into(Exec{}, out, pairs, in.elements, Whereabouts{}, filter);
      EXPECT_TRUE(download(out.elements()) == plain_whereabouts(kept, totals_of(kept, in.values)));
      EXPECT_TRUE(download(out.lists().offsets()) == kept.offsets);
      EXPECT_TRUE(download(unfray::indices(Exec{}, pairs, in.elements, filter)) == kept.indices);
      EXPECT_TRUE(download(unfray::positions(Exec{}, pairs, in.elements, filter)) == kept.positions);

      Array<std::int64_t> const visits("visits", tuples.size());
      unfray::for_each(Exec{}, pairs, in.elements, AddTo{visits}, filter);
      Integers expected;
      for (float const total : totals_of(tuples, in.values)) expected.push_back(total < limit ? 1 : 0);
      EXPECT_TRUE(download(visits) == expected);
    });
  }
}

TEST(Where, KeepsTheRulesOfCallsInATransform) {
  PassingPairs const in{40};
  auto const filter = unfray::where(TotalBelow{40});
  auto out = unfray::transform(Exec{}, in.pairs, in.elements, Whereabouts{}, filter);
  EXPECT_TRUE(download(out.lists().offsets()) == in.kept.offsets);
  auto const call = [&](Exec const& exec) {
    unfray::transform_into(exec, out, in.pairs, in.elements, Whereabouts{}, filter);
  };
  EXPECT_TRUE(support::keeps_call_rules(call));
  EXPECT_TRUE(support::reuses_its_buffers(call));
  EXPECT_TRUE(support::refuses_overlaps("unfray::transform_into", [&](support::TrialViews& views) {
    views.also_read("its values", out.elements().data(), 24);
    auto other = out;
    unfray::transform_into(Exec{}, other, unfray::combinations<2>(Exec{}, lists_of({0, 1})),
                           views.written("elements", std::vector<float>(6)), Whereabouts{}, filter);
  }));
}

TEST(SelectionAsTuples, GivesTheAnswersOfTheTuplesThatPassed) {
  for (float const limit : {60.0F, 0.0F, 9.0F}) {
    PassingPairs in{limit};
    auto const selection = unfray::select(Exec{}, in.pairs, in.elements, TotalBelow{limit});
    // Other elements than those that chose them.
    in.values = small_values(in.host.reach(), in.random);
    auto const elements = upload(in.values);
    auto const totals = totals_of(in.kept, in.values);
    EXPECT_TRUE(download(unfray::indices(Exec{}, selection)) == in.kept.indices);
    EXPECT_TRUE(download(unfray::positions(Exec{}, selection)) == in.kept.positions);
    EXPECT_TRUE(download(unfray::transform(Exec{}, selection, elements, Whereabouts{})) ==
                plain_whereabouts(in.kept, totals));
    expect_best(unfray::argmin(Exec{}, selection, elements, Total{}), best_of_lists(in.kept, totals));

    auto const fewer = unfray::select(Exec{}, selection, elements, TotalBelow{limit}, unfray::where(TotalBelow{50}));
    in.limit = std::min(limit, 50.0F);
    EXPECT_TRUE(download(fewer.positions) == in.passing(in.kept).positions);
    EXPECT_TRUE(download(fewer.offsets()) == in.passing(in.kept).offsets);
  }
}

#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
TEST(ListsAsTuplesDeathTest, BoundsChecksSeeOffsetsThatAreReadInPlace) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  unfray::Lists const lists(upload<int>({0, 3, 5}));
  auto const plan = unfray::detail::tuples::plan_of("test", Exec{}, lists);
  EXPECT_DEATH(plan.set.facts(2), "out of bounds");
}
#endif

TEST(SelectionAsTuples, IsCheckedAsItIsNow) {
  auto const elements = upload<float>({1, 2, 3, 4, 5});
  auto kept = unfray::select(Exec{}, unfray::combinations<2>(Exec{}, lists_of({0, 3, 5})), elements, TotalBelow{99});
  EXPECT_TRUE(support::fails_with([&] { unfray::argmin(Exec{}, kept, upload<float>({1, 2, 3, 4}), Total{}); },
                                  {"unfray::argmin", "position 5", "4 entries"}));
  EXPECT_TRUE(support::fails_with([&] { unfray::positions(Exec{}, kept, kept.indices); }, {"share memory"}));
  kept.positions = {};
  EXPECT_TRUE(support::fails_with([&] { unfray::argmin(Exec{}, kept, elements, Total{}); }, {"too short"}));
  EXPECT_EQ(unfray::argmin(Exec{}, decltype(kept)(), elements, Total{}).found.size(), 0U);
}

}  // namespace
}  // namespace oracle
