#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>
#include <unfray/core/error.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/core/numbers.hpp>
#include <unfray/core/transfer.hpp>

// Writing answers into a View of a narrower type.
namespace unfray::detail::tuples {

template <class To, class From>
constexpr bool may_not_hold() {
  if constexpr (std::is_arithmetic_v<To> && std::is_arithmetic_v<From>) {
    return std::numeric_limits<To>::digits < std::numeric_limits<From>::digits ||
           (std::is_signed_v<From> && !std::is_signed_v<To>) ||
           (std::is_floating_point_v<From> && std::is_integral_v<To>);
  } else {
    return false;
  }
}

/// Whether a real number is one that the integer type has.
template <class Whole, class Real>
KOKKOS_FUNCTION bool is_exactly(Real value) {
  constexpr Real end = 2 * static_cast<Real>(std::uint64_t{1} << (std::numeric_limits<Whole>::digits - 1));
  return is_finite(value) && value < end && value >= (std::is_signed_v<Whole> ? -end : 0) &&
         static_cast<Real>(static_cast<Whole>(value)) == value;
}

/// A real number may be rounded to a narrower real type, but not to infinity. Anything else must stay as it is.
template <class To, class From>
KOKKOS_FUNCTION bool can_hold(From value) {
  if constexpr (std::is_floating_point_v<From> && std::is_floating_point_v<To>) {
    return !is_finite(value) || is_finite(static_cast<To>(value));
  } else if constexpr (std::is_floating_point_v<From>) {
    return is_exactly<To>(value);
  } else if constexpr (std::is_floating_point_v<To>) {
    return is_exactly<From>(static_cast<To>(value)) && static_cast<From>(static_cast<To>(value)) == value;
  } else {
    auto const held = static_cast<To>(value);
    return static_cast<From>(held) == value && (held > To{0}) == (value > From{0});
  }
}

struct FirstMisfit {
  std::int64_t group = int64_max;

  KOKKOS_FUNCTION void operator+=(FirstMisfit const& other) { group = Kokkos::min(group, other.group); }
};

template <class Out, class Answers>
struct NarrowAnswers {
  using To = typename Out::value_type;
  Out out;
  Answers answers;

  KOKKOS_FUNCTION void operator()(std::int64_t group, FirstMisfit& misfit) const {
    if (!can_hold<To>(answers(group))) misfit += {group};
  }

  KOKKOS_FUNCTION void operator()(std::int64_t group) const { out(group) = static_cast<To>(answers(group)); }
};

template <class Exec, class Out, class Answers>
void copy_if_all_fit(std::string_view call, Exec const& exec, Out const& out, Answers const& answers) {
  auto const count = static_cast<std::int64_t>(answers.extent(0));
  NarrowAnswers<Out, Answers> const narrow{out, answers};
  auto const misfit = reduce_indices<FirstMisfit>("unfray::combinations::check_answers", exec, count, narrow);
  if (misfit.group != int64_max) {
    fail(call, {"out is too narrow: its type cannot hold ", read_on_host(exec, answers, misfit.group),
                ", which is the answer for out(", misfit.group, ")"});
  }
  for_each_index("unfray::combinations::copy_answers", exec, count, narrow);
}

}  // namespace unfray::detail::tuples
