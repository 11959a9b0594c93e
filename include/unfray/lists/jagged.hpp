#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <unfray/core/allocation.hpp>
#include <unfray/core/overlap.hpp>
#include <unfray/lists/lists.hpp>

namespace unfray {
namespace detail {

/// What filter keeps between its passes.
template <class MemorySpace>
struct FilterBuffers {
  Kokkos::View<std::int64_t*, MemorySpace> source_offsets;
  Kokkos::View<std::int64_t*, MemorySpace> kept_before_tile;
  Kokkos::View<std::uint16_t*, MemorySpace> kept_before_item;
  Kokkos::View<std::uint16_t*, MemorySpace> kept_items;
};

template <class T, class MemorySpace>
struct JaggedStorage {
  Kokkos::View<std::int64_t*, MemorySpace> offsets;
  Kokkos::View<T*, MemorySpace> elements;
  std::int64_t offset_count = 0;
  std::int64_t element_count = 0;
  FilterBuffers<MemorySpace> filter;

  /// A failure leaves it empty.
  template <class Exec>
  void resize(std::string_view call, Exec const& exec, std::int64_t lists, std::int64_t total) {
    offset_count = element_count = 0;
    reserve(call, "unfray::lists::offsets", exec, offsets, lists + 1);
    reserve(call, "unfray::lists::elements", exec, elements, total);
    offset_count = lists + 1;
    element_count = total;
  }

  template <class Lists, class Elements>
  void require_apart_from(std::string_view call, Lists const& lists, Elements const& source) const {
    auto const overlaps = [&](auto const& out) { return lists.bounds().overlaps(out) || spans_overlap(source, out); };
    if (overlaps(offsets) || overlaps(elements)) fail(call, {"out must not share memory with the lists or elements"});
  }
};

}  // namespace detail

/// Lists together with their elements. Copies share storage, as Views do.
template <class T, class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class Jagged {
 public:
  using value_type = T;
  using memory_space = MemorySpace;

  OffsetLists<MemorySpace> lists() const {
    return OffsetLists<MemorySpace>(Kokkos::subview(storage_.offsets, Prefix(0, storage_.offset_count)));
  }

  Kokkos::View<T*, MemorySpace> elements() const {
    return Kokkos::subview(storage_.elements, Prefix(0, storage_.element_count));
  }

  /// For the library's own calls.
  detail::JaggedStorage<T, MemorySpace>& storage() { return storage_; }

 private:
  using Prefix = Kokkos::pair<std::int64_t, std::int64_t>;
  detail::JaggedStorage<T, MemorySpace> storage_;
};

}  // namespace unfray
