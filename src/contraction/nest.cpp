#include "nest.hpp"
#include <algorithm>
#include <utility>

namespace unfray::detail {

std::int64_t choose_block(std::int64_t extent, std::int64_t room) {
  if (extent <= room) return extent;
  for (std::int64_t block = room; 2 * block > room; --block) {
    if (extent % block == 0) return block;
  }
  // Near-equal blocks leave a remainder that is still worth a tile. Whole cache lines keep rows aligned.
  constexpr std::int64_t line = 16;
  std::int64_t const block = ceiling(extent, ceiling(extent, room));
  return room < 4 * line ? block : std::min(ceiling(block, line), room / line) * line;
}

bool NestArray::moves_along(Loops const& loops) const {
  return std::any_of(loops.begin(), loops.end(), [&](int loop) { return strides[loop] != 0; });
}

Nest::Nest(Extents const& loop_extents, Factors const& factors, Factor const& out, Update how) : update(how) {
  Loops loops = out.loops;
  for (Factor const& factor : factors) loops = united(loops, factor.loops);
  for (int const loop : loops) extents.push_back(loop_extents[loop]);
  arrays.resize(factors.size() + 1);
  for (std::size_t array = 0; array < arrays.size(); ++array) {
    Factor const& factor = array == 0 ? out : factors[array - 1];
    arrays[array].source = factor.source;
    for (int const loop : loops) arrays[array].strides.push_back(factor.stride(loop));
  }

  auto const fuses = [&](int loop, int next) {
    for (int array = 0; array < std::ssize(arrays); ++array) {
      if (!continues(array, loop, next)) return false;
    }
    return true;
  };
  for (int next = extents.size(); next-- > 0;) {
    for (int loop = 0; loop < extents.size(); ++loop) {
      if (!fuses(loop, next)) continue;
      extents[loop] *= extents[next];
      extents.erase(next);
      for (NestArray& array : arrays) array.strides.erase(next);
      break;
    }
  }
}

std::int64_t Nest::count(Loops const& loops) const {
  return static_cast<std::int64_t>(std::min(size_of(loops, extents), 0x1p53));
}

double Nest::size(int array) const {
  double size = 1;
  for (int loop = 0; loop < extents.size(); ++loop) {
    if (arrays[array].strides[loop] != 0) size *= static_cast<double>(extents[loop]);
  }
  return size;
}

int Nest::largest_factor() const {
  int largest = 0;
  for (int array = 1; array < std::ssize(arrays); ++array) {
    if (largest == 0 || size(array) > size(largest)) largest = array;
  }
  return largest;
}

Loops Nest::order_of(int array) const {
  Loops loops;
  for (int loop = 0; loop < extents.size(); ++loop) {
    if (extents[loop] > 1) loops.push_back(loop);
  }
  auto const stride = [&](int of, int loop) { return static_cast<std::uint64_t>(arrays[of].strides[loop] - 1); };
  sort_loops(loops, [&](int loop) { return std::pair(stride(array, loop), stride(0, loop)); });
  return loops;
}

std::int64_t Nest::take_run(int array, Loops& loops) const {
  std::int64_t run = 1;
  for (; !loops.empty() && arrays[array].strides[loops[0]] == run; loops.erase(0)) run *= extents[loops[0]];
  return run;
}

bool Nest::continues(int array, int loop, int next) const {
  return arrays[array].strides[loop] * extents[loop] == arrays[array].strides[next];
}

bool Nest::needs_no_tables(int loop) const {
  int moved = 0;
  for (NestArray const& array : arrays) {
    if (array.strides[loop] > 1) return false;
    moved += static_cast<int>(array.strides[loop]);
  }
  return moved <= 3;
}

int Nest::split(int loop, std::int64_t block) {
  std::int64_t const blocks = extents[loop] / block;
  if (std::int64_t const left = extents[loop] % block; left > 0) {
    Nest rest = *this;
    rest.followers.clear();
    rest.extents[loop] = left;
    for (NestArray& array : rest.arrays) {
      array.source.location.byte_offset += blocks * block * array.strides[loop] * array.source.item_bytes;
    }
    if (is_summed(loop))
      rest.update = update == Update::assign || update == Update::add ? Update::add : Update::add_result;
    followers.push_back(std::move(rest));
  }
  extents[loop] = block;
  return blocks == 1 ? -1 : add_blocks(loop, block, blocks);
}

int Nest::add_blocks(int loop, std::int64_t block, std::int64_t blocks) {
  extents[loop] = block;
  extents.push_back(blocks);
  for (NestArray& array : arrays) array.strides.push_back(array.strides[loop] * block);
  return extents.size() - 1;
}

void Nest::take(Loops& taken, Loops& candidates, std::int64_t room, int array, std::int64_t enough) {
  for (std::int64_t product = 1; !candidates.empty() && 2 * product <= room;) {
    int const loop = candidates[0];
    if (product >= enough && !continues(array, taken.back(), loop)) return;
    std::int64_t const block = choose_block(extents[loop], room / product);
    bool const is_whole = block == extents[loop];
    // A remainder costs a launch, which a tile that is large already does not repay.
    if (extents[loop] % block != 0 && product > 1 && 4 * product > room) return;
    candidates[0] = split(loop, block);
    if (candidates[0] < 0) candidates.erase(0);
    taken.push_back(loop);
    if (!is_whole) return;
    product *= block;
  }
}

}  // namespace unfray::detail
