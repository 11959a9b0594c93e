#pragma once

#include <gtest/gtest.h>
#include <algorithm>
#include <random>
#include <string>
#include <support/call_log.hpp>
#include <support/errors.hpp>
#include <support/failing_allocation.hpp>
#include <support/overlap_table.hpp>
#include <support/views.hpp>
#include <unfray/mpi.hpp>
#include <vector>
#include "world.hpp"

// Every rank draws all the data from one seed, works out one process's answer, and checks its own part of that.
// No test may ASSERT, since a rank that left early would leave the others waiting.
namespace spread {

using namespace support;
namespace mpi = unfray::mpi;
using unfray::detail::collective::phrase;
using Table = Kokkos::View<std::int64_t**, Kokkos::LayoutLeft, Memory>;

/// Where each rank's rows start. Some ranks have none, and now and then one has all.
inline Integers random_starts(std::mt19937_64& random, int ranks, std::int64_t total) {
  Integers starts{0, total};
  bool const is_lopsided = random() % 4 == 0;
  for (int rank = 1; rank < ranks; ++rank) {
    bool const is_empty = is_lopsided || random() % 5 == 0;
    starts.push_back(is_empty ? starts[random() % starts.size()] : static_cast<std::int64_t>(random() % (total + 1)));
  }
  std::sort(starts.begin(), starts.end());
  return starts;
}

template <class T>
std::vector<T> part_of(std::vector<T> const& all, Integers const& starts, int rank) {
  return {all.begin() + starts[rank], all.begin() + starts[rank + 1]};
}

inline Integers series(std::int64_t size, std::int64_t first = 0, std::int64_t step = 1) {
  Integers numbers(size);
  for (std::int64_t index = 0; index < size; ++index) numbers[index] = first + index * step;
  return numbers;
}

/// A row (id, -id) for each id, stored by columns.
inline Table table_of(Integers ids) {
  std::size_t const rows = ids.size();
  for (std::size_t row = 0; row < rows; ++row) ids.push_back(-ids[row]);
  Table table("table", rows, 2);
  unfray::detail::copy_from_host<Memory>(Exec{}, table.data(), ids.data(), std::ssize(ids));
  return table;
}

inline std::string on_last_rank(mpi::Comm const& comm) { return phrase({"on rank ", comm.size() - 1, ", "}); }
inline bool is_last(mpi::Comm const& comm) { return comm.rank() + 1 == comm.size(); }

/// Fails each allocation of the last rank in turn. Every rank must hear of each, and keep its data.
inline testing::AssertionResult survives_a_full_rank(mpi::Comm const& comm, std::function<void()> const& call,
                                                     std::function<bool()> const& is_intact,
                                                     std::function<void()> const& reset) {
  auto const start_afresh = [&] { comm.free_buffers(), reset(); };
  if (is_last(comm)) return survives_failed_allocations(call, is_intact, start_afresh);
  start_afresh();
  call();
  if (std::string(Memory::name()) != "Host") return testing::AssertionSuccess();
  bool is_right = true;
  for (int failures = 0;; ++failures) {
    start_afresh();
    try {
      call();
      return testing::AssertionResult(is_right && failures > 0);
    } catch (unfray::Error const& error) {
      is_right &= std::string(error.what()).find(on_last_rank(comm) + "out of memory") != std::string::npos;
      is_right &= is_intact();
    }
  }
}

}  // namespace spread
