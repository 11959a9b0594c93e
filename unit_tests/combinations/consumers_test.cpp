#include <gtest/gtest.h>
#include <cmath>
#include <combinations/oracle.hpp>
#include <functional>
#include <limits>

namespace oracle {
namespace {

/// Few distinct values, so that scores tie, and exact sums.
std::vector<float> small_values(std::int64_t count, std::mt19937& random) {
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(random() % 40);
  return values;
}

std::vector<float> totals_of(Tuples const& tuples, std::vector<float> const& values) {
  std::vector<float> totals(tuples.size());
  for (std::size_t cell = 0; cell < tuples.positions.size(); ++cell)
    totals[cell / tuples.n] += values[tuples.positions[cell]];
  return totals;
}

using Best = unfray::BestTuples<float, support::Memory>;

struct PlainBest {
  std::vector<char> found;
  std::vector<float> values;
  Integers indices;
  Integers positions;
};

/// `groups` gives each tuple's answer. `sign` is 1 for the least score and -1 for the greatest.
PlainBest plain_best(Tuples const& tuples, Integers const& groups, std::size_t count, std::vector<float> const& scores,
                     float sign) {
  PlainBest best{std::vector<char>(count), std::vector<float>(count), Integers(count * tuples.n, -1),
                 Integers(count * tuples.n, -1)};
  for (std::int64_t tuple = 0; tuple < tuples.size(); ++tuple) {
    std::int64_t const group = groups[tuple];
    if (std::isnan(scores[tuple]) || (best.found[group] != 0 && sign * scores[tuple] >= sign * best.values[group]))
      continue;
    best.found[group] = 1;
    best.values[group] = scores[tuple];
    std::copy_n(&tuples.indices[tuple * tuples.n], tuples.n, &best.indices[group * tuples.n]);
    std::copy_n(&tuples.positions[tuple * tuples.n], tuples.n, &best.positions[group * tuples.n]);
  }
  return best;
}

PlainBest best_of_lists(Tuples const& tuples, std::vector<float> const& scores, float sign = 1) {
  return plain_best(tuples, tuples.lists, tuples.offsets.size() - 1, scores, sign);
}

void expect_best(Best const& best, PlainBest const& expected) {
  EXPECT_TRUE(download(best.found) == expected.found);
  EXPECT_TRUE(download(best.values) == expected.values);
  EXPECT_TRUE(download(best.indices) == expected.indices);
  EXPECT_TRUE(download(best.positions) == expected.positions);
}

template <class T, class Step>
std::vector<T> plain_fold(Integers const& groups, std::size_t count, std::vector<float> const& scores, T identity,
                          Step step) {
  std::vector<T> answers(count, identity);
  for (std::size_t tuple = 0; tuple < groups.size(); ++tuple)
    answers[groups[tuple]] = step(answers[groups[tuple]], scores[tuple]);
  return answers;
}

/// Calls `check` with a set and its plain tuples, and then with a slice that cuts its longest list.
template <class Plan, class Check>
void with_a_slice(Plan const& plan, Tuples const& tuples, Check const& check) {
  check(plan, tuples);
  std::size_t longest = 0;
  auto const count = [&](std::size_t list) { return tuples.offsets[list + 1] - tuples.offsets[list]; };
  for (std::size_t list = 0; list + 1 < tuples.offsets.size(); ++list)
    longest = count(list) > count(longest) ? list : longest;
  std::int64_t const middle = tuples.offsets[longest] + count(longest) / 2 + 1;
  SCOPED_TRACE("slice");
  if (middle < tuples.size() / 2)
    return check(plan.slice(middle, tuples.size() - 2), tuples.slice(middle, tuples.size() - 2));
  check(plan.slice(2, middle), tuples.slice(2, middle));
}

/// A polynomial hash, whose join is associative and does not commute.
struct Hash {
  std::uint64_t value;
  std::uint64_t factor;

  KOKKOS_FUNCTION Hash then(Hash const& later) const {
    return {value * later.factor + later.value, factor * later.factor};
  }
  KOKKOS_FUNCTION Hash then(std::int64_t number) const {
    return then(Hash{static_cast<std::uint64_t>(number), 1'000'003});
  }
  bool operator==(Hash const&) const = default;
};

struct JoinHashes {
  using reducer = JoinHashes;
  using value_type = Hash;

