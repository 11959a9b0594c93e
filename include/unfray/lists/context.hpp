#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

namespace unfray {

/// Which tuple a function is looking at; an element of Lists is a tuple of one. It is valid only during that call.
class Context {
 public:
  std::int64_t list;
  /// The tuple's number in its set, which is its row in indices and its entry in transform.
  std::int64_t tuple;

  KOKKOS_FUNCTION Context(std::int64_t own_list, std::int64_t own_tuple, std::int64_t const* indices,
                          std::int64_t const* positions)
      : list(own_list), tuple(own_tuple), indices_(indices), positions_(positions) {}

  /// Where a slot's element is, counted from the start of its list, or of the content.
  KOKKOS_FUNCTION std::int64_t index(int slot) const { return indices_[slot]; }
  KOKKOS_FUNCTION std::int64_t position(int slot) const { return positions_[slot]; }

 private:
  std::int64_t const* indices_;
  std::int64_t const* positions_;
};

}  // namespace unfray
