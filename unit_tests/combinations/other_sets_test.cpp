// Lists in place of a set of tuples.
#include <gtest/gtest.h>
#include <combinations/plain_answers.hpp>
#include <support/call_log.hpp>
#include <support/errors.hpp>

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

}  // namespace
}  // namespace oracle
