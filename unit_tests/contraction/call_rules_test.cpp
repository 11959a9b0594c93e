#include <atomic>
#include <functional>
#include <map>
#include <string>
#include <support/call_log.hpp>
#include <support/failing_allocation.hpp>
#include "tensors.hpp"

namespace contraction_test {
namespace {

using support::CallOnInstance;

/// Operands whose contraction needs intermediates.
struct Chain {
  Index i{20}, j{30}, k{20}, l{10};
  Tensor<double> a = seq({i, j}), b = seq({j, k}), c = seq({k, l}), out = filled(-1.0, {l, i});

  std::map<std::string, CallOnInstance> allocating_calls() const {
    return {{"contract", [this](Exec const& exec) { unfray::contract(exec, a, b, c); }},
            {"contract_into", [this](Exec const& exec) { unfray::contract_into(exec, out, a, b, c); }},
            {"einsum", [this](Exec const& exec) { unfray::einsum(exec, "ij,jk,kl", a, b, c); }},
            {"einsum_into", [this](Exec const& exec) { unfray::einsum_into(exec, out, "ij,jk,kl->li", a, b, c); }},
            {"plan_contract", [this](Exec const& exec) { unfray::plan_contract(exec, out, a, b, c); }},
            {"plan_einsum", [this](Exec const& exec) { unfray::plan_einsum(exec, out, "ij,jk,kl->li", a, b, c); }},
            {"to_vector", [this](Exec const& exec) { unfray::to_vector(exec, unfray::transpose(a, {j, i})); }},
            {"to_scalar", [](Exec const& exec) { unfray::to_scalar(exec, delta(Index(1))); }},
            {"to_matrix", [this](Exec const& exec) { unfray::to_matrix(exec, a, {i}, {j}); }},
            {"to_string", [this](Exec const& exec) { unfray::to_string(exec, a); }}};
  }
};

TEST(ContractionCalls, KeepTheRulesOfEveryCall) {
  Chain const chain;
  for (auto const& [name, call] : chain.allocating_calls()) EXPECT_TRUE(support::keeps_call_rules(call)) << name;
}

TEST(ContractionCalls, LoseNothingWhenMemoryRunsOut) {
  Chain const chain;
  auto const original = unfray::contract(Exec{}, chain.out);
  Reals const before = elements(original);
  for (auto const& named : chain.allocating_calls()) {
    EXPECT_TRUE(support::survives_failed_allocations([&] { named.second(Exec{}); },
                                                     [&] { return elements(chain.out) == before; },
                                                     [&] { unfray::contract_into(Exec{}, chain.out, original); }))
        << named.first;
  }
}

/// Kokkos Tools, which counts the fences, makes a CPU launch every step as a GPU does. Without it, a step of one tile
/// waits for the instance and runs on the caller.
TEST(ContractionCalls, APlanAllocatesNothingAndItsLaunchesDoNotFence) {
  Chain const chain;
  auto const plan = unfray::plan_contract(support::other_instance(), chain.out, chain.a, chain.b, chain.c);
  auto const run = [&](Exec const& exec) { plan.run(exec, chain.out, chain.a, chain.b, chain.c); };
  EXPECT_TRUE(support::reuses_its_buffers(run));
  EXPECT_EQ(support::fence_count(run), 0);
  EXPECT_EQ(elements(unfray::transpose(chain.out, {chain.i, chain.l})), contracted(chain.a, chain.b, chain.c));
}

TEST(ContractionCalls, DeltasAndDiagonalsTakeNoMemory) {
  Index const i(40), j(30), k(30), l(30), m(40);
  auto const a = seq({i, j});
  auto const d = diag(Reals(40, 2), {i, m});
  auto const lambda = unfray::weights(seq({j}));
  auto const scale = [&](Exec const& exec) { unfray::scale(exec, a, lambda, unfray::weights(d, i)); };
  EXPECT_TRUE(support::reuses_its_buffers(scale));
  EXPECT_EQ(support::peak_bytes(scale), 0);
  // Kokkos adds a header to each allocation.
  EXPECT_NEAR(support::peak_bytes([&](Exec const& exec) { unfray::contract(exec, a, d, delta(j, k, l)); }),
              sizeof(double) * 40 * 30 * 30, 256);
}

TEST(ContractionCalls, AreSafeFromTwoThreads) {
  Chain const chain;
  Reals const expected = contracted(chain.a, chain.b, chain.c);
  support::run_on_two_threads([&](Exec const& exec) {
    EXPECT_EQ(unfray::to_vector(exec, unfray::contract(exec, chain.a, chain.b, chain.c)), expected);
  });
}

TEST(ContractionCalls, TwoThreadsMayShareAPlan) {
  Chain const chain;
  auto const plan = unfray::plan_contract(Exec{}, chain.out, chain.a, chain.b, chain.c);
  std::atomic<int> calls = 0;
  support::run_on_two_threads([&](Exec const& exec) {
    // Each call has other intermediates.
    auto const a = unfray::contract(exec, chain.a);
    auto const out = unfray::contract(exec, chain.out);
    auto const c = unfray::contract(exec, chain.c);
    for (auto const& operand : {a, c}) unfray::contract_into(exec, Scale{++calls % 5}, operand, operand);
    plan.run(exec, out, a, chain.b, c);
    EXPECT_EQ(unfray::to_vector(exec, unfray::transpose(out, {chain.i, chain.l})),
              unfray::to_vector(exec, unfray::contract(exec, a, chain.b, c)));
  });
}

#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
/// Runs a right schedule on arguments of which one, or the output, is said to be a byte shorter than it is.
void run_on_a_short_view(char const* subscripts, std::size_t shortened) {
  namespace detail = unfray::detail;
  using Scalars = detail::ScalarSet<double>;
  Index const i(20), j(20);
  auto const a = seq({i, j});
  auto const b = seq({i, j});
  auto const result = unfray::einsum(Exec{}, subscripts, a, b);
  detail::Operands operands = detail::erase_types<Scalars>(a, b);
  detail::Operand out = detail::erase_type<Scalars>(result);
  auto const schedule = detail::make_schedule("test", detail::einsum_network("test", subscripts, operands, out),
                                              operands, out, detail::limits_of<double>(Exec{}));
  auto const workspace = upload(Reals(schedule.workspace_items));
  --(shortened < operands.size() ? operands[shortened] : out).bytes;
  detail::ScheduleRun<Exec, Scalars>{Exec{}, schedule, operands, out, workspace.data()}(1, 0);
  Kokkos::fence();
}

TEST(ContractionDeathTest, BoundsChecksSeeEveryView) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  for (char const* subscripts : {"ij,ji->ij", "ij,jj->ij", "ij,ij->j", "ij,jk->ik"}) {
    for (std::size_t shortened = 0; shortened < 3; ++shortened) {
      EXPECT_DEATH(run_on_a_short_view(subscripts, shortened), "out of bounds") << subscripts << ", " << shortened;
    }
  }
}
#endif

TEST(ContractionCalls, RefuseAJobBeyondMemoryAtOnce) {
  Index const i(1 << 20), j(1 << 20), k(1 << 20), l(1 << 20);
  auto const x = seq({Index(2)});
  EXPECT_TRUE(fails_with([&] { contracted(x, delta(i, j)); }, {"unfray::contract", "memory"}));
  EXPECT_TRUE(fails_with([&] { contracted(x, delta(i, j, k, l)); }, {"unfray::contract", "memory"}));
}

}  // namespace
}  // namespace contraction_test
