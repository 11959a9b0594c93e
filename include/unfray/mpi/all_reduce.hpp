#pragma once

#include <bit>
#include <string>
#include <unfray/combinations/histogram_type.hpp>
#include <unfray/combinations/ranked.hpp>
#include <unfray/mpi/comm.hpp>
#include <unfray/mpi/detail/reduce.hpp>
#include <unfray/sort/concepts.hpp>

// Each of these joins the results of all ranks in place, so that every rank has the whole.
namespace unfray::mpi {

/// A View of what `sum` and `count_if` give: no bool, and no integer narrower than 64 bits, which could overflow.
template <class T, class Exec>
concept SumsFor = ValuesFor<T, Exec> && detail::tuples::Summable<typename T::value_type> &&
                  (sizeof(detail::tuples::SumOf<typename T::value_type>) == sizeof(typename T::value_type));

/// Extremes, BestTuples or RankedTuples.
template <class T, class Exec>
concept ExtremesFor =
    ValuesFor<decltype(T::values), Exec> && (detail::tuples::has_ranks<T> || requires(T best) { best.found; });

template <detail::tuples::Seek>
struct Seeking {};

/// A result does not say whether it came from min, argmin or smallest, or from their opposites.
inline constexpr Seeking<detail::tuples::Seek::least> least;
inline constexpr Seeking<detail::tuples::Seek::greatest> greatest;

template <ExecutionSpace Exec, SumsFor<Exec> Sums>
void all_reduce(Exec const& exec, Comm const& comm, Sums const& sums) {
  detail::collective::agree_and_add(
      detail::collective::Call("unfray::mpi::all_reduce", exec, comm), [] { return std::string("of sums"); }, sums);
}

template <ExecutionSpace Exec, int Axes, ReachableFrom<Exec> MemorySpace>
void all_reduce(Exec const& exec, Comm const& comm, Histogram<Axes, MemorySpace> const& histogram) {
  auto const describe = [&] {
    std::string text = "of a histogram";
    for (int axis = 0; axis < Axes; ++axis) {
      auto const& finder = detail::histograms::HistogramAccess::finders(histogram)[axis];
      detail::collective::Numbers edges{std::bit_cast<std::int64_t>(finder.low() + 0.0),
                                        std::bit_cast<std::int64_t>(finder.high() + 0.0)};
      if (finder.edges() != nullptr) {
        edges.resize(finder.entries() - 1);
        detail::copy_bytes<Kokkos::HostSpace, MemorySpace>(exec, edges.data(), finder.edges(), 8 * edges.size());
      }
      text += detail::collective::phrase(
          {", with an axis from ", finder.low(), " to ", finder.high(), " ", detail::collective::checksum_of(edges)});
    }
    return text;
  };
  detail::collective::agree_and_add(detail::collective::Call("unfray::mpi::all_reduce", exec, comm), describe,
                                    histogram.values, histogram.variances);
}

/// Of equal scores the lower rank's wins, which after `share` is the earlier tuple.
template <ExecutionSpace Exec, ExtremesFor<Exec> Best, detail::tuples::Seek seek>
void all_reduce(Exec const& exec, Comm const& comm, Best const& best, Seeking<seek> /*least or greatest*/) {
  detail::collective::Call const call("unfray::mpi::all_reduce", exec, comm);
  if constexpr (detail::tuples::has_locations<Best>) {
    auto const& [counts, values, indices, positions] = best;
    detail::collective::join_best<seek>(call, best, counts, values, indices, positions);
  } else {
    detail::collective::join_best<seek>(call, best, best.found, best.values);
  }
}

}  // namespace unfray::mpi
