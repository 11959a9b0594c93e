#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <unfray/combinations/foresight.hpp>
#include <unfray/combinations/job.hpp>
#include <unfray/core/team/prefetch.hpp>

// Lanes take their lists out of order, which no processor foresees. So a lone thread fills its cache beforehand.
namespace unfray::detail::tuples {

/// body(store, lists, elements) for each store of the stage.
template <class Job, class Body>
UNFRAY_LANE_FUNCTION void for_each_store(Job const& job, Body const& body) {
  for_each_constant(Upto<Job::stores>{}, [&](auto store) {
    constexpr int slot = decltype(store)::value;
    body(store, item<Job::Set::source_of(slot)>(job.set.lists), elements_of<slot>(job.elements));
  });
}

/// About as many elements as one cache line serves. A function is taken to read equal parts of an element from each of
/// the Views that it has room for, and is called only so often, since it may be costly.
template <class Tuning, class Elements>
inline constexpr int warming_step = [] {
  int const per_line = divide_up(cache_line_bytes, sizeof(ElementOf<Elements>));
  constexpr std::size_t view_bytes = sizeof(Kokkos::View<char*>);
  int const views = std::max<int>(sizeof(Elements) / view_bytes, 1);
  return AnyView<Elements> ? per_line
                           : std::clamp(per_line * views, Tuning::min_warming_step, Tuning::max_warming_step);
}();

/// Reads a sample of a tile's elements in order, which draws in the rest.
template <class Job>
UNFRAY_INLINE_CALLEES KOKKOS_FUNCTION void warm_cache(Job const& job, Tile const& tile) {
  using Tuning = typename Job::Tuning;
  if (tile.tuples.size() <= Tuning::max_warmed_tuples) job.consumer.warm(tile.tuples);
  for_each_store(job, [&]<class Lists, class Elements>(auto /*store*/, Lists const& lists, Elements const& elements) {
    if constexpr (Lists::adjacent && std::is_invocable_v<Elements const&, std::int64_t>) {
      constexpr int step = warming_step<Tuning, Elements>;
      std::int64_t const first = lists.start(tile.lists.first);
      std::int64_t const count =
          Kokkos::min(lists.start(tile.lists.last) - first, std::int64_t{Tuning::max_warmed_elements});
      for (std::int64_t index = 0; index < count; index += step) keep_computed(element_at(elements, 0, first + index));
    }
  });
}

/// As many again.
KOKKOS_INLINE_FUNCTION Range range_after(Range range) { return {range.last, range.last + range.size()}; }

/// Notes the answers that end a tile and, if the thread takes the next, what that needs if it is like this one.
template <class Job>
KOKKOS_FUNCTION void foresee(Job const& job, Foresight& foresight, Tile const& tile, bool takes_next) {
  if constexpr (Job::by_head) {
    Range const heads{job.set.elements_before(tile.lists.first), job.set.elements_before(tile.lists.last)};
    if (takes_next) job.consumer.foresee(foresight, range_after(heads), {});
  } else {
    job.consumer.foresee(foresight, tile.lists, takes_next ? range_after(tile.tuples) : Range{});
  }
  if (!takes_next) return;
  if constexpr (Job::Consumer::scatters) foresight.add(job.set.offsets, range_after(tile.lists));
  for_each_store(job, [&]<class Lists, class Elements>(auto store, Lists const& lists, Elements const& elements) {
    if constexpr (Job::sources > decltype(store)::value && requires { lists.bounds().offsets; }) {
      foresight.add(lists.bounds().offsets, range_after(tile.lists));
    }
    if constexpr (Lists::adjacent && AnyView<Elements>) {
      foresight.add(elements, range_after({lists.start(tile.lists.first), lists.start(tile.lists.last)}));
    }
  });
}

}  // namespace unfray::detail::tuples
