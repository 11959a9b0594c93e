#include <sanitizer/asan_interface.h>
#include <Kokkos_Core.hpp>
#include <cstdlib>
#include <map>
#include <mutex>
#include <new>
#include <string_view>
#include <support/gpu_on_host/device_memory.hpp>
#include <support/gpu_on_host/pages.hpp>

namespace support::gpu_on_host {
namespace {

constexpr std::size_t header_bytes = sizeof(Kokkos::Impl::SharedAllocationHeader);

std::mutex views_mutex;
/// The size of each View's data, by its address.
std::map<char*, std::size_t> views;
int open_operations = 0;

char* data_after(void const* header) { return static_cast<char*>(const_cast<void*>(header)) + header_bytes; }

void count_operation(int change) {
  std::lock_guard const lock(views_mutex);
  bool const was_open = open_operations > 0;
  open_operations += change;
  if (was_open == (open_operations > 0)) return;
  for (auto const& [data, bytes] : views) set_access(data, bytes, !was_open);
}

void on_allocation(Kokkos::Tools::SpaceHandle /*space*/, char const* label, void const* header, std::uint64_t bytes) {
  if (std::string_view(label).starts_with("Kokkos")) return;  // its own scratch
  std::lock_guard const lock(views_mutex);
  views[data_after(header)] = bytes;
  set_access(data_after(header), bytes, open_operations > 0);
}

void on_free(Kokkos::Tools::SpaceHandle /*space*/, char const* /*label*/, void const* header, std::uint64_t /*bytes*/) {
  std::lock_guard const lock(views_mutex);
  if (auto const view = views.extract(data_after(header))) set_access(view.key(), view.mapped(), true);
}

}  // namespace

void protect_views() {
  Kokkos::Tools::Experimental::EventSet events{};
  events.begin_parallel_for = events.begin_parallel_reduce =
      events.begin_parallel_scan = [](auto... /*kernel*/) { count_operation(1); };
  events.end_parallel_for = events.end_parallel_reduce =
      events.end_parallel_scan = [](auto /*kernel*/) { count_operation(-1); };
  events.begin_deep_copy = [](auto... /*copy*/) { count_operation(1); };
  events.end_deep_copy = [] { count_operation(-1); };
  events.allocate_data = on_allocation;
  events.deallocate_data = on_free;
  Kokkos::Tools::Experimental::set_callbacks(events);
}

OpenViews::OpenViews() { count_operation(1); }

OpenViews::~OpenViews() { count_operation(-1); }

void* allocate_view_memory(std::size_t bytes) noexcept {
  std::size_t const size = page_bytes() + whole_pages(bytes);
  auto* const pages = static_cast<char*>(std::aligned_alloc(page_bytes(), size));
  if (pages == nullptr) return nullptr;
  char* const header = pages + page_bytes() - header_bytes;
  ASAN_POISON_MEMORY_REGION(header + bytes, pages + size - (header + bytes));
  return header;
}

}  // namespace support::gpu_on_host

// Kokkos::HostSpace gives its memory back through this operator.
void operator delete(void* header, std::align_val_t /*alignment*/, std::nothrow_t const& /*tag*/) noexcept {
  using namespace support::gpu_on_host;
  if (header != nullptr) std::free(data_after(header) - page_bytes());
}
