#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <functional>
#include <harness/case.hpp>
#include <string>
#include <unfray/combinations.hpp>
#include <vector>

// The lists that the combinations cases run on, and the physics that they compute.
namespace perf::combinations {

enum class Shape { mean_2, mean_5, mean_7_5, mean_40, skewed, single, ten };

inline std::vector<Shape> const all_shapes{Shape::mean_2, Shape::mean_7_5, Shape::mean_40,
                                           Shape::skewed, Shape::single,   Shape::ten};

/// Whether a case must hold something for each tuple, which limits their number.
enum class Output { per_list, per_tuple };

struct Momentum {
  float x, y, z, e;
};

/// Each array is on the device, and on the host for the plain loops. On a CPU the two are one.
struct Events {
  std::int64_t count = 0;
  Array<std::int64_t> offsets;
  Array<Momentum> momenta;
  Array<std::int64_t>::host_mirror_type host_offsets;
  Array<Momentum>::host_mirror_type host_momenta;

  unfray::OffsetLists<Memory> lists() const { return unfray::Lists(offsets); }
  std::int64_t bytes() const {
    return 8 * count + std::int64_t{sizeof(Momentum)} * static_cast<std::int64_t>(momenta.size());
  }
};

/// Enough lists of a shape for some millions of n-tuples.
Array<std::int64_t> make_offsets(Settings const& settings, Shape shape, int n, Output output);
Events make_events(Settings const& settings, Array<std::int64_t> const& offsets);

/// Registers "combinations/JOB/SHAPE" for each shape. --quick runs those among `quick_shapes`.
void add_cases(std::string const& job, std::vector<Shape> const& shapes, std::vector<Shape> const& quick_shapes,
               std::function<Case(Settings const&, Shape)> const& make);

/// Equal but for the rounding in which vector and scalar code may differ.
bool is_close(double a, double b);

KOKKOS_INLINE_FUNCTION Momentum operator+(Momentum const& a, Momentum const& b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z, a.e + b.e};
}

KOKKOS_INLINE_FUNCTION float mass_squared(Momentum const& p) { return p.e * p.e - p.x * p.x - p.y * p.y - p.z * p.z; }

struct Mass {
  template <class... More>
  KOKKOS_FUNCTION float operator()(Momentum const& first, More const&... more) const {
    return Kokkos::sqrt(mass_squared((first + ... + more)));
  }
};

struct DistanceFromTop {
  KOKKOS_FUNCTION float operator()(Momentum const& a, Momentum const& b, Momentum const& c) const {
    return Kokkos::abs(Mass{}(a, b, c) - 172.5F);
  }
};

/// Components are multiples of 1/4, so a squared mass is exact and every way to compute it agrees on a cut.
struct MassWithin {
  float low, high;

  KOKKOS_FUNCTION bool operator()(Momentum const& a, Momentum const& b) const {
    float const squared = mass_squared(a + b);
    return (squared > low * low) & (squared < high * high);
  }
};

}  // namespace perf::combinations
