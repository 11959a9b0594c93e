#pragma once

#include <cstdint>
#include <span>
#include <unfray/mpi/comm.hpp>
#include <unfray/mpi/detail/route.hpp>
#include <unfray/sort/concepts.hpp>

namespace unfray::mpi {

/// Where each row of this rank goes, and what arrives. It serves any number of Views, and keeps its Comm alive.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class Route {
 public:
  using memory_space = MemorySpace;

  template <ExecutionSpace Exec, IndicesFor<Exec> Destinations>
  Route(Exec const& exec, Comm const& comm, Destinations const& destinations) : plan_{comm} {
    plan_.make(detail::collective::Call("unfray::mpi::route", exec, comm), destinations);
  }

  /// Becomes another route, in the same storage if that is large enough. After an error it has no rows.
  template <ExecutionSpace Exec, IndicesFor<Exec> Destinations>
  void update(Exec const& exec, Destinations const& destinations) {
    plan_.make(detail::collective::Call("unfray::mpi::Route::update", exec, plan_.comm), destinations);
  }

  /// The rows that arrive here; and on the host, where those of each rank start among them, and their total.
  std::int64_t arriving() const { return plan_.shipment.received.back(); }
  std::span<std::int64_t const> source_offsets() const { return plan_.shipment.received; }

 private:
  friend detail::collective::RoutePlan<MemorySpace> const& route_plan(Route const& route) { return route.plan_; }

  detail::collective::RoutePlan<MemorySpace> plan_;
};

/// A View, maybe of const, whose first extent is set at run time and whose rows can be moved as bytes.
template <class T, class Exec>
concept RowsFor = AnyView<T> && (T::rank_dynamic() > 0) && ValuesFor<typename T::non_const_type, Exec>;

/// Row i will go to rank destinations(i).
template <ExecutionSpace Exec, IndicesFor<Exec> Destinations>
auto route(Exec const& exec, Comm const& comm, Destinations const& destinations) {
  return Route<typename Exec::memory_space>(exec, comm, destinations);
}

/// A View of the rows that arrive: by their source's rank, and then in its order.
template <ExecutionSpace Exec, RowsFor<Exec> View>
auto exchange(Exec const& exec, Route<typename Exec::memory_space> const& route, View const& view) {
  auto const& plan = route_plan(route);
  return plan.template send<false>(detail::collective::Call("unfray::mpi::exchange", exec, plan.comm), view);
}

/// Takes a row for each that arrived, and puts it where that one came from.
template <ExecutionSpace Exec, RowsFor<Exec> View>
auto exchange_back(Exec const& exec, Route<typename Exec::memory_space> const& route, View const& view) {
  auto const& plan = route_plan(route);
  return plan.template send<true>(detail::collective::Call("unfray::mpi::exchange_back", exec, plan.comm), view);
}

// The same, into the start of `out`.

template <ExecutionSpace Exec, ValuesFor<Exec> Out, RowsFor<Exec> View>
  requires RowsLike<View, Out>
void exchange_into(Exec const& exec, Out const& out, Route<typename Exec::memory_space> const& route,
                   View const& view) {
  auto const& plan = route_plan(route);
  plan.template send<false>(detail::collective::Call("unfray::mpi::exchange_into", exec, plan.comm), out, view,
                            [](auto /*rows*/) {});
}

template <ExecutionSpace Exec, ValuesFor<Exec> Out, RowsFor<Exec> View>
  requires RowsLike<View, Out>
void exchange_back_into(Exec const& exec, Out const& out, Route<typename Exec::memory_space> const& route,
                        View const& view) {
  auto const& plan = route_plan(route);
  plan.template send<true>(detail::collective::Call("unfray::mpi::exchange_back_into", exec, plan.comm), out, view,
                           [](auto /*rows*/) {});
}

}  // namespace unfray::mpi
