#include <algorithm>
#include <string>
#include "tensors.hpp"

// What the planner chooses, which no result shows. It is given layouts alone.
namespace contraction_test {
namespace {

namespace detail = unfray::detail;

detail::Operand described(std::vector<std::int64_t> const& extents) {
  return {
      detail::dense_layout("test", Indices(extents.begin(), extents.end())), nullptr, nullptr, 0, 0, sizeof(double)};
}

detail::Operand described_delta(std::int64_t extent) { return {shape_of(delta(Index(extent), Index(extent))).layout}; }

detail::Limits limits_here(bool has_gemm) {
  return {detail::tuning_of<support::hardware, double>, detail::concurrency_of(Exec{}), has_gemm};
}

detail::Schedule scheduled(std::string const& subscripts, detail::Operands const& operands,
                           detail::Limits const& limits = limits_here(true)) {
  Indices fresh;
  detail::Network const network = detail::einsum_network("test", subscripts, operands, fresh);
  detail::Operand const out{detail::result_layout("test", network, operands), nullptr, nullptr, 0, 0, sizeof(double)};
  return detail::make_schedule("test", network, operands, out, limits);
}

bool is_one(detail::Step::Kernel kernel, detail::Schedule const& schedule) {
  return schedule.steps.size() == 1 && schedule.steps[0].kernel == kernel;
}

bool is_one_gemm(detail::Schedule const& schedule) { return is_one(detail::Step::Kernel::gemm, schedule); }

TEST(Schedule, GemmTakesEveryTranspositionWithoutACopy) {
  for (char const* subscripts : {"ik,kj->ij", "ki,kj->ij", "ik,jk->ij", "ki,jk->ij", "ik,kj->ji"}) {
    EXPECT_TRUE(is_one_gemm(scheduled(subscripts, {described({40, 40}), described({40, 40})}))) << subscripts;
  }
  EXPECT_TRUE(is_one_gemm(scheduled("abkl,klcd->abcd", {described({5, 5, 6, 7}), described({6, 7, 8, 9})})));
  EXPECT_TRUE(is_one_gemm(scheduled("bik,bkj->bij", {described({3, 40, 40}), described({3, 40, 40})})));
}

TEST(Schedule, NoProductGoesToAGemmThatSumsByAtomics) {
  auto const goes_to_gemm = [](std::int64_t rows, std::int64_t columns) {
    detail::Limits const gpu{detail::tuning_of<detail::Hardware::gpu, double>, 1 << 18, true};
    auto const steps = scheduled("ik,jk->ij", {described({rows, 5000}), described({columns, 5000})}, gpu).steps;
    return std::ranges::count(steps, detail::Step::Kernel::gemm, &detail::Step::kernel) > 0;
  };
  EXPECT_FALSE(goes_to_gemm(39, 41));
  EXPECT_TRUE(goes_to_gemm(40, 40));
  EXPECT_FALSE(goes_to_gemm(50'000, 50'000));
}

/// The tiles and the order of the factors decide the rounding.
TEST(Schedule, TheThreadCountOnlyDealsOutTheTiles) {
  auto const outline = [](char const* subscripts, detail::Operands const& operands, int threads) {
    std::vector<std::int64_t> numbers;
    detail::Limits const limits{detail::tuning_of<support::hardware, double>, threads, false};
    for (detail::Step const& step : scheduled(subscripts, operands, limits).steps) {
      numbers.insert(numbers.end(), {step.pass.rows, step.pass.columns, step.pass.tiles});
      if (step.kernel == detail::Step::Kernel::sum) numbers.push_back(step.pass.parts);
      for (detail::Location const& location : step.locations) numbers.push_back(location.array);
    }
    return numbers;
  };
  detail::Operands const operands{described({700, 3, 5}), described({700, 3}), described({5})};
  for (char const* subscripts : {"abc,ab,c->acb", "abc,ab,c->abc", "abc,ab,c->b"}) {
    for (int const threads : {2, 16, 1 << 18}) {
      EXPECT_EQ(outline(subscripts, operands, threads), outline(subscripts, operands, 1)) << subscripts;
    }
  }
}

TEST(Schedule, DeltasFoldIntoGemm) {
  EXPECT_TRUE(is_one_gemm(scheduled("ik,kl,lj->ij", {described({90, 8}), described_delta(8), described({8, 70})})));
}

TEST(Schedule, TheMatrixKernelTakesWhatGemmDoesNot) {
  constexpr auto matrix = detail::Step::Kernel::matrix;
  EXPECT_TRUE(is_one(matrix, scheduled("bik,bkj->bij", {described({90, 16, 16}), described({90, 16, 16})})));
  EXPECT_TRUE(is_one(matrix, scheduled("ik,kj->ij", {described({50, 20}), described({20, 30})}, limits_here(false))));
  EXPECT_TRUE(
      is_one(matrix, scheduled("abc,db->adc", {described({50, 20, 30}), described({10, 20})}, limits_here(false))));
}

TEST(Schedule, AProductThatUsesEachNumberTwiceIsASum) {
  constexpr auto sum = detail::Step::Kernel::sum;
  EXPECT_TRUE(is_one(sum, scheduled("ik,kj->ij", {described({2, 2}), described({2, 1 << 14})}, limits_here(false))));
  EXPECT_TRUE(is_one(sum, scheduled("ik,jk->ij", {described({4096, 64}), described({2, 64})}, limits_here(false))));
}

TEST(Schedule, AVeryLongSumOfProductsStaysCompensated) {
  auto const wide = described({1024, 1 << 15});
  auto const steps = scheduled("ik,jk->ij", {wide, wide}, limits_here(false)).steps;
  EXPECT_EQ(steps.front().kernel, detail::Step::Kernel::matrix);
  EXPECT_EQ(steps.back().kernel, detail::Step::Kernel::sum);
}

TEST(Schedule, ADiagonalBetweenMatricesIsCopiedIntoTheSmaller) {
  EXPECT_EQ(scheduled("ik,k,kj->ij", {described({800, 16}), described({16}), described({16, 4})}).workspace_items, 64);
}

TEST(Schedule, ThePairwiseOrderIsChosenByCost) {
  auto const wide = described({2, 4000});
  auto const tall = described({4000, 2});
  EXPECT_EQ(scheduled("ab,bc,cd->ad", {tall, wide, tall}).flops, 2 * 2 * (2 * 4000 * 2));
  EXPECT_EQ(scheduled("ab,bc,cd->ad", {wide, tall, wide}).flops, 2 * 2 * (2 * 4000 * 2));
  std::string chain;
  detail::Operands operands;
  for (char link = 'a'; link < 'u'; ++link) {
    chain.append({link, static_cast<char>(link + 1), ','});
    operands.push_back(link % 2 == 0 ? tall : wide);
  }
  chain.pop_back();
  EXPECT_LE(scheduled(chain, operands).workspace_items, 200);
}

TEST(Schedule, ScalingsPermutationsAndTracesAreOnePass) {
  EXPECT_EQ(scheduled("abcd,a,b,c,d->dbca",
                      {described({64, 64, 64, 64}), described({64}), described({64}), described({64}), described({64})})
                .steps.size(),
            1);
  EXPECT_EQ(scheduled("abac,a->bc", {described({4, 4096, 4, 4096}), described({4})}).steps.size(), 1);
}

TEST(Schedule, CloseZerosAreWrittenWithTheValues) {
  EXPECT_EQ(scheduled("ab->abb", {described({1 << 20, 2})}).steps.size(), 1);
  EXPECT_EQ(scheduled("abc,b->abbc", {described({1 << 20, 2, 4}), described({2})}).steps.size(), 1);
}

TEST(Schedule, AGpuGetsEnoughTeamsWithEnoughWorkInEachTile) {
  constexpr int multiprocessors = 132;
  detail::Limits const gpu{detail::tuning_of<detail::Hardware::gpu, double>, multiprocessors * 2048, false};
  std::pair<char const*, std::vector<std::int64_t>> const jobs[] = {
      {"abcd->abcd", {512, 2, 2, 512}},
      {"abcd->dbac", {48, 48, 48, 48}},
      {"ab->ba", {1 << 23, 2}},
      {"ab->a", {4096, 1024}},
      {"ab->b", {1 << 20, 3}},
      {"abcdefghijklmnopqrst->kdsbqgtmaorfjchnpeli", std::vector<std::int64_t>(20, 2)}};
  for (auto const& [subscripts, extents] : jobs) {
    detail::Step const step = scheduled(subscripts, {described(extents)}, gpu).steps[0];
    EXPECT_GE(step.tasks, multiprocessors) << subscripts;
    EXPECT_GE(step.pass.rows * step.pass.columns, 1024) << subscripts;
  }
}

TEST(Schedule, ALongSumWithFewOutputsIsSharedOut) {
  detail::Schedule const schedule = scheduled("ab->b", {described({1 << 24, 2})});
  EXPECT_GE(schedule.steps[0].tasks, 8);
  EXPECT_LT(schedule.workspace_items, 1 << 15);
}

TEST(Schedule, RefusesMoreTermsThanCouldEverBeAdded) {
  constexpr std::int64_t n = std::int64_t{1} << 28;
  EXPECT_TRUE(fails_with([&] { scheduled("ik,jk->ij", {described({n, n}), described({n, n})}); }, {"too large"}));
}

}  // namespace
}  // namespace contraction_test
