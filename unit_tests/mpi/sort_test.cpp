#include <bit>
#include <cmath>
#include <limits>
#include <support/gpu_on_host/device_memory.hpp>
#include "spread.hpp"

namespace spread {
namespace {

constexpr int key_kinds = 6;

std::vector<double> random_keys(std::mt19937_64& random, int kind, std::int64_t size) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  constexpr double special[] = {0.0, -0.0, nan, -nan, infinity, -infinity, 1, -1};
  std::vector<double> keys(size);
  for (std::int64_t row = 0; row < size; ++row) {
    double const kinds[key_kinds] = {
        std::bit_cast<double>(random()),   7,
        static_cast<double>(random() % 3), special[random() % 8],
        static_cast<double>(row),          1 + 0x1p-52 * static_cast<double>(random() % 40)};
    keys[row] = kinds[kind];
  }
  return keys;
}

Integers bits_of(std::vector<double> const& keys) {
  Integers bits;
  for (double const key : keys) bits.push_back(std::bit_cast<std::int64_t>(key));
  return bits;
}

/// The rows in the order that `less` gives, of equal ones the earlier first.
Integers stable_order(std::int64_t size, std::function<bool(std::int64_t, std::int64_t)> const& less) {
  Integers order = series(size);
  std::stable_sort(order.begin(), order.end(), less);
  return order;
}

std::vector<double> in_order(std::vector<double> const& keys, Integers const& order) {
  std::vector<double> sorted;
  for (std::int64_t const row : order) sorted.push_back(keys[row]);
  return sorted;
}

void check_numbers(mpi::Comm const& comm, std::uint64_t seed, std::int64_t size) {
  SCOPED_TRACE("seed " + std::to_string(seed));
  std::mt19937_64 random(seed);
  std::vector<double> const keys = random_keys(random, static_cast<int>(seed % key_kinds), size);
  Integers const starts = random_starts(random, comm.size(), size);
  auto const own = [&](auto const& all) { return part_of(all, starts, comm.rank()); };
  unfray::Direction const direction{random() % 2 == 0};
  bool const is_strided = seed % 5 == 1;
  auto const place = [&]<class T>(std::vector<T> const& all) {
    return is_strided ? upload_strided(own(all)) : Strided<T>(upload(own(all)));
  };

  auto const whole = upload(keys);
  unfray::sort(Exec{}, direction, whole);
  auto const alone = place(keys);
  mpi::sort(Exec{}, comm, direction, alone);
  EXPECT_TRUE(bits_of(download(alone)) == bits_of(own(download(whole))));

  Integers const order = stable_order(size, [&](std::int64_t a, std::int64_t b) {
    if (unfray::detail::is_nan(keys[a]) || unfray::detail::is_nan(keys[b])) return !unfray::detail::is_nan(keys[a]);
    return direction.descends ? keys[b] < keys[a] : keys[a] < keys[b];
  });
  auto const leading = place(keys);
  auto const rows = place(series(size));
  mpi::sort_by_key(Exec{}, comm, direction, leading, rows);
  EXPECT_TRUE(download(rows) == own(order));
  EXPECT_TRUE(bits_of(download(leading)) == bits_of(own(in_order(keys, order))));
}

TEST(MpiSort, GivesWhatOneProcessWould) {
  mpi::Comm const comm = world::make_comm();
  for (std::int64_t seed = 0; seed < (is_simulated ? 6 : 24); ++seed) check_numbers(comm, seed, seed * seed);
  check_numbers(comm, 24, is_simulated ? 9000 : comm.size() == 2 ? 400000 : 50000);
}

TEST(MpiSort, CutsLongMessages) { check_numbers(world::make_comm({.max_message_bytes = 13}), 6, 300); }

TEST(MpiSort, WorksOnAPartOfTheRanks) { check_numbers(world::make_half(), 2, 300); }

TEST(MpiSort, GivesMpiDevicePointersOnlyIfAsked) {
  if (!is_simulated) GTEST_SKIP();
  [[maybe_unused]] gpu_on_host::OpenViews const as_such_an_mpi_can;
  check_numbers(world::make_comm({.takes_device_pointers = true}), 6, 300);
}

struct SignThenSize {
  KOKKOS_FUNCTION Kokkos::pair<int, double> operator()(double key) const {
    return {key < 0 ? -1 : 1, Kokkos::abs(key)};
  }
};

TEST(MpiSort, OrdersAnyRowsByAProjectionOfSeveralCodes) {
  mpi::Comm const comm = world::make_comm();
  for (std::uint64_t seed = 0; seed < (is_simulated ? 4 : 12); ++seed) {
    std::mt19937_64 random(seed);
    auto const size = static_cast<std::int64_t>(seed * seed * 20);
    std::vector<double> const keys = random_keys(random, static_cast<int>((seed + 1) % key_kinds), size);
    Integers const starts = random_starts(random, comm.size(), size);
    auto const own = [&](auto const& all) { return part_of(all, starts, comm.rank()); };
    unfray::Direction const direction{seed % 4 < 2};
    Integers const order = stable_order(size, [&](std::int64_t a, std::int64_t b) {
      if (unfray::detail::is_nan(keys[a]) || unfray::detail::is_nan(keys[b])) return !unfray::detail::is_nan(keys[a]);
      return SignThenSize{}(keys[direction.descends ? b : a]) < SignThenSize{}(keys[direction.descends ? a : b]);
    });
    auto const leading = upload(own(keys));
    auto const rows = upload(own(series(size)));
    Table const table = table_of(own(series(size)));
    mpi::sort_by_key(Exec{}, comm, direction(SignThenSize{}), leading, rows, table);
    EXPECT_TRUE(bits_of(download(leading)) == bits_of(own(in_order(keys, order)))) << seed;
    EXPECT_TRUE(download(rows) == own(order)) << seed;
    EXPECT_TRUE(download(table) == download(table_of(own(order)))) << seed;
  }
}

/// Keys that fall from the first rank to the last, so that most must move.
struct Falling {
  Falling(mpi::Comm const& comm, std::int64_t size) : ids(series(size, -comm.rank() * size, -1)) {}

