// What the stand-in for a GPU catches.
#ifdef UNFRAY_GPU_STAND_IN

#include <support/errors.hpp>
#include <support/views.hpp>
#include <unfray/core/allocation.hpp>
#include <unfray/core/tiles.hpp>

namespace gpu_on_host_test {

using namespace support;
using unfray::detail::for_each_tile;

constexpr int team_size = 128;

enum class Mistake { none, lacks_barrier, lacks_write, barrier_for_some, two_barriers, overruns, underruns };

/// Each thread reads the rank that its neighbour left in scratch.
struct PassRanks {
  struct Scratch {
    int ranks[team_size];
  };
  Array<int> out;
  Mistake mistake;

  template <class Team>
  void operator()(Team const& team, Scratch& scratch) const {
    int* const volatile ranks = scratch.ranks;
    int const shift = mistake == Mistake::overruns ? 1 : mistake == Mistake::underruns ? -1 : 0;
    if (mistake != Mistake::lacks_write) ranks[team.rank() + shift] = team.rank();
    if (mistake == Mistake::two_barriers && team.rank() == 5) {
      team.barrier();
    } else if (mistake != Mistake::lacks_barrier && (mistake != Mistake::barrier_for_some || team.rank() != 5)) {
      team.barrier();
    }
    out(team.rank()) = ranks[team.rank() ^ 1];
  }
};

/// How many threads read the right rank.
int run(Mistake mistake) {
  auto const out = upload(std::vector<int>(team_size, -1));
  for_each_tile<team_size>("unfray::test", Exec{}, 1, PassRanks{out, mistake});
  int right = 0;
  for (int rank = 0; int const read : download(out)) right += read == (rank++ ^ 1) ? 1 : 0;
  return right;
}

struct ChangedSettings {
  explicit ChangedSettings(gpu_on_host::Settings const& settings) { gpu_on_host::settings = settings; }
  ~ChangedSettings() { gpu_on_host::settings = {}; }
};

TEST(GpuOnHost, AMissingBarrierOrWriteShows) {
  EXPECT_EQ(run(Mistake::none), team_size);
  EXPECT_EQ(run(Mistake::lacks_barrier), team_size / 2);
  EXPECT_EQ(run(Mistake::lacks_write), 0);
}

TEST(GpuOnHost, ABarrierForSomeThreadsIsFatal) {
  EXPECT_DEATH(run(Mistake::barrier_for_some), "only some threads reach a barrier.*the kernel's end");
  EXPECT_DEATH(run(Mistake::two_barriers), "only some threads reach a barrier");
}

TEST(GpuOnHost, AWriteOutsideScratchIsFatal) {
  EXPECT_DEATH(run(Mistake::overruns), "");
  EXPECT_DEATH(run(Mistake::underruns), "before its team's scratch");
}

TEST(GpuOnHost, AHostReadOfAViewIsFatal) {
  auto const given = upload(std::vector<int>{7});
  auto const made = unfray::detail::allocate<Array<int>>("unfray::test", "unfray::test", Exec{}, 1);
  Kokkos::deep_copy(made, given);
  EXPECT_EQ(unfray::detail::read_on_host(Exec{}, made, 0), 7);
  EXPECT_DEATH(std::exit(given(0) - 7), "");
  EXPECT_DEATH(std::exit(made(0) - 7), "");
}

TEST(GpuOnHost, ALaunchThatCannotBeMadeIsAnError) {
  ChangedSettings const tiny({.shared_bytes = 4096});
  EXPECT_TRUE(fails_with([] { run(Mistake::none); }, {"unfray::test", "cannot launch teams of 128 threads"}));
}

TEST(GpuOnHost, ANarrowerTeamIsAPowerOfTwo) {
  ChangedSettings const narrow({.widest_team = 96});
  EXPECT_EQ(run(Mistake::none), 64);
}

}  // namespace gpu_on_host_test

#endif
