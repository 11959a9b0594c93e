#include <gtest/gtest.h>
#include <atomic>
#include <combinations/oracle.hpp>
#include <map>
#include <string>
#include <support/call_log.hpp>
#include <support/failing_allocation.hpp>

namespace oracle {
namespace {

using Calls = std::map<std::string, support::CallOnInstance>;

/// One list has tuples enough for several tiles.
struct CallInputs {
  HostLists host = back_to_back({3, 300, 0, 5});
  Lists lists = host.adjacent();
  LooseLists loose = host.loose();
  Array<float> elements = upload(std::vector<float>(host.reach(), 1));
  decltype(unfray::combinations<2>(Exec{}, lists)) pairs = unfray::combinations<2>(support::other_instance(), lists);
  float unused = 0;
  Kokkos::Max<float> reducer{unused};

  Calls one_shot_calls() const {
    return {
        {"combinations", [this](Exec const& exec) { unfray::combinations<2>(exec, lists); }},
        {"with_replacement", [this](Exec const& exec) { unfray::combinations_with_replacement(exec, lists, 2); }},
        {"permutations", [this](Exec const& exec) { unfray::permutations<2>(exec, loose); }},
        {"cartesian", [this](Exec const& exec) { unfray::cartesian(exec, loose, lists); }},
        {"slice offsets", [this](Exec const& /*exec*/) { pairs.slice(1, 9).offsets(); }},
        {"indices", [this](Exec const& exec) { unfray::indices(exec, pairs); }},
        {"positions", [this](Exec const& exec) { unfray::positions(exec, pairs); }},
        {"transform", [this](Exec const& exec) { unfray::transform(exec, pairs, elements, Total{}); }},
        {"select", [this](Exec const& exec) { unfray::select(exec, fresh(exec), elements, TotalBelow{9}); }},
        {"count_if", [this](Exec const& exec) { unfray::count_if(exec, fresh(exec), elements, TotalBelow{9}); }},
        {"any_of", [this](Exec const& exec) { unfray::any_of(exec, pairs, elements, TotalBelow{9}); }},
        {"all_of", [this](Exec const& exec) { unfray::all_of(exec, pairs, elements, TotalBelow{9}); }},
        {"sum", [this](Exec const& exec) { unfray::sum(exec, pairs, elements, Total{}); }},
        {"reduce", [this](Exec const& exec) { unfray::reduce(exec, pairs, elements, Total{}, reducer); }},
        {"per_element", [this](Exec const& exec) { unfray::sum(exec, unfray::per_element(pairs), elements, Total{}); }},
        {"min", [this](Exec const& exec) { unfray::min(exec, pairs, elements, Total{}); }},
        {"max", [this](Exec const& exec) { unfray::max(exec, pairs, elements, Total{}); }},
        {"argmin", [this](Exec const& exec) { unfray::argmin(exec, fresh(exec), elements, Total{}); }},
        {"argmax",
         [this](Exec const& exec) { unfray::argmax(exec, pairs, elements, Total{}, unfray::where(TotalBelow{9})); }},
    };
  }

