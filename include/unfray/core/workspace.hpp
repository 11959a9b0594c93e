#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <list>
#include <mutex>
#include <string_view>
#include <unfray/core/allocation.hpp>
#include <unfray/core/count.hpp>
#include <utility>

// The memory that calls work in, and that plans and Sorters keep between calls.
namespace unfray::detail {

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

/// The Buffers of a plan that many instances may use. Kernels on one instance run in order and may share a Buffer, but
/// those on two instances may not, so each instance gets its own.
template <class Exec>
class InstanceBuffers {
 public:
  /// No other host thread gets the Buffer while this lives.
  struct Loan {
    std::unique_lock<std::mutex> lock;
    Buffer<typename Exec::memory_space>* buffer = nullptr;
  };

  explicit InstanceBuffers(char const* label) : label_(label) {}

  Loan lend(Exec const& exec) {
    Entry& entry = entry_of(exec);
    return {std::unique_lock(entry.mutex), &entry.buffer};
  }

 private:
  struct Entry {
    Entry(Exec const& instance, char const* label) : exec(instance), buffer(label) {}

    Exec exec;
    Buffer<typename Exec::memory_space> buffer;
    std::mutex mutex;
  };

  Entry& entry_of(Exec const& exec) {
    std::lock_guard const lock(mutex_);
    for (Entry& entry : entries_) {
      if (entry.exec == exec) return entry;
    }
    return entries_.emplace_back(exec, label_);
  }

  char const* label_;
  std::mutex mutex_;
  std::list<Entry> entries_;
};

}  // namespace unfray::detail
