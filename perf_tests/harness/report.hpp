#pragma once

#include <benchmark/benchmark.h>
#include <cstddef>
#include <filesystem>
#include <harness/case.hpp>
#include <harness/measure.hpp>
#include <vector>

namespace perf {

/// Puts a case's rate, its share of the limit, its ratios and their targets into the row's counters.
void record(benchmark::State& state, Case const& job, Timings const& timings);

/// Adds the Kokkos configuration, the compiler, the commit and the settings to the JSON output's context.
void record_context(Settings const& settings);

/// Writes a case's inputs as NAME.npy, and its job and argument as job.txt, for the Python peers.
void save_inputs(Case const& job, std::filesystem::path const& folder);

/// One short line for each case, with the progress so far.
class LineReporter : public benchmark::BenchmarkReporter {
 public:
  explicit LineReporter(std::size_t cases) : cases_(cases) {}

  bool ReportContext(Context const& context) override;
  void ReportRuns(std::vector<Run> const& runs) override;

 private:
  std::size_t cases_;
  std::size_t done_ = 0;
};

}  // namespace perf
