#include <gtest/gtest.h>
#include <algorithm>
#include <cmath>
#include <combinations/oracle.hpp>
#include <examples/adl_questions.hpp>
#include <examples/four_leptons.hpp>
#include <examples/harder_questions.hpp>
#include <numeric>
#include <string>
#include <unfray/sort.hpp>

namespace oracle {
namespace {

using examples::Lepton;
using examples::Momentum;
using examples::Particle;

struct KnownAnswers {
  char const* file;
  std::int64_t events, jet_triples;
  examples::Tally q5, q6;
  double q6_btag, q7;
  examples::Tally q8;
};

constexpr KnownAnswers known_answers[] = {
    {"hzz.txt", 2421, 336, {1312, 39005.332}, {204, 16949.267}, -17.457, 167825.243, {127, 4225.837}},
    {"ttbar.txt", 200, 11764, {5, 483.481}, {200, 22255.060}, 119.616, 63425.891, {65, 3499.770}}};

class RealEvents : public testing::Test {
 protected:
  void SetUp() override {
    if (folder_.empty()) GTEST_SKIP() << "UNFRAY_EVENTS_DIR names no folder of events";
  }

  examples::Events read(KnownAnswers const& known) const { return examples::read_events(path_of(known.file)); }
  std::string path_of(char const* file) const { return folder_ + "/" + file; }

