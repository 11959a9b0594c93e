#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <combinations/plain_loops.hpp>
#include <memory>
#include <span>
#include <utility>
#include <vector>

// Choosing among tuples, plan included: the best two assignments of jets to a top pair, and matching one to one.
namespace perf::combinations {
namespace {

Array<std::int64_t> offsets_within(Settings const& settings, std::int64_t lists, int shortest, int longest) {
  std::vector<std::int64_t> offsets(lists + 1);
  for (std::int64_t list = 0; list < lists; ++list) {
    offsets[list + 1] = offsets[list] + shortest +
                        static_cast<std::int64_t>(random_bits(settings.seed, list) % (longest - shortest + 1));
  }
  return upload(offsets);
}

KOKKOS_INLINE_FUNCTION float pull_squared(float mass, float wanted, float per_width) {
  float const pull = (mass - wanted) * per_width;
  return pull * pull;
}

struct TopJet {
  Momentum p;
  float leptonic;
};

struct TopJets {
  Array<Momentum> jets;
  Array<Momentum> leptons;

  KOKKOS_FUNCTION TopJet operator()(std::int64_t event, std::int64_t jet) const {
    return {jets(jet), pull_squared(Mass{}(jets(jet), leptons(event)), 172.5F, 0.05F)};
  }
};

struct ChiSquared {
  KOKKOS_FUNCTION float operator()(TopJet const& bh, TopJet const& bl, TopJet const& q1, TopJet const& q2) const {
    Momentum const w = q1.p + q2.p;
    return pull_squared(Mass{}(w), 80.4F, 0.1F) + pull_squared(Mass{}(w, bh.p), 172.5F, 1 / 15.F) + bl.leptonic;
  }
};

struct Roles {
  float score = INFINITY;
  int indices[4] = {-1, -1, -1, -1};
};

using BestTwo = std::array<Roles, 2>;

/// Each mass is computed once, in the outermost loop that can have it.
BestTwo plain_top_pair(Stretch const& list, Momentum const& lepton) {
  BestTwo best;
  float leptonic[200];
  for (int bl = 0; bl < list.length; ++bl) leptonic[bl] = pull_squared(Mass{}(list.p[bl], lepton), 172.5F, 0.05F);
  for_pairs(list, [&](Momentum const& a, Momentum const& b, int q1, int q2) {
    Momentum const w = a + b;
    float const of_w = pull_squared(Mass{}(w), 80.4F, 0.1F);
    for (int bh = 0; bh < list.length; ++bh) {
      if (bh == q1 || bh == q2) continue;
      float const hadronic = of_w + pull_squared(Mass{}(w, list.p[bh]), 172.5F, 1 / 15.F);
      for (int bl = 0; bl < list.length; ++bl) {
        float const score = hadronic + leptonic[bl];
        if (!(score < best[1].score) || bl == bh || bl == q1 || bl == q2) continue;
        best[1] = {score, {bh, bl, q1, q2}};
        if (score < best[0].score) std::swap(best[0], best[1]);
      }
    }
  });
  return best;
}

Case top_pair_case(Settings const& settings) {
  std::int64_t const count = settings.scaled(50'000);
  Events const jets = make_events(settings, offsets_within(settings, count, 4, 10));
  Settings other = settings;
  other.seed += 1;
  Events const leptons = make_events(other, offsets_within(settings, count, 1, 1));
  auto const best = std::make_shared<unfray::RankedTuples<float, Memory>>();
  auto const plain = std::make_shared<HostArray<BestTwo>>();
  auto const loop = [=] {
    *plain = make_host_array<BestTwo>(count);
    parallel_loop(count, [&, out = plain->data()](std::int64_t list) {
      out[list] = plain_top_pair(whole_list(jets.host_offsets.data(), jets.host_momenta.data(), list),
                                 leptons.host_momenta(list));
    });
  };
  loop();

  Case job;
  job.items = unfray::assignments<1, 1, 2>(Exec{}, jets.lists()).size();
  job.bytes = jets.bytes() + 160 * count;
  job.run = [=] {
    *best = unfray::smallest<2>(Exec{}, unfray::assignments<1, 1, 2>(Exec{}, jets.lists()),
                                TopJets{jets.momenta, leptons.momenta}, ChiSquared{});
  };
  job.is_right = [=] {
    auto const values = to_host(best->values);
    bool same = true;
    for (std::int64_t list = 0; list < count; ++list) {
      same &= is_close(values(list, 0), (*plain)(list)[0].score) && is_close(values(list, 1), (*plain)(list)[1].score);
    }
    return same;
  };
  if (on_host) job.peers = {{"loop", loop, 2}};
  return job;
}

/// It is exact, so every way to match must choose the same pairs.
struct SquaredGap {
  KOKKOS_FUNCTION float operator()(Momentum const& a, Momentum const& b) const {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
  }
};

struct GapBelow {
  float limit;

  KOKKOS_FUNCTION bool operator()(Momentum const& a, Momentum const& b) const { return SquaredGap{}(a, b) < limit; }
};

struct PlainMatch {
  bool found;
  float distance;
  std::int64_t indices[2];
  std::int64_t positions[2];
};

/// Lists the pairs that pass. Then it takes the closest and drops its rivals, again and again, which on short lists is
/// faster than a sort. Long lists are sorted.
void plain_match(Stretch const& heads, Stretch const& tails, float limit, PlainMatch* out) {
  thread_local std::vector<std::uint64_t> pairs;
  pairs.resize(std::max<std::size_t>(pairs.size(), std::size_t{1} * heads.length * tails.length));
  std::uint64_t* const first = pairs.data();
  std::uint64_t* end = first;
  for (int i = 0; i < heads.length; ++i) {
    out[i] = {false, INFINITY, {-1, -1}, {-1, -1}};
    for (int j = 0; j < tails.length; ++j) {
      float const distance = SquaredGap{}(heads.p[i], tails.p[j]);
      if (distance < limit) *end++ = std::uint64_t{std::bit_cast<std::uint32_t>(distance)} << 32 | i << 16 | j;
    }
  }
  auto const head_of = [](std::uint64_t pair) { return static_cast<std::uint16_t>(pair >> 16); };
  auto const tail_of = [](std::uint64_t pair) { return static_cast<std::uint16_t>(pair); };
  auto const take = [&](std::uint64_t pair) {
    std::int64_t const i = head_of(pair), j = tail_of(pair);
    out[i] = {
        true, std::bit_cast<float>(static_cast<std::uint32_t>(pair >> 32)), {i, j}, {heads.start + i, tails.start + j}};
  };
  if (heads.length > 30) {
    std::sort(first, end);
    std::vector<char> is_taken(tails.length);
    for (std::uint64_t const pair : std::span(first, end)) {
      if (!out[head_of(pair)].found && std::exchange(is_taken[tail_of(pair)], 1) == 0) take(pair);
    }
    return;
  }
  while (end > first) {
    std::uint64_t const closest = *std::min_element(first, end);
    take(closest);
    end = std::remove_if(first, end, [&](std::uint64_t pair) {
      return head_of(pair) == head_of(closest) || tail_of(pair) == tail_of(closest);
    });
  }
}

/// As a detector sees them: four in five tails lie beside a head, and the others are left where they were drawn.
void move_beside_heads(Events const& heads, Events const& tails, std::uint64_t seed) {
  parallel_loop(heads.count, [&](std::int64_t list) {
    Stretch const own = whole_list(heads.host_offsets.data(), heads.host_momenta.data(), list);
    std::int64_t const first = tails.host_offsets(list),
                       last = std::min(tails.host_offsets(list + 1), first + own.length);
    for (std::int64_t tail = first; tail < last; ++tail) {
      Momentum& p = tails.host_momenta(tail);
      Momentum const& head = own.p[(tail + list) % own.length];
      if (random_bits(seed, tail) % 5 != 0)
        p = {head.x + std::round(p.x / 8) / 4, head.y + std::round(p.y / 8) / 4, p.z, p.e};
    }
  });
  Kokkos::deep_copy(tails.momenta, tails.host_momenta);
}

/// With no limit the lists are unrelated, so nearly all have rival claims.
Case match_case(Settings const& settings, std::int64_t count, int length, float limit) {
  Settings other = settings;
  other.seed += 1;
  Events const heads = make_events(settings, offsets_within(settings, count, length - 3, length + 3));
  Events const tails = make_events(other, offsets_within(other, count, length - 3, length + 3));
  if (limit != INFINITY) move_beside_heads(heads, tails, settings.seed + 2);
  auto const best = std::make_shared<unfray::BestTuples<float, Memory>>();
  auto const plain = std::make_shared<HostArray<PlainMatch>>();
  auto const loop = [=] {
    *plain = make_host_array<PlainMatch>(std::ssize(heads.momenta));
    parallel_loop(count, [&, out = plain->data()](std::int64_t list) {
      Stretch const own = whole_list(heads.host_offsets.data(), heads.host_momenta.data(), list);
      plain_match(own, whole_list(tails.host_offsets.data(), tails.host_momenta.data(), list), limit, out + own.start);
    });
  };
  loop();

  Case job;
  job.items = unfray::cartesian(Exec{}, heads.lists(), tails.lists()).size();
  job.bytes = heads.bytes() + tails.bytes() + 37 * static_cast<std::int64_t>(heads.momenta.size());
  job.run = [=] {
    auto const pairs = unfray::cartesian(Exec{}, heads.lists(), tails.lists());
    auto const elements = unfray::per_slot(heads.momenta, tails.momenta);
    *best = limit == INFINITY ? unfray::match(Exec{}, pairs, elements, SquaredGap{})
                              : unfray::match(Exec{}, pairs, elements, SquaredGap{}, unfray::where(GapBelow{limit}));
  };
  job.is_right = [=] {
    auto const positions = to_host(best->positions);
    bool same = true;
    for (std::size_t head = 0; head < plain->size(); ++head) same &= positions(head, 1) == (*plain)(head).positions[1];
    return same;
  };
  if (on_host) job.peers = {{"loop", loop, 1.5}};
  return job;
}

Registration const match_cases([] {
  add_case("combinations/top_pair_smallest_2/mean_7", Tier::quick, top_pair_case);
  add_case("combinations/match/mean_5", Tier::quick,
           [](Settings const& settings) { return match_case(settings, settings.scaled(200'000), 5, INFINITY); });
  add_case("combinations/match_where/mean_5", Tier::quick,
           [](Settings const& settings) { return match_case(settings, settings.scaled(200'000), 5, 80); });
  add_case("combinations/match/one_list", Tier::full,
           [](Settings const& settings) { return match_case(settings, 1, 2000, INFINITY); });
});

}  // namespace
}  // namespace perf::combinations
