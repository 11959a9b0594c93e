#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <support/call_log.hpp>
#include "tensors.hpp"

namespace contraction_test {
namespace {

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

TEST(Accuracy, LongFloatSumsLoseNoDigits) { expect_accurate_sums(10'000'000); }

TEST(HugeContraction, AHundredMillionTermsLoseNoDigits) { expect_accurate_sums(100'000'000); }

TEST(Accuracy, ALongSumKeepsAnInfinity) {
  Reals values(5'000'000, 1);
  values[1234] = infinity;
  EXPECT_EQ(bits(summed("i->", upload(values))), bits({infinity}));
}

TEST(Accuracy, ANaNInAnyArgumentReachesTheResult) {
  auto const gives_nan = [](double alpha, double beta, double value) {
    auto const out = upload<double>({1});
    Reals values(100'000, 1);
    values[777] = value;
    unfray::einsum_into(Exec{}, Scale{alpha, beta}, unfray::row_major(out, {}), "i->", upload(values));
    return unfray::detail::is_nan(support::download(out)[0]);
  };
  EXPECT_TRUE(gives_nan(not_a_number, 0, 1));
  EXPECT_TRUE(gives_nan(1, not_a_number, 1));
  EXPECT_TRUE(gives_nan(1, 0, not_a_number));
  EXPECT_FALSE(gives_nan(1, 0, 1));
}

TEST(Accuracy, AnInfiniteFactorMeetsNoPadding) {
  Index const i(21), j(37), k(19), two(2);
  EXPECT_EQ(bits(summed("ij,i->i", seq({i, j}), filled(infinity, {i}))), bits(Reals(21, infinity)));
  EXPECT_EQ(bits(contracted(filled(infinity, {i, j}), seq({j, k}))), bits(Reals(element_count({i, k}), infinity)));
  auto const out = filled(1.0, {Index(1), Index(2), two});
  unfray::einsum_into(Exec{}, Scale{infinity}, out, "ab,b->abb", seq({Index(1), two}), filled(infinity, {two}));
  EXPECT_EQ(bits(elements(out)), bits({infinity, 0, 0, infinity}));
}

TEST(Accuracy, RoundingDoesNotDependOnTheThreadCount) {
  std::vector<float> values(500'001);
  std::mt19937 random(5);
  for (float& value : values) value = std::normal_distribution<float>()(random);
  auto const view = upload(values);
  Exec const& other = support::other_instance();
  EXPECT_EQ(summed("i->", view), unfray::to_vector(other, unfray::einsum(other, "i->", view)));
}

/// Where a row's wide packs start depends on its address. Fused multiply-add must not tell them from single numbers.
TEST(Accuracy, RoundingDoesNotDependOnWhereAnElementLies) {
  Index const i(1'400'001);
  Complex const a(0.1, 0.7), b(1.3, -0.9);
  Complexes const products = summed("i,i->i", filled(a, {i}), filled(b, {i}));
  EXPECT_EQ(std::ranges::count(products, products[0]), i.extent());
  auto const out = filled(b, {Index(1003)});
  unfray::contract_into(Exec{}, Scale{a, b}, out, filled(a, out.indices()));
  Complexes const blends = elements(out);
  EXPECT_EQ(std::ranges::count(blends, blends[0]), 1003);
}

template <class T>
struct ClosedLoops {
  std::vector<Tensor<T>> operands;

  ClosedLoops& loops(int count, std::int64_t extent) {
    for (int loop = 0; loop < count; ++loop) operands.insert(operands.end(), 2, delta(Index(extent)));
    return *this;
  }

  ClosedLoops& times(int count, T scalar) {
    operands.insert(operands.end(), count, filled(scalar, {}));
    return *this;
  }

  T value() const { return contracted(operands)[0]; }
};

TEST(Accuracy, FactorsFromDeltasDoNotOverflowWhereTheAnswerFits) {
  EXPECT_EQ(ClosedLoops<float>().loops(128, 2).times(128, 0.5F).value(), 1);
  EXPECT_EQ(ClosedLoops<float>().loops(100, 2).times(200, 0.5F).value(), 0x1p-100F);
  EXPECT_EQ(ClosedLoops<float>().loops(20, 2).loops(20, 1 << 30).times(20, 0x1p-30F).times(20, 0.5F).value(), 1);
  EXPECT_EQ(ClosedLoops<double>().loops(50, std::int64_t{1} << 60).times(3, 0x1p-1000).value(), 1);
  EXPECT_NEAR(ClosedLoops<double>().loops(700, 3).times(700, 1 / 3.0).value(), 1, 1e-12);
  EXPECT_EQ(ClosedLoops<Complex>().loops(40, 1 << 30).times(2, {0, 0x1p-600}).value(), Complex(-1));
  EXPECT_EQ(ClosedLoops<int>().loops(19, 3).times(1, -1).value(), -1162261467);
  EXPECT_EQ(bits({ClosedLoops<float>().loops(300, 2).times(1, 0).value()}), bits({0}));
  EXPECT_EQ(bits({ClosedLoops<float>().loops(300, 2).times(1, 1).value()}), bits({infinity}));
}

TEST(Accuracy, TensorsAndAlphaMakeUpForLargeFactorsFromDeltas) {
  Index const i(2);
  auto const loops = ClosedLoops<float>().loops(200, 2).operands;
  auto const small = tensor<float>({0x1p-100F, 0x3p-100F}, {i});
  EXPECT_EQ(contracted(loops, small, small), std::vector<float>{10});
  unfray::contract_into(Exec{}, Scale{0x1p-100F}, small, loops, small);
  EXPECT_EQ(elements(small), (std::vector<float>{1, 3}));
}

/// Large enough for stores that bypass the cache, in rows that start at every alignment.
TEST(Accuracy, ALargeResultIsWholeAtAnyAlignment) {
  Index const i(3001), j(1531);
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
  Index const i(300'001), j(3), k(9);
  Reals embedded(element_count({i, j, j}));
  for (std::int64_t value = 0; value < element_count({i, j}); ++value) {
    embedded[value / 3 * 9 + value % 3 * 4] = static_cast<double>(value + 1);
  }
  EXPECT_TRUE(summed("ij->ijj", seq({i, j})) == embedded);
  auto const a = seq({i, k});
  auto const identity = unfray::einsum(Exec{}, "k->kk", filled(1.0, {k}));
  EXPECT_TRUE(summed("ik,kl->il", a, identity) == elements(a));
}

TEST(HugeContraction, OffsetsPass32Bits) {
  Index const i(70'145), j(65'003);
  std::vector<std::int8_t> ramp(j.extent());
  for (std::size_t k = 0; k < ramp.size(); ++k) ramp[k] = static_cast<std::int8_t>(k % 100);
  auto const outer = unfray::contract(Exec{}, filled<std::int8_t>(1, {i}), tensor(ramp, {j}));
  // The sum wraps around, and 70,145 is 1 more than a multiple of 256.
  EXPECT_TRUE(summed("ji->j", unfray::einsum(Exec{}, "ij->ji", outer)) == ramp);
}

}  // namespace
}  // namespace contraction_test
