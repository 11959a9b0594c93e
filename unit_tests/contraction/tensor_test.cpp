#include <sstream>
#include "tensors.hpp"

namespace contraction_test {
namespace {

using support::download;
using unfray::prime;

TEST(Index, IsEqualByIdentityAndPrimeLevel) {
  Index const i(2, "i");
  EXPECT_NE(i, Index(2, "i"));
  EXPECT_NE(i, prime(i));
  EXPECT_EQ(prime(prime(i)), prime(i, 2));
  EXPECT_EQ(prime(prime(i), -1), i);
  EXPECT_TRUE(fails_with([&] { prime(i, -1); }, {"unfray::prime", to_string(i), "-1"}));
  EXPECT_TRUE(fails_with([] { return Index(-3); }, {"unfray::Index", "-3"}));
}

TEST(Index, PrintsItsId) {
  Index const i(2, "i");
  std::string const name = "i#" + std::to_string(i.id());
  EXPECT_EQ(to_string(prime(i, 2)), name + "'':2");
  EXPECT_EQ(to_string(prime(i, 7)), name + "'7:2");
  EXPECT_NE(to_string(i), to_string(Index(2, "i")));
}

TEST(Tensor, WrapsAViewAndKeepsItAlive) {
  Index const i(2), j(3);
  Kokkos::View<double**, Kokkos::LayoutLeft> view("view", 2, 3);
  unfray::einsum_into(Exec{}, view, "ij->ij", seq({i, j}));
  Tensor const a(view, {i, j});
  EXPECT_EQ(a.storage().data(), view.data());
  view = {};
  EXPECT_EQ(a.storage().use_count(), 1);
  EXPECT_EQ(elements(a), (Reals{1, 2, 3, 4, 5, 6}));
}

TEST(Tensor, FlatViewsMayBeInEitherOrderAndStrided) {
  Index const i(2), j(3);
  auto const flat = support::upload_strided<double>({1, 2, 3, 4, 5, 6});
  EXPECT_EQ(elements(unfray::row_major(support::as_const(flat), {i, j})), (Reals{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(elements(unfray::column_major(support::unmanaged(flat), {i, j})), (Reals{1, 3, 5, 2, 4, 6}));
  EXPECT_EQ(contracted(unfray::diagonal(flat, {Index(6)})), (Reals{1, 2, 3, 4, 5, 6}));
}

TEST(Tensor, RefusesIndicesThatDoNotFit) {
  Index const u(2, "u"), v(3, "v"), huge(std::int64_t{1} << 40);
  auto const two = upload<double>({1, 2});
  EXPECT_TRUE(fails_with([&] { delta(u, u); }, {"unfray::delta", "twice", to_string(u)}));
  EXPECT_TRUE(fails_with([&] { seq({u, u}); }, {"unfray::row_major", "twice"}));
  EXPECT_TRUE(fails_with([&] { return Tensor(two, {v}); }, {"unfray::Tensor", to_string(v), "which is 2"}));
  EXPECT_TRUE(fails_with([&] { return Tensor(two, {u, v}); }, {"rank 1", "got 2"}));
  EXPECT_TRUE(fails_with([&] { unfray::column_major(two, {u, v}); }, {"need 6 elements", "has 2"}));
  EXPECT_TRUE(fails_with([&] { unfray::row_major(two, {huge, prime(huge)}); }, {"does not fit 64 bits"}));
  EXPECT_TRUE(fails_with([&] { diag({1, 2, 3}, {v, u}); }, {"unfray::diagonal", "3 values", to_string(u)}));
  EXPECT_TRUE(fails_with([&] { unfray::weights(two, v); }, {"unfray::weights", to_string(v), "got 2"}));
  EXPECT_TRUE(fails_with([&] { unfray::weights(seq({u, v}), v); }, {"vector or a diagonal"}));
  EXPECT_TRUE(fails_with([&] { unfray::relabel(seq({u}), {u}, {v}); },
                         {"unfray::relabel", to_string(v) + " replaces " + to_string(u)}));
  EXPECT_TRUE(fails_with([&] { unfray::transpose(seq({u, v}), {u}); }, {"unfray::transpose", "all 2"}));
  EXPECT_TRUE(fails_with([&] { unfray::take_diagonal(seq({u}), {u, v}); }, {"no index " + to_string(v)}));
  EXPECT_TRUE(fails_with([&] { prime(seq({u, prime(u)}), {u}); }, {"unfray::prime", "twice"}));
  EXPECT_TRUE(fails_with([&] { unfray::to_scalar(Exec{}, seq({u})); }, {"unfray::to_scalar", to_string(u)}));
}

TEST(Tensor, OtherIndicesShareItsStorage) {
  Index const i(3), j(2), k(3);
  auto const a = seq({i, j});
  EXPECT_EQ(prime(a, {j}).indices(), (Indices{i, prime(j)}));
  EXPECT_EQ(prime(a).indices(), (Indices{prime(i), prime(j)}));
  EXPECT_EQ(unfray::relabel(a, {i}, {k}).indices(), (Indices{k, j}));
  EXPECT_EQ(elements(unfray::transpose(a, {j, i})), (Reals{1, 3, 5, 2, 4, 6}));
  auto const along = unfray::take_diagonal(a, {i, j});
  EXPECT_EQ(along.indices(), Indices{j});
  unfray::scale(Exec{}, along, unfray::weights(upload<double>({10, 100}), j));
  EXPECT_EQ(elements(a), (Reals{10, 2, 3, 400, 5, 6}));
}

TEST(Tensor, DiagonalsStayDiagonalUnderOtherIndices) {
  Index const i(2), j(3), k(2), l(2);
  EXPECT_EQ(elements(unfray::transpose(diag({1, 2}, {i, j}), {j, i})), (Reals{1, 0, 0, 2, 0, 0}));
  EXPECT_EQ(download(unfray::take_diagonal(diag({1, 2}, {j, i}), {j, i}).view<1>()), (Reals{1, 2}));
  auto const outer = unfray::contract(Exec{}, diag({1, 2}, {i, j}), diag({3, 5}, {k, l}));
  EXPECT_EQ(elements(unfray::take_diagonal(outer, {j, l})), (Reals{3, 0, 0, 0, 0, 0, 0, 10}));
  EXPECT_EQ(elements(prime(delta(i, j))), (Reals{1, 0, 0, 0, 1, 0}));
}

TEST(Tensor, ConjugatesWithoutACopy) {
  auto const a = tensor<Complex>({{1, 2}}, {Index(1)});
  EXPECT_EQ(unfray::conj(a).storage().data(), a.storage().data());
  EXPECT_EQ(elements(unfray::conj(a)), (Complexes{{1, -2}}));
  EXPECT_EQ(elements(unfray::conj(unfray::conj(a))), (Complexes{{1, 2}}));
  EXPECT_TRUE(fails_with([&] { unfray::conj(a).view<1>(); }, {"conjugate"}));
}

TEST(Tensor, AViewOfAResultOutlivesIt) {
  Index const i(2), j(1), k(3);
  auto const view = unfray::contract(Exec{}, seq({i, j, k})).view<3, Kokkos::LayoutRight>();
  EXPECT_EQ(view.use_count(), 1);
  EXPECT_EQ(download(view), (Reals{1, 2, 3, 4, 5, 6}));
  auto const turned = unfray::transpose(seq({i, k}), {k, i});
  EXPECT_EQ(turned.view<2>().data(), turned.storage().data());
  EXPECT_EQ(download(turned.view<2>()), (Reals{1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(download(turned.view<2, Kokkos::LayoutLeft>()), (Reals{1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(download(seq({}).view<0>()), Reals{1});
  EXPECT_TRUE(fails_with([&] { turned.view<2, Kokkos::LayoutRight>(); }, {"LayoutRight"}));
  EXPECT_TRUE(fails_with([&] { turned.view<3>(); }, {"rank 2, not 3"}));
  EXPECT_TRUE(fails_with([&] { diag({1, 2}, {i, k}).view<2>(); }, {"take_diagonal"}));
}

TEST(Tensor, BecomesAFreshColumnMajorMatrix) {
  Index const i(2), j(2), k(3);
  auto const a = seq({i, k, j});
  auto const matrix = unfray::to_matrix(Exec{}, a, {i, j}, {k});
  EXPECT_EQ(matrix.extent(0), 4);
  EXPECT_EQ(matrix.stride(0), 1);
  EXPECT_EQ(download(matrix), (Reals{1, 3, 5, 2, 4, 6, 7, 9, 11, 8, 10, 12}));
  EXPECT_EQ(download(unfray::to_matrix(Exec{}, diag({1, 2}, {i, j}), {}, {i, j})), (Reals{1, 0, 0, 2}));
  EXPECT_TRUE(fails_with([&] { unfray::to_matrix(Exec{}, a, {i, j}, {j}); }, {"unfray::to_matrix", "twice"}));
}

TEST(Tensor, ComesBackFromAMatrix) {
  Index const i(2), j(2), k(3);
  auto const a = seq({i, k, j});
  auto const matrix = unfray::to_matrix(Exec{}, a, {j, i}, {k});
  auto const back = unfray::from_matrix(matrix, {j, i}, {k});
  EXPECT_EQ(back.storage().data(), matrix.data());
  EXPECT_EQ(elements(unfray::transpose(back, {i, k, j})), elements(a));
  EXPECT_EQ(elements(unfray::from_matrix(unfray::to_matrix(Exec{}, a, {}, {i, k, j}), {}, {i, k, j})), elements(a));
  EXPECT_TRUE(fails_with([&] { unfray::from_matrix(matrix, {k}, {i, j}); }, {"unfray::from_matrix", "rows, 4", "3"}));
  EXPECT_TRUE(fails_with([&] { unfray::from_matrix(matrix, {i, i}, {k}); }, {"unfray::from_matrix", "twice"}));
}

TEST(Tensor, ASliceSharesItsStorage) {
  Index const i(2), j(4), k(2), none(0);
  auto const a = seq({i, j});
  auto const middle = unfray::slice(a, j, k, 1);
  EXPECT_EQ(middle.indices(), (Indices{i, k}));
  unfray::scale(Exec{}, middle, unfray::weights(upload<double>({10, 100}), k));
  EXPECT_EQ(elements(a), (Reals{1, 20, 300, 4, 5, 60, 700, 8}));
  EXPECT_EQ(elements(unfray::slice(seq({j, i}), j, k, 2)), (Reals{5, 6, 7, 8}));
  EXPECT_EQ(elements(unfray::slice(a, j, none, 4)), Reals{});
  for (std::int64_t const first : {std::int64_t{-1}, std::int64_t{3}, INT64_MAX}) {
    EXPECT_TRUE(fails_with([&] { unfray::slice(a, j, k, first); }, {"unfray::slice", "within", std::to_string(first)}));
  }
  EXPECT_TRUE(fails_with([&] { unfray::slice(a, j, i); }, {"unfray::slice", "twice"}));
}

TEST(Tensor, ADiagonalIsSlicedFromItsStart) {
  Index const i(3), j(3), k(2);
  EXPECT_EQ(elements(unfray::slice(diag({1, 2, 3}, {i, j}), j, k)), (Reals{1, 0, 0, 2, 0, 0}));
  EXPECT_EQ(elements(unfray::slice(delta(i, j), i, k)), (Reals{1, 0, 0, 0, 1, 0}));
  EXPECT_EQ(elements(unfray::slice(diag({1, 2}, {i}), i, k, 1)), (Reals{2, 0}));
  EXPECT_TRUE(fails_with([&] { unfray::slice(delta(i, j), i, k, 1); }, {"unfray::slice", "start at 0"}));
}

TEST(Tensor, SplitAndCombineAreInverses) {
  Index const i(2), j(6), a(2), b(3), k(2), l(2);
  auto const whole = unfray::transpose(seq({j, i}), {i, j});
  auto const parts = unfray::split(whole, j, {a, b});
  EXPECT_EQ(parts.indices(), (Indices{i, a, b}));
  EXPECT_EQ(parts.storage().data(), whole.storage().data());
  EXPECT_EQ(elements(parts), elements(whole));
  auto const again = unfray::combine(Exec{}, unfray::transpose(parts, {b, i, a}), {a, b}, j);
  EXPECT_EQ(again.indices(), whole.indices());
  EXPECT_EQ(elements(again), elements(whole));
  EXPECT_EQ(elements(unfray::combine(Exec{}, delta(a, b), {b, a}, j)), (Reals{1, 0, 0, 1, 0, 0}));
  auto const outer = unfray::contract(Exec{}, diag({1, 2, 3, 4, 5, 6}, {j}), diag({1, 10}, {k, l}));
  EXPECT_EQ(elements(unfray::split(outer, j, {a, b})), elements(outer));
  EXPECT_TRUE(fails_with([&] { unfray::split(outer, k, {i}); }, {"unfray::split", "diagonal"}));
  EXPECT_TRUE(fails_with([&] { unfray::split(whole, j, {a, k}); }, {"unfray::split", "6, but give 4"}));
  EXPECT_TRUE(fails_with([&] { unfray::split(whole, j, {i, b}); }, {"unfray::split", "twice"}));
  EXPECT_TRUE(fails_with([&] { unfray::combine(Exec{}, parts, {i, a}, j); }, {"unfray::combine", "6, but give 4"}));
  EXPECT_TRUE(fails_with([&] { unfray::combine(Exec{}, parts, {a}, i); }, {"unfray::combine", "twice"}));
}

TEST(Tensor, ElementsAreReadAndWrittenByIndex) {
  Index const i(2), j(3);
  auto const a = unfray::zeros<Complex>(Exec{}, {i, j});
  unfray::set_element(Exec{}, unfray::conj(a), {{j, 2}, {i, 0}}, Complex(1, 2));
  unfray::set_element(Exec{}, a, {{i, 1}, {j, 0}}, 7);
  EXPECT_EQ(elements(a), (Complexes{0, 0, {1, -2}, 7, 0, 0}));
  EXPECT_EQ(unfray::element(Exec{}, unfray::conj(a), {{i, 0}, {j, 2}}), Complex(1, 2));
  auto const d = diag({5, 6}, {j, i});
  EXPECT_EQ(unfray::element(Exec{}, d, {{i, 1}, {j, 1}}), 6);
  EXPECT_EQ(unfray::element(Exec{}, d, {{i, 1}, {j, 0}}), 0);
  EXPECT_EQ(unfray::element(Exec{}, delta(i, j), {{i, 1}, {j, 1}}), 1);
  EXPECT_TRUE(fails_with([&] { unfray::set_element(Exec{}, d, {{i, 1}, {j, 0}}, 1); }, {"set_element", "stored"}));
  EXPECT_TRUE(fails_with([&] { unfray::element(Exec{}, d, {{i, 2}, {j, 0}}); }, {"unfray::element", "no value 2"}));
  EXPECT_TRUE(fails_with([&] { unfray::element(Exec{}, d, {{i, 0}}); }, {"all 2 indices"}));
  EXPECT_TRUE(fails_with([&] { unfray::zeros<Complex>(Exec{}, {i, i}); }, {"unfray::zeros", "twice"}));
}

TEST(Tensor, SumsMatchIndicesInAnyOrder) {
  Index const i(2), j(3);
  auto const a = seq({i, j});
  EXPECT_EQ(elements(unfray::add(Exec{}, a, seq({j, i}))), (Reals{2, 5, 8, 6, 9, 12}));
  EXPECT_EQ(elements(unfray::add(Exec{}, 0.5, delta(i, j), -1, a)), (Reals{-0.5, -2, -3, -4, -4.5, -6}));
  EXPECT_TRUE(fails_with([&] { unfray::add(Exec{}, seq({i}), a); }, {"unfray::add", "second has " + to_string(j)}));
}

TEST(Tensor, ItsNormHoldsOverTheWholeRange) {
  Index const i(2), j(9);
  for (double const unit : {1.0, 0x1p1000, 0x1p-1000, 0x1p-530, 0.0}) {
    EXPECT_EQ(unfray::norm(Exec{}, diag({3 * unit, -4 * unit}, {i, j})), 5 * unit);
    EXPECT_EQ(unfray::norm(Exec{}, filled(Complex(3 * unit, 4 * unit), {j})), 15 * unit);
  }
  for (float const unit : {0x1p120F, 0x1p-120F}) EXPECT_EQ(unfray::norm(Exec{}, filled(unit, {j})), 3 * unit);
  EXPECT_EQ(unfray::norm(Exec{}, delta(j, prime(j))), 3);
  EXPECT_EQ(bits({unfray::norm(Exec{}, filled(Complex(infinity, 0), {i}))}), bits({infinity}));
  EXPECT_TRUE(unfray::detail::is_nan(unfray::norm(Exec{}, tensor({1, not_a_number}, {i}))));
}

TEST(Tensor, IsAsADefaultOneAfterAMove) {
  std::vector<Tensor<double>> tensors(2, seq({Index(2), Index(3)}));
  auto taken = std::move(tensors[0]);
  taken = std::move(tensors[1]);
  for (auto const& left : tensors) EXPECT_EQ(left.rank(), 0);
  EXPECT_EQ(contracted(tensors, taken), (Reals{1, 2, 3, 4, 5, 6}));
}

TEST(Tensor, PrintsReadably) {
  Index const i(2, "i"), j(3, "j");
  auto const without_ids = [](std::string text) {
    for (auto at = text.find('#'); at != std::string::npos; at = text.find('#')) {
      text.erase(at, text.find_first_of("':", at) - at);
    }
    return text;
  };
  std::ostringstream stream;
  stream << seq({i, prime(j)}) << "; " << delta(i, j) << "; " << i;
  EXPECT_EQ(without_ids(stream.str()), "dense (i:2, j':3); delta (i:2, j:3); i:2");
  EXPECT_EQ(without_ids(unfray::to_string(Exec{}, diag({1.5, 2}, {i, j}))),
            "diagonal (i:2, j:3)\n[[1.5,   0,   0],\n [  0,   2,   0]]");
  EXPECT_EQ(unfray::to_string(Exec{}, unfray::conj(filled(Complex(1, 2), {}))), "conjugated dense ()\n1-2i");
  EXPECT_EQ(without_ids(unfray::to_string(Exec{}, seq<int>({Index(99, "n")}))),
            "dense (n:99)\n[1, 2, 3, 4, 5, 6, 7, 8, ...]");
  Index const huge(std::int64_t{1} << 40);
  EXPECT_LT(unfray::to_string(Exec{}, delta(huge, prime(huge), prime(huge, 2), prime(huge, 3))).size(), 2000);
}

}  // namespace
}  // namespace contraction_test
