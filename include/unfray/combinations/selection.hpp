#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/detail/selected_rows.hpp>
#include <unfray/lists/lists.hpp>

namespace unfray {

/// With N, the number of slots, it is a set of tuples for any consumer.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space, int N = detail::tuples::run_time_n>
class Selection : public Selection<MemorySpace> {};

/// The tuples that passed, in their order: indices(tuple, slot) and positions(tuple, slot). Copies share storage.
template <class MemorySpace>
class Selection<MemorySpace, detail::tuples::run_time_n> {
 public:
  using memory_space = MemorySpace;

  Kokkos::View<std::int64_t**, MemorySpace> indices;
  Kokkos::View<std::int64_t**, MemorySpace> positions;

  KOKKOS_FUNCTION std::int64_t size() const { return static_cast<std::int64_t>(indices.extent(0)); }
  std::int64_t list_count() const { return storage_.offset_count > 0 ? storage_.offset_count - 1 : 0; }

  /// Where each list's tuples start, and their total.
  Kokkos::View<std::int64_t*, MemorySpace> offsets() const {
    return Kokkos::subview(storage_.offsets, Kokkos::pair<std::int64_t, std::int64_t>(0, storage_.offset_count));
  }

  /// The tuples as Lists, in which a tuple's position is its row.
  OffsetLists<MemorySpace> lists() const { return OffsetLists<MemorySpace>(offsets()); }

 private:
  friend auto& storage_of(Selection& selection) { return selection.storage_; }
  friend auto const& internals_of(Selection const& selection) { return selection.storage_; }

  detail::tuples::SelectionStorage<MemorySpace> storage_;
};

}  // namespace unfray
