#include "world.hpp"
#include <mpi.h>

namespace world {

unfray::mpi::Comm make_comm(unfray::mpi::Options const& options) {
  static struct Running {
    Running() { MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided); }
    ~Running() { MPI_Finalize(); }
    int provided = 0;
  } const running;
  return unfray::mpi::Comm(MPI_COMM_WORLD, options);
}

unfray::mpi::Comm make_half() {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, make_comm().rank() % 2, 0, &half);
  unfray::mpi::Comm comm(half);
  MPI_Comm_free(&half);
  return comm;
}

void make_null_comm() { unfray::mpi::Comm const comm(MPI_COMM_NULL); }

bool leaves_a_receive_pending(std::function<void()> const& call) {
  char message[1024];
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(message, sizeof(message), MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  call();
  MPI_Cancel(&request);
  MPI_Status status;
  MPI_Wait(&request, &status);
  int was_pending = 0;
  MPI_Test_cancelled(&status, &was_pending);
  return was_pending != 0;
}

}  // namespace world
