#include <pthread.h>
#include <algorithm>
#include <array>
#include <future>
#include <set>
#include <string>
#include <support/call_log.hpp>
#include <thread>
#include <vector>

namespace support {
namespace {

namespace tools = Kokkos::Tools::Experimental;

struct CallLog {
  std::uint32_t device = 0;
  int open_regions = 0;
  int regions = 0;
  int allocations = 0;
  int fences = 0;
  int global_fences = 0;
  std::set<void const*> live;
  std::int64_t bytes = 0;
  std::int64_t peak = 0;
  std::string faults;
};

CallLog logged;
/// The callbacks that were set before, which go on being called.
tools::EventSet earlier;

void check_label(std::string const& kind, std::string const& label) {
  // Kokkos Kernels labels its own work, and Kokkos its own scratch.
  if (!label.starts_with("unfray::") && !label.starts_with("Kokkos"))
    logged.faults += kind + " labelled '" + label + "'\n";
  if (logged.open_regions == 0) logged.faults += kind + " '" + label + "' outside a region\n";
}

void on_kernel(char const* label, std::uint32_t device, std::uint64_t* id) {
  if (earlier.begin_parallel_for != nullptr) earlier.begin_parallel_for(label, device, id);
  check_label("kernel", label);
  if (device != logged.device) logged.faults += std::string("kernel '") + label + "' on another instance\n";
}

void on_fence(char const* label, std::uint32_t device, std::uint64_t* /*id*/) {
  std::string const text = label;
  if (text.starts_with("Kokkos::Tools::")) return;  // made on behalf of these callbacks
  ++logged.fences;
  if (device == logged.device) return;
  ++logged.global_fences;
  bool const frees = text.find("dealloc") != std::string::npos || text.find("free") != std::string::npos;
  if (!frees) logged.faults += "fence '" + text + "' beyond the instance\n";
}

void on_allocation(Kokkos::Tools::SpaceHandle space, char const* label, void const* data, std::uint64_t bytes) {
  if (earlier.allocate_data != nullptr) earlier.allocate_data(space, label, data, bytes);
  ++logged.allocations;
  check_label("allocation", label);
  if (!std::string(label).starts_with("unfray::")) return;
  logged.live.insert(data);
  logged.bytes += static_cast<std::int64_t>(bytes);
  logged.peak = std::max(logged.peak, logged.bytes);
}

void on_free(Kokkos::Tools::SpaceHandle space, char const* label, void const* data, std::uint64_t bytes) {
  if (earlier.deallocate_data != nullptr) earlier.deallocate_data(space, label, data, bytes);
  if (logged.live.erase(data) != 0) logged.bytes -= static_cast<std::int64_t>(bytes);
}

struct Callbacks {
  Callbacks() {
    tools::EventSet events = earlier = tools::get_callbacks();
    events.begin_parallel_for = events.begin_parallel_reduce = events.begin_parallel_scan = on_kernel;
    events.begin_fence = on_fence;
    events.allocate_data = on_allocation;
    events.deallocate_data = on_free;
    events.push_region = [](char const* /*name*/) { logged.regions += ++logged.open_regions == 1 ? 1 : 0; };
    events.pop_region = [] { --logged.open_regions; };
    tools::set_callbacks(events);
  }
  ~Callbacks() { tools::set_callbacks(earlier); }
};

template <class Space = Exec>
Space new_instance([[maybe_unused]] int threads) {
#ifdef KOKKOS_ENABLE_OPENMP
  // partition_space gives back the default instance unless OpenMP may nest.
  if constexpr (std::is_same_v<Space, Kokkos::OpenMP>) return Space(threads);
#endif
  return Kokkos::Experimental::partition_space(Space{}, std::vector<int>{1}).front();
}

/// Kokkos Tools gives all OpenMP instances one id. But other_instance() has one thread, so on a fresh host thread only
/// a kernel on another instance makes OpenMP start workers, and a worker keeps the name that its starter had.
bool starts_openmp_workers(std::function<void()> const& call) {
  static int calls = 0;
  std::string const name = "call " + std::to_string(++calls);
  auto const watch = [&] {
    pthread_setname_np(pthread_self(), name.c_str());
    call();
    pthread_setname_np(pthread_self(), "afterwards");
    std::array<char, 16> name_of_worker{};
#ifdef KOKKOS_ENABLE_OPENMP
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) pthread_getname_np(pthread_self(), name_of_worker.data(), name_of_worker.size());
#endif
    return name == name_of_worker.data();
  };
  return std::async(std::launch::async, watch).get();
}

CallLog record(CallOnInstance const& call) {
  Exec const& exec = other_instance();
  logged = {};
  logged.device = tools::device_id(exec);
  bool const has_workers = starts_openmp_workers([&] {
    Callbacks const callbacks;
    call(exec);
  });
  if (has_workers && std::is_same_v<Memory, Kokkos::HostSpace>) {
    logged.faults += "a kernel ran on the default instance\n";
  }
  return logged;
}

testing::AssertionResult judge(CallLog const& log) {
  if (log.regions == 0) return testing::AssertionFailure() << "the call opened no region";
  if (!log.faults.empty()) return testing::AssertionFailure() << log.faults;
  return testing::AssertionSuccess();
}

}  // namespace

Exec const& other_instance() {
  static std::vector<Exec> instances = [] {
    Kokkos::push_finalize_hook([] { instances.clear(); });
    return std::vector{new_instance(1)};
  }();
  return instances.front();
}

bool can_tell_instances_apart() {
#if defined(KOKKOS_ENABLE_OPENMP) && !defined(KMP_VERSION_MAJOR)
  if constexpr (std::is_same_v<Exec, Kokkos::OpenMP>) return Exec{}.concurrency() > 1;
#endif
  return tools::device_id(other_instance()) != tools::device_id(Exec{});
}

testing::AssertionResult keeps_call_rules(CallOnInstance const& call) { return judge(record(call)); }

testing::AssertionResult reuses_its_buffers(CallOnInstance const& call) {
  if (auto first = keeps_call_rules(call); !first) return first;
  CallLog const second = record(call);
  if (second.allocations > 0 || second.global_fences > 0) {
    return testing::AssertionFailure() << "the second run made " << second.allocations << " allocations and "
                                       << second.global_fences << " global fences";
  }
  return judge(second);
}

std::int64_t peak_bytes(CallOnInstance const& call) { return record(call).peak; }

int fence_count(CallOnInstance const& call) { return record(call).fences; }

void run_on_two_threads(CallOnInstance const& call) {
  std::vector const instances{new_instance(1), new_instance(std::min(2, Exec{}.concurrency()))};
  std::vector<std::jthread> threads;
  threads.reserve(instances.size());
  for (Exec const& exec : instances) {
    threads.emplace_back([&] {
      for (int run = 0; run < 5; ++run) call(exec);
    });
  }
}

}  // namespace support
