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

struct WriteOwnIndex {
  Array<std::int64_t> entries;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const { entries(index) = index; }
};

void number_entries(Array<std::int64_t> const& entries) {
  unfray::detail::for_each_index("unfray::test", Exec{}, std::ssize(entries), WriteOwnIndex{entries});
}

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

TEST(Allocation, GivesAViewThatOwnsAllItsMemory) {
  for (std::int64_t const size : {1, 3 << 18, (4 << 20) - 1, 4 << 20, (5 << 20) + 1}) {
    auto const view = allocate<Array<std::int64_t>>("unfray::call", "unfray::label", Exec{}, size);
    EXPECT_EQ(view.label(), "unfray::label");
    EXPECT_EQ(view.use_count(), 1);
    EXPECT_EQ(std::ssize(view), size);
    number_entries(view);
    EXPECT_EQ(unfray::detail::read_on_host(Exec{}, view, size - 1), size - 1);
  }
}

TEST(Allocation, LastsAsLongAsASubview) {
  auto view = allocate<Array<std::int64_t>>("unfray::call", "unfray::label", Exec{}, 4 << 20);
  number_entries(view);
  auto const tail = Kokkos::subview(view, std::pair(view.size() - 2, view.size()));
  view = {};
  EXPECT_EQ(download(tail), (Integers{(4 << 20) - 2, (4 << 20) - 1}));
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
