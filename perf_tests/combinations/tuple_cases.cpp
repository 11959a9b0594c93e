#include <combinations/plain_loops.hpp>
#include <functional>
#include <memory>
#include <numeric>

// Something for each pair: transform, for_each and select.
namespace perf::combinations {
namespace {

std::int64_t pairs_before(Stretch const& list) {
  return std::int64_t{list.first} * (2 * list.length - list.first - 1) / 2;
}

void plain_masses(Events const& events, std::int64_t const* pair_offsets, float* out) {
  auto const loop = [=](Stretch const& list) {
    float* to = out + pair_offsets[list.list] + pairs_before(list);
    for_pairs(list, [&](Momentum const& a, Momentum const& b, int /*i*/, int /*j*/) { *to++ = Mass{}(a, b); });
    return 0;
  };
  loop_over_lists(events, loop, std::plus(), [](Stretch const& /*list*/, int /*nothing*/) {});
}

struct StoreMass {
  Array<float> out;

  KOKKOS_FUNCTION void operator()(unfray::Context const& context, Momentum const& a, Momentum const& b) const {
    out(context.tuple) = Mass{}(a, b);
  }
};

/// Elements from a function. A mirror image has the same masses.
struct Mirrored {
  Array<Momentum> momenta;

  KOKKOS_FUNCTION Momentum operator()(std::int64_t position) const {
    Momentum const p = momenta(position);
    return {-p.x, p.y, p.z, p.e};
  }
};

enum class Call { transform, transform_into, transform_computed, for_each };

Case masses_case(Settings const& settings, Shape shape, Call call) {
  Events const events = make_events(settings, make_offsets(settings, shape, 2, Output::per_tuple));
  auto const pairs = unfray::combinations<2>(Exec{}, events.lists());
  auto const masses = std::make_shared<Array<float>>(make_array<float>(pairs.size()));
  auto const plain = std::make_shared<HostArray<float>>(make_host_array<float>(pairs.size()));
  auto const loop = [=, pair_offsets = to_host(pairs.offsets())] {
    auto const out = call == Call::transform ? make_host_array<float>(pairs.size()) : *plain;
    plain_masses(events, pair_offsets.data(), out.data());
    *plain = out;
  };
  loop();

  Case job;
  job.items = pairs.size();
  job.bytes = events.bytes() + 4 * pairs.size();
  job.run = [=] {
    if (call == Call::transform) *masses = unfray::transform(Exec{}, pairs, events.momenta, Mass{});
    if (call == Call::transform_into) unfray::transform_into(Exec{}, *masses, pairs, events.momenta, Mass{});
    if (call == Call::transform_computed)
      unfray::transform_into(Exec{}, *masses, pairs, Mirrored{events.momenta}, Mass{});
    if (call == Call::for_each) unfray::for_each(Exec{}, pairs, events.momenta, StoreMass{*masses});
  };
  job.is_right = [=] { return all_match(*masses, *plain, is_close); };
  job.peers = {{"loop", loop, 1}};
  return job;
}

constexpr MassWithin z_window{81, 101};

struct PlainSelection {
  HostArray<std::int64_t> offsets;
  HostArray<std::int64_t> indices;
  HostArray<std::int64_t> positions;
};

/// Counts, scans and fills. A single list is shared among threads by its first index.
PlainSelection plain_select(Events const& events, PlainSelection out) {
  bool const single = events.count == 1;
  std::int64_t const parts = single ? events.host_offsets(1) : events.count;
  auto const stretch = [single, offsets = events.host_offsets.data(),
                        momenta = events.host_momenta.data()](std::int64_t part) {
    Stretch list = whole_list(offsets, momenta, single ? 0 : part);
    if (single) list.last = (list.first = static_cast<int>(part)) + 1;
    return list;
  };
  if (out.offsets.size() == 0) out.offsets = make_host_array<std::int64_t>(parts + 1);
  std::int64_t* const offsets = out.offsets.data();
  offsets[0] = 0;
  parallel_loop(parts, [=](std::int64_t part) {
    std::int64_t count = 0;
    for_pairs(stretch(part),
              [&](Momentum const& a, Momentum const& b, int /*i*/, int /*j*/) { count += z_window(a, b); });
    offsets[part + 1] = count;
  });
  std::partial_sum(offsets, offsets + parts + 1, offsets);
  if (out.indices.size() == 0) {
    out.indices = make_host_array<std::int64_t>(2 * offsets[parts]);
    out.positions = make_host_array<std::int64_t>(2 * offsets[parts]);
  }
  parallel_loop(parts, [=, indices = out.indices.data(), positions = out.positions.data()](std::int64_t part) {
    std::int64_t next = 2 * offsets[part];
    if (next == 2 * offsets[part + 1]) return;
    Stretch const list = stretch(part);
    for_pairs(list, [&](Momentum const& a, Momentum const& b, int i, int j) {
      if (!z_window(a, b)) return;
      for (int const index : {i, j}) {
        indices[next] = index;
        positions[next++] = list.start + index;
      }
    });
  });
  return out;
}

Case select_case(Settings const& settings, Shape shape, bool reused) {
  Events const events = make_events(settings, make_offsets(settings, shape, 2, Output::per_tuple));
  auto const pairs = unfray::combinations<2>(Exec{}, events.lists());
  auto const kept = std::make_shared<unfray::Selection<Memory>>();
  auto const plain = std::make_shared<PlainSelection>(plain_select(events, {}));

  Case job;
  job.items = pairs.size();
  job.bytes = events.bytes() + 8 * events.count + 16 * static_cast<std::int64_t>(plain->indices.size());
  job.run = [=] {
    if (reused) return unfray::select_into(Exec{}, *kept, pairs, events.momenta, z_window);
    *kept = unfray::select(Exec{}, pairs, events.momenta, z_window);
  };
  job.is_right = [=] {
    return rows_match(kept->indices, plain->indices) && rows_match(kept->positions, plain->positions) &&
           (events.count == 1 || all_match(kept->offsets(), plain->offsets, std::equal_to()));
  };
  job.peers = {{"loop", [=] { *plain = plain_select(events, reused ? *plain : PlainSelection{}); }, 1}};
  return job;
}

Registration const tuple_cases([] {
  auto const masses = [](Call call) {
    return [call](Settings const& settings, Shape shape) { return masses_case(settings, shape, call); };
  };
  auto const selection = [](bool reused) {
    return [reused](Settings const& settings, Shape shape) { return select_case(settings, shape, reused); };
  };
  add_cases("transform", {Shape::mean_7_5, Shape::ten}, {Shape::mean_7_5}, masses(Call::transform));
  add_cases("transform_into", all_shapes, {Shape::single}, masses(Call::transform_into));
  add_cases("transform_into_computed", {Shape::mean_7_5, Shape::mean_40}, {}, masses(Call::transform_computed));
  add_cases("for_each", all_shapes, {Shape::mean_7_5}, masses(Call::for_each));
  add_cases("select", {Shape::mean_7_5, Shape::ten}, {Shape::mean_7_5}, selection(false));
  add_cases("select_into", all_shapes, {}, selection(true));
});

}  // namespace
}  // namespace perf::combinations
