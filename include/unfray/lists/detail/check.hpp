#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <unfray/core/count.hpp>
#include <unfray/core/error.hpp>
#include <unfray/core/launch.hpp>

namespace unfray::detail {

/// The one check of Lists. It can ride on any reduction or scan that reads them, and has no branch, so that a CPU runs
/// it in vectors.
struct ListsCheck {
  std::int64_t first_invalid = int64_max;
  /// The greatest stop of a list that is not empty: content must be at least this long.
  std::int64_t reach = 0;
  /// The sum of the lengths, which may wrap around.
  std::uint64_t elements = 0;

  /// Notes one list, and gives its length, or 0 if it is not valid.
  template <class Lists>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t visit(Lists const& lists, std::int64_t list) {
    std::int64_t const start = lists.start(list);
    std::int64_t const stop = lists.stop(list);
    auto const length = static_cast<std::int64_t>(static_cast<std::uint64_t>(stop) - static_cast<std::uint64_t>(start));
    std::int64_t const if_valid = ~((start | stop | length) >> 63);
    std::int64_t const if_filled = -(length & if_valid) >> 63;
    *this += {(list | if_valid) & int64_max, stop & if_filled, static_cast<std::uint64_t>(length)};
    return length & if_valid;
  }

  KOKKOS_FORCEINLINE_FUNCTION ListsCheck& operator+=(ListsCheck const& other) {
    first_invalid = other.first_invalid < first_invalid ? other.first_invalid : first_invalid;
    reach = other.reach > reach ? other.reach : reach;
    elements += other.elements;
    return *this;
  }

  bool are_valid() const { return first_invalid == int64_max; }

  template <class Exec, class Lists>
  void require_valid(std::string_view call, Exec const& exec, Lists const& lists) const {
    if (!are_valid()) internals_of(lists).explain(call, exec, first_invalid);
  }
};

template <class Lists>
struct CheckLists {
  Lists lists;

  KOKKOS_FUNCTION void operator()(std::int64_t list, ListsCheck& check) const { check.visit(lists, list); }
  KOKKOS_FUNCTION void operator()(std::int64_t list, Count& total) const { total += Count(lists.length(list)); }

  template <class Total, class Exec>
  Total run(Exec const& exec) const {
    return reduce_indices<Total>("unfray::lists::check", exec, lists.size(), *this);
  }
};

inline void require_countable(std::string_view call, Count elements) {
  if (elements.overflowed()) fail(call, {"the total length of the lists does not fit 64 bits"});
}

/// Throws unless every list is valid and the sum of their lengths fits 64 bits.
template <class Exec, class Lists>
ListsCheck check_lists(std::string_view call, Exec const& exec, Lists const& lists) {
  CheckLists<Lists> const pass{lists};
  auto const check = pass.template run<ListsCheck>(exec);
  check.require_valid(call, exec, lists);
  if ((Count(check.reach) * Count(lists.size())).overflowed()) require_countable(call, pass.template run<Count>(exec));
  return check;
}

/// `name` is the argument that has `size` entries.
inline void require_reach(std::string_view call, char const* name, std::int64_t size, std::int64_t reach) {
  if (reach <= size) return;
  fail(call,
       {"lists must end within ", name, ", but they reach position ", reach, " and ", name, " has ", size, " entries"});
}

}  // namespace unfray::detail
