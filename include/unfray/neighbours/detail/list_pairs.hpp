#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/core/launch.hpp>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/lists/detail/jagged_storage.hpp>
#include <unfray/neighbours/detail/visit_pairs.hpp>

namespace unfray::detail::particles {

/// Counts each particle's neighbours, or writes them. One kernel does both, since two copies of the test might round
/// differently and so disagree.
template <class Index>
struct ListPairs {
  /// The cache lines of a usual list, of 64 neighbours.
  static constexpr int prefetched_lines = 64 * sizeof(Index) / cache_line_bytes;

  std::int64_t* offsets;
  /// Null while counting.
  Index* neighbours;

  UNFRAY_LANE_FUNCTION Reads reads() const { return neighbours != nullptr ? Reads::neighbours : Reads::size; }

  UNFRAY_LANE_FUNCTION std::int64_t start(std::int64_t particle) const {
    if (neighbours == nullptr) return 0;
    // Lists are written in the order of the bins, which no processor foresees.
    for (int line = 0; line < prefetched_lines; ++line)
      prefetch<true>(neighbours + offsets[particle], line * cache_line_bytes);
    return offsets[particle];
  }

  UNFRAY_LANE_FUNCTION void take(std::int64_t& end, auto const& pairs) const {
    if (neighbours != nullptr) {
      Index* const out = neighbours + end;
      cover_lanes<std::remove_cvref_t<decltype(pairs)>::max_size>(
          pairs.size(), [&](Lane lane) { out[lane] = static_cast<Index>(pairs.neighbour(lane)); });
    }
    end += pairs.size();
  }

  UNFRAY_LANE_FUNCTION void finish(std::int64_t particle, std::int64_t end) const {
    if (neighbours == nullptr) offsets[particle + 1] = end;
  }
};

template <class Exec, class Index, class Space, class AnyGrid>
void list_pairs(char const* call, Exec const& exec, JaggedStorage<Index, Space>& out, AnyGrid const& grid) {
  constexpr char const* label = "unfray::neighbours::list";
  Region const region(call);
  auto const walk = make_pair_walk(call, exec, grid, NoElements{}, tuples::Everywhere{});
  std::int64_t const size = grid.list_count();
  out.resize(call, exec, size, 0);
  visit_pairs(label, exec, walk, ListPairs<Index>{out.offsets.data(), nullptr});
  auto const total = scan_indices<std::int64_t>("unfray::neighbours::offsets", exec, size + 1,
                                                ScanTileCounts<decltype(out.offsets)>{out.offsets});
  out.resize(call, exec, size, total);
  if (total > 0) visit_pairs(label, exec, walk, ListPairs<Index>{out.offsets.data(), out.elements.data()});
}

}  // namespace unfray::detail::particles
