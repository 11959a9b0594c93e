#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <unfray/core/hardware.hpp>

// Copies between the host and the memory of `Space`, with no allocation and no global fence.
namespace unfray::detail {

template <class Space>
using Bytes = Kokkos::View<char*, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

template <class To, class From, class Exec>
void copy_bytes(Exec const& exec, void* to, void const* from, std::size_t bytes) {
  if (bytes == 0) return;
  if constexpr (hardware_of<Exec> == Hardware::cpu) {
    exec.fence("unfray::core::copy");
    std::memcpy(to, from, bytes);
  } else {
    Kokkos::deep_copy(exec, Bytes<To>(static_cast<char*>(to), bytes),
                      Bytes<From>(static_cast<char*>(const_cast<void*>(from)), bytes));
    exec.fence("unfray::core::copy");
  }
}

/// Waits for the work queued on `exec`, and for the copy.
template <class Space, class Exec, class T>
void copy_to_host(Exec const& exec, T* to, T const* from, std::int64_t count) {
  copy_bytes<Kokkos::HostSpace, Space>(exec, to, from, count * sizeof(T));
}

/// Waits for the copy, so `from` may die on return.
template <class Space, class Exec, class T>
void copy_from_host(Exec const& exec, T* to, T const* from, std::int64_t count) {
  copy_bytes<Space, Kokkos::HostSpace>(exec, to, from, count * sizeof(T));
}

/// The host memory that through_host needs for so many bytes in all. A CPU's Views are on the host already.
template <class Exec>
constexpr std::int64_t host_copy_bytes(std::int64_t bytes) {
  return hardware_of<Exec> == Hardware::cpu ? 0 : bytes;
}

/// Lets host code read some memory of `Exec` and write some other: work(from, to), with addresses that it can reach.
template <class Exec, class Work>
void through_host(Exec const& exec, std::span<char const> from, std::span<char> to, [[maybe_unused]] char* host_copy,
                  Work const& work) {
  if constexpr (hardware_of<Exec> == Hardware::cpu) {
    exec.fence("unfray::core::copy");
    work(from.data(), to.data());
  } else {
    using Space = typename Exec::memory_space;
    copy_to_host<Space>(exec, host_copy, from.data(), std::ssize(from));
    work(host_copy, host_copy + from.size());
    copy_from_host<Space>(exec, to.data(), host_copy + from.size(), std::ssize(to));
  }
}

/// view(index) of a rank-one View, on the host.
template <class Exec, class View>
typename View::non_const_value_type read_on_host(Exec const& exec, View const& view, std::int64_t index) {
  typename View::non_const_value_type value{};
  copy_to_host<typename View::memory_space>(exec, &value, view.data() + index * view.stride(0), 1);
  return value;
}

}  // namespace unfray::detail
