#include <bit>
#include <cmath>
#include <complex>
#include <random>
#include <set>
#include <support/overlap_table.hpp>
#include "tensors.hpp"

namespace contraction_test {
namespace {

using unfray::contract_into;
using unfray::einsum_into;
using unfray::weights;

TEST(ContractInto, OutSetsTheOrder) {
  Index const i(2), j(3), k(3);
  auto const out = filled(0.0, {k, i});
  contract_into(Exec{}, out, seq({i, j}), delta(j, k));
  EXPECT_EQ(elements(out), (Reals{1, 4, 2, 5, 3, 6}));
}

TEST(ContractInto, BlendsWithAlphaAndBeta) {
  Index const i(2), j(2), k(2);
  auto const out = seq({j, k});
  contract_into(Exec{}, Scale{10, 0.5}, out, seq({i}), delta(i, j, k));
  EXPECT_EQ(elements(out), (Reals{10.5, 1, 1.5, 22}));
  auto const complex = filled(Complex(1, 0), {i});
  contract_into(Exec{}, Scale{Complex(0, 1), std::complex<float>(0, 2)}, unfray::conj(complex), seq({i}));
  EXPECT_EQ(elements(complex), (Complexes{{0, -3}, {0, -4}}));
}

TEST(ContractInto, BetaOfZeroNeverReadsOut) {
  Index const i(40), j(40), k(40), none(0);
  auto const is_overwritten = [&](auto const&... operands) {
    auto const out = filled(not_a_number, {j, k});
    contract_into(Exec{}, Scale{1.0, 0.0}, out, operands...);
    return bits(elements(out)) == bits(contracted(operands...));
  };
  EXPECT_TRUE(is_overwritten(seq({j, k})));
  EXPECT_TRUE(is_overwritten(seq({i}), delta(i, j, k)));
  EXPECT_TRUE(is_overwritten(seq({j, i}), seq({i, k})));
  EXPECT_TRUE(is_overwritten(seq({j, none}), seq({none, k})));
}

TEST(ContractInto, RefusesAnOutputThatDoesNotFit) {
  Index const i(2, "i"), j(2, "j");
  EXPECT_TRUE(fails_with([&] { contract_into(Exec{}, seq({j}), seq({i})); }, {"contract_into", "out has index j#"}));
  EXPECT_TRUE(fails_with([&] { contract_into(Exec{}, seq({j}), seq({i, j})); }, {to_string(i), "which out lacks"}));
  EXPECT_TRUE(fails_with([&] { contract_into(Exec{}, diag({1, 2}, {i, j}), seq({i, j})); }, {"out is a diagonal"}));
  EXPECT_TRUE(fails_with([&] { contract_into(Exec{}, Tensor<double>(delta(i)), seq({i})); }, {"is a delta"}));
  static_assert(!unfray::OutputFor<Tensor<float>, Exec, Tensor<double>>);
  static_assert(!unfray::OutputFor<Tensor<double>, Exec, Tensor<Complex>>);
  static_assert(!unfray::OutputFor<Tensor<double const>, Exec, Tensor<double>>);
  static_assert(!unfray::CoefficientOf<double, int> && !unfray::CoefficientOf<Complex, double>);
}

TEST(Scale, MultipliesInPlaceByEveryWeight) {
  Index const i(2), j(2), k(2);
  auto const a = seq({i, j});
  unfray::scale(Exec{}, a, weights(upload<double>({1, 10}), i), weights(diag({2, 3}, {j, k}), j),
                weights(tensor({1.0, -1.0, 1.0, 1.0}, {j, i})));
  EXPECT_EQ(elements(a), (Reals{2, 6, -60, 120}));
}

TEST(Scale, KeepsADiagonalAndZeroesBeyondShortWeights) {
  Index const i(3), j(3);
  auto const d = diag({1, 2, 3}, {i, j});
  unfray::scale(Exec{}, d, weights(diag({5, 7}, {i, j}), j));
  EXPECT_EQ(support::download(d.storage()), (Reals{5, 14, 0}));
}

TEST(Scale, TakesWeightsOnEachOfManyIndices) {
  Indices qubits;
  std::vector<unfray::Weights<double>> gates;
  for (int qubit = 0; qubit < 14; ++qubit) qubits.emplace_back(2);
  for (int a = 0; a < 14; ++a) {
    for (int b = 0; b < a; ++b) gates.push_back(weights(tensor({1.0, 1.0, 1.0, 2.0}, {qubits[a], qubits[b]})));
  }
  auto const state = filled(1.0, qubits);
  unfray::scale(Exec{}, state, gates);
  Reals expected;
  for (unsigned bits = 0; bits < 1U << 14; ++bits) {
    expected.push_back(std::ldexp(1, std::popcount(bits) * (std::popcount(bits) - 1) / 2));
  }
  EXPECT_EQ(elements(state), expected);
}

TEST(Overlap, ElementForElementIsAllowed) {
  Index const i(2), j(2), k(3001);
  auto const a = seq({i, j});
  einsum_into(Exec{}, Scale{1, 1}, a, "ij,ij->ij", a, a);
  EXPECT_EQ(elements(a), (Reals{2, 6, 12, 20}));
  einsum_into(Exec{}, a, "ii->ii", a);
  EXPECT_EQ(elements(a), (Reals{2, 0, 0, 20}));
  auto const x = seq({i});
  einsum_into(Exec{}, x, "i,ik->i", x, filled(1.0, {i, k}));
  EXPECT_EQ(elements(x), (Reals{3001, 6002}));
}

TEST(Overlap, ElementForElementIsRightAtEverySize) {
  for (std::int64_t const rows : {1, 3, 65, 300}) {
    for (std::int64_t const columns : {1, 7, 257, 1100}) {
      Index const i(rows), j(columns), k(3);
      auto const expect_as_apart = [&](char const* subscripts, auto const& other) {
        auto const a = seq({i, j});
        auto const apart = seq({i, j});
        einsum_into(Exec{}, Scale{2, 3}, apart, subscripts, other, a);
        einsum_into(Exec{}, Scale{2, 3}, a, subscripts, other, a);
        EXPECT_TRUE(elements(a) == elements(apart)) << subscripts << " of " << rows << " by " << columns;
      };
      expect_as_apart("j,ij->ij", seq({j}));
      expect_as_apart("ji,ij->ij", seq({j, i}));
      expect_as_apart("kj,ij->ij", seq({k, j}));
    }
  }
}

TEST(Overlap, AnyOtherGoesThroughTheWorkspace) {
  Index const i(2), j(2), k(2);
  auto const a = tensor({0.0, 1.0, 2.0, 3.0}, {i, j});
  einsum_into(Exec{}, a, "pq,qr->pr", a, seq({j, k}));
  EXPECT_EQ(elements(a), (Reals{3, 4, 11, 16}));
  contract_into(Exec{}, Scale{1, 1}, a, unfray::relabel(a, {i, j}, {j, i}));
  EXPECT_EQ(elements(a), (Reals{6, 15, 15, 32}));
  unfray::scale(Exec{}, a, weights(Kokkos::subview(a.storage(), Kokkos::pair(0, 2)), j));
  EXPECT_EQ(elements(a), (Reals{36, 225, 90, 480}));
}

TEST(Overlap, AtAnyShiftGivesWhatACopyWould) {
  Index const i(70), j(70);
  auto const b = seq({i, j});
  for (char const* subscripts : {"ij,ij->ij", "ij,ij->ji", "ik,kj->ij", "ij,ij->ii"}) {
    for (std::int64_t const shift : {0, 1, 69, 4899}) {
      auto const values = seq({Index(9800)}).storage();
      auto const from = [&](std::int64_t first) {
        return unfray::row_major(Kokkos::subview(values, Kokkos::pair(first, first + 4900)), {i, j});
      };
      auto const apart = unfray::contract(Exec{}, from(shift));
      einsum_into(Exec{}, Scale{2, 3}, apart, subscripts, from(0), b);
      einsum_into(Exec{}, Scale{2, 3}, from(shift), subscripts, from(0), b);
      EXPECT_TRUE(elements(from(shift)) == elements(apart)) << subscripts << " at " << shift;
    }
  }
}

TEST(Overlap, APlanTakesItOnlyIfItWasPlanned) {
  Index const i(2), j(2), k(2);
  auto const plan = unfray::plan_contract(Exec{}, seq({i, k}), seq({i, j}), seq({j, k}));
  EXPECT_TRUE(support::refuses_overlaps("unfray::ContractionPlan::run", [&](support::TrialViews& views) {
    auto const a = unfray::row_major(views.read<double>("a", {1, 2, 3, 4}), {i, j});
    auto const b = unfray::row_major(views.read<double>("b", {5, 6, 7, 8}), {j, k});
    plan.run(Exec{}, unfray::row_major(views.written<double>("out", {9, 9, 9, 9}), {i, k}), a, b);
  }));
  auto const a = seq({i, j});
  unfray::plan_einsum(Exec{}, a, "ij->ji", a).run(Exec{}, a, a);
  EXPECT_EQ(elements(a), (Reals{1, 3, 2, 4}));
}

TEST(Overlap, OfOutWithItselfIsRefusedBeforeAWrite) {
  auto const values = upload<double>({1, 2});
  support::Strided<double> const repeated(values.data(), Kokkos::LayoutStride(2, 0));
  EXPECT_TRUE(fails_with([&] { einsum_into(Exec{}, repeated, "i->i", seq({Index(2)})); }, {"overlap itself"}));
  EXPECT_EQ(support::download(values), (Reals{1, 2}));
}

TEST(Overlap, IsFoundExactlyAmongInterleavedStrides) {
  auto const values = upload(Reals(100));
  auto const elsewhere = upload(Reals(100));
  std::mt19937 random(3);
  using Matrix = Kokkos::View<double**, Kokkos::LayoutStride>;
  auto const any_matrix = [&](std::size_t first, std::set<std::size_t>& cells) {
    Kokkos::LayoutStride const layout(3, 1 + random() % 12, 4, 1 + random() % 12);
    for (std::size_t k = 0; k < 12; ++k) cells.insert(first + k / 4 * layout.stride[0] + k % 4 * layout.stride[1]);
    return Matrix(values.data() + first, layout);
  };
  for (int trial = 0; trial < 500; ++trial) {
    std::set<std::size_t> written;
    std::set<std::size_t> read;
    Matrix const out = any_matrix(20, written);
    Matrix const in = any_matrix(21 + random() % 10, read);
    auto const run_apart = [&] {
      unfray::plan_einsum(Exec{}, out, "ij->ij", Matrix(elsewhere.data(), in.layout())).run(Exec{}, out, in);
    };
    bool clashes = written.size() < 12;
    for (std::size_t const cell : read) clashes = clashes || written.contains(cell);
    ASSERT_EQ(bool(fails_with(run_apart, {"overlap"})), clashes) << trial;
  }
}

TEST(Plan, RunsOnNewData) {
  Index const i(2), j(2), k(2);
  auto const plan = unfray::plan_contract(Exec{}, seq({k, i}), seq({i, j}), diag({0, 0}, {j, k}));
  Index const a(2), b(2), c(2);
  auto const out = filled(1.0, {c, a});
  plan.run(Exec{}, Scale{2, 1}, out, seq({a, b}), diag({1, 10}, {b, c}));
  EXPECT_EQ(elements(out), (Reals{3, 7, 41, 81}));

  auto const x = upload<double>({1, 2});
  auto const squares = unfray::plan_einsum(Exec{}, upload<double>({0, 0}), "i,i->i", x, x);
  for (int run = 0; run < 2; ++run) squares.run(Exec{}, x, x, x);
  EXPECT_EQ(support::download(x), (Reals{1, 16}));
}

TEST(Plan, RefusesWhatItWasNotMadeFor) {
  Index const i(2), j(2), k(3);
  auto const x = seq({i});
  auto const a = seq({i, j});
  auto const plan = unfray::plan_contract(Exec{}, x, a, seq({j}));
  EXPECT_TRUE(fails_with([&] { plan.run(Exec{}, x, a); }, {"ContractionPlan::run", "for 2 operands, but got 1"}));
  EXPECT_TRUE(fails_with([&] { plan.run(Exec{}, x, seq({i, k}), seq({k})); }, {"operand 0", "extents"}));
  EXPECT_TRUE(fails_with([&] { plan.run(Exec{}, x, unfray::transpose(a, {j, i}), seq({j})); }, {"strides"}));
  EXPECT_TRUE(fails_with([&] { plan.run(Exec{}, x, seq({j, i}), seq({j})); }, {"indices must connect"}));
  EXPECT_TRUE(fails_with([&] { plan.run(Exec{}, x, a, delta(j)); }, {"operand 1", "kind"}));
  EXPECT_TRUE(fails_with([&] { plan.run(Exec{}, x.storage(), a, seq({j})); }, {"got a View"}));
  EXPECT_TRUE(fails_with([&] { plan.run(Exec{}, x, a, unfray::relabel(x, {i}, {j})); }, {"overlaps an operand"}));
  auto const row_sums = unfray::plan_einsum(Exec{}, seq({i}), "i,ij->i", x, a);
  EXPECT_TRUE(fails_with([&] { row_sums.run(Exec{}, x, x, a); }, {"when it was planned"}));
  EXPECT_EQ(elements(x), (Reals{1, 2}));
}

}  // namespace
}  // namespace contraction_test
