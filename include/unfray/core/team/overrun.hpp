#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/balance.hpp>
#include <unfray/core/vector/lanes.hpp>

namespace unfray::detail {

/// write(item) for a thread's `items`. A lone thread goes in whole steps, and so may run on to later items below
/// `limit`, which it must write again afterwards. A short range then ends in no mispredicted branch.
template <int Step, class Team, class Write>
KOKKOS_FORCEINLINE_FUNCTION void write_with_overrun(Team const& /*team*/, Range items, std::int64_t limit,
                                                    Write const& write) {
  if (Team::max_size == 1 && items.size() >= 0 && items.last + Step <= limit) [[likely]] {
    do run_lanes<Step>(items.first, write);
    while ((items.first += Step) < items.last);
    return;
  }
  for (; items.first < items.last; ++items.first) write(items.first);
}

}  // namespace unfray::detail
