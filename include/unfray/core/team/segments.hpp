#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/balance.hpp>

namespace unfray::detail {

/// The library's load balancer. Items are numbered through `segments` segments, of which each starts at
/// offsets(segment), and offsets(segments) is their total. This calls visit(segment, piece) for pieces that hold each
/// of `items` once. A piece is a Range within one segment and is not empty, and each thread's pieces rise.
/// A lone thread gets whole stretches. In a wide team, neighbouring threads get neighbouring single items.
template <class Team, class Offsets, class Visit>
KOKKOS_FORCEINLINE_FUNCTION void for_each_piece(Team const& team, Offsets const& offsets, std::int64_t segments,
                                                Range items, Visit const& visit) {
  if (team.rank() >= items.size()) return;
  if constexpr (Team::max_size == 1) {
    std::int64_t segment = find_segment(offsets, {0, segments}, items.first);
    std::int64_t const end = find_segment(offsets, {segment, segments}, items.last - 1) + 1;
    for (std::int64_t item = items.first; item < items.last; ++segment) {
      // An empty segment mostly comes alone.
      if (offsets(segment + 1) <= item) {
        ++segment;
        if (offsets(segment + 1) <= item) segment = find_segment(offsets, {segment, end}, item);
      }
      std::int64_t const last = Kokkos::min<std::int64_t>(offsets(segment + 1), items.last);
      visit(segment, Range{item, last});
      item = last;
    }
  } else {
    SegmentCursor<Offsets> cursor(offsets, segments, items);
    for (std::int64_t item = items.first + team.rank(); item < items.last; item += team.size()) {
      visit(cursor.advance_to(item), Range{item, item + 1});
    }
  }
}

}  // namespace unfray::detail
