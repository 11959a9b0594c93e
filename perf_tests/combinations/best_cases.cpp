#include <cmath>
#include <combinations/plain_loops.hpp>
#include <functional>
#include <memory>

// argmin and argmax: the trijet benchmark, a filtered search, and nearest-neighbour matching.
namespace perf::combinations {
namespace {

using Best = unfray::BestTuples<float, Memory>;

template <int N>
struct Winner {
  float score = INFINITY;
  int indices[N] = {-1};
};

/// The same four arrays that unfray fills.
template <int N>
struct PlainBest {
  struct Writer {
    bool* found;
    float* values;
    std::int64_t* indices;
    std::int64_t* positions;

    void operator()(std::int64_t answer, Winner<N> const& winner, std::int64_t start, std::int64_t last_start) const {
      bool const has_winner = winner.indices[0] >= 0;
      found[answer] = has_winner;
      values[answer] = winner.score;
      for (int slot = 0; slot < N; ++slot) {
        indices[N * answer + slot] = has_winner ? winner.indices[slot] : -1;
        positions[N * answer + slot] = has_winner ? (slot < N - 1 ? start : last_start) + winner.indices[slot] : -1;
      }
    }
  };

  HostArray<bool> found;
  HostArray<float> values;
  HostArray<std::int64_t> indices;
  HostArray<std::int64_t> positions;

  explicit PlainBest(std::int64_t count)
      : found(make_host_array<bool>(count)),
        values(make_host_array<float>(count)),
        indices(make_host_array<std::int64_t>(N * count)),
        positions(make_host_array<std::int64_t>(N * count)) {}

  Writer writer() const { return {found.data(), values.data(), indices.data(), positions.data()}; }

