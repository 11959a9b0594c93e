#pragma once

#include <mpi.h>
#include <memory>
#include <unfray/mpi/detail/ranks.hpp>
#include <unfray/mpi/options.hpp>

namespace unfray::mpi {

/// A duplicate of an MPI communicator, and the buffers of the calls on it. All its ranks make it, and make each call on
/// it, in the same order and one at a time. Copies share it. It holds Views, so it must end before Kokkos does.
class Comm {
 public:
  explicit Comm(MPI_Comm comm, Options const& options = {})
      : ranks_(std::make_shared<detail::collective::Ranks>(comm, options)) {}

  int rank() const { return ranks_->rank; }
  int size() const { return ranks_->size; }
  Traffic traffic() const { return ranks_->traffic; }

  /// Frees this rank's buffers. Later calls allocate them again.
  void free_buffers() const { ranks_->free_buffers(); }

 private:
  friend detail::collective::Ranks& ranks_of(Comm const& comm) { return *comm.ranks_; }

  std::shared_ptr<detail::collective::Ranks> ranks_;
};

}  // namespace unfray::mpi
