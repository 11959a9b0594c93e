#pragma once

#include <cstdint>

namespace unfray::detail {

std::int64_t host_memory_bytes();

/// What to allocate beyond `bytes`, so that a large array lies wholly on huge pages.
std::int64_t huge_page_padding(std::int64_t bytes);

/// Where an array starts within its padded storage. Fresh memory fills several times faster on huge pages, which Linux
/// gives only on request.
void* place_on_huge_pages(void* storage, std::int64_t bytes);

}  // namespace unfray::detail
