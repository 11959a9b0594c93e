#include <algorithm>
#include <memory>
#include <sort/peers.hpp>
#include <unfray/sort.hpp>

namespace perf::sorts {
namespace {

template <class Key>
struct AddKey {
  Array<Key> keys;

  KOKKOS_FUNCTION void operator()(std::int64_t index, Key& total) const { total += keys(index); }
};

template <class Key>
Case large_sort(Settings const& settings, Shape shape, bool reuses) {
  Input<Key> const input(make_keys<Key>(shape, large_size(settings), settings.seed));
  Case job = input.in_place_case();
  Action const one_shot = [input] { unfray::sort(Exec{}, input.keys); };
  Action const reused = [input, sorter = std::make_shared<unfray::Sorter<Exec>>(Exec{})] { sorter->sort(input.keys); };
  job.run = reuses ? reused : one_shot;
  if (shape >= Shape::sorted) {
    job.bytes /= 2;
    auto const read_once = [input] {
      unfray::detail::reduce_indices<Key>("perf::read", Exec{}, input.size(), AddKey<Key>{input.keys});
    };
    job.peers.push_back({"one read", read_once, 0.9});
  }

  double const target = shape > Shape::outlier ? 1 : sizeof(Key) == 8 ? 2 : 1.5;
  KeyPeers<Key> const peers{job, input.keys, input.size()};
  peers.add_vqsort(target);
  peers.add_ips4o(target);
  add_vendor_sort(job, input, {}, sizeof(Key) == 8 ? 1.3 : 1);
  if (shape == Shape::uniform && !reuses) {
    peers.add_kokkos_sort(20);
    job.peers.push_back({"Sorter", reused, 1 / 1.3});
  }
  job.python_job = "sort";
  job.python_argument = std::to_string(target);
  job.share("keys", input.original);
  return job;
}

/// Each call of a run sorts other keys, or the branch predictor would learn them.
template <class Key>
Case small_sorts(Settings const& settings, Shape shape, std::int64_t size) {
  std::int64_t const calls = std::clamp<std::int64_t>((1 << 19) / size, 1, on_host ? 2048 : 64);
  Input<Key> const input(make_keys<Key>(shape, size * calls, settings.seed),
                         make_offsets(size * calls, static_cast<double>(size), true, 0));
  Case job = input.in_place_case();
  job.calls = static_cast<int>(calls);
  job.run = [=] {
    for (std::int64_t call = 0; call < calls; ++call) unfray::sort(Exec{}, part_of(input.keys, call, size));
  };
  KeyPeers<Key> const peers{job, input.keys, size};
  peers.add_std_sort(1);
  peers.add_vqsort(size >= 1 << 20 ? 1 : 0);
  if (!on_host) peers.add_kokkos_sort(0);
  return job;
}

template <class Key>
void add_large(Shape shape, Tier tier = Tier::full, bool reuses = false) {
  add_case((reuses ? "sort/keys_reused/" : "sort/keys/") + type_name<Key>() + "_" + name_of(shape), tier,
           [=](Settings const& settings) { return large_sort<Key>(settings, shape, reuses); });
}

template <class Key>
void add_small(Shape shape, std::int64_t size, Tier tier = Tier::full) {
  add_case("sort/small/" + type_name<Key>() + "_" + name_of(shape) + "_" + std::to_string(size), tier,
           [=](Settings const& settings) { return small_sorts<Key>(settings, shape, size); });
}

Registration const key_cases([] {
  for (int number = 0; number <= static_cast<int>(Shape::equal); ++number) {
    auto const shape = static_cast<Shape>(number);
    Tier const tier =
        shape == Shape::uniform || shape == Shape::normal || shape == Shape::equal ? Tier::quick : Tier::full;
    if (shape == Shape::normal || shape == Shape::exponential || shape == Shape::clustered) {
      add_large<double>(shape, tier);
      if (shape != Shape::clustered) add_large<float>(shape);
    } else {
      add_large<std::uint64_t>(shape, tier);
      if (shape < Shape::reversed) add_large<std::uint32_t>(shape, tier);
    }
  }
  add_large<std::uint32_t>(Shape::clustered);
  add_large<std::uint64_t>(Shape::uniform, Tier::quick, true);
  add_small<double>(Shape::normal, 100, Tier::quick);
  add_small<std::uint32_t>(Shape::uniform, 1000);
  add_small<double>(Shape::normal, 20000, Tier::quick);
  add_small<std::uint32_t>(Shape::uniform, 1 << 20);
  add_small<double>(Shape::normal, 1 << 20);
});

}  // namespace
}  // namespace perf::sorts
