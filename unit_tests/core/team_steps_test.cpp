// The steps that a team takes together, each beside a plain loop. The presets decide which form runs.
#include <numeric>
#include <random>
#include <support/small_stack.hpp>
#include <support/views.hpp>
#include <unfray/core/bounds_check.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/core/team/counter.hpp>
#include <unfray/core/team/reduce.hpp>
#include <unfray/core/team/scan.hpp>
#include <unfray/core/team/segments.hpp>

namespace team_steps_test {

using namespace support;
using unfray::detail::for_each_tile;
using unfray::detail::Range;

constexpr int team_size = unfray::detail::CoreTuning<hardware>::team_size;
constexpr int bins = 700;

/// Counts the items of each bin, scans the counts, and finds the greatest item.
struct CountAndScan {
  struct Scratch {
    int counts[bins + 1];
  };
  Array<int> items;
  int size;
  Array<int> out;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    for (int bin = team.rank(); bin < size; bin += team.size()) scratch.counts[bin] = 0;
    int greatest = 0;
    for (int item = team.rank(); item < items.extent_int(0); item += team.size()) {
      greatest = Kokkos::max(greatest, items(item));
    }
    greatest = unfray::detail::across<unfray::detail::Greatest>(team, greatest);
    for (int item = team.rank(); item < items.extent_int(0); item += team.size()) {
      unfray::detail::count_one(team, scratch.counts[items(item)]);
    }
    unfray::detail::scan_with_total(team, scratch.counts, size);
    for (int bin = team.rank(); bin <= size; bin += team.size()) out(bin) = scratch.counts[bin];
    if (team.rank() == team.size() - 1) out(size + 1) = greatest;
  }
};

TEST(TeamSteps, CountScanAndReduceAgreeWithLoops) {
  std::mt19937 random(2);
  for (int const size : {1, 2, 255, 256, 257, bins}) {
    std::vector<int> items(1000);
    std::vector<int> expected(size + 2);
    for (int& item : items) ++expected[(item = static_cast<int>(random() % size)) + 1];
    std::partial_sum(expected.begin(), expected.end(), expected.begin());
    expected.back() = std::ranges::max(items);
    auto const out = upload(std::vector<int>(size + 2));
    for_each_tile<team_size>("unfray::test", Exec{}, 1, CountAndScan{upload(items), size, out});
    EXPECT_EQ(download(out), expected);
  }
}

struct NameSegments {
  Array<std::int64_t> offsets;
  Array<std::int64_t> out;
  int tile_size;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Range const items = unfray::detail::tile_range(team.tile(), tile_size, out.extent_int(0));
    unfray::detail::for_each_piece(team, offsets, offsets.extent_int(0) - 1, items,
                                   [&](std::int64_t segment, Range piece) {
                                     for (; piece.size() > 0; ++piece.first) out(piece.first) += segment + 1;
                                   });
  }
};

TEST(TeamSteps, PiecesHoldEachItemOnceWithItsSegment) {
  std::mt19937 random(3);
  Integers offsets{0};
  Integers expected;
  for (int segment = 0; segment < 900; ++segment) {
    int const length = segment % 300 == 100 ? 1500 : segment % 100 > 70 ? 0 : static_cast<int>(random() % 4);
    expected.insert(expected.end(), length, segment + 1);
    offsets.push_back(std::ssize(expected));
  }
  for (int const tile_size : {7, 1000, 100'000}) {
    auto const out = upload(Integers(expected.size()));
    for_each_tile<team_size>("unfray::test", Exec{}, unfray::detail::divide_up(std::ssize(expected), tile_size),
                             NameSegments{upload(offsets), out, tile_size});
    EXPECT_EQ(download(out), expected);
  }
}

struct FillAllScratch {
  static constexpr int bytes = unfray::detail::scratch_budget(hardware, team_size);
  struct Scratch {
    char items[bytes];
  };
  Array<int> total;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    char volatile* const items = scratch.items;
    for (int byte = team.rank(); byte < bytes; byte += team.size()) items[byte] = 1;
    int own = 0;
    for (int byte = team.rank(); byte < bytes; byte += team.size()) own += items[byte];
    Kokkos::atomic_add(&total(0), own);
  }
};

TEST(Scratch, TheWholeBudgetServesAThreadWithASmallStack) {
  auto const total = upload(std::vector<int>{0});
  on_small_stack([&] { for_each_tile<team_size>("unfray::test", Exec{}, 1, FillAllScratch{total}); });
  EXPECT_EQ(download(total)[0], FillAllScratch::bytes);
}

TEST(Scratch, ACallWithinATileGetsItsOwn) {
  unfray::detail::SoloScratch const outer;
  unfray::detail::SoloScratch const inner;
  EXPECT_NE(&outer.make<int>(), &inner.make<int>());
}

#ifdef KOKKOS_ENABLE_DEBUG_BOUNDS_CHECK
TEST(BoundsCheck, ShowsKokkosAnAddressOutsideTheView) {
  auto const view = upload(std::vector<int>(4));
  unfray::detail::BoundsCheck const checked(view);
  EXPECT_EQ(checked(view.data() + 3), view.data() + 3);
  EXPECT_DEATH(checked(view.data() + 3, 2), "out of bounds");
  EXPECT_DEATH(checked(view.data() - 1), "out of bounds");
}
#endif

}  // namespace team_steps_test
