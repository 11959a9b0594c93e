#include <map>
#include <sort/oracle.hpp>
#include <string>

namespace sort_tests {
namespace {

/// Keys alone may order NaNs, and the two zeros, among themselves in any way.
template <class Key>
void expect_sorted_alone(std::vector<Key> actual, std::vector<Key> expected) {
  using Bits = unfray::detail::sorting::UnsignedOfSize<sizeof(Key)>;
  Bits checksum = 0;
  for (std::size_t index = 0; index < actual.size(); ++index) {
    if (precedes(actual[index], expected[index]) || precedes(expected[index], actual[index])) continue;
    checksum += std::bit_cast<Bits>(actual[index]) - std::bit_cast<Bits>(expected[index]);
    actual[index] = expected[index];
  }
  EXPECT_TRUE(same_bits(actual, expected));
  EXPECT_EQ(checksum, 0);
}

template <class Key>
void expect_all_calls_agree(std::vector<Key> const& keys, unfray::Direction direction = unfray::ascending) {
  Integers const whole{0, std::ssize(keys)};
  Integers const order = stable_order(whole, keys, direction.descends);
  auto const expected = reordered(keys, whole, order);

  auto const alone = upload(keys);
  EXPECT_TRUE(same_bits(download(unfray::argsort(Exec{}, direction, alone)), order));
  unfray::sort(Exec{}, direction, alone);
  expect_sorted_alone(download(alone), expected);

  auto const with_values = upload(keys);
  auto const values = upload(counting(std::ssize(keys)));
  unfray::sort_by_key(Exec{}, direction, with_values, values);
  EXPECT_TRUE(same_bits(download(with_values), expected));
  EXPECT_TRUE(same_bits(download(values), order));
}

template <class Key>
void expect_every_shape_sorts(Integers const& sizes) {
  for (int shape = 0; shape < static_cast<int>(Shape::count); ++shape) {
    for (std::int64_t const size : sizes) {
      SCOPED_TRACE("shape " + std::to_string(shape) + ", size " + std::to_string(size));
      auto const keys = make_keys<Key>(static_cast<Shape>(shape), size, size + shape);
      expect_all_calls_agree(keys, {(size + shape + sizeof(Key) / 4) % 2 == 1});
    }
  }
}

template <class Key>
std::vector<Key> sorted_copy(std::vector<Key> const& keys) {
  auto const view = upload(keys);
  unfray::sort(Exec{}, view);
  return download(view);
}

TEST(Sort, SixtyFourBitKeysOfEveryShape) {
  expect_every_shape_sorts<std::int64_t>({100, Tuning::tile, many});
  expect_every_shape_sorts<double>({37, Tuning::tile + 1});
  expect_every_shape_sorts<std::uint64_t>({201});
}

TEST(Sort, ThirtyTwoBitKeysOfEveryShape) {
  expect_every_shape_sorts<float>({101, Tuning::tile, many / 2});
  expect_every_shape_sorts<std::int32_t>({200});
  expect_every_shape_sorts<std::uint32_t>({2 * Tuning::tile + 1});
}

TEST(Sort, NarrowKeysOfEveryShape) {
  expect_every_shape_sorts<std::int8_t>({100, Tuning::tile + 1});
  expect_every_shape_sorts<std::uint8_t>({101});
  expect_every_shape_sorts<std::int16_t>({101});
  expect_every_shape_sorts<std::uint16_t>({Tuning::tile + 2});
}

TEST(Sort, EverySmallSize) {
  for (int size = 0; size <= 2 * Tuning::short_list + 6; ++size) {
    SCOPED_TRACE(size);
    expect_all_calls_agree(make_keys<double>(Shape::any_bits, size, size));
    expect_all_calls_agree(make_keys<std::uint32_t>(Shape::every_scale, size, size));
  }
}

TEST(Sort, TheGreatestFanOut) {
  // The oracle is too slow for so many keys, so they are a permutation of known numbers.
  constexpr std::int64_t size = std::int64_t{Tuning::bin_size} * Tuning::max_bins / 2 + 1;
  std::vector<std::uint32_t> keys(size);
  for (std::int64_t index = 0; index < size; ++index) keys[index] = static_cast<std::uint32_t>(index * 1000003 % size);
  EXPECT_TRUE(same_bits(sorted_copy(keys), counting<std::uint32_t>(size)));
}

TEST(Sort, FiveMillionKeys) {
  constexpr std::int64_t size = 5'000'000;
  auto keys = make_keys<std::int64_t>(Shape::bell, size);
  auto const sorted = sorted_copy(keys);
  std::sort(keys.begin(), keys.end());
  EXPECT_TRUE(same_bits(sorted, keys));
}

TEST(Sort, FewDistinctKeysAreCountedUnlessOneIsRare) {
  auto keys = make_keys<std::uint32_t>(Shape::few_distinct, Tuning::min_hashed_keys + 3);
  for (int run = 0; run < 2; ++run) {
    std::map<std::uint32_t, std::size_t> counts;
    for (std::uint32_t const key : keys) ++counts[key];
    std::vector<std::uint32_t> expected;
    for (auto const& [key, count] : counts) expected.insert(expected.end(), count, key);
    EXPECT_TRUE(same_bits(sorted_copy(keys), expected));
    keys.back() = 0;
  }
}

TEST(Sort, FewDistinctKeysNeedNoOtherSort) {
  namespace sorting = unfray::detail::sorting;
  using Pass = sorting::DistinctKeysPass<std::uint64_t, Tuning>;
  Exec const exec;
  sorting::SortWorkspace<support::Memory> workspace;
  auto const keys = upload(make_keys<std::uint64_t>(Shape::few_distinct, many));
  Pass const pass{sorting::Column<std::uint64_t>::of(keys), many, Tuning::tile / 4,
                  workspace.spare.get<Pass::Table>("test", exec, 1),
                  workspace.keys.get<std::uint64_t>("test", exec, Pass::Table::sample)};
  EXPECT_TRUE(sort_few_distinct(sorting::SortCall<Exec>{"test", exec, workspace},
                                sorting::Codec<std::uint64_t, false>{}, pass));
  EXPECT_TRUE(std::ranges::is_sorted(download(keys)));
}

/// A public call gives one team more than a tile only among millions of keys.
template <bool Stable>
void expect_one_team_sorts(std::vector<std::int64_t> const& keys) {
  namespace sorting = unfray::detail::sorting;
  using Buffers = sorting::SortBuffers<std::uint64_t, Stable>;
  std::int64_t const size = std::ssize(keys);
  support::Array<std::int64_t> const views[] = {upload(keys), upload(counting(size)), upload(keys), upload(keys)};
  auto const side = [&](int first) {
    return typename Buffers::Side{sorting::Column<std::uint64_t>::of(views[first]),
                                  sorting::AnyColumn::of(views[first + 1])};
  };
  Buffers const buffers{decltype(Buffers::codec)::template of<std::int64_t>(false), side(0), side(2)};
  unfray::detail::for_each_tile<Tuning::team_size>(
      "finish", Exec{}, 1,
      sorting::FinishSegments<Buffers, Tuning>{buffers, {nullptr, 1, {0, 0, size, false}}, size, 1});
  Integers const order = stable_order({0, size}, keys);
  EXPECT_TRUE(same_bits(download(views[0]), reordered(keys, {0, size}, order)));
  EXPECT_TRUE(same_bits(download(views[1]), Stable ? order : counting(size)));
}

TEST(Sort, OneTeamSortsSeveralTilesOfEveryShape) {
  for (int shape = 0; shape <= static_cast<int>(Shape::equal); ++shape) {
    SCOPED_TRACE(shape);
    auto const keys = make_keys<std::int64_t>(static_cast<Shape>(shape), 3 * Tuning::tile + 7);
    expect_one_team_sorts<false>(keys);
    expect_one_team_sorts<true>(keys);
  }
}

TEST(Sort, KeysBuiltToDefeatTheSample) {
  namespace sorting = unfray::detail::sorting;
  int const sampled = sorting::sample_size<Tuning>(many);
  for (auto const& [seen, unseen] : {std::pair{Shape::equal, Shape::any_bits},
                                     {Shape::any_bits, Shape::equal},
                                     {Shape::narrow, Shape::every_scale},
                                     {Shape::few_distinct, Shape::tight_clusters}}) {
    auto keys = make_keys<std::uint64_t>(unseen, many);
    auto const decoys = make_keys<std::uint64_t>(seen, sampled, 2);
    for (int index = 0; index < sampled; ++index) keys[sorting::sample_position(index, many / sampled)] = decoys[index];
    expect_all_calls_agree(keys);
  }
}

TEST(Sort, AKeyThatNoLevelSamplesFindsItsPlace) {
  // Most keys stay together through several levels, each of which sees a narrower range.
  std::mt19937_64 random(7);
  std::vector<std::uint64_t> keys(many);
  for (std::uint64_t& key : keys) {
    for (int const bit : {20, 40, 60}) key |= std::uint64_t{random() % 4 == 0} << bit;
  }
  for (std::int64_t const place : {many / 3, many - 1}) keys[place] = 1;
  expect_all_calls_agree(keys);
}

TEST(Sort, ARareKeyAmongFewDistinctOnesIsKept) {
  for (std::int64_t const place : {std::int64_t{0}, many - 1}) {
    auto keys = make_keys<std::uint32_t>(Shape::few_distinct, many);
    keys[place] = 0;
    expect_all_calls_agree(keys);
  }
  expect_all_calls_agree(make_keys<double>(Shape::extremes, many), unfray::descending);
  expect_all_calls_agree(make_keys<std::int8_t>(Shape::narrow, many));
}

TEST(Sort, OneStepOutOfOrderIsNoticedWhereverItLies) {
  constexpr std::int64_t size = 2 * Tuning::min_chunk + 1;
  constexpr std::int64_t step = Tuning::order_check_bytes / sizeof(std::int32_t);
  for (std::int64_t const place : Integers{1, step + 1, Tuning::min_chunk, Tuning::min_chunk + 1, size - 1}) {
    auto keys = counting<std::int32_t>(size);
    std::swap(keys[std::min(place, size - 1) - 1], keys[std::min(place, size - 1)]);
    expect_all_calls_agree(keys, unfray::ascending);
    expect_all_calls_agree(keys, unfray::descending);
  }
}

TEST(Sort, OnlyKeysInOrderSkipTheRestOfALevel) {
  auto keys = counting<std::int32_t>(65537);
  expect_all_calls_agree(keys, unfray::ascending);
  expect_all_calls_agree(keys, unfray::descending);
  keys.back() = -1;
  expect_all_calls_agree(keys, unfray::ascending);
}

TEST(Sort, EqualKeysSpanARangeOfZero) {
  for (int const size : {3, 56, 112}) expect_all_calls_agree(std::vector<double>(size, 7.5));
  EXPECT_EQ(sorted_copy(std::vector<int>(256, 0)), std::vector<int>(256, 0));
}

TEST(Sort, KeysThatDriftUpwardsWithNoise) {
  std::mt19937_64 random(5);
  std::vector<int> keys(112);
  for (int index = 0; index < 112; ++index) keys[index] = 18000 + 330 * index + static_cast<int>(random() % 3000);
  keys.back() = 69563;
  expect_all_calls_agree(keys);
}

TEST(Sort, RangesOfTheWholeTypeAndOfOneStep) {
  EXPECT_EQ(sorted_copy(Integers{5, INT64_MIN, 2}), (Integers{INT64_MIN, 2, 5}));
  EXPECT_EQ(sorted_copy(Integers{INT64_MAX, INT64_MAX - 2, INT64_MAX - 1}),
            (Integers{INT64_MAX - 2, INT64_MAX - 1, INT64_MAX}));
  constexpr double tiny = std::numeric_limits<double>::denorm_min();
  EXPECT_TRUE(same_bits(sorted_copy<double>({tiny, 0, tiny, 0}), {0, 0, tiny, tiny}));
}

TEST(Sort, NanGoesLastInBothDirectionsAndZerosTie) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  auto const keys = upload<float>({NAN, 1, -infinity, -0.0F, 0.0F, infinity});
  EXPECT_EQ(download(unfray::argsort(Exec{}, keys)), (Integers{2, 3, 4, 1, 5, 0}));
  EXPECT_EQ(download(unfray::argsort(Exec{}, unfray::descending, keys)), (Integers{5, 1, 3, 4, 2, 0}));
}

TEST(Sort, BoolsAreKeys) {
  auto const bytes = upload<std::uint8_t>({1, 0, 1, 0});
  support::Array<bool> const keys(reinterpret_cast<bool*>(bytes.data()), 4);
  EXPECT_EQ(download(unfray::argsort(Exec{}, keys)), (Integers{1, 3, 0, 2}));
  unfray::sort(Exec{}, unfray::descending, keys);
  EXPECT_EQ(download(keys), (std::vector<char>{1, 1, 0, 0}));
}

TEST(Sort, OneColumnOfAMatrixLeavesTheOthers) {
  for (Shape const shape : {Shape::any_bits, Shape::few_distinct, Shape::descending, Shape::every_scale}) {
    auto const keys = make_keys<std::int64_t>(shape, 3 * Tuning::tile);
    Integers const whole{0, std::ssize(keys)};
    Integers const order = stable_order(whole, keys);
    auto const column = support::upload_strided(keys, std::int64_t{-7});
    auto const out = support::upload_strided(keys);
    unfray::argsort(Exec{}, support::as_const(column), out);
    unfray::sort(Exec{}, support::unmanaged(column));
    EXPECT_TRUE(same_bits(download(out), order));
    auto const matrix = download(support::Array<std::int64_t>(column.data() - 1, 3 * keys.size()));
    EXPECT_TRUE(same_bits(download(column), reordered(keys, whole, order)));
    EXPECT_EQ(std::ranges::count(matrix, -7), 2 * std::ssize(keys));
  }
}

TEST(Sort, JustOverATile) { expect_all_calls_agree(make_keys<double>(Shape::bell, Tuning::tile + 40)); }

TEST(Sort, KeysThatCrowdABucket) { expect_all_calls_agree(make_keys<std::int32_t>(Shape::every_scale, 150)); }

struct ScrambledByte {
  support::Array<std::uint8_t> keys;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const { keys(index) = static_cast<std::uint8_t>(index * 37); }
};

struct CountMisplacedBytes {
  support::Array<std::uint8_t> keys;

