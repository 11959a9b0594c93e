#include <limits>
#include <unfray/combinations.hpp>
#include "spread.hpp"

namespace spread {
namespace {

/// It ties often.
struct Gap {
  KOKKOS_FUNCTION double operator()(double a, double b) const { return a - b; }
};

TEST(MpiTuples, SharesJoinToWhatOneProcessFinds) {
  mpi::Comm const comm = world::make_comm({.max_message_bytes = 300});
  for (Integers const& offsets : {Integers{0}, Integers{0, 2}, Integers{0, 0, 1, 3, 40, 44, 44, 50}}) {
    std::mt19937_64 random(offsets.size());
    std::vector<double> numbers(offsets.back());
    for (double& number : numbers) number = random() % 9 == 0 ? std::nan("") : static_cast<double>(random() % 5);
    auto const elements = upload(numbers);
    auto const pairs = unfray::combinations<2>(Exec{}, unfray::Lists(upload(offsets)));
    auto const own = mpi::share(comm, pairs);
    EXPECT_LT(std::abs(own.size() * comm.size() - pairs.size()), comm.size());

    auto const whole = unfray::smallest<3>(Exec{}, pairs, elements, Gap{});
    auto const top = unfray::smallest<3>(Exec{}, own, elements, Gap{});
    mpi::all_reduce(Exec{}, comm, top, mpi::least);
    EXPECT_EQ(download(top.counts), download(whole.counts));
    EXPECT_EQ(download(top.values), download(whole.values));
    EXPECT_EQ(download(top.indices), download(whole.indices));
    EXPECT_EQ(download(top.positions), download(whole.positions));
    if (pairs.size() == 0) continue;
    EXPECT_TRUE(fails_with([&] { mpi::all_reduce(Exec{}, comm, top, mpi::greatest); }, {"the other kind"}));
  }
}

/// What argmax gives for three lists. No rank finds a tuple in the first, all tie in the second, and the last rank wins
/// the third.
unfray::BestTuples<double, Memory> best_on(int rank) {
  unfray::BestTuples<double, Memory> best{
      Array<bool>("found", 3), upload(std::vector{-std::numeric_limits<double>::infinity(), 5.0, 1.0 * rank}),
      decltype(best.indices)("indices", 3, 1), decltype(best.positions)("positions", 3, 1)};
  bool const found[] = {false, true, true};
  std::int64_t const locations[] = {-1, rank, rank, -1, 100 + rank, 100 + rank};
  unfray::detail::copy_from_host<Memory>(Exec{}, best.found.data(), found, 3);
  unfray::detail::copy_from_host<Memory>(Exec{}, best.indices.data(), locations, 3);
  unfray::detail::copy_from_host<Memory>(Exec{}, best.positions.data(), locations + 3, 3);
  return best;
}

TEST(MpiTuples, OfEqualExtremesTheLowestRanksWins) {
  mpi::Comm const comm = world::make_comm();
  int const last = comm.size() - 1;
  auto const best = best_on(comm.rank());
  mpi::all_reduce(Exec{}, comm, best, mpi::greatest);
  EXPECT_EQ(comm.traffic().rounds, 1 + 2);
  EXPECT_EQ(download(best.found), (std::vector<char>{0, 1, 1}));
  EXPECT_EQ(download(best.values), download(best_on(last).values));
  EXPECT_EQ(download(best.indices), (Integers{-1, 0, last}));
  EXPECT_EQ(download(best.positions), (Integers{-1, 100, 100 + last}));

  auto const own = best_on(comm.rank());
  unfray::Extremes<double, Memory> const extremes{own.found, own.values};
  EXPECT_TRUE(reuses_its_buffers([&](Exec const& exec) { mpi::all_reduce(exec, comm, extremes, mpi::greatest); }));
  EXPECT_EQ(download(extremes.values), download(best.values));

  auto cut = best;
  if (is_last(comm)) cut.values = upload(std::vector{1.0});
  EXPECT_TRUE(fails_with([&] { mpi::all_reduce(Exec{}, comm, cut, mpi::greatest); }, {on_last_rank(comm), "extents"}));
}

TEST(MpiTuples, SumsAddUp) {
  mpi::Comm const comm = world::make_comm({.max_message_bytes = 100});
  Table const sums = table_of(series(40, 0, comm.rank() + 1));
  mpi::all_reduce(Exec{}, comm, sums);
  EXPECT_EQ(download(sums), download(table_of(series(40, 0, comm.size() * (comm.size() + 1) / 2))));
  EXPECT_TRUE(reuses_its_buffers([&](Exec const& exec) { mpi::all_reduce(exec, comm, sums); }));
}

TEST(MpiTuples, HistogramsAddUpInTwoRounds) {
  mpi::Comm const comm = world::make_comm();
  double const ranks = comm.size();
  unfray::Histogram const sums(Exec{}, unfray::RegularAxis(2, 0, 1), unfray::VariableAxis({0, 1, 5}));
  std::vector<double> own(16, 1);
  own[comm.rank() % 16] = 3;
  unfray::detail::copy_from_host<Memory>(Exec{}, sums.values.data(), std::vector(16, 2.0).data(), 16);
  unfray::detail::copy_from_host<Memory>(Exec{}, sums.variances.data(), own.data(), 16);
  mpi::all_reduce(Exec{}, comm, sums);
  EXPECT_EQ(comm.traffic().rounds, 1 + 2);
  std::vector<double> variances(16, ranks);
  for (int rank = 0; rank < comm.size(); ++rank) variances[rank % 16] += 2;
  EXPECT_EQ(download(sums.values), std::vector(16, 2 * ranks));
  EXPECT_EQ(download(sums.variances), variances);
  EXPECT_TRUE(refuses_overlaps("unfray::mpi::all_reduce", [&](TrialViews& views) {
    auto laid_over = sums;
    laid_over.values = decltype(sums.values)(views.written("values", own).data(), 4, 4);
    laid_over.variances = decltype(sums.values)(views.written("variances", own).data(), 4, 4);
    mpi::all_reduce(Exec{}, comm, laid_over);
  }));
}

TEST(MpiTuples, RanksThatDisagreeGetAnError) {
  mpi::Comm const comm = world::make_comm();
  if (comm.size() == 1) GTEST_SKIP();
  double const slip = is_last(comm) ? 1e-12 : 0;
  for (auto const& [high, edge] : {std::pair(1 + slip, 1.0), std::pair(1.0, 1 + slip)}) {
    unfray::Histogram const sums(Exec{}, unfray::RegularAxis(2, 0, high), unfray::VariableAxis({0, edge, 5}));
    EXPECT_TRUE(fails_with([&] { mpi::all_reduce(Exec{}, comm, sums); }, {"must agree", "axis"}));
  }
  auto const pairs = unfray::combinations<2>(Exec{}, unfray::Lists(upload(Integers{0, is_last(comm) ? 4 : 3})));
  EXPECT_TRUE(fails_with([&] { mpi::share(comm, pairs); }, {"of 3 tuples", "of 6 tuples"}));
}

}  // namespace
}  // namespace spread
