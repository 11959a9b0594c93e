#include <Kokkos_Sort.hpp>
#include <algorithm>
#include <memory>
#include <sort/peers.hpp>

#ifdef UNFRAY_PERF_HAS_VQSORT
#include <hwy/contrib/sort/vqsort.h>
#endif
#ifdef UNFRAY_PERF_HAS_IPS4O
#include <ips4o.hpp>
#endif

namespace perf::sorts {
namespace {

template <class Key, class Sort>
void add_peer(KeyPeers<Key> const& peers, char const* name, double target, Sort sort) {
  auto const run = [keys = peers.keys, size = peers.size, sort] {
    for (Key* first = keys.data(); first < keys.data() + keys.size(); first += size) sort(first, size);
  };
  peers.job.peers.push_back({name, run, target});
}

}  // namespace

template <class Key>
void KeyPeers<Key>::add_std_sort(double target) const {
  if (on_host)
    add_peer(*this, "std::sort", target, [](Key* first, std::int64_t count) { std::sort(first, first + count); });
}

template <class Key>
void KeyPeers<Key>::add_vqsort([[maybe_unused]] double target) const {
#ifdef UNFRAY_PERF_HAS_VQSORT
  if (!on_host) return;
  add_peer(*this, "vqsort", target, [sorter = std::make_shared<hwy::Sorter>()](Key* first, std::int64_t count) {
    (*sorter)(first, count, hwy::SortAscending{});
  });
#endif
}

template <class Key>
void KeyPeers<Key>::add_ips4o([[maybe_unused]] double target) const {
#ifdef UNFRAY_PERF_HAS_IPS4O
  if (!on_host) return;
  add_peer(*this, "IPS4o", target, [](Key* first, std::int64_t count) {
    ips4o::parallel::sort(first, first + count, std::less<>{}, Exec{}.concurrency());
  });
#endif
}

template <class Key>
void KeyPeers<Key>::add_kokkos_sort(double target) const {
  add_peer(*this, "Kokkos::sort", on_host ? target : 0,
           [](Key* first, std::int64_t count) { Kokkos::sort(Exec{}, Array<Key>(first, count)); });
}

template struct KeyPeers<std::uint32_t>;
template struct KeyPeers<std::uint64_t>;
template struct KeyPeers<float>;
template struct KeyPeers<double>;

}  // namespace perf::sorts
