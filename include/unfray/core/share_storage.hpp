#pragma once

#include <Kokkos_Core.hpp>

namespace unfray::detail {

/// `wrapper`, a View made from a pointer into the storage of `owner`, made to keep that storage alive too.
/// Kokkos has no reshape, so this is the one place that touches a View's reference count.
template <class Wrapper, class Owner>
Wrapper share_storage(Wrapper const& wrapper, Owner const& owner) {
  if constexpr (requires { wrapper.data_handle().tracker(); }) {
    return Wrapper(typename Wrapper::data_handle_type(owner.impl_track(), wrapper.data()), wrapper.mapping());
  } else {
    return Wrapper(owner.impl_track(), wrapper.impl_map());
  }
}

}  // namespace unfray::detail
