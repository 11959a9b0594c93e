#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <list>
#include <mutex>
#include <string_view>
#include <unfray/core/allocation.hpp>

namespace unfray::detail::tuples {

/// The memory that a plan lends to its consumers. Kernels on one instance run in order and may share a buffer, but
/// those on two instances may not, so each instance gets its own.
template <class Exec>
class Workspace {
 public:
  class Loan {
   public:
    Loan() = default;
    Loan(std::unique_lock<std::mutex> lock, char* data) : lock_(std::move(lock)), data_(data) {}

    template <class T>
    T* as() const {
      return reinterpret_cast<T*>(data_);
    }

   private:
    std::unique_lock<std::mutex> lock_;
    char* data_ = nullptr;
  };

  Loan lend(std::string_view call, Exec const& exec, std::int64_t bytes) {
    Buffer& buffer = buffer_of(exec);
    std::unique_lock lock(buffer.mutex);
    reserve(call, "unfray::combinations::partial_answers", exec, buffer.bytes, bytes);
    return {std::move(lock), buffer.bytes.data()};
  }

 private:
  struct Buffer {
    explicit Buffer(Exec const& instance) : exec(instance) {}

    Exec exec;
    std::mutex mutex;
    Array<char, Exec> bytes;
  };

  Buffer& buffer_of(Exec const& exec) {
    std::lock_guard const lock(mutex_);
    for (Buffer& buffer : buffers_) {
      if (buffer.exec == exec) return buffer;
    }
    return buffers_.emplace_back(exec);
  }

  std::mutex mutex_;
  std::list<Buffer> buffers_;
};

}  // namespace unfray::detail::tuples
