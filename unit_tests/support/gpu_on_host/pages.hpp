#pragma once

#include <sys/mman.h>
#include <unistd.h>
#include <cerrno>
#include <cstddef>
#include <system_error>

namespace support::gpu_on_host {

inline std::size_t page_bytes() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }

inline std::size_t whole_pages(std::size_t bytes) { return (bytes + page_bytes() - 1) / page_bytes() * page_bytes(); }

inline void set_access(void* first, std::size_t bytes, bool is_open) {
  if (mprotect(first, bytes, is_open ? PROT_READ | PROT_WRITE : PROT_NONE) == 0) return;
  throw std::system_error(errno, std::generic_category(), "mprotect");
}

/// Memory between two pages whose touch is a crash.
class GuardedPages {
 public:
  explicit GuardedPages(std::size_t bytes)
      : bytes_(whole_pages(bytes) + 2 * page_bytes()),
        first_(static_cast<char*>(mmap(nullptr, bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    set_access(first_ + page_bytes(), whole_pages(bytes), true);
  }
  GuardedPages(GuardedPages const&) = delete;
  GuardedPages& operator=(GuardedPages const&) = delete;
  ~GuardedPages() { munmap(first_, bytes_); }

  char* end() const { return first_ + bytes_ - page_bytes(); }

 private:
  std::size_t bytes_;
  char* first_;
};

}  // namespace support::gpu_on_host
