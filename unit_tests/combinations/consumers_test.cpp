#include <gtest/gtest.h>
#include <combinations/plain_answers.hpp>
#include <functional>
#include <limits>

namespace oracle {
namespace {

template <class T, class Step>
std::vector<T> plain_fold(Integers const& groups, std::size_t count, std::vector<float> const& scores, T identity,
                          Step step) {
  std::vector<T> answers(count, identity);
  for (std::size_t tuple = 0; tuple < groups.size(); ++tuple)
    answers[groups[tuple]] = step(answers[groups[tuple]], scores[tuple]);
  return answers;
}

struct RandomPairs {
  std::mt19937 random;
  HostLists host = back_to_back(mixed_lengths(random, 300), 1);
  Tuples all = tuples_of(Kind::combinations, host, 2);
  std::vector<float> values = small_values(host.reach(), random);

  explicit RandomPairs(unsigned seed) : random(seed) {}

  /// check(pairs, elements, plain tuples, their totals)
  template <class Check>
  void check(Check const& check) const {
    with_a_slice(unfray::combinations<2>(Exec{}, host.adjacent()), all, [&](auto const& pairs, Tuples const& tuples) {
      check(pairs, upload(values), tuples, totals_of(tuples, values));
    });
  }
};

TEST(Consumers, TransformAndForEachReachEveryTuple) {
  RandomPairs(6).check(
      [](auto const& pairs, Array<float> const& elements, Tuples const& tuples, std::vector<float> const& totals) {
        EXPECT_TRUE(download(unfray::transform(Exec{}, pairs, elements, Total{})) == totals);
        Array<std::int64_t> const visits("visits", tuples.size());
        unfray::for_each(Exec{}, pairs, elements, AddTo{visits});
        EXPECT_TRUE(download(visits) == Integers(tuples.size(), 1));
      });
}

TEST(Consumers, CountsSumsAndSearchesMatchPlainLoops) {
  RandomPairs(7).check([](auto const& pairs, Array<float> const& elements, Tuples const& tuples,
                          std::vector<float> const& totals) {
    auto const plain = [&](auto identity, auto step) {
      return plain_fold(tuples.lists, tuples.offsets.size() - 1, totals, identity, step);
    };
    EXPECT_TRUE(download(unfray::count_if(Exec{}, pairs, elements, TotalBelow{30})) ==
                plain(std::int64_t{0}, [](std::int64_t count, float total) { return count + (total < 30 ? 1 : 0); }));
    EXPECT_TRUE(download(unfray::any_of(Exec{}, pairs, elements, TotalBelow{4})) ==
                plain(char{0}, [](char any, float total) { return static_cast<char>(any != 0 || total < 4); }));
    EXPECT_TRUE(download(unfray::all_of(Exec{}, pairs, elements, TotalBelow{76})) ==
                plain(char{1}, [](char all, float total) { return static_cast<char>(all != 0 && total < 76); }));
    EXPECT_TRUE(download(unfray::sum(Exec{}, pairs, elements, Total{})) == plain(0.0F, std::plus()));
    EXPECT_TRUE(download(unfray::sum(Exec{}, pairs, elements, Total{}, unfray::where(TotalBelow{30}))) ==
                plain(0.0F, [](float sum, float total) { return total < 30 ? sum + total : sum; }));
    float unused = 0;
    EXPECT_TRUE(
        download(unfray::reduce(Exec{}, pairs, elements, Total{}, Kokkos::Max<float>(unused))) ==
        plain(Kokkos::reduction_identity<float>::max(), [](float most, float total) { return std::max(most, total); }));
  });
}

struct BothAndOne {
  KOKKOS_FUNCTION Kokkos::Array<float, 3> operator()(float a, float b) const { return {a + b, -a - b, 1}; }
};

TEST(Consumers, AnArrayIsSummedEntryByEntry) {
  RandomPairs(21).check(
      [](auto const& pairs, Array<float> const& elements, Tuples const& tuples, std::vector<float> const& totals) {
        auto const sums = download(unfray::sum(Exec{}, pairs, elements, BothAndOne{}));
        auto const plain = plain_fold(tuples.lists, tuples.offsets.size() - 1, totals, 0.0F, std::plus());
        ASSERT_EQ(sums.size(), plain.size());
        for (std::size_t list = 0; list < plain.size(); ++list) {
          auto const count = static_cast<float>(tuples.offsets[list + 1] - tuples.offsets[list]);
          ASSERT_TRUE(sums[list][0] == plain[list] && sums[list][1] == -plain[list] && sums[list][2] == count) << list;
        }
      });
}

TEST(Consumers, TheFirstOfEqualScoresWinsAndNaNNever) {
  RandomPairs input(8);
  for (float& value : input.values)
    value = value == 7 || value == 8 ? not_a_number() : value == 9 ? infinity() : value == 10 ? -infinity() : value;
  input.check([](auto const& pairs, Array<float> const& elements, Tuples const& tuples, std::vector<float> totals) {
    PlainBest const least = best_of_lists(tuples, totals);
    expect_best(unfray::argmin(Exec{}, pairs, elements, Total{}), least);
    auto const minima = unfray::min(Exec{}, pairs, elements, Total{});
    EXPECT_TRUE(download(minima.found) == least.found && download(minima.values) == least.values);
    PlainBest const greatest = best_of_lists(tuples, totals, -1);
    auto const maxima = unfray::max(Exec{}, pairs, elements, Total{});
    EXPECT_TRUE(download(maxima.found) == greatest.found && download(maxima.values) == greatest.values);
    for (float& total : totals) total = !unfray::detail::is_nan(total) && total < 30 ? total : not_a_number();
    expect_best(unfray::argmax(Exec{}, pairs, elements, Total{}, unfray::where(TotalBelow{30})),
                best_of_lists(tuples, totals, -1));
  });
}

void expect_selection(unfray::Selection<support::Memory> const& kept, Tuples const& tuples,
                      std::vector<float> const& totals, float limit) {
  Tuples expected;
  for (std::size_t list = 0; list + 1 < tuples.offsets.size(); ++list) {
    for (std::int64_t cell = 2 * tuples.offsets[list]; cell < 2 * tuples.offsets[list + 1]; ++cell) {
      if (totals[cell / 2] >= limit) continue;
      expected.indices.push_back(tuples.indices[cell]);
      expected.positions.push_back(tuples.positions[cell]);
    }
    expected.offsets.push_back(std::ssize(expected.indices) / 2);
  }
  EXPECT_EQ(kept.size(), expected.offsets.back());
  EXPECT_TRUE(download(kept.lists().offsets()) == expected.offsets);
  EXPECT_TRUE(download(kept.indices) == expected.indices);
  EXPECT_TRUE(download(kept.positions) == expected.positions);
}

TEST(Select, KeepsThePassingTuplesInOrderAsItsResultGrowsAndShrinks) {
  unfray::Selection<support::Memory> kept;
  RandomPairs(9).check(
      [&](auto const& pairs, Array<float> const& elements, Tuples const& tuples, std::vector<float> const& totals) {
        for (float const limit : {30.0F, 100.0F, 0.0F, 5.0F}) {
          unfray::select_into(Exec{}, kept, pairs, elements, TotalBelow{limit});
          expect_selection(kept, tuples, totals, limit);
        }
      });
}

TEST(Consumers, WideTeamGivesTheSameAnswers) {
  std::mt19937 random(10);
  HostLists const host = back_to_back({5, 0, 26, 2, 9});
  Tuples const tuples = tuples_of(Kind::combinations, host, 2);
  auto const values = small_values(host.reach(), random);
  auto const pairs = unfray::combinations<2>(Exec{}, host.adjacent());
  expect_best(unfray::argmin(Exec{}, pairs, upload(values), Total{}), best_of_lists(tuples, totals_of(tuples, values)));
  expect_selection(unfray::select(Exec{}, pairs, upload(values), TotalBelow{30}), tuples, totals_of(tuples, values),
                   30);
}

struct Quotient {
  Array<int> calls;

