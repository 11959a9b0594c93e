#include <map>
#include <string>
#include <support/call_log.hpp>
#include <support/small_stack.hpp>
#include "graphs.hpp"
#include "tensors.hpp"

// Whole networks: their order, their workspace and their slices.
namespace contraction_test {
namespace {

using graphs::Graph;
using graphs::lattice;
using unfray::ContractionPath;
using unfray::PlanOptions;

/// Odd numbers, whose products wrap around and never become zero. Their sums are exact in any order.
std::vector<int> odd_entries(std::size_t number, std::int64_t size) {
  std::minstd_rand random(number + 1);
  std::vector<int> entries(size);
  for (int& entry : entries) entry = static_cast<int>(random() % 1000 * 2 + random() % 4 / 3 + 1);
  return entries;
}

std::vector<Tensor<int>> integer_network(Graph const& graph) {
  return graphs::network_of<int>(
      graph, [](std::size_t number, std::int64_t size) { return upload(odd_entries(number, size)); });
}

/// Takes in one tensor after another, and keeps a sum for each value of the labels that later ones need.
int value_by_plain_loops(Graph const& graph) {
  std::vector<std::size_t> last_holder(graph.extents.size());
  for (std::size_t number = 0; number < graph.tensors.size(); ++number) {
    for (int const label : graph.tensors[number]) last_holder[label] = number;
  }
  constexpr char unset = -1;
  std::map<std::string, unsigned> sums{{std::string(graph.extents.size(), unset), 1}};
  for (std::size_t number = 0; number < graph.tensors.size(); ++number) {
    std::vector<int> const& labels = graph.tensors[number];
    std::int64_t size = 1;
    for (int const label : labels) size *= graph.extents[label];
    std::vector<int> const entries = odd_entries(number, size);
    for (auto const& [before, sum] : std::exchange(sums, {})) {
      for (std::int64_t entry = 0; entry < size; ++entry) {
        std::string after = before;
        bool agrees = true;
        std::int64_t stride = size;
        for (int const label : labels) {
          auto const value = static_cast<char>(entry / (stride /= graph.extents[label]) % graph.extents[label]);
          agrees = agrees && (before[label] == unset || before[label] == value);
          after[label] = last_holder[label] == number ? unset : value;
        }
        if (agrees) sums[after] += sum * static_cast<unsigned>(entries[entry]);
      }
    }
  }
  return static_cast<int>(sums.begin()->second);
}

auto closed_plan(std::vector<Tensor<int>> const& network, PlanOptions const& options = {}) {
  return unfray::plan_contract(Exec{}, options, filled(0, {}), network);
}

int closed_value(std::vector<Tensor<int>> const& network, PlanOptions const& options = {}) {
  return unfray::to_scalar(Exec{}, unfray::contract(Exec{}, options, network));
}

std::vector<Graph> small_graphs() {
  return {graphs::on_vertices(lattice({7, 7}), 2),
          graphs::on_vertices(lattice({4, 4}), 3),
          graphs::on_edges(lattice({3, 3, 4})),
          graphs::on_edges(graphs::three_regular(24, 1)),
          graphs::circuit(3, 3, 8),
          graphs::overlap(9, 3)};
}

/// Plans from the layouts alone, and allocates nothing.
unfray::detail::Schedule schedule_of(Graph const& graph, PlanOptions const& options = {},
                                     std::int64_t memory_bytes = INT64_MAX) {
  namespace detail = unfray::detail;
  auto const storage = upload(Reals(1 << 13));
  auto const network = graphs::network_of<double>(graph, [&](std::size_t /*number*/, std::int64_t size) {
    return Kokkos::subview(storage, Kokkos::pair(std::int64_t{0}, size));
  });
  detail::Operands const operands = detail::erase_types<detail::ScalarSet<double>>(network);
  Indices none;
  detail::Limits limits = detail::limits_of<double>(Exec{});
  limits.memory_bytes = memory_bytes;
  return detail::make_schedule("test", detail::index_network("test", operands, none), operands,
                               {{}, nullptr, nullptr, 0, 0, sizeof(double)}, limits, options);
}

TEST(Order, WholeNetworksMatchPlainLoopsInAnyOrderAndAnySlices) {
  std::mt19937_64 random(1);
  for (Graph const& graph : small_graphs()) {
    int const expected = value_by_plain_loops(graph);
    ASSERT_NE(expected, 0);
    auto network = integer_network(graph);
    graphs::shuffle(network, random);
    EXPECT_EQ(closed_value(network), expected);
    auto const whole = closed_plan(network);
    EXPECT_EQ(whole.slices(), 1);
    if (whole.workspace_bytes() < 512) continue;  // each intermediate takes a cache line
    for (ContractionPath const& path : {ContractionPath(), whole.path()}) {
      PlanOptions const options{.max_workspace_bytes = whole.workspace_bytes() * 3 / 4, .path = path};
      auto const sliced = closed_plan(network, options);
      EXPECT_GT(sliced.slices(), 1);
      EXPECT_LE(sliced.workspace_bytes(), options.max_workspace_bytes);
      EXPECT_EQ(closed_value(network, options), expected);
    }
  }
}

TEST(Order, APlansPathGivesTheSamePlan) {
  for (Graph const& graph : small_graphs()) {
    auto const network = integer_network(graphs::shuffled(graph, 2));
    auto const found = closed_plan(network);
    EXPECT_EQ(found.path().size(), network.size() - 1);
    EXPECT_EQ(closed_plan(network).path(), found.path());
    auto const given = closed_plan(network, {.path = found.path()});
    EXPECT_EQ(given.path(), found.path());
    EXPECT_EQ(given.flops(), found.flops());
  }
}

/// The ranks of one job must agree on the slices, whatever compiled each. A better search changes these numbers.
TEST(Order, IsTheSameWithEveryCompilerAndFlag) {
  auto const schedule = schedule_of(graphs::shuffled(graphs::on_vertices(graphs::three_regular(90, 1), 2), 1));
  std::uint64_t hash = 0;
  for (auto const [first, second] : schedule.merges) hash = (hash * 131 + first) * 131 + second;
  EXPECT_EQ(hash, 4289986241548201397U);
}

TEST(Order, APathIsFollowedAndItsOperationsAreCounted) {
  Index const i(10), j(20), k(30), l(40);
  auto const a = seq({i, j}), b = seq({j, k}), c = seq({k, l}), out = seq({i, l});
  auto const plan = [&](ContractionPath const& path) {
    return unfray::plan_einsum(Exec{}, PlanOptions{.path = path}, out, "ij,jk,kl", a, b, c);
  };
  EXPECT_EQ(plan({}).path(), (ContractionPath{{0, 1}, {0, 1}}));
  EXPECT_EQ(plan({}).flops(), 2 * (10 * 20 * 30 + 10 * 30 * 40));
  EXPECT_EQ(plan({}).workspace_bytes(), 304 * 8);
  EXPECT_EQ(plan({{1, 2}, {0, 1}}).flops(), 2 * (20 * 30 * 40 + 10 * 20 * 40));
  EXPECT_EQ(plan({{0, 2}, {0, 1}}).flops(), 3 * 10 * 20 * 30 * 40);
  EXPECT_EQ(plan({{0, 1, 2}}).flops(), plan({}).flops());
  auto const trace = unfray::plan_contract(Exec{}, filled(0.0, {}), seq({i, j}), delta(i, j));
  EXPECT_EQ(trace.path(), (ContractionPath{{0, 1}}));
  EXPECT_EQ(trace.flops(), 10);
}

TEST(Order, BadOptionsAreRefusedBeforeAWrite) {
  Index const i(20), j(20), k(20), l(20);
  auto const a = seq({i, j}), b = seq({j, k}), c = seq({k, l}), out = filled(7.0, {i, l});
  auto const refuses = [&](PlanOptions const& options, char const* text) {
    return fails_with([&] { unfray::contract_into(Exec{}, options, out, a, b, c); }, {"unfray::contract_into", text});
  };
  EXPECT_TRUE(refuses({.path = {{0, 1}}}, "but leaves 2"));
  EXPECT_TRUE(refuses({.path = {{0, 1}, {2, 3}}}, "step 1 of the path names position 2"));
  EXPECT_TRUE(refuses({.path = {{0, -1}, {0, 1}}}, "position -1"));
  EXPECT_TRUE(refuses({.path = {{1, 1}, {0, 1}}}, "position 1 twice"));
  EXPECT_TRUE(refuses({.path = {{0, 1}, {}}}, "names none"));
  EXPECT_TRUE(refuses({.max_workspace_bytes = -1}, "must not be negative"));
  EXPECT_TRUE(refuses({.max_workspace_bytes = 0}, "max_workspace_bytes is 0"));
  EXPECT_TRUE(
      fails_with([&] { unfray::einsum_into(Exec{}, PlanOptions{.max_workspace_bytes = 64}, out, "ij->ji", out); },
                 {"must hold the result's 3200 bytes"}));
  EXPECT_EQ(elements(out), Reals(400, 7));
}

/// The search counts an element that is written as eight terms, and here each has 40 at least.
TEST(Order, NoPathThroughAFewTensorsIsMuchCheaper) {
  std::mt19937_64 random(1);
  for (int const tensors : {4, 5, 6, 7}) {
    Graph ring;
    for (int link = 0; link < tensors; ++link) {
      ring.tensors.push_back({ring.add_label(static_cast<std::int64_t>(40 + random() % 50)), (link + 1) % tensors});
    }
    double const found = schedule_of(ring).flops;
    for (int trial = 0; trial < 50; ++trial) {
      EXPECT_LE(found, 1.2 * schedule_of(ring, {.path = graphs::random_path(tensors, random)}).flops);
    }
  }
}

TEST(Order, ShuffledLatticesCostNoMoreThanASweep) {
  for (std::uint64_t const seed : {1, 2}) {
    auto const grid = schedule_of(graphs::shuffled(graphs::on_vertices(lattice({18, 18}), 2), seed));
    EXPECT_LE(grid.workspace_items, 5 << 19);
    EXPECT_LE(grid.flops, 2.0 * 18 * 18 * (1 << 21));
    // Each spin is one loop, however many bonds it has.
    EXPECT_LE(schedule_of(graphs::shuffled(graphs::on_edges(lattice({16, 16})), seed)).workspace_items, 1 << 20);
  }
}

TEST(Order, ALongChainTakesLittleMemoryAndLittleStack) {
  support::on_small_stack([] {
    constexpr int sites = 2000;
    auto const schedule = schedule_of(graphs::shuffled(graphs::overlap(sites, 8), 1));
    EXPECT_LE(schedule.workspace_items, 8 * 8 * 8);
    EXPECT_LE(schedule.flops, 2.0 * sites * 2 * 2 * 8 * 8 * 8);
  });
}

TEST(Slices, TheDefaultLimitIsAQuarterOfTheMemory) {
  Graph const graph = graphs::on_vertices(graphs::three_regular(110, 1), 2);
  auto const whole = schedule_of(graph);
  auto const sliced = schedule_of(graph, {}, whole.workspace_items * 8);
  EXPECT_LE(sliced.workspace_items, whole.workspace_items / 4);
  EXPECT_LE(sliced.flops, 2 * whole.flops);
}

TEST(Slices, APrimeExtentIsCutIntoFewBlocks) {
  Index const i(101), j(3), k(103), l(3);
  auto const a = seq({i, j}), b = seq({j, k}), c = seq({k, l}), out = seq({i, l});
  PlanOptions const options{.max_workspace_bytes = 101 * 103, .path = {{0, 1}, {0, 1}}};
  auto const plan = unfray::plan_contract(support::other_instance(), options, out, a, b, c);
  EXPECT_LE(plan.slices(), 32);
  EXPECT_TRUE(support::reuses_its_buffers([&](Exec const& exec) { plan.run(exec, out, a, b, c); }));
  EXPECT_EQ(elements(out), contracted(a, b, c));
  // Kokkos adds a header to each allocation.
  EXPECT_LE(support::peak_bytes([&](Exec const& exec) { unfray::contract_into(exec, options, out, a, b, c); }),
            101 * 103 + 256);
}

TEST(Slices, StepsThatNoCutTouchesRunOnce) {
  Index const i(64), j(4), k(64), l(2), m(500), n(2);
  auto const a = seq({i, j}), b = seq({j, k}), c = seq({k, i, l}), d = seq({l, m}), e = seq({m, n});
  auto const out = filled(0.0, {n});
  PlanOptions options{.path = {{0, 1}, {0, 3}, {0, 1}, {0, 1}}};
  double const unsliced_flops = unfray::plan_contract(Exec{}, options, out, a, b, c, d, e).flops();
  options.max_workspace_bytes = 64 * 64 + 1024;
  auto const plan = unfray::plan_contract(Exec{}, options, out, a, b, c, d, e);
  plan.run(Exec{}, out, a, b, c, d, e);
  EXPECT_EQ(elements(out), contracted(a, b, c, d, e));
  EXPECT_GE(plan.slices(), 8);
  EXPECT_LT(plan.flops(), unsliced_flops + 2 * 2 * 500 * 2);
}

TEST(Slices, WorkInPlaceAndBesideClosedLoops) {
  Index const i(8), j(8), k(64), l(64), p(1 << 21), q(1 << 21);
  auto const b = filled(1.0, {j, k}), c = filled(1.0, {k, l}), d = filled(1.0, {l, j});
  auto const run = [&](PlanOptions const& options) {
    auto const a = seq({i, j});
    auto const plan = unfray::plan_einsum(Exec{}, options, a, "ij,jk,kl,lm,pp->im", a, b, c, d, delta(p, q));
    plan.run(Exec{}, Scale{2, 3}, a, a, b, c, d, delta(p, q));
    return std::pair(plan.workspace_bytes(), elements(a));
  };
  ContractionPath const path{{1, 2}, {1, 3}, {0, 2}, {0, 1}};
  auto const [bytes, expected] = run({.path = path});
  EXPECT_EQ(expected[0], 2.0 * 36 * 64 * 64 * (1 << 21) + 3);
  EXPECT_EQ(run({.max_workspace_bytes = bytes - 64, .path = path}).second, expected);
}

TEST(Slices, ThousandsOfThemLoseNoDigits) {
  Index const i(251), j(256), k(2);
  auto const a = filled(0.1F, {i}), b = filled(1.0F, {j}), c = filled(1.0F, {i, j, k}), out = filled(5.0F, {k});
  PlanOptions const options{.max_workspace_bytes = 128, .path = {{0, 1}, {0, 1}}};
  auto const plan = unfray::plan_contract(Exec{}, options, out, a, b, c);
  plan.run(Exec{}, Scale{2, 1}, out, a, b, c);
  EXPECT_GE(plan.slices(), 4000);
  // A term passes through fewer than 200 additions, and not through thousands.
  for (float const sum : elements(out)) EXPECT_NEAR(sum / (251 * 256 * 0.2 + 5), 1, 200 * 0x1p-25);
}

TEST(Slices, TooManyAreRefused) {
  EXPECT_TRUE(fails_with([] { schedule_of(graphs::on_vertices(lattice({2, 10}), 8), {.max_workspace_bytes = 64}); },
                         {"larger than memory", "slices"}));
}

}  // namespace
}  // namespace contraction_test
