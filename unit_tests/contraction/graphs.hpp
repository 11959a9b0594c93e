#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <random>
#include <unfray/contraction.hpp>
#include <utility>
#include <vector>

// The shapes of the networks that users contract, for tests and timings. They are the same with any standard library.
namespace graphs {

/// The labels of each tensor. A label that more than two tensors have stands for a delta.
struct Graph {
  std::vector<std::vector<int>> tensors;
  std::vector<std::int64_t> extents;  // by label

  int add_label(std::int64_t extent) {
    extents.push_back(extent);
    return static_cast<int>(extents.size()) - 1;
  }
};

using Edges = std::vector<std::pair<int, int>>;

template <class T>
void shuffle(std::vector<T>& items, std::mt19937_64& random) {
  for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[random() % left]);
}

/// The same network, with its tensors and their axes in a random order.
inline Graph shuffled(Graph graph, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  shuffle(graph.tensors, random);
  for (std::vector<int>& labels : graph.tensors) shuffle(labels, random);
  return graph;
}

/// Nearest neighbours in a box with open ends.
inline Edges lattice(std::vector<int> const& sides) {
  int const sites = std::accumulate(sides.begin(), sides.end(), 1, std::multiplies<>());
  Edges edges;
  for (int site = 0; site < sites; ++site) {
    int stride = 1;
    for (int const side : sides) {
      if (site / stride % side + 1 < side) edges.emplace_back(site, site + stride);
      stride *= side;
    }
  }
  return edges;
}

/// A random graph in which each of an even number of vertices has three neighbours.
inline Edges three_regular(int vertices, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<int> ends(std::size_t{3} * vertices);
  std::iota(ends.begin(), ends.end(), 0);
  for (;;) {
    shuffle(ends, random);
    Edges edges;
    for (std::size_t k = 0; k < ends.size(); k += 2) edges.emplace_back(std::minmax({ends[k] / 3, ends[k + 1] / 3}));
    std::sort(edges.begin(), edges.end());
    bool const has_loop = std::ranges::any_of(edges, [](auto const& edge) { return edge.first == edge.second; });
    if (!has_loop && std::adjacent_find(edges.begin(), edges.end()) == edges.end()) return edges;
  }
}

/// A tensor on each vertex, and a bond on each edge.
inline Graph on_vertices(Edges const& edges, std::int64_t bond) {
  Graph graph;
  for (auto const& [a, b] : edges) {
    graph.tensors.resize(std::max<std::size_t>(graph.tensors.size(), std::max(a, b) + 1));
    graph.tensors[a].push_back(graph.add_label(bond));
    graph.tensors[b].push_back(graph.tensors[a].back());
  }
  return graph;
}

/// An Ising model: a spin on each vertex, and a matrix on each edge.
inline Graph on_edges(Edges const& edges) {
  Graph graph;
  for (auto const& [a, b] : edges) {
    graph.tensors.push_back({a, b});
    graph.extents.resize(std::max<std::size_t>(graph.extents.size(), std::max(a, b) + 1), 2);
  }
  return graph;
}

/// One amplitude of a circuit on a grid. Each cycle has a gate on each qubit, and one on a quarter of the neighbours.
inline Graph circuit(int rows, int columns, int cycles) {
  Graph graph;
  std::vector<int> wires;
  for (int qubit = 0; qubit < rows * columns; ++qubit)
    graph.tensors.push_back({wires.emplace_back(graph.add_label(2))});
  auto const apply = [&](std::vector<int> const& qubits) {
    std::vector<int> labels;
    for (int const qubit : qubits) {
      labels.push_back(wires[qubit]);
      labels.push_back(wires[qubit] = graph.add_label(2));
    }
    graph.tensors.push_back(labels);
  };
  for (int cycle = 0; cycle < cycles; ++cycle) {
    for (int qubit = 0; qubit < rows * columns; ++qubit) apply({qubit});
    for (auto const& [a, b] : lattice({columns, rows})) {
      if ((b == a + 1 ? 0 : 1) + (a / columns + a % columns) % 2 * 2 == cycle % 4) apply({a, b});
    }
  }
  for (int const wire : wires) graph.tensors.push_back({wire});
  return graph;
}

/// The overlap of two matrix product states of qubits, site by site.
inline Graph overlap(int sites, std::int64_t bond) {
  Graph graph = on_vertices(lattice({2, sites}), bond);
  for (std::size_t site = 0; site < graph.tensors.size(); site += 2) graph.extents[graph.tensors[site][site > 0]] = 2;
  return graph;
}

/// Tensors over `storage(number, size)`, then the deltas.
template <class T, class Storage>
std::vector<unfray::Tensor<T>> network_of(Graph const& graph, Storage const& storage) {
  std::vector<int> holders(graph.extents.size());
  for (std::vector<int> const& labels : graph.tensors) {
    for (int const label : labels) ++holders[label];
  }
  std::vector<unfray::Indices> legs(holders.size());
  std::vector<unfray::Tensor<T>> network;
  for (std::vector<int> const& labels : graph.tensors) {
    unfray::Indices indices;
    std::int64_t size = 1;
    for (int const label : labels) {
      if (holders[label] != 2 || legs[label].empty()) legs[label].emplace_back(graph.extents[label]);
      indices.push_back(legs[label].back());
      size *= graph.extents[label];
    }
    network.push_back(unfray::row_major(storage(network.size(), size), indices));
  }
  for (std::size_t label = 0; label < holders.size(); ++label) {
    if (holders[label] != 2) network.emplace_back(unfray::delta(legs[label]));
  }
  return network;
}

/// Positions in a list that shrinks by a tensor or two at each step.
inline unfray::ContractionPath random_path(int tensors, std::mt19937_64& random) {
  unfray::ContractionPath path;
  for (; tensors > 1; tensors -= static_cast<int>(path.back().size()) - 1) {
    std::vector<int> positions(tensors);
    std::iota(positions.begin(), positions.end(), 0);
    shuffle(positions, random);
    positions.resize(random() % 4 > 0 ? 2 : std::min<std::size_t>(1 + random() % 3, tensors));
    path.push_back(positions);
  }
  return path;
}

}  // namespace graphs
