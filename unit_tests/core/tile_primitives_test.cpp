// The primitives that order a team's items, each beside a plain loop. The presets decide which form runs.
#include <gtest/gtest.h>
#include <algorithm>
#include <numeric>
#include <random>
#include <support/views.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/core/team/bin_scatter.hpp>
#include <unfray/core/team/integer_sort.hpp>
#include <unfray/core/team/thread_items.hpp>

namespace tile_primitives_test {

using namespace support;
using namespace unfray::detail;
using support::Array;

constexpr int team_size = CoreTuning<hardware>::team_size;

template <class T>
struct Items {
  T* data;

  KOKKOS_FUNCTION T* address(std::int64_t index) const { return data + index; }
  KOKKOS_FUNCTION T load(std::int64_t index) const { return data[index]; }
  KOKKOS_FUNCTION void store(std::int64_t index, T item) const { data[index] = item; }
};

template <class Unsigned>
struct SortIntegers {
  using Scratch = IntegerSort<team_size, Unsigned, 1000, 512>;
  Items<Unsigned> items;
  int size;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& sorter) const {
    MinMax<Unsigned> range;
    for_each_loaded(team, items, size, [&](int index, Unsigned item) { range.include(sorter.input()[index] = item); });
    sorter.sort(team, size, range.across_team(team), {});
    // Each thread reads what others have written.
    for (int index = team.rank(); index < size; index += team.size()) {
      items.store(size - 1 - index, sorter.output()[size - 1 - index]);
    }
  }
};

template <class Unsigned>
void expect_integers_sort() {
  std::mt19937_64 random(1);
  for (int const size : {1, 2, 63, 257, 1000}) {
    for (int const shape : {0, 1, 2, 3}) {
      std::vector<Unsigned> items(size);
      for (Unsigned& item : items) {
        auto const any = static_cast<Unsigned>(random());
        item = shape == 0   ? any
               : shape == 1 ? any % 7
               : shape == 2 ? any >> random() % (8 * sizeof(any))
                            : ~(any % 2000);
      }
      auto const view = upload(items);
      for_each_tile<team_size>("sort", Exec{}, 1, SortIntegers<Unsigned>{{view.data()}, size});
      std::sort(items.begin(), items.end());
      EXPECT_EQ(download(view), items) << size << " of shape " << shape;
    }
  }
}

TEST(IntegerSort, AgreesWithStdSort) {
  expect_integers_sort<std::uint32_t>();
  expect_integers_sort<std::uint64_t>();
}

constexpr int bins = 37;

/// An item's bin is its remainder, and each bin has room for all the items.
template <bool Stable>
struct ScatterItems {
  static constexpr int steps = 4;
  using Scratch = BinScatter<team_size, steps, bins, Stable>;
  Items<int> from;
  Items<int> to;
  Items<int> likewise;
  int size;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scatter) const {
    for (int bin = team.rank(); bin < bins; bin += team.size()) scatter.cursors[bin] = bin * size;
    for (int first = 0; first < size; first += steps * team.size()) {
      int const count = Kokkos::min(size - first, steps * team.size());
      int held[steps] = {};
      for_each_held<steps>(team, count, [&](int step, int index) { held[step] = from.load(first + index); });
      auto const bin_of = [&](int step) { return held[step] % bins; };
      scatter.move(team, count, bins, bin_of, held, to, FromTo<Items<int>>{{from.address(first)}, likewise});
    }
  }
};

template <bool Stable>
void expect_items_scatter(int size, int used_bins) {
  std::mt19937 random(size);
  std::vector<int> items(size);
  std::vector<int> expected(bins * size, -1);
  auto const to = upload(expected);
  auto const likewise = upload(expected);
  std::vector<int> filled(bins);
  for (int index = 0; index < size; ++index) {
    int const bin = static_cast<int>(random() % used_bins);
    expected[bin * size + filled[bin]++] = items[index] = index * bins + bin;
  }
  auto const from = upload(items);
  for_each_tile<team_size>("scatter", Exec{}, 1,
                           ScatterItems<Stable>{{from.data()}, {to.data()}, {likewise.data()}, size});
  auto actual = download(to);
  for (int bin = 0; !Stable && bin < bins; ++bin) std::sort(&actual[bin * size], &actual[bin * size] + filled[bin]);
  EXPECT_EQ(actual, expected);
  EXPECT_EQ(download(likewise), download(to));
}

TEST(BinScatter, AgreesWithALoopThatAppends) {
  for (int const size : {1, 300, 2500}) {
    for (int const used_bins : {1, 3, bins}) {
      expect_items_scatter<false>(size, used_bins);
      expect_items_scatter<true>(size, used_bins);
    }
  }
}

/// Each thread writes, for its own five items, the length of the piece that holds the item.
struct MeasurePieces {
  Array<int> offsets;
  Array<int> lengths;

  KOKKOS_FUNCTION void operator()(std::int64_t share) const {
    for_each_own_piece(offsets, 4, tile_range(share, 5, lengths.extent_int(0)), [&](std::int64_t, Range piece) {
      for (std::int64_t item = piece.first; item < piece.last; ++item) lengths(item) = static_cast<int>(piece.size());
    });
  }
};

TEST(ThreadItems, AThreadsOwnPiecesEndOnlyWithASegmentOrItsShare) {
  auto const lengths = upload(std::vector<int>(9));
  for_each_index("pieces", Exec{}, 2, MeasurePieces{upload<int>({0, 2, 2, 8, 9}), lengths});
  EXPECT_EQ(download(lengths), (std::vector<int>{2, 2, 3, 3, 3, 3, 3, 3, 1}));
}

}  // namespace tile_primitives_test
