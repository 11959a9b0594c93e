#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace unfray::detail {

/// The machine's memory, or the limit of this process's control group if that is less, as in a batch job.
std::int64_t host_memory_bytes();

/// The least limit of the groups that the file `membership` names, and of their parents, under the folder `groups`.
std::int64_t cgroup_memory_limit(std::string const& membership, std::string const& groups);

/// Linux grants memory that it does not have, and kills the process that then touches it. So while one of these lives,
/// this thread's allocations must fit the memory together, beside what the process already uses.
class HostMemoryBudget {
 public:
  HostMemoryBudget();
  HostMemoryBudget(HostMemoryBudget const&) = delete;
  HostMemoryBudget& operator=(HostMemoryBudget const&) = delete;
  ~HostMemoryBudget();
};

/// Throws unless `bytes` more fit the budget.
void claim_host_memory(std::string_view call, char const* label, std::int64_t bytes);
void release_host_memory(std::int64_t bytes);

/// What to allocate beyond `bytes`, so that a large array lies wholly on huge pages.
std::int64_t huge_page_padding(std::int64_t bytes);

/// Where an array starts within its padded storage. Fresh memory fills several times faster on huge pages, which Linux
/// gives only on request.
void* place_on_huge_pages(void* storage, std::int64_t bytes);

}  // namespace unfray::detail
