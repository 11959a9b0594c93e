// Runs Kokkos's own sizing of CUDA teams without a GPU. Each line of input describes a GPU and a kernel, in the order
// in which main reads them, and each line of output gives the team's size and the resident teams.
#include <driver_types.h>
#include <algorithm>
#include <cstddef>
#include <iostream>
#include <stdexcept>

// What that header takes from the rest of Kokkos's CUDA back end.
namespace Kokkos::Impl {
struct CudaInternal {
  cudaDeviceProp m_deviceProp;
};
template <class Functor>
struct FunctorTeamShmemSize;
[[noreturn]] inline void throw_runtime_exception(char const* text) { throw std::runtime_error(text); }
}  // namespace Kokkos::Impl

#include <Kokkos_Macros.hpp>
#define KOKKOS_CUDA_ERROR_HPP
#define KOKKOS_ENABLE_CUDA
#include <Cuda/Kokkos_Cuda_BlockSize_Deduction.hpp>

struct Bounds {
  static inline unsigned maxTperB = 0;
  static inline unsigned minBperSM = 0;
};

int main() {
  cudaDeviceProp gpu{};
  gpu.warpSize = 32;
  gpu.maxThreadsPerBlock = 1024;
  gpu.regsPerBlock = gpu.regsPerMultiprocessor = 64 << 10;
  cudaFuncAttributes kernel{};
  kernel.maxThreadsPerBlock = 1024;
  std::size_t team_bytes = 0;
  std::size_t thread_bytes = 0;
  while (std::cin >> gpu.major >> gpu.sharedMemPerMultiprocessor >> gpu.reservedSharedMemPerBlock >>
         gpu.maxThreadsPerMultiProcessor >> gpu.maxBlocksPerMultiProcessor >> kernel.numRegs >>
         kernel.sharedSizeBytes >> team_bytes >> thread_bytes >> Bounds::maxTperB >> Bounds::minBperSM) {
    gpu.sharedMemPerBlockOptin = gpu.sharedMemPerMultiprocessor - gpu.reservedSharedMemPerBlock;
    auto const dynamic_bytes = [&](int threads) { return team_bytes + thread_bytes * (threads + 2); };
    int const threads = Kokkos::Impl::cuda_deduce_block_size(true, gpu, kernel, dynamic_bytes, Bounds{});
    // Kokkos leaves out the driver's share of each team, which limits residency all the same.
    std::size_t const bytes = dynamic_bytes(threads) + gpu.reservedSharedMemPerBlock;
    int const teams = threads == 0 ? 0
                                   : std::min(Kokkos::Impl::cuda_max_active_blocks_per_sm(gpu, kernel, threads, bytes),
                                              gpu.maxThreadsPerMultiProcessor / threads);
    std::cout << threads << ' ' << teams << '\n';
  }
}
