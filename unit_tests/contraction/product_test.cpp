#include <array>
#include <limits>
#include <random>
#include <support/call_log.hpp>
#include "tensors.hpp"

// What random networks of small whole numbers do not show of matrix products: rounding, and very large operands.
namespace contraction_test {
namespace {

Tensor<float> noise(Indices const& indices, std::mt19937& random) {
  std::vector<float> values(element_count(indices));
  for (float& value : values) value = std::uniform_real_distribution<float>(-1, 1)(random);
  return tensor(values, indices);
}

/// A running sum of these terms is wrong by one part in a hundred.
TEST(Product, AVeryLongSumLosesFewDigits) {
  Index const i(2), j(3), k(1'100'000);
  auto const a = filled(0.1F, {i, k});
  double const exact = double{0.1F} * static_cast<double>(k.extent());
  for (auto const& sums : {contracted(a, filled(1.0F, {k, j})), contracted(a, filled(1.0F, {k}))}) {
    for (float const sum : sums) EXPECT_NEAR(sum / exact, 1, 64 * std::numeric_limits<float>::epsilon());
  }
}

TEST(Product, RoundingDoesNotDependOnTheThreadCount) {
  std::mt19937 random(3);
  Exec const& other = support::other_instance();
  for (auto const [rows, columns, depth] : {std::array{101, 67, 300}, {7, 5, 20'001}, {333, 2, 500}}) {
    Index const i(rows), j(columns), k(depth);
    auto const a = noise({i, k}, random), b = noise({k, j}, random);
    Exec{}.fence();
    EXPECT_TRUE(contracted(a, b) == unfray::to_vector(other, unfray::contract(other, a, b))) << rows;
  }
}

/// Integers never go to gemm. The fastest index of each operand is the slower of the two in the other.
TEST(Product, NoOperandIsCopiedToChangeItsOrder) {
  Index const i(40), j(24), c(32), d(32);
  auto const a = filled(2, {i, c, d}), b = filled(3, {d, j, c}), out = filled(0, {i, j});
  EXPECT_LT(support::peak_bytes([&](Exec const& exec) { unfray::contract_into(exec, out, a, b); }), 16 << 10);
  EXPECT_EQ(elements(out), std::vector<int>(element_count({i, j}), 6 * 32 * 32));
}

/// The result runs along i and the operand along m, so a tile takes a part of each.
TEST(Product, RowsMayChangeTheirOrder) {
  for (int const height : {40, 101}) {
    Index const i(height), j(5), k(3), m(51);
    auto const out = filled(0.0, {m, j, i});
    unfray::contract_into(Exec{}, out, seq({i, k, m}), seq({k, j}));
    Reals expected(element_count({m, j, i}));
    for (int at = 0; at < std::ssize(expected); ++at) {
      int const row = at % height, column = at / height % 5, layer = at / height / 5;
      for (int step = 0; step < 3; ++step)
        expected[at] += ((row * 3 + step) * 51 + layer + 1) * (step * 5 + column + 1);
    }
    EXPECT_TRUE(elements(out) == expected) << height;
  }
}

/// Large enough for stores that bypass the cache, in rows that are aligned but end within a cache line.
TEST(Product, ALargeResultLeavesTheGapsBetweenItsRows) {
  Index const i(1650), padded(1608), j(1601), k(2);
  auto const whole = filled(-1.0, {i, padded});
  unfray::contract_into(Exec{}, unfray::slice(whole, padded, j), seq({i, k}), seq({k, j}));
  Reals expected(element_count({i, padded}), -1);
  for (int row = 0; row < i.extent(); ++row) {
    for (int column = 0; column < j.extent(); ++column) {
      expected[row * padded.extent() + column] = (2 * row + 1) * (column + 1) + (2 * row + 2) * (column + 1602);
    }
  }
  EXPECT_TRUE(elements(whole) == expected);
}

}  // namespace
}  // namespace contraction_test
