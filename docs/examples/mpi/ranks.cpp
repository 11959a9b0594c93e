// Sorting, migration, tuples and a network across the ranks of an MPI job.
#include <mpi.h>
#include <Kokkos_Core.hpp>
#include <unfray/mpi.hpp>
#include <unfray/unfray.hpp>
#include "../arrays.hpp"

using examples::download;
using examples::Exec;
using examples::upload;
namespace mpi = unfray::mpi;

bool sorts(Exec const& exec, mpi::Comm const& comm) {
  auto const energy = upload<float>({5, 5, 5});
  auto const ids = upload<int>({3 * comm.rank(), 3 * comm.rank() + 1, 3 * comm.rank() + 2});
  mpi::sort_by_key(exec, comm, unfray::descending, energy, ids);
  return download(ids)[0] == 3 * comm.rank();
}

bool migrates(Exec const& exec, mpi::Comm const& comm) {
  auto const owners = upload<int>({comm.size() - 1, 0});
  auto const charge = upload<float>({1, 2});
  auto route = mpi::route(exec, comm, owners);
  auto arrived = mpi::exchange(exec, route, charge);
  auto returned = mpi::exchange_back(exec, route, arrived);
  return download(returned) == download(charge);
}

bool shares_tuples(Exec const& exec, mpi::Comm const& comm) {
  unfray::Lists const lists(upload<int>({0, 5}));
  auto const x = upload<float>({0, 3, 4, 8, 9});
  auto const gap = KOKKOS_LAMBDA(float a, float b) { return b - a; };
  auto pairs = mpi::share(comm, unfray::combinations<2>(exec, lists));
  auto gaps = unfray::histogram(exec, pairs, x, gap, unfray::RegularAxis(2, 0, 10));
  mpi::all_reduce(exec, comm, gaps);
  auto closest = unfray::argmin(exec, pairs, x, gap);
  mpi::all_reduce(exec, comm, closest, mpi::least);
  return download(gaps.values) == std::vector<double>{0, 5, 5, 0} &&
         download(Kokkos::subview(closest.indices, 0, Kokkos::ALL)) == std::vector<std::int64_t>{1, 2};
}

bool contracts(Exec const& exec, mpi::Comm const& comm) {
  unfray::Index const i(20), j(20), k(20);
  auto const ones = upload(std::vector<double>(400, 1));
  auto const a = unfray::row_major(ones, {i, j}), b = unfray::row_major(ones, {j, k}),
             c = unfray::row_major(ones, {k, i});
  auto trace = mpi::contract(exec, comm, unfray::PlanOptions{.max_workspace_bytes = 1 << 30}, a, b, c);
  return unfray::to_scalar(exec, trace) == 8000;
}

int main(int argc, char** argv) {
  int level = 0;
  int passed = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  {
    Kokkos::ScopeGuard const kokkos(argc, argv);
    mpi::Comm const comm(MPI_COMM_WORLD);
    for (auto const job : {sorts, migrates, shares_tuples, contracts}) passed += job(Exec{}, comm) ? 1 : 0;
  }
  MPI_Finalize();
  return passed == 4 ? 0 : 1;
}
