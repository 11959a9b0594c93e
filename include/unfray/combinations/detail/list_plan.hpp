#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>
#include <unfray/combinations/detail/plan.hpp>
#include <unfray/lists/lists.hpp>

// Lists as a set of tuples of one. Such a plan lives only within a call, so it cannot go stale and needs no copy.
namespace unfray::detail::tuples {

/// The pattern of a plan that points to the user's offsets.
template <class OffsetType>
struct Singles : Rising<1, 1> {
  using Offset = OffsetType;
};

/// Contiguous offsets of a type that the walk can subtract from its own numbers.
template <class Source>
concept HasPlainOffsets = requires(Source lists) {
  requires std::is_signed_v<std::remove_cvref_t<decltype(lists.offsets()(0))>> ||
               sizeof(lists.offsets()(0)) < sizeof(std::int64_t);
  requires !std::is_same_v<typename std::remove_cvref_t<decltype(lists.offsets())>::array_layout, Kokkos::LayoutStride>;
};

template <class Source>
struct MeasureLists {
  Source lists;

  KOKKOS_FUNCTION void operator()(std::int64_t list, PlanTotals<1>& totals) const {
    std::int64_t const length = totals.checks[0].visit(lists, list);
    totals.longest = length > totals.longest ? length : totals.longest;
  }
};

template <class Exec, class Bounds, class Source = Lists<Bounds>>
auto plan_of(std::string_view call, Exec const& exec, Lists<Bounds> const& lists) {
  if constexpr (HasPlainOffsets<Source>) {
    using Offset = std::remove_cvref_t<decltype(lists.offsets()(0))>;
    auto totals =
        reduce_indices<PlanTotals<1>>("unfray::combinations::count", exec, lists.size(), MeasureLists<Source>{lists});
    totals.checks[0].require_valid(call, exec, lists);
    totals.tuples = Count(totals.checks[0].elements);
    // Only planning writes through a set.
    auto const offsets = checked_pointer(const_cast<Offset*>(lists.offsets().data()), BoundsCheck(lists.offsets()));
    Range const content{totals.reach() - totals.heads(), totals.reach()};
    return Plan<Exec, Singles<Offset>, Source>{exec,
                                               {{}, lists.size(), content, offsets, {offsets}, {offsets}},
                                               {{lists}},
                                               totals,
                                               std::make_shared<PlanMemory<Exec, 1>>()};
  } else {
    Plan<Exec, Singles<std::int64_t>, Source> plan{exec, {}};
    plan.make(call, exec, lists);
    return plan;
  }
}

}  // namespace unfray::detail::tuples
