#pragma once

#include <gtest/gtest.h>
#include <cstdint>
#include <functional>
#include <support/views.hpp>

// The rules of every call, as Kokkos Tools sees them. Make the inputs first: `call` holds only the library's call.
namespace support {

using CallOnInstance = std::function<void(Exec const&)>;

/// An instance other than the default one, where the back end has such.
Exec const& other_instance();

/// Whether a kernel on the wrong instance is noticed. It is not on Serial, on one OpenMP thread, or with LLVM's OpenMP,
/// whose workers pass from one host thread to the next.
bool can_tell_instances_apart();

/// Kernels and allocations are labelled "unfray::...", and lie within a region and on the instance given. Only the
/// freeing of a View fences globally.
testing::AssertionResult keeps_call_rules(CallOnInstance const& call);

/// The same, and a second run allocates nothing and never fences globally. Build the plan on other_instance().
testing::AssertionResult reuses_its_buffers(CallOnInstance const& call);

/// The most bytes that Views made by `call` held at one time.
std::int64_t peak_bytes(CallOnInstance const& call);

/// How often `call` fences anything.
int fence_count(CallOnInstance const& call);

/// Runs `call` again and again on two host threads at once, each with an instance of its own.
void run_on_two_threads(CallOnInstance const& call);

}  // namespace support
