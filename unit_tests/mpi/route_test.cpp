#include "spread.hpp"

namespace spread {
namespace {

TEST(MpiRoute, RowsArriveBySourceAndReturnToTheirPlaces) {
  mpi::Comm const comm = world::make_comm({.max_message_bytes = 1001});
  auto route = mpi::route(Exec{}, comm, upload(Integers{}));
  for (std::int64_t seed = 0; seed < (is_simulated ? 4 : 12); ++seed) {
    std::mt19937_64 random(seed);
    std::int64_t const size = seed % 6 * seed * 50;
    Integers const starts = random_starts(random, comm.size(), size);
    Integers destinations;
    Integers expected;
    for (std::int64_t row = 0; row < size; ++row) {
      destinations.push_back(static_cast<std::int64_t>(seed % 3 == 2 ? seed : random() >> 1) % comm.size());
      if (destinations.back() == comm.rank()) expected.push_back(row);
    }
    Integers const ids = part_of(series(size), starts, comm.rank());
    route.update(Exec{}, upload(part_of(destinations, starts, comm.rank())));
    EXPECT_EQ(route.arriving(), std::ssize(expected));
    for (int source = 0; source <= comm.size(); ++source) {
      EXPECT_EQ(route.source_offsets()[source], std::ranges::lower_bound(expected, starts[source]) - expected.begin());
    }

    Array<std::int64_t> const arrived = mpi::exchange(Exec{}, route, upload(ids));
    EXPECT_EQ(download(arrived), expected);
    EXPECT_EQ(download(mpi::exchange_back(Exec{}, route, arrived)), ids);
    Table const table = mpi::exchange(Exec{}, route, table_of(ids));
    EXPECT_EQ(download(table), download(table_of(expected)));
    EXPECT_EQ(download(mpi::exchange_back(Exec{}, route, table)), download(table_of(ids)));

    Array<std::int64_t> const roomy = upload(Integers(expected.size() + 1, -1));
    mpi::exchange_into(Exec{}, roomy, route, upload(ids));
    expected.push_back(-1);
    EXPECT_EQ(download(roomy), expected);
  }
}

Array<std::int64_t> to_next_rank(mpi::Comm const& comm, std::int64_t rows) {
  return upload(Integers(rows, (comm.rank() + 1) % comm.size()));
}

TEST(MpiRoute, TakesTwoRoundsAndReusesItsBuffers) {
  mpi::Comm const comm = world::make_comm();
  auto const destinations = to_next_rank(comm, 100);
  auto const out = upload(series(100));
  auto route = mpi::route(other_instance(), comm, destinations);
  EXPECT_EQ(comm.traffic().rounds, 1 + 2);
  mpi::exchange_into(Exec{}, out, route, destinations);
  EXPECT_EQ(comm.traffic().rounds, 1 + 2 + 2);
  EXPECT_TRUE(reuses_its_buffers([&](Exec const& exec) {
    route.update(exec, destinations);
    mpi::exchange_into(exec, out, route, destinations);
    mpi::exchange_back_into(exec, out, route, destinations);
  }));
}

TEST(MpiRoute, BadInputOnOneRankThrowsOnAll) {
  mpi::Comm const comm = world::make_comm();
  for (std::int64_t const stray : {-1, comm.size()}) {
    EXPECT_TRUE(fails_with([&] { mpi::route(Exec{}, comm, upload(Integers{0, is_last(comm) ? stray : 0})); },
                           {on_last_rank(comm), "destinations(1) is " + std::to_string(stray)}));
  }
  auto const route = mpi::route(Exec{}, comm, to_next_rank(comm, 10));
  auto const out = upload(series(10));
  auto const too_short = upload(series(is_last(comm) ? 9 : 10));
  EXPECT_TRUE(fails_with([&] { mpi::exchange_into(Exec{}, out, route, too_short); }, {on_last_rank(comm), "has 9"}));
  EXPECT_TRUE(fails_with([&] { mpi::exchange_back_into(Exec{}, too_short, route, out); }, {"out must hold the 10"}));
  EXPECT_TRUE(refuses_overlaps("unfray::mpi::exchange_into", [&](TrialViews& views) {
    auto const target = views.written("out", series(10));
    mpi::exchange_into(Exec{}, target, route, views.read("view", series(10)));
  }));
  EXPECT_TRUE(refuses_overlaps("unfray::mpi::exchange_back_into", [&](TrialViews& views) {
    auto const target = views.written("out", series(10));
    mpi::exchange_back_into(Exec{}, target, route, views.read("view", series(10)));
  }));
  Table const table = table_of(series(10));
  auto const there_and_back = [&] { mpi::exchange_back(Exec{}, route, mpi::exchange(Exec{}, route, table)); };
  EXPECT_TRUE(survives_a_full_rank(comm, there_and_back, [] { return true; }, [] {}));

  if (comm.size() == 1) return;
  auto const another = mpi::route(Exec{}, comm, to_next_rank(comm, 10));
  EXPECT_TRUE(fails_with([&] { mpi::exchange(Exec{}, is_last(comm) ? another : route, out); }, {"route 1", "route 2"}));
  EXPECT_TRUE(fails_with([&] { mpi::exchange(Exec{}, route, Table("wider", 10, is_last(comm) ? 3 : 2)); },
                         {"long[2]", "long[3]"}));
}

TEST(HugeMpiRoute, SendsMoreThan2GiBToOneRank) {
  constexpr std::int64_t rows = 2051;
  constexpr std::int64_t width = 1 << 17;
  using Rows = Kokkos::View<std::int64_t**, Kokkos::LayoutRight, Memory>;
  mpi::Comm const comm = world::make_comm();
  std::int64_t const own = comm.rank() == 0 ? rows : 0;
  auto const sent = unfray::detail::allocate<Rows>("test", "sent", Exec{}, own, width);
  unfray::detail::for_each_index(
      "fill", Exec{}, own * width,
      unfray::detail::sorting::WriteSeries{unfray::detail::sorting::AnyColumn::at(sent.data()), 0, 1});
  Rows const arrived = mpi::exchange(Exec{}, mpi::route(Exec{}, comm, upload(Integers(own, comm.size() - 1))), sent);
  EXPECT_EQ(std::ssize(arrived), is_last(comm) ? rows * width : 0);
  std::int64_t wrong = 0;
  Integers row(width);
  for (std::int64_t first = 0; first < std::ssize(arrived); first += width) {
    unfray::detail::copy_to_host<Memory>(Exec{}, row.data(), arrived.data() + first, width);
    for (std::int64_t entry = 0; entry < width; ++entry) wrong += row[entry] == first + entry ? 0 : 1;
  }
  EXPECT_EQ(wrong, 0);
}

}  // namespace
}  // namespace spread
