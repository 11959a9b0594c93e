#include "call.hpp"
#include <pthread.h>
#include <cstdio>
#include <exception>
#include <limits>
#include <mutex>
#include <unfray/config.hpp>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace unfray::c {
namespace {

// All calls share the default instance, and each can use the whole machine, so they take turns.
std::mutex turn;
bool started_kokkos = false;
// It has a fixed size, so that reporting a lack of memory needs none.
thread_local char last_error[2048] = "";

/// A child has none of its parent's threads, and would wait for them for ever. OpenMP starts them again when needed.
void before_fork() {
  turn.lock();
#ifdef _OPENMP
  omp_pause_resource_all(omp_pause_soft);
#endif
}

void after_fork() { turn.unlock(); }

// From the start, since another library may use OpenMP and fork before the first call here.
[[maybe_unused]] int const registered = pthread_atfork(before_fork, after_fork, after_fork);

void start_kokkos(char const* call) {
  if (Kokkos::is_finalized()) fail(call, {"Kokkos has been finalized, and cannot start again"});
  if (Kokkos::is_initialized()) return;
  Kokkos::initialize(Kokkos::InitializationSettings().set_disable_warnings(true));
  started_kokkos = true;
}

template <class Body>
int in_turn(char const* call, Body const& body) noexcept {
  try {
    std::lock_guard const lock(turn);
    body();
    return UNFRAY_OK;
  } catch (Error const& error) {
    std::snprintf(last_error, sizeof(last_error), "%s", error.what());
  } catch (std::exception const& error) {
    std::snprintf(last_error, sizeof(last_error), "%s: %s", call, error.what());
  } catch (...) {
    std::snprintf(last_error, sizeof(last_error), "%s: an exception of unknown type", call);
  }
  return UNFRAY_ERROR;
}

}  // namespace

int run_call(char const* call, void (*run)(void const*, Exec const&), void const* body) noexcept {
  return in_turn(call, [&] {
    start_kokkos(call);
    Exec const exec;
    run(body, exec);
    exec.fence("unfray::c");
  });
}

void require_array(char const* call, char const* name, void const* data, std::int64_t count, std::int64_t item_bytes,
                   std::int64_t alignment) {
  if (count < 0 || count > std::numeric_limits<std::int64_t>::max() / item_bytes) {
    fail(call, {name, " must have a size that memory can hold, but has ", count, " entries"});
  }
  if (count == 0) return;
  if (data == nullptr) fail(call, {name, " must not be NULL"});
  if (reinterpret_cast<std::uintptr_t>(data) % alignment != 0) {
    fail(call, {name, " must be aligned to ", alignment, " bytes"});
  }
}

}  // namespace unfray::c

char const* unfray_last_error() { return unfray::c::last_error; }

char const* unfray_version() { return UNFRAY_VERSION_STRING; }

char const* unfray_execution_space() { return unfray::c::Exec::name(); }

int unfray_initialize(int* threads) {
  return unfray::c::guarded("unfray_initialize", [&](unfray::c::Exec const& exec) {
    if (threads != nullptr) *threads = exec.concurrency();
  });
}

int unfray_finalize() {
  return unfray::c::in_turn("unfray_finalize", [] {
    if (unfray::c::started_kokkos && !Kokkos::is_finalized()) Kokkos::finalize();
  });
}
