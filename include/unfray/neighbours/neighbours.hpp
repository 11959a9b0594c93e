#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <unfray/core/concepts.hpp>
#include <unfray/neighbours/box.hpp>
#include <unfray/neighbours/detail/grid.hpp>
#include <unfray/neighbours/separation.hpp>

namespace unfray {

/// A View of float or double, with a row for each particle and a column for each axis.
template <class View, class Exec, class T = typename View::non_const_value_type>
concept PositionsFor =
    AnyView<View> && (View::rank() == 2) && ReachableFrom<View, Exec> &&
    std::same_as<typename View::non_const_value_type, T> && (std::same_as<T, float> || std::same_as<T, double>);

/// The pairs of particles that are closer than a cutoff, none of them stored. It holds a copy of the positions. Copies
/// share storage until one of them is updated.
template <class T, int D = 3, ExecutionSpace Exec = Kokkos::DefaultExecutionSpace>
class Neighbours {
 public:
  using memory_space = typename Exec::memory_space;
  using separation_type = Separation<T, D>;

  /// The number of particles that have an answer.
  std::int64_t size() const { return grid_.list_count(); }
  Box<D> box() const { return grid_.box; }
  double cutoff() const { return grid_.cutoff; }

  // These take other positions, of any number. Bad input changes nothing.

  void update(Exec const& exec, PositionsFor<Exec, T> auto const& position) {
    if (grid_.has_two_sets) detail::fail(update_call, {"neighbours between two sets need the positions of both"});
    update(exec, position, box(), earlier_cutoff());
  }

  void update(Exec const& exec, PositionsFor<Exec, T> auto const& position, PositionsFor<Exec, T> auto const& others) {
    update(exec, position, others, box(), earlier_cutoff());
  }

  void update(Exec const& exec, PositionsFor<Exec, T> auto const& position, Box<D> const& new_box, double new_cutoff) {
    grid_.make(update_call, exec, {position}, new_box, new_cutoff);
  }

  void update(Exec const& exec, PositionsFor<Exec, T> auto const& position, PositionsFor<Exec, T> auto const& others,
              Box<D> const& new_box, double new_cutoff) {
    grid_.make(update_call, exec, {position, others}, new_box, new_cutoff);
  }

 private:
  static constexpr char const* update_call = "unfray::Neighbours::update";
  friend auto& grid_of(Neighbours& pairs) { return pairs.grid_; }
  friend auto const& grid_of(Neighbours const& pairs) { return pairs.grid_; }

  double earlier_cutoff() const {
    if (cutoff() == 0) detail::fail(update_call, {"the first update of an empty Neighbours needs a box and a cutoff"});
    return cutoff();
  }

  detail::particles::Grid<T, D, Exec> grid_;
};

template <class T, class Exec>
concept NeighboursFor = requires { typename T::separation_type; } && ReachableFrom<T, Exec>;

/// Of each particle, the other particles that are closer than `cutoff`.
template <ExecutionSpace Exec, PositionsFor<Exec> Positions, int D>
auto neighbours(Exec const& exec, Positions const& position, Box<D> const& box, double cutoff) {
  Neighbours<typename Positions::non_const_value_type, D, Exec> pairs;
  grid_of(pairs).make("unfray::neighbours", exec, {position}, box, cutoff);
  return pairs;
}

/// Of each particle, those of `others` that are closer than `cutoff`.
template <ExecutionSpace Exec, PositionsFor<Exec> Positions,
          PositionsFor<Exec, typename Positions::non_const_value_type> Others, int D>
auto neighbours(Exec const& exec, Positions const& position, Others const& others, Box<D> const& box, double cutoff) {
  Neighbours<typename Positions::non_const_value_type, D, Exec> pairs;
  grid_of(pairs).make("unfray::neighbours", exec, {position, others}, box, cutoff);
  return pairs;
}

}  // namespace unfray
