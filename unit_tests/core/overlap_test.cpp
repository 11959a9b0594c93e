#include <random>
#include <set>
#include <support/errors.hpp>
#include <support/overlap_table.hpp>
#include <support/views.hpp>
#include <unfray/core/overlap.hpp>

namespace overlap_test {

using namespace support;
using namespace unfray::detail;

struct StridedArray {
  std::int64_t offset;
  std::int64_t item_bytes;
  std::vector<Footprint::Axis> axes;

  std::multiset<std::int64_t> bytes() const {
    std::multiset<std::int64_t> all;
    for (int byte = 0; byte < item_bytes; ++byte) all.insert(offset + byte);
    for (auto const [extent, stride] : axes) {
      std::multiset<std::int64_t> repeated;
      for (int step = 0; step < extent; ++step) {
        for (std::int64_t const byte : all) repeated.insert(byte + step * stride);
      }
      all = repeated;
    }
    return all;
  }
};

StridedArray random_array(std::mt19937& random) {
  std::int64_t const item_bytes = std::int64_t{1} << random() % 3;
  StridedArray array{static_cast<std::int64_t>(random() % 16) * item_bytes, item_bytes, {}};
  for (auto rank = random() % 4; rank > 0; --rank) {
    array.axes.push_back({static_cast<int>(random() % 5), static_cast<int>(random() % 12) * item_bytes});
  }
  return array;
}

TEST(Overlap, IsExactAtAnyStride) {
  std::mt19937 random(1);
  std::vector<char> const memory(1024);
  auto const footprint = [&](StridedArray const& array) {
    return Footprint{memory.data() + array.offset, array.item_bytes, array.axes};
  };
  int overlapping = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    StridedArray const a = random_array(random);
    StridedArray const b = random_array(random);
    auto const of_a = a.bytes();
    auto const of_b = b.bytes();
    bool const share = std::ranges::any_of(of_a, [&](std::int64_t byte) { return of_b.contains(byte); });
    ASSERT_EQ(share_a_byte(footprint(a), footprint(b)), share) << "trial " << trial;
    ASSERT_EQ(overlaps_itself(footprint(a)), std::ranges::adjacent_find(of_a) != of_a.end()) << "trial " << trial;
    overlapping += share ? 1 : 0;
  }
  EXPECT_GT(overlapping, 300);
}

TEST(Overlap, OnlyWrittenViewsMustLieApart) {
  Kokkos::View<int* [2], Kokkos::LayoutRight, Memory> const matrix("matrix", 1000);
  auto const left = Kokkos::subview(matrix, Kokkos::ALL, 0);
  auto const right = Kokkos::subview(matrix, Kokkos::ALL, 1);
  Strided<int> const repeated(matrix.data(), Kokkos::LayoutStride(5, 0));
  EXPECT_TRUE(are_apart(writes("a", left), writes("b", right), reads("f", 1.5)));
  EXPECT_TRUE(are_apart(reads("a", left), reads("b", matrix), reads("c", repeated)));
  EXPECT_TRUE(fails_with([&] { require_apart("unfray::call", reads("keys", matrix), writes("out", right)); },
                         {"unfray::call: out must not overlap keys"}));
  EXPECT_TRUE(fails_with([&] { require_apart("unfray::call", writes("values", left, right, left)); },
                         {"View 2 of values must not overlap View 0 of values"}));
  EXPECT_TRUE(fails_with([&] { require_apart("unfray::call", writes("out", repeated)); }, {"overlap itself"}));
}

TEST(OverlapTable, FindsThePairThatACallForgets) {
  for (bool const checks_mask : {true, false}) {
    auto const trial = [&](TrialViews& views) {
      auto const keys = views.read("keys", Integers{1, 2});
      auto const out = views.written("out", Integers{3, 4});
      auto const mask = views.read("mask", std::vector{true, false});
      require_apart("unfray::call", writes("out", out), reads("keys", keys),
                    reads("mask", checks_mask ? mask : support::Array<bool>()));
    };
    EXPECT_EQ(bool(refuses_overlaps("unfray::call", trial)), checks_mask);
  }
}

}  // namespace overlap_test
