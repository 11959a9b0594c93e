#include <algorithm>
#include <chrono>
#include <cstring>
#include <harness/measure.hpp>
#include <numeric>
#include <stdexcept>

namespace perf {
namespace {

/// Copies `from`, or fills if that is empty, in the system's fastest way: the GPU runtime's, or the C library's on one
/// long stretch for each thread.
void move_bytes(Array<char> const& to, Array<char> const& from) {
  if constexpr (on_host) {
    std::size_t const parts = Exec{}.concurrency();
    auto const move_part = [&](std::size_t part) {
      std::size_t const first = to.size() * part / parts;
      std::size_t const bytes = to.size() * (part + 1) / parts - first;
      if (from.size() > 0) std::memcpy(to.data() + first, from.data() + first, bytes);
      if (from.size() == 0) std::memset(to.data() + first, 1, bytes);
    };
    Kokkos::parallel_for("perf::limit", Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(0, parts), move_part);
  } else if (from.size() > 0) {
    Kokkos::deep_copy(Exec{}, to, from);
  } else {
    Kokkos::deep_copy(Exec{}, to, char{0});  // only a zero reaches the runtime's memset
  }
}

Action limit_loop(Case const& job) {
  bool const copies = job.limit == Limit::copy;
  std::int64_t const bytes = 8 * std::max<std::int64_t>(1, job.bytes / (copies ? 16 : 8));
  auto const from = make_array<char>(copies ? bytes : 0);
  auto const to = make_array<char>(bytes);
  if (copies) move_bytes(from, {});
  move_bytes(to, {});
  return [from, to] { move_bytes(to, from); };
}

struct Contender {
  Action prepare;
  Action run;
  std::vector<double> samples = {};

  void sample() {
    prepare();
    Kokkos::fence();
    lockstep.meet();
    auto const start = std::chrono::steady_clock::now();
    run();
    Exec{}.fence();
    std::chrono::duration<double> const time = std::chrono::steady_clock::now() - start;
    samples.push_back(lockstep.slowest(time.count()));
  }

  double spent() const { return std::accumulate(samples.begin(), samples.end(), 0.0); }

  double fastest() const { return *std::min_element(samples.begin(), samples.end()); }
};

void require_right(Case const& job) {
  if (!job.is_right()) throw std::runtime_error("wrong result");
}

}  // namespace

Timings measure(Case const& job, double seconds) {
  constexpr int fewest_rounds = 2;
  constexpr int most_rounds = 70;
  constexpr double slowest_repeated_run = 0.5;
  std::vector<Contender> contenders{{job.prepare, job.run}, {[] {}, limit_loop(job)}};
  for (Peer const& peer : job.peers) contenders.push_back({peer.prepare ? peer.prepare : job.prepare, peer.run});

  contenders.front().sample();
  require_right(job);

  for (int round = 0; round < most_rounds; ++round) {
    for (Contender& contender : contenders) {
      // Several runs in a row, since a virtual machine is slow to give back memory that has been free for a while.
      for (int repeat = 0; repeat < 3; ++repeat) {
        bool const is_owed = round == 0 && (contender.samples.size() < 2 || contender.fastest() < slowest_repeated_run);
        if (is_owed || contender.spent() < (round < fewest_rounds ? 4 * seconds : seconds)) contender.sample();
      }
    }
  }
  contenders.front().sample();
  require_right(job);

  Timings timings{contenders[0].fastest(), contenders[1].fastest(), {}};
  for (std::size_t peer = 2; peer < contenders.size(); ++peer) timings.peers.push_back(contenders[peer].fastest());
  return timings;
}

}  // namespace perf
