#include "problem.hpp"
#include <algorithm>
#include <cmath>
#include <sstream>

namespace perf::contraction {
namespace {

std::string distinct(std::string labels) {
  std::sort(labels.begin(), labels.end());
  labels.erase(std::unique(labels.begin(), labels.end()), labels.end());
  return labels;
}

}  // namespace

Problem::Problem(std::string const& text, Extents const& sizes, double scale, std::uint64_t random_seed)
    : subscripts(text), result(text.substr(text.find("->") + 2)), seed(random_seed) {
  std::istringstream inputs(text.substr(0, text.find("->")));
  for (std::string labels; std::getline(inputs, labels, ',');) operands.push_back(labels);
  char label = 'a';
  for (std::int64_t const extent : sizes) {
    // Each label takes as much of the scale as its extent allows, but a short one stays short.
    auto const uses = static_cast<double>(std::count(operands[0].begin(), operands[0].end(), label));
    bool const is_scaled = uses > 0 && (extent > 4 || *std::max_element(sizes.begin(), sizes.end()) <= 4);
    double const wanted = static_cast<double>(extent) * (is_scaled ? std::pow(scale, 1 / uses) : 1);
    extents_[label] = std::max<std::int64_t>(1, std::llround(wanted));
    scale /= std::pow(static_cast<double>(extents_[label++]) / static_cast<double>(extent), uses);
  }
}

Extents Problem::shape(std::string const& labels) const {
  Extents extents;
  for (char const label : labels) extents.push_back(extents_.at(label));
  return extents;
}

std::int64_t Problem::size(std::string const& labels) const {
  std::int64_t count = 1;
  for (std::int64_t const extent : shape(labels)) count *= extent;
  return count;
}

unfray::Indices Problem::indices(std::string const& labels) const {
  unfray::Indices fresh;
  for (std::int64_t const extent : shape(labels)) fresh.emplace_back(extent);
  return fresh;
}

std::int64_t Problem::traffic() const {
  std::int64_t count = size(result);
  for (std::string const& labels : operands) count += size(distinct(labels));
  return count;
}

std::int64_t Problem::offset(std::string const& labels, Position const& position) const {
  std::int64_t total = 0;
  for (char const label : labels) total = total * extents_.at(label) + position.at(label);
  return total;
}

Number Problem::expected(Position position, bool is_complex) const {
  std::string summed;
  for (auto const& [label, extent] : extents_) {
    if (position.try_emplace(label, 0).second) summed += label;
  }
  Number total = 0;
  for (std::int64_t terms = size(summed); terms > 0; --terms) {
    Number term = 1;
    for (std::size_t number = 0; number < operands.size(); ++number) {
      auto const value = random_element<Kokkos::complex<double>>(seed + number, offset(operands[number], position));
      term *= Number(value.real(), is_complex ? value.imag() : 0);
    }
    total += term;
    for (char const label : summed) {
      if (++position[label] < extents_.at(label)) break;
      position[label] = 0;
    }
  }
  return total;
}

bool Problem::is_solved_by(std::function<Number(std::int64_t)> const& element, bool is_complex,
                           double tolerance) const {
  std::int64_t terms = 1;
  for (auto const& [label, extent] : extents_) terms *= result.find(label) == std::string::npos ? extent : 1;
  for (std::int64_t sample = 0; sample < std::clamp<std::int64_t>(100000 / terms, 1, 500); ++sample) {
    Position position;
    for (char const label : result) {
      auto const random = static_cast<std::int64_t>(random_bits(seed + label, sample) >> 1);
      position[label] = (sample == 0 ? extents_.at(label) - 1 : random) % extents_.at(label);
    }
    Number const wanted = expected(position, is_complex);
    std::int64_t const at = offset(result, position);
    if (!(std::abs(element(at) - wanted) <= tolerance * std::abs(wanted))) return false;
    // One step along a repeated label leaves the diagonal.
    for (std::size_t axis = 0; axis < result.size(); ++axis) {
      bool const can_step = result.find(result[axis]) < axis && position[result[axis]] > 0;
      if (can_step && element(at - size(result.substr(axis + 1))) != 0.0) return false;
    }
  }
  return true;
}

}  // namespace perf::contraction
