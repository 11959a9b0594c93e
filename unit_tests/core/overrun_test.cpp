#include <gtest/gtest.h>
#include <cstdint>
#include <support/views.hpp>
#include <unfray/core/team/overrun.hpp>
#include <unfray/core/team/segments.hpp>
#include <unfray/core/tiles.hpp>

namespace overrun_test {

using namespace unfray::detail;

struct WriteSegmentNumbers {
  support::Array<std::int64_t> offsets;
  support::Array<std::int64_t> out;
  std::int64_t items;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    for_each_piece(team, offsets, offsets.extent(0) - 1, {0, items}, [&](std::int64_t segment, Range piece) {
      write_with_overrun<8>(team, piece, items, [&](std::int64_t item) { out(item) = segment; });
    });
  }
};

TEST(Overrun, LeavesWhatAPlainLoopWrites) {
  support::Integers offsets{0};
  support::Integers expected;
  for (std::int64_t segment = 0; segment < 62; ++segment) {
    expected.insert(expected.end(), segment % 20, segment);
    offsets.push_back(std::ssize(expected));
  }
  expected.push_back(-1);
  auto const out = support::upload(support::Integers(expected.size(), -1));
  for_each_tile<CoreTuning<support::hardware>::team_size>(
      "test", support::Exec{}, 1, WriteSegmentNumbers{support::upload(offsets), out, offsets.back()});
  EXPECT_EQ(support::download(out), expected);
}

}  // namespace overrun_test
