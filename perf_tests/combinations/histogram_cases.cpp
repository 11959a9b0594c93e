#include <cmath>
#include <combinations/plain_loops.hpp>
#include <memory>
#include <string>
#include <vector>

// Weighted histograms of pairs and triples, plan included, beside a loop in which each thread fills its own table.
namespace perf::combinations {
namespace {

constexpr double highest_mass = 400;

struct WeightedMass {
  template <class... More>
  KOKKOS_FUNCTION auto operator()(Momentum const& first, More const&... more) const {
    return unfray::weighted(Mass{}(first, more...), (first.e * ... * more.e));
  }
};

struct PlainBin {
  double value = 0;
  double variance = 0;
};

template <int N>
std::vector<PlainBin> plain_histogram(Events const& events, int bins) {
  Kokkos::Experimental::UniqueToken<Kokkos::DefaultHostExecutionSpace> const threads;
  std::vector<std::vector<PlainBin>> tables(threads.size(), std::vector<PlainBin>(bins + 2 + 8));
  auto const loop = [&, bins](Stretch const& list) {
    int const thread = threads.acquire();
    auto const fill = [table = tables[thread].data(), bins, scale = bins / highest_mass](double mass, double weight) {
      PlainBin& bin = table[mass < 0 ? 0 : mass < highest_mass ? 1 + static_cast<int>(mass * scale) : bins + 1];
      bin.value += weight;
      bin.variance += weight * weight;
    };
    for_pairs(list, [&](Momentum const& a, Momentum const& b, int /*i*/, [[maybe_unused]] int j) {
      Momentum const pair = a + b;
      if constexpr (N == 2) {
        fill(Mass{}(pair), a.e * b.e);
      } else {
        for (int k = j + 1; k < list.length; ++k) fill(Mass{}(pair, list.p[k]), a.e * b.e * list.p[k].e);
      }
    });
    threads.release(thread);
    return 0;
  };
  loop_over_lists(events, loop, std::plus(), [](Stretch const& /*list*/, int /*nothing*/) {});
  for (std::size_t thread = 1; thread < tables.size(); ++thread) {
    for (int bin = 0; bin < bins + 2; ++bin) {
      tables[0][bin].value += tables[thread][bin].value;
      tables[0][bin].variance += tables[thread][bin].variance;
    }
  }
  return std::move(tables[0]);
}

template <int N>
Case histogram_case(Settings const& settings, Shape shape, int bins) {
  // Under --quick, the triples of one list are those of a shorter one.
  Events const events =
      make_events(settings, make_offsets(settings, shape, N, settings.quick ? Output::per_tuple : Output::per_list));
  auto const result = std::make_shared<unfray::Histogram<1, Memory>>();
  auto const plain = std::make_shared<std::vector<PlainBin>>(plain_histogram<N>(events, bins));

  Case job;
  job.items = unfray::combinations<N>(Exec{}, events.lists()).size();
  job.bytes = events.bytes() + 16 * std::int64_t{bins};
  job.run = [=] {
    *result = unfray::histogram(Exec{}, unfray::combinations<N>(Exec{}, events.lists()), events.momenta, WeightedMass{},
                                unfray::RegularAxis(bins, 0, highest_mass));
  };
  job.is_right = [=] {
    auto const values = download(result->values);
    auto const variances = download(result->variances);
    bool same = true;
    for (int bin = 0; bin < bins + 2; ++bin) {
      same &= is_close(values[bin], (*plain)[bin].value) && is_close(variances[bin], (*plain)[bin].variance);
    }
    return same;
  };
  job.peers = {{"loop", [=] { *plain = plain_histogram<N>(events, bins); }, bins == 100 ? 2.0 : 1.0}};
  return job;
}

Registration const histogram_cases([] {
  add_cases("histogram_pairs", all_shapes, {Shape::mean_7_5, Shape::single},
            [](Settings const& settings, Shape shape) { return histogram_case<2>(settings, shape, 100); });
  add_cases("histogram_triples", all_shapes, {Shape::mean_7_5},
            [](Settings const& settings, Shape shape) { return histogram_case<3>(settings, shape, 100); });
  for (int const bins : {10, 10'000, 1'000'000}) {
    add_cases("histogram_pairs_" + std::to_string(bins) + "_bins", {Shape::mean_7_5, Shape::mean_40}, {},
              [bins](Settings const& settings, Shape shape) { return histogram_case<2>(settings, shape, bins); });
  }
});

}  // namespace
}  // namespace perf::combinations
