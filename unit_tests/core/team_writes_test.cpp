// The primitives that stage, compact and write in order, each beside a plain loop. The presets decide which form runs.
#include <gtest/gtest.h>
#include <numeric>
#include <random>
#include <support/views.hpp>
#include <unfray/core/team/append.hpp>
#include <unfray/core/team/lane_array.hpp>
#include <unfray/core/team/prefetch_queue.hpp>
#include <unfray/core/team/row_writer.hpp>
#include <unfray/core/tiles.hpp>

namespace team_writes_test {

using namespace support;
using namespace unfray::detail;
using support::Array;

constexpr int team_size = CoreTuning<hardware>::team_size;

/// Leaves the odd items, and then their number as each primitive has it.
struct KeepOdd {
  using Scratch = int;
  Array<int> items;
  Array<int> out;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, int& counter) const {
    if (team.rank() == 0) counter = 0;
    team.barrier();
    int end = 0;
    for (int first = 0; first < items.extent_int(0); first += team.size()) {
      int const item = first + team.rank() < items.extent_int(0) ? items(first + team.rank()) : 0;
      count_some(team, item % 2, counter);
      append_if(team, item % 2 == 1, end, [&](int place) { out(place) = item; });
    }
    team.barrier();
    if (team.rank() != 0) return;
    out(end) = end;
    out(end + 1) = counter;
  }
};

TEST(Append, KeepsAndCountsAsALoopDoes) {
  std::mt19937 random(1);
  std::vector<int> items(1000);
  std::vector<int> expected;
  for (int& item : items) {
    item = static_cast<int>(random() % 1000);
    if (item % 2 == 1) expected.push_back(item);
  }
  expected.insert(expected.end(), 2, static_cast<int>(expected.size()));
  Array<int> const out("out", expected.size());
  for_each_tile<team_size>("unfray::test", Exec{}, 1, KeepOdd{upload(items), out});
  EXPECT_EQ(download(out), expected);
}

template <class T, int Fields>
struct Item {
  T fields[Fields];
};

template <class T, int Fields>
struct PassThroughLanes {
  static constexpr int count = 300;
  using Scratch = LaneArray<Item<T, Fields>, count>;
  Array<T> in;
  Array<T> out;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& array) const {
    PrefetchQueue<team_size> prefetches;
    prefetches.add(out, {0, 2 * count * Fields});
    prefetches.read_now({0, count * Fields}, 7, [&](std::int64_t index) { return in(index); });
    for (int first = 64 * team.rank(); first < count; first += 64 * team.size()) {
      prefetches.fetch(100);
      array.template fill<64>(first, Kokkos::min(count - first, 64), [&](Lane lane) {
        Item<T, Fields> item;
        for (int field = 0; field < Fields; ++field) item.fields[field] = in((first + lane) * Fields + field);
        return item;
      });
    }
    team.barrier();
    for (int index = team.rank(); index < count; index += team.size()) {
      for (int field = 0; field < Fields; ++field) out(index * Fields + field) = array.get(index).fields[field];
    }
  }
};

template <class T, int Fields>
void expect_items_back() {
  std::vector<T> values(PassThroughLanes<T, Fields>::count * Fields);
  std::iota(values.begin(), values.end(), T{1});
  Array<T> const out("out", values.size());
  for_each_tile<team_size>("unfray::test", Exec{}, 1, PassThroughLanes<T, Fields>{upload(values), out});
  EXPECT_EQ(download(out), values);
}

TEST(LaneArray, GivesBackItemsOfAnyShapeWhateverIsPrefetched) {
  expect_items_back<float, 4>();
  expect_items_back<double, 3>();
  expect_items_back<std::int16_t, 3>();
}

constexpr int columns = 3;
constexpr int source_rows = 40 + spare_source_rows;

/// Piece p has p rows. Odd pieces are copied from row 2 on, and even ones count up. The first row is left alone.
template <class Layout>
struct WritePieces {
  using Writer = RowWriter<team_size, std::uint32_t, columns, Layout>;
  using Scratch = typename Writer::Scratch;
  StridedMatrix<std::uint32_t> out;
  StridedMatrix<std::uint32_t> source;
  int pieces;
  bool bypass_cache;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Writer writer(scratch, out, columns, {1, 1 + pieces * (pieces + 1) / 2}, bypass_cache);
    for (int piece = 1 + team.rank(); piece <= pieces; piece += team.size()) {
      auto const addend = [&](int column) { return 1000 * piece + 100 * column; };
      int const row = 1 + piece * (piece - 1) / 2;
      piece % 2 == 1 ? writer.copy(row, piece, source, 2, addend) : writer.count_up(row, piece, addend);
    }
    writer.finish();
  }
};

template <class ViewLayout, class Layout = ViewLayout>
void expect_pieces(int pieces, bool bypass_cache) {
  using Matrix = Kokkos::View<std::uint32_t**, ViewLayout, Memory>;
  auto const strided = [](Matrix const& matrix) {
    return StridedMatrix<std::uint32_t>{matrix.data(), static_cast<std::int64_t>(matrix.stride(0)),
                                        static_cast<std::int64_t>(matrix.stride(1)), BoundsCheck(matrix)};
  };
  std::vector<std::uint32_t> numbers(source_rows * columns);
  std::iota(numbers.begin(), numbers.end(), 0);
  auto const storage = upload(numbers);
  Matrix const source(storage.data(), source_rows, columns);
  auto const rows = download(source);
  std::vector<std::uint32_t> expected(columns);
  for (int piece = 1; piece <= pieces; ++piece) {
    for (int cell = 0; cell < piece * columns; ++cell) {
      int const step = cell % columns == columns - 1 ? cell / columns : 0;
      expected.push_back(1000 * piece + 100 * (cell % columns) + (piece % 2 == 1 ? rows[2 * columns + cell] : step));
    }
  }
  expected.resize(expected.size() + 20 * columns);
  Matrix const out("out", expected.size() / columns, columns);
  for_each_tile<team_size>("unfray::test", Exec{}, 1,
                           WritePieces<Layout>{strided(out), strided(source), pieces, bypass_cache});
  EXPECT_EQ(download(out), expected);
}

TEST(RowWriter, WritesItsRowsAndNoOthersInAnyLayout) {
  for (int const pieces : {1, 4, 37}) {
    for (bool const bypass_cache : {false, true}) {
      expect_pieces<Kokkos::LayoutRight>(pieces, bypass_cache);
      expect_pieces<Kokkos::LayoutLeft>(pieces, bypass_cache);
      expect_pieces<Kokkos::LayoutRight, Kokkos::LayoutStride>(pieces, bypass_cache);
    }
  }
}

}  // namespace team_writes_test
