#include <sanitizer/asan_interface.h>
#include <algorithm>
#include <atomic>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <mutex>
#include <numeric>
#include <random>
#include <set>
#include <string>
#include <support/gpu_on_host/fibers.hpp>
#include <support/gpu_on_host/pages.hpp>
#include <vector>

namespace support::gpu_on_host {
namespace {

namespace context = boost::context;

std::string environment(char const* name) {
  char const* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string const seed = environment("UNFRAY_SEED");
std::string const skipped_barrier = environment("UNFRAY_SKIP_BARRIER");
std::string const barrier_log = environment("UNFRAY_BARRIER_LOG");
unsigned const skipped_line = std::strtoul(skipped_barrier.c_str() + skipped_barrier.rfind(':') + 1, nullptr, 10);

std::string name_of(std::source_location const& site) {
  return site.line() == 0 ? "the kernel's end" : site.file_name() + (":" + std::to_string(site.line()));
}

void log_barrier(std::source_location const& site) {
  static std::mutex mutex;
  static std::set<std::pair<char const*, unsigned>> logged;
  std::lock_guard const lock(mutex);
  if (logged.emplace(site.file_name(), site.line()).second) {
    std::ofstream(barrier_log, std::ios::app) << name_of(site) << '\n';
  }
}

}  // namespace

/// A fiber's stack, which outlives the fiber so that the next can have it.
class KeptStack {
 public:
  KeptStack() = default;
  KeptStack(KeptStack const&) = delete;
  KeptStack& operator=(KeptStack const&) = delete;
  ~KeptStack() {
    forget_frames();
    allocator_.deallocate(stack_);
  }

  struct Loan {
    context::stack_context stack;

    context::stack_context allocate() const { return stack; }
    void deallocate(context::stack_context& /*stack*/) const {}
  };

  /// Stacks start at different offsets in a page, or all would fall into the same cache sets.
  Loan lend(int rank) const {
    forget_frames();
    context::stack_context stack = stack_;
    std::size_t const offset = rank % 16 * std::size_t{256};
    stack.sp = static_cast<char*>(stack.sp) - offset;
    stack.size -= offset;
    return {stack};
  }

 private:
  /// A fiber's last frames never return, so AddressSanitizer would go on guarding their place.
  void forget_frames() const { ASAN_UNPOISON_MEMORY_REGION(static_cast<char*>(stack_.sp) - (8 << 10), 8 << 10); }

  context::protected_fixedsize_stack allocator_{512 << 10};
  context::stack_context stack_ = allocator_.allocate();
};

/// Runs one team at a time on its host thread.
class Scheduler {
 public:
  void run(Kernel const& kernel, int team, std::minstd_rand::result_type team_seed) {
    std::minstd_rand random(team_seed);
    kernel_ = &kernel;
    // Both are far from any count or index, and 0xff bytes are NaN.
    poison_ = random() % 2 == 0 ? '\xff' : '\x7f';
    scratch_ = nullptr;
    start_threads(team);
    do {
      std::shuffle(order_.begin(), order_.end(), random);
      for (int const rank : order_) threads_[rank].fiber = std::move(threads_[rank].fiber).resume();
      require_one_barrier();
      if (exchange_ != nullptr) std::exchange(exchange_, nullptr)(brought_);
    } while (threads_[0].fiber);
    if (scratch_ != nullptr && std::count(scratch_ - margin, scratch_, poison_) != margin) {
      stop("a thread wrote before its team's scratch");
    }
  }

  void wait(int rank, std::source_location site, void* brought, void (*exchange)(Member::Arrivals)) {
    Thread& thread = threads_[rank];
    thread.site = site;
    brought_[rank] = brought;
    exchange_ = exchange;
    thread.scheduler = std::move(thread.scheduler).resume();
  }

