#include <gtest/gtest.h>
#include <cstdint>
#include <unfray/core/team/lane_array.hpp>
#include <vector>

namespace members_test {

using unfray::detail::Lane;
using unfray::detail::LaneArray;
using unfray::detail::member_layout;

struct Padded {
  std::int16_t small;
  bool flag;
  bool operator==(Padded const&) const = default;
};

/// Its last flag lies after the padding of a member.
struct Mixed {
  double wide;
  float pair[2];
  Padded padded;
  bool flag;
  std::int8_t tiny;
  bool operator==(Mixed const&) const = default;
};

struct BitFields {
  int low : 3, high : 20;
  bool flag;
  bool operator==(BitFields const&) const = default;
};

struct WithPointer {
  int const* pointer;
  bool flag;
  bool operator==(WithPointer const&) const = default;
};

template <class Make>
void expect_items_back(Make const& make) {
  LaneArray<decltype(make(0)), 128> array;
  array.template fill<64>(0, 61, [&](Lane lane) { return make(static_cast<int>(lane)); });
  for (int lane = 0; lane < 61; ++lane) array.set(64 + lane, array.get(lane));
  for (int lane = 0; lane < 61; ++lane) EXPECT_TRUE(array.get(64 + lane) == make(lane)) << lane;
}

TEST(LaneArray, GivesBackStructsOfUnlikeMembers) {
  static int const targets[64] = {};
  expect_items_back([](int i) {
    return Mixed{i / 7.0,
                 {-1, static_cast<float>(i)},
                 {static_cast<std::int16_t>(-500 * i), i % 2 == 0},
                 i % 3 == 0,
                 static_cast<std::int8_t>(-i)};
  });
  expect_items_back([](int i) { return BitFields{i % 4, -999 * i, i % 3 == 0}; });
  expect_items_back([](int i) { return WithPointer{targets + i, i % 3 == 0}; });
}

#if UNFRAY_VECTOR_BYTES > 0
TEST(Members, AreFoundThroughArraysAndNestedStructsButNotGuessed) {
  constexpr auto layout = member_layout<Mixed>;
  EXPECT_EQ(std::vector(std::begin(layout.widths), std::end(layout.widths)),
            (std::vector{8, 0, 0, 0, 0, 0, 0, 0, 4, 0, 0, 0, 4, 0, 0, 0, 2, 0, 1, 0, 1, 1, 0, 0}));
  EXPECT_TRUE(layout.are_bool[18] && layout.are_bool[20] && !layout.are_bool[21]);
  EXPECT_FALSE(member_layout<BitFields>.is_known);
}
#endif

}  // namespace members_test
