#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <unfray/core/launch.hpp>
#include <unfray/core/tuning/neighbours.hpp>
#include <unfray/core/workspace.hpp>
#include <unfray/neighbours/detail/torus.hpp>
#include <unfray/sort/bin_sort.hpp>

// Checks the positions, and copies them in the order of their bins.
namespace unfray::detail::particles {

/// A wrapped position and the particle's number. Four fields of one size are the quickest to gather.
template <class T>
struct Point {
  T position[3];
  std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t> particle;
};

/// One set of particles as kernels see it. A step of the search may read past the end of `places`.
template <class T, int D>
struct Binned {
  std::int64_t size = 0;
  Point<T>* points = nullptr;
  Place* places[D] = {};
  std::int64_t const* bin_offsets = nullptr;
};

template <class Positions, int D>
struct MeasureExtent {
  Positions positions;

  KOKKOS_FUNCTION void operator()(std::int64_t particle, Extent<D>& extent) const {
    Extent<D> own;
    for_each_axis<D>([&](int axis) {
      own.axes[axis] = {positions(particle, axis), positions(particle, axis)};
      if (!is_finite(positions(particle, axis))) own.first_stray = particle;
    });
    extent += own;
  }
};

template <class Positions, class T, int D>
struct FindBins {
  Positions positions;
  Torus<T, D> torus;
  int* bins;

  KOKKOS_FUNCTION void operator()(std::int64_t particle) const {
    int bin = 0;
    for_each_axis<D>([&](int axis) {
      bin = bin * torus[axis].bins + torus[axis].bin(torus[axis].place(torus[axis].wrap(positions(particle, axis))));
    });
    bins[particle] = bin;
  }
};

/// BinSort's operator for keys that are their own bins.
struct KeysAreBins {
  int bins;

  KOKKOS_FUNCTION int max_bins() const { return bins; }
  KOKKOS_FUNCTION static int bin(auto const& keys, int key) { return keys(key); }
  KOKKOS_FUNCTION bool operator()(auto const& /*keys*/, int a, int b) const { return a < b; }
};

template <class Positions, class T, int D>
struct CopyInOrder {
  Positions positions;
  Torus<T, D> torus;
  unsigned const* order;
  Binned<T, D> binned;

  KOKKOS_FUNCTION void operator()(std::int64_t sorted) const {
    Point<T> point{{}, static_cast<int>(order[sorted])};
    for_each_axis<D>([&](int axis) {
      point.position[axis] = torus[axis].wrap(positions(point.particle, axis));
      binned.places[axis][sorted] = torus[axis].place(point.position[axis]);
    });
    binned.points[sorted] = point;
  }
};

/// The two sets of a search, which may be one.
template <class T, int D>
struct BinnedSets {
  Torus<T, D> torus = {};
  T squared_cutoff = 0;
  Binned<T, D> own = {};
  Binned<T, D> others = {};
};

/// Binned particles as the host sees them. The reductions of combinations take it for a plan.
template <class T, int D, class Exec>
struct Grid {
  using Tuning = NeighboursTuning<hardware_of<Exec>>;
  using Space = typename Exec::memory_space;
  using Positions = Kokkos::View<T const**, Kokkos::LayoutStride, Kokkos::AnonymousSpace>;
  using Sorter = BinSort<Array<int, Exec>, KeysAreBins, Kokkos::Device<Exec, Space>, unsigned>;

  /// What copies share.
  struct Memory {
    std::optional<Sorter> sorters[2];
    std::int64_t reserved_bins = 0;
    Buffer<Space> sets{"unfray::neighbours::particles"};
    InstanceBuffers<Exec> unchecked_answers{"unfray::neighbours::unchecked_answers"};
  };

  Box<D> box = {};
  double cutoff = 0;
  bool has_two_sets = false;
  BinnedSets<T, D> sets = {};
  std::shared_ptr<Memory> memory = std::make_shared<Memory>();

  std::int64_t list_count() const { return sets.own.size; }

