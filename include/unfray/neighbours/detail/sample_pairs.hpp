#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/detail/fill_histogram.hpp>
#include <unfray/neighbours/detail/visit_pairs.hpp>

namespace unfray::detail::particles {

/// What f gives for each pair, as the source of a histogram.
template <class Walk, class F>
struct SamplePairs {
  struct Scratch {};

  Walk walk;
  F f;
  std::int64_t tiles = walk.tiles();

  template <class Team, class Filler>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& /*scratch*/, std::int64_t tile, Filler& filler) const {
    auto const add = [&](auto const& pairs) {
      constexpr int most = Walk::Tuning::samples_per_step;
      for (Lane first = 0; first < pairs.size(); first += most) {
        filler.template add<most>(step_size<most>(pairs.size() - first),
                                  [&](Lane lane) { return tuples::evaluate(f, pairs, first + lane); });
      }
    };
    // A team gets a stretch of tiles. A large prime shuffles them, so that a dense cluster does not fall to one team.
    walk.visit(team, tile * 2654435761 % tiles, VisitEach<decltype(add)>{add});
  }
};

template <class Exec, class Out, class Pairs, class... Arguments>
void fill_from_pairs(char const* call, Exec const& exec, Out& out, Pairs const& pairs, Arguments const&... arguments) {
  Question const asked(arguments...);
  histograms::check_histogram(call, out, reads("elements", asked.elements()));
  auto walk = make_pair_walk(call, exec, grid_of(pairs), asked.elements(), asked.filter());
  using Tuning = typename decltype(walk)::Tuning;
  walk.share_among(Tuning::histogram_tiles);
  histograms::fill_histogram<ValueOf<Pairs, Arguments...>, Tuning::team_size>(
      call, "unfray::neighbours::histogram", exec, out, pairs.size() * Tuning::usual_neighbours, walk.tiles(),
      SamplePairs<decltype(walk), typename Question<Arguments...>::F>{walk, asked.f()});
}

}  // namespace unfray::detail::particles
