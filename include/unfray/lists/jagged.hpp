#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/lists/detail/jagged_storage.hpp>
#include <unfray/lists/lists.hpp>

namespace unfray {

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

 private:
  using Prefix = Kokkos::pair<std::int64_t, std::int64_t>;
  friend detail::JaggedStorage<T, MemorySpace>& storage_of(Jagged& jagged) { return jagged.storage_; }

  detail::JaggedStorage<T, MemorySpace> storage_;
};

}  // namespace unfray
