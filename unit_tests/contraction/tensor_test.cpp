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
  EXPECT_EQ(unfray::to_string(prime(i, 2)) + " " + unfray::to_string(prime(i, 7)), "i'':2 i'7:2");
  EXPECT_TRUE(fails_with([&] { prime(i, -1); }, {"unfray::prime", "i:2", "-1"}));
  EXPECT_TRUE(fails_with([] { return Index(-3); }, {"unfray::Index", "-3"}));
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
  EXPECT_TRUE(fails_with([&] { delta(u, u); }, {"unfray::delta", "twice", "u:2"}));
  EXPECT_TRUE(fails_with([&] { seq({u, u}); }, {"unfray::row_major", "twice"}));
  EXPECT_TRUE(fails_with([&] { return Tensor(two, {v}); }, {"unfray::Tensor", "v:3", "which is 2"}));
  EXPECT_TRUE(fails_with([&] { return Tensor(two, {u, v}); }, {"rank 1", "got 2"}));
  EXPECT_TRUE(fails_with([&] { unfray::column_major(two, {u, v}); }, {"need 6 elements", "has 2"}));
  EXPECT_TRUE(fails_with([&] { unfray::row_major(two, {huge, prime(huge)}); }, {"does not fit 64 bits"}));
  EXPECT_TRUE(fails_with([&] { diag({1, 2, 3}, {v, u}); }, {"unfray::diagonal", "3 values", "u:2"}));
  EXPECT_TRUE(fails_with([&] { unfray::weights(two, v); }, {"unfray::weights", "v:3", "got 2"}));
  EXPECT_TRUE(fails_with([&] { unfray::weights(seq({u, v}), v); }, {"vector or a diagonal"}));
  EXPECT_TRUE(fails_with([&] { unfray::relabel(seq({u}), {u}, {v}); }, {"unfray::relabel", "v:3 replaces u:2"}));
  EXPECT_TRUE(fails_with([&] { unfray::transpose(seq({u, v}), {u}); }, {"unfray::transpose", "all 2"}));
  EXPECT_TRUE(fails_with([&] { unfray::take_diagonal(seq({u}), {u, v}); }, {"no index v:3"}));
  EXPECT_TRUE(fails_with([&] { prime(seq({u, prime(u)}), {u}); }, {"unfray::prime", "twice"}));
  EXPECT_TRUE(fails_with([&] { unfray::to_scalar(Exec{}, seq({u})); }, {"unfray::to_scalar", "u:2"}));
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

TEST(Tensor, PrintsReadably) {
  Index const i(2, "i"), j(3, "j");
  std::ostringstream stream;
  stream << seq({i, prime(j)}) << "; " << delta(i, j) << "; " << i;
  EXPECT_EQ(stream.str(), "dense (i:2, j':3); delta (i:2, j:3); i:2");
  EXPECT_EQ(unfray::to_string(Exec{}, diag({1.5, 2}, {i, j})),
            "diagonal (i:2, j:3)\n[[1.5,   0,   0],\n [  0,   2,   0]]");
  EXPECT_EQ(unfray::to_string(Exec{}, unfray::conj(filled(Complex(1, 2), {}))), "conjugated dense ()\n1-2i");
  EXPECT_EQ(unfray::to_string(Exec{}, seq<int>({Index(99, "n")})), "dense (n:99)\n[1, 2, 3, 4, 5, 6, 7, 8, ...]");
  Index const huge(std::int64_t{1} << 40);
  EXPECT_LT(unfray::to_string(Exec{}, delta(huge, prime(huge), prime(huge, 2), prime(huge, 3))).size(), 2000);
}

}  // namespace
}  // namespace contraction_test
