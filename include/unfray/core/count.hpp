#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

namespace unfray::detail {

inline constexpr std::int64_t int64_max = INT64_MAX;

/// A count that sticks at 2^63, so an overflow in a kernel reaches the host as a total that no real input has.
class Count {
 public:
  Count() = default;
  KOKKOS_FUNCTION constexpr explicit Count(std::uint64_t value) : value_(value < too_many ? value : too_many) {}

  KOKKOS_FUNCTION constexpr bool overflowed() const { return value_ == too_many; }
  KOKKOS_FUNCTION constexpr std::int64_t value() const { return static_cast<std::int64_t>(value_); }

  KOKKOS_FUNCTION constexpr Count& operator+=(Count other) {
    value_ = other.value_ < too_many - value_ ? value_ + other.value_ : too_many;
    return *this;
  }

  KOKKOS_FUNCTION friend constexpr Count operator*(Count a, Count b) {
    bool const fits = ((a.value_ | b.value_) >> 32) == 0 || b.value_ == 0 || a.value_ <= too_many / b.value_;
    return Count(fits ? a.value_ * b.value_ : too_many);
  }

 private:
  static constexpr std::uint64_t too_many = std::uint64_t{1} << 63;
  std::uint64_t value_ = 0;
};

KOKKOS_INLINE_FUNCTION constexpr std::int64_t divide_up(std::int64_t count, std::int64_t group) {
  return count / group + (count % group != 0 ? 1 : 0);
}

}  // namespace unfray::detail
