#include <algorithm>
#include <cmath>
#include <combinations/inputs.hpp>

namespace perf::combinations {
namespace {

constexpr char const* shape_names[] = {"mean_2", "mean_5", "mean_7.5", "mean_40", "skewed", "one_list", "ten_lists"};
constexpr double mean_lengths[] = {2, 5, 7.5, 40, 0, 0, 7.5};

std::int64_t poisson(double mean, double unit) {
  std::int64_t length = 0;
  for (double chance = std::exp(-mean); unit > chance && length < 200; chance *= mean / static_cast<double>(length)) {
    unit -= chance;
    ++length;
  }
  return length;
}

std::int64_t list_count(Settings const& settings, Shape shape, int n) {
  switch (shape) {
    case Shape::mean_2:
      return settings.scaled(4'000'000);
    case Shape::mean_5:
    case Shape::mean_7_5:
      return settings.scaled(n == 4 ? 100'000 : 300'000);
    case Shape::mean_40:
      return settings.scaled(n == 2 ? 20'000 : n == 3 ? 2'000 : 128);
    case Shape::skewed:
      return settings.scaled(1'000'000);
    case Shape::single:
      return 1;
    case Shape::ten:
      break;
  }
  return 10;
}

std::int64_t length_of(Settings const& settings, Shape shape, int n, Output output, std::int64_t list) {
  double const unit = random_unit(settings.seed, list);
  if (shape == Shape::single) return n == 2 || output == Output::per_list ? 2000 : n == 3 ? 500 : 130;
  if (shape != Shape::skewed) return poisson(mean_lengths[static_cast<int>(shape)], unit);
  if (list % (n == 2 ? 10'000 : 250'000) != 777) return 3;
  return static_cast<std::int64_t>(n == 4 ? 100 + 10 * unit : 200 + 200 * unit);
}

struct DrawMomenta {
  Array<Momentum> momenta;
  std::uint64_t seed;

  KOKKOS_FUNCTION float component(std::int64_t index) const {
    return static_cast<float>(random_bits(seed, index) % 481) / 4 - 60;
  }

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    Momentum p{component(3 * i), component(3 * i + 1), component(3 * i + 2), 0};
    p.e = Kokkos::floor(Kokkos::sqrt(-mass_squared(p))) + 2;
    momenta(i) = p;
  }
};

}  // namespace

Array<std::int64_t> make_offsets(Settings const& settings, Shape shape, int n, Output output) {
  std::vector<std::int64_t> offsets(list_count(settings, shape, n) + 1);
  for (std::int64_t list = 0; list + 1 < std::ssize(offsets); ++list) {
    offsets[list + 1] = offsets[list] + length_of(settings, shape, n, output, list);
  }
  return upload(offsets);
}

Events make_events(Settings const& settings, Array<std::int64_t> const& offsets) {
  auto const count = static_cast<std::int64_t>(offsets.size()) - 1;
  auto const host_offsets = Kokkos::create_mirror_view(offsets);
  Kokkos::deep_copy(host_offsets, offsets);
  auto const momenta = make_array<Momentum>(host_offsets(count));
  Kokkos::parallel_for("perf::momenta",
                       Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>(0, host_offsets(count)),
                       DrawMomenta{momenta, settings.seed + 1000});
  auto const host_momenta = Kokkos::create_mirror_view(momenta);
  Kokkos::deep_copy(host_momenta, momenta);
  return {count, offsets, momenta, host_offsets, host_momenta};
}

void add_cases(std::string const& job, std::vector<Shape> const& shapes, std::vector<Shape> const& quick_shapes,
               std::function<Case(Settings const&, Shape)> const& make) {
  auto const repeated = [](Action const& action, int calls) -> Action {
    return [action, calls] {
      for (int call = 0; call < calls; ++call) action();
    };
  };
  for (Shape const shape : shapes) {
    Tier const tier = std::ranges::count(quick_shapes, shape) > 0 ? Tier::quick : Tier::full;
    add_case("combinations/" + job + "/" + shape_names[static_cast<int>(shape)], tier, [=](Settings const& settings) {
      Case result = make(settings, shape);
      if (!on_host) result.peers.clear();
      if (shape != Shape::ten) return result;
      // Too short to time alone, and meant only to take microseconds.
      result.calls = 100;
      result.items *= result.calls;
      result.bytes *= result.calls;
      result.python_job.clear();
      result.run = repeated(result.run, result.calls);
      for (Peer& peer : result.peers) peer = {peer.name, repeated(peer.run, result.calls)};
      return result;
    });
  }
}

bool is_close(double a, double b) {
  return a == b || (std::isfinite(b) && std::abs(a - b) <= 1e-4 * (1 + std::abs(b)));
}

}  // namespace perf::combinations
