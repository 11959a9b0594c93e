#pragma once

#include <gtest/gtest.h>
#include <functional>

namespace support {

/// Runs `call` with its first allocation of a View failing, then its second, and so on until it succeeds. Each failure
/// must be an Error about memory, after which `inputs_are_intact` must hold. `reset` comes before each run.
/// Only host allocations can be made to fail, so on a GPU this runs `call` once.
testing::AssertionResult survives_failed_allocations(
    std::function<void()> const& call, std::function<bool()> const& inputs_are_intact = [] { return true; },
    std::function<void()> const& reset = [] {});

}  // namespace support