  KOKKOS_FUNCTION void init(Hash& hash) const { hash = {0, 1}; }
  KOKKOS_FUNCTION void join(Hash& hash, Hash const& later) const { hash = hash.then(later); }
};

/// Of all that a function is told.
struct HashOfTuple {
  template <class... Element>
  KOKKOS_FUNCTION Hash operator()(unfray::Context const& context, Element const&... elements) const {
    Hash hash = Hash{0, 1}.then(context.list).then(context.tuple);
    int slot = 0;
    ((hash = hash.then(context.index(slot)).then(context.position(slot)).then(static_cast<std::int64_t>(elements)),
      ++slot),
     ...);
    return hash;
  }
};

std::vector<Hash> plain_hashes(Tuples const& tuples, Integers const& groups, std::size_t count,
                               std::vector<float> const& values) {
  std::vector<Hash> hashes(count, Hash{0, 1});
  for (std::int64_t tuple = 0; tuple < tuples.size(); ++tuple) {
    Hash hash = hashes[groups[tuple]].then(tuples.lists[tuple]).then(tuple);
    for (std::int64_t cell = tuple * tuples.n; cell < (tuple + 1) * tuples.n; ++cell) {
      hash = hash.then(tuples.indices[cell])
                 .then(tuples.positions[cell])
                 .then(static_cast<std::int64_t>(values[tuples.positions[cell]]));
    }
    hashes[groups[tuple]] = hash;
  }
  return hashes;
}

enum class Answers { per_list, per_element };

/// The hashes match only if every tuple is visited once, in order, with the right elements and Context.
template <Answers answers, class Plan>
void expect_exact_walk(Plan const& whole, Tuples const& all, std::mt19937& random) {
  auto const values = small_values(std::ranges::max(all.positions) + 10'000, random);
  with_a_slice(whole, all, [&](Plan const& plan, Tuples const& tuples) {
    if constexpr (answers == Answers::per_list) {
      auto const hashes = unfray::reduce(Exec{}, plan, upload(values), HashOfTuple{}, JoinHashes{});
      EXPECT_TRUE(download(hashes) == plain_hashes(tuples, tuples.lists, tuples.offsets.size() - 1, values));
    } else {
      auto const hashes =
          unfray::reduce(Exec{}, unfray::per_element(plan), upload(values), HashOfTuple{}, JoinHashes{});
      EXPECT_TRUE(download(hashes) == plain_hashes(tuples, tuples.heads, tuples.head_count, values));
    }
  });
}

TEST(Walk, VisitsEachTupleOfEachSetOnceAndInOrder) {
  std::mt19937 random(4);
  HostLists const a = back_to_back(mixed_lengths(random, 70), 2);
  HostLists const b = scattered(mixed_lengths(random, 34), random);
  HostLists const tall = back_to_back(mixed_lengths(random, 50'000));
  expect_exact_walk<Answers::per_list>(unfray::combinations<1>(Exec{}, tall.adjacent()),
                                       tuples_of(Kind::combinations, tall, 1), random);
  expect_exact_walk<Answers::per_list>(unfray::combinations<3>(Exec{}, a.adjacent()),
                                       tuples_of(Kind::combinations, a, 3), random);
  expect_exact_walk<Answers::per_list>(unfray::combinations_with_replacement<3>(Exec{}, b.loose()),
                                       tuples_of(Kind::with_replacement, b, 3), random);
  expect_exact_walk<Answers::per_list>(unfray::permutations<3>(Exec{}, b.loose()), tuples_of(Kind::permutations, b, 3),
                                       random);
  expect_exact_walk<Answers::per_list>(unfray::cartesian(Exec{}, b.loose(), a.adjacent(), a.adjacent()),
                                       tuples_of(Kind::cartesian, {b, a, a}), random);
}

TEST(PerElement, GroupsTheTuplesOfEachSetByTheirFirstElement) {
  std::mt19937 random(5);
  Integers lengths = mixed_lengths(random, 60);
  HostLists const a = back_to_back(lengths, 2);
  HostLists const b = scattered(mixed_lengths(random, 300), random);
  expect_exact_walk<Answers::per_element>(unfray::combinations<3>(Exec{}, a.adjacent()),
                                          tuples_of(Kind::combinations, a, 3), random);
  expect_exact_walk<Answers::per_element>(unfray::permutations<2>(Exec{}, b.loose()),
                                          tuples_of(Kind::permutations, b, 2), random);
  // The second element of list 7 has more tuples than a tile, and more elements to meet than the stage holds.
  lengths[7] = 3;
  HostLists const few = scattered(lengths, random);
  lengths[7] = support::hardware == unfray::detail::Hardware::cpu ? 40'000 : 5'000;
  HostLists const many = back_to_back(lengths);
  expect_exact_walk<Answers::per_element>(unfray::cartesian(Exec{}, few.loose(), many.adjacent()),
                                          tuples_of(Kind::cartesian, {few, many}), random);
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

TEST(Consumers, TheFirstOfEqualScoresWinsAndNaNNever) {
  RandomPairs input(8);
  constexpr float infinity = std::numeric_limits<float>::infinity();
  for (float& value : input.values)
    value = value == 7 || value == 8 ? std::nanf("") : value == 9 ? infinity : value == 10 ? -infinity : value;
  input.check([](auto const& pairs, Array<float> const& elements, Tuples const& tuples, std::vector<float> totals) {
    PlainBest const least = best_of_lists(tuples, totals);
    expect_best(unfray::argmin(Exec{}, pairs, elements, Total{}), least);
    auto const minima = unfray::min(Exec{}, pairs, elements, Total{});
    EXPECT_TRUE(download(minima.found) == least.found && download(minima.values) == least.values);
    PlainBest const greatest = best_of_lists(tuples, totals, -1);
    auto const maxima = unfray::max(Exec{}, pairs, elements, Total{});
    EXPECT_TRUE(download(maxima.found) == greatest.found && download(maxima.values) == greatest.values);
    for (float& total : totals) total = total < 30 ? total : std::nanf("");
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

/// Neither of one alignment, nor default-constructible.
struct Tagged {
  KOKKOS_FUNCTION Tagged(double own_value, char own_tag) : value(own_value), tag(own_tag) {}

  double value;
  char tag;
};

struct TaggedAt {
  Array<float> values;

  KOKKOS_FUNCTION Tagged operator()(std::int64_t list, std::int64_t position) const {
    return {values(position), static_cast<char>(list % 100)};
  }
};

struct Bulky {
  float padding[199];
  float value;
};

struct BulkyAt {
  Array<float> values;

  KOKKOS_FUNCTION Bulky operator()(std::int64_t position) const { return {{}, values(position)}; }
};

struct TotalIfTagged {
  KOKKOS_FUNCTION float operator()(unfray::Context const& context, Tagged const& a, Bulky const& b) const {
    return a.tag == context.list % 100 ? static_cast<float>(a.value) + b.value : -1;
  }
};

TEST(PerSlot, GivesEachSlotElementsOfItsOwnTypeAndSize) {
  std::mt19937 random(11);
  Integers lengths = mixed_lengths(random, 250);
  lengths.resize(120);
  lengths[3] = 250;
  HostLists const a = back_to_back(lengths);
  std::ranges::reverse(lengths);
  HostLists const b = back_to_back(lengths, 4);
  Tuples const tuples = tuples_of(Kind::cartesian, {a, b});
  auto const values = small_values(b.reach(), random);
  auto const pairs = unfray::per_element(unfray::cartesian(Exec{}, a.adjacent(), b.adjacent()));
  auto const elements = unfray::per_slot(TaggedAt{upload(values)}, BulkyAt{upload(values)});
  expect_best(unfray::argmin(Exec{}, pairs, elements, TotalIfTagged{}),
              plain_best(tuples, tuples.heads, tuples.head_count, totals_of(tuples, values), 1));
}

using Matrix = Kokkos::View<float* [2], support::Memory>;

struct RowOf {
  Matrix matrix;

  KOKKOS_FUNCTION auto operator()(std::int64_t row) const { return Kokkos::subview(matrix, row, Kokkos::ALL); }
};

struct Dot {
  template <class Row>
  KOKKOS_FUNCTION float operator()(Row const& a, Row const& b) const {
    return a(0) * b(0) + a(1) * b(1);
  }
};

TEST(Elements, MayBeSubviewsAndAreThenReleased) {
  Matrix const matrix("matrix", 5);
  std::vector<float> const threes(10, 3);
  unfray::detail::copy_from_host<support::Memory>(Exec{}, matrix.data(), threes.data(), 10);
  auto const sums = unfray::sum(Exec{}, unfray::combinations<2>(Exec{}, lists_of({0, 3, 3, 5})), RowOf{matrix}, Dot{});
  EXPECT_EQ(download(sums), (std::vector<float>{54, 0, 18}));
  EXPECT_EQ(matrix.use_count(), 1);
}

TEST(Consumers, TakeWideTuples) {
  std::mt19937 random(13);
  HostLists const host = back_to_back({8, 7, 12, 9, 8, 0});
  Tuples const tuples = tuples_of(Kind::combinations, host, 8);
  auto const values = small_values(host.reach(), random);
  expect_best(unfray::argmin(Exec{}, unfray::combinations<8>(Exec{}, host.adjacent()), upload(values), Total{}),
              best_of_lists(tuples, totals_of(tuples, values)));
}

TEST(Consumers, TakeListsOfOneLength) {
  std::mt19937 random(14);
  HostLists const host =
      back_to_back(Integers(support::hardware == unfray::detail::Hardware::emulated_gpu ? 200 : 5000, 6));
  Tuples const tuples = tuples_of(Kind::combinations, host, 2);
  auto const values = small_values(host.reach(), random);
  expect_best(unfray::argmin(Exec{}, unfray::combinations<2>(Exec{}, host.adjacent()), upload(values), Total{}),
              best_of_lists(tuples, totals_of(tuples, values)));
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

}  // namespace
}  // namespace oracle
