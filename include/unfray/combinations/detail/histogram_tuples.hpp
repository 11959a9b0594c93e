#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/detail/each_tuple.hpp>
#include <unfray/combinations/detail/fill_histogram.hpp>
#include <unfray/combinations/tuple_function.hpp>

namespace unfray::detail::tuples {

/// Hands each block to a thread's Filler.
template <class AnyFiller, class F, class Filter>
struct SampleEach {
  template <class Tuning>
  static constexpr int max_mean_length = INT32_MAX;
  F f;
  Filter filter;
  AnyFiller* filler = nullptr;

  KOKKOS_FUNCTION static void prefetch(auto& /*queue*/, Range /*tuples*/) {}

  template <class Block>
  UNFRAY_LANE_FUNCTION void operator()(Block const& block) const {
    if constexpr (std::is_same_v<Filter, Everywhere>) {
      filler->template add<Block::max_size>(block.size(), [&](Lane lane) { return evaluate(f, block, lane); });
    } else {
      PassingLanes<Block::max_size>(filter.predicate, block)
          .for_each_value(f, block, [&](Lane /*lane*/, auto const& sample) { filler->add_if(true, sample); });
    }
  }
};

template <class Kernel>
struct SampleTuples {
  using Scratch = typename Kernel::Scratch;
  Kernel kernel;

  template <class Team, class AnyFiller>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch, std::int64_t tile, AnyFiller& filler) const {
    Kernel own = kernel;
    own.consumer.filler = &filler;
    own(team, scratch, kernel.walk.tiling.tile(kernel.tuple_set(), tile));
  }
};

template <class Exec, int Axes, class Space, class AnyTuples, class Elements, class F, class Filter>
void fill_from_tuples(char const* call, Exec const& exec, Histogram<Axes, Space>& out, AnyTuples const& tuples,
                      Elements const& elements, F const& f, Filter const& filter) {
  using Sample = ResultOf<F, AnyTuples, Elements>;
  auto const& plan = plan_of(call, exec, tuples);
  histograms::check_histogram(call, out, reads("the lists or their plan", plan), reads("elements", elements));
  using AnyWalk = WalkOf<std::remove_cvref_t<decltype(plan)>, Elements, std::uint16_t>;
  using Kernel = VisitTuples<AnyWalk, SampleEach<histograms::Filler<Exec, Sample>, F, Filter>>;
  SampleTuples<Kernel> const source{{make_walk<std::uint16_t>(call, plan, elements), {f, filter}}};
  histograms::fill_histogram<Sample, AnyWalk::team_size>(call, "unfray::histogram::fill_from_tuples", exec, out,
                                                         plan.size(), source.kernel.walk.tiling.tiles(), source);
}

}  // namespace unfray::detail::tuples
