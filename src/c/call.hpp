#pragma once

#include <unfray/unfray.h>
#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/error.hpp>

// What every call of the C interface goes through.
namespace unfray::c {

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;
using detail::fail;

int run_call(char const* call, void (*run)(void const*, Exec const&), void const* body) noexcept;

/// Runs body(exec) once Kokkos has started and no other thread is in a call, and waits for its kernels. An exception
/// becomes a code.
template <class Body>
int guarded(char const* call, Body const& body) noexcept {
  return run_call(call, [](void const* erased, Exec const& exec) { (*static_cast<Body const*>(erased))(exec); }, &body);
}

/// Kokkos aborts where a View is freed after its end, so a handle that outlives Kokkos is left alone.
template <class Handle>
void destroy(Handle* handle) noexcept {
  if (handle == nullptr || Kokkos::is_finalized()) return;
  guarded("unfray_destroy", [&](Exec const& /*exec*/) { delete handle; });
}

template <class T>
T& required(char const* call, char const* name, T* pointer) {
  if (pointer == nullptr) fail(call, {name, " must not be NULL"});
  return *pointer;
}

void require_array(char const* call, char const* name, void const* data, std::int64_t count, std::int64_t item_bytes,
                   std::int64_t alignment);

/// The caller's array as a View.
template <class T>
Kokkos::View<T*, Memory> borrow(char const* call, char const* name, void const* data, std::int64_t count) {
  require_array(call, name, data, count, sizeof(T), alignof(T));
  return Kokkos::View<T*, Memory>(static_cast<T*>(const_cast<void*>(data)), static_cast<std::size_t>(count));
}

}  // namespace unfray::c
