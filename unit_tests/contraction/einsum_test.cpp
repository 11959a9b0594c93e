#include <random>
#include <string>
#include "tensors.hpp"

namespace contraction_test {
namespace {

Tensor<double> counting(std::vector<std::int64_t> const& extents) {
  Indices indices;
  for (std::int64_t const extent : extents) indices.emplace_back(extent);
  return seq(indices);
}

TEST(Einsum, RepeatedOutputLabelEmbedsADiagonal) {
  EXPECT_EQ(summed("i->ii", upload<double>({1, 2})), (Reals{1, 0, 0, 2}));
  EXPECT_EQ(unfray::einsum(Exec{}, "i->ii", counting({2})).kind(), TensorKind::dense);
}

TEST(Einsum, ALabelMayRepeatAnywhere) {
  EXPECT_EQ(summed("ii->i", counting({2, 2})), (Reals{1, 4}));
  EXPECT_EQ(summed("i,i,i", counting({2}), counting({2}), counting({2})), Reals{9});
}

TEST(Einsum, ImplicitOutputIsTheSingleLabelsInOrder) {
  EXPECT_EQ(summed("ba", counting({2, 3})), (Reals{1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(summed("aZ", counting({2, 3})), (Reals{1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(summed("ij,jk", counting({2, 2}), counting({2, 2})), (Reals{7, 10, 15, 22}));
  EXPECT_EQ(summed("a...", counting({2, 3})), (Reals{1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(summed("", counting({})), Reals{1});
}

TEST(Einsum, SpacesAreIgnored) {
  EXPECT_EQ(summed(" i j , j ->  i ", counting({2, 2}), counting({2})), (Reals{5, 11}));
}

TEST(Einsum, EllipsisBroadcastsFromTheRight) {
  EXPECT_EQ(summed("...,...", counting({2, 1}), counting({3})), (Reals{1, 2, 3, 2, 4, 6}));
  EXPECT_EQ(summed("...,...->...", counting({3}), counting({2, 1})), (Reals{1, 2, 3, 2, 4, 6}));
  EXPECT_EQ(summed("i...i->...i", counting({2, 2, 2})), (Reals{1, 6, 3, 8}));
  EXPECT_EQ(summed("...i->i", counting({2})), (Reals{1, 2}));
  EXPECT_EQ(summed("...,...", counting({1}), counting({0})), Reals{});
}

TEST(Einsum, AnExtentOfOneBroadcasts) {
  auto const ones = [](Indices const& indices) { return filled(1.0, indices); };
  EXPECT_EQ(summed("npq,nqr->npr", ones({Index(1), Index(2), Index(5)}), ones({Index(3), Index(5), Index(4)})),
            Reals(24, 5));
  EXPECT_EQ(summed("i,i,i->i", counting({3}), counting({1}), counting({3})), (Reals{1, 4, 9}));
  EXPECT_EQ(summed("ij,j", counting({2, 1}), counting({3})), (Reals{6, 12}));
  EXPECT_EQ(summed("i,ii->i", counting({2}), counting({1, 1})), (Reals{1, 2}));
  EXPECT_EQ(summed("i,i->", counting({1}), counting({0})), Reals{0});
  EXPECT_TRUE(fails_with([&] { summed("ii", counting({1, 3})); }, {"one extent, but has 1 and 3"}));
  EXPECT_TRUE(fails_with([&] { summed("i,i,i", counting({2}), counting({1}), counting({3})); }, {"has 2 and 3"}));
}

TEST(Einsum, AResultOfExtentOneFillsItsOutput) {
  auto const out = counting({3, 2});
  unfray::einsum_into(Exec{}, out, "ik,kj->ij", counting({1, 300}), filled(1.0, {Index(300), Index(2)}));
  EXPECT_EQ(elements(out), Reals(6, 45150));
  EXPECT_TRUE(fails_with([&] { unfray::einsum_into(Exec{}, out, "i->ii", counting({1})); }, {"extent(0), 1"}));
}

TEST(Einsum, AnyCharacterBeyondAsciiIsALabel) {
  EXPECT_EQ(summed("aÁ,Áð->að", counting({2, 2}), counting({2, 2})), (Reals{7, 10, 15, 22}));
  auto const turned = unfray::einsum(Exec{}, "𝛼一", counting({2, 3}));
  EXPECT_EQ(elements(turned), (Reals{1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(turned.indices()[1].name(), "𝛼");
  EXPECT_TRUE(fails_with([&] { summed("Áð->é", turned); }, {"label é is in no operand", "\n  Áð->é\n      ^"}));
  for (char const* broken : {"a\xc3", "a\x81", "a\xc1\xa1", "a\xf7\xbf\xbf\xbf", "a\xc3z"}) {
    EXPECT_TRUE(fails_with([&] { summed(broken, turned); }, {"expected a letter", "position 1"}));
  }
}

TEST(Einsum, ListsOfIntegersAreLabels) {
  using unfray::ellipsis, unfray::subscripts;
  auto const square = counting({2, 2});
  EXPECT_EQ(summed(subscripts({{0, 100}, {100, 2}}, {2, 0}), square, square), (Reals{7, 15, 10, 22}));
  EXPECT_EQ(summed(subscripts({{10, 9}}), square), (Reals{1, 3, 2, 4}));
  EXPECT_EQ(summed(subscripts({{0, 1}}, {}), square), Reals{10});
  EXPECT_EQ(summed(subscripts({{0, ellipsis}}, {ellipsis}), square), (Reals{4, 6}));
  std::vector<std::vector<int>> chain(100);
  for (int link = 0; link < 100; ++link) chain[link] = {link, link + 1};
  EXPECT_EQ(summed(subscripts(chain), std::vector(100, tensor({1, 1, 0, 1}, square.indices()))), (Reals{1, 100, 0, 1}));
  EXPECT_TRUE(fails_with([] { subscripts({{0, -1}}); }, {"unfray::subscripts", "-1"}));
  for (char const* broken : {"a[", "a[]", "a[1", "a[-1]", "a[99999999999]"}) {
    EXPECT_TRUE(fails_with([&] { summed(broken, square); }, {"number in brackets", "position 1"}));
  }
}

TEST(Einsum, TheResultHasFreshIndicesNamedForTheirLabels) {
  Index const i(2, "i");
  Indices const indices = unfray::einsum(Exec{}, "x->xx", seq({i})).indices();
  EXPECT_NE(indices[0], i);
  EXPECT_NE(indices[0], indices[1]);
  EXPECT_EQ(indices[1].name(), "x");
}

TEST(Einsum, TakesAnyView) {
  auto const values = upload<double>({1, 2, 3});
  EXPECT_EQ(summed("i,i,i->i", support::as_const(values), support::unmanaged(values),
                   support::upload_strided<double>({1, 10, 100})),
            (Reals{1, 40, 900}));
  Kokkos::View<double* [3], Kokkos::LayoutLeft> const left("left", 2);
  unfray::einsum_into(Exec{}, left, "i,j->ij", upload<double>({1, 10}), values);
  EXPECT_EQ(support::download(left), (Reals{1, 2, 3, 10, 20, 30}));
  Kokkos::View<double> const total("total");
  unfray::einsum_into(Exec{}, total, "ij->", Kokkos::subview(left, Kokkos::pair(1, 2), Kokkos::ALL));
  EXPECT_EQ(summed(",", total, counting({})), Reals{60});
  EXPECT_EQ(summed("i->", upload<double>({})), Reals{0});
}

TEST(Einsum, SumsAlongAStrideOfZero) {
  auto const one = upload<double>({3});
  support::Strided<double> const repeated(one.data(), Kokkos::LayoutStride(1000, 0));
  EXPECT_EQ(summed("i->", repeated), Reals{3000});
  EXPECT_EQ(summed("i->i", repeated), Reals(1000, 3));
}

TEST(Einsum, AnErrorPointsAtItsPlace) {
  auto const matrix = counting({2, 3});
  auto const fails = [&](char const* subscripts, char const* cause, std::size_t position) {
    std::string const pointer = std::string("\n  ") + subscripts + "\n  " + std::string(position, ' ') + "^";
    return fails_with([&] { summed(subscripts, matrix); }, {"unfray::einsum", cause, pointer});
  };
  EXPECT_TRUE(fails("ab->c", "output label c is in no operand", 4));
  EXPECT_TRUE(fails("aa", "label a must have one extent, but has 2 and 3", 1));
  EXPECT_TRUE(fails("a1", "expected a letter", 1));
  EXPECT_TRUE(fails("ab-a", "expected a letter", 2));
  EXPECT_TRUE(fails("a..b", "expected a letter", 1));
  EXPECT_TRUE(fails("...a...", "twice", 4));
  EXPECT_TRUE(fails("abc", "rank 2, but 3 labels", 0));
  EXPECT_TRUE(fails("a->a", "rank 2, but 1 labels", 0));
  EXPECT_TRUE(fails("ab,b", "more than the 1 operands", 3));
  EXPECT_TRUE(fails("ab->a,b", "only one output", 5));
  EXPECT_TRUE(fails("ab->a->b", "only one output", 5));
  EXPECT_TRUE(fails("a...->a", "needs \"...\"", 6));
  EXPECT_TRUE(fails_with([&] { summed("ab->a", matrix, matrix); }, {"for 1 operands, but 2", "position 2"}));
  EXPECT_TRUE(fails_with([&] { summed("...,...", matrix, counting({2})); }, {"broadcast extents 3 and 2"}));
  EXPECT_TRUE(fails_with([&] { unfray::einsum_into(Exec{}, counting({2}), "ab->b", matrix); }, {"extent(0), 3", "2"}));
  EXPECT_TRUE(fails_with([&] { unfray::einsum_into(Exec{}, counting({2}), "ab", matrix); }, {"rank, 2", "has 1"}));
}

// Whatever the output, the sum of its elements counts the terms, and those are a power of the one extent.
TEST(Einsum, MangledSubscriptsGiveAnErrorOrAResult) {
  std::vector<std::string> const starts{"ab,bc->ac", "...a,a...", "aa,...->a...a", "a b , Ab"};
  std::vector<std::string> const pieces{"a", "b", "Z", ",", "->", "-", ">", ".", "...", " ", "\xff", {'\0'}, ""};
  std::vector<Tensor<double>> const operands{filled(1.0, {Index(2), Index(2)}), filled(1.0, {Index(2), Index(2)})};
  std::mt19937 random(7);
  int accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text = starts[random() % starts.size()];
    for (auto edits = 1 + random() % 3; edits > 0; --edits) {
      text.replace(random() % (text.size() + 1), random() % 3, pieces[random() % pieces.size()]);
    }
    try {
      double total = 0;
      for (double const element : summed(text, operands)) total += element;
      ASSERT_TRUE(total == 2 || total == 4 || total == 8 || total == 16) << text;
      ASSERT_EQ(text.find_first_of(std::string("\xff\0", 2)), std::string::npos);
      ++accepted;
    } catch (unfray::Error const& error) {
      ASSERT_TRUE(std::string_view(error.what()).ends_with('^')) << text << ": " << error.what();
    }
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace contraction_test