  bool is_intact() const {
    return download(rows) == ids && download(keys) == numbers && download(table) == download(table_of(ids));
  }

  void reset() const {
    unfray::detail::copy_from_host<Memory>(Exec{}, keys.data(), numbers.data(), std::ssize(ids));
    unfray::detail::copy_from_host<Memory>(Exec{}, rows.data(), ids.data(), std::ssize(ids));
    Kokkos::deep_copy(table, table_of(ids));
  }

  Integers ids;
  std::vector<double> numbers{ids.begin(), ids.end()};
  Strided<double> keys = upload(numbers);
  Strided<std::int64_t> rows = upload(ids);
  Table table = table_of(ids);
};

TEST(MpiSort, RoundsDoNotGrowWithTheRanksAndNoRowTravelsTwice) {
  mpi::Comm const comm = world::make_comm();
  Falling const data(comm, 2000);
  mpi::Traffic const before = comm.traffic();
  mpi::sort_by_key(Exec{}, comm, unfray::ascending, data.keys, data.rows);
  EXPECT_EQ(comm.traffic().rounds - before.rounds, comm.size() == 1 ? 1 : 22);
  bool const is_in_the_middle = 2 * comm.rank() + 1 == comm.size();
  std::int64_t const overhead = comm.size() == 1 ? 32 : 40 + (16 * 128 + 24) * (comm.size() - 1);
  EXPECT_EQ(comm.traffic().bytes - before.bytes, overhead + (is_in_the_middle ? 0 : 2000 * 16));
}

TEST(MpiSort, NeedsOneSpareCopyAndKeepsIt) {
  if (is_simulated) GTEST_SKIP();
  mpi::Comm const comm = world::make_comm();
  constexpr std::int64_t size = 1 << 18;
  Falling const data(comm, size);
  auto const sort = [&](Exec const& exec) { mpi::sort_by_key(exec, comm, unfray::ascending, data.keys, data.rows); };
  EXPECT_LT(peak_bytes(sort), 16 * size + (1 << 19));
  EXPECT_TRUE(reuses_its_buffers(sort));
}

TEST(MpiSort, BadInputOnOneRankThrowsOnAll) {
  mpi::Comm const comm = world::make_comm();
  Falling const data(comm, 50);
  Strided<std::int64_t> const rows = is_last(comm) ? upload_strided(series(49)) : data.rows;
  EXPECT_TRUE(fails_with([&] { mpi::sort_by_key(Exec{}, comm, unfray::ascending, data.keys, rows); },
                         {"unfray::mpi::sort_by_key: " + on_last_rank(comm), "49 rows"}));
  EXPECT_TRUE(data.is_intact());
  EXPECT_TRUE(refuses_overlaps("unfray::mpi::sort_by_key", [&](TrialViews& views) {
    Strided<double> const keys = views.written("keys", data.numbers);
    mpi::sort_by_key(Exec{}, comm, unfray::ascending, keys, Strided<std::int64_t>(views.written("values", data.ids)));
  }));
}

TEST(MpiSort, RanksThatDisagreeGetAnError) {
  mpi::Comm const comm = world::make_comm();
  if (comm.size() == 1) GTEST_SKIP();
  Falling const data(comm, 50);
  std::string const last = "rank " + std::to_string(comm.size() - 1) + " calls unfray::mpi::";
  EXPECT_TRUE(fails_with([&] { mpi::sort(Exec{}, comm, unfray::Direction{is_last(comm)}, data.keys); },
                         {"must agree", "rank 0 calls unfray::mpi::sort ascending", last + "sort descending"}));
  auto const other_type = [&] {
    is_last(comm) ? mpi::sort(Exec{}, comm, unfray::ascending, data.rows)
                  : mpi::sort(Exec{}, comm, unfray::ascending, data.keys);
  };
  EXPECT_TRUE(fails_with(other_type, {"of double", last + "sort ascending, of long"}));
  auto const other_call = [&] {
    is_last(comm) ? mpi::all_reduce(Exec{}, comm, data.table) : mpi::sort(Exec{}, comm, unfray::ascending, data.keys);
  };
  EXPECT_TRUE(fails_with(other_call, {last + "all_reduce"}));
  EXPECT_TRUE(data.is_intact());
}

TEST(MpiSort, LackOfMemoryOnOneRankThrowsOnAll) {
  mpi::Comm const comm = world::make_comm();
  Falling const data(comm, is_simulated ? 200 : 13000);
  Array<double> const keys(data.keys.data(), data.keys.size());
  Array<std::int64_t> const rows(data.rows.data(), data.rows.size());
  for (bool const by_projection : {false, true}) {
    auto const sort = [&] {
      by_projection ? mpi::sort_by_key(Exec{}, comm, unfray::descending(SignThenSize{}), keys, rows, data.table)
                    : mpi::sort_by_key(Exec{}, comm, unfray::ascending, data.keys, data.rows);
    };
    EXPECT_TRUE(survives_a_full_rank(comm, sort, [&] { return data.is_intact(); }, [&] { data.reset(); }));
  }
}

TEST(MpiComm, KeepsApartFromTheUsersMessages) {
  mpi::Comm const comm = world::make_comm();
  EXPECT_TRUE(world::leaves_a_receive_pending([&] { check_numbers(comm, 6, 20); }));
}

TEST(MpiComm, RefusesBadArguments) {
  mpi::Comm const comm = world::make_comm();
  EXPECT_TRUE(fails_with(world::make_null_comm, {"unfray::mpi::Comm", "intracommunicator"}));
  EXPECT_TRUE(fails_with([&] { world::make_comm({.max_message_bytes = is_last(comm) ? 0 : 8}); },
                         {on_last_rank(comm), "max_message_bytes"}));
  if (comm.size() == 1) return;
  EXPECT_TRUE(fails_with([&] { world::make_comm({.max_message_bytes = 8 + comm.rank()}); }, {"must agree"}));
}

}  // namespace
}  // namespace spread