 private:
  std::string folder_ = UNFRAY_EVENTS_DIR;
};

void expect_tally(examples::Tally const& tally, examples::Tally const& expected) {
  EXPECT_EQ(tally[0], expected[0]);
  EXPECT_NEAR(tally[1], expected[1], 1e-3);
}

TEST_F(RealEvents, GiveTheKnownAnswersToQuestions5To8) {
  for (KnownAnswers const& known : known_answers) {
    SCOPED_TRACE(known.file);
    examples::Events const events = read(known);
    EXPECT_EQ(events.jets.lists.size(), known.events);
    EXPECT_EQ(unfray::combinations<3>(Exec{}, events.jets.lists).size(), known.jet_triples);
    expect_tally(examples::missing_pt_with_dimuon(Exec{}, events), known.q5);
    auto const q6 = examples::top_candidates(Exec{}, events);
    expect_tally({q6[0], q6[1]}, known.q6);
    EXPECT_NEAR(q6[2], known.q6_btag, 1e-3);
    EXPECT_NEAR(examples::isolated_jet_pt(Exec{}, events), known.q7, 1e-3);
    expect_tally(examples::transverse_mass_beside_z(Exec{}, events), known.q8);
  }
}

TEST_F(RealEvents, HaveTheirBestTrijetsRankedBySortByKey) {
  for (KnownAnswers const& known : known_answers) {
    examples::Events const events = read(known);
    auto const best = examples::best_trijets(Exec{}, events);
    auto const scores = download(best.values);
    auto const found = download(best.found);
    Integers numbers(scores.size());
    std::iota(numbers.begin(), numbers.end(), 0);
    auto const ranking = upload(numbers);
    unfray::sort_by_key(Exec{}, best.values, ranking);
    std::ranges::stable_sort(numbers, {}, [&](std::int64_t event) { return scores[event]; });
    ASSERT_EQ(download(ranking), numbers);

    auto const jets = support::download(events.jets.particles);
    auto const positions = download(best.positions);
    auto const ranked_scores = download(best.values);
    examples::Tally pt{0, 0};
    for (std::size_t rank = 0; rank < numbers.size(); ++rank) {
      if (found[numbers[rank]] == 0) continue;
      Momentum system{};
      for (int slot = 0; slot < 3; ++slot)
        system = system + examples::momentum_of(jets[positions[3 * numbers[rank] + slot]]);
      EXPECT_NEAR(ranked_scores[rank], std::abs(system.mass() - 172.5), 1e-6);
      pt = {pt[0] + 1, pt[1] + system.pt()};
    }
    expect_tally(pt, known.q6);
  }
}

TEST_F(RealEvents, GiveTheKnownBestTwoTopPairs) {
  examples::TopPairs const top = examples::top_pairs(Exec{}, read(known_answers[1]));
  EXPECT_EQ(top.assignments, 220'992);
  auto const totals = examples::total_chi_squared(Exec{}, top.best);
  EXPECT_EQ(totals[0], 190);
  EXPECT_NEAR(totals[1], 2081.045, 1e-3);
  EXPECT_NEAR(totals[2], 2297.053, 1e-3);
}

TEST_F(RealEvents, GiveTheKnownEnergyCorrelator) {
  examples::Collection const events = examples::read_particles(path_of("particles.txt"));
  EXPECT_EQ(unfray::combinations<2>(Exec{}, events.lists).size(), 17'129'667);
  auto const values = download(examples::energy_correlator(Exec{}, events).values);
  std::vector<double> const known{0, 1.030871, 0.427349, 0.843664, 1.639912, 0.757742};
  ASSERT_EQ(values.size(), known.size());
  for (std::size_t entry = 0; entry < known.size(); ++entry) EXPECT_NEAR(values[entry], known[entry], 1e-6);
}

/// The best score of one event and its four leptons, or no leptons.
std::pair<double, Integers> plain_z_pair(std::vector<Lepton> const& leptons, std::int64_t start, std::int64_t stop) {
  auto const off_z = [&](std::int64_t a, std::int64_t b) {
    return leptons[a].kind == -leptons[b].kind ? std::abs((leptons[a].p + leptons[b].p).mass() - examples::z_mass)
                                               : INFINITY;
  };
  std::pair<double, Integers> best{INFINITY, {}};
  for (std::int64_t a = start; a < stop; ++a) {
    for (std::int64_t b = a + 1; b < stop; ++b) {
      for (std::int64_t c = a + 1; c < stop; ++c) {
        for (std::int64_t d = c + 1; d < stop; ++d) {
          double const score = off_z(a, b) + off_z(c, d);
          if (b != c && b != d && score < best.first) best = {score, {a, b, c, d}};
        }
      }
    }
  }
  return best;
}

/// Gives the number of events with two Z candidates.
int expect_z_pairs(Lists const& events, Array<Lepton> const& leptons) {
  examples::ZPairs const result = examples::best_z_pairs(Exec{}, events, leptons);
  auto const offsets = download(events.offsets());
  auto const host = support::download(leptons);
  auto const zs = download(result.zs.positions);
  auto const rows = download(result.best.positions);
  auto const scores = download(result.best.values);
  int found = 0;
  for (std::size_t event = 0; event + 1 < offsets.size(); ++event) {
    auto const [score, expected] = plain_z_pair(host, offsets[event], offsets[event + 1]);
    std::int64_t const first = rows[2 * event];
    std::int64_t const second = rows[2 * event + 1];
    EXPECT_EQ(first >= 0, !expected.empty()) << event;
    if (first < 0) continue;
    EXPECT_EQ((Integers{zs[2 * first], zs[2 * first + 1], zs[2 * second], zs[2 * second + 1]}), expected);
    EXPECT_NEAR(scores[event], score, 1e-6);
    ++found;
  }
  return found;
}

TEST(FourLeptons, PairsOfPairsMatchPlainLoops) {
  std::mt19937 random(12);
  Integers lengths(200);
  for (std::int64_t& length : lengths) length = static_cast<std::int64_t>(random() % 10);
  lengths[50] = 24;
  HostLists const events = back_to_back(lengths);
  std::uniform_real_distribution<float> unit(-1, 1);
  std::vector<Lepton> leptons(events.reach());
  for (Lepton& lepton : leptons) {
    Particle const particle{50 + 40 * unit(random), 2 * unit(random), 3 * unit(random), 0.1F, 0, 0};
    constexpr double kinds[] = {-2, -1, 1, 2};
    lepton = {examples::momentum_of(particle), kinds[random() % 4]};
  }
  EXPECT_GT(expect_z_pairs(events.adjacent(), support::upload(leptons)), 50);
}

TEST_F(RealEvents, HaveTheZPairsOfPlainLoops) {
  auto const leptons = examples::leptons_of(Exec{}, read(known_answers[0]));
  EXPECT_GT(expect_z_pairs(leptons.lists(), leptons.elements()), 0);
}

// Two jets make no triple and three make one, whose elements come from a function.
struct FirstRunJets {
  Array<Particle> jets;

  KOKKOS_FUNCTION Momentum operator()(std::int64_t i) const { return examples::momentum_of(jets(i)); }
};

struct SystemMass {
  KOKKOS_FUNCTION double operator()(Momentum a, Momentum b, Momentum c) const { return (a + b + c).mass(); }
};

TEST(Trijets, AnEventWithTwoJetsHasNoneAndOneWithThreeHasOne) {
  auto const jets = support::upload<Particle>({{71.74248F, -1.6034726F, -2.251697F, 12.71695F, 0, 0},
                                               {27.820534F, -0.7512972F, 0.56961906F, 7.453251F, 0, 0},
                                               {23.159304F, -2.314745F, 0.21612246F, 4.6756053F, 0, 0},
                                               {21.095522F, 3.4676905F, -0.79849535F, 5.584647F, 0, 0},
                                               {17.393976F, -0.5865479F, -2.8226633F, 3.4867086F, 0, 0}});
  auto const triples = unfray::combinations<3>(Exec{}, lists_of({0, 2, 5}));
  EXPECT_EQ(download(triples.offsets()), (Integers{0, 0, 1}));
  EXPECT_EQ(download(unfray::indices(Exec{}, triples)), (Integers{0, 1, 2}));
  auto const masses = download(unfray::transform(Exec{}, triples, FirstRunJets{jets}, SystemMass{}));
  ASSERT_EQ(masses.size(), 1U);
  EXPECT_NEAR(masses[0], 427.878, 0.01);
}

}  // namespace
}  // namespace oracle
