#pragma once

#include <harness/case.hpp>
#include <vector>

namespace perf {

/// Seconds for the fastest run of each contender, since noise only ever adds time.
struct Timings {
  double ours = 0;
  double limit = 0;
  std::vector<double> peers;
};

/// Times unfray, the memory limit and each peer in turns, so that a noisy spell hits them alike. Each gets about
/// `seconds`. Throws if unfray's result is wrong, at the start or at the end.
Timings measure(Case const& job, double seconds);

}  // namespace perf
