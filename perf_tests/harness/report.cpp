#include <cstdio>
#include <fstream>
#include <harness/report.hpp>
#include <sstream>
#include <unfray/version.hpp>

namespace perf {

extern char const* const commit;
extern char const* const compiler;

void record(benchmark::State& state, Case const& job, Timings const& timings) {
  auto const ratio = [&](std::string const& name, double seconds, double target) {
    state.counters["vs " + name] = seconds / timings.ours;
    if (target > 0) state.counters["target " + name] = target;
  };
  state.SetIterationTime(timings.ours / job.calls);
  state.counters["items"] = static_cast<double>(job.items) / job.calls;
  state.counters["items_per_second"] = static_cast<double>(job.items) / timings.ours;
  state.counters["bytes_per_second"] = static_cast<double>(job.bytes) / timings.ours;
  ratio(job.limit == Limit::copy ? "copy" : "fill", timings.limit, job.limit_target);
  if (!on_host && job.h100_rate_target > 0)
    ratio("H100 goal", static_cast<double>(job.items) / job.h100_rate_target, 1);
  for (std::size_t peer = 0; peer < job.peers.size(); ++peer) {
    ratio(job.peers[peer].name, timings.peers[peer], job.peers[peer].target);
  }
}

void record_context(Settings const& settings) {
  std::ostringstream kokkos;
  Kokkos::print_configuration(kokkos);
  benchmark::AddCustomContext("kokkos", kokkos.str());
  benchmark::AddCustomContext("back_end", Exec::name());
  benchmark::AddCustomContext("concurrency", std::to_string(Exec{}.concurrency()));
  benchmark::AddCustomContext("unfray", unfray::version());
  benchmark::AddCustomContext("commit", commit);
  benchmark::AddCustomContext("compiler", compiler);
  benchmark::AddCustomContext("seed", std::to_string(settings.seed));
  benchmark::AddCustomContext("scale", std::to_string(settings.scale));

  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    if (line.starts_with("model name"))
      return benchmark::AddCustomContext("processor", line.substr(line.find(':') + 2));
  }
}

void save_inputs(Case const& job, std::filesystem::path const& folder) {
  auto const create = [&](std::string const& name) {
    std::ofstream file;
    file.exceptions(std::ios::failbit | std::ios::badbit);
    file.open(folder / name, std::ios::binary);
    return file;
  };
  if (job.python_job.empty()) return;
  create("job.txt") << job.python_job << '\n' << job.python_argument << '\n' << std::flush;
  for (SharedInput const& input : job.python_inputs) {
    std::string header = "{'descr': '=" + input.dtype + "', 'fortran_order': False, 'shape': (";
    for (std::int64_t const extent : input.shape) header += std::to_string(extent) + ",";
    header += ")}\n";
    std::ofstream file = create(input.name + ".npy");
    file << "\x93NUMPY\x01" << '\0' << static_cast<char>(header.size() % 256) << static_cast<char>(header.size() / 256)
         << header;
    std::vector<char> const bytes = input.bytes();
    file.write(bytes.data(), std::ssize(bytes)).flush();
  }
}

bool LineReporter::ReportContext(Context const& /*context*/) {
  std::printf(
      "unfray %s on %s, concurrency %d. Each ratio is the other's time over unfray's; ! marks a missed target.\n",
      unfray::version(), Exec::name(), Exec{}.concurrency());
  return true;
}

void LineReporter::ReportRuns(std::vector<Run> const& runs) {
  if (runs.front().run_type == Run::RT_Iteration) ++done_;
  for (Run const& run : runs) {
    if (run.counters.empty()) continue;  // a failed case has said so itself
    std::printf("[%zu/%zu] %-52s %11.2f us %9.1f M/s", done_, cases_,
                (run.run_name.function_name + " " + run.aggregate_name).c_str(), run.GetAdjustedRealTime(),
                run.counters.at("items_per_second").value / 1e6);
    for (auto const& [name, ratio] : run.counters) {
      if (!name.starts_with("vs ")) continue;
      std::printf("  %s %.2f", name.c_str() + 3, ratio.value);
      auto const target = run.counters.find("target " + name.substr(3));
      if (target != run.counters.end() && ratio.value < target->second.value)
        std::printf("!(%g)", target->second.value);
    }
    std::printf("\n");
  }
  std::fflush(stdout);
}

}  // namespace perf
