#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/detail/fill_histogram.hpp>
#include <unfray/combinations/detail/reduce_tiles.hpp>
#include <unfray/combinations/tuple_function.hpp>

// A histogram of tuples is a reduction that keeps nothing for a list, and so has the vector code of both walks.
namespace unfray::detail::tuples {

struct KeepNothing : RuleDefaults {
  using State = char;

  KOKKOS_FUNCTION static State identity() { return 0; }
  KOKKOS_FUNCTION static void join(State& /*state*/, State /*later*/) {}
  KOKKOS_FUNCTION static void finish(std::int64_t /*group*/, State /*state*/, auto const& /*tickets*/) {}
};

/// A Fold that hands each block to a thread's Filler.
template <class AnyFiller, class F, class Filter>
struct FoldIntoBins : Fold<KeepNothing, F, Filter, 0> {
  AnyFiller* filler = nullptr;

  template <class Block, class States>
  UNFRAY_LANE_FUNCTION void absorb_by_lane(Block const& block, States& /*states*/) const {
    if constexpr (std::is_same_v<Filter, Everywhere>) {
      filler->template add<Block::max_size>(block.size(), [&](Lane lane) { return evaluate(this->f, block, lane); });
    } else {
      PassingLanes<Block::max_size> const passing(this->filter.predicate, block);
      passing.for_each([&](Lane lane) { filler->add_if(true, evaluate(this->f, block, lane)); });
    }
  }

  template <class Block>
  UNFRAY_LANE_FUNCTION void absorb_in_order(Block const& block, char& state) const {
    absorb_by_lane(block, state);
  }
};

template <class Kernel>
struct SampleTuples {
  using Scratch = typename Kernel::Scratch;
  Kernel kernel;

  template <class Team, class AnyFiller>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch, std::int64_t tile, AnyFiller& filler) const {
    Kernel own = kernel;
    own.fold.filler = &filler;
    own(team, scratch, kernel.walk.tiling.tile(kernel.tuple_set(), tile));
  }
};

template <class Exec, int Axes, class Space, class AnyTuples, class Elements, class F, class Filter>
void fill_from_tuples(char const* call, Exec const& exec, Histogram<Axes, Space>& out, AnyTuples const& tuples,
                      Elements const& elements, F const& f, Filter const& filter) {
  using Sample = ResultOf<F, AnyTuples, Elements>;
  auto const& plan = plan_of(call, exec, tuples);
  histograms::check_histogram(call, out, reads("the lists or their plan", plan), reads("elements", elements));
  FoldIntoBins<histograms::Filler<Exec, Sample>, F, Filter> const fold{{{}, f, filter}};
  auto const kernel = make_reduce_tiles<false>(call, plan, elements, fold);
  histograms::fill_histogram<Sample, decltype(kernel.walk)::team_size>(
      call, "unfray::histogram::fill_from_tuples", exec, out, plan.size(), kernel.walk.tiling.tiles(),
      SampleTuples<std::remove_const_t<decltype(kernel)>>{kernel});
}

}  // namespace unfray::detail::tuples
