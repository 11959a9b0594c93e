#include <numeric>
#include <support/call_log.hpp>
#include <support/views.hpp>
#include <unfray/core/balance.hpp>
#include <unfray/core/count.hpp>
#include <unfray/core/launch.hpp>

namespace launch_test {

using namespace support;
using namespace unfray::detail;

constexpr int team_size = CoreTuning<hardware>::team_size;

/// Passes ranks through scratch, a scan and a reduction, and counts the threads that saw the right values.
struct UseEveryCollective {
  struct Scratch {
    RawArray<Kokkos::complex<double>, team_size> ranks;
  };
  Kokkos::View<int*, Memory> agreed;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    scratch.ranks[team.rank()] = team.rank();
    team.barrier();
    int const mirrored = team.size() - 1 - team.rank();
    auto const [before, total] = team.scan(2);
    int right = scratch.ranks[mirrored].real() == mirrored && before == 2 * team.rank() && total == 2 * team.size();
    team.reduce(Kokkos::Sum<int>(right));
    if (team.rank() == 0) agreed(team.tile()) += right == team.size() ? 1 : 100;
  }
};

struct SumIndices {
  KOKKOS_FUNCTION void operator()(std::int64_t index, Count& total) const { total += Count(index); }
};

struct ScanIndices {
  Kokkos::View<std::int64_t*, Memory> sums;

  KOKKOS_FUNCTION void operator()(std::int64_t index, Count& before, bool is_final) const {
    if (is_final) sums(index) = before.value();
    before += Count(index);
  }
};

TEST(Launch, EachTileRunsOnceOnATeamThatAgreesInFullWidth) {
  for (int const tiles : {0, 1, 7}) {
    auto const agreed = upload(std::vector<int>(tiles));
    for_each_tile<team_size>("unfray::test", Exec{}, tiles, UseEveryCollective{agreed});
    EXPECT_EQ(download(agreed), std::vector<int>(tiles, 1));
  }
}

TEST(Launch, ReductionsAndScansAgreeWithLoops) {
  for (std::int64_t const count : {0, 1, 1024, 1025, 5000}) {
    Integers expected(count);
    for (std::int64_t index = 1; index < count; ++index) expected[index] = expected[index - 1] + index - 1;
    auto const sums = upload(Integers(count));
    EXPECT_EQ(reduce_indices<Count>("unfray::test", Exec{}, count, SumIndices{}).value(), count * (count - 1) / 2);
    EXPECT_EQ(scan_indices<Count>("unfray::test", Exec{}, count, ScanIndices{sums}).value(), count * (count - 1) / 2);
    EXPECT_EQ(download(sums), expected);
  }
}

TEST(Launch, StaysOnTheGivenInstance) {
  auto const agreed = upload(std::vector<int>(3));
  auto const sums = upload(Integers(3));
  auto const launch_on = [&](Exec const& exec) {
    Region const region("unfray::test");
    for_each_tile<team_size>("unfray::test", exec, 3, UseEveryCollective{agreed});
    reduce_indices<Count>("unfray::test", exec, 3, SumIndices{});
    scan_indices<Count>("unfray::test", exec, 3, ScanIndices{sums});
  };
  EXPECT_TRUE(reuses_its_buffers(launch_on));
  if (can_tell_instances_apart()) {
    EXPECT_FALSE(keeps_call_rules([&](Exec const& /*exec*/) { launch_on(Exec{}); }));
  }
}

TEST(Launch, TwoHostThreadsMayLaunchAtOnce) {
  run_on_two_threads([](Exec const& exec) {
    EXPECT_EQ(reduce_indices<Count>("unfray::test", exec, 5000, SumIndices{}).value(), 5000 * 4999 / 2);
  });
}

TEST(Balance, FindSegmentSkipsEmptySegments) {
  Integers const offsets{0, 0, 2, 2, 2, 3, 3};
  Kokkos::View<std::int64_t const*, Kokkos::HostSpace> const offset(offsets.data(), offsets.size());
  EXPECT_EQ(find_segment(offset, {0, 6}, 0), 1);
  EXPECT_EQ(find_segment(offset, {0, 6}, 1), 1);
  EXPECT_EQ(find_segment(offset, {0, 6}, 2), 4);
}

}  // namespace launch_test
