#include <benchmark/benchmark.h>
#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdio>
#include <harness/case.hpp>
#include <harness/measure.hpp>
#include <harness/report.hpp>
#include <regex>
#include <stdexcept>
#include <string_view>

namespace {

struct Options {
  perf::Settings settings;
  double seconds = 0;
  bool with_peers = true;
  std::string input_folder;
};

void print_help() {
  std::puts(
      "unfray-perf [options]\n"
      "  --quick            fewer and smaller cases\n"
      "  --no_peers         unfray alone, to compare two of its builds\n"
      "  --seed=N           of the random inputs (1)\n"
      "  --scale=X          multiplies the size of large inputs (chosen from the device's memory)\n"
      "  --seconds=X        spent on each contender in a case (0.25, or 0.02 under --quick)\n"
      "  --save_inputs=DIR  writes a case's inputs there, for the Python peers\n"
      "  --mpi              the cases across ranks instead, in a build with MPI; start it with mpiexec or srun\n"
      "and those of Kokkos and of Google Benchmark:");
  benchmark::PrintDefaultHelp();
}

std::size_t device_memory_bytes() {
  if constexpr (perf::on_host) return unfray::detail::host_memory_bytes();
#if defined(KOKKOS_ENABLE_CUDA)
  return perf::Exec{}.cuda_device_prop().totalGlobalMem;
#elif defined(KOKKOS_ENABLE_HIP)
  return perf::Exec{}.hip_device_prop().totalGlobalMem;
#else
  return 0;
#endif
}

/// The largest case needs about 4 GiB at scale 1. More threads need larger inputs to leave the cache.
double scale_for_device() {
  auto const quarter_gibs = static_cast<unsigned>(device_memory_bytes() >> 28);
  double const fits = std::bit_floor(std::max(quarter_gibs, 1U)) / 16.0;
  double const needed = std::bit_floor(static_cast<unsigned>(std::clamp(perf::Exec{}.concurrency() / 8, 1, 16)));
  return std::min(fits, needed);
}

template <class Number>
Number positive_number(std::string_view argument) {
  std::string_view const text = argument.substr(argument.find('=') + 1);
  Number number{};
  auto const [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  bool const in_range = std::is_integral_v<Number> || (number > 0 && number < 1e6);
  if (error == std::errc{} && end == text.data() + text.size() && in_range) return number;
  throw std::invalid_argument(std::string(argument) + " needs a positive number");
}

Options parse(std::vector<std::string_view> const& arguments) {
  Options options;
  options.settings.quick = std::ranges::count(arguments, "--quick") > 0;
  options.settings.scale = scale_for_device() / (options.settings.quick ? 8 : 1);
  options.seconds = options.settings.quick ? 0.02 : 0.25;
  for (std::string_view const argument : arguments) {
    if (argument.starts_with("--seed=")) {
      options.settings.seed = positive_number<std::uint64_t>(argument);
    } else if (argument.starts_with("--scale=")) {
      options.settings.scale = positive_number<double>(argument);
    } else if (argument.starts_with("--seconds=")) {
      options.seconds = positive_number<double>(argument);
    } else if (argument.starts_with("--save_inputs=")) {
      options.input_folder = argument.substr(argument.find('=') + 1);
    } else if (argument == "--no_peers") {
      options.with_peers = false;
    } else if (argument == "--mpi") {
      if (perf::lockstep.start == nullptr) throw std::invalid_argument("--mpi needs a build with UNFRAY_ENABLE_MPI");
    } else if (argument != "--quick") {
      throw std::invalid_argument("unknown option " + std::string(argument) + "; see --help");
    }
  }
  return options;
}

/// Returns whether the case ran and was right.
bool run_case(benchmark::State& state, perf::Entry const& entry, Options const& options) {
  try {
    perf::Case job = entry.make(options.settings);
    if (!options.with_peers) job.peers.clear();
    if (!options.input_folder.empty()) perf::save_inputs(job, options.input_folder);
    while (state.KeepRunning()) perf::record(state, job, perf::measure(job, options.seconds));
    return true;
  } catch (std::exception const& error) {
    std::fprintf(stderr, "%s FAILED: %s\n", entry.name.c_str(), error.what());
    state.SkipWithError(error.what());
    return false;
  }
}

int run_cases(Options const& options) {
  // Google Benchmark would match its filter against a decorated name, and cannot tell how many cases it chose.
  std::string const filter = benchmark::GetBenchmarkFilter();
  bool const excludes = filter.starts_with('-');
  std::regex const pattern(filter.substr(excludes ? 1 : 0));
  std::size_t chosen = 0;
  bool all_right = true;
  for (perf::Entry const& entry : perf::registered_cases()) {
    if (options.settings.quick && entry.tier != perf::Tier::quick) continue;
    if (std::regex_search(entry.name, pattern) == excludes) continue;
    ++chosen;
    auto const run = [&](benchmark::State& state) { all_right &= run_case(state, entry, options); };
    benchmark::RegisterBenchmark(entry.name.c_str(), run)
        ->Iterations(1)
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
  }
  if (chosen == 0) throw std::invalid_argument("no case matches " + filter);
  perf::record_context(options.settings);
  perf::LineReporter reporter(chosen);
  benchmark::RunSpecifiedBenchmarks(&reporter, "all");
  benchmark::Shutdown();
  return all_right ? 0 : 1;
}

/// Under --mpi only rank 0 reports, so the others lose their output and the options that name a file for it.
void start_ranks(int& argc, char** argv) {
  if (perf::lockstep.start == nullptr || std::count(argv, argv + argc, std::string_view("--mpi")) == 0) return;
  if (perf::lockstep.start() == 0 || std::freopen("/dev/null", "w", stdout) == nullptr) return;
  auto const names_output = [](std::string_view argument) { return argument.starts_with("--benchmark_out"); };
  argc = static_cast<int>(std::remove_if(argv, argv + argc, names_output) - argv);
  argv[argc] = nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  start_ranks(argc, argv);
  benchmark::Initialize(&argc, argv, print_help);
  Kokkos::ScopeGuard const kokkos(argc, argv);
  try {
    return run_cases(parse({argv + 1, argv + argc}));
  } catch (std::exception const& error) {
    std::fprintf(stderr, "unfray-perf: %s\n", error.what());
    return 2;
  }
}
