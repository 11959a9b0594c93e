#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <harness/case.hpp>
#include <unfray/sort/bin_sort.hpp>

// What a particle code writes by hand, for a periodic cube of at least three cutoffs whose particles all lie inside.
namespace perf::particles {

using Vectors = Kokkos::View<double* [3], Kokkos::LayoutRight, Memory>;

inline constexpr double cutoff = 2.5;

/// The Lennard-Jones force over the distance.
KOKKOS_INLINE_FUNCTION double force_scale(double inverse_square) {
  double const sixth = inverse_square * inverse_square * inverse_square;
  return 48 * sixth * (sixth - 0.5) * inverse_square;
}

/// Cells no narrower than the cutoff, and a copy of the positions in their order.
struct Cells {
  using Bins = unfray::BinSort<Vectors, unfray::BinOp3D<Vectors>>;

  double side;
  int count;
  Vectors sorted;
  Bins::offset_type order = {};
  unfray::OffsetLists<Memory> lists = {};

  /// It bins with unfray's sort, so that the peers lose no time there.
  void fill(Bins& bins, Vectors const& position) {
    int const counts[3] = {count, count, count};
    double const low[3] = {0, 0, 0};
    double const high[3] = {side, side, side};
    bins.rebin(Exec{}, position, 0, std::ssize(position) / 3, {counts, low, high});
    bins.sort_into(Exec{}, sorted, position);
    order = bins.get_permute_vector();
    lists = bins.lists();
  }

  /// visit(first, last, shift) for the particles of each of the 27 cells around one.
  UNFRAY_TAKES_HOST_LAMBDAS
  template <class Visit>
  KOKKOS_FUNCTION void around(int cell, Visit const& visit) const {
    auto const turns = [&](int at) { return at < 0 ? -1 : at < count ? 0 : 1; };
    int const own[3] = {cell / count / count, cell / count % count, cell % count};
    for (int x = own[0] - 1; x <= own[0] + 1; ++x) {
      for (int y = own[1] - 1; y <= own[1] + 1; ++y) {
        for (int z = own[2] - 1; z <= own[2] + 1; ++z) {
          int const other = ((x - turns(x) * count) * count + y - turns(y) * count) * count + z - turns(z) * count;
          double const shift[3] = {turns(x) * side, turns(y) * side, turns(z) * side};
          visit(lists.start(other), lists.stop(other), shift);
        }
      }
    }
  }
};

struct PlainForces {
  Cells cells;
  Vectors force;

  KOKKOS_FUNCTION void operator()(int cell) const {
    Vectors const& x = cells.sorted;
    for (std::int64_t i = cells.lists.start(cell); i < cells.lists.stop(cell); ++i) {
      double total[3] = {};
      cells.around(cell, [&](std::int64_t first, std::int64_t last, double const* shift) {
        double const own[3] = {x(i, 0) - shift[0], x(i, 1) - shift[1], x(i, 2) - shift[2]};
        for (std::int64_t j = first; j < last; ++j) {
          double const delta[3] = {own[0] - x(j, 0), own[1] - x(j, 1), own[2] - x(j, 2)};
          double const squared = delta[0] * delta[0] + delta[1] * delta[1] + delta[2] * delta[2];
          if (squared >= cutoff * cutoff || j == i) continue;
          double const scale = force_scale(1 / squared);
          for (int axis = 0; axis < 3; ++axis) total[axis] += scale * delta[axis];
        }
      });
      for (int axis = 0; axis < 3; ++axis) force(cells.order(i), axis) = total[axis];
    }
  }
};

/// The 27 cells around one, gathered into columns for vector loops on a CPU. It has room for a liquid's.
struct Columns {
  static constexpr int capacity = 1024;
  alignas(64) double x[capacity];
  alignas(64) double y[capacity];
  alignas(64) double z[capacity];
  int ids[capacity];
  int size = 0;

  Columns(Cells const& cells, int cell) {
    int end = 0;
    cells.around(cell, [&](std::int64_t first, std::int64_t last, double const* shift) {
      for (std::int64_t j = first; j < last; ++j, ++end) {
        x[end] = cells.sorted(j, 0) + shift[0];
        y[end] = cells.sorted(j, 1) + shift[1];
        z[end] = cells.sorted(j, 2) + shift[2];
        ids[end] = static_cast<int>(cells.order(j));
      }
    });
    for (; end % 8 != 0; ++end) x[end] = y[end] = z[end] = ids[end] = -1000;
    size = end;
  }
};

inline void gathered_forces(Cells const& cells, int cell, Vectors const& force) {
  Columns const near(cells, cell);
  for (std::int64_t i = cells.lists.start(cell); i < cells.lists.stop(cell); ++i) {
    double const own[3] = {cells.sorted(i, 0), cells.sorted(i, 1), cells.sorted(i, 2)};
    double fx = 0;
    double fy = 0;
    double fz = 0;
#ifdef _OPENMP
#pragma omp simd reduction(+ : fx, fy, fz)
#endif
    for (int j = 0; j < near.size; ++j) {
      double const dx = own[0] - near.x[j];
      double const dy = own[1] - near.y[j];
      double const dz = own[2] - near.z[j];
      double const squared = dx * dx + dy * dy + dz * dz;
      // The particle itself adds nothing, since its delta is 0.
      double const scale = force_scale((squared < cutoff * cutoff ? 1.0 : 0.0) / (squared + 1e-30));
      fx += scale * dx;
      fy += scale * dy;
      fz += scale * dz;
    }
    force(cells.order(i), 0) = fx;
    force(cells.order(i), 1) = fy;
    force(cells.order(i), 2) = fz;
  }
}

/// A row of fixed width for each particle, so that one pass is enough.
inline constexpr int row_width = 96;

inline void gathered_list(Cells const& cells, int cell, int* rows, int* lengths) {
  Columns const near(cells, cell);
  int is_close[Columns::capacity];
  for (std::int64_t i = cells.lists.start(cell); i < cells.lists.stop(cell); ++i) {
    double const own[3] = {cells.sorted(i, 0), cells.sorted(i, 1), cells.sorted(i, 2)};
    auto const id = static_cast<int>(cells.order(i));
#ifdef _OPENMP
#pragma omp simd
#endif
    for (int j = 0; j < near.size; ++j) {
      double const dx = own[0] - near.x[j];
      double const dy = own[1] - near.y[j];
      double const dz = own[2] - near.z[j];
      is_close[j] = (dx * dx + dy * dy + dz * dz < cutoff * cutoff) & (near.ids[j] != id);
    }
    int* const row = rows + std::int64_t{id} * row_width;
    int length = 0;
    for (int j = 0, size = near.size; j < size; ++j) {
      row[length] = near.ids[j];
      length += is_close[j];
    }
    lengths[id] = length;
  }
}

}  // namespace perf::particles
