#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

namespace unfray::detail {

/// The half-open range [first, last).
struct Range {
  std::int64_t first;
  std::int64_t last;

  KOKKOS_FUNCTION constexpr std::int64_t size() const { return last - first; }
};

/// Range number `tile` when `count` items are cut into ranges of `tile_size`.
KOKKOS_INLINE_FUNCTION constexpr Range tile_range(std::int64_t tile, std::int64_t tile_size, std::int64_t count) {
  std::int64_t const first = tile * tile_size;
  return {first, count - first < tile_size ? count : first + tile_size};
}

/// The segment that holds `item`: the last one of `segments`, which is not empty, with offsets(segment) <= item.
template <class Offsets>
KOKKOS_FUNCTION std::int64_t find_segment(Offsets const& offsets, Range segments, std::int64_t item) {
  std::int64_t first = segments.first;
  for (std::int64_t size = segments.size(); size > 1; size -= size / 2) {
    std::int64_t const middle = first + size / 2;
    first = static_cast<std::int64_t>(offsets(middle)) <= item ? middle : first;
  }
  return first;
}

/// Follows rising items of one tile through the segments that hold them.
template <class Offsets>
class SegmentCursor {
 public:
  KOKKOS_FUNCTION SegmentCursor(Offsets const& offsets, std::int64_t segments, Range items)
      : offsets_(offsets),
        segment_(find_segment(offsets, {0, segments}, items.first)),
        end_(find_segment(offsets, {segment_, segments}, items.last - 1) + 1) {}

  KOKKOS_FUNCTION std::int64_t advance_to(std::int64_t item) {
    // One step is the usual case, and costs no branch.
    segment_ += item >= offsets_(segment_ + 1) ? 1 : 0;
    if (item >= offsets_(segment_ + 1)) segment_ = find_segment(offsets_, {segment_ + 1, end_}, item);
    return segment_;
  }

 private:
  Offsets const& offsets_;
  std::int64_t segment_;
  std::int64_t end_;
};

}  // namespace unfray::detail
