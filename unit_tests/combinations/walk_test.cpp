#include <gtest/gtest.h>
#include <combinations/plain_answers.hpp>
#include <numeric>

namespace oracle {
namespace {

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
  lengths[7] = 40'000;
  HostLists const many = back_to_back(lengths);
  expect_exact_walk<Answers::per_element>(unfray::cartesian(Exec{}, few.loose(), many.adjacent()),
                                          tuples_of(Kind::cartesian, {few, many}), random);
}

struct JoinHashInto {
  Array<Hash> hashes;

  template <class... Element>
  KOKKOS_FUNCTION void operator()(unfray::Context const& context, Element const&... elements) const {
    hashes(context.tuple) = hashes(context.tuple).then(HashOfTuple{}(context, elements...));
  }
};

struct ValueAt {
  Array<float> values;

  KOKKOS_FUNCTION float operator()(std::int64_t position) const { return values(position); }
};

template <class Elements = Array<float>, class Plan>
void expect_exact_calls(Plan const& whole, Tuples const& all, std::mt19937& random) {
  auto const values = small_values(std::ranges::max(all.positions) + 10'000, random);
  with_a_slice(whole, all, [&](Plan const& plan, Tuples const& tuples) {
    auto const hashes = upload(std::vector<Hash>(tuples.size(), Hash{0, 1}));
    unfray::for_each(Exec{}, plan, Elements{upload(values)}, JoinHashInto{hashes});
    Integers numbers(tuples.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    EXPECT_TRUE(download(hashes) == plain_hashes(tuples, numbers, numbers.size(), values));
  });
}

TEST(ForEach, TellsEachTupleItsPlaceInListsOfAnyLength) {
  std::mt19937 random(15);
  HostLists const a = back_to_back(mixed_lengths(random, 300), 2);
  HostLists const b = scattered(mixed_lengths(random, 34), random);
  Integers lengths = mixed_lengths(random, 6);
  for (std::int64_t& length : lengths) length /= 2;
  HostLists const tiny = scattered(lengths, random);
  for (HostLists const& lists : {b, tiny}) {
    expect_exact_calls(unfray::permutations<3>(Exec{}, lists.loose()), tuples_of(Kind::permutations, lists, 3), random);
    expect_exact_calls(unfray::cartesian(Exec{}, lists.loose(), a.adjacent()), tuples_of(Kind::cartesian, {lists, a}),
                       random);
  }
}

TEST(ForEach, TakesTheElementsOfAFunctionWhetherOrNotTheyFitTheStage) {
  std::mt19937 random(17);
  using Pairs = decltype(unfray::cartesian(Exec{}, LooseLists(), Lists()));
  int const held = unfray::detail::tuples::WalkOf<std::remove_cvref_t<decltype(internals_of(std::declval<Pairs>()))>,
                                                  ValueAt, std::uint16_t>::capacity;
  Integers lengths = mixed_lengths(random, 30);
  std::fill_n(lengths.begin() + 5, 6, 1);
  HostLists const few = scattered(lengths, random);
  std::ranges::copy(Integers{held / 2, held / 2, 3, held + 1, held, 2}, lengths.begin() + 5);
  std::reverse(lengths.begin() + 11, lengths.end());
  HostLists const many = back_to_back(lengths, 2);
  expect_exact_calls<ValueAt>(unfray::cartesian(Exec{}, few.loose(), many.adjacent()),
                              tuples_of(Kind::cartesian, {few, many}), random);
}

struct CountedElement {
  Array<std::int64_t> calls;

  KOKKOS_FUNCTION float operator()(std::int64_t position) const {
    Kokkos::atomic_add(&calls(0), std::int64_t{1});
    return static_cast<float>(position);
  }
};

TEST(Elements, OfAFunctionAreComputedAboutOnceForAllTheirTuples) {
  HostLists const host = back_to_back(Integers(60, 9));
  std::vector<float> values(host.reach());
  std::iota(values.begin(), values.end(), 0.0F);
  auto const check = [&](auto const& lists) {
    Array<std::int64_t> const calls("calls", 1);
    auto const triples = unfray::combinations<3>(Exec{}, lists);
    EXPECT_TRUE(download(unfray::transform(Exec{}, triples, CountedElement{calls}, Total{})) ==
                totals_of(tuples_of(Kind::combinations, host, 3), values));
    EXPECT_LT(download(calls)[0], 2 * host.reach());
  };
  check(host.adjacent());
  check(host.loose());
}

TEST(PerElement, FindsTheBestPartnerWhetherHeadsAreManyOrFew) {
  std::mt19937 random(16);
  HostLists const others = back_to_back(mixed_lengths(random, 300));
  for (int const divisor : {1, 4}) {
    Integers lengths = mixed_lengths(random, 300);
    for (std::int64_t& length : lengths) length /= divisor;
    HostLists const heads = back_to_back(lengths, 3);
    auto const values = small_values(std::max(heads.reach(), others.reach()), random);
    with_a_slice(unfray::cartesian(Exec{}, heads.adjacent(), others.adjacent()),
                 tuples_of(Kind::cartesian, {heads, others}), [&](auto const& pairs, Tuples const& tuples) {
                   expect_best(unfray::argmin(Exec{}, unfray::per_element(pairs), upload(values), Total{}),
                               plain_best(tuples, tuples.heads, tuples.head_count, totals_of(tuples, values), 1));
                 });
  }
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

struct Wide {
  float padding[15];
  float value;
};

struct WideAt {
  Array<float> values;

  KOKKOS_FUNCTION Wide operator()(std::int64_t position) const { return {{}, values(position)}; }
};

struct TotalOfWide {
  KOKKOS_FUNCTION float operator()(Wide const& a, Wide const& b) const { return a.value + b.value; }
};

TEST(Elements, MayBeSoWideThatFewListsFitTheStage) {
  std::mt19937 random(20);
  Integers lengths(400);
  for (std::int64_t& length : lengths) length = static_cast<std::int64_t>(random() % (random() % 2 == 0 ? 4 : 10));
  HostLists const a = back_to_back(lengths);
  std::ranges::shuffle(lengths, random);
  HostLists const b = back_to_back(lengths);
  Tuples const tuples = tuples_of(Kind::cartesian, {a, b});
  auto const values = small_values(a.reach(), random);
  auto const totals = totals_of(tuples, values);
  auto const pairs = unfray::cartesian(Exec{}, a.adjacent(), b.adjacent());
  expect_best(unfray::argmin(Exec{}, pairs, WideAt{upload(values)}, TotalOfWide{}), best_of_lists(tuples, totals));
  expect_best(unfray::argmin(Exec{}, unfray::per_element(pairs), WideAt{upload(values)}, TotalOfWide{}),
              plain_best(tuples, tuples.heads, tuples.head_count, totals, 1));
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

TEST(Walk, TakesWideTuples) {
  std::mt19937 random(13);
  HostLists const host = back_to_back({8, 7, 12, 9, 8, 0});
  Tuples const tuples = tuples_of(Kind::combinations, host, 8);
  auto const values = small_values(host.reach(), random);
  expect_best(unfray::argmin(Exec{}, unfray::combinations<8>(Exec{}, host.adjacent()), upload(values), Total{}),
              best_of_lists(tuples, totals_of(tuples, values)));
}

TEST(Walk, TakesListsOfOneLength) {
  std::mt19937 random(14);
  HostLists const host = back_to_back(Integers(5000, 6));
  Tuples const tuples = tuples_of(Kind::combinations, host, 2);
  auto const values = small_values(host.reach(), random);
  expect_best(unfray::argmin(Exec{}, unfray::combinations<2>(Exec{}, host.adjacent()), upload(values), Total{}),
              best_of_lists(tuples, totals_of(tuples, values)));
}

TEST(Walk, TakesManyListsInChunks) {
  std::mt19937 random(19);
  Integers lengths(150'000);
  for (std::int64_t& length : lengths) length = static_cast<std::int64_t>(random() % 4);
  lengths[70'000] = 400;
  HostLists const host = back_to_back(lengths);
  Tuples const tuples = tuples_of(Kind::combinations, host, 2);
  auto const values = small_values(host.reach(), random);
  with_a_slice(unfray::combinations<2>(Exec{}, host.adjacent()), tuples, [&](auto const& pairs, Tuples const& part) {
    expect_best(unfray::argmin(Exec{}, pairs, upload(values), Total{}), best_of_lists(part, totals_of(part, values)));
  });
}

struct PositionItself {
  KOKKOS_FUNCTION std::int64_t operator()(std::int64_t position) const { return position; }
};

TEST(Walk, NamesTuplesAndPositionsBeyond32Bits) {
  std::int64_t const start = std::int64_t{1} << 33;
  std::int64_t const length = 3'000'000;
  auto const pairs = unfray::combinations<2>(Exec{}, lists_of({start, start + length}));
  // The pairs among the last 50 elements, of which the first has the least sum.
  auto const best = unfray::argmin(Exec{}, pairs.slice(pairs.size() - 1225, pairs.size()), PositionItself{}, Total{});
  EXPECT_EQ(download(best.indices), (Integers{length - 50, length - 49}));
  EXPECT_EQ(download(best.positions), (Integers{start + length - 50, start + length - 49}));
  EXPECT_EQ(download(best.values), Integers{2 * (start + length) - 99});
}

}  // namespace
}  // namespace oracle
