#include <unfray/mpi.hpp>

// Compiled for CUDA and HIP, and never run: one use of every kernel that the other families lack.
void instantiate_mpi(unfray::mpi::Comm const& comm, unfray::RankedTuples<float> const& top) {
  using namespace unfray::detail;
  using Buffers = sorting::SortBuffers<std::uint64_t, true>;
  Kokkos::DefaultExecutionSpace const exec;
  collective::merge_runs<double, int>(exec, Buffers{}, false, {0, 1, 2});
  for_each_index("digits", exec, 1, collective::FindDigits<collective::HomeCodes<Buffers>>{});
  for_each_index("split", exec, 1, collective::SplitByRank<int>{});
  unfray::mpi::all_reduce(exec, comm, top, unfray::mpi::least);
}
