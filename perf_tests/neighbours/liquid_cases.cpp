#include <algorithm>
#include <cmath>
#include <memory>
#include <neighbours/cell_loops.hpp>
#include <numeric>
#include <random>
#include <unfray/neighbours.hpp>
#include <vector>

namespace perf::particles {
namespace {

struct LennardJones {
  KOKKOS_FUNCTION Kokkos::Array<double, 3> operator()(unfray::Separation<double> s) const {
    double const scale = force_scale(1 / s.squared);
    return {scale * s.delta[0], scale * s.delta[1], scale * s.delta[2]};
  }
};

/// A shaken face-centred cubic lattice of density 0.8442, in the order of the lattice or in none.
struct Liquid {
  int lattice_cells;
  std::int64_t size = 4 * std::int64_t{lattice_cells} * lattice_cells * lattice_cells;
  double side = std::cbrt(static_cast<double>(size) / 0.8442);
  Array<double> coordinates;
  Vectors position;
  unfray::Box<3> box{{0, 0, 0}, {side, side, side}, {true, true, true}};
  unfray::Neighbours<double> near;
  Cells cells{side, static_cast<int>(side / cutoff), Vectors("sorted", size)};
  Cells::Bins bins;

  Liquid(Settings const& settings, std::int64_t wanted, bool is_shuffled)
      : lattice_cells(std::max(5, static_cast<int>(std::lround(std::cbrt(settings.scaled(wanted) / 4))))) {
    std::vector<std::int64_t> sites(size);
    std::iota(sites.begin(), sites.end(), 0);
    if (is_shuffled) std::ranges::shuffle(sites, std::mt19937_64(settings.seed));
    std::vector<double> values;
    for (std::int64_t const site : sites) {
      std::int64_t const cell[3] = {site / 4 / lattice_cells / lattice_cells, site / 4 / lattice_cells, site / 4};
      for (int axis = 0; axis < 3; ++axis) {
        double const basis = site % 4 == 3 || site % 4 == axis ? 0.25 : 0.75;
        double const shake = 0.3 * (random_unit(settings.seed, 3 * site + axis) - 0.5);
        values.push_back((static_cast<double>(cell[axis] % lattice_cells) + basis + shake) * side / lattice_cells);
      }
    }
    coordinates = upload(values);
    position = Vectors(coordinates.data(), size);
  }

  template <class Space = Exec>
  void for_each_cell(auto const& functor) {
    Kokkos::parallel_for("perf::cells", Kokkos::RangePolicy<Space>(0, cells.lists.size()), functor);
  }
};

using Host = Kokkos::DefaultHostExecutionSpace;

Case forces(std::shared_ptr<Liquid> const& liquid) {
  Vectors const force("force", liquid->size);
  Case job;
  job.items = liquid->size;
  job.bytes = 48 * liquid->size;
  job.run = [=] {
    liquid->near.update(Exec{}, liquid->position, liquid->box, cutoff);
    unfray::sum_into(Exec{}, force, liquid->near, LennardJones{});
  };
  auto const plain = [=] {
    liquid->cells.fill(liquid->bins, liquid->position);
    liquid->for_each_cell(PlainForces{liquid->cells, force});
  };
  job.peers.push_back({"plain cells", plain, 5});
  auto const gathered = [=] {
    liquid->cells.fill(liquid->bins, liquid->position);
    liquid->for_each_cell<Host>([&](int cell) { gathered_forces(liquid->cells, cell, force); });
  };
  if (on_host) job.peers.push_back({"gathered cells", gathered, 1.2});
  job.is_right = [=, peers = job.peers] {
    auto const ours = download(force);
    auto const are_close = [](double a, double b) { return std::abs(a - b) < 1e-9 * (1e3 + std::abs(a)); };
    return std::ranges::all_of(
        peers, [&](Peer const& peer) { return peer.run(), std::ranges::equal(ours, download(force), are_close); });
  };
  return job;
}

Case list(std::shared_ptr<Liquid> const& liquid) {
  auto const out = std::make_shared<unfray::Jagged<int, Memory>>();
  auto const rows = make_array<int>(on_host ? liquid->size * row_width : 0);
  auto const lengths = make_array<int>(liquid->size);
  Case job;
  job.items = liquid->size;
  job.bytes = (32 + 4 * 54) * liquid->size;
  job.run = [=] {
    liquid->near.update(Exec{}, liquid->position, liquid->box, cutoff);
    unfray::neighbour_list_into(Exec{}, *out, liquid->near);
  };
  auto const gathered = [=] {
    liquid->cells.fill(liquid->bins, liquid->position);
    liquid->for_each_cell<Host>([&](int cell) { gathered_list(liquid->cells, cell, rows.data(), lengths.data()); });
  };
  if (on_host) job.peers.push_back({"gathered cells", gathered, 1.5});
  job.is_right = [=] {
    auto const x = download(liquid->position);
    auto const offsets = download(out->lists().offsets());
    auto ours = download(out->elements());
    for (std::int64_t i = 0; i < liquid->size; i += liquid->size / 50) {
      std::vector<int> expected;
      for (std::int64_t j = 0; j < liquid->size; ++j) {
        double squared = 0;
        for (int axis = 0; axis < 3; ++axis) {
          double const apart = std::abs(x[3 * i + axis] - x[3 * j + axis]);
          squared += std::pow(std::min(apart, liquid->side - apart), 2);
        }
        if (j != i && squared < cutoff * cutoff) expected.push_back(static_cast<int>(j));
      }
      if (!std::is_permutation(expected.begin(), expected.end(), ours.begin() + offsets[i],
                               ours.begin() + offsets[i + 1]))
        return false;
    }
    return true;
  };
  job.python_job = "list";
  job.python_argument = std::to_string(cutoff);
  job.share("position", liquid->coordinates, {liquid->size, 3});
  job.share("side", upload(std::vector{liquid->side}));
  return job;
}

Registration const liquid_cases([] {
  for (auto const& [prefix, make] : {std::pair{"neighbours/forces/", &forces}, {"neighbours/list/", &list}}) {
    auto const add = [name = std::string(prefix), job = make](char const* variant, Tier tier, std::int64_t size,
                                                              bool is_shuffled) {
      add_case(name + variant, tier,
               [=](Settings const& settings) { return job(std::make_shared<Liquid>(settings, size, is_shuffled)); });
    };
    add("1e5", Tier::quick, 108'000, false);
    add("1e6", Tier::full, 1'000'000, false);
    add("1e6_shuffled", Tier::full, 1'000'000, true);
  }
});

}  // namespace
}  // namespace perf::particles
