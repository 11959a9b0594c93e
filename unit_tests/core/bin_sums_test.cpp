// The bins of a histogram beside a plain loop. Both forms run on every back end, each as its contract allows.
#include <gtest/gtest.h>
#include <algorithm>
#include <cmath>
#include <random>
#include <support/views.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/core/team/bin_sums.hpp>

namespace bin_sums_test {

using namespace support;
using namespace unfray::detail;
using support::Array;

template <int TeamSize>
struct Bins {
  BinCount<TeamSize> count;
  BinSums<TeamSize> sums;
};

template <int TeamSize>
struct AddWeights {
  Array<Bins<TeamSize>> bins;
  Array<double> weights;
  std::int64_t weights_per_index;
  int pass;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    for (std::int64_t step = 0; step < weights_per_index; ++step) {
      if (pass < BinCount<TeamSize>::passes) bins(0).count.add(pass);
      bins(0).sums.add(pass, weights(index * weights_per_index + step));
    }
  }
};

/// One thread adds all the weights to a bin of its own, or each thread adds one to a shared bin.
template <int TeamSize>
WeightSums sums_of(std::vector<double> const& weights) {
  auto const bins = upload(std::vector<Bins<TeamSize>>(1));
  std::int64_t const count = std::ssize(weights);
  std::int64_t const weights_per_index = TeamSize == 1 ? std::max<std::int64_t>(count, 1) : 1;
  for (int pass = 0; pass < BinSums<TeamSize>::passes; ++pass) {
    for_each_index("unfray::test", Exec{}, count / weights_per_index,
                   AddWeights<TeamSize>{bins, upload(weights), weights_per_index, pass});
  }
  Bins<TeamSize> const result = download(bins)[0];
  EXPECT_EQ(result.count.total().weights, static_cast<double>(count));
  EXPECT_EQ(result.count.total().squares, static_cast<double>(count));
  return result.sums.total();
}

TEST(BinSums, AddAsALoopDoesAtAnyScaleAndSharedOnesInAnyOrder) {
  std::mt19937 random(1);
  for (int const scale : {-450, 0, 450}) {
    for (int const count : {0, 1, 20000}) {
      // A mean other than 0 carries the sums of a shared bin past 64 bits.
      std::uniform_real_distribution<double> draw(scale < 0 ? -2 : -1, scale < 0 ? 1 : 2);
      std::vector<double> weights(count);
      long double sum = 0;
      long double squares = 0;
      for (double& weight : weights) {
        weight = std::ldexp(draw(random), scale - static_cast<int>(random() % 2 * (random() % 60)));
        sum += weight;
        squares += static_cast<long double>(weight) * weight;
      }
      WeightSums const shared = sums_of<128>(weights);
      for (WeightSums const got : {sums_of<1>(weights), shared}) {
        EXPECT_NEAR(got.weights, static_cast<double>(sum), 1e-12 * std::abs(static_cast<double>(sum)));
        EXPECT_NEAR(got.squares, static_cast<double>(squares), 1e-12 * static_cast<double>(squares));
      }
      std::ranges::shuffle(weights, random);
      WeightSums const shuffled = sums_of<128>(weights);
      EXPECT_EQ(shuffled.weights, shared.weights);
      EXPECT_EQ(shuffled.squares, shared.squares);
    }
  }
}

TEST(BinSums, KeepWeightsThatAreNotFinite) {
  auto const from_bits = [](std::uint64_t bits) { return Kokkos::bit_cast<double>(bits); };
  double const above = from_bits(0x7ff0000000000000);
  double const below = from_bits(0xfff0000000000000);
  for (auto const sums : {sums_of<1>, sums_of<128>}) {
    EXPECT_EQ(Kokkos::bit_cast<std::uint64_t>(sums({1, below, 2}).weights), 0xfff0000000000000);
    EXPECT_EQ(Kokkos::bit_cast<std::uint64_t>(sums({1, below, 2}).squares), 0x7ff0000000000000U);
    EXPECT_TRUE(is_nan(sums({above, 1, below}).weights));
  }
}

}  // namespace bin_sums_test
