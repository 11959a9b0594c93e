#pragma once

#include <functional>

namespace support {

/// Runs `call` on a thread with 64 KB of stack, and passes on what it throws. Sanitizers and unoptimised code need far
/// more for the same work, so there the thread has the usual stack.
void on_small_stack(std::function<void()> const& call);

}  // namespace support