  KOKKOS_FUNCTION void operator()(std::int64_t index, std::int64_t& misplaced) const {
    misplaced += keys(index) == index / static_cast<std::int64_t>(keys.extent(0) / 256) ? 0 : 1;
  }
};

// Needs 9 GB.
TEST(HugeSort, MoreThanFourBillionKeys) {
  constexpr std::int64_t size = (std::int64_t{1} << 32) + 256;
  auto const keys = unfray::detail::allocate<support::Array<std::uint8_t>>("test", "keys", Exec{}, size);
  unfray::detail::for_each_index("fill", Exec{}, size, ScrambledByte{keys});
  unfray::sort(Exec{}, keys);
  EXPECT_EQ(unfray::detail::reduce_indices<std::int64_t>("check", Exec{}, size, CountMisplacedBytes{keys}), 0);
}

struct NumberByte {
  support::Array<std::uint16_t> values;

  // The keys repeat after 256. The modulus is prime, so an index that wraps at a power of two shows.
  KOKKOS_FUNCTION static std::uint16_t of(std::int64_t index) { return static_cast<std::uint16_t>(index % 65521); }
  KOKKOS_FUNCTION void operator()(std::int64_t index) const { values(index) = of(index); }
};

struct CountMisplacedValues {
  support::Array<std::uint16_t> values;

