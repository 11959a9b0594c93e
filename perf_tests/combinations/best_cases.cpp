#include <cmath>
#include <combinations/plain_loops.hpp>
#include <functional>
#include <memory>
#include <numeric>

// argmin and argmax: the trijet benchmark, filtered searches, nearest-neighbour matching, and Lists beside their sums.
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

struct Forward {
  KOKKOS_FUNCTION bool operator()(Momentum const& a, Momentum const& b, Momentum const& c) const {
    return a.z + b.z + c.z > 0;
  }
};

struct Jet {
  Momentum p;
  bool is_tagged;
};

struct TagJets {
  Array<Momentum> momenta;
  Array<Jet> jets;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { jets(i) = {momenta(i), random_bits(7, i) % 4 == 0}; }
};

struct PreferTagged {
  KOKKOS_FUNCTION float operator()(Jet const& a, Jet const& b, Jet const& c) const {
    return DistanceFromTop{}(a.p, b.p, c.p) + (a.is_tagged || b.is_tagged || c.is_tagged ? 0.0F : 64.0F);
  }
};

/// The whole job on other elements or with a filter.
template <class Element, class Score, class... Filter>
Case varied_trijet_case(Events const& events, Array<Element> const& elements, Score score, Filter... filter) {
  auto const best = std::make_shared<Best>();
  auto const plain = std::make_shared<PlainBest<3>>(events.count);
  auto const loop = [=, host = to_host(elements)] {
    PlainBest<3> const fresh(events.count);
    plain_argmin(events, fresh, [=, all = host.data()](Stretch const& list) {
      Winner<3> winner;
      Element const* const own = all + list.start;
      for_pairs(list, [&](Momentum const& /*a*/, Momentum const& /*b*/, int i, int j) {
        for (int k = j + 1; k < list.length; ++k) {
          if (!(filter(own[i], own[j], own[k]) && ...)) continue;
          if (float const value = score(own[i], own[j], own[k]); value < winner.score) winner = {value, {i, j, k}};
        }
      });
      return winner;
    });
    *plain = fresh;
  };
  loop();

  Case job;
  job.items = unfray::combinations<3>(Exec{}, events.lists()).size();
  job.bytes = events.bytes() + 53 * events.count;
  job.run = [=] {
    *best = unfray::argmin(Exec{}, unfray::combinations<3>(Exec{}, events.lists()), elements, score,
                           unfray::where(filter)...);
  };
  job.is_right = [=] { return plain->matches(*best); };
  job.peers = {{"loop", loop, 3}};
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

/// Within one list, an element is not its own partner.
template <bool WithinOneList>
void plain_nearest(Events const& jets, Events const& tracks, PlainBest<2> const& out) {
  auto const match = [write = out.writer(), offsets = tracks.host_offsets.data(),
                      momenta = tracks.host_momenta.data()](Stretch const& own) {
    Stretch const others = whole_list(offsets, momenta, own.list);
    for (int i = own.first; i < own.last; ++i) {
      Winner<2> winner;
      for (int j = 0; j < others.length; ++j) {
        if (WithinOneList && i == j) continue;
        float const score = Separation{}(own.p[i], others.p[j]);
        if (score < winner.score) winner = {score, {i, j}};
      }
      write(own.start + i, winner, own.start, others.start);
    }
    return 0;
  };
  loop_over_lists(jets, match, std::plus(), [](Stretch const& /*list*/, int /*nothing*/) {});
}

template <bool WithinOneList, bool IncludesPlan>
Case nearest_case(Settings const& settings, Shape shape) {
  Settings other = settings;
  other.seed += 1;
  Events const jets = make_events(settings, make_offsets(settings, shape, 2, Output::per_list));
  Events const tracks = WithinOneList ? jets : make_events(other, make_offsets(other, shape, 2, Output::per_list));
  auto const plan = [=] {
    if constexpr (WithinOneList) {
      return unfray::per_element(unfray::permutations<2>(Exec{}, jets.lists()));
    } else {
      return unfray::per_element(unfray::cartesian(Exec{}, jets.lists(), tracks.lists()));
    }
  };
  auto const elements = [&] {
    if constexpr (WithinOneList) {
      return jets.momenta;
    } else {
      return unfray::per_slot(jets.momenta, tracks.momenta);
    }
  }();
  Best const best = unfray::argmin(Exec{}, plan(), elements, Separation{});
  PlainBest<2> const plain(std::ssize(best.found));
  plain_nearest<WithinOneList>(jets, tracks, plain);

  Case job;
  job.items = plan().tuples.size();
  job.bytes = jets.bytes() + (WithinOneList ? 0 : tracks.bytes()) + 37 * std::ssize(best.found);
  job.run = [=, pairs = plan()] { unfray::argmin_into(Exec{}, best, pairs, elements, Separation{}); };
  if (IncludesPlan) job.run = [=] { unfray::argmin_into(Exec{}, best, plan(), elements, Separation{}); };
  job.is_right = [=] { return plain.matches(best); };
  job.peers = {{"loop", [=] { plain_nearest<WithinOneList>(jets, tracks, plain); }, shape == Shape::mean_5 ? 1.5 : 1}};
  return job;
}

struct CopyEnergies {
  Array<Momentum> momenta;
  Array<float> energies;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { energies(i) = momenta(i).e; }
};

/// The sum or the argmax of a column of floats.
Case lists_case(Settings const& settings, Shape shape, bool is_sum) {
  Events const events = make_events(settings, make_offsets(settings, shape, 2, Output::per_list));
  auto const energies = make_array<float>(std::ssize(events.momenta));
  unfray::detail::for_each_index("perf::energies", Exec{}, std::ssize(energies),
                                 CopyEnergies{events.momenta, energies});
  Best const best = unfray::argmax(Exec{}, events.lists(), energies);
  PlainBest<1> const plain(events.count);
  auto const loop = [=, host = to_host(energies)] {
    auto const write = plain.writer();
    float const* const values = host.data();
    std::int64_t const* const offsets = events.host_offsets.data();
    if (is_sum) {
      return parallel_loop(events.count, [=](std::int64_t list) {
        write.values[list] = std::accumulate(values + offsets[list], values + offsets[list + 1], 0.0F);
      });
    }
    parallel_loop(events.count, [=](std::int64_t list) {
      Winner<1> winner{-INFINITY};
      for (std::int64_t i = offsets[list]; i < offsets[list + 1]; ++i) {
        if (values[i] > winner.score) winner = {values[i], {static_cast<int>(i - offsets[list])}};
      }
      write(list, winner, offsets[list], offsets[list]);
    });
  };
  loop();

  Case job;
  job.items = std::ssize(energies);
  job.bytes = 4 * job.items + (is_sum ? 12 : 29) * events.count;
  job.run = [=] {
    if (is_sum) return unfray::sum_into(Exec{}, best.values, events.lists(), energies);
    unfray::argmax_into(Exec{}, best, events.lists(), energies);
  };
  job.is_right = [=] { return is_sum ? all_match(best.values, plain.values, is_close) : plain.matches(best); };
  job.peers = {{"loop", loop, 1}};
  return job;
}

Registration const best_cases([] {
  add_cases("trijet_argmin", all_shapes, {Shape::mean_2, Shape::mean_7_5, Shape::mean_40, Shape::ten},
            [](Settings const& settings, Shape shape) { return trijet_case(settings, shape, false); });
  add_cases("trijet_argmin_into", all_shapes, {Shape::mean_7_5, Shape::skewed},
            [](Settings const& settings, Shape shape) { return trijet_case(settings, shape, true); });
  add_cases("argmax_where", all_shapes, {Shape::mean_7_5}, heaviest_opposed_case);
  add_cases("trijet_where", {Shape::mean_7_5}, {Shape::mean_7_5}, [](Settings const& settings, Shape shape) {
    Events const events = make_events(settings, make_offsets(settings, shape, 3, Output::per_list));
    return varied_trijet_case(events, events.momenta, DistanceFromTop{}, Forward{});
  });
  add_cases("trijet_with_bool", {Shape::mean_7_5}, {Shape::mean_7_5}, [](Settings const& settings, Shape shape) {
    Events const events = make_events(settings, make_offsets(settings, shape, 3, Output::per_list));
    auto const jets = make_array<Jet>(std::ssize(events.momenta));
    unfray::detail::for_each_index("perf::tags", Exec{}, std::ssize(jets), TagJets{events.momenta, jets});
    return varied_trijet_case(events, jets, PreferTagged{});
  });
  add_cases("argmin_per_element", all_shapes, {}, nearest_case<false, false>);
  add_cases("argmin_per_element", {Shape::mean_5}, {Shape::mean_5}, nearest_case<false, true>);
  add_cases("argmin_within_list", {Shape::mean_5, Shape::mean_40}, {Shape::mean_5}, nearest_case<true, true>);
  for (bool const is_sum : {true, false}) {
    add_cases(is_sum ? "sum_of_lists" : "argmax_of_lists",
              {Shape::mean_2, Shape::mean_7_5, Shape::mean_40, Shape::skewed}, {Shape::mean_7_5},
              [=](Settings const& settings, Shape shape) { return lists_case(settings, shape, is_sum); });
  }
});

}  // namespace
}  // namespace perf::combinations