  decltype(pairs) fresh(Exec const& exec) const { return unfray::combinations<2>(exec, lists); }
};

TEST(CallRules, HoldForEveryOneShotCall) {
  CallInputs const inputs;
  for (auto const& [name, call] : inputs.one_shot_calls()) EXPECT_TRUE(support::keeps_call_rules(call)) << name;
}

TEST(CallRules, AFailedAllocationIsAClearError) {
  CallInputs const inputs;
  auto const intact = [&] { return download(inputs.elements) == std::vector<float>(inputs.host.reach(), 1); };
  for (auto const& entry : inputs.one_shot_calls()) {
    EXPECT_TRUE(support::survives_failed_allocations([&] { entry.second(support::other_instance()); }, intact))
        << entry.first;
  }
}

TEST(CallRules, ReusingFormsAllocateNothingAfterTheirFirstRun) {
  CallInputs in;
  Kokkos::View<std::int64_t**> const table("table", in.pairs.size(), 2);
  Array<float> const floats("floats", in.pairs.size());
  Array<std::int64_t> const counts("counts", in.pairs.size());
  Array<bool> const flags("flags", 4);
  auto const best = unfray::argmin(Exec{}, in.pairs, in.elements, Total{});
  unfray::Extremes<float, support::Memory> const extremes{best.found, best.values};
  unfray::Selection<support::Memory> kept;
  Calls const calls{
      {"update", [&](Exec const& exec) { in.pairs.update(exec, in.lists); }},
      {"indices", [&](Exec const& exec) { unfray::indices(exec, in.pairs.slice(1, 30), table); }},
      {"positions", [&](Exec const& exec) { unfray::positions(exec, in.pairs, table); }},
      {"for_each", [&](Exec const& exec) { unfray::for_each(exec, in.pairs, in.elements, AddTo{counts}); }},
      {"transform", [&](Exec const& exec) { unfray::transform_into(exec, floats, in.pairs, in.elements, Total{}); }},
      {"select", [&](Exec const& exec) { unfray::select_into(exec, kept, in.pairs, in.elements, TotalBelow{9}); }},
      {"count_if",
       [&](Exec const& exec) { unfray::count_if_into(exec, counts, in.pairs, in.elements, TotalBelow{9}); }},
      {"any_of", [&](Exec const& exec) { unfray::any_of_into(exec, flags, in.pairs, in.elements, TotalBelow{9}); }},
      {"all_of", [&](Exec const& exec) { unfray::all_of_into(exec, flags, in.pairs, in.elements, TotalBelow{9}); }},
      {"sum", [&](Exec const& exec) { unfray::sum_into(exec, floats, in.pairs, in.elements, Total{}); }},
      {"reduce",
       [&](Exec const& exec) { unfray::reduce_into(exec, floats, in.pairs, in.elements, Total{}, in.reducer); }},
      {"min", [&](Exec const& exec) { unfray::min_into(exec, extremes, in.pairs, in.elements, Total{}); }},
      {"max", [&](Exec const& exec) { unfray::max_into(exec, extremes, in.pairs, in.elements, Total{}); }},
      {"argmin", [&](Exec const& exec) { unfray::argmin_into(exec, best, in.pairs, in.elements, Total{}); }},
      {"argmax",
       [&](Exec const& exec) {
         unfray::argmax_into(exec, best, in.pairs, in.elements, Total{}, unfray::where(TotalBelow{9}));
       }},
  };
  for (auto const& [name, call] : calls) EXPECT_TRUE(support::reuses_its_buffers(call)) << name;
}

TEST(CallRules, AReductionNeedsNoMemoryForItsTuples) {
  Lists const lists = lists_of({0, 1500});
  auto const elements = upload(std::vector<float>(1500, 1));
  auto const search = [&](Exec const& exec) {
    unfray::argmin(exec, unfray::combinations<2>(exec, lists), elements, Total{});
  };
  EXPECT_LT(support::peak_bytes(search), 16 << 10);
}

TEST(CallRules, ThreadsMayShareAPlanAndGetTheSameRoundedSums) {
  CallInputs const in;
  std::vector<float> values(in.host.reach());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = 1 / static_cast<float>(i + 1);
  auto const elements = upload(values);
  // Floats are summed in double, so doubles show a change of order sooner.
  auto const precise = upload(std::vector<double>(values.begin(), values.end()));
  auto const expected = download(unfray::transform(Exec{}, in.pairs, elements, Total{}));
  auto const sums = download(unfray::sum(Exec{}, in.pairs, precise, Total{}));
  std::atomic<int> right = 0;
  std::atomic<int> runs = 0;
  support::run_on_two_threads([&](Exec const& exec) {
    auto const totals = download(unfray::transform(exec, in.pairs, elements, Total{}));
    auto const own_sums = download(unfray::sum(exec, in.pairs, precise, Total{}));
    right += totals == expected && own_sums == sums ? 1 : 0;
    ++runs;
  });
  EXPECT_GT(runs, 0);
  EXPECT_EQ(right, runs);
}

}  // namespace
}  // namespace oracle
