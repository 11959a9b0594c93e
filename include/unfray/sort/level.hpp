#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/balance.hpp>
#include <unfray/core/count.hpp>
#include <unfray/sort/bin_map.hpp>
#include <unfray/sort/records.hpp>

// What the kernels share while many teams bin the large segments of one level, and the steps that never read a key.
namespace unfray::detail::sorting {

/// Segments in memory, or one that needs no memory.
struct Segments {
  Segment const* data;
  std::int64_t count;
  Segment only = {};

  KOKKOS_FUNCTION Segment operator[](std::int64_t index) const { return data != nullptr ? data[index] : only; }
};

struct Chunk {
  std::int64_t large;
  std::int64_t offset;
  int size;
};

struct Level {
  /// Large segments, and the chunks that they are cut into.
  Segment* large;
  std::int64_t* first_chunks;
  std::int64_t large_count;
  std::int64_t chunk_size;

  int bin_bits;
  /// For each chunk and bin: first its count, then the count of the chunks before it.
  std::int64_t* counts;
  /// For each large segment, its bins. They are the next level's segments.
  Segment* bins;

  KOKKOS_FUNCTION int bin_count() const { return 1 << bin_bits; }
  KOKKOS_FUNCTION Range chunks_of(std::int64_t segment) const {
    return {first_chunks[segment], first_chunks[segment] + divide_up(large[segment].size, chunk_size)};
  }

  KOKKOS_FUNCTION Chunk chunk(std::int64_t index) const {
    auto const segment = find_segment([&](std::int64_t other) { return first_chunks[other]; }, {0, large_count}, index);
    Range const range = tile_range(index - first_chunks[segment], chunk_size, large[segment].size);
    return {segment, range.first, static_cast<int>(range.size())};
  }
};

struct LargeTotals {
  std::int64_t segments = 0;
  std::int64_t chunks = 0;
  std::int64_t keys = 0;
  /// Segments that are not large, and yet exceed a tile.
  std::int64_t middling = 0;

  KOKKOS_FUNCTION LargeTotals& operator+=(LargeTotals const& other) {
    return *this = {segments + other.segments, chunks + other.chunks, keys + other.keys, middling + other.middling};
  }
};

/// Lists the segments that are too large for one team.
struct SelectLarge {
  Segments segments;
  std::int64_t tile;
  std::int64_t team_limit;
  Level level;

  KOKKOS_FUNCTION void operator()(std::int64_t index, LargeTotals& before, bool is_final) const {
    Segment const segment = segments[index];
    if (segment.size <= team_limit) {
      before.middling += segment.size > tile ? 1 : 0;
      return;
    }
    if (is_final) {
      level.large[before.segments] = segment;
      level.first_chunks[before.segments] = before.chunks;
    }
    before += {1, divide_up(segment.size, level.chunk_size), segment.size, 0};
  }
};

/// Sums each bin's counts over the chunks of its segment.
struct SumChunks {
  Level level;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    // Loading a few counts before storing any keeps several loads in flight.
    constexpr int group = 16;
    Range const chunks = level.chunks_of(index >> level.bin_bits);
    std::int64_t* const column = level.counts + (index & (level.bin_count() - 1));
    std::int64_t total = 0;
    for (std::int64_t first = chunks.first; first < chunks.last; first += group) {
      std::int64_t counts[group];
      for (int step = 0; step < group; ++step) {
        counts[step] = first + step < chunks.last ? column[(first + step) << level.bin_bits] : 0;
      }
      for (int step = 0; step < group; ++step) {
        if (first + step < chunks.last) column[(first + step) << level.bin_bits] = total;
        total += counts[step];
      }
    }
    level.bins[index].size = total;
  }
};

/// Lays the bins of a large segment end to end.
struct PlaceBins {
  Level level;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Segment const segment = level.large[team.tile()];
    Segment* const bins = level.bins + (team.tile() << level.bin_bits);
    std::int64_t offset = 0;
    for (int first = 0; first < level.bin_count(); first += team.size()) {
      int const bin = first + team.rank();
      std::int64_t const size = bin < level.bin_count() ? bins[bin].size : 0;
      auto const sums = team.scan(size);
      if (bin < level.bin_count()) bins[bin] = segment.moved_part(offset + sums.before, size);
      offset += sums.total;
    }
  }
};

}  // namespace unfray::detail::sorting
