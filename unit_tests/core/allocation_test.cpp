#include <support/call_log.hpp>
#include <support/errors.hpp>
#include <support/failing_allocation.hpp>
#include <support/views.hpp>
#include <unfray/core/allocation.hpp>
#include <unfray/core/launch.hpp>

namespace {

using namespace support;
using unfray::detail::allocate;
using unfray::detail::Count;

TEST(Count, IsExactUpToTheGreatestInt64AndSticksBeyond) {
  Count total(INT64_MAX - 1);
  EXPECT_EQ((total += Count(1)).value(), INT64_MAX);
  EXPECT_TRUE((total += Count(1)).overflowed());
  EXPECT_TRUE((total += total).overflowed());
  EXPECT_EQ((Count(3037000499) * Count(3037000499)).value(), 9223372030926249001);
  EXPECT_TRUE((Count(3037000500) * Count(3037000500)).overflowed());
  EXPECT_TRUE((Count(1ULL << 40) * Count(1ULL << 40)).overflowed());
  EXPECT_EQ((total * Count(0)).value(), 0);
}

TEST(Allocation, RefusesMoreThanMemory) {
  for (int const bits : {45, 61}) {
    EXPECT_TRUE(fails_with([&] { allocate<Array<double>>("unfray::call", "unfray::label", Exec{}, 1LL << bits); },
                           {"unfray::call", "unfray::label", "memory"}));
  }
}

TEST(Allocation, FailureIsAnError) {
  EXPECT_TRUE(survives_failed_allocations([] { allocate<Array<int>>("unfray::call", "unfray::label", Exec{}, 9); }));
}

TEST(Allocation, ReserveKeepsABufferThatIsLargeEnough) {
  Array<int> buffer;
  EXPECT_TRUE(reuses_its_buffers([&](Exec const& exec) {
    unfray::detail::Region const region("unfray::call");
    unfray::detail::reserve("unfray::call", "unfray::label", exec, buffer, 100);
  }));
  EXPECT_EQ(buffer.size(), 100U);
}

TEST(CallRules, CatchEachBreach) {
  auto const in_region = [](auto body) {
    return [=](Exec const& exec) {
      unfray::detail::Region const region("unfray::call");
      body(exec);
    };
  };
  auto const allocates = in_region([](Exec const& exec) { allocate<Array<int>>("", "unfray::label", exec, 1000); });
  EXPECT_TRUE(keeps_call_rules(allocates));
  EXPECT_GE(peak_bytes(allocates), 4000);
  EXPECT_FALSE(reuses_its_buffers(allocates));
  EXPECT_FALSE(keeps_call_rules([](Exec const& exec) { allocate<Array<int>>("", "unfray::label", exec, 1); }));
  EXPECT_FALSE(keeps_call_rules(in_region([](Exec const& exec) { allocate<Array<int>>("", "label", exec, 1); })));
  EXPECT_FALSE(keeps_call_rules(in_region([](Exec const& /*exec*/) { Kokkos::fence(); })));
}

}  // namespace
