#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <unfray/core/allocation.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/lists/detail/check.hpp>
#include <unfray/lists/lists.hpp>

namespace unfray::detail {

/// The total length of the adjacent lists before `list`, which may be their number.
template <class Bounds>
KOKKOS_FUNCTION std::int64_t length_before(Lists<Bounds> const& lists, std::int64_t list) {
  return list == 0 ? 0 : lists.start(list) - lists.start(0);
}

template <class Lists, class Offsets>
struct WriteOffsets {
  Lists lists;
  Offsets offsets;

  KOKKOS_FUNCTION void operator()(std::int64_t entry) const { offsets(entry) = length_before(lists, entry); }

  // With no test for the first list, the pass that only adds becomes vector code.
  KOKKOS_FUNCTION void operator()(std::int64_t list, std::int64_t& total, bool is_final) const {
    total += lists.length(list);
    if (is_final) offsets(list + 1) = total;
  }
};

/// Writes the offsets that checked lists have when laid back to back from position 0.
template <class Exec, class Lists>
void write_offsets(Exec const& exec, Lists const& lists, Array<std::int64_t, Exec> const& offsets) {
  WriteOffsets<Lists, Array<std::int64_t, Exec>> const write{lists, offsets};
  for_each_index("unfray::lists::offsets", exec, Lists::adjacent ? lists.size() + 1 : 1, write);
  if constexpr (!Lists::adjacent) scan_indices<std::int64_t>("unfray::lists::offsets", exec, lists.size(), write);
}

template <class Exec, class Counts>
auto offsets_from_counts(std::string_view call, Exec const& exec, Array<std::int64_t, Exec> const& offsets,
                         Counts const& counts) {
  Lists const lengths(CountBounds<ReadOnly<Counts>>{counts});
  check_lists(call, exec, lengths);
  write_offsets(exec, lengths, offsets);
  return Lists(offsets);
}

/// The first `size` entries of the caller's View `name`.
template <class Exec>
Array<std::int64_t, Exec> output_prefix(std::string_view call, char const* name, Array<std::int64_t, Exec> const& out,
                                        std::int64_t size) {
  if (static_cast<std::int64_t>(out.extent(0)) < size) {
    fail(call, {name, " must have at least ", size, " entries, but has ", out.extent(0)});
  }
  return Kokkos::subview(out, Kokkos::pair<std::int64_t, std::int64_t>(0, size));
}

}  // namespace unfray::detail
