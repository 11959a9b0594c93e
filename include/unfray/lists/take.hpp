#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <unfray/core/launch.hpp>
#include <unfray/core/overlap.hpp>
#include <unfray/lists/check.hpp>
#include <unfray/lists/lists.hpp>
#include <unfray/lists/offsets.hpp>
#include <unfray/lists/output.hpp>

namespace unfray {
namespace detail {

struct TakeCheck {
  ListsCheck lists;
  std::int64_t first_bad_id = int64_max;

  KOKKOS_FUNCTION TakeCheck& operator+=(TakeCheck const& other) {
    lists += other.lists;
    first_bad_id = Kokkos::min(first_bad_id, other.first_bad_id);
    return *this;
  }
};

/// Checks the ids and the lists that they name, and with `writes` copies the bounds of those that pass.
template <class Lists, class Ids, class Out>
struct TakeBounds {
  Lists lists;
  Ids ids;
  Out starts;
  Out stops;
  bool writes;

  KOKKOS_FUNCTION void operator()(std::int64_t entry, TakeCheck& check) const {
    constexpr int ahead = 64;
    if (entry + ahead < static_cast<std::int64_t>(ids.extent(0))) {
      KOKKOS_IF_ON_HOST((lists.bounds().prefetch(static_cast<std::uint64_t>(ids(entry + ahead)));))
    }
    auto const list = static_cast<std::int64_t>(ids(entry));
    std::int64_t start = 0;
    std::int64_t length = 0;
    if (list >= 0 && list < lists.size()) {
      start = lists.start(list);
      length = check.lists.visit(lists, list);
    } else if (list != -1 || std::is_unsigned_v<typename Ids::value_type>) {
      check.first_bad_id = Kokkos::min(check.first_bad_id, entry);
    }
    if (!writes) return;
    starts(entry) = start;
    stops(entry) = start + length;
  }
};

template <class Exec, class Lists, class Ids>
void take_pass(std::string_view call, Exec const& exec, Array<std::int64_t, Exec> const& starts,
               Array<std::int64_t, Exec> const& stops, Lists const& lists, Ids const& ids, bool writes) {
  using Pass = TakeBounds<Lists, ReadOnly<Ids>, Array<std::int64_t, Exec>>;
  auto const check =
      reduce_indices<TakeCheck>("unfray::lists::take", exec, ids.extent(0), Pass{lists, ids, starts, stops, writes});
  if (check.first_bad_id != int64_max) {
    fail(call, {"ids must be -1 or name one of the ", lists.size(), " lists, but ids(", check.first_bad_id, ") is ",
                read_on_host(exec, ids, check.first_bad_id)});
  }
  check.lists.require_valid(call, exec, lists);
}

}  // namespace detail

/// The lists that `ids` names, in that order, over the same content. An id of -1 gives an empty list.
template <ExecutionSpace Exec, ListsFor<Exec> Source, IntegerView Ids>
  requires ReachableFrom<Ids, Exec>
StartStopLists<typename Exec::memory_space> take(Exec const& exec, Source const& lists, Ids const& ids) {
  constexpr char const* call = "unfray::take";
  detail::Region const region(call);
  using Out = detail::Array<std::int64_t, Exec>;
  auto const starts = detail::allocate<Out>(call, "unfray::lists::starts", exec, ids.extent(0));
  auto const stops = detail::allocate<Out>(call, "unfray::lists::stops", exec, ids.extent(0));
  detail::take_pass(call, exec, starts, stops, lists, ids, true);
  return {starts, stops};
}

/// The same, kept in the first ids.extent(0) entries of `starts` and `stops`.
template <ExecutionSpace Exec, BoundsOutputFor<Exec> Starts, BoundsOutputFor<Exec> Stops, ListsFor<Exec> Source,
          IntegerView Ids>
  requires ReachableFrom<Ids, Exec>
StartStopLists<typename Exec::memory_space> take_into(Exec const& exec, Starts const& starts, Stops const& stops,
                                                      Source const& lists, Ids const& ids) {
  constexpr char const* call = "unfray::take_into";
  detail::Region const region(call);
  auto const used_starts = detail::output_prefix<Exec>(call, "starts", starts, ids.extent(0));
  auto const used_stops = detail::output_prefix<Exec>(call, "stops", stops, ids.extent(0));
  auto const overlaps_input = [&](auto const& out) {
    return lists.bounds().overlaps(out) || detail::spans_overlap(ids, out);
  };
  if (detail::spans_overlap(used_starts, used_stops) || overlaps_input(used_starts) || overlaps_input(used_stops)) {
    detail::fail(call, {"starts and stops must not overlap each other, lists or ids"});
  }
  // Reading all lists in order costs less than reading many at random, and leaves only the ids to check.
  constexpr int lists_per_random_read = 16;
  if (static_cast<std::int64_t>(ids.extent(0)) > lists.size() / lists_per_random_read &&
      detail::survey_lists(exec, lists).are_valid()) {
    detail::take_pass(call, exec, used_starts, used_stops, regular_lists(lists.size(), 0), ids, false);
  } else {
    detail::take_pass(call, exec, used_starts, used_stops, lists, ids, false);
  }
  detail::take_pass(call, exec, used_starts, used_stops, lists, ids, true);
  return {used_starts, used_stops};
}

}  // namespace unfray
