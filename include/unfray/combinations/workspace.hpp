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
    Loan(std::unique_lock<std::mutex> lock, std::int64_t* data) : lock_(std::move(lock)), data_(data) {}

    template <class T>
    T* as() const {
      return reinterpret_cast<T*>(data_);
    }

   private:
    std::unique_lock<std::mutex> lock_;
    std::int64_t* data_ = nullptr;
  };

  Loan lend(std::string_view call, Exec const& exec, std::int64_t bytes) {
    Buffer& buffer = buffer_of(exec);
    std::unique_lock lock(buffer.mutex);
    reserve(call, "unfray::combinations::partial_answers", exec, buffer.words, divide_up(bytes, sizeof(std::int64_t)));
    return {std::move(lock), buffer.words.data()};
  }

 private:
  struct Buffer {
    explicit Buffer(Exec const& instance) : exec(instance) {}

    Exec exec;
    std::mutex mutex;
    Array<std::int64_t, Exec> words;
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
