#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <ranges>
#include <unfray/core/concepts.hpp>
#include <unfray/core/transfer.hpp>
#include <vector>

// The axes of a histogram, which live on the host. Bin i holds edge(i) and what lies above it, up to edge(i + 1).
namespace unfray {

/// Equal bins from `low` to `high`. If those two are equal, the first bin holds that one value.
class RegularAxis {
 public:
  template <Integer Bins>
  RegularAxis(Bins bins, double low, double high) : bins_(static_cast<std::int64_t>(bins)), low_(low), high_(high) {
    check();
  }

  /// The number of bins, without the underflow and the overflow.
  std::int64_t size() const { return bins_; }
  double edge(std::int64_t number) const;

 private:
  void check() const;

  std::int64_t bins_;
  double low_;
  double high_;
};

/// Bins between rising edges, which it copies from a list of numbers, a container or a View.
class VariableAxis {
 public:
  explicit VariableAxis(std::initializer_list<double> edges) : edges_(edges) { check(); }

  template <std::ranges::forward_range Edges>
    requires(!AnyView<Edges> && std::is_arithmetic_v<std::ranges::range_value_t<Edges>>)
  explicit VariableAxis(Edges const& edges) : edges_(std::ranges::begin(edges), std::ranges::end(edges)) {
    check();
  }

  /// It waits for the default instance of the View's execution space.
  template <RankOneView Edges>
    requires std::is_arithmetic_v<typename Edges::value_type>
  explicit VariableAxis(Edges const& edges) {
    std::vector<typename Edges::non_const_value_type> span(
        edges.size() == 0 ? 0 : (edges.size() - 1) * edges.stride(0) + 1);
    detail::copy_to_host<typename Edges::memory_space>(typename Edges::execution_space{}, span.data(), edges.data(),
                                                       std::ssize(span));
    for (std::size_t edge = 0; edge < edges.size(); ++edge) {
      edges_.push_back(static_cast<double>(span[edge * edges.stride(0)]));
    }
    check();
  }

  std::int64_t size() const { return std::ssize(edges_) - 1; }
  double edge(std::int64_t number) const { return edges_.at(number); }
  std::vector<double> const& edges() const { return edges_; }

 private:
  void check() const;

  std::vector<double> edges_;
};

template <class T>
concept Axis = std::same_as<T, RegularAxis> || std::same_as<T, VariableAxis>;

}  // namespace unfray
