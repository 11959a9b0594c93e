#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <unfray/core/count.hpp>
#include <unfray/core/error.hpp>

namespace unfray::detail {

/// Checks Lists during a reduction or scan that reads them anyway.
struct ListsCheck {
  std::int64_t first_invalid = int64_max;
  /// The greatest stop of a list that is not empty: content must be at least this long.
  std::int64_t reach = 0;

  /// Notes one list, and gives its length, or 0 if it is not valid.
  template <class Lists>
  KOKKOS_FUNCTION std::int64_t visit(Lists const& lists, std::int64_t list) {
    std::int64_t const start = lists.start(list);
    std::int64_t const stop = lists.stop(list);
    if (start < 0 || stop < start) {
      first_invalid = Kokkos::min(first_invalid, list);
      return 0;
    }
    // A mask, since a branch on empty lists would often be mispredicted.
    std::int64_t const end = stop & ((start - stop) >> 63);
    reach = end > reach ? end : reach;
    return stop - start;
  }

  KOKKOS_FUNCTION ListsCheck& operator+=(ListsCheck const& other) {
    first_invalid = Kokkos::min(first_invalid, other.first_invalid);
    reach = Kokkos::max(reach, other.reach);
    return *this;
  }

  template <class Exec, class Lists>
  void require_valid(std::string_view call, Exec const& exec, Lists const& lists) const {
    if (first_invalid != int64_max) lists.bounds().explain(call, exec, first_invalid);
  }
};

/// `name` is the argument that has `size` entries.
inline void require_reach(std::string_view call, char const* name, std::int64_t size, std::int64_t reach) {
  if (reach <= size) return;
  fail(call,
       {"lists must end within ", name, ", but they reach position ", reach, " and ", name, " has ", size, " entries"});
}

}  // namespace unfray::detail
