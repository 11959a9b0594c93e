#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <new>
#include <unfray/core/team/team.hpp>

// How for_each_tile runs on a CPU: each tile on one thread.
namespace unfray::detail {

template <class Exec, class... Traits>
using IndexPolicy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>, Traits...>;

/// Whether a tiny job may skip the launch. Under a profiler it may not, so that every kernel is seen.
template <class Exec>
bool may_run_on_caller(Exec const& exec) {
  if (Kokkos::Tools::profileLibraryLoaded()) return false;
  exec.fence("unfray");  // a longer name would be allocated
  return true;
}

/// The scratch of one tile. It is on the heap, so that a thread needs little stack, and each thread reuses its own.
class SoloScratch {
 public:
  static constexpr int alignment = 128;

  SoloScratch();
  SoloScratch(SoloScratch const&) = delete;
  SoloScratch& operator=(SoloScratch const&) = delete;
  ~SoloScratch();

  /// It lies at the end of the block, where a sanitizer sees an overrun.
  template <class Scratch>
  Scratch& make() const {
    static_assert(alignof(Scratch) <= alignment);
    constexpr std::size_t bytes = (sizeof(Scratch) + alignment - 1) / alignment * alignment;
    return *new (__builtin_assume_aligned(end_ - bytes, alignment)) Scratch;
  }

 private:
  char* end_;
};

/// The promise of __restrict tells the compiler that no View lies in scratch.
template <class Functor>
[[gnu::noinline]] void run_in_scratch(Functor const& functor, std::int64_t tile,
                                      typename Functor::Scratch& __restrict scratch) {
  functor(SoloTeam(tile), scratch);
}

template <class Functor>
[[gnu::noinline]] void run_solo_tile(void const* erased, std::int64_t tile) {
  Functor const& functor = *static_cast<Functor const*>(erased);
  if constexpr (HasScratch<Functor>) {
    SoloScratch const scratch;
    run_in_scratch(functor, tile, scratch.make<typename Functor::Scratch>());
  } else {
    functor(SoloTeam(tile));
  }
}

/// Hides the functor's type, so that all kernels on a CPU share one compiled launch. It costs one call a tile.
struct RunSoloTiles {
  void (*run)(void const*, std::int64_t);
  void const* functor;

  void operator()(std::int64_t tile) const { run(functor, tile); }
};

template <class Exec>
[[gnu::noinline]] void launch_solo_tiles(char const* label, Exec const& exec, std::int64_t tiles, RunSoloTiles tile) {
  if (tiles == 1 && may_run_on_caller(exec)) return tile(0);
  using Policy = IndexPolicy<Exec, Kokkos::Schedule<Kokkos::Dynamic>>;
  Kokkos::parallel_for(label, Policy(exec, 0, tiles, Kokkos::ChunkSize(1)), tile);
}

extern template void launch_solo_tiles(char const*, Kokkos::DefaultHostExecutionSpace const&, std::int64_t,
                                       RunSoloTiles);

}  // namespace unfray::detail
