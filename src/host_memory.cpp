#include <sys/mman.h>
#include <unistd.h>
#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <memory>
#include <unfray/core/error.hpp>
#include <unfray/core/host_memory.hpp>

namespace unfray::detail {
namespace {

constexpr std::int64_t huge_page = 2 << 20;
// Below this size malloc reuses freed memory, whose pages are in place.
constexpr std::int64_t least_padded = 32 << 20;
// Asking Linux what is in use would show in the time of a call that needs less than this.
constexpr std::int64_t least_checked = 64 << 20;

struct Claims {
  int open_budgets = 0;
  std::int64_t bytes = 0;
  /// What the process used before, or -1 until it is needed.
  std::int64_t used_before = -1;
};

thread_local Claims claims;

/// Pages of files do not count, since Linux can drop them.
std::int64_t resident_bytes() {
  std::int64_t mapped = 0;
  std::int64_t resident = 0;
  std::int64_t of_files = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident >> of_files;
  return (resident - of_files) * sysconf(_SC_PAGESIZE);
}

}  // namespace

std::int64_t cgroup_memory_limit(std::string const& membership, std::string const& groups) {
  std::int64_t least = INT64_MAX;
  std::ifstream lines(membership);
  for (std::string number, controllers, group;
       std::getline(lines, number, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group);) {
    bool const is_version_2 = controllers.empty();
    if (!is_version_2 && ("," + controllers + ",").find(",memory,") == std::string::npos) continue;
    std::filesystem::path folder = std::filesystem::path(groups) / controllers;
    for (auto const& part : std::filesystem::path(group)) {
      folder /= part.relative_path();
      std::ifstream file(folder / (is_version_2 ? "memory.max" : "memory.limit_in_bytes"));
      if (std::int64_t limit = 0; file >> limit) least = std::min(least, limit);
    }
  }
  return least;
}

std::int64_t host_memory_bytes() {
  static std::int64_t const bytes = std::min<std::int64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                                                           cgroup_memory_limit("/proc/self/cgroup", "/sys/fs/cgroup"));
  return bytes;
}

HostMemoryBudget::HostMemoryBudget() { ++claims.open_budgets; }

HostMemoryBudget::~HostMemoryBudget() {
  if (--claims.open_budgets == 0) claims = {};
}

void claim_host_memory(std::string_view call, char const* label, std::int64_t bytes) {
  HostMemoryBudget const at_least_one;
  if (bytes >= least_checked - claims.bytes) {
    if (claims.used_before < 0) claims.used_before = resident_bytes();
    std::int64_t const used = claims.used_before + claims.bytes;
    if (bytes > host_memory_bytes() - used) {
      fail(call, {label, " is larger than memory: it needs ", bytes, " bytes of ", host_memory_bytes(), ", and ", used,
                  " are taken"});
    }
  }
  claims.bytes += bytes;
}

void release_host_memory(std::int64_t bytes) {
  // Until what is in use has been read, that reading will show the release.
  if (claims.used_before >= 0) claims.used_before = std::max(claims.used_before - bytes, std::int64_t{0});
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