  KOKKOS_FUNCTION int operator()(int a, int b) const {
    Kokkos::atomic_add(&calls(0), 1);
    return a / b;
  }
};

struct HasDivisor {
  KOKKOS_FUNCTION bool operator()(int /*a*/, int b) const { return b != 0; }
};

TEST(Where, GuardsTheFunctionAndIntegersSumIn64Bits) {
  Array<int> const calls("calls", 1);
  auto const pairs = unfray::combinations<2>(Exec{}, lists_of({0, 5, 7}));
  auto const sums = unfray::sum(Exec{}, pairs, upload<int>({INT32_MAX, 0, 1, 0, 1, 3, 0}), Quotient{calls},
                                unfray::where(HasDivisor{}));
  EXPECT_EQ(download(sums), (Integers{2 * std::int64_t{INT32_MAX} + 1, 0}));
  EXPECT_EQ(download(calls), std::vector<int>{6});
}

struct MixedElement {
  float value;
  bool is_odd;
  std::int16_t small;
  double wide;
};

struct MixedAt {
  Array<float> values;

  KOKKOS_FUNCTION MixedElement operator()(std::int64_t position) const {
    return {values(position), position % 2 == 1, static_cast<std::int16_t>(-position % 100),
            0.5 * static_cast<double>(position)};
  }
};

struct MixedBelow {
  float limit;

  KOKKOS_FUNCTION bool operator()(MixedElement a, MixedElement b) const { return a.value + b.value < limit; }
};

/// Counts the calls for tuples that the filter should have kept from it.
struct MixedTerm {
  MixedBelow filter;
  Array<int> wrong_calls;

  KOKKOS_FUNCTION double operator()(unfray::Context const& at, MixedElement a, MixedElement b) const {
    if (!filter(a, b)) Kokkos::atomic_add(&wrong_calls(0), 1);
    return (a.is_odd ? b.wide : b.small) + static_cast<double>(at.tuple + at.position(0));
  }
};

TEST(Where, HidesTheOtherTuplesWhateverShareOfMixedElementsPasses) {
  RandomPairs const input(23);
  Array<int> const wrong_calls("wrong calls", 1);
  input.check([&](auto const& pairs, Array<float> const& elements, Tuples const& tuples,
                  std::vector<float> const& totals) {
    for (float const limit : {10.0F, 30.0F, 40.0F, 60.0F, 99.0F}) {
      std::vector<double> expected(tuples.offsets.size() - 1);
      for (std::int64_t tuple = 0; tuple < tuples.size(); ++tuple) {
        std::int64_t const a = tuples.positions[2 * tuple];
        std::int64_t const b = tuples.positions[2 * tuple + 1];
        if (totals[tuple] >= limit) continue;
        expected[tuples.lists[tuple]] += (a % 2 == 1 ? 0.5 * static_cast<double>(b) : static_cast<double>(-b % 100)) +
                                         static_cast<double>(tuple + a);
      }
      MixedBelow const filter{limit};
      EXPECT_TRUE(download(unfray::sum(Exec{}, pairs, MixedAt{elements}, MixedTerm{filter, wrong_calls},
                                       unfray::where(filter))) == expected)
          << limit;
    }
  });
  EXPECT_EQ(download(wrong_calls), std::vector<int>{0});
}

}  // namespace
}  // namespace oracle
