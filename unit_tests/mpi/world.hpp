#pragma once

#include <functional>
#include <unfray/mpi/comm.hpp>

// The tests reach MPI only through these, so that they need not be compiled again for another MPI.
namespace world {

/// A new Comm of all ranks. The first starts MPI.
unfray::mpi::Comm make_comm(unfray::mpi::Options const& options = {});

/// The even ranks, or the odd ones, from a communicator that has been freed since.
unfray::mpi::Comm make_half();

void make_null_comm();

/// Whether `call` leaves alone a receive on MPI_COMM_WORLD that takes any message.
bool leaves_a_receive_pending(std::function<void()> const& call);

}  // namespace world
