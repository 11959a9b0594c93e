#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <atomic>
#include <combinations/inputs.hpp>
#include <cstdint>
#include <functional>
#include <memory>
#include <type_traits>
#include <vector>

// What a user would write by hand: nested loops over raw pointers, with the lists shared among the host's threads.
// They are both the peers and the oracles.
namespace perf::combinations {

template <class T>
using HostArray = Kokkos::View<T*, Kokkos::HostSpace>;

template <class T>
HostArray<T> make_host_array(std::int64_t size) {
  return unfray::detail::allocate<HostArray<T>>("unfray-perf", "perf::array", Kokkos::DefaultHostExecutionSpace{},
                                                size);
}

template <class View>
auto to_host(View const& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, view);
}

/// body(index), in chunks that threads take as they come free.
template <class Body>
void parallel_loop(std::int64_t count, Body const& body) {
  using Host = Kokkos::DefaultHostExecutionSpace;
  using Policy = Kokkos::RangePolicy<Host, Kokkos::Schedule<Kokkos::Dynamic>, Kokkos::IndexType<std::int64_t>>;
  std::int64_t const chunk = std::clamp<std::int64_t>(count / (16 * Host{}.concurrency()), 1, 1024);
  Kokkos::parallel_for(
      "perf::plain_loop", Policy(0, (count + chunk - 1) / chunk, Kokkos::ChunkSize(1)), [&](std::int64_t part) {
        Body const own = body;
        for (std::int64_t index = part * chunk, end = std::min(index + chunk, count); index < end; ++index) own(index);
      });
  Host{}.fence();
}

/// One list, and the first indices whose tuples a loop is to visit.
struct Stretch {
  std::int64_t list;
  std::int64_t start;
  Momentum const* p;
  int length;
  int first;
  int last;
};

inline Stretch whole_list(std::int64_t const* offsets, Momentum const* momenta, std::int64_t list) {
  auto const length = static_cast<int>(offsets[list + 1] - offsets[list]);
  return {list, offsets[list], momenta + offsets[list], length, 0, length};
}

/// write(stretch, loop(stretch)) for each list. A single list is shared among threads by its first index, and then
/// join(earlier, later) gathers the parts. A search, whose join is logical, ends for all threads once one has
/// succeeded.
template <class Loop, class Join, class Write>
void loop_over_lists(Events const& events, Loop const& loop, Join const& join, Write const& write) {
  std::int64_t const* const offsets = events.host_offsets.data();
  Momentum const* const momenta = events.host_momenta.data();
  if (events.count != 1) {
    return parallel_loop(events.count, [=](std::int64_t list) {
      Stretch const stretch = whole_list(offsets, momenta, list);
      write(stretch, loop(stretch));
    });
  }
  Stretch const whole = whole_list(offsets, momenta, 0);
  auto const part_at = [=](std::int64_t first) {
    return loop({0, whole.start, whole.p, whole.length, static_cast<int>(first), static_cast<int>(first) + 1});
  };
  constexpr bool sought = std::is_same_v<Join, std::logical_or<>>;
  if constexpr (sought || std::is_same_v<Join, std::logical_and<>>) {
    std::atomic<bool> is_found = false;
    parallel_loop(whole.length, [&](std::int64_t first) {
      if (!is_found.load(std::memory_order_relaxed) && part_at(first) == sought) is_found = true;
    });
    return write(whole, is_found == sought);
  }
  auto const parts = std::make_unique<decltype(loop(whole))[]>(whole.length);
  parallel_loop(whole.length, [=, to = parts.get()](std::int64_t first) { to[first] = part_at(first); });
  for (int part = 1; part < whole.length; ++part) parts[0] = join(parts[0], parts[part]);
  write(whole, parts[0]);
}

template <class Body>
[[gnu::always_inline]] inline void for_pairs(Stretch const& stretch, Body const& body) {
  for (int i = stretch.first; i < stretch.last; ++i) {
    Momentum const a = stretch.p[i];
    for (int j = i + 1; j < stretch.length; ++j) body(a, stretch.p[j], i, j);
  }
}

/// Whether is_same(got(i), expected(i)) throughout.
template <class View, class Expected, class IsSame>
bool all_match(View const& got, Expected const& expected, IsSame const& is_same) {
  auto const values = to_host(got);
  return values.size() == expected.size() &&
         std::equal(values.data(), values.data() + values.size(), expected.data(), is_same);
}

/// Whether a table holds the same as flat rows.
template <class Table, class T>
bool rows_match(Table const& got, HostArray<T> const& expected) {
  auto const table = to_host(got);
  bool same = table.size() == expected.size();
  for (std::size_t row = 0, n = table.extent(1); same && row < table.extent(0); ++row) {
    for (std::size_t slot = 0; slot < n; ++slot) same &= table(row, slot) == expected(row * n + slot);
  }
  return same;
}

}  // namespace perf::combinations
