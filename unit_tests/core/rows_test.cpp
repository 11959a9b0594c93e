#include <gtest/gtest.h>
#include <cstdint>
#include <numeric>
#include <support/views.hpp>
#include <unfray/core/team/rows.hpp>
#include <unfray/core/tiles.hpp>
#include <vector>

namespace rows_test {

using namespace unfray::detail;
using support::hardware;

constexpr int team_size = CoreTuning<hardware>::team_size;

/// Adds each row of a matrix to the same row of `out` in three ways, and to that row's total.
struct AddRows {
  std::int64_t const* in;
  std::int64_t* out;
  std::int64_t* totals;
  int rows;
  int size;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    for_each_row<std::int64_t, hardware>(team, rows, size, [&](int row, RowThreads<std::int64_t, hardware> threads) {
      std::int64_t const* const from = in + row * size;
      std::int64_t* const to = out + row * size;
      threads.for_each_pack(size, [&](auto columns) {
        auto const pack = columns.generate([&](auto column) { return from[column]; });
        columns.store(to, columns.load(to) + columns.load(from));
        columns.for_each([&](int i, auto column) { to[column] += pack[i]; });
      });
      threads.for_each_pack(size, [&](auto columns) { columns.stream(to, columns.load(to) + columns.load(from)); }, to);
      RowThreads<std::int64_t, hardware>::Sum sum;
      threads.for_each_pack(size, [&](auto columns) { sum.add(columns, columns.load(from)); });
      Kokkos::atomic_add(totals + row, sum.result());
    });
    finish_streaming_lines();
  }
};

TEST(Rows, PacksCoverEachColumnOnce) {
  for (int const rows : {1, 5, 70}) {
    for (int const size : {1, 7, 8, 33, 1030}) {
      support::Integers numbers(rows * size);
      std::iota(numbers.begin(), numbers.end(), 1);
      auto const in = support::upload(numbers);
      auto const out = support::upload(support::Integers(numbers.size()));
      auto const totals = support::upload(support::Integers(rows));
      for_each_tile<team_size>("test", support::Exec{}, 1, AddRows{in.data(), out.data(), totals.data(), rows, size});
      support::Integers sums(rows);
      for (int item = 0; item < rows * size; ++item)
        sums[item / size] += std::exchange(numbers[item], 3 * numbers[item]);
      EXPECT_EQ(support::download(out), numbers) << rows << " by " << size;
      EXPECT_EQ(support::download(totals), sums) << rows << " by " << size;
    }
  }
}

}  // namespace rows_test
