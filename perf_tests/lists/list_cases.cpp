#include <harness/case.hpp>
#include <memory>
#include <numeric>
#include <string>
#include <unfray/lists.hpp>

namespace {

using namespace perf;
using Integers = std::vector<std::int64_t>;

struct Shape {
  char const* name;
  std::int64_t lists;
  int mean_length;
  Tier tier;
};

/// Lists of floats on the host, where plain loops on one thread give the expected results and serve as peers.
struct HostLists {
  Integers offsets{0};
  std::vector<float> values;
};

struct Input {
  std::shared_ptr<HostLists> host = std::make_shared<HostLists>();
  Array<std::int64_t> offsets;
  Array<float> values;
  std::int64_t size;

  Input(Shape shape, Settings const& settings, int stream) : size(settings.scaled(shape.lists)) {
    std::uint64_t const seed = 4 * settings.seed + stream;
    for (std::int64_t list = 0; list < size; ++list) {
      auto const length = static_cast<std::int64_t>(random_bits(seed, list) % (2 * shape.mean_length + 1));
      host->offsets.push_back(host->offsets.back() + length);
    }
    host->values.resize(host->offsets.back());
    std::uint64_t position = 0;
    for (float& value : host->values) value = static_cast<float>(random_unit(seed + 2, position++));
    offsets = upload(host->offsets);
    values = upload(host->values);
  }

  unfray::OffsetLists<> lists() const { return unfray::Lists(offsets); }
  std::int64_t bytes() const { return 8 * size + 4 * std::ssize(host->values); }
};

void add_loop(Case& job, Action const& loop) {
  loop();
  if (on_host) job.peers.push_back({"serial loop", loop});
}

auto matches(std::shared_ptr<unfray::Jagged<float>> out, std::shared_ptr<HostLists> expected) {
  return [=] {
    return download(out->lists().offsets()) == expected->offsets && download(out->elements()) == expected->values;
  };
}

struct AboveHalf {
  KOKKOS_FUNCTION bool operator()(float value) const { return value > 0.5F; }
};

Case filter_case(Shape shape, Settings const& settings, bool reuses) {
  Input const in(shape, settings, 0);
  auto const out = std::make_shared<unfray::Jagged<float>>();
  auto const expected = std::make_shared<HostLists>();
  Case job;
  job.items = std::ssize(in.host->values);
  job.bytes = 2 * in.bytes() - 2 * job.items;
  job.run = [=] {
    if (reuses) return unfray::filter_into(Exec{}, *out, in.lists(), in.values, AboveHalf{});
    *out = unfray::filter(Exec{}, in.lists(), in.values, AboveHalf{});
  };
  add_loop(job, [=] {
    expected->offsets.resize(1);
    expected->values.clear();
    for (std::int64_t list = 0; list < in.size; ++list) {
      for (std::int64_t at = in.host->offsets[list]; at < in.host->offsets[list + 1]; ++at) {
        if (AboveHalf{}(in.host->values[at])) expected->values.push_back(in.host->values[at]);
      }
      expected->offsets.push_back(std::ssize(expected->values));
    }
  });
  job.is_right = matches(out, expected);
  return job;
}

Case concatenate_case(Shape shape, Settings const& settings, bool reuses) {
  Input const a(shape, settings, 0);
  Input const b(shape, settings, 1);
  auto const out = std::make_shared<unfray::Jagged<float>>();
  auto const expected = std::make_shared<HostLists>();
  Case job;
  job.items = std::ssize(a.host->values) + std::ssize(b.host->values);
  job.bytes = 2 * (a.bytes() + b.bytes()) - 8 * a.size;
  job.run = [=] {
    if (reuses) return unfray::concatenate_into(Exec{}, *out, a.lists(), a.values, b.lists(), b.values);
    *out = unfray::concatenate(Exec{}, a.lists(), a.values, b.lists(), b.values);
  };
  add_loop(job, [=] {
    expected->offsets.resize(1);
    expected->values.clear();
    for (std::int64_t list = 0; list < a.size; ++list) {
      for (HostLists const* part : {a.host.get(), b.host.get()}) {
        auto const values = part->values.begin();
        expected->values.insert(expected->values.end(), values + part->offsets[list], values + part->offsets[list + 1]);
      }
      expected->offsets.push_back(std::ssize(expected->values));
    }
  });
  job.is_right = matches(out, expected);
  return job;
}

Case from_counts_case(Shape shape, Settings const& settings, bool reuses) {
  Input const in(shape, settings, 0);
  Integers lengths(in.size + 1);
  std::adjacent_difference(in.host->offsets.begin(), in.host->offsets.end(), lengths.begin());
  lengths.erase(lengths.begin());
  auto const out = std::make_shared<unfray::OffsetLists<>>();
  auto const expected = std::make_shared<Integers>(in.size + 1);
  Case job;
  job.items = in.size;
  job.bytes = 16 * in.size;
  job.run = [=, counts = upload(lengths), offsets = make_array<std::int64_t>(in.size + 1)] {
    *out = reuses ? unfray::lists_from_counts_into(Exec{}, offsets, counts) : unfray::lists_from_counts(Exec{}, counts);
  };
  add_loop(job, [=] { std::partial_sum(lengths.begin(), lengths.end(), expected->begin() + 1); });
  job.is_right = [=] { return download(out->offsets()) == *expected; };
  return job;
}

Case take_case(Shape shape, Settings const& settings, bool reuses) {
  Input const in(shape, settings, 0);
  Integers ids(in.size);
  for (std::int64_t entry = 0; entry < in.size; ++entry) {
    ids[entry] = static_cast<std::int64_t>(random_bits(settings.seed, entry) % in.size);
  }
  auto const out = std::make_shared<unfray::StartStopLists<>>();
  auto const expected = std::make_shared<std::pair<Integers, Integers>>(in.size, in.size);
  Case job;
  job.items = in.size;
  job.bytes = 32 * in.size;
  job.run = [=, chosen = upload(ids), starts = upload(ids), stops = upload(ids)] {
    *out = reuses ? unfray::take_into(Exec{}, starts, stops, in.lists(), chosen)
                  : unfray::take(Exec{}, in.lists(), chosen);
  };
  add_loop(job, [=] {
    for (std::int64_t entry = 0; entry < in.size; ++entry) {
      expected->first[entry] = in.host->offsets[ids[entry]];
      expected->second[entry] = in.host->offsets[ids[entry] + 1];
    }
  });
  job.is_right = [=] { return std::pair(download(out->starts()), download(out->stops())) == *expected; };
  return job;
}

void add_job(std::string const& name, Case (*make)(Shape, Settings const&, bool), std::vector<Shape> const& shapes) {
  for (Shape const shape : shapes) {
    for (bool const reuses : {false, true}) {
      add_case("combinations/" + name + (reuses ? "_into/" : "/") + shape.name, shape.tier,
               [=](Settings const& settings) { return make(shape, settings, reuses); });
    }
  }
}

Registration const list_cases([] {
  Shape const short_lists{"mean_2", 4'000'000, 2, Tier::quick};
  Shape const long_lists{"mean_40", 200'000, 40, Tier::full};
  add_job("filter", filter_case, {short_lists, long_lists});
  add_job("concatenate", concatenate_case, {short_lists, long_lists});
  add_job("lists_from_counts", from_counts_case, {short_lists});
  add_job("take", take_case, {short_lists});
});

}  // namespace
