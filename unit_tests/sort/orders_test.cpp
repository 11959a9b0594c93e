#include <sort/oracle.hpp>
#include <support/errors.hpp>

namespace sort_tests {
namespace {

struct Hit {
  int layer;
  float energy;
  int id;
};

struct EnergyOf {
  KOKKOS_FUNCTION float operator()(Hit const& hit) const { return hit.energy; }
};

template <class Layer>
struct LayerThenEnergy {
  KOKKOS_FUNCTION Kokkos::pair<Layer, float> operator()(Hit const& hit) const {
    return {static_cast<Layer>(hit.layer), hit.energy};
  }
};

struct HigherLayer {
  KOKKOS_FUNCTION bool operator()(Hit const& a, Hit const& b) const { return a.layer > b.layer; }
};

struct PlainLess {
  // As < is without -ffast-math.
  KOKKOS_FUNCTION bool operator()(double a, double b) const {
    return !unfray::detail::is_nan(a) && !unfray::detail::is_nan(b) && a < b;
  }
};

struct AtMost {
  KOKKOS_FUNCTION bool operator()(double a, double b) const { return a <= b; }
};

/// Of two different keys one always goes first, but in no consistent way, so only the merges can notice.
struct RockPaperScissors {
  KOKKOS_FUNCTION bool operator()(double a, double b) const {
    auto const one = Kokkos::bit_cast<std::uint64_t>(a);
    auto const other = Kokkos::bit_cast<std::uint64_t>(b);
    return one % 3 == other % 3 ? one < other : (one + 1) % 3 == other % 3;
  }
};

// A GPU has no long double.
using Wide = std::conditional_t<support::hardware == unfray::detail::Hardware::gpu, double, long double>;

std::vector<Hit> make_hits(std::int64_t size) {
  auto const energies = make_keys<float>(Shape::many_distinct, size);
  std::mt19937_64 random(size);
  std::vector<Hit> hits(size);
  for (int id = 0; id < size; ++id) hits[id] = {static_cast<int>(random() % 9) - 4, energies[id], id};
  return hits;
}

/// Every call, on the whole View and within lists, against the order that `expected_precedes` gives.
template <class Order>
void expect_hits_follow(Order const& order, std::function<bool(Hit, Hit)> const& expected_precedes) {
  Integers const offsets = mixed_offsets(4);
  auto const hits = make_hits(offsets.back() + 1);
  auto const by_position = [&](std::int64_t a, std::int64_t b) { return expected_precedes(hits[a], hits[b]); };

  Integers const whole{0, std::ssize(hits)};
  Integers const whole_order = stable_order(whole, by_position);
  auto const alone = upload(hits);
  EXPECT_TRUE(same_bits(download(unfray::argsort(Exec{}, order, alone)), whole_order));
  unfray::sort(Exec{}, order, alone);
  EXPECT_TRUE(same_bits(download(alone), reordered(hits, whole, whole_order)));

  Integers const list_order = stable_order(offsets, by_position);
  auto const keys = upload(hits);
  auto const values = upload(counting(std::ssize(hits)));
  unfray::sort_by_key(Exec{}, order, unfray::Lists(upload(offsets)), keys, values);
  EXPECT_TRUE(same_bits(download(keys), reordered(hits, offsets, list_order)));
  EXPECT_TRUE(same_bits(download(values), reordered(counting(std::ssize(hits)), offsets, list_order)));
}

TEST(SortOrders, AProjectionToANumber) {
  expect_hits_follow(unfray::descending(EnergyOf{}), [](Hit a, Hit b) { return precedes(a.energy, b.energy, true); });
}

TEST(SortOrders, AProjectionToATupleIsLexicographic) {
  auto const in_order = [](Hit a, Hit b) {
    if (unfray::detail::is_nan(a.energy) || unfray::detail::is_nan(b.energy)) return precedes(a.energy, b.energy);
    return a.layer != b.layer ? a.layer < b.layer : precedes(a.energy, b.energy);
  };
  // The fields of one share a word, and those of the other do not.
  expect_hits_follow(LayerThenEnergy<std::int8_t>{}, in_order);
  expect_hits_follow(LayerThenEnergy<std::int64_t>{}, in_order);
}

/// Many keys tie, and can be told apart afterwards.
template <class Last>
struct SignThenLastDigit {
  KOKKOS_FUNCTION Kokkos::pair<bool, Last> operator()(std::int64_t key) const {
    return {key < 0, static_cast<Last>(key % 10)};
  }
};

TEST(SortOrders, KeysOfOneWordFollowTheirProjectionStably) {
  for (std::int64_t const size : Integers{2, 100, many}) {
    auto const keys = make_keys<std::int64_t>(Shape::any_bits, size);
    auto const fields = [&](std::int64_t index) { return std::pair(keys[index] < 0, keys[index] % 10); };
    Integers const expected =
        reordered(keys, {0, size},
                  stable_order({0, size}, [&](std::int64_t a, std::int64_t b) { return fields(a) > fields(b); }));
    auto const dense = upload(keys);
    unfray::sort(Exec{}, unfray::descending(SignThenLastDigit<std::int16_t>{}), dense);
    EXPECT_TRUE(same_bits(download(dense), expected)) << size;
    auto const strided = support::upload_strided(keys);
    unfray::sort(Exec{}, unfray::descending(SignThenLastDigit<std::int64_t>{}), strided);
    EXPECT_TRUE(same_bits(download(strided), expected)) << size;
  }
}

TEST(SortOrders, AComparatorIsStableToo) {
  expect_hits_follow(HigherLayer{}, [](Hit a, Hit b) { return a.layer > b.layer; });
}

TEST(SortOrders, KeysMayBeTuples) {
  auto const keys = upload<Kokkos::Array<int, 3>>({{1, 2, 3}, {1, 2, -3}, {0, 9, 9}, {1, 5, 0}});
  EXPECT_EQ(download(unfray::argsort(Exec{}, keys)), (Integers{2, 1, 0, 3}));
  EXPECT_EQ(download(unfray::argsort(Exec{}, unfray::descending, keys)), (Integers{3, 0, 1, 2}));
}

TEST(SortOrders, NumbersTooWideToEncode) {
  constexpr Wide step = std::numeric_limits<Wide>::epsilon();
  auto const keys = upload<Wide>({NAN, 1 + step, 1, -2, 1 + step});
  EXPECT_EQ(download(unfray::argsort(Exec{}, unfray::descending, keys)), (Integers{1, 4, 2, 3, 0}));
}

TEST(SortOrders, AComparatorAtSizesAroundItsThresholds) {
  for (int const size : {0, 1, Tuning::first_width, Tuning::first_width + 1, Tuning::min_chained_items,
                         Tuning::min_chained_items + 3, Tuning::merge_items + 1}) {
    auto const hits = make_hits(size);
    Integers const order =
        stable_order({0, size}, [&](std::int64_t a, std::int64_t b) { return HigherLayer{}(hits[a], hits[b]); });
    auto const keys = support::upload_strided(hits);
    unfray::sort(Exec{}, HigherLayer{}, keys);
    EXPECT_TRUE(same_bits(download(keys), reordered(hits, {0, size}, order))) << size;
  }
}

TEST(SortOrders, KeysWithANanInAnyPartGoLast) {
  using Complex = Kokkos::complex<double>;
  EXPECT_EQ(download(unfray::argsort(Exec{}, upload<Complex>({{1, NAN}, {2, 1}}))), (Integers{1, 0}));
  auto const expect_last = []<class Key>(std::vector<Key> const& keys) {
    for (bool const descends : {false, true}) {
      Integers const expected = descends ? Integers{4, 1, 3, 0, 2} : Integers{3, 1, 4, 0, 2};
      unfray::Direction const direction{descends};
      EXPECT_EQ(download(unfray::argsort(Exec{}, direction, upload(keys))), expected);
      EXPECT_EQ(download(unfray::argsort(Exec{}, direction, unfray::single_list(5), upload(keys))), expected);
    }
  };
  expect_last(std::vector<Complex>{{NAN, 0}, {2, 1}, {1, NAN}, {-HUGE_VAL, 0}, {HUGE_VAL, HUGE_VAL}});
  expect_last(std::vector<Kokkos::pair<int, float>>{{5, NAN}, {2, 1}, {-1, NAN}, {2, -INFINITY}, {INT_MAX, INFINITY}});
  expect_last(std::vector<Kokkos::pair<Wide, int>>{{NAN, 1}, {2, 1}, {NAN, 0}, {2, 0}, {INFINITY, 0}});
}

TEST(SortOrders, TheUsualFaultyComparatorsAreRefusedBeforeAnyWrite) {
  std::vector<double> const original{3, NAN, 1};
  auto const keys = upload(original);
  EXPECT_TRUE(support::fails_with([&] { unfray::sort(Exec{}, PlainLess{}, keys); }, {"strict weak order"}));
  EXPECT_TRUE(support::fails_with([&] { unfray::argsort(Exec{}, PlainLess{}, keys); }, {"strict weak order"}));
  EXPECT_TRUE(same_bits(download(keys), original));
  EXPECT_TRUE(support::fails_with([] { unfray::sort(Exec{}, AtMost{}, upload<double>({2, 1})); }, {"as <= does"}));
}

TEST(SortOrders, AComparatorThatContradictsItselfLosesNoKey) {
  auto original = make_keys<double>(Shape::bell, many);
  for (std::size_t index = 0; index < original.size(); index += 3) original[index] = NAN;
  auto const keys = upload(original);
  try {
    unfray::sort(Exec{}, RockPaperScissors{}, keys);
  } catch (unfray::Error const& error) {
    EXPECT_NE(std::string(error.what()).find("strict weak order"), std::string::npos);
  }
  unfray::sort(Exec{}, keys);
  EXPECT_TRUE(same_bits(download(keys), reordered(original, {0, many}, stable_order({0, many}, original))));
}

template <class... Arguments>
constexpr bool can_sort = requires(Arguments... arguments) { unfray::sort(Exec{}, arguments...); };

static_assert(can_sort<EnergyOf, support::Array<Hit>> && can_sort<unfray::RegularLists, support::Strided<char>>);
static_assert(!can_sort<support::Array<Hit>> && !can_sort<support::Array<int const>> && !can_sort<std::vector<int>>);
static_assert(!can_sort<EnergyOf, support::Array<int>> && !can_sort<Kokkos::View<int**>> && !can_sort<>);
static_assert(!can_sort<decltype(unfray::descending(support::Array<int>())), support::Array<int>>);
static_assert(!can_sort<support::Array<int>, support::Array<int>> && !can_sort<unfray::Direction>);

}  // namespace
}  // namespace sort_tests
