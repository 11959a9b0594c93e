#pragma once

#include <cstddef>
#include <cstdint>

namespace unfray::detail {

std::int64_t host_memory_bytes();

/// Fresh memory fills several times faster on huge pages, which Linux gives only on request.
void prefer_huge_pages(void* data, std::size_t bytes);

}  // namespace unfray::detail