  /// It ends where the guard page begins.
  void* scratch(std::size_t bytes, std::size_t alignment) {
    if (scratch_ != nullptr) return scratch_;
    if (bytes + alignment > kernel_->scratch_bytes || kernel_->scratch_bytes > max_scratch_bytes) {
      stop("a team takes more scratch than its launch asked for, or than a GPU gives");
    }
    scratch_ = pages_.end() - bytes;
    std::memset(scratch_ - margin, poison_, bytes + margin);
    return scratch_;
  }

 private:
  static constexpr std::size_t max_scratch_bytes = 48 << 10;
  static constexpr int margin = 1024;

  struct Thread {
    context::fiber fiber;
    context::fiber scheduler;
    std::source_location site;
    std::unique_ptr<KeptStack> stack = std::make_unique<KeptStack>();
  };

  void start_threads(int team) {
    int const size = kernel_->team_size;
    if (std::ssize(threads_) < size) threads_.resize(size);
    brought_.resize(size);
    order_.resize(size);
    std::iota(order_.begin(), order_.end(), 0);
    for (int rank = 0; rank < size; ++rank) {
      auto const body = [this, team, rank, size](context::fiber&& scheduler) {
        Thread& thread = threads_[rank];
        thread.scheduler = std::move(scheduler);
        kernel_->run(kernel_->functor, Member(*this, team, rank, size));
        thread.site = {};
        return std::move(thread.scheduler);
      };
      threads_[rank].fiber = context::fiber(std::allocator_arg, threads_[rank].stack->lend(rank), body);
    }
  }

  void require_one_barrier() const {
    std::source_location const& first = threads_[0].site;
    for (int rank = 1; rank < kernel_->team_size; ++rank) {
      std::source_location const& site = threads_[rank].site;
      if (site.line() == first.line() && (site.file_name() == first.file_name() || name_of(site) == name_of(first))) {
        continue;
      }
      stop("only some threads reach a barrier: thread 0 is at " + name_of(first) + ", and thread " +
           std::to_string(rank) + " at " + name_of(site));
    }
  }

  [[noreturn]] void stop(std::string const& fault) const {
    std::fprintf(stderr, "%s: %s\n", kernel_->label, fault.c_str());
    std::abort();
  }

  Kernel const* kernel_ = nullptr;
  std::vector<Thread> threads_;
  std::vector<int> order_;
  std::vector<void*> brought_;
  void (*exchange_)(Member::Arrivals) = nullptr;
  GuardedPages pages_{max_scratch_bytes + margin};
  char* scratch_ = nullptr;
  char poison_ = 0;
};

void* Member::get_shmem_aligned(std::size_t bytes, std::size_t alignment) const {
  return scheduler_.scratch(bytes, alignment);
}

void Member::team_barrier(std::source_location site) const {
  if (site.line() == skipped_line && name_of(site).ends_with(skipped_barrier)) return;
  if (rank_ == 0 && !barrier_log.empty()) log_barrier(site);
  meet(site, nullptr, nullptr);
}

void Member::meet(std::source_location site, void* brought, void (*exchange)(Arrivals)) const {
  scheduler_.wait(rank_, site, brought, exchange);
}

void launch(Kokkos::DefaultHostExecutionSpace const& exec, Kernel const& kernel) {
  static std::atomic<std::uint64_t> launches = std::hash<std::string>{}(seed);
  std::mt19937_64 random(launches++);
  std::vector<std::pair<int, std::minstd_rand::result_type>> teams(kernel.teams);
  for (int team = 0; team < kernel.teams; ++team) teams[team] = {team, random()};
  std::shuffle(teams.begin(), teams.end(), random);
  using Policy = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>>;
  Kokkos::parallel_for(kernel.label, Policy(exec, 0, kernel.teams), [&](std::int64_t turn) {
    thread_local Scheduler scheduler;
    scheduler.run(kernel, teams[turn].first, teams[turn].second);
  });
}

}  // namespace support::gpu_on_host
