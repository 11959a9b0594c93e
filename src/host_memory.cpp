#include <sys/mman.h>
#include <unistd.h>
#include <cstddef>
#include <memory>
#include <unfray/core/host_memory.hpp>

namespace unfray::detail {
namespace {

constexpr std::int64_t huge_page = 2 << 20;
// Below this size malloc reuses freed memory, whose pages are in place.
constexpr std::int64_t least_padded = 32 << 20;

}  // namespace

std::int64_t host_memory_bytes() {
  static std::int64_t const bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return bytes;
}

std::int64_t huge_page_padding(std::int64_t bytes) { return bytes < least_padded ? 0 : 2 * huge_page; }

void* place_on_huge_pages(void* storage, std::int64_t bytes) {
  std::int64_t const padding = huge_page_padding(bytes);
  void* first_page = storage;
  auto space = static_cast<std::size_t>(bytes + padding);
  if (std::align(huge_page, huge_page, first_page, space) == nullptr) return storage;
#ifdef MADV_HUGEPAGE
  madvise(first_page, space, MADV_HUGEPAGE);
#endif
  return padding > 0 ? first_page : storage;
}

}  // namespace unfray::detail
