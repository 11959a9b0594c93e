#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <source_location>
#include <span>
#include <unfray/core/gpus.hpp>

// Runs a GPU's teams on the host, each thread a fiber. Teams, and a team's threads between two barriers, come in a
// shuffled order. These environment variables steer it:
//
//   UNFRAY_SEED           of the shuffles
//   UNFRAY_SKIP_BARRIER   FILE:LINE of a barrier that then does nothing, to see whether a test notices
//   UNFRAY_BARRIER_LOG    a file to which FILE:LINE of each barrier that is reached is appended
namespace support::gpu_on_host {

/// A test may change these between launches.
struct Settings {
  std::size_t shared_bytes = unfray::detail::built_gpu.shared_bytes;
  int widest_team = 1024;
};

inline Settings settings;

class Scheduler;

/// The members of Kokkos's team handle that the library uses.
class Member {
 public:
  Member(Scheduler& scheduler, int team, int rank, int size)
      : scheduler_(scheduler), team_(team), rank_(rank), size_(size) {}

  int league_rank() const { return team_; }
  int team_rank() const { return rank_; }
  int team_size() const { return size_; }

  Member const& team_shmem() const { return *this; }
  void* get_shmem_aligned(std::size_t bytes, std::size_t alignment) const;

  void team_barrier(std::source_location site = std::source_location::current()) const;

  template <class T>
  T team_scan(T value) const {
    meet(std::source_location::current(), &value, [](Arrivals values) {
      T before{};
      for (void* const own : values) before += std::exchange(*static_cast<T*>(own), before);
    });
    return value;
  }

  template <class T>
  void team_broadcast(T& value, int from_rank) const {
    std::pair<T*, int> request(&value, from_rank);
    meet(std::source_location::current(), &request, [](Arrivals requests) {
      auto const of = [](void* erased) { return *static_cast<std::pair<T*, int>*>(erased); };
      for (void* const own : requests) *of(own).first = *of(requests[of(own).second]).first;
    });
  }

  /// Joins from the last rank down, since Kokkos promises no order.
  template <class Reducer>
  void team_reduce(Reducer reducer) const {
    meet(std::source_location::current(), &reducer, [](Arrivals reducers) {
      auto const of = [&](std::size_t rank) -> Reducer& { return *static_cast<Reducer*>(reducers[rank]); };
      auto total = of(reducers.size() - 1).reference();
      for (std::size_t rank = reducers.size() - 1; rank-- > 0;) of(0).join(total, of(rank).reference());
      for (std::size_t rank = 0; rank < reducers.size(); ++rank) of(rank).reference() = total;
    });
  }

  /// What each thread brought to a meeting, by rank.
  using Arrivals = std::span<void* const>;

 private:
  /// Waits for the whole team, for which `exchange` then runs once.
  void meet(std::source_location site, void* brought, void (*exchange)(Arrivals)) const;

  Scheduler& scheduler_;
  int team_;
  int rank_;
  int size_;
};

struct Kernel {
  char const* label;
  int teams;
  int team_size;
  std::size_t scratch_bytes;
  void (*run)(void const* functor, Member const& member);
  void const* functor;
};

/// Aborts where the threads of a team do not all reach the same barrier, or write before their scratch. A write after
/// it crashes.
void launch(Kokkos::DefaultHostExecutionSpace const& exec, Kernel const& kernel);

}  // namespace support::gpu_on_host
