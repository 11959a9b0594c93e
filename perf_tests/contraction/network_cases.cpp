#include <cmath>
#include <harness/case.hpp>
#include <memory>
#include <string>
#include <unfray/contraction.hpp>
#include <vector>
#include "../../unit_tests/contraction/graphs.hpp"

// Whole networks in a shuffled order, with the search for their order in the time.
namespace perf::networks {
namespace {

using graphs::Graph;
using graphs::lattice;

/// Entries near the positive axis, whose sums neither cancel nor overflow. They are also appended to `values`.
template <class T>
std::vector<unfray::Tensor<T>> filled_network(Graph const& graph, std::uint64_t seed, std::vector<T>& values) {
  return graphs::network_of<T>(graph, [&](std::size_t /*number*/, std::int64_t size) {
    std::vector<T> entries;
    for (std::int64_t entry = 0; entry < size; ++entry) {
      T value = (0.5 + random_unit(seed, values.size())) / std::sqrt(size);
      if constexpr (!std::is_same_v<T, double>) value *= T(1, 0.2 * random_unit(seed + 1, values.size()));
      entries.push_back(values.emplace_back(value));
    }
    return upload(entries);
  });
}

template <class T>
T value_of(std::vector<unfray::Tensor<T>> const& network, unfray::PlanOptions const& options = {}) {
  return unfray::to_scalar(Exec{}, unfray::contract(Exec{}, options, network));
}

/// Times `network`, whose value `expected` finds in another order.
template <class T, class Expected>
Case timing(std::vector<unfray::Tensor<T>> const& network, unfray::PlanOptions const& options,
            Expected const& expected) {
  Case job;
  job.items = std::ssize(network);
  for (auto const& tensor : network) job.bytes += static_cast<std::int64_t>(tensor.storage().size() * sizeof(T));
  auto const value = std::make_shared<T>();
  job.run = [=] { *value = value_of(network, options); };
  job.is_right = [=] { return Kokkos::abs(*value / expected() - 1.0) < 1e-10; };
  return job;
}

template <class T = double>
Case shuffled_network(Settings const& settings, Graph const& ordered, unfray::PlanOptions const& options = {}) {
  Graph const graph = graphs::shuffled(ordered, settings.seed);
  std::vector<T> values;
  auto const network = filled_network(graph, settings.seed, values);
  Case job = timing(network, options, [=] { return value_of<T>({network.rbegin(), network.rend()}); });
  if (options.max_workspace_bytes) {
    job.peers.push_back({"unsliced", [=] { value_of(network); }});
    return job;
  }

  auto const plan = unfray::plan_contract(Exec{}, unfray::row_major(make_array<T>(1), {}), network);
  std::vector<int> labels;
  for (std::vector<int> const& own : graph.tensors) {
    labels.insert(labels.end(), own.begin(), own.end());
    labels.push_back(-1);
  }
  job.python_job = "cotengra";
  job.python_argument = std::to_string(plan.flops()) + " " + std::to_string(plan.workspace_bytes());
  job.share("values", upload(values));
  job.share("labels", upload(labels));
  job.share("extents", upload(graph.extents));
  return job;
}

Case overlap(Settings const& settings, int sites, std::int64_t bond) {
  std::vector<double> values;
  auto const network = filled_network(graphs::overlap(sites, bond), settings.seed, values);
  auto const site_by_site = [=] {
    auto left = unfray::contract(Exec{}, network[0], network[1]);
    for (std::size_t k = 2; k < network.size(); k += 2)
      left = unfray::contract(Exec{}, left, network[k], network[k + 1]);
    return unfray::to_scalar(Exec{}, left);
  };
  auto shuffled = network;
  std::mt19937_64 random(settings.seed);
  graphs::shuffle(shuffled, random);
  Case job = timing(shuffled, {}, site_by_site);
  job.peers.push_back({"site by site", site_by_site, 0.1});
  return job;
}

Registration const network_cases([] {
  auto const add = [](std::string const& name, Tier tier, Graph (*make)()) {
    add_case("networks/" + name, tier, [=](Settings const& settings) { return shuffled_network(settings, make()); });
  };
  add("grid/16x16", Tier::quick, [] { return graphs::on_vertices(lattice({16, 16}), 2); });
  add("grid/20x20", Tier::full, [] { return graphs::on_vertices(lattice({20, 20}), 2); });
  add("grid/10x10_bond_4", Tier::full, [] { return graphs::on_vertices(lattice({10, 10}), 4); });
  add("three_regular/100", Tier::quick, [] { return graphs::on_vertices(graphs::three_regular(100, 1), 2); });
  add("three_regular/150", Tier::full, [] { return graphs::on_vertices(graphs::three_regular(150, 1), 2); });
  add("three_regular/170", Tier::full, [] { return graphs::on_vertices(graphs::three_regular(170, 1), 2); });
  add("ising/20x20", Tier::full, [] { return graphs::on_edges(lattice({20, 20})); });
  add("ising/5x5x5", Tier::full, [] { return graphs::on_edges(lattice({5, 5, 5})); });
  add("ising/three_regular_150", Tier::quick, [] { return graphs::on_edges(graphs::three_regular(150, 2)); });
  for (auto const& [side, cycles] : {std::pair(5, 12), std::pair(6, 10)}) {
    std::string const name = std::to_string(side) + "x" + std::to_string(side) + "_depth_" + std::to_string(cycles);
    add_case("networks/circuit/" + name, Tier::full,
             [graph = graphs::circuit(side, side, cycles)](Settings const& settings) {
               return shuffled_network<Kokkos::complex<double>>(settings, graph);
             });
  }
  add_case("networks/sliced/three_regular_170_in_4_MiB", Tier::full, [](Settings const& settings) {
    return shuffled_network(settings, graphs::on_vertices(graphs::three_regular(170, 1), 2),
                            {.max_workspace_bytes = 4 << 20});
  });
  add_case("networks/overlap/500_bond_8", Tier::quick, [](Settings const& s) { return overlap(s, 500, 8); });
  add_case("networks/overlap/500_bond_64", Tier::full, [](Settings const& s) { return overlap(s, 500, 64); });
  add_case("networks/overlap/8000_bond_8", Tier::full, [](Settings const& s) { return overlap(s, 8000, 8); });
});

}  // namespace
}  // namespace perf::networks
