#pragma once

#include <cstdint>
#include <harness/case.hpp>
#include <sort/inputs.hpp>

// Each adds a peer to a case, if this build and this back end have that peer.
namespace perf::sorts {

/// These sort each stretch of `size` keys with a call of its own.
template <class Key>
struct KeyPeers {
  Case& job;
  Array<Key> keys;
  std::int64_t size;

  void add_std_sort(double target) const;
  void add_vqsort(double target) const;
  void add_ips4o(double target) const;
  void add_kokkos_sort(double target) const;
};

void add_kokkos_sort_by_key(Case& job, Array<std::uint64_t> const& keys, Array<std::int64_t> const& values);
void add_kokkos_comparator_sort(Case& job, Array<double> const& keys);
void add_kokkos_bin_sort(Case& job, Array<double> const& keys, int bins, bool sort_within_bins, double target);

using Positions = Kokkos::View<double* [3], Memory>;
void add_kokkos_cell_sort(Case& job, Positions const& positions, int cells_per_axis, double target);

struct Particles {
  Positions position;
  Positions velocity;
  Array<int> id;
};

/// Both bin the particles in the unit cube. Kokkos reorders them in place, and the counting sort into `next`.
void add_kokkos_particle_sort(Case& job, Particles const& particles, int cells_per_axis, double target);
void add_counting_sort(Case& job, Particles const& particles, Particles const& next, int cells_per_axis, double target);

void add_kokkos_kernels_sort(Case& job, Input<std::uint32_t> const& columns, Array<std::int64_t> const& values);

/// CUB's or rocPRIM's radix sort, or segmented sort if the input has several lists. `values` may be empty.
template <class Key>
void add_vendor_sort(Case& job, Input<Key> const& input, Array<std::int64_t> const& values, double target);

struct IsLess {
  KOKKOS_FUNCTION bool operator()(double a, double b) const { return a < b; }
};

}  // namespace perf::sorts
