#pragma once

#include <string>
#include <unfray/combinations/tuples.hpp>
#include <unfray/core/even_share.hpp>
#include <unfray/mpi/comm.hpp>

namespace unfray::mpi {

/// This rank's slice of a set that all ranks hold. Slices differ by at most one tuple, and follow the order of the
/// ranks.
template <class Exec, class Pattern, class... Sources>
Tuples<Exec, Pattern, Sources...> share(Comm const& comm, Tuples<Exec, Pattern, Sources...> const& tuples) {
  ranks_of(comm).agree("unfray::mpi::share", [&] {
    return detail::collective::phrase({"of ", tuples.size(), " tuples of ", tuples.n(), " in ", tuples.list_count(),
                                       " lists, as ", detail::collective::name_of(typeid(Pattern))});
  });
  detail::Range const own = detail::even_share(tuples.size(), comm.rank(), comm.size());
  return tuples.slice(own.first, own.last);
}

}  // namespace unfray::mpi
