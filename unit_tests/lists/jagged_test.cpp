#include <Kokkos_DynRankView.hpp>
#include <algorithm>
#include <lists/nested.hpp>
#include <random>
#include <support/call_log.hpp>
#include <support/errors.hpp>
#include <support/failing_allocation.hpp>
#include <support/small_stack.hpp>

namespace {

using namespace support;
using Nested = std::vector<std::vector<int>>;

struct MultipleOf {
  int divisor;
  KOKKOS_FUNCTION bool operator()(int value) const { return value % divisor == 0; }
};

struct ListAndPosition {
  KOKKOS_FUNCTION int operator()(std::int64_t list, std::int64_t position) const {
    return static_cast<int>(100 * list + position);
  }
};

/// It is true only if all that the Context says agrees with the offsets, and then broadcasts a limit over each list.
struct BelowLimitOfList {
  Array<int> offsets;
  Array<int> limits;

  KOKKOS_FUNCTION bool operator()(unfray::Context const& at, int value) const {
    return at.position(0) == offsets(at.list) + at.index(0) && at.tuple == at.position(0) - offsets(0) &&
           value < limits(at.list);
  }
};

/// Runs of empty lists, short ones, and a few that span several tiles.
std::vector<int> random_offsets(std::mt19937& random, int lists) {
  constexpr int tile = unfray::detail::CoreTuning<hardware>::items_per_tile;
  std::vector<int> offsets{static_cast<int>(random() % 5)};
  for (int list = 0; list < lists; ++list) {
    int const longest = random() % 100 == 0 ? 3 * tile : list / 20 % 3 == 1 ? 0 : 5;
    offsets.push_back(offsets.back() + static_cast<int>(random() % (longest + 1)));
  }
  return offsets;
}

void check_against_loops(unsigned seed, int count) {
  std::mt19937 random(seed);
  std::vector<int> const offsets = random_offsets(random, count);
  std::vector<int> values(offsets.back());
  for (int& value : values) value = static_cast<int>(random() % 1000);
  std::vector<int> ids(count);
  for (int& id : ids) id = static_cast<int>(random() % count);
  int const divisor = 1 + static_cast<int>(seed % 3);

  Nested kept(count), kept_of_taken(count), below(count), joined(count);
  for (int list = 0; list < count; ++list) {
    joined[list].assign(values.begin() + offsets[list], values.begin() + offsets[list + 1]);
    for (int const value : joined[list]) {
      if (value % divisor == 0) kept[list].push_back(value);
      if (value < ids[list]) below[list].push_back(value);
    }
    for (int position = offsets[ids[list]]; position < offsets[ids[list] + 1]; ++position) {
      joined[list].push_back(100 * list + position);
      if (joined[list].back() % divisor == 0) kept_of_taken[list].push_back(joined[list].back());
    }
  }

  unfray::Lists const lists(upload(offsets));
  auto const taken = unfray::take(Exec{}, lists, upload(ids));
  auto const elements = upload(values);
  EXPECT_EQ(nested(unfray::filter(Exec{}, lists, elements, MultipleOf{divisor})), kept);
  EXPECT_EQ(nested(unfray::filter(Exec{}, lists, elements, BelowLimitOfList{upload(offsets), upload(ids)})), below);
  std::vector<char> flags(values.size());
  std::ranges::transform(values, flags.begin(), MultipleOf{divisor});
  EXPECT_EQ(nested(unfray::filter(Exec{}, lists, elements, upload_mask(flags))), kept);
  EXPECT_EQ(nested(unfray::filter(Exec{}, taken, ListAndPosition{}, MultipleOf{divisor})), kept_of_taken);
  EXPECT_EQ(nested(unfray::concatenate(Exec{}, lists, elements, taken, ListAndPosition{})), joined);
}

TEST(Jagged, FilterAndConcatenateAgreeWithLoops) {
  unsigned seed = 0;
  for (int const count : {0, 1, 2, 30, 300, 1100}) {
    SCOPED_TRACE(count);
    for (int repeat = 0; repeat < 3; ++repeat) check_against_loops(seed++, count);
  }
}

template <int Size>
struct Bytes {
  char bytes[Size];
  bool operator==(Bytes const&) const = default;
};

template <int Size>
void check_joining_views(unsigned seed) {
  std::mt19937 random(seed);
  constexpr int count = 300;
  std::vector<std::vector<Bytes<Size>>> joined(count);
  auto const make_source = [&] {
    std::vector<int> const offsets = random_offsets(random, count);
    std::vector<Bytes<Size>> values(offsets.back());
    for (auto& value : values) std::fill_n(value.bytes, Size, static_cast<char>(random()));
    for (int list = 0; list < count; ++list) {
      joined[list].insert(joined[list].end(), values.begin() + offsets[list], values.begin() + offsets[list + 1]);
    }
    return std::pair(unfray::Lists(upload(offsets)), upload(values));
  };
  auto const [lists, elements] = make_source();
  auto const [more_lists, more_elements] = make_source();
  EXPECT_TRUE(nested(unfray::concatenate(Exec{}, lists, elements, more_lists, more_elements)) == joined) << Size;
}

TEST(Jagged, ConcatenatesViewsOfAnyElementSize) {
  for (unsigned seed = 0; seed < 3; ++seed) {
    check_joining_views<1>(seed);
    check_joining_views<12>(seed);
    check_joining_views<65>(seed);
  }
}

TEST(Filter, AViewOfBoolIsAMaskByPosition) {
  using Floats = std::vector<std::vector<float>>;
  auto const elements = upload<float>({2.5, 0.5, 1.5});
  auto const kept = [&](auto const& lists, std::vector<char> const& flags) {
    return nested(unfray::filter(Exec{}, lists, elements, upload_mask(flags)));
  };
  EXPECT_EQ(kept(unfray::single_list(3), {1, 0, 0}), Floats{{2.5}});
  EXPECT_EQ(kept(unfray::Lists(upload<int>({2, 1}), upload<int>({3, 3})), {1, 1, 0}), (Floats{{}, {0.5}}));
  EXPECT_TRUE(fails_with([&] { kept(unfray::single_list(3), {1, 0}); }, {"mask has 2 entries"}));
  EXPECT_TRUE(fails_with([&] { kept(unfray::single_list(3), {1, 0, 0, 0}); }, {"each of the 3 elements"}));
  static_assert(!unfray::PredicateOrMask<Array<char>, Array<int>, Exec>);
  static_assert(!unfray::PredicateOrMask<Kokkos::DynRankView<bool>, Array<int>, Exec>);
}

TEST(Jagged, CostFollowsTheLengthOfListsAndNotTheirSpan) {
  constexpr std::int64_t far = std::int64_t{1} << 60;
  unfray::Lists const apart(upload<std::int64_t>({0, far}), upload<std::int64_t>({2, far + 2}));
  EXPECT_EQ(nested(unfray::filter(Exec{}, apart, ListAndPosition{}, MultipleOf{2})), (Nested{{0}, {100}}));
  EXPECT_EQ(nested(unfray::concatenate(Exec{}, apart, ListAndPosition{}, apart, ListAndPosition{})),
            (Nested{{0, 1, 0, 1}, {100, 101, 100, 101}}));
}

/// support::refuses_overlaps moves the outputs, but the library owns the memory of a Jagged. So here each input moves.
TEST(Jagged, RefusesEveryOverlap) {
  auto const zeros = upload(Integers(4));
  auto const mask = upload_mask({1, 1, 1, 1});
  unfray::Lists const lists(upload<std::int64_t>({0, 0, 0, 4}));
  auto out = unfray::filter(Exec{}, lists, zeros, mask);
  for (std::int64_t* const data : {const_cast<std::int64_t*>(out.lists().offsets().data()), out.elements().data()}) {
    Array<std::int64_t> const over(data, 4);
    Array<bool> const mask_over(reinterpret_cast<bool*>(data), 4);
    unfray::Lists const lists_over(over);
    auto const refuses_overlaps = [&](std::string_view name, auto const& call, auto const&... inputs) {
      return fails_with([&] { call(inputs...); }, {name, "overlap"});
    };
    auto const filter = [&](auto const&... inputs) { unfray::filter_into(Exec{}, out, inputs...); };
    auto const join = [&](auto const&... inputs) { unfray::concatenate_into(Exec{}, out, inputs...); };
    EXPECT_TRUE(refuses_overlaps("unfray::filter_into", filter, lists_over, zeros, mask));
    EXPECT_TRUE(refuses_overlaps("unfray::filter_into", filter, lists, over, mask));
    EXPECT_TRUE(refuses_overlaps("unfray::filter_into", filter, lists, zeros, mask_over));
    EXPECT_TRUE(refuses_overlaps("unfray::concatenate_into", join, lists_over, zeros, lists, zeros));
    EXPECT_TRUE(refuses_overlaps("unfray::concatenate_into", join, lists, over, lists, zeros));
    EXPECT_TRUE(refuses_overlaps("unfray::concatenate_into", join, lists, zeros, lists_over, zeros));
    EXPECT_TRUE(refuses_overlaps("unfray::concatenate_into", join, lists, zeros, lists, over));
  }
  EXPECT_EQ(nested(out), (std::vector<Integers>{{}, {}, Integers(4)}));
}

TEST(Jagged, NeedsLittleStack) {
  on_small_stack([] { check_against_loops(1, 100); });
}

TEST(Jagged, TakesStridedConstAndUnmanagedViews) {
  auto const offsets = upload_strided<std::uint64_t>({1, 3, 3, 5}, 99);
  auto const values = upload_strided<int>({0, 2, 3, 4, 6}, 8);
  unfray::Lists const lists(unmanaged(offsets));
  auto const elements = as_const(unmanaged(values));
  EXPECT_EQ(nested(unfray::filter(Exec{}, lists, elements, MultipleOf{2})), (Nested{{2}, {}, {4, 6}}));
  EXPECT_EQ(nested(unfray::filter(Exec{}, lists, elements, MultipleOf{7})), (Nested{{}, {}, {}}));
  EXPECT_EQ(nested(unfray::concatenate(Exec{}, lists, elements, unfray::regular_lists(3, 1), upload<short>({7, 8, 9}),
                                       lists, elements)),
            (Nested{{2, 3, 7, 2, 3}, {8}, {4, 6, 9, 4, 6}}));
}

TEST(Jagged, BadInputLeavesTheOutputAsItWas) {
  auto const elements = upload<int>({2, 4, 5});
  auto const lists = [](std::vector<int> const& offsets) { return unfray::Lists(upload(offsets)); };
  auto out = unfray::filter(Exec{}, lists({0, 3}), elements, MultipleOf{2});
  auto const filter_fails = [&](auto const& source, auto const& content, std::string_view phrase) {
    return fails_with([&] { unfray::filter_into(Exec{}, out, source, content, MultipleOf{1}); }, {phrase});
  };
  EXPECT_TRUE(filter_fails(lists({0, 4}), elements, "reach position 4 and elements has 3 entries"));
  EXPECT_TRUE(filter_fails(lists({0, 2, 1}), elements, "offsets must not decrease"));
  EXPECT_TRUE(filter_fails(lists({0, 1}), out.elements(), "out must not overlap elements"));
  EXPECT_TRUE(filter_fails(unfray::single_list(1LL << 60), ListAndPosition{}, "memory"));
  unfray::Lists const backwards(upload<std::int64_t>({2}), upload<std::int64_t>({1}));
  EXPECT_TRUE(filter_fails(backwards, ListAndPosition{}, "starts(0) is 2 and stops(0) is 1"));
  auto const join_fails = [&](std::vector<int> const& offsets, std::string_view phrase) {
    return fails_with([&] { unfray::concatenate_into(Exec{}, out, lists({0, 3}), elements, lists(offsets), elements); },
                      {phrase});
  };
  EXPECT_TRUE(join_fails({0, 1, 2}, "one has 1 and the next 2"));
  EXPECT_TRUE(join_fails({0, 4}, "reach position 4"));
  EXPECT_EQ(nested(out), (Nested{{2, 4}}));
}

TEST(Jagged, KeepsTheRulesOfEveryCall) {
  unfray::Lists const lists(upload<int>({0, 1, 3}));
  auto const elements = upload<int>({2, 4, 5});
  auto const filter = [&](Exec const& exec) { return unfray::filter(exec, lists, elements, MultipleOf{2}); };
  auto const join = [&](Exec const& exec) { return unfray::concatenate(exec, lists, elements, lists, elements); };
  EXPECT_TRUE(keeps_call_rules(filter));
  EXPECT_TRUE(keeps_call_rules(join));
  EXPECT_TRUE(survives_failed_allocations([&] { filter(Exec{}); }));
  EXPECT_TRUE(survives_failed_allocations([&] { join(Exec{}); }));
  run_on_two_threads([&](Exec const& exec) { EXPECT_EQ(filter(exec).elements().size(), 2U); });

  unfray::Jagged<int, Memory> out;
  EXPECT_TRUE(reuses_its_buffers(
      [&](Exec const& exec) { unfray::concatenate_into(exec, out, lists, elements, lists, elements); }));
  EXPECT_EQ(nested(out), (Nested{{2, 2}, {4, 5, 4, 5}}));
  EXPECT_TRUE(
      reuses_its_buffers([&](Exec const& exec) { unfray::filter_into(exec, out, lists, elements, MultipleOf{2}); }));
  EXPECT_EQ(nested(out), (Nested{{2}, {4}}));
}

}  // namespace
