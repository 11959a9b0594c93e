#include <gtest/gtest.h>
#include <bit>
#include <limits>
#include <numeric>
#include <unfray/core/numbers.hpp>
#include <vector>

namespace numbers_test {

using unfray::detail::is_finite;
using unfray::detail::is_nan;

/// From bits that the compiler cannot see, as a user's data would be.
template <class Real>
Real from_bits(std::uint32_t bits) {
  std::uint32_t const volatile hidden = bits;
  return std::bit_cast<float>(std::uint32_t{hidden});
}

template <class Real>
void expect_classes() {
  for (std::uint32_t const sign : {0U, 1U << 31}) {
    for (std::uint32_t const finite : {0U, 1U, 0x3f800000U, 0x7f7fffffU}) {
      EXPECT_TRUE(is_finite(from_bits<Real>(sign | finite)));
      EXPECT_FALSE(is_nan(from_bits<Real>(sign | finite)));
    }
    EXPECT_FALSE(is_finite(from_bits<Real>(sign | 0x7f800000)));
    EXPECT_FALSE(is_nan(from_bits<Real>(sign | 0x7f800000)));
    for (std::uint32_t const nan : {0x7f800001U, 0x7fc00000U, 0x7fffffffU}) {
      EXPECT_FALSE(is_finite(from_bits<Real>(sign | nan)));
      EXPECT_TRUE(is_nan(from_bits<Real>(sign | nan)));
    }
  }
  EXPECT_TRUE(is_finite(std::numeric_limits<Real>::max()));
}

TEST(Numbers, NanAndInfinityAreKnownUnderAnyFlags) {
  expect_classes<float>();
  expect_classes<double>();
#ifndef __CUDACC__
  expect_classes<long double>();
#endif
  EXPECT_TRUE(is_nan(Kokkos::complex<float>(1, from_bits<float>(0x7fc00000))));
  EXPECT_FALSE(is_nan(Kokkos::complex<float>(1, from_bits<float>(0x7f800000))));
  EXPECT_FALSE(is_nan(-1));
}

[[gnu::noinline]] double total_of(std::vector<double> const& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// GCC 12 needs the flags of cmake/Flags.cmake for this, where there is AVX-512.
TEST(Numbers, AConstantKeepsItsTrailingZero) { EXPECT_EQ(total_of({1, 1, 1, 0}), 3); }

}  // namespace numbers_test
