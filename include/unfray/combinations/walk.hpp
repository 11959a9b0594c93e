#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/combinations/job.hpp>
#include <unfray/combinations/join_tiles.hpp>
#include <unfray/combinations/rounds.hpp>
#include <unfray/combinations/walk_tile.hpp>
#include <unfray/core/launch.hpp>

namespace unfray::detail::tuples {

template <class Tuning>
std::int64_t tuples_per_tile(std::int64_t lists, std::int64_t tuples, std::int64_t unsliced_tuples,
                             std::int64_t teams) {
  std::int64_t const balanced =
      std::clamp(tuples / (teams * Tuning::tiles_per_team), Tuning::min_tuples_per_tile, Tuning::max_tuples_per_tile);
  // Beyond what a tile's lists hold on average, more tuples would only let a stray long list unbalance it.
  std::int64_t const average =
      std::min(divide_up(unsliced_tuples, std::max<std::int64_t>(lists, 1)), Tuning::max_tuples_per_tile);
  std::int64_t const useful = std::max(8 * average * Tuning::lists_per_tile, Tuning::min_tuples_per_tile);
  return std::max(std::min(balanced, useful), tuples / (Tuning::max_tiles + lists / 32));
}

/// Checks the elements and takes the memory of a walk, so that nothing can fail once it runs.
template <class Exec, class Groups, class Elements, class Consumer, template <class> class InRounds = WalkRounds>
class Walk {
 public:
  Walk(std::string_view call, Exec const& exec, Groups const& groups, Elements const& elements,
       Consumer const& consumer)
      : exec_(exec),
        tiles_{{plan_of(groups).set(), SlotTraits<Elements>::wrap(elements), consumer, tiling(call, plan_of(groups))}} {
    require_elements(call, plan_of(groups), tiles_.job.elements, Upto<Work::n>{});
    tiles_.job.tiles_per_run = std::clamp<std::int64_t>(tiles() / (Tuning::runs_per_team * concurrency_of(exec)), 1,
                                                        Tuning::max_tiles_per_run);
    if (Consumer::has_answers && tiles() > 1) {
      loan_ = plan_of(groups).workspace().lend(call, exec, tiles() * static_cast<std::int64_t>(sizeof(Shared)));
      tiles_.job.shared = loan_.template as<Shared>();
    }
  }

  std::int64_t tiles() const { return tiles_.job.tiling.tiles(); }
  Consumer& consumer() { return tiles_.job.consumer; }

  void visit_tuples(char const* label) const {
    for_each_tile<Work::team_size, Tuning::resident_teams>(label, exec_, divide_up(tiles(), tiles_.job.tiles_per_run),
                                                           tiles_);
  }

  void run(char const* label) const {
    visit_tuples(label);
    if constexpr (Consumer::has_answers) {
      if (tiles_.job.shared == nullptr) return;
      std::int64_t const teams = divide_up(tiles(), Tuning::joined_tiles_per_team);
      for_each_tile<Work::team_size>("unfray::combinations::join_tiles", exec_, teams, JoinTiles<Work>{tiles_.job});
    }
  }

 private:
  using Work =
      Job<hardware_of<Exec>, is_per_element<Groups>, typename PlanOf<Groups>::Set, SlotsOf<Elements>, Consumer>;
  using Tuning = typename Work::Tuning;
  using Shared = SharedGroups<typename Consumer::State>;

  static std::int64_t mean_length(PlanOf<Groups> const& plan) {
    return std::max<std::int64_t>(plan.survey().first_elements.value() / std::max<std::int64_t>(plan.list_count(), 1),
                                  1);
  }

  Tiling tiling(std::string_view call, PlanOf<Groups> const& plan) const {
    int const teams = Consumer::rounds ? Tuning::nominal_teams : std::max(concurrency_of(exec_) / Tuning::team_size, 1);

    std::int64_t const lists = std::clamp<std::int64_t>(
        Tuning::elements_per_tile / mean_length(plan),
        std::min((Work::sources == 1 ? 4 : 16) * Work::team_lanes, Work::lists_per_tile), Work::lists_per_tile);
    return {call, plan.list_count(), plan.size(), lists,
            tuples_per_tile<Tuning>(plan.list_count(), plan.size(), plan.survey().tuples.value(), teams)};
  }

  Exec const& exec_;
  std::conditional_t<Work::in_rounds, InRounds<Work>, WalkTile<Work>> tiles_;
  typename Workspace<Exec>::Loan loan_;
};

}  // namespace unfray::detail::tuples
