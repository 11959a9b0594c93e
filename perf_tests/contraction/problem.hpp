#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <harness/case.hpp>
#include <map>
#include <string>
#include <unfray/contraction.hpp>
#include <vector>

namespace perf::contraction {

using Number = std::complex<double>;
using Extents = std::vector<std::int64_t>;

/// An einsum over row-major arrays whose elements follow from a seed, so that any of them can be recomputed.
class Problem {
 public:
  /// `sizes` are those of the labels from 'a' on. The first operand's size is multiplied by `scale`.
  Problem(std::string const& text, Extents const& sizes, double scale, std::uint64_t random_seed);

  Extents shape(std::string const& labels) const;
  std::int64_t size(std::string const& labels) const;
  unfray::Indices indices(std::string const& labels) const;

  /// The elements that must be read, plus those of the result.
  std::int64_t traffic() const;

  /// Compares some elements of a row-major result with plain loops.
  bool is_solved_by(std::function<Number(std::int64_t)> const& element, bool is_complex, double tolerance) const;

  std::string subscripts;
  std::vector<std::string> operands;
  std::string result;
  std::uint64_t seed;

 private:
  using Position = std::map<char, std::int64_t>;

  std::int64_t offset(std::string const& labels, Position const& position) const;
  Number expected(Position position, bool is_complex) const;

  Position extents_;
};

template <class T>
KOKKOS_FUNCTION T random_element(std::uint64_t seed, std::int64_t index) {
  using Real = unfray::detail::RealOf<T>;
  auto const real = static_cast<Real>(0.5 + random_unit(seed, 2 * index));
  if constexpr (unfray::detail::is_complex<T>) {
    return {real, static_cast<Real>(random_unit(seed, 2 * index + 1) - 0.5)};
  } else {
    return real;
  }
}

template <class T>
struct FillRandomly {
  Array<T> values;
  std::uint64_t seed;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const { values(index) = random_element<T>(seed, index); }
};

template <class T>
void fill_operand(Problem const& problem, std::size_t number, Array<T> const& values) {
  Kokkos::parallel_for("perf::fill", unfray::detail::IndexPolicy<Exec>(0, values.size()),
                       FillRandomly<T>{values, problem.seed + number});
}

template <class T>
Array<T> make_operand(Problem const& problem, std::size_t number) {
  auto const values = make_array<T>(problem.size(problem.operands[number]));
  fill_operand(problem, number, values);
  return values;
}

template <class T>
bool is_solution(Problem const& problem, Array<T> const& result) {
  auto const element = [&](std::int64_t index) {
    auto const value =
        unfray::detail::convert<Kokkos::complex<double>>(unfray::detail::read_on_host(Exec{}, result, index));
    return Number(value.real(), value.imag());
  };
  double const tolerance = sizeof(unfray::detail::RealOf<T>) == 4 ? 1e-5 : 1e-11;
  return static_cast<std::int64_t>(result.size()) == problem.size(problem.result) &&
         problem.is_solved_by(element, unfray::detail::is_complex<T>, tolerance);
}

template <class T>
Case case_for(Problem const& problem) {
  Case job;
  job.items = problem.traffic();
  job.bytes = job.items * static_cast<std::int64_t>(sizeof(T));
  return job;
}

}  // namespace perf::contraction
