#include <algorithm>
#include <cmath>
#include <combinations/plain_loops.hpp>
#include <functional>
#include <memory>

// One value for each list, from its pairs.
namespace perf::combinations {
namespace {

using Pairs = decltype(unfray::combinations<2>(Exec{}, Events{}.lists()));

constexpr MassWithin near_z{60, 120};
// About one pair in a hundred is within the first and outside the second, so the search of a longer list ends early.
constexpr MassWithin on_z{90.5, 92};
constexpr MassWithin light{0, 165};

template <class T>
Array<T> values_of(Array<T> const& answers) {
  return answers;
}

Array<float> values_of(unfray::Extremes<float, Memory> const& answers) { return answers.values; }

/// `make` is the one-shot call and `fill` the one that reuses. `loop` gives the answer of a stretch; `join` joins two.
template <class Make, class Fill, class Loop, class Join>
void add_reduction(std::string const& name, Make const& make, Fill const& fill, Loop const& loop, Join const& join) {
  using Answers = decltype(make(std::declval<Pairs>(), Array<Momentum>()));
  using T = decltype(loop(Stretch{}));
  auto const make_case = [=](Settings const& settings, Shape shape, bool reused) {
    Events const events = make_events(settings, make_offsets(settings, shape, 2, Output::per_list));
    Pairs const pairs = unfray::combinations<2>(Exec{}, events.lists());
    auto const answers = std::make_shared<Answers>(make(pairs, events.momenta));
    auto const plain = std::make_shared<HostArray<T>>(make_host_array<T>(events.count));
    auto const run_loop = [=] {
      auto const out = reused ? *plain : make_host_array<T>(events.count);
      loop_over_lists(events, loop, join, [to = out.data()](Stretch const& list, T value) { to[list.list] = value; });
      *plain = out;
    };
    run_loop();

    Case job;
    job.items = pairs.size();
    job.bytes = events.bytes() + std::int64_t{sizeof(T)} * events.count;
    job.run = [=] {
      if (reused) return fill(*answers, pairs, events.momenta);
      *answers = make(pairs, events.momenta);
    };
    job.is_right = [=] { return all_match(values_of(*answers), *plain, is_close); };
    job.peers = {{"loop", run_loop, 1}};
    return job;
  };
  add_cases(name, {Shape::mean_7_5, Shape::ten}, {},
            [=](Settings const& settings, Shape shape) { return make_case(settings, shape, false); });
  add_cases(name + "_into", {all_shapes.begin(), all_shapes.end() - 1}, {Shape::mean_7_5},
            [=](Settings const& settings, Shape shape) { return make_case(settings, shape, true); });
}

template <class T, class Step>
T fold_pairs(Stretch const& list, T total, Step const& step) {
  for_pairs(list, [&](Momentum const& a, Momentum const& b, int /*i*/, int /*j*/) { total = step(total, a, b); });
  return total;
}

bool has_pair(Stretch const& list, MassWithin const& predicate, bool sought) {
  for (int i = list.first; i < list.last; ++i) {
    for (int j = i + 1; j < list.length; ++j) {
      if (predicate(list.p[i], list.p[j]) == sought) return true;
    }
  }
  return false;
}

constexpr auto least = [](float a, float b) { return std::min(a, b); };
constexpr auto greatest = [](float a, float b) { return std::max(a, b); };

template <class Join>
auto fold_masses(float identity, Join const& join) {
  return [=](Stretch const& list) {
    return fold_pairs(list, identity,
                      [=](float total, auto const& a, auto const& b) { return join(total, Mass{}(a, b)); });
  };
}

float unused_result = 0;

Registration const reduction_cases([] {
  add_reduction(
      "count_if", [](auto const&... input) { return unfray::count_if(Exec{}, input..., near_z); },
      [](auto const&... arguments) { unfray::count_if_into(Exec{}, arguments..., near_z); },
      [](Stretch const& list) {
        return fold_pairs(list, std::int64_t{0},
                          [](std::int64_t count, auto const& a, auto const& b) { return count + near_z(a, b); });
      },
      std::plus());
  add_reduction(
      "any_of", [](auto const&... input) { return unfray::any_of(Exec{}, input..., on_z); },
      [](auto const&... arguments) { unfray::any_of_into(Exec{}, arguments..., on_z); },
      [](Stretch const& list) { return has_pair(list, on_z, true); }, std::logical_or());
  add_reduction(
      "all_of", [](auto const&... input) { return unfray::all_of(Exec{}, input..., light); },
      [](auto const&... arguments) { unfray::all_of_into(Exec{}, arguments..., light); },
      [](Stretch const& list) { return !has_pair(list, light, false); }, std::logical_and());
  add_reduction(
      "sum", [](auto const&... input) { return unfray::sum(Exec{}, input..., Mass{}); },
      [](auto const&... arguments) { unfray::sum_into(Exec{}, arguments..., Mass{}); }, fold_masses(0, std::plus()),
      std::plus());
  add_reduction(
      "min", [](auto const&... input) { return unfray::min(Exec{}, input..., Mass{}); },
      [](auto const&... arguments) { unfray::min_into(Exec{}, arguments..., Mass{}); }, fold_masses(INFINITY, least),
      least);
  add_reduction(
      "max", [](auto const&... input) { return unfray::max(Exec{}, input..., Mass{}); },
      [](auto const&... arguments) { unfray::max_into(Exec{}, arguments..., Mass{}); },
      fold_masses(-INFINITY, greatest), greatest);
  add_reduction(
      "reduce",
      [](auto const&... input) { return unfray::reduce(Exec{}, input..., Mass{}, Kokkos::Sum<float>(unused_result)); },
      [](auto const&... arguments) {
        unfray::reduce_into(Exec{}, arguments..., Mass{}, Kokkos::Sum<float>(unused_result));
      },
      fold_masses(0, std::plus()), std::plus());
});

}  // namespace
}  // namespace perf::combinations
