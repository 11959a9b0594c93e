#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <unfray/core/allocation.hpp>
#include <unfray/core/count.hpp>
#include <unfray/core/tuning/sort.hpp>

namespace unfray::detail::sorting {

/// Hands out the parts of one buffer. Over no memory, it only adds up their sizes.
class Arena {
 public:
  explicit Arena(char* memory = nullptr) : memory_(memory) {}

  template <class T>
  T* take(std::int64_t count) {
    return static_cast<T*>(take_bytes(count, sizeof(T)));
  }

  [[gnu::noinline]] void* take_bytes(std::int64_t count, std::int64_t bytes_each) {
    char* const part = memory_ == nullptr ? nullptr : memory_ + blocks_.value() * block_bytes;
    Count const bytes = Count(count) * Count(bytes_each);
    blocks_ += bytes.overflowed() ? bytes : Count(divide_up(bytes.value(), block_bytes));
    return part;
  }

  Count bytes() const { return blocks_ * Count(block_bytes); }

 private:
  static constexpr std::int64_t block_bytes = 64;
  char* memory_;
  Count blocks_;
};

/// Memory that grows when it must and is otherwise reused.
template <class MemorySpace>
class Buffer {
 public:
  explicit Buffer(char const* label) : label_(label) {}

  /// Makes room for the parts that `take_parts` takes from an Arena, and then lets it take them.
  template <class Exec, class TakeParts>
  void divide(std::string_view call, Exec const& exec, TakeParts const& take_parts) {
    Arena sizes;
    take_parts(sizes);
    std::int64_t const bytes = sizes.bytes().overflowed() ? int64_max : sizes.bytes().value();
    if (bytes > static_cast<std::int64_t>(bytes_.extent(0))) grow(call, exec, bytes);
    Arena parts(bytes_.data());
    take_parts(parts);
  }

  template <class T, class Exec>
  T* get(std::string_view call, Exec const& exec, std::int64_t count) {
    T* items = nullptr;
    divide(call, exec, [&](Arena& arena) { items = arena.take<T>(count); });
    return items;
  }

 private:
  template <class Exec>
  [[gnu::cold, gnu::noinline]] void grow(std::string_view call, Exec const& exec, std::int64_t bytes) {
    reserve(call, label_, exec, bytes_, bytes);
  }

  char const* label_;
  Kokkos::View<char*, MemorySpace> bytes_;
};

template <class MemorySpace>
struct Workspace {
  /// The second copy of the records and the tables of the levels. Once they are sorted, rows on their way to a new
  /// order.
  Buffer<MemorySpace> spare{"unfray::sort::spare"};
  /// A working copy of the keys, where the caller's are not sorted in place.
  Buffer<MemorySpace> items{"unfray::sort::items"};
  Buffer<MemorySpace> orders{"unfray::sort::orders"};
  Buffer<MemorySpace> segments{"unfray::sort::segments"};
  Kokkos::View<std::int64_t*, MemorySpace> offsets;
};

/// What every step of one public call needs.
template <class ExecutionSpace, class MemorySpace = typename ExecutionSpace::memory_space>
struct Call {
  using Exec = ExecutionSpace;
  using Memory = MemorySpace;
  using Tuning = SortTuning<hardware_of<Exec>>;

  char const* name;
  Exec const& exec;
  Workspace<Memory>& workspace;
};

}  // namespace unfray::detail::sorting
