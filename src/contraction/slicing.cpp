#include "slicing.hpp"
#include <algorithm>
#include <tuple>
#include <utility>
#include "nest.hpp"

namespace unfray::detail {

Factor EqualSlices::slice_of(Factor const& whole, Schedule& schedule) const {
  Factor slice{whole.source};
  for (int const loop : whole.loops) {
    if (extents[loop] > 1) slice.add_stride(loop, whole.stride(loop));
  }
  std::vector<SliceMove> moves;
  std::int64_t divisor = 1;
  for (Cut const& cut : cuts) {
    std::int64_t const bytes = whole.stride(cut.loop) * whole.source.item_bytes;
    slice.source.location.byte_offset += cut.first * bytes;
    if (bytes != 0) moves.push_back({divisor, cut.count, extents[cut.loop] * bytes});
    divisor *= cut.count;
  }
  if (moves.empty()) return slice;
  slice.source.location.moves = static_cast<int>(schedule.moves.size());
  schedule.moves.push_back(std::move(moves));
  return slice;
}

bool Slicing::cuts_only(Loops const& loops) const { return is_within(cut_, loops); }

std::int64_t Slicing::next_block(int loop) const {
  // Each loop with a remainder doubles the steps that are planned.
  constexpr int most_uneven = 3;
  auto const is_uneven = [&](int other) { return other != loop && extents_[other] % blocks_[other] != 0; };
  bool const may_be_uneven = std::count_if(cut_.begin(), cut_.end(), is_uneven) < most_uneven;
  std::int64_t const extent = extents_[loop];
  std::int64_t const fewest = ceiling(extent, ceiling(blocks_[loop], 2));
  for (std::int64_t pieces = fewest; pieces < 2 * fewest || !may_be_uneven; ++pieces) {
    if (extent % pieces == 0) return extent / pieces;
  }
  return ceiling(extent, fewest);
}

bool Slicing::narrow(Loops const& loops, Tree& tree) {
  // The merges that do not walk a loop are repeated for each of its slices.
  std::vector<std::uint64_t> unrepeated(blocks_.size());
  Log const cost = tree.cost();
  for (Tree::Node const& node : tree.nodes) {
    for (int const loop : tree.loops_of(node)) {
      unrepeated[loop] += share_of(std::max<Log>(0, cost - merge_cost(node.terms, node.size)));
    }
  }
  auto const merit = [&](int loop) { return std::tuple(loops.contains(loop), unrepeated[loop], blocks_[loop]); };
  int best = -1;
  for (int loop = 0; loop < blocks_.size(); ++loop) {
    if (blocks_[loop] > 1 && (best < 0 || merit(loop) > merit(best))) best = loop;
  }
  if (best < 0) return false;
  std::int64_t const others = count_ / ceiling(extents_[best], blocks_[best]);
  std::int64_t const block = next_block(best);
  if (ceiling(extents_[best], block) > max_slices / others) return false;
  count_ = others * ceiling(extents_[best], block);
  blocks_[best] = block;
  cut_ = united(cut_, {best});
  if (!tree.nodes.empty()) tree.set_extent(best, log_of(block));
  return true;
}

std::vector<EqualSlices> Slicing::slices(Loops const& kept) const {
  std::vector<EqualSlices> all{{blocks_}};
  Loops cut = cut_;
  sort_loops(cut, [&](int loop) { return kept.contains(loop); });
  for (int const loop : cut) {
    std::int64_t const count = extents_[loop] / blocks_[loop];
    std::int64_t const left = extents_[loop] % blocks_[loop];
    for (std::size_t k = all.size(); k-- > 0;) {
      if (left > 0) {
        all.push_back(EqualSlices(all[k]));
        all.back().extents[loop] = left;
        all.back().cuts.push_back({loop, extents_[loop] - left, 1});
      }
      all[k].cuts.push_back({loop, 0, count});
      all[k].count *= count;
      if (!kept.contains(loop)) all[k].per_sum *= count;
    }
  }
  return all;
}

}  // namespace unfray::detail
