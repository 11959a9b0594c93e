#pragma once

#include <cstdint>
#include <support/views.hpp>
#include <unfray/lists.hpp>
#include <vector>

namespace support {

using Spans = std::vector<std::pair<std::int64_t, std::int64_t>>;

/// The start and stop of each list.
template <class Lists>
Spans spans_of(Lists const& lists) {
  Spans spans;
  auto const starts = download(lists.starts());
  auto const stops = download(lists.stops());
  for (std::size_t list = 0; list < starts.size(); ++list) spans.emplace_back(starts[list], stops[list]);
  return spans;
}

inline Array<bool> upload_mask(std::vector<char> const& flags) {
  Array<bool> const mask("mask", flags.size());
  unfray::detail::copy_bytes<Memory, Kokkos::HostSpace>(Exec{}, mask.data(), flags.data(), flags.size());
  return mask;
}

template <class T>
std::vector<std::vector<T>> nested(unfray::Jagged<T, Memory> const& jagged) {
  auto const offsets = download(jagged.lists().offsets());
  auto const elements = download(jagged.elements());
  std::vector<std::vector<T>> lists;
  for (std::size_t list = 0; list + 1 < offsets.size(); ++list) {
    lists.emplace_back(elements.begin() + offsets[list], elements.begin() + offsets[list + 1]);
  }
  return lists;
}

}  // namespace support
