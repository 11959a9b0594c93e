#include <unfray/contraction.hpp>
#include "../contraction/graphs.hpp"
#include "spread.hpp"

namespace spread {
namespace {

using Network = std::vector<unfray::Tensor<double>>;

/// Small integers, so that any order of the sums is exact.
Network network_of(graphs::Graph const& graph, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  return graphs::network_of<double>(graph, [&](std::size_t /*number*/, std::int64_t size) {
    std::vector<double> entries(size);
    for (double& entry : entries) entry = static_cast<double>(random() % 5) - 2;
    return upload(entries);
  });
}

Network ring_with_two_open_legs(std::int64_t bond, std::int64_t open) {
  Network network =
      network_of({{{0, 1, 4}, {1, 2, 5}, {2, 3}, {3, 0}}, {bond, bond + 1, bond, bond + 2, open, 2}}, bond);
  network.resize(4);  // drops the deltas that would close those legs
  return network;
}

std::vector<double> elements_of(unfray::Tensor<double> const& tensor) { return download(tensor.storage()); }

TEST(MpiContract, GivesWhatOneProcessWould) {
  mpi::Comm const comm = world::make_comm();
  std::vector<std::pair<Network, unfray::PlanOptions>> jobs{
      {ring_with_two_open_legs(1, 1), {}},
      {ring_with_two_open_legs(5, 0), {}},
      {ring_with_two_open_legs(5, 3), {}},
      {ring_with_two_open_legs(3, 50), {}},
      {ring_with_two_open_legs(3, 3), {.max_workspace_bytes = 700}}};
  if (!is_simulated) {
    jobs.push_back({ring_with_two_open_legs(11, 5), {.max_workspace_bytes = 300}});
    jobs.push_back({network_of(graphs::on_vertices(graphs::lattice({4, 4}), 3), 1), {.max_workspace_bytes = 600}});
  }
  for (auto const& [network, options] : jobs) {
    auto const whole = unfray::contract(Exec{}, network);
    std::int64_t const before = comm.traffic().rounds;
    auto const shared = mpi::contract(Exec{}, comm, options, network);
    EXPECT_LE(comm.traffic().rounds - before, 3);
    EXPECT_TRUE(shared.indices() == whole.indices());
    EXPECT_EQ(elements_of(shared), elements_of(whole));

    unfray::Indices const reversed(whole.indices().rbegin(), whole.indices().rend());
    auto const out = unfray::row_major(upload(std::vector(whole.storage().size(), 7.0)), reversed);
    mpi::contract_into(Exec{}, comm, options, out, network);
    auto const expected = unfray::row_major(upload(elements_of(whole)), reversed);
    unfray::contract_into(Exec{}, expected, network);
    EXPECT_EQ(elements_of(out), elements_of(expected));
  }
}

TEST(MpiContract, SlicesANetworkThatFitsOnlyToShareIt) {
  mpi::Comm const comm = world::make_comm();
  Network const network = ring_with_two_open_legs(8, 8);
  auto const out = mpi::contract(Exec{}, comm, unfray::PlanOptions{}, network);
  EXPECT_EQ(comm.traffic().rounds, 1 + (comm.size() == 1 ? 2 : 3));
  EXPECT_TRUE(reuses_its_buffers(
      [&](Exec const& exec) { mpi::contract_into(exec, comm, unfray::PlanOptions{}, out, network); }));
}

TEST(MpiContract, BadInputOnOneRankThrowsOnAll) {
  mpi::Comm const comm = world::make_comm();
  Network const network = ring_with_two_open_legs(5, 3);
  auto const out = unfray::contract(Exec{}, network);
  std::vector<double> const before = elements_of(out);
  auto const contract = [&](unfray::PlanOptions const& options, Network const& operands) {
    return [&, options, operands] { mpi::contract_into(Exec{}, comm, options, out, operands); };
  };
  unfray::PlanOptions const stray{.path = {{0, is_last(comm) ? 9 : 1}, {0, 1}, {0, 1}}};
  EXPECT_TRUE(fails_with(contract(stray, network), {"unfray::mpi::contract_into: " + on_last_rank(comm), "path"}));
  EXPECT_TRUE(fails_with(contract({}, is_last(comm) ? ring_with_two_open_legs(5, 3) : network), {on_last_rank(comm)}));
  EXPECT_TRUE(survives_a_full_rank(comm, contract({}, network), [&] { return elements_of(out) == before; }, [] {}));
  if (comm.size() == 1) return;
  EXPECT_TRUE(fails_with(contract({.max_workspace_bytes = is_last(comm) ? 300 : 1 << 20}, network), {"must agree"}));
  Network const reversed(network.rbegin(), network.rend());
  EXPECT_TRUE(fails_with(contract({}, is_last(comm) ? reversed : network), {"must agree", "4 operands"}));
}

}  // namespace
}  // namespace spread