  /// Bad input leaves it as it was, and a failed allocation leaves it with no particles.
  [[gnu::noinline]] void make(char const* call, Exec const& exec, std::initializer_list<Positions> positions,
                              Box<D> const& new_box, double new_cutoff) {
    Region const region(call);
    require_valid<T>(call, new_box, new_cutoff);
    Extent<D> extent;
    std::int64_t total = 0;
    for (Positions const& set : positions) {
      extent += checked_extent(call, exec, &set == positions.begin() ? "position" : "others", set);
      total += set.extent(0);
    }
    box = new_box;
    cutoff = new_cutoff;
    has_two_sets = positions.size() == 2;
    sets = {};
    if (memory.use_count() != 1) memory = std::make_shared<Memory>();

    auto const max_bins =
        static_cast<int>(std::clamp<std::int64_t>(total * Tuning::max_bins_per_particle, 64, 1 << 30));
    auto const torus = fit_torus<T>(box, cutoff, extent, max_bins, Tuning::bins_per_cutoff);
    Binned<T, D> binned[2];
    int* keys = nullptr;
    memory->sets.divide(call, exec, [&](Arena& arena) {
      keys = arena.take<int>(total);
      for (std::size_t set = 0; set < positions.size(); ++set) {
        binned[set].size = positions.begin()[set].extent(0);
        binned[set].points = arena.take<Point<T>>(binned[set].size);
        for (Place*& places : binned[set].places)
          places = arena.take<Place>(binned[set].size + Tuning::candidates_per_step);
      }
    });
    for (std::size_t set = 0; set < positions.size(); ++set) {
      Array<int, Exec> const own_keys(keys, binned[set].size);
      // Tables for the most bins, so that particles that spread out cause no allocation.
      std::optional<Sorter>& sorter = memory->sorters[set];
      if (max_bins > memory->reserved_bins) sorter.reset();
      if (!sorter) sorter.emplace(exec, own_keys, KeysAreBins{max_bins});
      bin(exec, positions.begin()[set], torus, own_keys, *sorter, binned[set]);
    }
    memory->reserved_bins = std::max<std::int64_t>(memory->reserved_bins, max_bins);
    sets = {torus, static_cast<T>(cutoff * cutoff), binned[0], binned[positions.size() - 1]};
  }

 private:
  static Extent<D> checked_extent(char const* call, Exec const& exec, char const* name, Positions const& positions) {
    std::size_t const size = positions.extent(0);
    if (size > INT32_MAX) fail(call, {name, " must have fewer than 2^31 rows, but has ", size});
    if (size > 0 && positions.extent(1) != D) {
      fail(call, {name, " must have a column for each of the box's ", D, " axes, but has ", positions.extent(1)});
    }
    auto const extent =
        reduce_indices<Extent<D>>("unfray::neighbours::check", exec, size, MeasureExtent<Positions, D>{positions});
    for (int axis = 0; extent.first_stray != int64_max && axis < D; ++axis) {
      T value = 0;
      copy_to_host<Space>(exec, &value,
                          positions.data() + extent.first_stray * positions.stride(0) + axis * positions.stride(1), 1);
      if (is_finite(value)) continue;
      fail(call, {"positions must be finite, but ", name, "(", extent.first_stray, ", ", axis, ") is ", value});
    }
    return extent;
  }

  static void bin(Exec const& exec, Positions const& positions, Torus<T, D> const& torus, Array<int, Exec> const& keys,
                  Sorter& sorter, Binned<T, D>& binned) {
    int bins = 1;
    for (int axis = 0; axis < D; ++axis) bins *= torus[axis].bins;
    for_each_index("unfray::neighbours::find_bins", exec, binned.size,
                   FindBins<Positions, T, D>{positions, torus, keys.data()});
    sorter.rebin(exec, keys, 0, binned.size, {bins});
    binned.bin_offsets = sorter.lists().offsets().data();
    for_each_index("unfray::neighbours::copy", exec, binned.size,
                   CopyInOrder<Positions, T, D>{positions, torus, sorter.get_permute_vector().data(), binned});
  }
};

}  // namespace unfray::detail::particles