  /// Scores are exact but for a correctly rounded root, so the winners must be the very same.
  bool matches(Best const& best, float sign = 1) const {
    return all_match(best.found, found, std::equal_to()) && rows_match(best.indices, indices) &&
           rows_match(best.positions, positions) &&
           all_match(best.values, values, [=](float a, float b) { return is_close(a, sign * b); });
  }
};

template <int N, class Loop>
void plain_argmin(Events const& events, PlainBest<N> const& out, Loop const& loop) {
  loop_over_lists(
      events, loop, [](Winner<N> const& a, Winner<N> const& b) { return b.score < a.score ? b : a; },
      [write = out.writer()](Stretch const& list, Winner<N> const& winner) {
        write(list.list, winner, list.start, list.start);
      });
}

void plain_trijets(Events const& events, PlainBest<3> const& out) {
  plain_argmin(events, out, [](Stretch const& list) {
    Winner<3> best;
    for_pairs(list, [&](Momentum const& a, Momentum const& b, int i, int j) {
      Momentum const pair = a + b;
      for (int k = j + 1; k < list.length; ++k) {
        float const score = std::abs(Mass{}(pair, list.p[k]) - 172.5F);
        if (score < best.score) best = {score, {i, j, k}};
      }
    });
    return best;
  });
}

Case trijet_case(Settings settings, Shape shape, bool reused) {
  bool const has_gpu_goal = !on_host && shape == Shape::mean_7_5;
  if (has_gpu_goal) settings.scale *= 1e7 / (16 * 300'000);  // ten million events at a large GPU's scale
  Events const events = make_events(settings, make_offsets(settings, shape, 3, Output::per_list));
  auto const triples = unfray::combinations<3>(Exec{}, events.lists());
  auto const best = std::make_shared<Best>();
  auto const plain = std::make_shared<PlainBest<3>>(events.count);
  plain_trijets(events, *plain);

  Case job;
  job.items = triples.size();
  job.bytes = events.bytes() + 53 * events.count;
  if (has_gpu_goal) job.h100_rate_target = 50e9;
  job.is_right = [=] { return plain->matches(*best); };
  auto const one_shot = [=] {
    *best = unfray::argmin(Exec{}, unfray::combinations<3>(Exec{}, events.lists()), events.momenta, DistanceFromTop{});
  };
  if (reused) {
    one_shot();
    job.run = [=] { unfray::argmin_into(Exec{}, *best, triples, events.momenta, DistanceFromTop{}); };
    job.peers = {{"loop", [=] { plain_trijets(events, *plain); }, 2}};
    return job;
  }
  job.run = one_shot;
  job.peers = {{"loop",
                [=] {
                  PlainBest<3> const fresh(events.count);
                  plain_trijets(events, fresh);
                  *plain = fresh;
                },
                2}};
  job.python_job = "trijet";
  job.share("offsets", events.offsets);
  job.share("momenta", Array<float>(reinterpret_cast<float*>(events.momenta.data()), 4 * events.momenta.size()),
            {static_cast<std::int64_t>(events.momenta.size()), 4});
  return job;
}

struct Opposed {
  KOKKOS_FUNCTION bool operator()(Momentum const& a, Momentum const& b) const { return a.z * b.z < 0; }
};

Case heaviest_opposed_case(Settings const& settings, Shape shape) {
  Events const events = make_events(settings, make_offsets(settings, shape, 2, Output::per_list));
  auto const pairs = unfray::combinations<2>(Exec{}, events.lists());
  Best const best = unfray::argmax(Exec{}, pairs, events.momenta, Mass{}, unfray::where(Opposed{}));
  PlainBest<2> const plain(events.count);
  auto const loop = [=] {
    plain_argmin(events, plain, [](Stretch const& list) {
      Winner<2> winner;
      for_pairs(list, [&](Momentum const& a, Momentum const& b, int i, int j) {
        if (Opposed{}(a, b) && -Mass{}(a, b) < winner.score) winner = {-Mass{}(a, b), {i, j}};
      });
      return winner;
    });
  };
  loop();

  Case job;
  job.items = pairs.size();
  job.bytes = events.bytes() + 37 * events.count;
  job.run = [=] { unfray::argmax_into(Exec{}, best, pairs, events.momenta, Mass{}, unfray::where(Opposed{})); };
  job.is_right = [=] { return plain.matches(best, -1); };
  job.peers = {{"loop", loop, 1}};
  return job;
}

struct Separation {
  KOKKOS_FUNCTION float operator()(Momentum const& a, Momentum const& b) const {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
  }
};

void plain_nearest(Events const& jets, Events const& tracks, PlainBest<2> const& out) {
  auto const match = [write = out.writer(), offsets = tracks.host_offsets.data(),
                      momenta = tracks.host_momenta.data()](Stretch const& own) {
    Stretch const others = whole_list(offsets, momenta, own.list);
    for (int i = own.first; i < own.last; ++i) {
      Winner<2> winner;
      for (int j = 0; j < others.length; ++j) {
        float const score = Separation{}(own.p[i], others.p[j]);
        if (score < winner.score) winner = {score, {i, j}};
      }
      write(own.start + i, winner, own.start, others.start);
    }
    return 0;
  };
  loop_over_lists(jets, match, std::plus(), [](Stretch const& /*list*/, int /*nothing*/) {});
}

Case nearest_case(Settings const& settings, Shape shape) {
  Settings other = settings;
  other.seed += 1;
  Events const jets = make_events(settings, make_offsets(settings, shape, 2, Output::per_list));
  Events const tracks = make_events(other, make_offsets(other, shape, 2, Output::per_list));
  auto const pairs = unfray::per_element(unfray::cartesian(Exec{}, jets.lists(), tracks.lists()));
  auto const elements = unfray::per_slot(jets.momenta, tracks.momenta);
  Best const best = unfray::argmin(Exec{}, pairs, elements, Separation{});
  PlainBest<2> const plain(pairs.size());
  plain_nearest(jets, tracks, plain);

  Case job;
  job.items = pairs.tuples.size();
  job.bytes = jets.bytes() + tracks.bytes() + 37 * pairs.size();
  job.run = [=] { unfray::argmin_into(Exec{}, best, pairs, elements, Separation{}); };
  job.is_right = [=] { return plain.matches(best); };
  job.peers = {{"loop", [=] { plain_nearest(jets, tracks, plain); }, 1}};
  return job;
}

Registration const best_cases([] {
  add_cases("trijet_argmin", all_shapes, {Shape::mean_2, Shape::mean_7_5, Shape::mean_40, Shape::ten},
            [](Settings const& settings, Shape shape) { return trijet_case(settings, shape, false); });
  add_cases("trijet_argmin_into", all_shapes, {Shape::mean_7_5, Shape::skewed},
            [](Settings const& settings, Shape shape) { return trijet_case(settings, shape, true); });
  add_cases("argmax_where", all_shapes, {Shape::mean_7_5}, heaviest_opposed_case);
  add_cases("argmin_per_element", all_shapes, {Shape::mean_7_5}, nearest_case);
});

}  // namespace
}  // namespace perf::combinations
