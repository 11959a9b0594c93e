#pragma once

#include <cstdint>
#include <unfray/lists/jagged.hpp>
#include <unfray/neighbours/detail/list_pairs.hpp>
#include <unfray/neighbours/neighbours.hpp>

namespace unfray {

/// An integer that can number any particle.
template <class T>
concept ParticleNumber = Integer<T> && (sizeof(T) >= 4);

/// List i holds the numbers of the neighbours of particle i, in an order that repeats. It waits for `exec`.
template <ParticleNumber Index = std::int64_t, ExecutionSpace Exec, NeighboursFor<Exec> Pairs>
auto neighbour_list(Exec const& exec, Pairs const& pairs) {
  Jagged<Index, typename Exec::memory_space> out;
  detail::particles::list_pairs("unfray::neighbour_list", exec, storage_of(out), grid_of(pairs));
  return out;
}

/// The same into `out`, which keeps its buffers and allocates only to grow.
template <ExecutionSpace Exec, ParticleNumber Index, NeighboursFor<Exec> Pairs>
void neighbour_list_into(Exec const& exec, Jagged<Index, typename Exec::memory_space>& out, Pairs const& pairs) {
  detail::particles::list_pairs("unfray::neighbour_list_into", exec, storage_of(out), grid_of(pairs));
}

}  // namespace unfray