  KOKKOS_FUNCTION void operator()(std::int64_t index, std::int64_t& misplaced) const {
    auto const repeats = static_cast<std::int64_t>(values.extent(0) / 256);
    // 173 undoes the factor of 37, and ties keep their order.
    std::int64_t const source = index / repeats * 173 % 256 + index % repeats * 256;
    misplaced += values(index) == NumberByte::of(source) ? 0 : 1;
  }
};

// Needs 14 GB.
TEST(HugeSort, ValuesFollowMoreThanTwoBillionKeys) {
  constexpr std::int64_t size = (std::int64_t{1} << 31) + (1 << 24);
  auto const keys = unfray::detail::allocate<support::Array<std::uint8_t>>("test", "keys", Exec{}, size);
  auto const values = unfray::detail::allocate<support::Array<std::uint16_t>>("test", "values", Exec{}, size);
  unfray::detail::for_each_index("fill", Exec{}, size, ScrambledByte{keys});
  unfray::detail::for_each_index("fill", Exec{}, size, NumberByte{values});
  unfray::sort_by_key(Exec{}, keys, values);
  EXPECT_EQ(unfray::detail::reduce_indices<std::int64_t>("check", Exec{}, size, CountMisplacedBytes{keys}), 0);
  EXPECT_EQ(unfray::detail::reduce_indices<std::int64_t>("check", Exec{}, size, CountMisplacedValues{values}), 0);
}

}  // namespace
}  // namespace sort_tests
