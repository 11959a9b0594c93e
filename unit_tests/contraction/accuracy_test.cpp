#include <cmath>
#include <limits>
#include <random>
#include <support/call_log.hpp>
#include "tensors.hpp"

namespace contraction_test {
namespace {

constexpr bool is_emulated = support::is_simulated;

/// Equal terms are the hardest case for a running sum, since their rounding errors do not cancel.
void expect_accurate_sums(std::int64_t terms) {
  constexpr float term = 0.1F;
  auto const values = upload(std::vector<float>(terms, term));
  auto const expect_accurate = [&](char const* subscripts, std::int64_t rows, std::int64_t columns) {
    std::vector<float> const sums = summed(subscripts, unfray::row_major(values, {Index(rows), Index(columns)}));
    double const exact = double{term} * static_cast<double>(terms) / static_cast<double>(sums.size());
    EXPECT_NEAR(sums.back() / exact, 1, 2 * std::numeric_limits<float>::epsilon()) << subscripts << " of " << rows;
  };
  expect_accurate("ab->", terms, 1);
  expect_accurate("ab->a", 4, terms / 4);
  expect_accurate("ab->b", terms / 4, 4);
  expect_accurate("ab->b", terms / 1000, 1000);
}

TEST(Accuracy, LongFloatSumsLoseNoDigits) { expect_accurate_sums(is_emulated ? 100'000 : 10'000'000); }

TEST(Accuracy, DISABLED_AHundredMillionTermsLoseNoDigits) { expect_accurate_sums(100'000'000); }

TEST(Accuracy, ALongSumKeepsAnInfinity) {
  Reals values(is_emulated ? 5000 : 5'000'000, 1);
  values[1234] = std::numeric_limits<double>::infinity();
  EXPECT_EQ(summed("i->", upload(values)), Reals{values[1234]});
}

TEST(Accuracy, AnInfiniteFactorMeetsNoPadding) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  Index const i(21), j(37), k(19), two(2);
  EXPECT_EQ(summed("ij,i->i", seq({i, j}), filled(infinity, {i})), Reals(21, infinity));
  EXPECT_EQ(contracted(filled(infinity, {i, j}), seq({j, k})), Reals(element_count({i, k}), infinity));
  auto const out = filled(1.0, {Index(1), Index(2), two});
  unfray::einsum_into(Exec{}, Scale{infinity}, out, "ab,b->abb", seq({Index(1), two}), filled(infinity, {two}));
  EXPECT_EQ(elements(out), (Reals{infinity, 0, 0, infinity}));
}

TEST(Accuracy, RoundingDoesNotDependOnTheThreadCount) {
  std::vector<float> values(is_emulated ? 5001 : 500'001);
  std::mt19937 random(5);
  for (float& value : values) value = std::normal_distribution<float>()(random);
  auto const view = upload(values);
  Exec const& other = support::other_instance();
  EXPECT_EQ(summed("i->", view), unfray::to_vector(other, unfray::einsum(other, "i->", view)));
}

/// Large enough for stores that bypass the cache, in rows that start at every alignment.
TEST(Accuracy, ALargeResultIsWholeAtAnyAlignment) {
  Index const i(is_emulated ? 31 : 3001), j(1531);
  auto const a = seq({i, j});
  auto const storage = upload(Reals(element_count({i, j}) + 2, -1));
  auto const inner = Kokkos::subview(storage, Kokkos::pair<std::size_t, std::size_t>(1, storage.size() - 1));
  for (bool const transposes : {false, true}) {
    unfray::contract_into(Exec{}, Scale{2}, unfray::row_major(inner, transposes ? Indices{j, i} : Indices{i, j}), a,
                          unfray::weights(filled(0.5, {j})));
    Reals expected(storage.size(), -1);
    for (std::int64_t k = 0; k < element_count({i, j}); ++k) {
      expected[1 + (transposes ? k % j.extent() * i.extent() + k / j.extent() : k)] = static_cast<double>(k + 1);
    }
    EXPECT_TRUE(support::download(storage) == expected) << transposes;
  }
}

TEST(Accuracy, LargeEmbeddingsAndMatrixProductsAreWhole) {
  Index const i(is_emulated ? 301 : 300'001), j(3), k(9);
  Reals embedded(element_count({i, j, j}));
  for (std::int64_t value = 0; value < element_count({i, j}); ++value) {
    embedded[value / 3 * 9 + value % 3 * 4] = static_cast<double>(value + 1);
  }
  EXPECT_TRUE(summed("ij->ijj", seq({i, j})) == embedded);
  auto const a = seq({i, k});
  auto const identity = unfray::einsum(Exec{}, "k->kk", filled(1.0, {k}));
  EXPECT_TRUE(summed("ik,kl->il", a, identity) == elements(a));
}

TEST(Accuracy, DISABLED_OffsetsPass32Bits) {
  Index const i(70'145), j(65'003);
  std::vector<std::int8_t> ramp(j.extent());
  for (std::size_t k = 0; k < ramp.size(); ++k) ramp[k] = static_cast<std::int8_t>(k % 100);
  auto const outer = unfray::contract(Exec{}, filled<std::int8_t>(1, {i}), tensor(ramp, {j}));
  // The sum wraps around, and 70,145 is 1 more than a multiple of 256.
  EXPECT_TRUE(summed("ji->j", unfray::einsum(Exec{}, "ij->ji", outer)) == ramp);
}

}  // namespace
}  // namespace contraction_test
