#include <gtest/gtest.h>
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <random>
#include <unfray/core/vector/lanes.hpp>
#include <unfray/core/vector/pack.hpp>
#include <vector>

namespace vector_test {

using namespace unfray::detail;

template <class T, int Count>
void check_lanes() {
  using Moves = Lanes<T, Count>;
  std::array<T, 2 * Count> numbers{};
  std::iota(numbers.begin(), numbers.end(), T{0});
  auto const first = Moves::load(numbers.data());
  auto const second = Moves::load(numbers.data() + Count);
  auto const expect = [](auto vector, auto const& number_at) {
    std::array<T, Count> lanes{};
    Moves::store(lanes.data(), vector);
    for (int lane = 0; lane < Count; ++lane) EXPECT_EQ(lanes[lane], T(number_at(lane))) << lane << " of " << Count;
  };
  auto const zipped = [](int lane) { return lane / 2 + lane % 2 * Count; };
  expect(Moves::evens(first, second), [](int lane) { return 2 * lane; });
  expect(Moves::odds(first, second), [](int lane) { return 2 * lane + 1; });
  expect(Moves::zip_low(first, second), zipped);
  expect(Moves::zip_high(first, second), [&](int lane) { return zipped(Count + lane); });
  expect(Moves::shift_in(first, second), [](int lane) { return Count - 1 + lane; });
  expect(Moves::count(first, first > T{2}), [](int lane) { return lane > 2 ? lane + 1 : lane; });
}

TEST(Vectors, LanesMoveAsPlainLoopsDo) {
  check_lanes<std::uint32_t, 1>();
  check_lanes<std::uint8_t, lane_count<std::uint8_t>>();
  check_lanes<std::uint32_t, lane_count<std::uint32_t>>();
  check_lanes<std::int64_t, lane_count<std::int64_t>>();
}

TEST(Vectors, ALoopOverLanesVisitsEachOnce) {
  for (int count = 0; count <= 50; ++count) {
    std::vector<int> visits(64);
    for_each_lane<64>(count, [&](std::int64_t lane) { ++visits[lane]; });
    for_each_lane_in_turn(0, count, [&](std::int64_t lane) { ++visits[lane]; });
    for (int lane = 0; lane < 64; ++lane) ASSERT_EQ(visits[lane], lane < count ? 2 : 0) << count;
  }
}

TEST(Vectors, ALineIsStreamedFromAnyAddress) {
  std::array<char, cache_line_bytes + 1> from{};
  std::iota(from.begin(), from.end(), 0);
  alignas(cache_line_bytes) std::array<char, cache_line_bytes + 1> to{};
  stream_line(to.data(), from.data() + 1);
  finish_streaming_lines();
  std::rotate(from.begin(), from.begin() + 1, from.end());
  EXPECT_EQ(to, from);
}

template <class T>
T draw(std::mt19937& random, RealOf<T> unit) {
  auto const part = [&] { return static_cast<RealOf<T>>(static_cast<RealOf<T>>(random() % 11) * unit - 5); };
  if constexpr (is_complex<T>) return T{part(), part()};
  return part();
}

/// Small whole numbers are exact. Fractions must round as in a pack of one.
template <class T, class P>
void check_pack(Spacing spacing) {
  std::mt19937 random(1);
  constexpr int room = 3 * P::size;
  alignas(cache_line_bytes) std::array<T, room> a{}, b{}, out{};
  auto const fill = [&](RealOf<T> unit) {
    for (auto* numbers : {&a, &b}) std::ranges::generate(*numbers, [&] { return draw<T>(random, unit); });
    return std::pair(P::load(a.data(), spacing), P::generate([&](int i) { return b[i * spacing.step]; }, spacing));
  };
  auto const expect = [&](P const& pack, auto const& number_at) {
    for (bool const streams : {false, true}) {
      out.fill(T(99));
      streams ? pack.stream(out.data(), spacing) : pack.store(out.data(), spacing);
      finish_streaming_lines();
      for (int at = 0; at < room; ++at) {
        bool const is_held = at % spacing.step == 0 && at / spacing.step < P::size && at < spacing.room;
        ASSERT_TRUE(out[at] == (is_held ? static_cast<T>(number_at(at)) : T(99)))
            << at << " of " << P::size << ", " << sizeof(T) << " bytes each";
        ASSERT_TRUE(!is_held || pack[at / spacing.step] == out[at]) << at;
      }
    }
  };
  auto [x, y] = fill(1);
  expect(x + y, [&](int at) { return a[at] + b[at]; });
  expect(x - P::broadcast(b[0]), [&](int at) { return a[at] - b[0]; });
  expect(x * y, [&](int at) { return a[at] * b[at]; });
  if constexpr (is_complex<T>) expect(x.conjugate(), [&](int at) { return Kokkos::conj(a[at]); });
  y.multiply_add(x, 3);
  expect(y, [&](int at) { return b[at] + a[at] * RealOf<T>{3}; });
  if constexpr (is_complex<T>) expect(x.times_i(), [&](int at) { return a[at] * T(0, 1); });

  std::tie(x, y) = fill(static_cast<RealOf<T>>(1.1));
  expect(x * y + x, [&](int at) { return (Pack<T, 1>{a[at]} * Pack<T, 1>{b[at]} + Pack<T, 1>{a[at]})[0]; });
}

template <class T, class P>
void check_transpose() {
  std::array<T, std::size_t{P::size} * P::size> numbers;
  std::mt19937 random(2);
  std::ranges::generate(numbers, [&] { return draw<T>(random, 1); });
  P square[P::size];
  for (int row = 0; row < P::size; ++row) square[row] = P::load(&numbers[row * P::size], 1);
  transpose_square(square);
  for (int at = 0; at < P::size * P::size; ++at) ASSERT_TRUE(square[at % P::size][at / P::size] == numbers[at]) << at;
}

template <class... T>
void check_packs() {
  (check_transpose<T, LinePack<T>>(), ...);
  (check_transpose<T, Pack<T, 4>>(), ...);
  (check_pack<T, LinePack<T>>(1), ...);
  (check_pack<T, Pack<T, 4>>(Spacing(3, 7)), ...);
}

TEST(Vectors, PacksComputeAsPlainLoopsDo) {
  check_packs<float, double, Kokkos::complex<float>, Kokkos::complex<double>, int, std::int8_t>();
}

TEST(Vectors, RoundingIsNotOptimisedAway) {
  using P = LinePack<float>;
  float const volatile large = 1e8F;
  P const a = P::broadcast(float{large});
  EXPECT_EQ(((a + P::broadcast(1)) - a)[0], 0);
}

}  // namespace vector_test
