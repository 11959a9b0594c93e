#include <sys/mman.h>
#include <unistd.h>
#include <memory>
#include <unfray/core/host_memory.hpp>

namespace unfray::detail {

std::int64_t host_memory_bytes() {
  static std::int64_t const bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return bytes;
}

void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, data, bytes) != nullptr) madvise(data, bytes, MADV_HUGEPAGE);
#endif
}

}  // namespace unfray::detail
