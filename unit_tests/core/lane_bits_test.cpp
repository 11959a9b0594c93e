#include <gtest/gtest.h>
#include <cstdint>
#include <random>
#include <unfray/core/vector/gather_fields.hpp>
#include <unfray/core/vector/lane_bits.hpp>
#include <vector>

namespace lane_bits_test {

using namespace unfray::detail;

template <int Count>
void check_lane_bits() {
  std::mt19937 random(Count);
  for (int trial = 0; trial < 1000; ++trial) {
    auto const bits = static_cast<LaneBits>(trial < 2 ? -trial : random()) & first_lanes(Count);
    float floats[Count];
    double doubles[Count];
    for (int lane = 0; lane < Count; ++lane) doubles[lane] = floats[lane] = (bits >> lane & 1) != 0 ? 2 : 3 + lane % 2;
    ASSERT_EQ(lanes_below<Count>(floats, 3.0F), bits);
    ASSERT_EQ(lanes_below<Count>(doubles, 3.0), bits);
    std::vector<std::uint32_t> expected;
    for (unsigned lane = 0; lane < Count; ++lane) {
      if ((bits >> lane & 1) != 0) expected.push_back(100 + lane);
    }
    std::vector<std::uint32_t> written(Count);
    written.resize(write_lane_numbers<Count>(written.data(), 100, bits));
    ASSERT_EQ(written, expected);
  }
}

TEST(Vectors, LanesBecomeBitsAndBitsBecomeNumbers) {
  check_lane_bits<1>();
  check_lane_bits<8>();
  check_lane_bits<16>();
  check_lane_bits<32>();
}

template <class T, int Count>
void check_gather() {
  using Record = Kokkos::Array<T, 4>;
  std::vector<Record> records(23);
  for (int field = 0; field < 4 * 23; ++field) records[field / 4][field % 4] = static_cast<T>(field);
  LaneArray<Record, Count> gathered;
  gather_fields(gathered, [&](int lane) -> Record const& { return records[lane * 7 % 23]; });
  for (int lane = 0; lane < Count; ++lane) {
    for (int field = 0; field < 4; ++field) EXPECT_EQ(gathered.get(lane)[field], records[lane * 7 % 23][field]);
  }
}

TEST(Vectors, GatherWholeRecords) {
  check_gather<double, 1>();
  check_gather<double, 8>();
  check_gather<float, 8>();
  check_gather<float, 16>();
}

}  // namespace lane_bits_test
