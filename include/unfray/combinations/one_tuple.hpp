#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/job.hpp>
#include <unfray/core/vector/lanes.hpp>

namespace unfray::detail::tuples {

/// A block of one tuple. The elements of its first slots are held, and the others come straight from their Views.
template <class Job, class Held, int HeldSlots>
struct OneTuple {
  static constexpr int n = Job::n;
  static constexpr int max_size = 1;
  static constexpr bool one_list = true;

  Job const& job;
  Held const& held;
  std::int64_t own_list;
  std::int64_t own_tuple;
  Place<n> own_place;

  UNFRAY_LANE_FUNCTION static int size() { return 1; }
  UNFRAY_LANE_FUNCTION std::int64_t list(Lane /*lane*/) const { return own_list; }
  UNFRAY_LANE_FUNCTION std::int64_t tuple(Lane /*lane*/) const { return own_tuple; }
  UNFRAY_LANE_FUNCTION std::int64_t ticket(Lane /*lane*/) const { return PackedFinder<Job>::pack(own_place.indices); }
  UNFRAY_LANE_FUNCTION Place<n> place(Lane /*lane*/) const { return own_place; }

  template <int Slot>
  UNFRAY_LANE_FUNCTION auto element(Constant<Slot> /*slot*/, Lane /*lane*/) const {
    if constexpr (Slot < HeldSlots) {
      return item<Slot>(held);
    } else {
      return job.template fetch<Slot>(own_list, own_place.positions[Slot]);
    }
  }
};

template <class Job, int... Slot>
UNFRAY_LANE_FUNCTION auto fetch_slots([[maybe_unused]] Job const& job, [[maybe_unused]] std::int64_t list,
                                      [[maybe_unused]] Place<Job::n> const& place,
                                      std::integer_sequence<int, Slot...> /*slots*/) {
  return Bundle<typename Job::template Element<Slot>...>{{job.template fetch<Slot>(list, place.positions[Slot])}...};
}

}  // namespace unfray::detail::tuples
