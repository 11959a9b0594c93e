#include <filesystem>
#include <fstream>
#include <map>
#include <support/errors.hpp>
#include <support/views.hpp>
#include <unfray/core/allocation.hpp>
#include <unfray/core/region.hpp>

namespace host_memory_test {

using namespace support;
using namespace unfray::detail;

/// The limit that follows from /proc/self/cgroup and some files under /sys/fs/cgroup.
std::int64_t limit_of(std::string const& membership, std::map<std::string, std::string> files) {
  std::filesystem::path const root = testing::TempDir() + "unfray-cgroups-" + std::to_string(getpid());
  files["membership"] = membership;
  for (auto const& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  std::int64_t const limit = cgroup_memory_limit(root / "membership", root);
  std::filesystem::remove_all(root);
  return limit;
}

TEST(HostMemory, TheLeastLimitOfAJobAndItsParentsHolds) {
  EXPECT_EQ(limit_of("0::/slurm/job_7/step_0", {{"slurm/memory.max", "9000"},
                                                {"slurm/job_7/memory.max", "4096"},
                                                {"slurm/job_7/step_0/memory.max", "max"},
                                                {"slurm/job_8/memory.max", "1"}}),
            4096);
  EXPECT_EQ(limit_of("5:cpu,cpuacct:/other\n4:memory:/job\n0::/",
                     {{"memory/job/memory.limit_in_bytes", "8192"}, {"memory/other/memory.limit_in_bytes", "1"}}),
            8192);
  // A container sees its own group as the root.
  EXPECT_EQ(limit_of("4:memory:/docker/abc", {{"memory/memory.limit_in_bytes", "123"}}), 123);
  EXPECT_EQ(limit_of("0::/", {{"memory.max", "max"}}), INT64_MAX);
}

TEST(HostMemory, OneCallsClaimsMustFitTogether) {
  std::int64_t const most = host_memory_bytes() / 5 * 3;
  for (int call = 0; call < 2; ++call) {
    Region const region("unfray::call");
    claim_host_memory("unfray::call", "first", most);
    Region const inner("unfray::inner");
    EXPECT_TRUE(fails_with([&] { claim_host_memory("unfray::call", "second", most); },
                           {"unfray::call: second is larger than memory", "are taken"}));
  }
}

TEST(HostMemory, WhatTheProcessUsesCounts) {
  std::vector<char> const used(64 << 20, 1);
  char const volatile& last = used.back();
  EXPECT_TRUE(fails_with([&] { claim_host_memory("unfray::call", "all", host_memory_bytes() - (63 << 20) - last); },
                         {"larger than memory"}));
}

TEST(HostMemory, CanBeKeptUntilAFence) {
  if (is_simulated) GTEST_SKIP() << "the keeper is a host View, which the stand-in for a GPU protects";
  auto bytes = upload(std::vector<char>{1, 2, 3});
  auto kept = freed_after_a_fence(bytes);
  EXPECT_EQ(kept.data(), bytes.data());
  EXPECT_EQ(kept.label(), "upload");
  EXPECT_EQ(bytes.use_count(), 2);

  static support::Array<char> const* watched = nullptr;
  static int owners_at_fence = 0;
  watched = &bytes;
  Kokkos::Tools::Experimental::set_begin_fence_callback([](char const* label, std::uint32_t, std::uint64_t*) {
    if (std::string_view(label) == "unfray::core::free") owners_at_fence = watched->use_count();
  });
  kept = {};
  Kokkos::Tools::Experimental::set_begin_fence_callback(nullptr);
  EXPECT_EQ(owners_at_fence, 2);
  EXPECT_EQ(bytes.use_count(), 1);
}

}  // namespace host_memory_test
