#include <cmath>
#include <support/small_stack.hpp>
#include <type_traits>
#include "tensors.hpp"

namespace contraction_test {
namespace {

TEST(Contract, TraceOfFloatsIsAFloat) {
  Index const m(2, "m"), n(2, "n");
  auto const trace = contracted(seq<float>({m, n}), delta(m, n));
  static_assert(std::is_same_v<decltype(trace), std::vector<float> const>);
  EXPECT_EQ(trace, std::vector<float>{5});
}

TEST(Contract, DeltaOfUnequalExtentsTruncatesAndPads) {
  Index const i(3), j(2);
  EXPECT_EQ(contracted(seq({i}), delta(i, j)), (Reals{1, 2}));
  EXPECT_EQ(contracted(seq({j}), delta(i, j)), (Reals{1, 2, 0}));
}

TEST(Contract, DiagonalWeighsATrace) {
  Index const i(2), j(2);
  EXPECT_EQ(contracted(seq({i, j}), diag({10, 100}, {i, j})), Reals{410});
}

TEST(Contract, DeltasAloneGiveADoubleOrTheNamedType) {
  Index const i(2), j(2);
  EXPECT_EQ(contracted(delta(i, j), delta(i, j)), Reals{2});
  EXPECT_EQ(elements(unfray::contract<int>(Exec{}, delta(i, j), delta(i, j))), std::vector<int>{2});
  EXPECT_EQ(contracted(), Reals{1});
}

TEST(Contract, LoopsOfDeltasAreCountedAndNotWalked) {
  Index const i(std::int64_t{1} << 50), j(std::int64_t{1} << 60), k(std::int64_t{1} << 40);
  EXPECT_EQ(contracted(delta(i, j), delta(i, j), delta(k), delta(k)), Reals{0x1p90});
}

TEST(Contract, DeltasAndDiagonalsAloneStayDiagonal) {
  Index const i(3), j(2), k(3);
  auto const product = unfray::contract(Exec{}, delta(i, j), delta(j, k));
  EXPECT_EQ(product.kind(), TensorKind::diagonal);
  EXPECT_EQ(product.storage().size(), 2);
  EXPECT_EQ(elements(product), (Reals{1, 0, 0, 0, 1, 0, 0, 0, 0}));

  Index const a(2), b(2), c(2), d(2);
  auto const outer = unfray::contract(Exec{}, diag({2, 3}, {a, b}), diag({5, 7}, {c, d}));
  EXPECT_EQ(outer.storage().size(), 4);
  EXPECT_EQ(contracted(outer, delta(b, c)), (Reals{10, 0, 0, 21}));
}

TEST(Contract, StructuralZerosMakeNoNaN) {
  Index const i(2), j(2), k(2);
  EXPECT_EQ(bits(contracted(tensor({1, infinity, infinity, 4}, {i, j}), delta(i, j))), bits({5}));
  EXPECT_EQ(bits(contracted(tensor({infinity, 2}, {i}), delta(i, j, k))), bits({infinity, 0, 0, 2}));
  EXPECT_EQ(bits(contracted(tensor({3, infinity}, {i}), diag({2}, {i, j}))), bits({6, 0}));
}

TEST(Contract, RelabellingKeepsAComplexInfinity) {
  Index const i(37), j(37);
  EXPECT_EQ(bits(contracted(filled(Complex(infinity, 1), {i}), delta(i, j))),
            bits(Complexes(37, Complex(infinity, 1))));
}

TEST(Contract, AnEmptySumIsZero) {
  Index const i(0), j(2), k(0);
  EXPECT_EQ(contracted(seq({j, i}), seq({i})), (Reals{0, 0}));
  EXPECT_EQ(contracted(delta(i, k), delta(i, k)), Reals{0});
  EXPECT_EQ(contracted(seq({j, i}), delta(i, k)), Reals{});
}

TEST(Contract, FreeIndicesComeOperandByOperand) {
  Index const i(2), j(3), k(3), l(2);
  auto const product = unfray::contract(Exec{}, delta(k, j), seq({i, j}), tensor({1.0, 10.0}, {l}));
  EXPECT_EQ(product.indices(), (Indices{k, i, l}));
  EXPECT_EQ(elements(product), (Reals{1, 10, 4, 40, 2, 20, 5, 50, 3, 30, 6, 60}));
}

TEST(Contract, ARelabellingHasFreshStorage) {
  Index const i(3), j(3);
  Tensor<double const> a = seq({i});
  double const* const before = a.storage().data();
  Tensor<double const> const original = a;
  a = unfray::contract(Exec{}, a, delta(i, j));
  EXPECT_NE(a.storage().data(), before);
  EXPECT_EQ(elements(a), elements(original));
}

TEST(Contract, RealTimesComplexIsComplexAtTheSamePrecision) {
  using Single = Kokkos::complex<float>;
  Index const i(2), j(2);
  auto const phases = unfray::diagonal(upload<Single>({{0, 1}, {1, 1}}), {i, j});
  EXPECT_EQ(contracted(seq<float>({i}), unfray::conj(phases)), (std::vector<Single>{{0, -1}, {2, -2}}));
}

TEST(Contract, MixedTypesWidenOnlyAsFarAsTheyMust) {
  using unfray::detail::Promotion;
  static_assert(std::is_same_v<Promotion<int, float>::type, float>);
  static_assert(std::is_same_v<Promotion<std::int8_t, std::int16_t>::type, std::int16_t>);
  static_assert(std::is_same_v<Promotion<unsigned, int>::type, std::int64_t>);
  static_assert(std::is_same_v<Promotion<Kokkos::complex<float>, double>::type, Complex>);
  Index const i(20);
  EXPECT_EQ(contracted(seq<int>({i}), filled(0.5, {i})), Reals{105});
}

TEST(Contract, IntegersWrapAround) {
  Index const i(2);
  EXPECT_EQ(contracted(tensor<int>({INT32_MAX, 1}, {i}), delta(i)), std::vector<int>{INT32_MIN});
}

TEST(Contract, WeightsKeepTheirIndex) {
  Index const i(2), j(2);
  auto const product = unfray::contract(Exec{}, unfray::weights(upload<double>({1, 10}), j), seq({i, j}));
  EXPECT_EQ(product.indices(), (Indices{i, j}));
  EXPECT_EQ(elements(product), (Reals{1, 20, 3, 40}));
}

TEST(Contract, ReachesRank64) {
  Indices indices;
  for (int axis = 0; axis < 64; ++axis) indices.emplace_back(axis % 21 == 0 ? 2 : 1);
  EXPECT_EQ(contracted(seq(indices), delta(indices[0], indices[63])), (Reals{11, 15, 19, 23}));
  Indices wide;
  for (int axis = 0; axis < 64; ++axis) wide.emplace_back(1000);
  EXPECT_EQ(unfray::contract(Exec{}, delta(wide)).storage().size(), 1000);
  EXPECT_TRUE(fails_with([&] { elements(delta(wide)); }, {"unfray::to_vector", "larger than memory"}));
  EXPECT_TRUE(fails_with([&] { contracted(seq(indices), seq({Index(1)})); }, {"at most 64", "65"}));
}

TEST(Contract, TakesAnyNumberOfDiagonals) {
  Indices chain{Index(3)};
  std::vector<Tensor<double>> operands{seq({chain[0]})};
  for (int link = 0; link < 200; ++link) {
    chain.emplace_back(3);
    operands.push_back(diag({1, -1, 2}, {chain[link], chain[link + 1]}));
  }
  EXPECT_EQ(contracted(operands), (Reals{1, 2, 3 * 0x1p200}));
}

TEST(Contract, SeparateTracesAreNotMultipliedOut) {
  std::vector<Tensor<double>> operands;
  for (int trace = 0; trace < 5; ++trace) {
    Index const i(1024), j(1024);
    operands.insert(operands.end(), {diag(Reals(1024, 2), {i, j}), delta(i, j)});
  }
  EXPECT_EQ(contracted(operands), Reals{0x1p55});
}

TEST(Contract, RefusesAnIndexInThreeOperands) {
  Index const u(2, "u"), v(2, "v");
  EXPECT_TRUE(fails_with([&] { contracted(seq({u}), seq({u}), delta(u, v)); },
                         {"unfray::contract", to_string(u), "operands 0, 1 and 2"}));
  EXPECT_TRUE(fails_with([&] { contracted(seq({u}), unfray::weights(seq({v}))); }, {"weights", to_string(v)}));
}

double ising_log_partition_function(int side) {
  constexpr double coupling = 0.3;
  auto const bond = upload<double>({std::exp(coupling), std::exp(-coupling), std::exp(-coupling), std::exp(coupling)});
  std::vector<Indices> legs(side * side);
  std::vector<Tensor<double>> network;
  for (int site = 0; site < side * side; ++site) {
    for (int const neighbour : {site / side * side + (site + 1) % side, (site + side) % (side * side)}) {
      network.push_back(unfray::row_major(bond, {legs[site].emplace_back(2), legs[neighbour].emplace_back(2)}));
    }
  }
  for (Indices const& site : legs) network.emplace_back(delta(site));
  return std::log(unfray::to_scalar(Exec{}, unfray::contract(Exec{}, network)));
}

TEST(Contract, GivesTheIsingTorusItsPartitionFunction) {
  EXPECT_NEAR(ising_log_partition_function(4), 12.785523325713681, 1e-13);
  support::on_small_stack([] { EXPECT_NEAR(ising_log_partition_function(8), 50.609330498184776, 1e-12); });
}

}  // namespace
}  // namespace contraction_test
